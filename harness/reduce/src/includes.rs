//! Which file each `#include` of a case stands for. They are found without the preprocessor, so
//! those in skipped groups count too.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use shakedown_syntax::{Include, IncludeResolver, IncludedFile};
use shakedown_test_files::decode;

use crate::directives::{Directive, directives};
use crate::files::{Files, MAX_FILE_SIZE, Size};

/// Files have numbers: first those of the case, and then the headers that were found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Includes {
    /// By file: the number of each that it includes, by its [`header_name`].
    pub(crate) links: Vec<BTreeMap<String, usize>>,
    /// How many files, from the first on, no other includes.
    pub(crate) roots: usize,
    /// The headers that the user did not list. No step changes them.
    pub(crate) found: Vec<Vec<u8>>,
}

/// The path of an `#include`, with the `"` or `<` before it.
pub(crate) fn header_name(directive: &Directive) -> Option<&str> {
    let rest = Some(directive.rest.as_str()).filter(|_| directive.name == "include")?;
    let close = if rest.starts_with('<') { '>' } else { rest.starts_with('"').then_some('"')? };
    Some(&rest[..=rest[1..].find(close)?])
}

impl Includes {
    pub(crate) fn is_empty(&self) -> bool {
        self.links.iter().all(BTreeMap::is_empty)
    }

    pub(crate) fn text<'a>(&'a self, files: &'a Files, file: usize) -> &'a [u8] {
        files.0.get(file).unwrap_or_else(|| &self.found[file - files.0.len()])
    }

    fn target(&self, file: usize, directive: &Directive) -> Option<usize> {
        self.links.get(file)?.get(header_name(directive)?).copied()
    }

    /// Where `text`, a version of `file`, includes others, and which.
    pub(crate) fn sites(&self, file: usize, text: &[u8]) -> Vec<(Range<usize>, usize)> {
        if self.links.get(file).is_none_or(BTreeMap::is_empty) {
            return Vec::new();
        }
        let site = |it: Directive| Some((it.range.clone(), self.target(file, &it)?));
        directives(text).into_iter().filter_map(site).collect()
    }

    /// The path of an `#include` that has no file.
    pub(crate) fn missing(&self, files: &Files) -> Option<String> {
        self.in_use(files).into_iter().find_map(|file| {
            let mut all = directives(self.text(files, file)).into_iter();
            let lost =
                all.find(|it| header_name(it).is_some() && self.target(file, it).is_none())?;
            Some(header_name(&lost)?[1..].to_owned())
        })
    }

    /// The roots, and all that they still include.
    pub(crate) fn in_use(&self, files: &Files) -> BTreeSet<usize> {
        let roots = if self.is_empty() { files.0.len() } else { self.roots };
        let (mut reached, mut left) = (BTreeSet::from_iter(0..roots), Vec::from_iter(0..roots));
        while let Some(file) = left.pop() {
            let included = self.sites(file, self.text(files, file)).into_iter().map(|it| it.1);
            left.extend(included.filter(|&header| reached.insert(header)));
        }
        reached
    }

    /// Empties the listed headers that nothing includes any more.
    pub(crate) fn pruned(&self, mut files: Files) -> Files {
        let in_use = self.in_use(&files);
        for (_, text) in files.0.iter_mut().enumerate().filter(|it| !in_use.contains(&it.0)) {
            text.clear();
        }
        files
    }

    /// Of the files and of the headers that they include.
    pub(crate) fn size(&self, files: &Files) -> Size {
        let found = self.in_use(files).split_off(&files.0.len());
        let found = found.into_iter().map(|header| self.text(files, header));
        Size::of(files.0.iter().map(Vec::as_slice).chain(found))
    }

