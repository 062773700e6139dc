//! A campaign folder on disk. `docs/reference/campaigns.md` describes the format.

pub(crate) mod files;
mod finding;
mod run;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use shakedown_output::write_atomically;
use shakedown_verdict::Failure;

use crate::{CaseFile, Key, Reduced};
use files::{Damage, ORIGINAL, REDUCED};
pub use finding::Finding;
use finding::RunShare;
pub(crate) use run::RunFile;
pub use run::{Run, RunTarget};

const FINDINGS: &str = "findings";
const RUNS: &str = "runs";
const DAMAGED: &str = "damaged";
const LOCK: &str = "lock";
/// How many of a bucket's later cases are kept, to check that they are the same bug.
const MAX_OTHERS: u64 = 20;

/// One failed case of a campaign.
pub(crate) struct FailedCase<'a> {
    pub(crate) finding: Finding,
    pub(crate) case: Option<&'a CaseFile>,
    pub(crate) failure: &'a Failure,
}

/// A folder, and the `finding.json` in it.
pub(crate) type Entry = (PathBuf, Finding);

/// A campaign folder, which several campaigns may share.
pub(crate) struct Store {
    findings: PathBuf,
    /// Each unsorted case has a folder here, in the form of a bucket.
    waiting: PathBuf,
    runs: PathBuf,
    /// What was in the way of a new bucket.
    damaged: PathBuf,
    lock: Mutex<File>,
    /// The id of the run that has been started or resumed.
    run: String,
}

