//! Why a program does not link.

use shakedown_ir::{CloneError, EditError};

use crate::{MAX_BLOCKS, MAX_UNIFORM_LOCATIONS};

/// Why a program does not link. Names are as in the source.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    /// The program may be valid, but needs something that the linker lacks.
    #[error("linking {0} is not supported yet")]
    Unsupported(&'static str),
    /// An object is not valid IR: a fault of the compiler, not of the program.
    #[error("an object is not valid IR: {0}")]
    InvalidObject(#[from] CloneError),
    /// The list of objects is empty.
    #[error("there is nothing to link")]
    NoObjects,
    /// A compute shader is linked with another stage.
    #[error("a compute shader cannot be linked with shaders of other stages")]
    ComputeWithOtherStages,
    /// A GLSL ES object is linked with another of its stage.
    #[error("GLSL ES allows only one shader per stage")]
    SeveralEsObjects,
    /// No object defines `main`.
    #[error("no shader defines `main`")]
    MissingMain,
    /// No object declares the size of the work group.
    #[error("no compute shader declares a local size")]
    MissingLocalSize,
    /// Two objects declare different sizes of the work group.
    #[error("the compute shaders declare different local sizes, {0:?} and {1:?}")]
    LocalSizeMismatch([u32; 3], [u32; 3]),
    /// `main` can reach a call of a function that no object defines.
    #[error("`{0}` is called but never defined")]
    UndefinedFunction(String),
    /// Two objects define one overload.
    #[error("`{0}` is defined in more than one shader")]
    DuplicateFunction(String),
    /// A function calls itself.
    #[error("`{0}` calls itself, directly or through other functions")]
    Recursion(String),
    /// Two objects disagree about a variable, a block or a function.
    #[error("`{name}` is declared with different {what} in two shaders")]
    Mismatch {
        /// What is declared.
        name: String,
        /// What differs.
        what: &'static str,
    },
    /// Two uniforms have a location in common, two atomic counters a word, or two members a byte.
    #[error("`{0}` overlaps `{1}`")]
    Overlap(String, String),
    /// An explicit offset is not a multiple of the member's base alignment.
    #[error("the offset of `{member}` must be a multiple of {alignment}")]
    MisalignedOffset {
        /// The member.
        member: String,
        /// Its base alignment, in bytes.
        alignment: u32,
    },
    /// A block is past the limit for its kind.
    #[error("block `{block}` is larger than the limit of {limit} bytes")]
    BlockTooLarge {
        /// The block.
        block: String,
        /// The limit.
        limit: u32,
    },
    /// This block is past [`MAX_BLOCKS`].
    #[error("block `{0}` does not fit in the {MAX_BLOCKS} bindings of its kind")]
    TooManyBlocks(String),
    /// This uniform is past [`MAX_UNIFORM_LOCATIONS`].
    #[error("`{0}` does not fit in the {MAX_UNIFORM_LOCATIONS} uniform locations")]
    TooManyLocations(String),
    /// Listing the parts of this variable would make the reflection unreasonably large.
    #[error("`{0}` has too many members and elements to list")]
    TooManyNames(String),
}

impl LinkError {
    /// Whether this says nothing about the program, only about what the linker can do.
    pub fn is_unsupported(&self) -> bool {
        matches!(self, Self::Unsupported(_))
    }
}

impl From<EditError> for LinkError {
    fn from(error: EditError) -> Self {
        Self::InvalidObject(error.into())
    }
}
