//! Uniform and buffer blocks, at the addresses that the module's own decorations give.
//!
//! The IR lays a block out by the rules of GLSL, and cannot be told a stride. So a block becomes
//! a run-time sized array of scalars: one such *view* of its binding for each type in use.

use shakedown_ir::{self as ir, Jump, Numeric, Op, Opcode, Operand, Root, Scalar, Storage};
use spirv::Decoration;

use super::memory::Location;
use super::{Body, Operands};
use crate::binary::exactly;
use crate::error::{Read, ensure};
use crate::limits::MAX_BLOCK_BYTES;
use crate::module::MatrixLayout;
use crate::{Feature, Rule, Type, TypeId};

/// An array with more elements is copied by a loop.
const MAX_UNROLLED: u32 = 8;
/// An offset that is in no buffer, even as a number of bytes and with a block's size added.
const NOWHERE: u32 = 2 * MAX_BLOCK_BYTES;

/// A part of a block. All distances are in bytes.
#[derive(Clone)]
pub(super) struct Address {
    variable: usize,
    storage: Storage,
    /// The indices that pick the block from an array of them.
    block: Operands,
    ty: TypeId,
    fixed: u32,
    /// A `uint` to add to `fixed`, and whether every index that it comes from is in range.
    varying: Option<(Operand, Operand)>,
    matrix: MatrixLayout,
    /// Between the components of a column of a row-major matrix.
    component_stride: Option<u32>,
}

