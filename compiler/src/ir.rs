//! The compiler's IR: SSA with structured control flow, to read, build, edit and copy.
//!
//! A [`Shader`] owns everything, and every method is on it. [`Function`], [`Block`], [`Value`],
//! [`Variable`], [`Type`] and [`Region`] are handles, which are cheap to copy.
//!
//! A function's body is a list in which blocks alternate with ifs and loops. It starts and ends with
//! a block, and so does each arm of an if and the body of a loop. A loop repeats until a jump leaves
//! it. Edits keep the edges between blocks right, and give each phi one source per predecessor.
//!
//! ```
//! use shakedown_compiler::ir::{Construct, Cursor, Jump, Shader};
//!
//! let mut shader: Shader = "shader compute 450".parse()?;
//! let int = shader.parse_type("int")?;
//! let function = shader.add_function("magnitude", &[int], Some(int))?;
//! let entry = shader.entry(function);
//!
//! // if x < 0 { return -x } return x
//! let x = shader.insert(Cursor::End(entry), "parameter.0", &[])?;
//! let zero = shader.constant("0")?;
//! let is_negative = shader.insert(Cursor::End(entry), "lt", &[x, zero])?;
//! let branch = shader.insert_if(Cursor::End(entry), is_negative)?;
//! let negated = shader.insert(Cursor::End(branch.then_block), "neg", &[x])?;
//! shader.add_jump(branch.then_block, Jump::Return, Some(negated))?;
//! shader.add_jump(branch.after, Jump::Return, Some(x))?;
//! shader.validate()?;
//!
//! assert_eq!(shader.next(entry), Some(Construct::If(branch)));
//! assert_eq!(shader.predecessors(branch.after), [branch.else_block]);
//! assert!(shader.to_string().contains("%2: int = neg %0"));
//! # Ok::<(), shakedown_compiler::ir::Error>(())
//! ```
//!
//! [`Program::shader`](crate::Program::shader) gives the IR of compiled GLSL.
//!
//! # Names
//!
//! Opcodes, types, constants and storage classes are spelled as in the text form, which
//! `docs/internals/ir.md` describes. A later release may add names, so code that reads the IR needs
//! an answer for one that it does not know.
//!
//! # Wrong handles
//!
//! A handle knows its owner, and none is ever reused. Given one of another shader or function, or
//! of something deleted, an edit returns an [`Error`] and changes nothing. A method that only reads
//! panics and says which of the two it was, as indexing a slice does.

mod copy;
mod declarations;
mod edit;
mod error;
mod handles;
mod read;
mod structure;
mod types;

use std::fmt;
use std::str::FromStr;

pub use copy::Remap;
pub use declarations::{Declaration, Signature};
pub use error::Error;
pub use handles::{Block, Cursor, Function, Jump, Region, Type, Value, Variable};
pub use structure::{Construct, If, Loop};
pub use types::Shape;

use crate::Stage;

/// One stage of a program: its types, constants, global variables and functions.
///
/// It displays as the text form, and parses from it. Parsing also validates. The header, structs and
/// global variables of a new shader are declared in that text.
///
/// ```
/// use shakedown_compiler::ir::Shader;
///
/// let shader: Shader = "shader compute 450  fn @f() { loop { break } }".parse()?;
/// assert!(shader.to_string().contains("b1: // from b0 to b2"));
///
/// let error = "shader compute 450  fn @f() { break }".parse::<Shader>().unwrap_err();
/// assert_eq!(error.kind(), "jump-without-loop");
/// # Ok::<(), shakedown_compiler::ir::Error>(())
/// ```
pub struct Shader(pub(crate) shakedown_ir::Shader);

impl Shader {
    /// Its stage.
    pub fn stage(&self) -> Stage {
        Stage::from_ir(self.0.stage)
    }

    /// The size of a work group, if it declares one.
    pub fn local_size(&self) -> Option<[u32; 3]> {
        self.0.layout.local_size
    }

    /// Checks every invariant. Edits keep all but two. They may leave a use that its definition does
    /// not dominate, which [`repair_ssa`](Self::repair_ssa) mends. And they may leave an instruction
    /// that ends the invocation, such as `device.terminateRayEXT`, with no `discard` right after it.
    ///
    /// # Errors
    ///
    /// The first broken invariant. It displays with the shader, and a mark under the line.
    pub fn validate(&self) -> Result<(), Error> {
        shakedown_ir::validate(&self.0).map_err(|error| Error::invalid(&error, &self.0))
    }
}

impl FromStr for Shader {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let shader = Self(shakedown_ir::parse(text).map_err(Error::syntax)?);
        shader.validate().map(|()| shader)
    }
}

impl fmt::Display for Shader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, formatter)
    }
}

impl fmt::Debug for Shader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, formatter)
    }
}