    /// `text`, a version of `file`, with the whole of a header in the place of each directive that
    /// starts where `is_chosen` says. `None` if that is too large.
    pub(crate) fn inlined(
        &self,
        files: &Files,
        (file, text): (usize, &[u8]),
        is_chosen: impl Fn(usize) -> bool,
    ) -> Option<Vec<u8>> {
        let mut inliner = Inliner {
            includes: self,
            files,
            open: vec![file],
            output: Vec::new(),
            bytes_left: MAX_FILE_SIZE,
        };
        let mut done = 0;
        for (line, header) in self.sites(file, text).into_iter().filter(|it| is_chosen(it.0.start))
        {
            inliner.output.extend(&text[done..line.start]);
            inliner.header(header)?;
            done = line.end;
        }
        inliner.output.extend(&text[done..]);
        Some(inliner.output)
    }

    /// The case with no `#include` that has a file, unless that is too large.
    pub(crate) fn all_inlined(&self, files: &Files) -> Option<Files> {
        let mut whole = files.clone();
        for (root, text) in whole.0.iter_mut().enumerate().take(self.roots) {
            *text = self.inlined(files, (root, text), |_| true)?;
        }
        Some(self.pruned(whole))
    }
}

struct Inliner<'a> {
    includes: &'a Includes,
    files: &'a Files,
    /// The files that are being written, outermost first.
    open: Vec<usize>,
    output: Vec<u8>,
    bytes_left: usize,
}

impl Inliner<'_> {
    fn header(&mut self, header: usize) -> Option<()> {
        // In a valid shader, a guard makes a file that includes itself empty there.
        if self.open.contains(&header) {
            return Some(());
        }
        let text = self.includes.text(self.files, header);
        self.bytes_left = self.bytes_left.checked_sub(text.len())?;
        self.open.push(header);
        let is_once = |it: &Directive| it.name == "pragma" && it.rest == "once";
        let directives = directives(text);
        let needs_guard = directives.iter().any(is_once);
        if needs_guard {
            self.output.extend(format!("#ifndef ONCE_{header}\n#define ONCE_{header}\n").bytes());
        }
        let mut done = 0;
        for directive in &directives {
            let inner = self.includes.target(header, directive);
            if inner.is_some() || is_once(directive) {
                self.output.extend(&text[done..directive.range.start]);
                inner.map_or(Some(()), |inner| self.header(inner))?;
                done = directive.range.end;
            }
        }
        self.output.extend(&text[done..]);
        self.output.extend(self.output.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
        self.output.extend(if needs_guard { "#endif\n" } else { "" }.bytes());
        self.open.pop().map(drop)
    }
}

/// Gives the front end the headers of one shader, which has no name there. Their names are numbers.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Resolver {
    pub(crate) case: Arc<(Includes, Files)>,
    pub(crate) root: usize,
}

impl IncludeResolver for Resolver {
    fn resolve(&self, include: &Include<'_>) -> Result<IncludedFile, String> {
        let (includes, files) = &*self.case;
        let links = includes.links.get(include.includer.parse().unwrap_or(self.root));
        let name = format!("{}{}", if include.is_quoted { '"' } else { '<' }, include.path);
        let &file = links.and_then(|links| links.get(&name)).ok_or("there is no such file")?;
        Ok(IncludedFile::new(file.to_string(), decode(includes.text(files, file))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers_are_inlined_once_round_a_cycle_and_leave_the_case() {
        let links = [vec![("\"a", 1), ("<b", 2)], vec![("<b", 2)], vec![("\"a", 1)]];
        let links = links.map(|it| it.into_iter().map(|(name, to)| (name.into(), to)).collect());
        let found = vec![b"#include \"a\"\nb".to_vec()];
        let includes = Includes { links: links.into(), roots: 1, found };
        let texts = ["#include \"a\" // x\n#include <c>\n", "#pragma once\n#include <b>\na\n"];
        let files = Files(texts.map(Vec::from).into());
        let whole = includes.all_inlined(&files).unwrap();
        let expected = "#ifndef ONCE_1\n#define ONCE_1\nb\na\n#endif\n#include <c>\n";
        assert_eq!(whole, Files(vec![expected.into(), Vec::new()]));
        assert_eq!(includes.size(&files).lines, 7);
        assert_eq!(includes.size(&whole).lines, expected.lines().count());
    }
}
