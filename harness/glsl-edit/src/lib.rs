//! One editable tree of GLSL and its printer, for the reducer and for mutation.
//!
//! An edit goes round this loop:
//!
//! 1. [`import`] turns a parsed shader into [`Piece`]s, and [`Tree::new`] joins those of a program.
//! 2. [`AnalyzedShaders`] prints the tree, has the caller's front end check it, and then knows the
//!    type of each [`Node`] and what each name means.
//! 3. [`Changes`] removes, renames or replaces nodes, mends the syntax around them, and gives the
//!    next tree. It does not promise that this compiles: step 2 tells. A [`Template`] makes new
//!    pieces of text.
//!
//! ```
//! use shakedown_glsl_edit::{AnalyzedShaders, Change, Changes, Kind, Piece, Tree, Validity, import};
//! use shakedown_syntax::{Options, SourceFile, SourceMap, Stage, parse_file};
//!
//! let (source, stage) = ("int a, b; void main() { a = a * b; }", Stage::Vertex);
//! let mut sources = SourceMap::new(SourceFile::new("", source));
//! let parsed = parse_file(&mut sources, &Options::new(stage));
//! let globals = import(&sources, &parsed).unwrap();
//! let object = Piece::new(Kind::Object { origin: 0, stage }, globals);
//! let no_types = |_, _, _: &str| (Validity::Parses, None);
//! let shaders = AnalyzedShaders::new(Tree::new([object]), no_types);
//!
//! let b = shaders.all(Kind::Name).find(|name| name.text() == "b").unwrap();
//! let twice = Piece::named(Kind::Binary { precedence: 10 }, "+", [b.moved(), b.moved()]);
//! let edit = [(b.position, Change::Replace(vec![twice]))];
//! let mut changes = Changes::default();
//! changes.add(&edit);
//! let edited = AnalyzedShaders::new(changes.apply(&shaders, &|_| None).unwrap(), no_types);
//! assert!(edited.objects()[0].text.contains("a = a * (b + b);"));
//! ```
//!
//! This crate is unstable: depend on `shakedown` instead. It does no I/O, and must never know
//! targets, processes or the IR.

#![warn(missing_docs)]

mod analyzed;
mod change;
mod constant;
mod import;
mod print;
mod template;
mod tree;
mod verbatim;

pub use analyzed::{AnalyzedShaders, Entity, Object, Validity};
pub use change::{Change, Changes, StandIn};
pub use constant::Constant;
pub use import::{MAX_DEPTH, import, is_readable};
pub use print::reprint;
pub use template::Template;
pub use tree::{Kind, Node, NodeId, Piece, Tree};
pub use verbatim::import_verbatim;
