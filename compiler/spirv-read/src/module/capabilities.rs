//! The capabilities that a module declares, and those that they imply.

use shakedown_ir::Scalar;
use spirv::Capability;

use super::Parsed;
use crate::binary::exactly;
use crate::error::{Read, ensure};
use crate::{Feature, Rule};

fn implied(capability: Capability) -> Option<Capability> {
    use Capability as C;

    Some(match capability {
        C::Matrix | C::Float64 | C::Float16 | C::Int8 | C::Int16 | C::Int64 => return None,
        C::Shader => C::Matrix,
        C::TessellationPointSize => C::Tessellation,
        C::GeometryPointSize | C::GeometryStreams | C::MultiViewport => C::Geometry,
        C::ShaderViewportIndexLayerEXT => C::MultiViewport,
        C::Image1D => C::Sampled1D,
        C::ImageBuffer => C::SampledBuffer,
        C::ImageCubeArray => C::SampledCubeArray,
        C::ImageRect => C::SampledRect,
        C::Int64Atomics => C::Int64,
        C::GroupNonUniformVote | C::GroupNonUniformArithmetic | C::GroupNonUniformBallot => {
            C::GroupNonUniform
        }
        C::GroupNonUniformShuffle | C::GroupNonUniformShuffleRelative => C::GroupNonUniform,
        C::GroupNonUniformClustered | C::GroupNonUniformQuad | C::GroupNonUniformRotateKHR => {
            C::GroupNonUniform
        }
        C::UniformAndStorageBuffer16BitAccess => C::StorageBuffer16BitAccess,
        C::UniformAndStorageBuffer8BitAccess => C::StorageBuffer8BitAccess,
        C::DotProductInput4x8Bit => C::Int8,
        // Nearly all others do, and erring this way refuses nothing valid.
        _ => C::Shader,
    })
}

/// Whether it allows what the reader would otherwise call invalid, or would read wrongly.
fn changes_the_rules(capability: Capability) -> bool {
    use Capability as C;

    matches!(
        capability,
        C::Addresses
            | C::Kernel
            | C::Linkage
            | C::VariablePointers
            | C::VariablePointersStorageBuffer
            | C::RayTracingNV
            | C::MeshShadingNV
            | C::GeometryShaderPassthroughNV
            | C::PerViewAttributesNV
            | C::LongVectorEXT
            | C::Float16ImageAMD
            | C::DescriptorHeapEXT
            | C::BindlessTextureNV
            | C::AtomicFloat16VectorNV
            | C::CooperativeMatrixConversionsNV
            | C::CooperativeMatrixLayoutsARM
            | C::Shader64BitIndexingEXT
            | C::GroupNonUniformPartitionedEXT
    )
}

impl Parsed<'_> {
    pub(super) fn declare_capability(&mut self, operands: &[u32]) -> Read {
        let [number] = exactly(operands)?;
        let capability =
            Capability::from_u32(number).ok_or(Feature::Unknown("capability", number))?;
        ensure(!changes_the_rules(capability), Feature::Capability(capability))?;
        if !self.declarations.capabilities.contains(&capability) {
            self.declarations.capabilities.push(capability);
            self.capabilities.extend(std::iter::successors(Some(capability), |&it| implied(it)));
        }
        Ok(())
    }

    pub(crate) fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    /// A small type may be declared if it can be stored, even if nothing can compute with it.
    pub(super) fn require_width(&self, kind: Scalar) -> Read {
        use Capability as C;

        let computing = match kind {
            Scalar::INT8 | Scalar::UINT8 => C::Int8,
            Scalar::INT16 | Scalar::UINT16 => C::Int16,
            Scalar::INT64 | Scalar::UINT64 => C::Int64,
            Scalar::FLOAT16 => C::Float16,
            Scalar::DOUBLE => C::Float64,
            _ => return Ok(()),
        };
        let storing: &[C] = match kind.bits() {
            8 => &[
                C::StorageBuffer8BitAccess,
                C::StoragePushConstant8,
                C::WorkgroupMemoryExplicitLayout8BitAccessKHR,
            ],
            16 => &[
                C::StorageBuffer16BitAccess,
                C::StoragePushConstant16,
                C::StorageInputOutput16,
                C::WorkgroupMemoryExplicitLayout16BitAccessKHR,
            ],
            _ => &[],
        };
        if storing.iter().any(|&it| self.has(it)) { Ok(()) } else { self.require(computing) }
    }

    /// The first is named if the module has none of them.
    pub(crate) fn require_any(&self, capabilities: &[Capability]) -> Read {
        match capabilities {
            [first, others @ ..] if !others.iter().any(|&it| self.has(it)) => self.require(*first),
            _ => Ok(()),
        }
    }

    pub(crate) fn require(&self, capability: Capability) -> Read {
        ensure(self.has(capability), Rule::MissingCapability(capability))
    }
}
