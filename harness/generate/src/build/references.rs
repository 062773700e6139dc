//! Buffer references. Every one refers to a node of a [pool](crate::pool), but for the null that
//! ends a list, which only the test of a loop sees.

use super::scope::Facts;
use super::{Builder, Mode};
use crate::Stage;
use crate::ast::{Binary, BlockKind, Expr, ExprId, Op, Statement, Storage, VariableId};
use crate::ingredients::Ingredient;
use crate::needs::DeviceNeed;
use crate::pool::{Nodes, Pointer, Pool, Reach, Role};
use crate::scalar::{Scalar, Value};
use crate::type_table::{Member, Record};
use crate::types::{Base, Type};

const WORD_PAIR: Type = Type::vector(Scalar::UINT, 2);
const LONG: Type = Type::vector(Scalar::UINT64, 1);

fn reference_to(block: u8) -> Type {
    Type::new(Base::Reference(block))
}

impl Builder<'_, '_> {
    pub(super) fn declare_nodes(&mut self, kind: BlockKind) {
        self.program.enable("GL_EXT_buffer_reference");
        self.program.need(DeviceNeed::Feature("BufferDeviceAddressFeatures.bufferDeviceAddress"));
        self.program.need_vulkan(2);
        let block = self.pooled_block(kind, "Node");
        let (ty, count) = (reference_to(block), self.copies(block));
        let mut pointers = vec![self.root("head", ty, vec![Some(0)])];
        let any_nodes = |builder: &mut Self, length: u8| -> Vec<_> {
            (0..length).map(|_| Some(builder.choices.within(0..=count - 1))).collect()
        };
        if self.permits(Ingredient::AnyArray) && self.choices.one_in(2) {
            let length = self.choices.within(2..=4);
            let targets = any_nodes(self, length);
            pointers.push(self.root("table", ty.array(length), targets));
        }
        if self.choices.one_in(2) {
            let (number, targets) = (self.address_type(), any_nodes(self, 1));
            pointers.push(self.root("address", number, targets));
        }
        if self.has(Ingredient::Struct) {
            let member = |(name, ty): (&str, _)| Member { name: name.to_owned(), ty };
            let members = [("mark", Type::UINT), ("to", ty)].map(member).to_vec();
            let link =
                self.program.types.add_struct(Record { name: format!("Link{block}"), members });
            let targets = any_nodes(self, 1);
            pointers.push(self.root("link", link, targets));
        }
        let rest = (0..count).map(|node| Some(node + 1).filter(|&it| it < count)).collect();
        for (name, role, targets) in
            [("next", Role::Next, any_nodes(self, count)), ("rest", Role::Rest, rest)]
        {
            if !self.choices.one_in(4) {
                let member = self.member_of(block, name, ty, Facts::default());
                pointers.push(Pointer { member, role, targets });
            }
        }
        let tag = self.member_of(block, "tag", Type::UINT, Facts::bounded(count));
        self.program[tag].contents = (0..count).map(|node| Value::Uint(node.into())).collect();
        self.globals.push(tag);
        let alignment = self.choices.pick(&[None, Some(4), Some(4), Some(8), Some(16)]);
        let nodes = Nodes { alignment, head: pointers[0].member, tag, pointers };
        self.program.pools.push(Pool { block, reach: Reach::Addresses(nodes) });
    }

    fn root(&mut self, prefix: &str, ty: Type, targets: Vec<Option<u8>>) -> Pointer {
        let is_uniform = self.stage != Stage::Compute
            || self.permits(Ingredient::UniformBlock) && self.choices.one_in(2);
        let kind = match self.has(Ingredient::PushConstant) && self.fits_push_constants(ty) {
            // An index into push constants must be uniform.
            true if !ty.is_array() && self.choices.one_in(2) => BlockKind::PushConstants,
            _ if is_uniform => BlockKind::Uniform,
            _ => BlockKind::Inputs,
        };
        Pointer {
            member: self.member(kind, prefix, ty, Facts::default()),
            role: Role::Root,
            targets,
        }
    }

    /// A type of numbers that converts to references and back.
    fn address_type(&mut self) -> Type {
        if self.has(Ingredient::Int64) && !self.choices.one_in(3) {
            return LONG;
        }
        self.program.enable("GL_EXT_buffer_reference_uvec2");
        WORD_PAIR
    }

    /// Moves the tag to the end, and raises the alignment to that of the largest component.
    pub(super) fn finish_nodes(&mut self, block: usize) {
        let Some(&Nodes { tag, .. }) = self.program.nodes(block) else { return };
        self.program.blocks[block].members.sort_by_key(|&member| member == tag);
        let program = &self.program;
        let has_long_part = program.blocks[block].members.iter().any(|&member| {
            let ty = program[member].ty;
            program.holds_reference(ty) || program.types.total(ty, |it| it.scalar.bytes() / 8) > 0
        });
        for pool in self.program.pools.iter_mut().filter(|it| usize::from(it.block) == block) {
            if let Reach::Addresses(Nodes { alignment: Some(alignment @ 4), .. }) = &mut pool.reach
            {
                *alignment += 4 * u32::from(has_long_part);
            }
        }
    }

