//! What the validator reports.

use std::fmt;

use crate::{BlockId, Function, FunctionId, GlobalId, HandleError, IfId, Shader, TypeError, Value};

/// An invariant that does not hold. Where there is a block, it is the far end of the edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum Violation {
    #[error(transparent)]
    Handle(#[from] HandleError),
    #[error(transparent)]
    Type(TypeError),
    #[error("a type is malformed, or is not allowed here")]
    MalformedType,
    #[error("a constant does not match its type")]
    MalformedConstant,
    #[error("a specialisation constant is malformed, or does not fit its use")]
    MalformedSpecialization,
    #[error("a line names a file that the shader does not have")]
    UnknownFile,
    #[error("what ends the invocation is not followed by a discard")]
    MissingDiscard,
    #[error("the initialiser has another type than the variable")]
    InitializerType,
    #[error("an interface block does not match its type or storage")]
    MalformedBlock,
    #[error("the entry point is not a defined `void` function without parameters")]
    EntryPoint,
    #[error("a function that is only declared has a body")]
    DeclarationWithBody,
    #[error("the links of the control-flow tree disagree")]
    BrokenTree,
    #[error("the links of a block's instructions disagree")]
    BrokenInstructionList,
    #[error("something is neither in the body, nor in a region, nor deleted")]
    Leak,
    #[error("an instruction follows a jump")]
    JumpNotLast,
    #[error("a break or a continue has no loop")]
    JumpWithoutLoop,
    #[error("a successor is missing")]
    MissingSuccessor(BlockId),
    #[error("a successor is surplus")]
    SurplusSuccessor(BlockId),
    #[error("a successor is linked twice")]
    DuplicateSuccessor(BlockId),
    #[error("the successors are in the wrong order")]
    SuccessorOrder,
    #[error("a predecessor is missing")]
    MissingPredecessor(BlockId),
    #[error("a predecessor is surplus")]
    SurplusPredecessor(BlockId),
    #[error("a predecessor is recorded twice")]
    DuplicatePredecessor(BlockId),
    #[error("a phi follows another kind of instruction")]
    PhiNotFirst,
    #[error("a phi has no source for a predecessor")]
    MissingPhiSource(BlockId),
    #[error("a phi has a surplus source")]
    SurplusPhiSource(BlockId),
    #[error("an operand is missing from its value's use list")]
    MissingUse,
    #[error("a use list names an operand that does not read the value")]
    SurplusUse,
    #[error("the body reads a value of a detached region")]
    DetachedValue,
    #[error("a value is used before its definition")]
    UseBeforeDefinition,
    #[error("a definition does not dominate its use")]
    NotDominated,
}

impl From<TypeError> for Violation {
    fn from(error: TypeError) -> Self {
        match error {
            TypeError::Handle(error) => Self::Handle(error),
            error => Self::Type(error),
        }
    }
}

