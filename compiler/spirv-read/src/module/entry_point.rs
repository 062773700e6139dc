//! The entry point: its stage, its interface and its execution modes.

use shakedown_ir::{Shader, Stage};
use spirv::{Capability, ExecutionModel, StorageClass};

use super::{Definition, Parsed};
use crate::binary::{Id, Instruction, leading, split_string, text};
use crate::error::{Read, ensure};
use crate::{Feature, Rule, Site, Type};

/// What is kept until the ids that it names are defined.
pub(super) struct EntryPoint<'a> {
    site: Site,
    function: Id,
    interface: &'a [Id],
    modes: Vec<Instruction<'a>>,
}

impl<'a> Parsed<'a> {
    pub(super) fn declare_entry_point(&mut self, it: Instruction<'a>, shader: &mut Shader) -> Read {
        ensure(self.entry_point.is_none(), Feature::Other("several entry points"))?;
        let ([model, function], rest) = leading(it.operands)?;
        let (name, interface) = split_string(rest)?;
        let needs;
        (shader.stage, needs) = match ExecutionModel::from_u32(model).ok_or(Rule::Literal)? {
            ExecutionModel::Vertex => (Stage::Vertex, Capability::Shader),
            ExecutionModel::TessellationControl => (Stage::TessControl, Capability::Tessellation),
            ExecutionModel::TessellationEvaluation => {
                (Stage::TessEvaluation, Capability::Tessellation)
            }
            ExecutionModel::Geometry => (Stage::Geometry, Capability::Geometry),
            ExecutionModel::Fragment => (Stage::Fragment, Capability::Shader),
            ExecutionModel::GLCompute => (Stage::Compute, Capability::Shader),
            ExecutionModel::TaskEXT => (Stage::Task, Capability::MeshShadingEXT),
            ExecutionModel::MeshEXT => (Stage::Mesh, Capability::MeshShadingEXT),
            ExecutionModel::RayGenerationKHR => (Stage::RayGeneration, Capability::RayTracingKHR),
            ExecutionModel::IntersectionKHR => (Stage::Intersection, Capability::RayTracingKHR),
            ExecutionModel::AnyHitKHR => (Stage::AnyHit, Capability::RayTracingKHR),
            ExecutionModel::ClosestHitKHR => (Stage::ClosestHit, Capability::RayTracingKHR),
            ExecutionModel::MissKHR => (Stage::Miss, Capability::RayTracingKHR),
            ExecutionModel::CallableKHR => (Stage::Callable, Capability::RayTracingKHR),
            other => return Err(Feature::ExecutionModel(other).into()),
        };
        self.declarations.entry_point = text(name);
        let keeps_name = self.declarations.entry_point == "main" || !self.is_rewritten();
        ensure(keeps_name, Feature::Other("rewriting an entry point that is not called `main`"))?;
        self.entry_point = Some(EntryPoint { site: it.site, function, interface, modes: vec![] });
        self.require(needs)
    }

    pub(super) fn declare_mode(&mut self, instruction: Instruction<'a>) -> Read {
        let ([function], _) = leading(instruction.operands)?;
        let entry_point = self.entry_point.as_mut().filter(|it| it.function == function);
        entry_point.ok_or(Rule::ExecutionMode)?.modes.push(instruction);
        Ok(())
    }

    pub(super) fn finish_entry_point(&mut self, shader: &mut Shader) -> Read {
        let entry_point = self.entry_point.take().ok_or(Rule::EntryPoint)?;
        for &instruction in &entry_point.modes {
            self.read_mode(instruction, shader).map_err(|error| error.at(instruction.site))?;
        }
        self.find_main(entry_point.function)
            .and_then(|()| self.finish_modes(shader))
            .and_then(|()| entry_point.interface.iter().try_for_each(|&id| self.list(id, shader)))
            .map_err(|error| error.at(entry_point.site))
    }

    fn find_main(&mut self, id: Id) -> Read {
        let Definition::Function(main) = self.definition(id)? else {
            return Err(Rule::EntryPoint.into());
        };
        self.main = main;
        let main = &self.functions[main];
        let fits = main.parameters.is_empty() && self.declarations[main.result] == Type::Void;
        ensure(fits, Rule::EntryPoint)
    }

    fn list(&mut self, id: Id, shader: &Shader) -> Read {
        let Definition::Variable(index) = self.definition(id)? else {
            return Err(Rule::IdKind.into());
        };
        let lists_all = self.is_at_least(4);
        let variable = &mut self.declarations.variables[index];
        let is_port = matches!(variable.class, StorageClass::Input | StorageClass::Output);
        let is_repeated = std::mem::replace(&mut variable.is_listed, true);
        ensure(if lists_all { !is_repeated } else { is_port }, Rule::Interface)?;
        if is_repeated || !is_port {
            return Ok(());
        }
        self.check_port(index, shader.stage).map_err(|error| error.at(self.globals[index].site))
    }
}
