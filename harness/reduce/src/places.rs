//! Where the files of a case are, and where their copies go for a script and in the result.

use std::ffi::OsStr;
use std::io;
use std::path::{self, Component, Path, PathBuf};

/// The paths of the files, by their [numbers](crate::includes::Includes).
#[derive(Clone, Debug)]
pub(crate) struct Places {
    /// These two are [`plain`].
    pub(crate) paths: Vec<PathBuf>,
    current_folder: PathBuf,
    /// The files that the user listed, in that order.
    pub(crate) listed: Vec<usize>,
}

/// The fresh folder of one run of a script. All paths are within it.
pub(crate) struct Sandbox {
    /// Where the script starts.
    pub(crate) current_folder: PathBuf,
    /// Each with the number of its file.
    pub(crate) copies: Vec<(PathBuf, usize)>,
    pub(crate) arguments: Vec<PathBuf>,
}

/// An absolute path with no `..`. Links are not followed, since the copies have none.
pub(crate) fn plain(path: &Path) -> io::Result<PathBuf> {
    let mut plain = PathBuf::new();
    for part in path::absolute(path)?.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    Ok(plain)
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

fn common_folder<'a>(folders: impl Iterator<Item = &'a Path>) -> &'a Path {
    let common = |a: &'a Path, b: &Path| a.ancestors().find(|it| b.starts_with(it)).unwrap_or(a);
    folders.reduce(|a, b| common(a, b)).unwrap_or(Path::new("/"))
}

fn below(folder: &Path, path: &Path) -> PathBuf {
    path.components().skip(folder.components().count()).collect()
}

/// The path that is to `to` as `file` is to `from`, if there is one.
fn moved(file: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    let common = common_folder([folder_of(file), from].into_iter());
    Some(to.ancestors().nth(below(common, from).components().count())?.join(below(common, file)))
}

impl Places {
    pub(crate) fn new(paths: Vec<PathBuf>, listed: Vec<usize>) -> io::Result<Self> {
        Ok(Self { paths, current_folder: plain(Path::new("."))?, listed })
    }

    /// For a file that is not on disk.
    pub(crate) fn of_name(name: &OsStr) -> Self {
        let current_folder = PathBuf::from("/");
        Self { paths: vec![current_folder.join(name)], current_folder, listed: vec![0] }
    }

    pub(crate) fn name(&self, file: usize) -> &OsStr {
        self.paths[file].file_name().unwrap_or_default()
    }

    fn top_folder(&self) -> &Path {
        common_folder(self.paths.iter().map(|path| folder_of(path)))
    }

    /// The path of each file from the innermost folder that holds all.
    pub(crate) fn relative_paths(&self) -> Vec<PathBuf> {
        self.paths.iter().map(|path| below(self.top_folder(), path)).collect()
    }

    /// A script may name files as the user did, or from the folder that holds all, or from that of a
    /// listed file, as with C-Reduce. So each file has a copy for each of these, as far as there is room.
    pub(crate) fn sandbox(&self, has_includes: bool) -> Sandbox {
        let here = self.current_folder.as_path();
        let mut copies = Vec::from_iter(self.paths.iter().cloned().zip(0..));
        let mut add = |file: usize, from: &Path| {
            let Some(path) = moved(&self.paths[file], from, here) else { return };
            let collides = |other: &Path| other.starts_with(&path) || path.starts_with(other);
            if !here.starts_with(&path) && !copies.iter().any(|copy| collides(&copy.0)) {
                copies.push((path, file));
            }
        };
        self.listed.iter().for_each(|&file| add(file, folder_of(&self.paths[file])));
        let own_folder = has_includes.then(|| folder_of(&self.paths[0]));
        for from in own_folder.into_iter().chain([self.top_folder()]) {
            (0..self.paths.len()).for_each(|file| add(file, from));
        }
        let top = common_folder(copies.iter().map(|copy| folder_of(&copy.0)).chain([here]));
        let argument = |&file: &usize| {
            let is_here = |copy: &&(PathBuf, usize)| copy.1 == file && folder_of(&copy.0) == here;
            let flat = copies.iter().find(is_here).filter(|_| !has_includes);
            below(top, &flat.unwrap_or(&copies[file]).0)
        };
        Sandbox {
            current_folder: below(top, here),
            arguments: self.listed.iter().map(argument).collect(),
            copies: copies.iter().map(|(path, file)| (below(top, path), *file)).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The script's folder, its arguments, and the copies with their numbers.
    fn sandbox(here: &str, paths: &[&str], listed: usize) -> String {
        let (paths, listed) = (Vec::from_iter(paths.iter().map(PathBuf::from)), 0..listed);
        let has_includes = paths.len() > listed.len();
        let places = Places { paths, current_folder: here.into(), listed: listed.collect() };
        let Sandbox { current_folder, copies, arguments } = places.sandbox(has_includes);
        let copies = copies.iter().map(|(path, file)| format!(" {}={file}", path.display()));
        format!("{current_folder:?} {arguments:?}{}", String::from_iter(copies))
    }

    #[test]
    fn a_script_finds_each_file_by_its_path_and_by_its_name() {
        assert_eq!(sandbox("/p", &["/p/a"], 1), r#""" ["a"] a=0"#);
        assert_eq!(sandbox("/p", &["/p/s/a"], 1), r#""" ["a"] s/a=0 a=0"#);
        assert_eq!(sandbox("/p", &["/p/a/a"], 1), r#""" ["a/a"] a/a=0"#);
        assert_eq!(sandbox("/p", &["/p/s/a", "/p/t/a"], 2), r#""" ["a", "t/a"] s/a=0 t/a=1 a=0"#);
        assert_eq!(
            sandbox("/p", &["/p/s/a", "/p/i/h"], 1),
            r#""p" ["p/s/a"] p/s/a=0 p/i/h=1 p/a=0 i/h=1"#
        );
        assert_eq!(sandbox("/", &["/s/a", "/i/h"], 1), r#""" ["s/a"] s/a=0 i/h=1 a=0"#);
    }
}
