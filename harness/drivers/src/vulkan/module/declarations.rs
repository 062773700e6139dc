//! The constants and the global variables of a module.

use std::mem;

use shakedown_test_files::{DescriptorKind, Stage, Stop};
use spirv::{BuiltIn, Decoration, Dim, Op, StorageClass as Class};

use super::types::{Core, Type};
use super::{Demands, Port, Resource, Scan, Variable, WHOLE, unsupported};

impl Scan {
    pub(super) fn note_declaration(&mut self, op: Op, operands: &[u32]) {
        if let (Some(ty), Some(&id)) = (self.new_type(op, operands), operands.first()) {
            self.types.insert(id, ty);
            if let (Op::TypeArray, &[_, _, length]) = (op, operands) {
                self.has_empty_array |=
                    self.constant(length).is_some_and(|it| it.cast_signed() < 1);
            }
            if let Core::Pointer { class: Class::PhysicalStorageBuffer, pointee } = ty.core {
                self.note_layout(self.ty(pointee), Class::PhysicalStorageBuffer);
            }
            return;
        }
        let &[ty, id, ref rest @ ..] = operands else { return };
        if !self.types.contains_key(&ty) {
            return;
        }
        self.values.insert(id, ty);
        let spec_id = self.decoration(id, WHOLE, Decoration::SpecId);
        let given = spec_id.and_then(|it| self.specializations.get(&it)).copied();
        if let (Some(number), Some(_)) = (self.ty(ty).number().filter(|it| it.bytes != 4), given) {
            self.misfit = spec_id.map(|it| (it, number.bytes * 8));
        }
        let value = match (op, rest) {
            (Op::Variable, [_, initializer @ ..]) => {
                if let Core::Pointer { class, pointee } = self.ty(ty).core {
                    self.variables.insert(id, Variable { class, ty: pointee });
                    if class == Class::Workgroup && !initializer.is_empty() {
                        self.need("shaderZeroInitializeWorkgroupMemory");
                    }
                }
                return;
            }
            (Op::Constant | Op::SpecConstant, &[low, ..]) => given.or(Some(low)),
            (Op::ConstantNull, _) => Some(0),
            (Op::SpecConstantOp, &[op, a, b]) => self.fold(op, a, b),
            (Op::ConstantComposite | Op::SpecConstantComposite, &[x, y, z])
                if self.is_builtin(id, WHOLE, BuiltIn::WorkgroupSize) =>
            {
                self.local_size_ids = Some([x, y, z]);
                None
            }
            _ => None,
        };
        self.constants.insert(id, value);
    }

    /// The operations that sizes are usually made of.
    fn fold(&self, op: u32, a: u32, b: u32) -> Option<u32> {
        let (a, b) = (self.constant(a)?, self.constant(b)?);
        match Op::from_u32(op)? {
            Op::IAdd => a.checked_add(b),
            Op::ISub => a.checked_sub(b),
            Op::IMul => a.checked_mul(b),
            Op::UDiv => a.checked_div(b),
            Op::UMod => a.checked_rem(b),
            Op::BitwiseAnd => Some(a & b),
            Op::BitwiseOr => Some(a | b),
            _ => None,
        }
    }

    /// A vector that is not on its base alignment counts as scalar layout, which alone gives one
    /// in GLSL.
    fn note_layout(&mut self, ty: Type, class: Class) {
        let Core::Struct { id, layouts: [base, extended], .. } = ty.core else { return };
        let is_block = self.decoration(id, WHOLE, Decoration::Block).is_some();
        match class {
            Class::Workgroup if is_block && !base.is_kept => {
                self.need("workgroupMemoryExplicitLayoutScalarBlockLayout");
            }
            Class::Workgroup => {}
            _ if !base.is_kept => self.need("scalarBlockLayout"),
            Class::Uniform if is_block && !extended.is_kept => {
                self.need("uniformBufferStandardLayout");
            }
            _ => {}
        }
    }

    pub(super) fn kind_of(&self, variable: &Variable) -> Option<DescriptorKind> {
        Some(match (variable.class, self.ty(variable.ty).core) {
            (Class::StorageBuffer, _) => DescriptorKind::StorageBuffer,
            (Class::Uniform, Core::Struct { id, .. }) => {
                match self.decoration(id, WHOLE, Decoration::BufferBlock) {
                    Some(_) => DescriptorKind::StorageBuffer,
                    None => DescriptorKind::UniformBuffer,
                }
            }
            (Class::UniformConstant, Core::Image(image) | Core::SampledImage(image))
                if image.dimension == Some(Dim::DimBuffer) =>
            {
                match image.is_storage {
                    true => DescriptorKind::StorageTexelBuffer,
                    false => DescriptorKind::UniformTexelBuffer,
                }
            }
            (Class::UniformConstant, Core::Image(image)) => match image.is_storage {
                _ if image.dimension == Some(Dim::DimSubpassData) => {
                    DescriptorKind::InputAttachment
                }
                true => DescriptorKind::StorageImage,
                false => DescriptorKind::SampledImage,
            },
            (Class::UniformConstant, Core::SampledImage(_)) => DescriptorKind::CombinedImageSampler,
            (Class::UniformConstant, Core::Sampler) => DescriptorKind::Sampler,
            _ => return None,
        })
    }

