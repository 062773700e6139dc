//! The cases in a campaign's bucket.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::{Input, Output, Progress, Reduction};

const ORIGINAL: &str = "original";
const REDUCED: &str = "reduced";

/// Reduces a bucket's `original.EXT` into `reduced.EXT`; `None` if it has no case, or has both.
pub fn reduce_bucket(
    bucket: &Path,
    reduction: &Reduction,
    report: &mut dyn FnMut(&Progress),
) -> Result<Option<Progress>> {
    let (Some(original), None) = (find(bucket, ORIGINAL)?, find(bucket, REDUCED)?) else {
        return Ok(None);
    };
    let reduced = bucket.join(REDUCED).with_extension(original.extension().unwrap_or_default());
    let paths = [original];
    let input = Input::read(&paths, None)?;
    let output = Output::new(&reduced, &input, &paths)?;
    // The campaign has seen it fail, so the bucket is whole even if no test ends in time.
    output.write(&input.files)?;
    reduction.run(&input, &output, report).map(Some)
}

/// A bucket's reduced case, or else its original.
pub fn case_of_bucket(bucket: &Path) -> Result<PathBuf> {
    let case = find(bucket, REDUCED)?.or(find(bucket, ORIGINAL)?);
    case.with_context(|| format!("{} is no bucket with a case", bucket.display()))
}

fn find(bucket: &Path, stem: &str) -> Result<Option<PathBuf>> {
    let entries = fs::read_dir(bucket).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let entries = entries.with_context(|| format!("cannot read {}", bucket.display()))?;
    let paths = entries.iter().map(fs::DirEntry::path);
    Ok(paths.filter(|path| path.file_stem().is_some_and(|it| it == stem)).min())
}
