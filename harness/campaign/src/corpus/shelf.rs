//! What a run knows of the files of its corpus, for all its threads. A file is read when a seed
//! first needs it, and its test then stays on disk, not in memory.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shakedown_output::write_atomically;

use super::journal::{Line, hash_of_file};
use super::maker::Setting;
use super::{Cause, Corpus, CorpusUse, Journal, Order, TargetUse, Trouble, Troubled};
use crate::campaign::PlannedTarget;
use crate::store::files::read_case;
use crate::{CaseFile, Seeds};

/// In the folder of a run.
const TESTS: &str = "tests";
const UNUSED: &str = "unused.tsv";

/// What a file has given.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Base {
    /// One that the reference passes, or whose probes it can renew.
    Test {
        extension: String,
        not_mutated: Option<Trouble>,
    },
    Unused(Trouble),
}

/// Whether a target takes the test of a file.
pub(crate) type Fit = Result<(), Trouble>;

/// A value that one thread works out while the others wait. It can be looked at without waiting.
struct Slot<T> {
    turn: Mutex<()>,
    value: OnceLock<T>,
}

impl<T> Slot<T> {
    fn row(length: usize) -> Vec<Self> {
        (0..length).map(|_| Self { turn: Mutex::default(), value: OnceLock::new() }).collect()
    }

    /// `None` if the pool was stopped first.
    fn get(&self, work_out: impl FnOnce() -> Result<Option<T>>) -> Result<Option<&T>> {
        let _turn = lock(&self.turn);
        if self.value.get().is_none()
            && let Some(value) = work_out()?
        {
            self.value.get_or_init(|| value);
        }
        Ok(self.value.get())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("a panic ends the campaign")
}

/// What is known for one target.
struct Row {
    name: String,
    setting: Setting,
    /// The first target with that setting, which has the bases for all of them.
    owner: usize,
    bases: Vec<Slot<Base>>,
    fits: Vec<Slot<Fit>>,
}

/// Targets and files go by their positions in the plan and in the corpus.
pub(crate) struct Shelf<'a> {
    pub(crate) order: Order,
    corpus: &'a Corpus,
    folder: PathBuf,
    rows: Vec<Row>,
    journal: Mutex<Journal>,
    /// The targets and homes of seeds that have found nothing to mutate.
    barren: Mutex<BTreeSet<(usize, usize)>>,
}

impl<'a> Shelf<'a> {
    /// With all that the run in `folder` has learnt before.
    pub(crate) fn open(
        corpus: &'a Corpus,
        plan: &[PlannedTarget],
        seeds: Seeds,
        folder: &Path,
    ) -> Result<Self> {
        let (mut rows, files) = (Vec::<Row>::new(), corpus.files.len());
        for planned in plan {
            let setting = Setting::of(planned, &corpus.reading);
            let owner = rows.iter().take_while(|row| row.setting != setting).count();
            let bases = Slot::row(if owner == rows.len() { files } else { 0 });
            let name = planned.target.name().to_owned();
            rows.push(Row { name, setting, owner, bases, fits: Slot::row(files) });
        }
        let shelf = Self {
            order: Order { files: files as u64, seeds },
            corpus,
            folder: folder.into(),
            rows,
            journal: Journal::open(folder)?.into(),
            barren: Mutex::default(),
        };
        Journal::replay(folder, |line| _ = shelf.recall(line))?;
        Ok(shelf)
    }

    /// A test that has been removed, to free the disk, is made again.
    fn recall(&self, line: Line) -> Option<()> {
        match line {
            Line::Base { target, file, base, .. } => {
                let slot = self.rows.get(target)?.bases.get(file)?;
                let is_whole = match &base {
                    Base::Test { extension, .. } => self.place(target, file, extension).exists(),
                    Base::Unused(_) => true,
                };
                is_whole.then(|| _ = slot.value.set(base))
            }
            Line::Fit { target, file, fit } => {
                self.rows.get(target)?.fits.get(file)?.value.set(fit).ok()
            }
        }
    }

    pub(crate) fn path(&self, file: usize) -> &Path {
        &self.corpus.files[file]
    }

    pub(crate) fn setting(&self, target: usize) -> &Setting {
        &self.rows[target].setting
    }

    fn bases(&self, target: usize) -> &[Slot<Base>] {
        &self.rows[self.rows[target].owner].bases
    }

    fn place(&self, target: usize, file: usize, extension: &str) -> PathBuf {
        let owner = self.rows[target].owner;
        self.folder.join(TESTS).join(format!("{owner}-{file}.{extension}"))
    }