    fn pointers(&self, block: u8, role: Role) -> Vec<VariableId> {
        let all = self.program.nodes(block.into()).into_iter().flat_map(|nodes| &nodes.pointers);
        all.filter(|pointer| pointer.role == role).map(|pointer| pointer.member).collect()
    }

    /// One of the blocks that references lead to, if there is any.
    fn some_nodes(&mut self) -> Option<u8> {
        let mut blocks: Vec<_> = self.program.pools.iter().map(|pool| pool.block).collect();
        blocks.retain(|&block| self.program.nodes(block.into()).is_some());
        self.choices.pick_any(&blocks)
    }

    /// Now and then a type for a parameter that is a reference.
    pub(super) fn reference_type(&mut self) -> Option<Type> {
        self.some_nodes().filter(|_| self.choices.one_in(3)).map(reference_to)
    }

    /// The locals and the parameters in scope that hold a reference to `block`.
    fn cursors(&self, block: u8) -> Vec<VariableId> {
        let ty = reference_to(block);
        let leads_there = |own: Type| own == ty || self.program.types.parts(own).contains(&ty);
        let locals = self.frame.locals.iter().copied();
        locals
            .filter(|&id| self.facts(id).holds_reference && leads_there(self.program[id].ty))
            .collect()
    }

    /// A reference to any node of `block`.
    pub(super) fn node(&mut self, block: u8, depth: u8) -> ExprId {
        let mut cursors = self.cursors(block);
        cursors.retain(|&id| self.may_read(id));
        let operation = match depth.checked_sub(1) {
            Some(depth) if cursors.is_empty() || self.choices.one_in(2) => {
                self.nested(|builder| builder.node_operation(block, depth))
            }
            _ => None,
        };
        operation.unwrap_or_else(|| {
            let cursor = self.choices.pick_recent(&cursors).filter(|_| !self.choices.one_in(6));
            let holder =
                cursor.unwrap_or_else(|| self.choices.pick(&self.pointers(block, Role::Root)));
            let whole = self.read(holder);
            self.reference_in(whole, block)
        })
    }

    /// One for a parameter or a result. glslang takes the qualifiers of the block that a reference
    /// was read from for its own, and refuses to drop them, unless a constructor comes between.
    pub(super) fn passed_node(&mut self, block: u8, depth: u8) -> ExprId {
        let node = self.node(block, depth);
        let is_qualified = |expression: &Expr| match expression.op {
            Op::Variable(id) if matches!(self.program[id].storage, Storage::Member { .. }) => {
                !self.program.blocks[self.program.block_of(id)].qualifier.is_empty()
            }
            _ => false,
        };
        if self.program.all(node, &mut |it| !is_qualified(it)) {
            return node;
        }
        self.program.add(Op::Construct, reference_to(block), vec![node])
    }

    fn reference_in(&mut self, whole: ExprId, block: u8) -> ExprId {
        let ty = self.program[whole].ty;
        match (ty.base, ty.indexed()) {
            (Base::Reference(_), Some((_, length))) => {
                let index = self.any_below(length);
                self.program.index(Op::Index, whole, index)
            }
            (Base::Struct(_), _) => self.program.part(whole, 1),
            _ => self.program.convert(whole, reference_to(block)),
        }
    }

    fn follow(&mut self, node: ExprId, link: VariableId) -> ExprId {
        let name = self.program.name(link);
        self.program.add(Op::Pooled, self.program[link].ty, vec![node, name])
    }

    fn node_operation(&mut self, block: u8, depth: u8) -> Option<ExprId> {
        let ty = reference_to(block);
        match self.choices.below(10) {
            0..=2 => {
                let link = *self.pointers(block, Role::Next).first()?;
                let node = self.node(block, depth + 1);
                Some(self.follow(node, link))
            }
            3 | 4 if self.permits(Ingredient::Conditional) => {
                let (condition, arms) = self.in_order(
                    |builder| builder.expression(Type::BOOL, 1),
                    |builder| {
                        builder.in_mode(Mode::Pure, |it| [(); 2].map(|()| it.node(block, depth)))
                    },
                );
                Some(self.program.add(Op::Conditional, ty, vec![condition, arms[0], arms[1]]))
            }
            5 => {
                let (node, number) = (self.node(block, depth), self.address_type());
                let address = self.program.convert(node, number);
                Some(self.program.convert(address, ty))
            }
            6..=8 if self.has(Ingredient::Int64) => Some(self.computed_node(block)),
            _ if self.mode == Mode::Any && self.has(Ingredient::Call) => self.call(Some(ty), depth),
            _ => None,
        }
    }

