//! What each error is about.

use shakedown_ir::{BuiltinBlock, BuiltinVariable};

use super::LinkError;

impl LinkError {
    /// The variables, blocks and functions that this is about, in the order of the message. For an
    /// element or a member, the name is that of the whole variable or block.
    pub fn names(&self) -> Vec<&str> {
        self.paths().into_iter().filter_map(|path| path.split(['[', '.']).next()).collect()
    }

    /// Those names with their members and indices.
    pub(crate) fn paths(&self) -> Vec<&str> {
        match self {
            Self::Unsupported(_)
            | Self::InvalidObject(_)
            | Self::NoObjects
            | Self::ComputeWithOtherStages
            | Self::DifferentPipelines(..)
            | Self::MixedVulkanVersions
            | Self::SeveralEsObjects
            | Self::MixedEnvironments
            | Self::EsWithDesktop
            | Self::EsVersions(..)
            | Self::MissingStage { .. }
            | Self::MissingLayout { .. }
            | Self::LayoutMismatch { .. }
            | Self::LocalSizeMismatch(..)
            | Self::NoSuchStream(_)
            | Self::StreamNeedsPoints(_)
            | Self::MisalignedStride { .. }
            | Self::Limit { .. } => vec![],
            Self::MissingMain(_) => vec!["main"],
            Self::DepthLayoutMismatch => vec![BuiltinVariable::FragDepth.name()],
            Self::SeparableWithoutRedeclaration => vec![BuiltinBlock::PerVertex.name()],
            Self::PositionNotWritten => vec![BuiltinVariable::Position.name()],
            Self::NotRedeclared(name) => vec![name],
            Self::InvariantWithoutSource { input, output } => vec![input, output],
            Self::UndefinedFunction(name)
            | Self::DuplicateFunction(name)
            | Self::Recursion(name)
            | Self::Mismatch { name, .. }
            | Self::SeveralInitializers(name)
            | Self::MemberNameTaken(name)
            | Self::NeverSized(name)
            | Self::VertexCount { name, .. }
            | Self::NotPerVertex(name)
            | Self::OpaqueInInterface(name)
            | Self::UnmatchedInput { input: name, .. }
            | Self::VaryingNotWritten(name)
            | Self::NotStreamZero(name)
            | Self::NoRoom { name, .. }
            | Self::OutputWithoutLocation(name)
            | Self::BlendIndex(name)
            | Self::PastStride { name, .. }
            | Self::NoSuchBuffer(name)
            | Self::MisalignedOffset { member: name, .. }
            | Self::BlockTooLarge { block: name, .. }
            | Self::TooManyBlocks(name, _)
            | Self::TooManyLocations(name)
            | Self::TooManyNames(name) => vec![name],
            Self::Exclusive(first, second)
            | Self::InterfaceMismatch { output: first, input: second, .. }
            | Self::SharedConstantId { first, second, .. }
            | Self::Several { first, second, .. }
            | Self::SharedOutsideBlock(first, second)
            | Self::ComponentOverlap { first, second, .. }
            | Self::UnlikeAliases { first, second, .. }
            | Self::CapturesOverlap { first, second, .. }
            | Self::StreamsShareBuffer { first, second, .. }
            | Self::Overlap(first, second, _) => vec![first, second],
        }
    }
}
