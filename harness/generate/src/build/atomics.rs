//! Atomic functions and barriers. No result depends on the order of invocations: a variable is
//! either one invocation's own, or updated by one commutative function whose result is dropped.

use super::Builder;
use super::places::Place;
use super::scope::Facts;
use crate::Stage;
use crate::ast::{Binary, BlockKind, ExprId, Op, Statement, Storage, VariableId};
use crate::ingredients::Ingredient;
use crate::needs::DeviceNeed;
use crate::scalar::{Scalar, Value};
use crate::types::Type;

/// Floats take the first three.
const COMMUTATIVE: [&str; 6] =
    ["atomicAdd", "atomicMax", "atomicMin", "atomicXor", "atomicOr", "atomicAnd"];
const MEMORY_BARRIERS: [&str; 5] = [
    "memoryBarrier",
    "memoryBarrierBuffer",
    "memoryBarrierShared",
    "memoryBarrierImage",
    "groupMemoryBarrier",
];

const DEVICE: &str = "gl_ScopeDevice";
const WORKGROUP: &str = "gl_ScopeWorkgroup";
const BUFFER: &str = "gl_StorageSemanticsBuffer";
const SHARED: &str = "gl_StorageSemanticsShared";
const ACQUIRE: &str = "gl_SemanticsAcquire";
const RELEASE: &str = "gl_SemanticsRelease";
const BOTH_WAYS: &str = "gl_SemanticsAcquireRelease";
const RELAXED: [&str; 2] = ["gl_StorageSemanticsNone", "gl_SemanticsRelaxed"];

impl Builder<'_, '_> {
    /// Whether this program has atomic functions on `ty`.
    pub(super) fn has_atomics_on(&self, ty: Type) -> bool {
        match ty.basic().filter(|it| it.is_scalar()).map(|it| it.scalar) {
            Some(Scalar::INT | Scalar::UINT) => true,
            Some(Scalar::INT64 | Scalar::UINT64) => self.has(Ingredient::Atomic64),
            Some(Scalar::FLOAT) => self.has(Ingredient::AtomicFloat),
            _ => false,
        }
    }

    pub(super) fn atomic_type(&mut self) -> Type {
        let mut scalars = Scalar::ALL.to_vec();
        scalars.retain(|&it| {
            !it.is_int_or_uint() && self.has_scalar(it) && self.has_atomics_on(it.into())
        });
        // Few programs have these, so those make the most of them.
        let rare = self.choices.pick_any(&scalars).filter(|_| !self.choices.one_in(3));
        rare.unwrap_or_else(|| self.int_or_uint()).into()
    }

    pub(super) fn is_memory(&self, variable: VariableId) -> bool {
        matches!(self.program[variable].storage, Storage::Member { .. } | Storage::Shared)
    }

