//! Takes up what a campaign folder holds from earlier runs.

use std::path::Path;

use anyhow::Result;

use super::{State, Triager};
use crate::baseline::CaseId;
use crate::store::files::{self, Damage};
use crate::store::{Entry, Finding};
use crate::{Bucket, CaseFile, FindingStatus, Undecided};

impl Triager<'_> {
    /// Queues the cases that wait. A resumed run also counts again what it had found in `buckets`,
    /// so that it ends as if it had never stopped.
    pub(super) fn load_earlier_work(&self, waiting: Vec<Entry>, buckets: Vec<Entry>) -> Result<()> {
        let (mut feature_worker, mut damage) = (None, Damage::new());
        for (folder, finding) in waiting {
            let (key, seed) = (finding.key(), finding.seed());
            let own = self.store.share_of(&finding);
            let has_finished = own.and_then(|_| self.state().run.has_finished(&key.target, seed));
            let will_run_again = has_finished == Some(false);
            if will_run_again || self.planned(&key.target).is_none() {
                continue;
            }
            let Some((case, id)) = read_case(&folder, &finding, &mut damage)? else { continue };
            let features = self.features(&case, &mut feature_worker)?.unwrap_or_default();
            let failure = finding.failure();
            let status =
                (has_finished == Some(true)).then(|| self.status(&key, &failure, Some(&id)));
            let bucket = self.store.folder_of(&finding);
            if let (Some(status), Some(unsorted)) = (status, Finding::read(&bucket)?) {
                self.count(&(bucket, unsorted), &failure, (seed, &id, finding.origin()), status)?;
            }
            self.enqueue((folder, finding), failure, (&case, id), Some(features), status)?;
        }
        for bucket in buckets {
            self.recount(bucket, &mut damage)?;
        }
        let State { summary, doubts, .. } = &mut *self.state();
        summary.damage.extend(damage);
        let counted: u64 = summary.buckets.iter().map(Bucket::count).sum();
        if counted < summary.tally.failed {
            let why = "a failure of this run was in a bucket that is damaged or gone; run it without `--resume`";
            let targets = self.plan.iter().map(|planned| planned.target.name().to_owned());
            doubts.extend(targets.map(|target| Undecided { target, why: why.into() }));
        }
        Ok(())
    }

    /// Counts this run's cases in a bucket, except those that wait, which have been counted.
    fn recount(&self, entry: Entry, damage: &mut Damage) -> Result<()> {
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
        let (case, failure) = (read_case(folder, finding, damage)?, finding.failure());
        // The folder has the text of one case only.
        let is_alone = count == 1 && counted == 0 && share.seeds == [finding.seed()];
        let id = case.as_ref().filter(|_| is_alone).map(|(_, id)| id);
        let status = match share.unconfirmed {
            true => FindingStatus::Unconfirmed,
            false => self.status(&finding.key(), &failure, id),
        };
        let seed = share.seeds.first().copied().unwrap_or(finding.seed());
        let mut bucket = self.bucket(&entry, &failure, seed)?;
        bucket.cases.insert(status, count);
        bucket.ids.extend(id.cloned());
        let own = finding.origins.iter().filter(|origin| share.seeds.contains(&origin.seed));
        bucket.origins.extend(own.cloned());
        self.state().summary.add(bucket);
        match case.filter(|_| !finding.unsorted && !finding.flaky && finding.features.is_none()) {
            Some((case, id)) => self.enqueue(entry, failure, (&case, id), None, Some(status)),
            None => Ok(()),
        }
    }
}

/// The best form of a bucket's first case, and the name that a baseline has for that case.
fn read_case(
    folder: &Path,
    finding: &Finding,
    damage: &mut Damage,
) -> Result<Option<(CaseFile, CaseId)>> {
    let read = || {
        let id = CaseId::new(files::read_original(folder)?.as_ref(), finding);
        Ok(files::read_best_case(folder)?.map(|case| (case, id)))
    };
    files::unless_damaged(read(), damage)
}
