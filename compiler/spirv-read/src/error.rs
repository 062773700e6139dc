//! Why a module was not read.

use std::fmt;

use spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, Dim, ExecutionMode, ExecutionModel, Op,
    StorageClass,
};

use crate::limits::{MAX_BLOCK_BYTES, MAX_NESTING, MAX_TYPE_DEPTH};

pub(crate) type Read<T = ()> = Result<T, Error>;

pub(crate) fn ensure(holds: bool, otherwise: impl Into<Error>) -> Read {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

/// The first thing that stopped the reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error {
    /// What it is. Unlike the site, it stays the same while a module is reduced.
    pub cause: Cause,
    /// The instruction, unless the module as a whole is at fault.
    pub site: Option<Site>,
}

/// An instruction of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// How many words of the module come before it.
    pub word: usize,
    /// Its opcode.
    pub op: Op,
}

/// Whether the module or the reader is at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    /// The module breaks a rule of SPIR-V or of its environment.
    #[error("invalid SPIR-V: it breaks the rule that {0}")]
    Invalid(Rule),
    /// The module may well be valid.
    #[error("the SPIR-V reader does not support {0}")]
    Unsupported(Feature),
}

impl Error {
    /// Gives it a site, unless it has one.
    pub(crate) fn at(self, site: Site) -> Self {
        Self { site: self.site.or(Some(site)), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(out)?;
        self.site.map_or(Ok(()), |Site { word, op }| write!(out, " (Op{op:?} at word {word})"))
    }
}

impl std::error::Error for Error {}

impl From<Rule> for Error {
    fn from(rule: Rule) -> Self {
        Self { cause: Cause::Invalid(rule), site: None }
    }
}

impl From<Feature> for Error {
    fn from(feature: Feature) -> Self {
        Self { cause: Cause::Unsupported(feature), site: None }
    }
}

macro_rules! rules {
    ($($rule:ident $(($field:ident: $payload:ty))? = $name:literal, $text:literal;)*) => {
        /// A rule that a module breaks.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Rule {
            $(#[doc = $text] $rule $(($payload))?,)*
        }

        impl Rule {
            /// Its stable name, for signatures.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$rule { .. } => $name,)*
                }
            }
        }

        impl fmt::Display for Rule {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $(Self::$rule $(($field))? => {
                        out.write_str($text)?;
                        $(write!(out, ": {:?}", $field)?;)?
                    })*
                }
                Ok(())
            }
        }
    };
}

