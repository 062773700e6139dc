//! A campaign folder on disk. `docs/campaigns.md` describes the format.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use shakedown_oracles::Failure;
use shakedown_targets::Target;

use crate::protocol::CaseFile;

const FORMAT_VERSION: u32 = 1;
/// How many seeds a bucket lists. Its count goes on.
const MAX_SEEDS: usize = 100;

/// `finding.json`.
#[derive(Debug, Serialize, Deserialize)]
struct Finding {
    format_version: u32,
    target: String,
    target_version: String,
    kind: String,
    step: String,
    signature: String,
    detail: String,
    profile: String,
    seeds: Vec<u64>,
    count: u64,
}

/// One failed case of a campaign.
pub(crate) struct Hit<'a> {
    pub(crate) target: &'a Target,
    pub(crate) version: &'a str,
    pub(crate) profile: &'a str,
    pub(crate) seed: u64,
    pub(crate) case: Option<&'a CaseFile>,
    pub(crate) failure: &'a Failure,
}

/// A campaign folder, which several campaigns may share.
pub(crate) struct Store {
    findings: PathBuf,
    lock: File,
}

impl Store {
    /// Creates the folder or reopens it, so that one that cannot be used is refused before the
    /// campaign has anything to lose.
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let findings = folder.join("findings");
        let cannot_write = || format!("cannot write to {}", folder.display());
        fs::create_dir_all(&findings).with_context(cannot_write)?;
        let lock = File::create(folder.join("lock")).with_context(cannot_write)?;
        for bucket in fs::read_dir(&findings)? {
            read_finding(&bucket?.path())?;
        }
        Ok(Self { findings, lock })
    }

    /// Adds a case to its bucket, and returns the bucket's folder. The first case stays.
    pub(crate) fn record(&self, hit: &Hit) -> Result<PathBuf> {
        self.lock.lock().context("cannot lock the campaign folder")?;
        let bucket = self.update_bucket(hit);
        self.lock.unlock()?;
        bucket
    }

    fn update_bucket(&self, hit: &Hit) -> Result<PathBuf> {
        let Hit { target, version, profile, seed, case, failure } = *hit;
        let bucket = self.findings.join(bucket_name(target, failure));
        let mut finding = match read_finding(&bucket)? {
            Some(finding) => finding,
            None => {
                if let Some(CaseFile { text, extension }) = case {
                    write_atomically(&bucket, format!("original.{extension}"), text)?;
                }
                write_atomically(&bucket, "failure.txt", format!("{failure:#}\n"))?;
                if let Some(graph) = &failure.graph {
                    write_atomically(&bucket, "graph.dot", &**graph)?;
                }
                Finding {
                    format_version: FORMAT_VERSION,
                    target: target.name().to_owned(),
                    target_version: version.to_owned(),
                    kind: failure.kind.name().to_owned(),
                    step: failure.step.clone(),
                    signature: failure.signature(),
                    detail: failure.detail.clone(),
                    profile: profile.to_owned(),
                    seeds: Vec::new(),
                    count: 0,
                }
            }
        };
        finding.count = finding.count.saturating_add(1);
        if finding.seeds.len() < MAX_SEEDS && !finding.seeds.contains(&seed) {
            finding.seeds.push(seed);
        }
        // Written last: a bucket without it is unfinished, and is written again.
        write_atomically(&bucket, "finding.json", serde_json::to_string_pretty(&finding)? + "\n")?;
        Ok(bucket)
    }
}

fn read_finding(bucket: &Path) -> Result<Option<Finding>> {
    #[derive(Deserialize)]
    struct Versioned {
        format_version: u32,
    }

    let path = bucket.join("finding.json");
    let cannot_read = || format!("cannot read {}", path.display());
    let text = match fs::read(&path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        read => read.with_context(cannot_read)?,
    };
    let text = shakedown_cases::decode(&text);
    let Versioned { format_version } = serde_json::from_str(&text).with_context(cannot_read)?;
    ensure!(
        format_version <= FORMAT_VERSION,
        "{} has format {format_version}, from a newer Shakedown; this one reads up to {FORMAT_VERSION}",
        path.display()
    );
    serde_json::from_str(&text).with_context(cannot_read)
}

/// Readable, and unique through a hash of the signature. The hash is FNV-1a, spelled out because
/// stored folders depend on it never changing.
fn bucket_name(target: &Target, failure: &Failure) -> String {
    let hash = failure
        .signature()
        .bytes()
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let name = format!("{}-{}-{}-{hash:08x}", target.name(), failure.kind.name(), failure.step);
    name.replace(|character: char| !character.is_ascii_alphanumeric(), "-")
}

/// Replaces a file in one step, so that no reader and no crash sees a part of it.
pub fn write_atomically(
    folder: &Path,
    name: impl AsRef<Path>,
    contents: impl AsRef<[u8]>,
) -> Result<()> {
    let path = folder.join(name);
    let write = || -> Result<()> {
        fs::create_dir_all(folder)?;
        // `File::create_new` leaves the permissions to the umask, as for any other output.
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(contents.as_ref())?;
        file.as_file().sync_all()?;
        file.persist(&path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
