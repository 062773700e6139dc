//! The instructions of a module's functions: the variables that they use, and the features that no
//! capability tells of.

use std::collections::HashSet;

use shakedown_test_files::{DescriptorKind, Stage};
use spirv::{BuiltIn, Op, Scope, StorageClass as Class};

use super::types::{Core, Number, Type};
use super::{Scan, WHOLE};
use crate::vulkan::features::QUADS_IN_ALL_STAGES;

/// The global variables and the functions that one function names.
#[derive(Default)]
pub(super) struct Function(Vec<u32>);

fn is_between(op: Op, first: Op, last: Op) -> bool {
    (first as u32..=last as u32).contains(&(op as u32))
}

fn is_atomic(op: Op) -> bool {
    is_between(op, Op::AtomicLoad, Op::AtomicXor)
        || matches!(op, Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT)
}

/// Those of the operands after the result that may be a variable or a function. None is a literal.
fn named(op: Op, operands: &[u32]) -> &[u32] {
    use Op::*;
    let first = |count: usize| &operands[..count.min(operands.len())];
    match op {
        Load | CopyObject | ArrayLength | ImageTexelPointer | ReturnValue => first(1),
        AccessChain | InBoundsAccessChain | PtrAccessChain => first(1),
        Store | CopyMemory | PtrEqual | PtrNotEqual | PtrDiff => first(2),
        FunctionCall | Select | Phi => operands,
        ExtInst => operands.get(2..).unwrap_or_default(),
        _ if is_atomic(op) => first(1),
        _ => &[],
    }
}

impl Scan {
    pub(super) fn note_use(&mut self, op: Op, operands: &[u32], stage: Stage) {
        // Only the type of a result is ever first.
        let (result, operands) = match *operands {
            [ty, id, ref rest @ ..] if self.types.contains_key(&ty) => {
                self.values.insert(id, ty);
                if op == Op::Function {
                    self.current_function = Some(id);
                }
                (self.ty(ty), rest)
            }
            _ => (Type::default(), operands),
        };
        let is_global = |id: &u32| op == Op::FunctionCall || self.variables.contains_key(id);
        let globals: Vec<_> = named(op, operands).iter().copied().filter(is_global).collect();
        if let (Some(function), false) = (self.current_function, globals.is_empty()) {
            self.functions.entry(function).or_default().0.extend(globals);
        }
        match (op, operands) {
            (Op::AccessChain | Op::InBoundsAccessChain, &[base, index, ..]) => {
                self.note_index(base, index);
            }
            (Op::Store, &[pointer, ..]) => {
                self.demands.writes_point_size |=
                    self.is_builtin(pointer, WHOLE, BuiltIn::PointSize);
                self.note_store(pointer, stage);
            }
            (Op::ReadClockKHR, &[scope]) => match self.constant(scope).and_then(Scope::from_u32) {
                Some(Scope::Subgroup) => self.need("shaderSubgroupClock"),
                _ => self.need("shaderDeviceClock"),
            },
            (Op::TerminateInvocation, _) => self.need("shaderTerminateInvocation"),
            (_, &[pointer, ..]) if is_atomic(op) => self.note_atomic(op, pointer, stage),
            _ if is_between(op, Op::GroupNonUniformElect, Op::GroupNonUniformQuadSwap)
                || op == Op::GroupNonUniformRotateKHR =>
            {
                self.note_group_operation(op, result, operands, stage);
            }
            _ => {}
        }
    }

    fn type_of(&self, value: u32) -> Type {
        self.values.get(&value).map(|&ty| self.ty(ty)).unwrap_or_default()
    }

    /// glslang declares no capability for an index into an array of descriptors.
    fn note_index(&mut self, base: u32, index: u32) {
        let Some(variable) = self.variables.get(&base) else { return };
        let ty = self.ty(variable.ty);
        if let (Class::Output, Core::Struct { id, .. }, Some(member)) =
            (variable.class, ty.core, self.constant(index))
        {
            self.demands.writes_point_size |= self.is_builtin(id, member, BuiltIn::PointSize);
        }
        if ty.array.is_none() || self.constants.contains_key(&index) {
            return;
        }
        let of = match self.kind_of(variable) {
            Some(DescriptorKind::UniformBuffer) => "UniformBuffer",
            Some(DescriptorKind::StorageBuffer) => "StorageBuffer",
            Some(DescriptorKind::StorageImage) => "StorageImage",
            Some(DescriptorKind::InputAttachment) => "InputAttachment",
            Some(DescriptorKind::UniformTexelBuffer) => "UniformTexelBuffer",
            Some(DescriptorKind::StorageTexelBuffer) => "StorageTexelBuffer",
            Some(_) => "SampledImage",
            None => return,
        };
        self.need(&format!("shader{of}ArrayDynamicIndexing"));
    }

    pub(super) fn need_stores(&mut self, stage: Stage) {
        match stage {
            Stage::Compute => {}
            Stage::Fragment => self.need("fragmentStoresAndAtomics"),
            _ => self.need("vertexPipelineStoresAndAtomics"),
        }
    }

    /// No variable tells of a store to an address.
    fn note_store(&mut self, pointer: u32, stage: Stage) {
        if let Core::Pointer { class: Class::PhysicalStorageBuffer, .. } =
            self.type_of(pointer).core
        {
            self.need_stores(stage);
        }
    }

    fn note_atomic(&mut self, op: Op, pointer: u32, stage: Stage) {
        self.note_store(pointer, stage);
        let Core::Pointer { class, pointee } = self.type_of(pointer).core else { return };
        let place = match class {
            Class::Workgroup => "Shared",
            Class::Image => "Image",
            _ => "Buffer",
        };
        let operation = match op {
            Op::AtomicFAddEXT => "AtomicAdd",
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT => "AtomicMinMax",
            _ => "Atomics",
        };
        match self.ty(pointee).number() {
            Some(Number { is_float: true, bytes, .. }) => {
                self.need(&format!("shader{place}Float{}{operation}", bytes * 8));
            }
            Some(Number { bytes: 8, .. }) => self.need(&format!("shader{place}Int64Atomics")),
            _ => {}
        }
    }

    fn note_group_operation(&mut self, op: Op, result: Type, operands: &[u32], stage: Stage) {
        let value = match (op, operands) {
            (Op::GroupNonUniformAllEqual, &[_, value]) => self.type_of(value),
            _ => result,
        };
        if value.number().is_some_and(|it| it.bytes < 4 || it.bytes == 8 && !it.is_float) {
            self.need("shaderSubgroupExtendedTypes");
        }
        let is_of_quad =
            matches!(op, Op::GroupNonUniformQuadBroadcast | Op::GroupNonUniformQuadSwap);
        if is_of_quad && !matches!(stage, Stage::Fragment | Stage::Compute) {
            self.need(QUADS_IN_ALL_STAGES);
        }
        match (op, operands) {
            (Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast, [_, _, lane])
                if !self.constants.contains_key(lane) =>
            {
                self.need("subgroupBroadcastDynamicId");
            }
            (Op::GroupNonUniformRotateKHR, [_, _, _, _cluster_size]) => {
                self.need("shaderSubgroupRotateClustered");
            }
            _ => {}
        }
    }

    /// All that a function names, itself or through those that it calls.
    pub(super) fn used_by(&self, function: u32) -> HashSet<u32> {
        let (mut used, mut waiting) = (HashSet::new(), vec![function]);
        while let Some(id) = waiting.pop() {
            if used.insert(id) {
                waiting.extend(self.functions.get(&id).iter().flat_map(|it| &it.0));
            }
        }
        used
    }
}