rules! {
    Header = "header", "a module is whole words, and starts with the magic number, a version and a bound";
    WordCount = "word-count", "an instruction has as many words as its operands need";
    Literal = "literal", "a literal operand has one of the values that its instruction allows";
    SectionOrder = "section-order", "instructions are in the order of the logical layout";
    MemoryModel = "memory-model", "a module has exactly one memory model";
    EntryPoint = "entry-point", "the entry point is a function with no parameters and no result";
    ExecutionMode = "execution-mode", "the entry point has the execution modes of its stage, and no others";
    Version = "version", "a module uses only what its version or its extensions have";
    MissingCapability(capability: Capability) = "missing-capability", "a module declares each capability that it needs";
    IdBound = "id-bound", "an id is above 0 and below the bound";
    IdRedefined = "id-redefined", "an id is defined once";
    IdUndefined = "id-undefined", "an id that is used is defined, and before the use unless that may refer forwards";
    IdKind = "id-kind", "an id names the kind of thing that its operand needs";
    NotDominated = "not-dominated", "a definition dominates its uses";
    MalformedType = "malformed-type", "a type is made of parts that it can have";
    DuplicateType = "duplicate-type", "only arrays, structs and pointer types are declared twice";
    OperandType = "operand-type", "the types of the operands fit the instruction";
    ResultType = "result-type", "the type of the result fits the instruction";
    NotConstant = "not-constant", "an operand that must be a constant is one";
    Index = "index", "a literal or member index names a part";
    StorageClass = "storage-class", "the storage class fits the variable or the instruction";
    ReadOnly = "read-only", "inputs and uniforms are not written";
    Stage = "stage", "an instruction or a builtin is used only in the stages that have it";
    Environment = "environment", "a module has nothing that its API forbids";
    ImageOperands = "image-operands", "the image and its optional operands fit the instruction";
    Recursion = "recursion", "no function calls itself, directly or through others";
    ConflictingDecorations = "conflicting-decorations", "a target has no decorations that contradict each other";
    MissingDecoration(decoration: Decoration) = "missing-decoration", "a variable or a type has each decoration that its use needs";
    Misaligned = "misaligned", "offsets and strides are multiples of the size of the scalars that they place";
    Overlap = "overlap", "the members, elements and columns in a block do not overlap";
    BuiltinType = "builtin-type", "a builtin has its prescribed type";
    Interface = "interface", "the entry point lists the variables of its interface that it uses";
    BlockShape = "block-shape", "a block is a label, then phis or the function's variables, other instructions, and one terminator";
    BlockOrder = "block-order", "a block comes after the blocks that dominate it";
    BranchToEntry = "branch-to-entry", "nothing branches to the first block of a function";
    PhiParents = "phi-parents", "the parents of a phi are exactly the predecessors of its block";
    MergePlacement = "merge-placement", "a merge instruction comes just before a branch of its kind";
    MergeBlock = "merge-block", "a merge block or a continue target has one header, which dominates it";
    MissingMerge = "missing-merge", "a switch, and a conditional branch that leaves no construct, has a selection merge";
    BackEdge = "back-edge", "each loop header, and no other block, has exactly one back edge, from its continue construct";
    ConstructExit = "construct-exit", "a branch leaves a construct only for its merge block, or to break or continue the innermost loop or switch";
    ContinueExit = "continue-exit", "a continue construct is left only from its back-edge block";
    SwitchCase = "switch-case", "a switch dominates its cases, and each falls through to at most the next";
}

/// What the reader lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Feature {
    /// A version after 1.6.
    #[error("SPIR-V {0}.{1}")]
    Version(u8, u8),
    /// A number that is newer than the reader's tables, or means nothing.
    #[error("the unknown {0} {1}")]
    Unknown(&'static str, u32),
    /// An opcode.
    #[error("Op{0:?}")]
    Instruction(Op),
    /// A capability that changes the rules of the whole module, or of instructions that are known.
    #[error("the capability {0:?}")]
    Capability(Capability),
    /// One of those for kernels.
    #[error("the addressing model {0:?}")]
    Addressing(AddressingModel),
    /// A stage that GLSL does not have.
    #[error("the execution model {0:?}")]
    ExecutionModel(ExecutionModel),
    /// An execution mode.
    #[error("the execution mode {0:?}")]
    ExecutionMode(ExecutionMode),
    /// A storage class.
    #[error("the storage class {0:?}")]
    StorageClass(StorageClass),
    /// A builtin variable.
    #[error("the builtin {0:?}")]
    Builtin(BuiltIn),
    /// A kind of image.
    #[error("images of {0:?}")]
    Dimension(Dim),
    /// A decoration that the IR cannot keep.
    #[error("the decoration {0:?}")]
    Decoration(Decoration),
    /// A width of integers.
    #[error("{0}-bit integers")]
    IntegerWidth(u32),
    /// A width of floating-point numbers.
    #[error("{0}-bit floats")]
    FloatWidth(u32),
    /// Something with no enumerant of its own.
    #[error("{0}")]
    Other(&'static str),
    /// See [`MAX_TYPE_DEPTH`].
    #[error("types nested more than {MAX_TYPE_DEPTH} deep")]
    TypeDepth,
    /// See [`MAX_NESTING`].
    #[error("control flow nested more than {MAX_NESTING} deep")]
    Nesting,
    /// See [`MAX_BLOCK_BYTES`].
    #[error("blocks of more than {MAX_BLOCK_BYTES} bytes")]
    BlockSize,
    /// See [`GROWTH_PER_WORD`](crate::limits::GROWTH_PER_WORD).
    #[error("code or constants that grow far beyond the size of their module")]
    Growth,
}