impl Store {
    /// Creates the folder or reopens it, so that one that cannot be used is refused before the
    /// campaign has anything to lose.
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let findings = folder.join(FINDINGS);
        let cannot_write = || format!("cannot write to {}", folder.display());
        fs::create_dir_all(&findings).with_context(cannot_write)?;
        let lock = File::create(folder.join(LOCK)).with_context(cannot_write)?.into();
        let (waiting, runs) = (folder.join("waiting"), folder.join(RUNS));
        Ok(Self {
            findings,
            waiting,
            runs,
            damaged: folder.join(DAMAGED),
            lock,
            run: String::new(),
        })
    }

    pub(crate) fn start(&mut self, run: &Run) -> Result<RunFile> {
        self.run.clone_from(&run.id);
        self.locked(|| {
            let file = RunFile::create(&self.runs)?;
            file.write(run.clone()).map(|()| file)
        })
    }

    /// Claims the latest run that is `wanted`, if there is one.
    pub(crate) fn resume(
        &mut self,
        wanted: impl Fn(&Run) -> bool,
        damage: &mut Damage,
    ) -> Result<Option<(Run, RunFile)>> {
        let resumed = self.locked(|| {
            let latest =
                Run::read_all(&self.runs, damage)?.into_iter().rfind(|(_, run)| wanted(run));
            latest.map(|(folder, run)| Ok((run, RunFile::claim(folder)?))).transpose()
        })?;
        if let Some((run, _)) = &resumed {
            self.run.clone_from(&run.id);
        }
        Ok(resumed)
    }

    /// The cases of a bucket that are this run's.
    pub(crate) fn share_of<'a>(&self, finding: &'a Finding) -> Option<&'a RunShare> {
        finding.runs.get(&self.run)
    }

    /// Keeps out other threads, and other campaigns.
    fn locked<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let file = self.lock.lock().expect("a panic ends the campaign");
        file.lock().context("cannot lock the campaign folder")?;
        let outcome = work();
        file.unlock()?;
        outcome
    }

    pub(crate) fn buckets(&self, damage: &mut Damage) -> Result<Vec<Entry>> {
        self.locked(|| files::read_each(&self.findings, Finding::read_bucket, damage))
    }

    pub(crate) fn waiting(&self, damage: &mut Damage) -> Result<Vec<Entry>> {
        self.locked(|| read_all(&self.waiting, damage))
    }

    /// The bucket that has the key of `finding`.
    pub(crate) fn folder_of(&self, finding: &Finding) -> PathBuf {
        self.findings.join(finding.folder_name())
    }

    /// Adds a case to its bucket. The first case stays.
    pub(crate) fn record(&self, failed: &FailedCase) -> Result<Entry> {
        self.locked(|| self.add(self.folder_of(&failed.finding), failed))
    }

    /// Keeps a recorded case by itself too, until it is sorted.
    pub(crate) fn keep_waiting(&self, failed: &FailedCase) -> Result<Entry> {
        let FailedCase { finding, .. } = failed;
        let name = format!("{}-{}", finding.folder_name(), case_name(finding));
        self.locked(|| self.add(self.waiting.join(name), failed))
    }

    fn add(
        &self,
        folder: PathBuf,
        FailedCase { finding, case, failure }: &FailedCase,
    ) -> Result<Entry> {
        let new = finding.found_by(&self.run);
        let finding = match Finding::read(&folder)? {
            Some(mut finding) => {
                finding.absorb(&new);
                finding
            }
            None => {
                self.set_aside(&folder)?;
                if let Some(CaseFile { text, extension }) = case {
                    write_atomically(folder.join(format!("{ORIGINAL}.{extension}")), text)?;
                }
                files::write_failure(&folder, failure)?;
                new
            }
        };
        finding.write(&folder)?;
        Ok((folder, finding))
    }

    /// Makes way for a new bucket, where there is a damaged one or what a killed campaign left of one.
    fn set_aside(&self, folder: &Path) -> Result<()> {
        let Some(name) = folder.file_name().filter(|_| folder.exists()) else { return Ok(()) };
        let mut places = (1_u64..).map(|it| self.damaged.join(format!("{}-{it}", name.display())));
        let place = places.find(|place| !place.exists()).expect("numbers do not end");
        let moved = fs::create_dir_all(&self.damaged).and_then(|()| fs::rename(folder, &place));
        moved.with_context(|| format!("cannot move {} to {}", folder.display(), place.display()))
    }

    /// Changes a bucket or a waiting case, unless another campaign has taken it away.
    pub(crate) fn update(&self, folder: &Path, change: impl FnOnce(&mut Finding)) -> Result<()> {
        self.locked(|| {
            let Some(mut finding) = Finding::read(folder)? else { return Ok(()) };
            change(&mut finding);
            finding.write(folder)?;
            if folder.starts_with(&self.waiting) {
                self.show_waiting_case(&finding)?;
            }
            Ok(())
        })
    }

    /// Moves a waiting case to the bucket of `key`; `None` if another campaign has moved it.
    pub(crate) fn sort(&self, from: &Path, key: &Key, reduced: Reduced) -> Result<Option<Entry>> {
        self.locked(|| {
            let Some(case) = Finding::read(from)? else { return Ok(None) };
            let mut sorted = case.clone();
            (sorted.features, sorted.flaky) = (key.features.clone(), key.flaky);
            (sorted.unsorted, sorted.reduced) = (false, Some(reduced));
            let bucket = self.folder_of(&sorted);
            let finding = match Finding::read(&bucket)? {
                Some(mut finding) => {
                    finding.absorb(&case);
                    if let Some(best) = files::best_case(from)?
                        && finding.count <= MAX_OTHERS + 1
                    {
                        let other = bucket.join("others").join(case_name(&case));
                        files::copy(&best, &with_extension_of(&other, &best))?;
                    }
                    finding
                }
                None => {
                    self.set_aside(&bucket)?;
                    copy_case(from, &bucket)?;
                    sorted
                }
            };
            finding.write(&bucket)?;
            Finding::remove(from)?;
            self.withdraw(&case)?;
            Ok(Some((bucket, finding)))
        })
    }

    /// Takes a case that no longer waits out of the bucket of its signature.
    fn withdraw(&self, case: &Finding) -> Result<()> {
        let bucket = self.folder_of(case);
        let Some(mut finding) = Finding::read(&bucket)? else { return Ok(()) };
        finding.withdraw(case);
        if finding.unsorted && finding.count == 0 {
            return Finding::remove(&bucket);
        }
        finding.write(&bucket)?;
        self.show_waiting_case(case)
    }

    /// Makes the unsorted bucket of `member` show one of the cases that still wait, if any a partly reduced one.
    fn show_waiting_case(&self, member: &Finding) -> Result<()> {
        let (bucket, key) = (self.folder_of(member), member.key());
        let Some(shown) = Finding::read(&bucket)?.filter(|it| it.unsorted) else { return Ok(()) };
        let waiting =
            read_all(&self.waiting, &mut Damage::new())?.into_iter().filter(|it| it.1.key() == key);
        let rank =
            |case: &Finding| (case.reduced != Some(Reduced::Partly), case.seed() != shown.seed());
        let Some((from, mut case)) = waiting.min_by_key(|it| rank(&it.1)) else { return Ok(()) };
        copy_case(&from, &bucket)?;
        case.count = 0;
        case.runs.clear();
        case.absorb(&shown);
        case.write(&bucket)
    }

    /// Gives a bucket that has no reduced case a copy of its original.
    pub(crate) fn stand_in_for_reduced(&self, bucket: &Path) -> Result<()> {
        self.locked(|| {
            let Some(mut finding) = Finding::read(bucket)? else { return Ok(()) };
            let (Some(original), None) =
                (files::find_case(bucket, ORIGINAL)?, files::find_case(bucket, REDUCED)?)
            else {
                return Ok(());
            };
            finding.reduced.get_or_insert(Reduced::NotYet);
            finding.write(bucket)?;
            files::copy(&original, &with_extension_of(&bucket.join(REDUCED), &original))
        })
    }
}

