//! How much of a driver's resources a test's shaders declare. A driver that has less may refuse them.

use std::collections::{BTreeMap, HashMap};

use shakedown_judge::our_compiler;
use shakedown_test_files::{Requirement, ShaderTest, Stage};
use shakedown_typed_tree::{Storage, Type, TypeId, Unit, Variable};

/// By the name of OpenGL's limit after `GL_MAX_`. Every variable counts as active, with no padding.
pub(crate) struct ResourceUse(BTreeMap<String, u32>);

impl ResourceUse {
    pub(crate) fn of(test: &ShaderTest) -> Self {
        // A variable counts once for each stage, however many objects declare it.
        let mut variables = BTreeMap::new();
        for unit in our_compiler::objects(test) {
            let mut known = HashMap::new();
            for variable in unit.globals.iter().map(|&id| &unit[id]) {
                let name = unit.types.block(variable.ty).map_or(variable.name, |block| block.name);
                let Some(name) = name.filter(|_| variable.builtin.is_none()) else { continue };
                for (limit, amount) in of_variable(&unit, variable, &mut known) {
                    variables.insert((limit, word(unit.stage), unit.name(name).to_owned()), amount);
                }
            }
        }
        let mut totals = BTreeMap::<_, u32>::new();
        for ((limit, ..), amount) in variables.into_iter().filter(|it| it.1 > 0) {
            let sum = totals.entry(limit).or_default();
            *sum = sum.saturating_add(amount);
        }
        Self(totals)
    }

    pub(crate) fn limits(self) -> Vec<Requirement> {
        let limit =
            |(name, minimum)| Requirement::Limit { name: format!("GL_MAX_{name}"), minimum };
        self.0.into_iter().map(limit).collect()
    }
}

/// A stage's part in the names of limits.
fn word(stage: Stage) -> &'static str {
    match stage {
        Stage::Vertex => "VERTEX",
        Stage::TessControl => "TESS_CONTROL",
        Stage::TessEvaluation => "TESS_EVALUATION",
        Stage::Geometry => "GEOMETRY",
        Stage::Fragment => "FRAGMENT",
        Stage::Compute => "COMPUTE",
        // OpenGL has no limit for the other stages, so none has this name.
        _ => "VULKAN",
    }
}

fn of_variable(unit: &Unit, variable: &Variable, known: &mut Known) -> Vec<(String, u32)> {
    let mut amount = |what| amount(unit, variable.ty, what, known);
    let of_stage = |name: &str| format!("{}_{name}", word(unit.stage));
    match (variable.storage, unit.stage) {
        (Storage::Buffer, _) => vec![
            (of_stage("SHADER_STORAGE_BLOCKS"), amount(What::Blocks)),
            ("COMBINED_SHADER_STORAGE_BLOCKS".into(), amount(What::Blocks)),
        ],
        (Storage::Uniform, _) if unit.types.block(variable.ty).is_some() => {
            vec![(of_stage("UNIFORM_BLOCKS"), amount(What::Blocks))]
        }
        (Storage::Uniform, _) => vec![
            (of_stage("UNIFORM_COMPONENTS"), amount(What::Components)),
            (of_stage("TEXTURE_IMAGE_UNITS").replace("FRAGMENT_", ""), amount(What::Samplers)),
            (of_stage("IMAGE_UNIFORMS"), amount(What::Images)),
            (of_stage("ATOMIC_COUNTERS"), amount(What::Counters)),
        ],
        (Storage::Shared, _) => vec![("COMPUTE_SHARED_MEMORY_SIZE".into(), amount(What::Bytes))],
        (Storage::In, Stage::Vertex) => vec![(of_stage("ATTRIBS"), amount(What::Columns))],
        (Storage::Out, Stage::Fragment) => vec![("DRAW_BUFFERS".into(), amount(What::Columns))],
        (Storage::In, Stage::Fragment) => {
            vec![(of_stage("INPUT_COMPONENTS"), amount(What::Components))]
        }
        (Storage::Out, Stage::Vertex | Stage::TessEvaluation | Stage::Geometry) => {
            vec![(of_stage("OUTPUT_COMPONENTS"), amount(What::Components))]
        }
        _ => Vec::new(),
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum What {
    /// Of 32 bits each. A narrower scalar takes a whole one.
    Components,
    Bytes,
    Columns,
    Blocks,
    Samplers,
    Images,
    Counters,
}

/// Nested structs would otherwise take exponential time.
type Known = HashMap<(TypeId, What), u32>;

fn amount(unit: &Unit, ty: TypeId, what: What, known: &mut Known) -> u32 {
    if let Some(&amount) = known.get(&(ty, what)) {
        return amount;
    }
    let found = match (unit[ty], what) {
        (Type::Array { element, length }, _) => {
            amount(unit, element, what, known).saturating_mul(length.unwrap_or(1))
        }
        (Type::Struct(_), What::Blocks)
        | (Type::Sampler(_), What::Samplers)
        | (Type::Image(_), What::Images)
        | (Type::AtomicCounter, What::Counters) => 1,
        (Type::Struct(id), _) => {
            let fields = unit[id].fields.iter();
            fields.map(|it| amount(unit, it.ty, what, known)).fold(0, u32::saturating_add)
        }
        (Type::Basic(it), What::Components) => {
            it.components() as u32 * it.scalar.bits().div_ceil(32)
        }
        (Type::Basic(it), What::Bytes) => it.components() as u32 * it.scalar.bytes(),
        (Type::Basic(it), What::Columns) => it.columns.into(),
        _ => 0,
    };
    *known.entry((ty, what)).or_insert(found)
}
