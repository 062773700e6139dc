//! A GLSL compiler built to be fuzzed.
//!
//! [`compile`] turns one source text into an [`Object`], and [`link`] turns objects into a
//! [`Program`]. The crate does no I/O, and equal input gives equal output on every machine.
//!
//! ```
//! use shakedown_compiler::{Options, Stage, compile, link};
//!
//! let source = "#version 450
//!     layout(local_size_x = WIDTH) in;
//!     layout(std430, binding = 2) buffer Data { float scale; vec3 points[]; };
//!     void main() { points[gl_GlobalInvocationID.x] *= scale; }";
//! let options = Options::default().define("WIDTH", "64");
//! let object = compile("scale.comp", source, Stage::Compute, &options)?;
//! let mut program = link(&[&object])?;
//! program.optimize();
//! println!("{}", program.ir());
//!
//! let data = &program.reflection().storage_blocks[0];
//! assert_eq!((data.bindings[0], data.members[1].offset), (2, 16));
//! # Ok::<(), shakedown_compiler::Error>(())
//! ```
//!
//! A rejected shader gives an [`Error`], which displays with the source lines:
//!
//! ```
//! use shakedown_compiler::{Options, Stage, compile};
//!
//! let source = "void main() {\n    gl_Position = missing;\n}";
//! let error = compile("bad.vert", source, Stage::Vertex, &Options::default()).unwrap_err();
//! assert_eq!(error.diagnostics()[0].line(), Some(2));
//! assert!(error.to_string().contains("gl_Position = missing;"));
//! ```

#![warn(missing_docs)]

mod diagnostic;
pub mod ir;
mod object;
mod options;
mod places;
mod program;
pub mod reflection;
mod stage;
#[doc(hidden)]
pub mod unstable;

pub use diagnostic::{Diagnostic, Error, Severity};
pub use object::{Object, Preprocessed, compile, preprocess};
pub use options::{Options, TargetEnv, Version};
pub use program::{LinkOptions, Program, link, link_with};
pub use shakedown_syntax::{Include, IncludedFile};
pub use stage::Stage;
