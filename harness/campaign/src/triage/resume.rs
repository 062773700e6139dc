//! Takes up what a campaign folder holds from earlier runs.

use anyhow::Result;

use super::{Desk, how_reduced};
use crate::store::{Finding, files};
use crate::{Reduced, Standing};

impl Desk<'_> {
    /// Queues the cases that wait. A resumed run also counts again what it had found, so that it
    /// ends as if it had never stopped.
    pub(super) fn take_up(&self, is_resumed: bool) -> Result<()> {
        if is_resumed {
            self.recount_buckets()?;
        } else if self.options.reducer.is_none() {
            return Ok(());
        }
        let mut reader = None;
        for (folder, finding) in self.store.waiting()? {
            let (key, seed) = (finding.key(), finding.seed());
            let has_finished = self.state().run.has_finished(&key.target, seed);
            let will_run_again = is_resumed && has_finished == Some(false);
            if will_run_again || self.planned(&key.target).is_none() {
                continue;
            }
            let Some(case) = files::read_best_case(&folder)? else { continue };
            let (features, failure) = (self.features(&case, &mut reader)?, finding.failure());
            let standing =
                (has_finished == Some(true)).then(|| self.standing(&key, Some(&features)));
            let bucket = self.store.folder_of(&key);
            if let (Some(standing), Some(unsorted)) = (standing, Finding::read(&bucket)?) {
                self.count(&(bucket, unsorted), &failure, seed, standing)?;
            }
            self.enqueue((folder, finding), failure, &case, Some(features), standing)?;
        }
        Ok(())
    }

    fn recount_buckets(&self) -> Result<()> {
        for entry in self.store.buckets()? {
            let (folder, finding) = &entry;
            let is_done =
                |&&seed: &&u64| self.state().run.has_finished(&finding.target, seed) == Some(true);
            let done: Vec<_> = finding.seeds.iter().filter(is_done).collect();
            let Some(&&seed) = done.first().filter(|_| !finding.unsorted) else { continue };
            let standing = match finding.unconfirmed {
                true => Standing::Unconfirmed,
                false => self.standing(&finding.key(), None),
            };
            let mut bucket = self.bucket(&entry, &finding.failure(), seed)?;
            bucket.cases.insert(standing, done.len() as u64 + finding.unlisted());
            self.state().summary.add(bucket);
            if !finding.flaky
                && finding.features.is_none()
                && matches!(how_reduced(folder, finding)?, Reduced::NotYet | Reduced::Partly)
                && let Some(case) = files::read_best_case(folder)?
            {
                let failure = finding.failure();
                self.enqueue(entry, failure, &case, None, Some(standing))?;
            }
        }
        Ok(())
    }
}
