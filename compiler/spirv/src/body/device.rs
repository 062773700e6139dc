//! The functions that only a device can run.

mod matrix;
mod table;

use shakedown_ir::{
    ConstantValue, DeviceFunction, Lane, Numeric, Opaque, Opcode, Operand, Root, Scalar, Storage,
    Type,
};
use spirv::{Capability, MemorySemantics as Semantics, Op, PackedVectorFormat, RayFlags, Scope};

use super::Body;
use super::sync::ALL_MEMORY;
use crate::module::{Extension, Id, NO_ID, Set, Words};
use table::Shape;

/// The one instruction of its set.
const DEBUG_PRINTF: u32 = 1;

/// The flags of a ray that need a capability.
const RAY_FLAGS: [(RayFlags, Capability); 2] = [
    (
        RayFlags::SKIP_TRIANGLES_KHR.union(RayFlags::SKIP_AAB_BS_KHR),
        Capability::RayTraversalPrimitiveCullingKHR,
    ),
    (RayFlags::FORCE_OPACITY_MICROMAP2_STATE_EXT, Capability::RayTracingOpacityMicromapEXT),
];

/// The argument that is a variable, or a part of one.
type Place<'p> = Option<(Root, &'p [Operand])>;

impl Body<'_, '_> {
    pub(super) fn device(
        &mut self,
        function: DeviceFunction,
        ty: Type,
        place: Place,
        operands: &[Operand],
    ) -> Id {
        let (shape, capability) = table::row(function);
        self.context.module.require(capability);
        match function {
            DeviceFunction::BeginInvocationInterlock | DeviceFunction::EndInvocationInterlock => {
                self.context.has_interlock = true;
            }
            // SPIR-V 1.6 took in the rest of its extension.
            DeviceFunction::HelperInvocation => {
                self.context.module.features.extend(Extension::HelperQuery);
            }
            _ => {}
        }
        self.emit_shape(shape, ty, place, operands).unwrap_or_else(|| self.skipped(ty))
    }

    fn emit_shape(
        &mut self,
        shape: Shape,
        ty: Type,
        place: Place,
        given: &[Operand],
    ) -> Option<Id> {
        let (op, words) = match shape {
            Shape::Plain(op) => (op, self.arguments(given, place)?),
            Shape::Scoped(op, scope) => (op, self.scoped_arguments(scope, given)),
            Shape::Broadcast(op) => {
                if given[1].constant().is_none() && !self.is_specialized(given[1]) {
                    let name = || format!("Op{op:?} from a computed invocation");
                    self.context.module.features.require_version(5, name);
                }
                (op, self.scoped_arguments(Scope::Subgroup, given))
            }
            Shape::Scan(combiner, operation) => {
                let mut words = self.scoped_arguments(Scope::Subgroup, given);
                words.insert(1, operation as u32);
                (combiner.on(ty.numeric()?.kind), words)
            }
            Shape::QuadSwap(direction) => {
                let mut words = self.scoped_arguments(Scope::Subgroup, given);
                words.push(self.context.splat(Numeric::UINT, direction.into()));
                (Op::GroupNonUniformQuadSwap, words)
            }
            Shape::Intersection(op) => {
                let mut words = self.arguments(&given[..1], None)?;
                words.push(self.intersection(given[1])?);
                (op, words)
            }
            Shape::Cast(op, position) => {
                let flags = RayFlags::from_bits_retain(self.known(given[position]).unwrap_or(0));
                let needed = RAY_FLAGS.iter().filter(|row| flags.intersects(row.0));
                needed.for_each(|row| self.context.module.require(row.1));
                (op, self.arguments(given, place)?)
            }
            Shape::IntegerDot => self.integer_dot(given)?,
            Shape::Terminator(op) => return Some(self.end_invocation(op, given)),
            Shape::SubgroupBarrier => {
                let memory = Semantics::ACQUIRE_RELEASE | ALL_MEMORY;
                return Some(self.control_barrier(Scope::Subgroup, Scope::Subgroup, memory));
            }
            Shape::Fence(memory) => return self.memory_barrier(Scope::Subgroup, memory),
            Shape::Barrier(op) => return self.scoped_barrier(op, given),
            Shape::Matrix(operation) => return self.cooperate(operation, ty, place, given),
            Shape::Printf => return self.print(given),
            Shape::SubpassLoad => return self.subpass_load(ty, given),
            // What it indexes gets the decoration.
            Shape::NonUniform => return Some(self.operand(given[0])),
        };
        Some(self.emit_any(op, ty, &words))
    }