    pub(super) fn finish(mut self, entry_point: u32, stage: Stage) -> Result<Demands, Stop> {
        if let Some(ids) = self.local_size_ids {
            let [x, y, z] = ids.map(|id| self.constant(id));
            self.demands.local_size = x.zip(y).zip(z).map(|((x, y), z)| [x, y, z]);
        }
        let used = self.used_by(entry_point);
        for (id, variable) in mem::take(&mut self.variables) {
            let (ty, is_used) = (self.ty(variable.ty), used.contains(&id));
            match variable.class {
                Class::Input | Class::Output => {
                    self.note_port(id, &variable, stage, is_used);
                    continue;
                }
                Class::Workgroup => {
                    let bytes = &mut self.demands.shared_bytes;
                    *bytes = bytes.saturating_add(ty.unpadded_bytes);
                }
                Class::PushConstant => {
                    if let (Core::Struct { extent, .. }, true) = (ty.core, is_used) {
                        self.demands.push_constants = Some(extent);
                    }
                }
                Class::Uniform | Class::UniformConstant | Class::StorageBuffer => {
                    self.note_resource(id, &variable, stage, is_used)?;
                }
                _ => continue,
            }
            self.note_layout(ty, variable.class);
        }
        Ok(self.demands)
    }

    fn note_port(&mut self, id: u32, variable: &Variable, stage: Stage, is_used: bool) {
        let (mut ty, is_input) = (self.ty(variable.ty), variable.class == Class::Input);
        if let (Some(vertices), Stage::Geometry, true) = (ty.array, stage, is_input) {
            ty = self.ty(vertices.element);
        }
        if let Core::Struct { id, .. } = ty.core {
            let from_first = self.decorations.range((id, 0, Decoration::RelaxedPrecision)..);
            let mut own = from_first.take_while(|it| it.0.0 == id);
            if own.any(|it| it.0.2 == Decoration::Location) {
                self.demands.has_unlisted_output |= !is_input;
                return;
            }
        }
        let Some(first) = self.decoration(id, WHOLE, Decoration::Location) else { return };
        let component = self.decoration(id, WHOLE, Decoration::Component).unwrap_or(0);
        let length = match (ty.core, ty.array) {
            (Core::Numbers { rows: rows @ 2.., columns: 1, .. }, None) => Some(rows),
            _ => None,
        };
        let locations = first..first.saturating_add(ty.locations);
        let Demands { inputs, outputs, .. } = &mut self.demands;
        if is_input { inputs } else { outputs }.push(Port {
            locations,
            component,
            number: ty.number(),
            length,
            is_used,
        });
    }

    fn note_resource(
        &mut self,
        id: u32,
        variable: &Variable,
        stage: Stage,
        is_used: bool,
    ) -> Result<(), Stop> {
        let (ty, kind) = (self.ty(variable.ty), self.kind_of(variable));
        let is_read_only = matches!(ty.core, Core::Struct { is_read_only: true, .. })
            || self.decoration(id, WHOLE, Decoration::NonWritable).is_some();
        let is_storage =
            |it: DescriptorKind| it == DescriptorKind::StorageBuffer || it.is_storage_texture();
        if kind.is_some_and(is_storage) && !is_read_only {
            self.need_stores(stage);
        }
        if !is_used {
            return Ok(());
        }
        let image = match ty.core {
            Core::Image(image) | Core::SampledImage(image) => Some(image),
            _ => None,
        };
        if image.is_some_and(|it| it.is_multisampled && (it.is_storage || it.is_arrayed)) {
            return unsupported("multisampled images, arrays and subpass inputs".into());
        }
        let Some(kind) = kind else { return unsupported("this kind of descriptor".into()) };
        let [set, binding, attachment_index] =
            [Decoration::DescriptorSet, Decoration::Binding, Decoration::InputAttachmentIndex]
                .map(|it| self.decoration(id, WHOLE, it).unwrap_or(0));
        let count = ty.array.map_or(1, |array| array.elements);
        self.demands.resources.push(Resource {
            set,
            binding,
            kind,
            count,
            image,
            attachment_index,
        });
        Ok(())
    }
}
