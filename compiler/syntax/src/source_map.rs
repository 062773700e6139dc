//! The files that spans point into, and the lines and columns of their offsets.
//!
//! Offsets number the text in the order in which it is read. An included file gets those after its
//! directive, each time that it is included, and the rest of the including file gets those after
//! that. So a [`Span`] needs no room for a file, and the earlier of two spans is the smaller. Without
//! `#include`, an offset is a place in the text.

use std::ops::Index;
use std::sync::Arc;

use crate::{SourceFile, Span};

/// A file of a [`SourceMap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

impl FileId {
    /// The file that the map was made with.
    pub const FIRST: Self = Self(0);

    /// Its place among [`SourceMap::files`].
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A physical place, unaffected by `#line`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    /// The file.
    pub file: FileId,
    /// Line, from 1 or from [`SourceFile::starting_on_line`].
    pub line: u32,
    /// Column in characters, from 1.
    pub column: u32,
}

/// What `#line N "name"` says of the text after it.
#[derive(Clone, Debug)]
pub(crate) struct Alias {
    pub(crate) name: Arc<str>,
    /// The line in the named file minus the line in the text.
    pub(crate) line_shift: i64,
}

/// A run of offsets that are places in one file. It ends where the next starts.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub(crate) start: u32,
    pub(crate) file: FileId,
    /// An offset minus its place in the file's text.
    pub(crate) origin: u32,
    pub(crate) alias: Option<Alias>,
}

/// A shader's file, and once it is preprocessed those that it includes.
///
/// ```
/// use shakedown_syntax::{Include, IncludedFile, Options, SourceFile, SourceMap, Stage, parse_file};
///
/// let resolver = |include: &Include<'_>| Ok(IncludedFile::new(include.path, "\nint count;"));
/// let options = Options { includes: Some(&resolver), lenient: true, ..Options::new(Stage::Vertex) };
/// let mut sources = SourceMap::new(SourceFile::new("a.vert", "#include <b.glsl>"));
/// let tree = parse_file(&mut sources, &options).tree;
/// let span = tree[tree.globals[0]].span;
/// assert_eq!(sources.text(span), Some("int count;"));
/// assert_eq!(sources.presumed(span.start), ("b.glsl", 2));
/// ```
#[derive(Clone, Debug)]
pub struct SourceMap<'a> {
    /// Never empty.
    files: Vec<SourceFile<'a>>,
    /// In the order of their offsets. The first starts at 0.
    pieces: Vec<Piece>,
}

impl<'a> SourceMap<'a> {
    /// A map of one file, which is [`FileId::FIRST`].
    pub fn new(first: SourceFile<'a>) -> Self {
        let whole = Piece { start: 0, file: FileId::FIRST, origin: 0, alias: None };
        Self { files: vec![first], pieces: vec![whole] }
    }

    /// The same map with its own copy of what it borrows.
    pub fn into_owned(self) -> SourceMap<'static> {
        let files = self.files.into_iter().map(SourceFile::into_owned).collect();
        SourceMap { files, pieces: self.pieces }
    }

    /// The first file, then each included one once, in the order of reading.
    pub fn files(&self) -> &[SourceFile<'a>] {
        &self.files
    }

    /// Forgets what an earlier run of the preprocessor added.
    pub(crate) fn reset(&mut self) {
        self.files.truncate(1);
        self.pieces.truncate(1);
    }

    pub(crate) fn add_file(&mut self, file: SourceFile<'a>) -> FileId {
        self.files.push(file);
        FileId(self.files.len() as u32 - 1)
    }

    /// Ends the last piece, which must not start after this one.
    pub(crate) fn add_piece(&mut self, piece: Piece) {
        self.pieces.push(piece);
    }

    pub(crate) fn last_piece(&self) -> &Piece {
        &self.pieces[self.pieces.len() - 1]
    }

    /// Whether all offsets are of the first file, under its own name.
    pub fn is_single_file(&self) -> bool {
        self.pieces.len() == 1
    }

    fn piece_at(&self, offset: u32) -> &Piece {
        &self.pieces[self.pieces.partition_point(|piece| piece.start <= offset) - 1]
    }

    /// The file that holds `offset`, and the nearest place in its text that splits no character.
    pub fn position(&self, offset: u32) -> (FileId, usize) {
        let &Piece { file, origin, .. } = self.piece_at(offset);
        (file, self[file].text.floor_char_boundary((offset - origin) as usize))
    }

    /// The text of `span`, if that is whole characters of one file.
    pub fn text(&self, span: Span) -> Option<&str> {
        let &Piece { file, origin, .. } = self.piece_at(span.start);
        let is_unbroken = self.piece_at(span.end).origin == origin;
        let within = Span::new(span.start - origin, span.end.checked_sub(origin)?);
        self[file].text.get(within.range()).filter(|_| is_unbroken)
    }

    /// The file, line and column of `offset`.
    pub fn locate(&self, offset: u32) -> Location {
        let (id, position) = self.position(offset);
        let file = &self[id];
        let before = &file.text[file.line_around(position).0..position];
        let line = file.first_line.saturating_add(file.line_in_text(position) - 1);
        Location { file: id, line, column: before.chars().count() as u32 + 1 }
    }

    /// The line of `offset` in its file's text, from 1.
    pub(crate) fn line_in_text(&self, offset: u32) -> u32 {
        let (file, position) = self.position(offset);
        self[file].line_in_text(position)
    }

    /// The name and the line that `offset` is known by: those that a `#line` with a name gave it,
    /// or else the physical ones. The line is never 0.
    pub fn presumed(&self, offset: u32) -> (&str, u32) {
        let (piece, line) = (self.piece_at(offset), self.line_in_text(offset));
        match &piece.alias {
            Some(Alias { name, line_shift }) => {
                (name, (i64::from(line) + line_shift).clamp(1, i32::MAX.into()) as u32)
            }
            None => (self[piece.file].name(), self[piece.file].first_line.saturating_add(line - 1)),
        }
    }

    /// The line that holds `offset`, without its ending.
    pub fn line_around(&self, offset: u32) -> Span {
        let (file, position) = self.position(offset);
        let (start, line) = self[file].line_around(position);
        let start = self.piece_at(offset).origin + start as u32;
        Span::new(start, start.saturating_add(line.len() as u32))
    }
}

impl<'a> Index<FileId> for SourceMap<'a> {
    type Output = SourceFile<'a>;

    fn index(&self, id: FileId) -> &SourceFile<'a> {
        &self.files[id.index()]
    }
}