impl Body<'_> {
    pub(super) fn address(
        &mut self,
        variable: usize,
        storage: Storage,
        arrays: usize,
        path: &[Operand],
    ) -> Read<Address> {
        let declarations = &self.module.declarations;
        let whole = Address {
            variable,
            storage,
            block: Operands::from_slice(&path[..arrays]),
            ty: declarations.innermost(declarations.variables[variable].ty).0,
            fixed: 0,
            varying: None,
            matrix: MatrixLayout::default(),
            component_stride: None,
        };
        path[arrays..].iter().try_fold(whole, |whole, &index| self.part_address(&whole, index))
    }

    fn part_address(&mut self, whole: &Address, index: Operand) -> Read<Address> {
        let (module, mut part) = (self.module, whole.clone());
        let stride = match &module.declarations[whole.ty] {
            Type::Struct { members, .. } => {
                let member = &members[self.known(index).ok_or(Rule::Index)? as usize];
                let offset = member.decorations.get(Decoration::Offset).unwrap_or(0);
                (part.ty, part.matrix) = (member.ty, MatrixLayout::of(&member.decorations));
                part.fixed = whole.fixed.checked_add(offset).ok_or(Feature::BlockSize)?;
                return Ok(part);
            }
            Type::Array { stride, .. } => stride.unwrap_or(0),
            Type::Numeric(ty) if ty.is_matrix() && whole.matrix.is_row_major => {
                part.component_stride = Some(whole.matrix.stride);
                ty.kind.bytes()
            }
            Type::Numeric(ty) if ty.is_matrix() => whole.matrix.stride,
            Type::Numeric(ty) => whole.component_stride.unwrap_or(ty.kind.bytes()),
            _ => return Err(Rule::Index.into()),
        };
        part.ty = module.element(whole.ty).ok_or(Rule::Index)?;
        let length = module.part_count(whole.ty).unwrap_or(MAX_BLOCK_BYTES / stride.max(1));
        if let Some(index) = self.known(index).filter(|&index| index < length) {
            part.fixed = whole.fixed.checked_add(index * stride).ok_or(Feature::BlockSize)?;
            return Ok(part);
        }
        let (index, length, stride) = (self.unsigned(index)?, self.uint(length), self.uint(stride));
        let mut distance = self.op(Op::Mul, &[index, stride])?;
        let mut is_in_range = self.op(Op::Less, &[index, length])?;
        if let Some((before, was_in_range)) = whole.varying {
            distance = self.op(Op::Add, &[before, distance])?;
            is_in_range = self.op(Op::LogicalAnd, &[was_in_range, is_in_range])?;
        }
        part.varying = Some((distance, is_in_range));
        Ok(part)
    }

    /// The places of the components of a scalar or a vector, in the view for `kind`.
    pub(super) fn cells(
        &mut self,
        address: &Address,
        kind: Scalar,
        count: u8,
    ) -> Read<(Root, Vec<Operands>)> {
        let (root, size) = (self.view(address.variable, address.storage, kind)?, kind.bytes());
        let start = match address.varying {
            Some((distance, is_in_range)) => {
                let (size, nowhere) = (self.uint(size), self.uint(NOWHERE));
                let cells = self.op(Op::Div, &[distance, size])?;
                Some(self.op(Op::Select, &[is_in_range, cells, nowhere])?)
            }
            None => None,
        };
        let stride = address.component_stride.unwrap_or(size) / size;
        let paths = (0..u32::from(count)).map(|component| {
            let fixed = self.uint(address.fixed / size + component * stride);
            let cell = start.map_or(Ok(fixed), |start| self.op(Op::Add, &[start, fixed]))?;
            let mut path = address.block.clone();
            path.extend([self.uint(0), cell]);
            self.progress.budget.spend(path.len()).map(|()| path)
        });
        Ok((root, paths.collect::<Read<_>>()?))
    }

    /// The type, if it is a scalar or a vector. A reference lies in memory as two words.
    fn column_at(&self, address: &Address) -> Option<Numeric> {
        let words = self.module.pointer_type(address.ty).map(|_| Numeric::vector(Scalar::UINT, 2));
        self.module.numeric(address.ty).filter(|ty| !ty.is_matrix()).or(words)
    }

    /// The number of parts, and whether a loop is to copy them.
    fn parts_at(&self, address: &Address) -> (u32, bool) {
        let count = self.module.part_count(address.ty).unwrap_or(0);
        (count, count > MAX_UNROLLED && self.module.element(address.ty).is_some())
    }

    pub(super) fn load_buffer(&mut self, address: &Address) -> Read<Operand> {
        let (ty, mut parts) = (self.value_type(address.ty)?, Operands::new());
        match (self.column_at(address), self.parts_at(address)) {
            (Some(column), _) => {
                let (root, paths) = self.cells(address, column.kind, column.rows)?;
                for path in paths {
                    parts.push(self.append(Opcode::Load(root), &path)?);
                }
                return self.construct(column, &parts).and_then(|value| self.cast(value, ty));
            }
            (None, (count, true)) => {
                let array = Root::Local(self.builder.local("array", ty));
                self.repeat(count, |body, index| {
                    let element = body.part_address(address, index)?;
                    let element = body.load_buffer(&element)?;
                    body.append(Opcode::Store(array), &[index, element]).map(drop)
                })?;
                return self.append(Opcode::Load(array), &[]);
            }
            (None, (count, false)) => {
                for index in 0..count {
                    let index = self.uint(index);
                    let part = self.part_address(address, index)?;
                    parts.push(self.load_buffer(&part)?);
                }
            }
        }
        self.construct(ty, &parts)
    }

    pub(super) fn store_buffer(&mut self, address: &Address, value: Operand) -> Read {
        match (self.column_at(address), self.parts_at(address)) {
            (Some(column), _) => {
                let (root, paths) = self.cells(address, column.kind, column.rows)?;
                let value = self.cast(value, column.into())?;
                paths.into_iter().zip(self.parts(value)?).try_for_each(|(mut path, component)| {
                    path.push(component);
                    self.append(Opcode::Store(root), &path).map(drop)
                })
            }
            (None, (count, true)) => {
                let array = Root::Local(self.builder.local("array", self.builder.type_of(value)));
                self.append(Opcode::Store(array), &[value])?;
                self.repeat(count, |body, index| {
                    let element = body.append(Opcode::Load(array), &[index])?;
                    body.part_address(address, index).and_then(|at| body.store_buffer(&at, element))
                })
            }
            (None, (count, false)) => (0..count).try_for_each(|index| {
                let (part, index) = (self.extract(value, index)?, self.uint(index));
                self.part_address(address, index).and_then(|at| self.store_buffer(&at, part))
            }),
        }
    }

    /// A loop that runs `round` for each index below `count`, which is not 0.
    fn repeat(&mut self, count: u32, round: impl FnOnce(&mut Self, Operand) -> Read) -> Read {
        let counter = Root::Local(self.builder.local("index", ir::Type::UINT));
        let [zero, one, count] = [0, 1, count].map(|number| self.uint(number));
        self.append(Opcode::Store(counter), &[zero])?;
        self.builder.push_loop();
        let index = self.append(Opcode::Load(counter), &[])?;
        round(self, index)?;
        let next = self.op(Op::Add, &[index, one])?;
        self.append(Opcode::Store(counter), &[next])?;
        let is_done = self.op(Op::Equal, &[next, count])?;
        self.end_loop_if(is_done);
        Ok(())
    }

    /// Closes a loop that one instruction has opened.
    pub(super) fn end_loop_if(&mut self, is_done: Operand) {
        self.builder.push_if(is_done);
        self.builder.jump(Jump::Break, None);
        self.builder.pop_if();
        self.builder.pop_loop();
    }

    pub(super) fn array_length(&mut self, ty: TypeId, operands: &[u32]) -> Read<Operand> {
        let [block, member] = exactly(operands)?;
        let mut pointer = self.pointer(block)?;
        ensure(self.module.numeric(ty) == Some(Numeric::UINT), Rule::ResultType)?;
        ensure(self.module.element(pointer.pointee).is_none(), Rule::OperandType)?;
        let member = self.uint(member);
        self.descend(&mut pointer, member)?;
        let Type::Array { length: None, stride: Some(stride), .. } =
            self.module.declarations[pointer.pointee]
        else {
            return Err(Rule::OperandType.into());
        };
        let address = match self.locate(&pointer)? {
            Location::Buffer(address) => address,
            Location::Place(root, path) => {
                return self
                    .append(Opcode::ArrayLength(root), &path)
                    .and_then(|it| self.unsigned(it));
            }
            Location::Scattered => return Err(Rule::OperandType.into()),
        };
        let is_in_words = (stride | address.fixed).is_multiple_of(Scalar::UINT.bytes());
        let cell = if is_in_words { Scalar::UINT } else { Scalar::UINT8 };
        let (root, mut path) = (self.view(address.variable, address.storage, cell)?, address.block);
        path.push(self.uint(0));
        let cells = self.append(Opcode::ArrayLength(root), &path)?;
        let [size, start, stride] =
            [cell.bytes(), address.fixed, stride].map(|number| self.uint(number));
        let cells = self.unsigned(cells)?;
        let end = self.op(Op::Mul, &[cells, size])?;
        let end = self.op(Op::Max, &[end, start])?;
        let bytes = self.op(Op::Sub, &[end, start])?;
        self.op(Op::Div, &[bytes, stride])
    }
}
