//! Gets variables that an API cannot express through its module, as private ones.
//!
//! Most programs have uniforms outside blocks, which Vulkan lacks, and old ones have `gl_Vertex`
//! and its kin. Without stand-ins, all their code would go unchecked.

use shakedown_ir::{
    Aggregate, BuiltinUniform, Decorations, Environment, Global, GlobalId, Opcode, Root, Shader,
    Storage, Type, Types,
};

use super::Writer;
use super::refusal::has_no_builtin;

/// No name in GLSL starts so.
const PREFIX: &str = "stand-in ";

/// What a variable was, before it was made private.
struct Original {
    id: GlobalId,
    name: String,
    storage: Storage,
    decorations: Decorations,
}

pub(super) struct StandIns(Vec<Original>);

impl StandIns {
    /// Writes the module with stand-ins. The `stage` ends as it began.
    pub(super) fn write(
        stage: &mut Shader,
        api: Environment,
        writer: Writer,
    ) -> (Result<Vec<u32>, shakedown_spirv::Error>, Self) {
        let needy = stage.globals.iter().filter(|&(id, _)| needs_stand_in(stage, id, api));
        let ids: Vec<_> = needy.map(|(id, _)| id).collect();
        let make_private = |(number, id): (usize, GlobalId)| {
            let global = &mut stage.globals[id];
            Original {
                id,
                name: std::mem::replace(&mut global.name, format!("{PREFIX}{number}")),
                storage: std::mem::replace(&mut global.storage, Storage::Private),
                decorations: std::mem::take(&mut global.decorations),
            }
        };
        let originals: Vec<_> = ids.into_iter().enumerate().map(make_private).collect();
        let written = writer(stage, api);
        originals.iter().for_each(|it| it.restore(&mut stage.globals[it.id]));
        (written, Self(originals))
    }

    /// Makes the stand-ins of a shader that was read back what they stand for.
    pub(super) fn restore(&self, read: &mut Shader) {
        for id in read.globals.handles().collect::<Vec<_>>() {
            let global = &mut read.globals[id];
            let number = global.name.strip_prefix(PREFIX).and_then(|it| it.parse::<usize>().ok());
            if let Some(original) = number.and_then(|number| self.0.get(number)) {
                original.restore(global);
            }
        }
    }
}

impl Original {
    fn restore(&self, global: &mut Global) {
        global.name.clone_from(&self.name);
        (global.storage, global.decorations) = (self.storage, self.decorations);
    }
}

fn needs_stand_in(stage: &Shader, id: GlobalId, api: Environment) -> bool {
    let global = &stage.globals[id];
    match global.storage {
        Storage::Uniform => {
            let is_builtin = BuiltinUniform::from_name(&global.name).is_some();
            (is_builtin || api == Environment::Vulkan) && !holds_opaque(&stage.types, global.ty)
        }
        Storage::Builtin | Storage::BuiltinOutput => {
            global.block.is_none()
                && has_no_builtin(&global.name, stage.stage, api)
                && !is_interpolated(stage, id)
        }
        _ => false,
    }
}

fn holds_opaque(types: &Types, ty: Type) -> bool {
    match types.aggregate(ty) {
        Some(Aggregate::Array { element, .. } | Aggregate::SpecializedArray { element, .. }) => {
            holds_opaque(types, *element)
        }
        Some(Aggregate::Struct { members, .. }) => {
            members.iter().any(|it| holds_opaque(types, it.ty))
        }
        Some(Aggregate::Reference { .. } | Aggregate::CooperativeMatrix { .. }) => false,
        None => matches!(ty, Type::Opaque(_)),
    }
}

/// Only a true input can be interpolated.
fn is_interpolated(stage: &Shader, id: GlobalId) -> bool {
    let mut all = stage.functions.iter().flat_map(|(_, function)| function.value_arena().iter());
    all.any(
        |(_, it)| matches!(it.opcode(), Opcode::Interpolate(_, Root::Global(root)) if *root == id),
    )
}