    pub(super) fn commutative_atomic(&mut self, ty: Type) -> &'static str {
        let mut names = COMMUTATIVE[..if ty.is_integer() { 6 } else { 3 }].to_vec();
        // A vertex or a primitive may be shaded twice.
        if matches!(self.stage, Stage::Vertex | Stage::Geometry) {
            names.retain(|name| !matches!(*name, "atomicAdd" | "atomicXor"));
        }
        self.choices.pick(&names)
    }

    /// A call on `operands[0]`, which is a part of `root`.
    pub(super) fn atomic(
        &mut self,
        name: &'static str,
        root: VariableId,
        mut operands: Vec<ExprId>,
    ) -> ExprId {
        let ty = self.program[operands[0]].ty;
        let mut add = |extension, need| {
            self.enable(extension);
            self.program.need(DeviceNeed::Extension(need));
        };
        match ty.scalar() {
            Some(Scalar::INT64 | Scalar::UINT64) => {
                add("GL_EXT_shader_atomic_int64", "VK_KHR_shader_atomic_int64");
            }
            Some(Scalar::FLOAT) => {
                add("GL_EXT_shader_atomic_float", "VK_EXT_shader_atomic_float");
                if matches!(name, "atomicMin" | "atomicMax") {
                    add("GL_EXT_shader_atomic_float2", "VK_EXT_shader_atomic_float2");
                }
            }
            _ => {}
        }
        if matches!(name, "atomicLoad" | "atomicStore") || self.chance(Ingredient::MemoryScope) {
            operands.extend(self.ordering(name, self.program[root].storage == Storage::Shared));
        }
        self.note_write(root);
        let result = if name == "atomicStore" { Type::VOID } else { ty };
        self.program.add(Op::Named(name), result, operands)
    }

    /// The scope and the semantics of an atomic function.
    fn ordering(&mut self, name: &str, is_shared: bool) -> Vec<ExprId> {
        let semantics = match name {
            "atomicLoad" => ACQUIRE,
            "atomicStore" => RELEASE,
            _ => self.choices.pick(&[BOTH_WAYS, ACQUIRE, RELEASE]),
        };
        let (scope, storage) = if is_shared { (WORKGROUP, SHARED) } else { (DEVICE, BUFFER) };
        let mut names = vec![scope];
        names.extend(if self.choices.one_in(2) { [storage, semantics] } else { RELAXED });
        if name == "atomicCompSwap" {
            names.extend(RELAXED);
        }
        self.scope_constants(&names)
    }

    fn scope_constants(&mut self, names: &[&str]) -> Vec<ExprId> {
        self.enable("GL_KHR_memory_scope_semantics");
        let constant = |name: &&str| {
            let variable = self.builtin_variable(name, Type::INT, Facts::default());
            self.program.name(variable)
        };
        names.iter().map(constant).collect()
    }

    fn scoped_procedure(&mut self, name: &'static str, constants: &[&str]) -> Statement {
        let operands = self.scope_constants(constants);
        Statement::Expression(self.program.add(Op::Named(name), Type::VOID, operands))
    }

    pub(super) fn memory_barrier(&mut self) -> Statement {
        if self.chance(Ingredient::MemoryScope) {
            let constants = [
                self.choices.pick(&[DEVICE, WORKGROUP]),
                self.choices.pick(&[BUFFER, SHARED]),
                BOTH_WAYS,
            ];
            return self.scoped_procedure("memoryBarrier", &constants);
        }
        let name = self.choices.pick(&MEMORY_BARRIERS);
        self.procedure(name)
    }

    /// `barrier()`, or its long form.
    pub(super) fn control_barrier(&mut self) -> Statement {
        if self.chance(Ingredient::MemoryScope) {
            self.scoped_procedure("controlBarrier", &[WORKGROUP, WORKGROUP, SHARED, BOTH_WAYS])
        } else {
            self.procedure("barrier")
        }
    }

    /// A value with which the updates of all invocations give one result in any order. For a
    /// float that is a small whole number, so that no sum is rounded.
    pub(super) fn atomic_operand(&mut self, ty: Type, depth: u8) -> ExprId {
        if ty.is_integer() {
            return self.expression(ty, depth);
        }
        let any = self.expression(Type::INT, depth);
        let small = self.program.below(any, 16);
        let signed = self.program.with_number(Binary::Subtract, small, 5);
        self.program.convert(signed, ty)
    }

    pub(super) fn atomic_update(&mut self, variable: VariableId, name: &'static str) -> Statement {
        let operands = vec![self.read(variable), self.atomic_operand(self.program[variable].ty, 2)];
        Statement::Expression(self.atomic(name, variable, operands))
    }

    /// A new variable that all invocations update.
    fn add_total(&mut self, scalar: Scalar) {
        let (ty, facts) = (scalar.into(), Facts { is_writable: true, ..Facts::default() });
        let name = self.commutative_atomic(ty);
        let block = self.some_pool(true).unwrap_or(BlockKind::Results as u8);
        let total = self.member_of(block, "total", ty, facts);
        for _ in 0..self.copies(block) {
            let bits = self.choices.word();
            let start = Value::wrapping(scalar, if ty.is_integer() { bits } else { bits % 8 });
            self.program[total].contents.push(start);
        }
        self.contended.push((total, name));
    }

    /// An atomic update of a variable that all invocations share.
    pub(super) fn contended_atomic(&mut self) -> Option<Statement> {
        if self.contended.is_empty() || self.choices.one_in(4) {
            let scalar = self.atomic_type().scalar()?;
            self.add_total(scalar);
        }
        let (variable, name) = self.choices.pick_recent(&self.contended)?;
        self.may_write(variable).then(|| self.atomic_update(variable, name))
    }

    /// Any atomic function on `scalar`, as a statement.
    pub(super) fn atomic_on(&mut self, scalar: Scalar, out: &mut Vec<Statement>) {
        if self.choices.one_in(2) {
            self.add_total(scalar);
            out.extend(
                self.contended.last().copied().map(|(it, name)| self.atomic_update(it, name)),
            );
        } else {
            let call = self.own_atomic_or_store(scalar.into(), 2, true);
            self.keep(call, out);
        }
    }

    /// Any atomic function on memory that only this invocation uses, so its result is known.
    pub(super) fn own_atomic(&mut self, ty: Type, depth: u8) -> Option<ExprId> {
        self.own_atomic_or_store(ty, depth, false)
    }

    fn own_atomic_or_store(&mut self, ty: Type, depth: u8, may_be_void: bool) -> Option<ExprId> {
        let place = self.memory_place(ty)?;
        let name = match self.choices.below(8) {
            0 | 1 => "atomicExchange",
            2 | 3 if ty.is_integer() => "atomicCompSwap",
            4 if self.has(Ingredient::MemoryScope) => "atomicLoad",
            5 if self.has(Ingredient::MemoryScope) && may_be_void => "atomicStore",
            _ => self.commutative_atomic(ty),
        };
        let values = match name {
            "atomicLoad" => 0,
            "atomicCompSwap" => 2,
            _ => 1,
        };
        let mut operands = vec![place.expression];
        operands.extend((0..values).map(|_| self.expression(ty, depth)));
        Some(self.atomic(name, place.root, operands))
    }

    /// A place in a buffer or in shared memory that only this invocation uses.
    pub(super) fn memory_place(&mut self, ty: Type) -> Option<Place> {
        let place = self.place_where(ty, Self::is_memory);
        place.or_else(|| self.open_result(ty).map(|result| self.place_in(result, ty)))
    }
}
