//! Reads the files that a user lists, and the headers that those include.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::directives::directives;
use crate::files::{Files, MAX_FILE_SIZE};
use crate::includes::{Includes, header_name};
use crate::places::{Places, plain};

/// Links between folders can give one header any number of paths.
const MAX_HEADERS: usize = 4096;

/// Finds the file of an `#include` from its path, whether that is in quotes, and the file that has
/// the directive with those that led to it.
pub type Locate<'a> = &'a dyn Fn(&str, bool, &[&Path]) -> Option<PathBuf>;

/// The files, with the listed headers last.
pub(super) fn read_case(listed: &[PathBuf], locate: Locate) -> Result<(Files, Includes, Places)> {
    let mut found = read_in_order(listed, locate)?;
    // Of files that include each other, the first is the shader.
    let mut is_header = vec![false; listed.len()];
    for root in 0..listed.len() {
        if !is_header[root] {
            let mut left = vec![root];
            let mut is_seen = vec![false; found.len()];
            is_seen[root] = true;
            while let Some(file) = left.pop() {
                for &header in found[file].links.values() {
                    left.extend((!std::mem::replace(&mut is_seen[header], true)).then_some(header));
                }
            }
            (0..listed.len()).for_each(|file| is_header[file] |= is_seen[file] && file != root);
        }
    }
    let mut order = Vec::from_iter(0..listed.len());
    order.sort_by_key(|&file| is_header[file]);
    let number = |file: usize| order.iter().position(|&it| it == file).unwrap_or(file);
    let (mut texts, mut links, mut paths) = (Vec::new(), Vec::new(), Vec::new());
    for file in order.iter().copied().chain(listed.len()..found.len()) {
        let FoundFile { path, text, links: mut own, .. } = std::mem::take(&mut found[file]);
        own.values_mut().for_each(|header| *header = number(*header));
        texts.push(text);
        links.push(own);
        paths.push(path);
    }
    let roots = is_header.iter().filter(|is_header| !**is_header).count();
    let includes = Includes { links, roots, found: texts.split_off(listed.len()) };
    let places = Places::new(paths, (0..listed.len()).map(number).collect())?;
    Ok((Files(texts), includes, places))
}

#[derive(Default)]
struct FoundFile {
    /// As the user or a directive spells it.
    spelling: PathBuf,
    path: PathBuf,
    text: Vec<u8>,
    links: BTreeMap<String, usize>,
    /// The first file that was seen to include it, of those before it.
    includer: Option<usize>,
}

/// The listed files, and then their headers. One that is missing is left to the test to report.
fn read_in_order(listed: &[PathBuf], locate: Locate) -> Result<Vec<FoundFile>> {
    let mut files: Vec<FoundFile> = Vec::new();
    for spelling in listed {
        let count = files.len();
        ensure!(number(&mut files, spelling)? == count, "{} is given twice", spelling.display());
    }
    let mut next = 0;
    while let Some(includer) = files.get(next) {
        for name in directives(&includer.text).iter().filter_map(header_name) {
            let includers = std::iter::successors(Some(next), |&file| files[file].includer);
            let includers = Vec::from_iter(includers.map(|file| files[file].spelling.as_path()));
            if let Some(path) = locate(&name[1..], name.starts_with('"'), &includers) {
                let header = number(&mut files, &path)?;
                files[next].links.insert(name.to_owned(), header);
                if header > next {
                    files[header].includer.get_or_insert(next);
                }
            }
        }
        ensure!(files.len() <= listed.len() + MAX_HEADERS, "over {MAX_HEADERS} files are included");
        next += 1;
    }
    Ok(files)
}

/// The position of a file in `files`, to which it is added if it is new.
fn number(files: &mut Vec<FoundFile>, spelling: &Path) -> Result<usize> {
    let cannot_read = || format!("cannot read {}", spelling.display());
    let path = plain(spelling).with_context(cannot_read)?;
    if let Some(known) = files.iter().position(|file| file.path == path) {
        return Ok(known);
    }
    let text = read(spelling).with_context(cannot_read)?;
    files.push(FoundFile { spelling: spelling.to_owned(), path, text, ..FoundFile::default() });
    Ok(files.len() - 1)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_SIZE as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MAX_FILE_SIZE, "it is over {} MiB", MAX_FILE_SIZE >> 20);
    Ok(bytes)
}