/// Whether a campaign has opened it.
pub(crate) fn is_campaign_folder(folder: &Path) -> bool {
    folder.join(FINDINGS).is_dir() && folder.join(LOCK).is_file()
}

/// The runs in a campaign folder, and what `read` makes of each bucket. It writes nothing.
pub(crate) fn read_folder<T>(
    folder: &Path,
    read: impl Fn(PathBuf, Finding) -> Result<T>,
    damage: &mut Damage,
) -> Result<(Vec<Run>, Vec<T>)> {
    let holds_any = [FINDINGS, RUNS].iter().any(|name| folder.join(name).is_dir());
    ensure!(holds_any, "{} is no campaign folder: it has no `{FINDINGS}`", folder.display());
    // It keeps a running campaign from moving cases meanwhile. A copy of a folder may have none.
    let lock = File::open(folder.join(LOCK)).ok();
    lock.iter().try_for_each(File::lock_shared).context("cannot lock the campaign folder")?;
    let runs = Run::read_all(&folder.join(RUNS), damage)?.into_iter().map(|(_, run)| run).collect();
    let read =
        |it: &Path| Finding::read_bucket(it)?.map(|found| read(it.into(), found)).transpose();
    let buckets = files::read_each(&folder.join(FINDINGS), read, damage)?;
    Ok((runs, buckets.into_iter().map(|(_, bucket)| bucket).collect()))
}

fn read_all(parent: &Path, damage: &mut Damage) -> Result<Vec<Entry>> {
    files::read_each(parent, Finding::read_whole, damage)
}

/// Makes the first case of `to` that of `from`.
fn copy_case(from: &Path, to: &Path) -> Result<()> {
    let mut copies = Vec::new();
    for file in files::of_case(from)? {
        let copy = to.join(file.file_name().unwrap_or_default());
        files::copy(&file, &copy)?;
        copies.push(copy);
    }
    let mut stale = files::of_case(to)?.into_iter().filter(|file| !copies.contains(file));
    Ok(stale.try_for_each(fs::remove_file)?)
}

fn case_name(case: &Finding) -> String {
    let profile = case.profile.replace(|it: char| !it.is_ascii_alphanumeric(), "-");
    format!("{profile}-{}", case.seed())
}

fn with_extension_of(path: &Path, other: &Path) -> PathBuf {
    path.with_extension(other.extension().unwrap_or_default())
}
