//! The blocks whose members have offsets: uniform, buffer, shader record and shared blocks.

use shakedown_syntax::Span;
use shakedown_syntax::tree::{self as syntax, QualifierWord as Word};
use shakedown_typed_tree::{
    Field, Layout, MatrixOrder, Packing, Qualifiers, Storage, Struct, Type, TypeId, Variable,
};

use crate::checker::{Checked, Checker};
use crate::declarations::qualifier::{QualifierSet, WrittenQualifiers};
use crate::features::Feature;
use crate::types::facts::Contents;

/// What provides the blocks of a storage, and the place of their default layout.
fn kind_of(storage: Storage) -> (Feature, usize) {
    match storage {
        Storage::Uniform => (Feature::UniformBlocks, 0),
        Storage::Shared => (Feature::SharedBlocks, 2),
        _ => (Feature::BufferBlocks, 1),
    }
}

fn is_buffer(storage: Storage) -> bool {
    matches!(storage, Storage::Buffer | Storage::ShaderRecord)
}

impl Checker<'_> {
    pub(crate) fn default_block_layout(
        &mut self,
        written: &WrittenQualifiers,
        storage: Storage,
        span: Span,
    ) -> Checked<()> {
        self.allow_only(
            written,
            QualifierSet::STORAGE | QualifierSet::PACKING | QualifierSet::MATRIX_ORDER,
            "a default layout",
        )?;
        self.blocks.defaults[kind_of(storage).1] = self.block_layout(written, storage, span)?;
        Ok(())
    }

    /// The written layout on top of the defaults.
    fn block_layout(
        &mut self,
        written: &WrittenQualifiers,
        storage: Storage,
        span: Span,
    ) -> Checked<Layout> {
        let (feature, place) = kind_of(storage);
        self.require(feature, span)?;
        let (own, defaults) = (written.qualifiers.layout, self.blocks.defaults[place]);
        let is_uniform = storage == Storage::Uniform && !own.is_push_constant;
        let default = match defaults.packing {
            _ if own.is_push_constant || storage == Storage::ShaderRecord => Packing::Std430,
            Some(declared) => declared,
            None if !self.is_vulkan() => Packing::Shared,
            None if is_uniform => Packing::Std140,
            None => Packing::Std430,
        };
        let packing = own.packing.unwrap_or(default);
        if is_uniform && packing == Packing::Std430 {
            self.ensure(self.is_vulkan(), span, "`std430` is only for buffer blocks")?;
            self.require(Feature::UniformStd430, span)?;
        }
        let order = own.matrix_order.or(defaults.matrix_order).unwrap_or(MatrixOrder::ColumnMajor);
        Ok(Layout { packing: Some(packing), matrix_order: Some(order), ..own })
    }

    fn memory_block_qualifiers(
        &mut self,
        written: &mut WrittenQualifiers,
        storage: Storage,
        span: Span,
    ) -> Checked<()> {
        let common = QualifierSet::STORAGE
            | QualifierSet::PRECISE
            | QualifierSet::PACKING
            | QualifierSet::MATRIX_ORDER
            | QualifierSet::ALIGN;
        let bound = QualifierSet::SET | QualifierSet::BINDING;
        let (own, what) = match storage {
            Storage::Buffer => {
                let reference = QualifierSet::REFERENCE | QualifierSet::REFERENCE_ALIGN;
                (bound | reference | QualifierSet::MEMORY, "a buffer block")
            }
            Storage::ShaderRecord => {
                let message = "only a ray tracing shader has a shader record";
                self.ensure(self.unit.stage.is_ray_tracing(), span, message)?;
                let is_second = std::mem::replace(&mut self.blocks.has_shader_record, true);
                self.ensure(!is_second, span, "a shader may have only one shader record")?;
                (QualifierSet::SHADER_RECORD | QualifierSet::MEMORY, "a shader record")
            }
            Storage::Shared => (QualifierSet::empty(), "a shared block"),
            _ if written.qualifiers.layout.is_push_constant => {
                (QualifierSet::PUSH_CONSTANT, "a block of push constants")
            }
            _ => (bound, "a uniform block"),
        };
        if !is_buffer(storage) {
            self.tolerate_block_memory_qualifiers(written, what)?;
        }
        self.allow_only(written, common | own, what)?;
        let is_idle =
            written.has(QualifierSet::REFERENCE_ALIGN) && !written.has(QualifierSet::REFERENCE);
        self.expect(!is_idle, span, "`buffer_reference_align` needs `buffer_reference`")?;
        written.qualifiers.layout = self.block_layout(written, storage, span)?;
        self.check_placement(written, written.qualifiers.layout)
    }

    /// The body of a block. Completes the layout in `written`.
    pub(super) fn memory_block(
        &mut self,
        block: syntax::InterfaceBlock,
        written: &mut WrittenQualifiers,
        storage: Storage,
    ) -> Checked<Struct> {
        self.memory_block_qualifiers(written, storage, block.name.span)?;
        let lines = self.check_each(&self.tree[block.members], |checker, line| {
            checker.block_member(line, written)
        })?;
        let fields: Vec<Field> = lines.into_iter().flatten().collect();
        for (position, field) in fields.iter().enumerate() {
            if storage != Storage::Shared {
                self.refuse_inner_specialized(field.ty, field.span)?;
            }
            let is_last_of_buffer = is_buffer(storage) && position + 1 == fields.len();
            // The outermost size of a run-time array is not implicit, but comes from the buffer.
            let is_run_time = is_last_of_buffer
                && matches!(self.unit[field.ty], Type::Array { element, .. }
                    if !self.holds(element, Contents::UNSIZED));
            if !is_run_time {
                self.check_unsized(field.ty, field.span)?;
            }
        }
        Ok(Struct { name: Some(block.name.symbol), is_block: true, fields, referent: None })
    }

    /// The type of the variable of a block with this `body`.
    pub(super) fn memory_block_type(
        &mut self,
        block: syntax::InterfaceBlock,
        body: Struct,
        written: &WrittenQualifiers,
        storage: Storage,
    ) -> Checked<TypeId> {
        let (span, layout) = (block.name.span, written.qualifiers.layout);
        let id = self.unit.types.structs.push(body);
        let mut ty = self.complete_struct(id, span)?;
        if is_buffer(storage) {
            self.blocks.buffers.insert(id);
        } else {
            self.limit_value_size(ty, span)?;
        }
        if let Some(instance) = block.instance {
            self.require(Feature::BlockInstanceName, instance.span)?;
            let single = match storage {
                Storage::Shared => Some("a shared block"),
                Storage::ShaderRecord => Some("a shader record"),
                _ => layout.is_push_constant.then_some("a block of push constants"),
            };
            if let Some(what) = single.filter(|_| !instance.array.is_empty()) {
                return self.fail(span, format!("{what} cannot be an array"));
            }
            ty = self.with_sizes(ty, instance.array)?;
            self.check_descriptor_count(ty, instance.span)?;
        }
        self.limit_bindings(layout.binding, ty, span)?;
        Ok(ty)
    }

    /// In Vulkan the outermost size may come from the indices, or from the descriptor set.
    fn check_descriptor_count(&mut self, ty: TypeId, span: Span) -> Checked<()> {
        let sized = match self.unit[ty] {
            Type::Array { element, length: None } if self.is_vulkan() => {
                self.require(Feature::ImplicitArraySize, span)?;
                element
            }
            _ => ty,
        };
        self.block_count(sized, span).map(drop)
    }

    fn check_placement(&mut self, written: &WrittenQualifiers, block: Layout) -> Checked<()> {
        let Some(item) = written.find(QualifierSet::OFFSET | QualifierSet::ALIGN) else {
            return Ok(());
        };
        self.require(Feature::MemberPlacement, item.span)?;
        let is_standard =
            matches!(block.packing, Some(Packing::Std140 | Packing::Std430 | Packing::Scalar));
        self.ensure(
            is_standard,
            item.span,
            "`offset` and `align` need a `std140` or `std430` block",
        )
    }

    fn block_member(
        &mut self,
        line: syntax::Member,
        block: &WrittenQualifiers,
    ) -> Checked<Vec<Field>> {
        let (mut written, ty) = self.member_line(line, block)?;
        let allowed = QualifierSet::STORAGE
            | QualifierSet::PRECISION
            | QualifierSet::PRECISE
            | QualifierSet::MATRIX_ORDER;
        let allowed = allowed | QualifierSet::OFFSET | QualifierSet::ALIGN;
        if block.storage == Some(Word::Buffer) {
            self.allow_only(
                &written,
                allowed | QualifierSet::MEMORY,
                "a member of a buffer block",
            )?;
        } else {
            let is_shared = block.storage == Some(Word::Shared);
            let what = if is_shared {
                "a member of a shared block"
            } else {
                "a member of a uniform block"
            };
            self.tolerate_block_memory_qualifiers(&mut written, what)?;
            self.allow_only(&written, allowed, what)?;
        }
        let (own, outer) = (written.qualifiers, block.qualifiers);
        self.check_placement(&written, outer.layout)?;
        let qualifiers = Qualifiers {
            memory: own.memory | outer.memory,
            modifiers: own.modifiers | outer.modifiers,
            layout: Layout {
                matrix_order: own.layout.matrix_order.or(outer.layout.matrix_order),
                align: own.layout.align.or(outer.layout.align),
                ..own.layout
            },
            ..own
        };
        self.fields(line, ty, qualifiers, false)
    }

    /// All shared blocks overlap, which leaves no place for a shared variable outside them.
    pub(crate) fn refuse_mixed_shared(&mut self) {
        let unit = &self.unit;
        let is_block = |variable: &Variable| unit.types.block(variable.ty).is_some();
        let globals = unit.globals.iter().map(|&id| &unit[id]);
        let mut shared = globals.filter(|variable| variable.storage == Storage::Shared);
        if let Some(first) = shared.next()
            && let Some(other) = shared.find(|other| is_block(other) != is_block(first))
        {
            let message = "either all shared variables are in blocks, or none is";
            self.diagnostics.error(other.span, message);
        }
    }
}