    /// The ids of values, resources and at last the place; `None` if one of the latter is poison.
    fn arguments(&mut self, operands: &[Operand], place: Place) -> Option<Words> {
        let mut words = Words::new();
        for &operand in operands {
            words.push(match self.type_of(operand) {
                Type::Opaque(Opaque::RayQuery) => {
                    self.uniform_pointer(&self.resource(operand)?.place)?.id
                }
                Type::Opaque(_) => self.load_resource(&self.resource(operand)?.place)?,
                _ => self.operand(operand),
            });
        }
        if let Some((root, path)) = place {
            words.push(self.place(root, path)?.id);
        }
        Some(words)
    }

    fn scoped_arguments(&mut self, scope: Scope, operands: &[Operand]) -> Words {
        let mut words = self.operands(operands);
        words.insert(0, self.context.int(scope as u32));
        words
    }

    /// The integer for a `bool` that says whether the committed intersection is meant.
    fn intersection(&mut self, is_committed: Operand) -> Option<Id> {
        let value = match is_committed {
            Operand::Value(value) => value,
            Operand::Constant(constant) => {
                let lane = self.context.shader.constants[constant].lanes()?[0];
                return Some(self.context.int((lane == Lane::from(true)).into()));
            }
        };
        let &Opcode::Specialized(spec) = self.function[value].opcode() else { return None };
        Some(self.context.specialized_as(spec, Scalar::INT))
    }

    fn end_invocation(&mut self, op: Op, operands: &[Operand]) -> Id {
        let mut words = self.operands(operands);
        if op == Op::EmitMeshTasksEXT {
            let mut globals = self.context.shader.globals.iter();
            let payload = globals.find(|(_, global)| global.storage == Storage::TaskPayload);
            words.extend(payload.map(|(id, _)| self.context.variable(id).id));
        }
        self.calls.terminator = Some((op, words));
        NO_ID
    }

    fn integer_dot(&mut self, operands: &[Operand]) -> Option<(Op, Words)> {
        let (left, right) =
            (self.type_of(operands[0]).numeric()?, self.type_of(operands[1]).numeric()?);
        let mut words = self.operands(operands);
        let [plain, saturating] = match (left.kind, right.kind) {
            (Scalar::Int(_), Scalar::Int(_)) => [Op::SDot, Op::SDotAccSat],
            (Scalar::Uint(_), Scalar::Uint(_)) => [Op::UDot, Op::UDotAccSat],
            (first, _) => {
                if let Scalar::Uint(_) = first {
                    words.swap(0, 1);
                }
                [Op::SUDot, Op::SUDotAccSat]
            }
        };
        self.context.module.require(match (left.rows, left.kind.bits()) {
            (1, _) => Capability::DotProductInput4x8BitPacked,
            (4, 8) => Capability::DotProductInput4x8Bit,
            _ => Capability::DotProductInputAll,
        });
        if left.is_scalar() {
            words.push(PackedVectorFormat::PackedVectorFormat4x8Bit as u32);
        }
        Some((if operands.len() > 2 { saturating } else { plain }, words))
    }

    fn print(&mut self, operands: &[Operand]) -> Option<Id> {
        let format = &self.context.shader.constants[operands[0].constant()?];
        let ConstantValue::String(format) = &format.value else { return None };
        let module = &mut self.context.module;
        module.features.extend(Extension::NonSemantic);
        let head = [module.extended_set(Set::Printf), DEBUG_PRINTF, module.string(format)];
        let mut words = self.operands(&operands[1..]);
        words.insert_from_slice(0, &head);
        self.emit(Op::ExtInst, Type::Void, &words);
        Some(NO_ID)
    }
}