impl Violation {
    /// A short, stable name without numbers, by which failures can be bucketed.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Handle(error) | Self::Type(TypeError::Handle(error)) => match error {
                HandleError::Foreign => "foreign-handle",
                HandleError::Deleted => "deleted-handle",
            },
            Self::Type(TypeError::OperandCount) => "operand-count",
            Self::Type(TypeError::OperandType) => "operand-type",
            Self::Type(TypeError::Index) => "bad-index",
            Self::Type(TypeError::ReadOnly) => "read-only",
            Self::Type(TypeError::AtomicStorage) => "atomic-storage",
            Self::Type(TypeError::Storage) => "wrong-storage",
            Self::Type(TypeError::NotAnInput) => "not-an-input",
            Self::Type(TypeError::NotConstant) => "not-constant",
            Self::Type(TypeError::Stage) => "wrong-stage",
            Self::Type(TypeError::NotAValue) => "not-a-value",
            Self::Type(TypeError::ResultType) => "result-type",
            Self::MalformedType => "malformed-type",
            Self::MalformedConstant => "malformed-constant",
            Self::MalformedSpecialization => "malformed-specialization",
            Self::UnknownFile => "unknown-file",
            Self::MissingDiscard => "missing-discard",
            Self::InitializerType => "initializer-type",
            Self::MalformedBlock => "malformed-block",
            Self::EntryPoint => "entry-point",
            Self::DeclarationWithBody => "declaration-with-body",
            Self::BrokenTree => "broken-tree",
            Self::BrokenInstructionList => "broken-instruction-list",
            Self::Leak => "leak",
            Self::JumpNotLast => "jump-not-last",
            Self::JumpWithoutLoop => "jump-without-loop",
            Self::MissingSuccessor(_) => "missing-successor",
            Self::SurplusSuccessor(_) => "surplus-successor",
            Self::DuplicateSuccessor(_) => "duplicate-successor",
            Self::SuccessorOrder => "successor-order",
            Self::MissingPredecessor(_) => "missing-predecessor",
            Self::SurplusPredecessor(_) => "surplus-predecessor",
            Self::DuplicatePredecessor(_) => "duplicate-predecessor",
            Self::PhiNotFirst => "phi-not-first",
            Self::MissingPhiSource(_) => "missing-phi-source",
            Self::SurplusPhiSource(_) => "surplus-phi-source",
            Self::MissingUse => "missing-use",
            Self::SurplusUse => "surplus-use",
            Self::DetachedValue => "detached-value",
            Self::UseBeforeDefinition => "use-before-definition",
            Self::NotDominated => "not-dominated",
        }
    }

    /// The block at the far end of the edge that is wrong.
    pub fn far_end(self) -> Option<BlockId> {
        match self {
            Self::MissingSuccessor(block)
            | Self::SurplusSuccessor(block)
            | Self::DuplicateSuccessor(block)
            | Self::MissingPredecessor(block)
            | Self::SurplusPredecessor(block)
            | Self::DuplicatePredecessor(block)
            | Self::MissingPhiSource(block)
            | Self::SurplusPhiSource(block) => Some(block),
            _ => None,
        }
    }
}

/// Where an invariant is broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    /// In the shader's types, constants or entry point.
    Shader,
    /// At a global.
    Global(GlobalId),
    /// In a function's signature, locals or structure.
    Function(FunctionId),
    /// At a block.
    Block(BlockId),
    /// At an instruction.
    Instruction(Value),
    /// At the condition of an if.
    If(IfId),
}

/// The first broken invariant that the validator met.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct ValidationError {
    /// What is wrong.
    pub violation: Violation,
    /// Where.
    pub site: Site,
    /// The name of the function that holds the site.
    pub function: Option<String>,
}

impl ValidationError {
    /// A short, stable name without numbers, by which failures can be bucketed.
    pub fn kind(&self) -> &'static str {
        self.violation.kind()
    }

    /// The text of the shader that was validated, with the error under its line.
    pub fn listing(&self, shader: &Shader) -> String {
        crate::text::print(shader, Some(self))
    }

    /// The function that holds the error as a Graphviz graph, with missing and surplus edges in
    /// red. `None` if the error is not inside a body.
    pub fn graph(&self, shader: &Shader) -> Option<String> {
        let holds_site = |function: &Function| match self.site {
            Site::Block(block) => function.blocks.contains(block),
            Site::Instruction(value) => function.values.contains(value),
            Site::If(id) => function.ifs.contains(id),
            Site::Shader | Site::Global(_) | Site::Function(_) => false,
        };
        let (_, function) = shader.functions.iter().find(|it| holds_site(it.1))?;
        Some(crate::text::draw(shader, function, &super::dictated_edges(function)?, self))
    }
}

impl fmt::Display for ValidationError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(function) = &self.function {
            write!(formatter, "in function `{function}`: ")?;
        }
        write!(formatter, "{} [{}]", self.violation, self.kind())
    }
}
