//! Takes up what a campaign folder holds from earlier runs.

use anyhow::Result;

use super::Desk;
use crate::store::{Entry, Finding, files};
use crate::{Standing, WorkerProcess};

impl Desk<'_> {
    /// Queues the cases that wait. A resumed run also counts again what it had found, so that it
    /// ends as if it had never stopped.
    pub(super) fn take_up(&self, is_resumed: bool) -> Result<()> {
        if !is_resumed && self.options.reducer.is_none() {
            return Ok(());
        }
        let mut reader = None;
        for (folder, finding) in self.store.waiting()? {
            let (key, seed) = (finding.key(), finding.seed());
            let own = self.store.share_of(&finding);
            let has_finished = own.and_then(|_| self.state().run.has_finished(&key.target, seed));
            let will_run_again = has_finished == Some(false);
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
        if is_resumed {
            for bucket in self.store.buckets()? {
                self.recount(bucket, &mut reader)?;
            }
        }
        Ok(())
    }

    /// Counts this run's cases in a bucket, except those that wait, which have been counted.
    fn recount(&self, entry: Entry, reader: &mut Option<WorkerProcess>) -> Result<()> {
        let (folder, finding) = &entry;
        let Some(share) = self.store.share_of(finding) else { return Ok(()) };
        let is_done =
            |&&seed: &&u64| self.state().run.has_finished(&finding.target, seed) == Some(true);
        let done = share.seeds.iter().filter(is_done).count() as u64;
        let counted = self.state().summary.bucket(folder).map_or(0, |bucket| bucket.count());
        let count = done.saturating_add(share.unlisted).saturating_sub(counted);
        if count == 0 || self.planned(&finding.target).is_none() {
            return Ok(());
        }
        let case = files::read_best_case(folder)?;
        let unsorted = case.as_ref().filter(|_| finding.unsorted);
        let features = unsorted.map(|case| self.features(case, reader)).transpose()?;
        let standing = match share.unconfirmed {
            true => Standing::Unconfirmed,
            false => self.standing(&finding.key(), features.as_ref()),
        };
        let (failure, seed) = (finding.failure(), share.seeds.first().copied());
        let mut bucket = self.bucket(&entry, &failure, seed.unwrap_or(finding.seed()))?;
        bucket.cases.insert(standing, count);
        self.state().summary.add(bucket);
        match case.filter(|_| !finding.unsorted && !finding.flaky && finding.features.is_none()) {
            Some(case) => self.enqueue(entry, failure, &case, None, Some(standing)),
            None => Ok(()),
        }
    }
}