    fn use_arithmetic(&mut self) {
        self.program.enable("GL_EXT_buffer_reference2");
        self.program.need(DeviceNeed::Feature("shaderInt64"));
    }

    /// Counts from the first node, or back from the last.
    fn computed_node(&mut self, block: u8) -> ExprId {
        let (ty, count) = (reference_to(block), self.copies(block));
        let head = self.read(self.pointers(block, Role::Root)[0]);
        let index = self.any_below(count);
        // The operators convert their integer to 64 bits.
        let forms = if self.permits(Ingredient::ImplicitConversion) { 0..=5 } else { 4..=5 };
        let (texts, operands): (&[_], _) = match self.choices.within(forms) {
            0 => (&["($0 + $1)"], [head, index]),
            1 => (&["($0 + $1)"], [index, head]),
            2 => (&["$0[$1]"], [head, index]),
            3 => {
                let last = self.program.number(Type::INT, count - 1);
                let last = self.program.add(Op::Template(&["($0 + $1)"]), ty, vec![head, last]);
                (&["($0 - $1)"], [last, index])
            }
            _ => {
                let index = self.program.convert(index, Type::UINT);
                let size = self.program.add(Op::NodeSize(block), Type::UINT, Vec::new());
                let bytes = self.program.binary(Binary::Multiply, index, size);
                let [base, bytes] = [head, bytes].map(|it| self.program.convert(it, LONG));
                let address = self.program.binary(Binary::Add, base, bytes);
                return self.program.convert(address, ty);
            }
        };
        self.use_arithmetic();
        self.program.add(Op::Template(texts), ty, operands.to_vec())
    }

    /// Adds nothing if the form that it picks is impossible here.
    pub(super) fn reference_statement(&mut self, out: &mut Vec<Statement>) {
        let Some(block) = self.some_nodes() else { return };
        let may_loop = self.may_nest() && self.may_loop() && self.can_afford(60);
        match self.choices.below(10) {
            0 | 1 if may_loop => out.extend(self.list_walk(block)),
            2 | 3 if may_loop => {
                self.declare_cursor(block, out);
                let passes = self.choices.within(2..=4);
                out.push(self.plain_for(passes, |builder, _, out| {
                    builder.pool_access(out);
                    out.extend(builder.move_cursor(block));
                    builder.statement(out);
                }));
            }
            4 if self.has(Ingredient::Int64) => {
                self.use_arithmetic();
                let operands = vec![self.node(block, 1), self.node(block, 1)];
                let distance =
                    self.program.add(Op::Template(&["int($0 - $1)"]), Type::INT, operands);
                return self.keep(Some(distance), out);
            }
            5 | 6 => out.extend(self.move_cursor(block)),
            _ => self.declare_cursor(block, out),
        }
        self.pool_access(out);
    }

    fn declare_cursor(&mut self, block: u8, out: &mut Vec<Statement>) {
        let mut value = self.node(block, 2);
        let roots = self.pointers(block, Role::Root).into_iter().map(|id| self.program[id].ty);
        let link = roots.into_iter().find(|ty| matches!(ty.base, Base::Struct(_)));
        if let Some(link) = link.filter(|_| self.choices.one_in(3)) {
            let operands = vec![self.literal(Type::UINT), value];
            value = self.program.add(Op::Construct, link, operands);
        }
        self.declare("at", value, Facts { is_writable: true, ..Facts::default() }, out);
    }

    fn move_cursor(&mut self, block: u8) -> Option<Statement> {
        self.sequence_point();
        let mut cursors = self.cursors(block);
        cursors.retain(|&id| self.may_write(id));
        let cursor = self.choices.pick_recent(&cursors)?;
        let whole = self.read(cursor);
        let (target, value) = (self.reference_in(whole, block), self.node(block, 2));
        self.note_write(cursor);
        Some(Statement::Expression(self.program.assign(None, target, value)))
    }

    /// `for (Node at = ...; at is not null; at = at.rest)`.
    fn list_walk(&mut self, block: u8) -> Option<Statement> {
        let rest = *self.pointers(block, Role::Rest).first()?;
        let (start, number) = (self.node(block, 1), self.address_type());
        let cursor = self.holding("at", start, Storage::Plain, Facts::default());
        let [tested, old, target] = [(); 3].map(|()| self.program.name(cursor));
        let (address, null) =
            (self.program.convert(tested, number), self.program.filled(number, 0.0));
        let goes_on = self.program.compare(Binary::NotEqual, address, null);
        let later = self.follow(old, rest);
        let step = self.program.assign(None, target, later);
        Some(self.for_loop(cursor, goes_on, step, self.copies(block), |builder, out| {
            builder.pool_access(out);
            builder.statement(out);
        }))
    }
}