    /// What the file gives. `read` is called once in a run, and returns the hash of the file's text
    /// and what a worker has made of that. `None` if the pool was stopped.
    pub(crate) fn base(
        &self,
        target: usize,
        file: usize,
        read: impl FnOnce() -> Result<Option<(Option<u32>, super::maker::Read)>>,
    ) -> Result<Option<&Base>> {
        self.bases(target)[file].get(|| {
            let Some((hash, read)) = read()? else { return Ok(None) };
            let base = match read.test {
                Ok((CaseFile { text, extension }, not_mutated)) => {
                    write_atomically(self.place(target, file, &extension), text)?;
                    Base::Test { extension, not_mutated }
                }
                Err(trouble) => Base::Unused(trouble),
            };
            let hashed = |name: String| {
                let hash = hash_of_file(name.as_ref());
                (name, hash)
            };
            let included = read.included.into_iter().map(hashed).collect();
            let target = self.rows[target].owner;
            let line = Line::Base { target, file, hash, included, base: base.clone() };
            lock(&self.journal).add(&line).map(|()| Some(base))
        })
    }

    /// The test of a file whose base has this extension.
    pub(crate) fn test(&self, target: usize, file: usize, extension: &str) -> Result<CaseFile> {
        read_case(&self.place(target, file, extension))
    }

    /// Whether the target takes the file's test, which `find` is asked once in a run.
    pub(crate) fn fit(
        &self,
        target: usize,
        file: usize,
        find: impl FnOnce() -> Result<Option<Fit>>,
    ) -> Result<Option<&Fit>> {
        self.rows[target].fits[file].get(|| {
            let Some(fit) = find()? else { return Ok(None) };
            let line = Line::Fit { target, file, fit: fit.clone() };
            lock(&self.journal).add(&line).map(|()| Some(fit))
        })
    }

    /// Notes a seed that has found nothing to mutate, and tells whether later ones would not either.
    pub(crate) fn is_exhausted_by(&self, target: usize, seed: u64) -> bool {
        let mut barren = lock(&self.barren);
        barren.insert((target, self.order.home(seed)));
        barren.len() as u64 >= self.order.homes() * self.rows.len() as u64
    }

    /// Each file that has been read for `target`, and what is the matter with it, if anything.
    fn read_files(&self, target: usize) -> impl Iterator<Item = (&Path, Option<&Trouble>)> {
        let slots = self.bases(target).iter().zip(&self.rows[target].fits);
        slots.zip(&self.corpus.files).filter_map(|((base, fit), path)| {
            let trouble = match (base.value.get()?, fit.value.get()) {
                (Base::Unused(trouble), _) | (_, Some(Err(trouble))) => Some(trouble),
                (Base::Test { not_mutated, .. }, _) => not_mutated.as_ref(),
            };
            Some((path.as_path(), trouble))
        })
    }

    pub(crate) fn usage(&self) -> CorpusUse {
        let targets = self.rows.iter().enumerate();
        let targets = targets.map(|(index, row)| (row.name.clone(), self.usage_of(index)));
        CorpusUse { targets: targets.collect(), ..self.corpus.unread() }
    }

    fn usage_of(&self, target: usize) -> TargetUse {
        let (mut read, mut causes) = (0, BTreeMap::new());
        for (path, trouble) in self.read_files(target) {
            read += 1;
            let Some(Trouble { cause, detail }) = trouble else { continue };
            let first = || Troubled {
                cause: cause.words().0.into(),
                meaning: cause.words().1.into(),
                count: 0,
                example: path.display().to_string(),
                detail: detail.clone(),
            };
            causes.entry(*cause).or_insert_with(first).count += 1;
        }
        let not_mutated = causes.remove(&Cause::NotMutated);
        let mut unused = Vec::from_iter(causes.into_values());
        unused.sort_by_key(|it| Reverse(it.count));
        TargetUse { read, unused, not_mutated }
    }

    /// Writes a line for each file that was not used in full, and returns where, if there is any.
    pub(crate) fn write_unused(&self) -> Result<Option<PathBuf>> {
        let others = self.corpus.others.iter().map(|path| (Cause::NotAShader, "", &**path, ""));
        let mut lines = Vec::from_iter(others);
        for (index, row) in self.rows.iter().enumerate() {
            lines.extend(self.read_files(index).filter_map(|(path, trouble)| {
                trouble.map(|it| (it.cause, &*row.name, path, &*it.detail))
            }));
        }
        lines.sort_unstable();
        let mut text = String::from("cause\ttarget\tfile\tdetail\n");
        for (cause, target, path, detail) in &lines {
            let fields = [cause.words().0, target, &path.display().to_string(), detail];
            text += &(fields.map(|it| it.replace(char::is_control, " ")).join("\t") + "\n");
        }
        let list = self.folder.join(UNUSED);
        write_atomically(&list, text).map(|()| (!lines.is_empty()).then_some(list))
    }
}

impl Corpus {
    /// The record of a run that has read nothing yet.
    pub(crate) fn unread(&self) -> CorpusUse {
        CorpusUse {
            paths: self.paths.clone(),
            fingerprint: self.fingerprint.clone(),
            files: self.files.len() as u64,
            other_files: self.others.len() as u64,
            targets: BTreeMap::new(),
        }
    }
}
