//! The rules of `--depfile`, in the syntax that Make and Ninja share.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, ensure};

/// The line that makes `target` depend on each of `sources` once.
pub(super) fn rule<'a>(target: &Path, sources: impl Iterator<Item = &'a Path>) -> Result<Vec<u8>> {
    let (mut line, mut seen) = (escaped(target)?, HashSet::new());
    line.push(b':');
    for source in sources.filter(|&source| seen.insert(source)) {
        line.push(b' ');
        line.extend(escaped(source)?);
    }
    line.push(b'\n');
    Ok(line)
}

fn escaped(path: &Path) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    for &byte in path.as_os_str().as_encoded_bytes() {
        ensure!(
            !byte.is_ascii_control(),
            "`--depfile` cannot name {path:?}: Make could not read it"
        );
        match byte {
            b' ' | b'#' | b':' => text.push(b'\\'),
            b'$' => text.push(b'$'),
            _ => {}
        }
        text.push(byte);
    }
    Ok(text)
}
