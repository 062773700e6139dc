//! Once a Vulkan program is complete: the extensions and features that its types, layouts and
//! builtins need.

use super::Builder;
use crate::ast::{BlockKind, Op};
use crate::block_layout::Packing;
use crate::needs::DeviceNeed::{Extension, Feature};
use crate::scalar::Scalar;
use crate::types::{Base, Type};

impl Builder<'_, '_> {
    pub(super) fn derive_needs(&mut self) {
        let program = &self.program;
        let members = program.types.structs.iter().flat_map(|it| &it.members).map(|it| it.ty);
        let types = members
            .chain(program.variables.iter().map(|it| it.ty))
            .chain(program.functions.iter().map(|it| it.result))
            .chain(program.expressions.iter().map(|it| it.ty));
        let mut scalars = Vec::new();
        for ty in types {
            if let Base::Basic(basic) = ty.base
                && !scalars.contains(&basic.scalar)
            {
                scalars.push(basic.scalar);
            }
        }
        // Any other type is only for storage.
        scalars.retain(|&scalar| scalar.bits() == 64 || self.has_scalar(scalar));
        scalars.into_iter().for_each(|scalar| self.need_arithmetic(scalar));
        for index in 0..self.program.blocks.len() {
            let block = &self.program.blocks[index];
            let (kind, packing) = (block.kind, block.packing);
            for member in block.members.clone() {
                self.need_storage(self.program[member].ty, kind, packing);
            }
        }
        let is_dot = |op| matches!(op, Op::Builtin(builtin) if builtin.is_integer_dot());
        if self.program.expressions.iter().any(|it| is_dot(it.op)) {
            self.program.enable("GL_EXT_integer_dot_product");
            self.program.need(Extension("VK_KHR_shader_integer_dot_product"));
        }
        // From there on, a specialised size is `LocalSizeId`.
        if self.program.specialized_size.is_some() && self.program.needs.vulkan_minor >= 3 {
            self.program.need(Extension("VK_KHR_maintenance4"));
        }
    }

    fn need_arithmetic(&mut self, scalar: Scalar) {
        let (extension, feature) = match scalar {
            Scalar::BOOL | Scalar::INT | Scalar::UINT | Scalar::FLOAT => return,
            Scalar::DOUBLE => return self.program.need(Feature("shaderFloat64")),
            Scalar::INT8 | Scalar::UINT8 => {
                ("GL_EXT_shader_explicit_arithmetic_types_int8", "Float16Int8Features.shaderInt8")
            }
            Scalar::INT16 | Scalar::UINT16 => {
                ("GL_EXT_shader_explicit_arithmetic_types_int16", "shaderInt16")
            }
            Scalar::INT64 | Scalar::UINT64 => {
                ("GL_EXT_shader_explicit_arithmetic_types_int64", "shaderInt64")
            }
            Scalar::FLOAT16 => (
                "GL_EXT_shader_explicit_arithmetic_types_float16",
                "Float16Int8Features.shaderFloat16",
            ),
        };
        self.program.enable(extension);
        self.program.need(Feature(feature));
        if feature.starts_with("Float16Int8") {
            self.program.need(Extension("VK_KHR_shader_float16_int8"));
        }
    }

    /// For a member of type `ty` in such a block.
    pub(super) fn need_storage(&mut self, ty: Type, kind: BlockKind, packing: Packing) {
        let (for_bytes, for_halves) = match kind {
            BlockKind::Uniform => (
                "Storage8BitFeatures.uniformAndStorageBuffer8BitAccess",
                "Storage16BitFeatures.uniformAndStorageBuffer16BitAccess",
            ),
            BlockKind::PushConstants => (
                "Storage8BitFeatures.storagePushConstant8",
                "Storage16BitFeatures.storagePushConstant16",
            ),
            _ => (
                "Storage8BitFeatures.storageBuffer8BitAccess",
                "Storage16BitFeatures.storageBuffer16BitAccess",
            ),
        };
        for (bits, language, extension, feature) in [
            (8, "GL_EXT_shader_8bit_storage", "VK_KHR_8bit_storage", for_bytes),
            (16, "GL_EXT_shader_16bit_storage", "VK_KHR_16bit_storage", for_halves),
        ] {
            if self.program.types.has_bits(ty, bits) {
                self.program.enable(language);
                self.program.need(Extension(extension));
                self.program.need(Feature(feature));
            }
        }
        let layout = match (packing, kind) {
            (Packing::Scalar, _) => "VK_EXT_scalar_block_layout",
            (Packing::Std430, BlockKind::Uniform) => "VK_KHR_uniform_buffer_standard_layout",
            (Packing::Std140 | Packing::Std430, _) => return,
        };
        self.program.enable("GL_EXT_scalar_block_layout");
        self.program.need(Extension(layout));
    }
}
