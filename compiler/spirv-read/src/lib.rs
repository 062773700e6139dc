//! Reads SPIR-V into Shakedown's IR, and checks the rules of its structure on the way.
//!
//! This crate is internal to Shakedown and its API is unstable. It knows only the IR. It shares no
//! table with the back end, and no block layout with the linker, so their mistakes cannot cancel.
//!
//! `module` reads the declarations, `cfg` checks each function's graph and plans its ifs and
//! loops, and `body` translates the instructions.

mod binary;
mod body;
mod cfg;
mod declarations;
mod error;
pub mod limits;
mod module;
mod operations;

pub use binary::in_native_order;
pub use declarations::{
    Declarations, Decorations, ImageType, Member, Mode, Specialization, Type, TypeId, Variable,
};
pub use error::{Cause, Error, Feature, Rule, Site};
pub use spirv;

use shakedown_ir::{Environment, Shader};

/// What a module does, and what it says of itself.
pub struct Module {
    /// The entry point and all that it calls, as valid IR.
    pub shader: Shader,
    /// Its interface, resources, modes and capabilities.
    pub declarations: Declarations,
}

/// What the IR is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose<'a> {
    /// With these values for specialisation constants.
    Running(&'a [(u32, u32)]),
    Rewriting,
}

/// Reads a module with one entry point, whose words may be in either byte order, for the
/// interpreter. Blocks become arrays of scalars, and specialisation constants their defaults.
pub fn read(words: &[u32], environment: Environment) -> Result<Module, Error> {
    read_for(Purpose::Running(&[]), words, environment)
}

/// [`read`] for Vulkan. `given` has the `SpecId` and the bits of each specialisation constant that
/// does not keep its default.
pub fn read_specialized(words: &[u32], given: &[(u32, u32)]) -> Result<Module, Error> {
    read_for(Purpose::Running(given), words, Environment::Vulkan)
}

/// [`read`], for the contents of a file.
pub fn read_bytes(bytes: &[u8], environment: Environment) -> Result<Module, Error> {
    read(&binary::words_of(bytes)?, environment)
}

/// Reads a module for the passes and the back end. It keeps its blocks, names, specialisation
/// constants and ordering of memory, and is refused if the IR cannot hold one of those.
pub fn read_to_rewrite(words: &[u32], environment: Environment) -> Result<Module, Error> {
    read_for(Purpose::Rewriting, words, environment)
}

/// [`read_to_rewrite`], for the contents of a file.
pub fn read_bytes_to_rewrite(bytes: &[u8], environment: Environment) -> Result<Module, Error> {
    read_to_rewrite(&binary::words_of(bytes)?, environment)
}

fn read_for(
    purpose: Purpose<'_>,
    words: &[u32],
    environment: Environment,
) -> Result<Module, Error> {
    let words = binary::in_native_order(words)?;
    let (parsed, mut shader) = module::parse(&words, environment, purpose)?;
    let body::Seen { used, uncontracted } = body::translate(&parsed, &mut shader)?;
    let mut declarations = Declarations { uncontracted, ..parsed.declarations };
    for (variable, is_used) in declarations.variables.iter_mut().zip(used) {
        variable.is_used = is_used;
    }
    Ok(Module { shader, declarations })
}
