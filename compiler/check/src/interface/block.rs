//! What all interface blocks share.

use rustc_hash::FxHashSet;
use shakedown_syntax::tree::{self as syntax, Ident, QualifierWord as Word};
use shakedown_syntax::{Span, Symbol};
use shakedown_typed_tree::{Layout, Storage, StructId, Type, TypeId, Variable};

use crate::checker::{Checked, Checker};
use crate::declarations::qualifier::{QualifierSet, WrittenQualifiers};
use crate::declarations::scope::Meaning;
use crate::types::facts::Contents;

/// What earlier declarations mean for the next block.
#[derive(Default)]
pub(crate) struct Blocks {
    /// The default layouts of uniform, buffer and shared blocks.
    pub(super) defaults: [Layout; 3],
    names: FxHashSet<(Storage, Symbol)>,
    /// The blocks that may end in a run-time array.
    pub(super) buffers: FxHashSet<StructId>,
    pub(super) has_shader_record: bool,
}

impl Blocks {
    pub(crate) fn is_buffer(&self, block: StructId) -> bool {
        self.buffers.contains(&block)
    }
}

impl Checker<'_> {
    pub(crate) fn interface_block(&mut self, block: syntax::InterfaceBlock) -> Checked<()> {
        let result = self.block_declaration(block);
        if result.is_err() {
            let members =
                self.tree[block.members].iter().flat_map(|line| &self.tree[line.declarators]);
            match block.instance {
                Some(instance) => self.scopes.invalidate(instance.name),
                None => members.for_each(|member| self.scopes.invalidate(member.name)),
            }
        }
        result
    }

    fn block_declaration(&mut self, block: syntax::InterfaceBlock) -> Checked<()> {
        let span = block.name.span;
        let mut written = self.qualifiers(block.qualifiers)?;
        self.ensure(self.scopes.is_global(), span, "a block must be at global scope")?;
        if self.is_vulkan()
            && let Some(item) = written.take_precision()
        {
            self.tolerate(item.span, format!("`{}` is not allowed on a block", item.text))?;
        }
        let storage = match written.storage {
            Some(Word::Uniform) => Storage::Uniform,
            Some(Word::Buffer) if written.has(QualifierSet::SHADER_RECORD) => Storage::ShaderRecord,
            Some(Word::Buffer) => Storage::Buffer,
            Some(Word::In) => Storage::In,
            Some(Word::Out) => Storage::Out,
            Some(word)
                if self.is_vulkan()
                    && !matches!(word, Word::InOut | Word::Attribute | Word::Varying) =>
            {
                self.stage_storage(word, span)?
            }
            _ => return self.fail(span, "a block must be `in`, `out`, `uniform` or `buffer`"),
        };
        let is_reference = storage == Storage::Buffer && written.has(QualifierSet::REFERENCE);
        let ty = match storage {
            Storage::In | Storage::Out => self.in_out_block(block, &mut written, storage)?,
            Storage::Uniform | Storage::Buffer | Storage::ShaderRecord | Storage::Shared => {
                let body = self.memory_block(block, &mut written, storage);
                if is_reference {
                    self.define_reference(block.name, &written, body.clone())?;
                    if block.instance.is_none() {
                        return Ok(());
                    }
                }
                self.memory_block_type(block, body?, &written, storage)?
            }
            _ => self.payload_block(block, &written, storage)?,
        };
        let variable = Variable {
            name: block.instance.map(|instance| instance.name.symbol),
            span: block.instance.map_or(span, |instance| instance.name.span),
            ty,
            storage,
            qualifiers: written.qualifiers,
            initializer: None,
            builtin: None,
        };
        match self.redeclared_block(block.name) {
            Some(builtin) if matches!(storage, Storage::In | Storage::Out) => {
                self.redeclare_block(builtin, block, variable)
            }
            _ if is_reference => self.declare_instance(block, variable),
            _ => self.declare_block(block, variable),
        }
    }

    /// The number of blocks in `ty`, which is a block or an array that must have all its sizes.
    pub(crate) fn block_count(&mut self, mut ty: TypeId, span: Span) -> Checked<u64> {
        self.refuse_inner_specialized(ty, span)?;
        let (mut count, mut is_nested) = (1, false);
        while let Type::Array { element, length } = self.unit[ty] {
            let Some(length) = length else {
                return self.fail(span, "an array of blocks needs a size");
            };
            let is_allowed = !is_nested || !self.unit.version.is_es();
            self.ensure(is_allowed, span, "GLSL ES has no arrays of arrays of blocks")?;
            (ty, count, is_nested) = (element, count * u64::from(length), true);
        }
        Ok(count)
    }

    /// The qualifiers and the type at the start of a line of any block.
    pub(crate) fn member_line(
        &mut self,
        line: syntax::Member,
        block: &WrittenQualifiers,
    ) -> Checked<(WrittenQualifiers, TypeId)> {
        let mut written = self.qualifiers(line.ty.qualifiers)?;
        let agrees = written.storage.is_none() || written.storage == block.storage;
        self.ensure(agrees, line.span, "a member must have the storage qualifier of its block")?;
        let ty = self.existing_type(line.ty.specifier, "a block")?;
        let is_opaque = self.holds(ty, Contents::OPAQUE);
        self.ensure(!is_opaque, line.span, "a block cannot hold an opaque type")?;
        let is_matrix = self.holds(ty, Contents::COOPERATIVE_MATRIX);
        self.ensure(!is_matrix, line.span, "a block cannot hold a cooperative matrix")?;
        if block.storage != Some(Word::Buffer) {
            self.drop_reference_qualifiers(&mut written, ty);
        }
        Ok((written, ty))
    }

    fn declare_block(&mut self, block: syntax::InterfaceBlock, variable: Variable) -> Checked<()> {
        if !self.blocks.names.insert((variable.storage, block.name.symbol)) {
            let name = self.unit.name(block.name.symbol);
            return self.fail(block.name.span, format!("there is already a block named `{name}`"));
        }
        self.declare(block.name, Meaning::Block)?;
        self.declare_instance(block, variable)
    }

    fn declare_instance(
        &mut self,
        block: syntax::InterfaceBlock,
        variable: Variable,
    ) -> Checked<()> {
        let id = self.add_variable(variable);
        self.unit.globals.push(id);
        self.place_payload(id)?;
        if let Some(instance) = block.instance {
            return self.declare(instance.name, Meaning::Variable(id));
        }
        let tree = self.tree;
        let members = tree[block.members].iter().flat_map(|line| &tree[line.declarators]);
        members.map(|member| member.name).zip(0..).try_for_each(|(name, field): (Ident, u32)| {
            self.declare(name, Meaning::Member { block: id, field })
        })
    }
}
