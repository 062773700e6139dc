//! Variables whose values are up to the implementation, or that the reference lacks.

use shakedown_syntax::{Environment, Stage};
use shakedown_typed_tree::{BuiltinConstant, BuiltinUniform, BuiltinVariable, Storage, VariableId};

use super::Compiler;
use crate::code::Instruction;
use crate::hazard::{Fault, Reason};
use crate::value::Value;

impl Compiler<'_> {
    /// Whether it is a builtin constant such as `gl_MaxDrawBuffers`.
    pub(super) fn is_limit(&self, id: VariableId) -> bool {
        self.unit[id].storage == Storage::Const
            && self.unit.builtin_constant(id).is_some_and(|it| it != BuiltinConstant::WorkGroupSize)
    }

    /// The checker has given it our compiler's value, but each implementation has its own.
    pub(super) fn declare_limit(&mut self, id: VariableId) {
        let variable = &self.unit[id];
        let open =
            Value::from_fault(Fault::Open(Reason::Pipeline), self.object.span(variable.span));
        for _ in 0..self.size(variable.ty) {
            self.emit(Instruction::Push(open), variable.span);
        }
        self.store(self.places[id.index()], false, variable.span);
    }

    /// Why a run cannot go on once it uses this variable.
    pub(super) fn obstacle(&self, id: VariableId) -> Option<Reason> {
        let (unit, variable) = (self.unit, &self.unit[id]);
        match (variable.storage, variable.builtin) {
            // OpenGL does not say what it holds where nothing is multisampled.
            (Storage::In, Some(BuiltinVariable::SampleMaskIn)) => {
                (unit.environment == Environment::OpenGl).then_some(Reason::Unsupported)
            }
            (Storage::Uniform, _) => match (unit.builtin_uniform(id), unit.stage) {
                (Some(BuiltinUniform::NumSamples), _) => Some(Reason::Unsupported),
                // A dispatch has none of the state of a draw.
                (Some(_), Stage::Compute) => Some(Reason::Pipeline),
                (Some(BuiltinUniform::DepthRange), Stage::Vertex | Stage::Geometry) => {
                    unit.version.at_least(460, 320).then_some(Reason::Pipeline)
                }
                _ => None,
            },
            _ => None,
        }
    }
}
