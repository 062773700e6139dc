//! What a test's shaders declare, as far as that settles what another linker must do with them.

use std::collections::{BTreeMap, HashMap};

use shakedown_cases::{Interface, Requirement, ShaderTest, Stage};
use shakedown_front::tree::{Packing, Scalar, Storage, Type, TypeId, Unit, Variable};

use crate::own;

/// Each stage with its part in the names of OpenGL's limits.
const STAGES: [(Stage, &str); 6] = [
    (Stage::Vertex, "VERTEX"),
    (Stage::TessControl, "TESS_CONTROL"),
    (Stage::TessEvaluation, "TESS_EVALUATION"),
    (Stage::Geometry, "GEOMETRY"),
    (Stage::Fragment, "FRAGMENT"),
    (Stage::Compute, "COMPUTE"),
];

/// One object's declaration of an input, an output, a uniform or a block.
pub(crate) struct Declared {
    stage: Stage,
    interface: Interface,
    /// A block goes by its block name.
    name: String,
    /// What the names of its parts start with in OpenGL.
    pub(crate) prefixes: Vec<String>,
    pub(crate) has_location: bool,
    /// Only a block of uniforms or of buffer variables has one.
    pub(crate) packing: Option<Packing>,
    /// The product of its array sizes.
    elements: u32,
}

/// Those of all objects.
pub(crate) struct Declarations(Vec<Declared>);

impl Declarations {
    pub(crate) fn of(test: &ShaderTest) -> Self {
        let of_object = |unit: Unit| {
            unit.globals.iter().filter_map(|&id| declared(&unit, &unit[id])).collect::<Vec<_>>()
        };
        Self(own::objects(test).flat_map(of_object).collect())
    }

    /// Those of the variable that a `# shakedown` line names, or names a part of.
    pub(crate) fn find(&self, interface: Interface, name: &str) -> Vec<&Declared> {
        let is_named = |it: &Declared| match interface {
            Interface::Uniforms | Interface::Buffers => {
                it.prefixes.iter().any(|it| it == root(name))
            }
            _ => it.name == name,
        };
        self.0.iter().filter(|it| it.interface == interface && is_named(it)).collect()
    }

    /// What they need if all of them count as active, and not every driver has: storage blocks, of
    /// which OpenGL promises most stages none, and locations for fragment outputs.
    pub(crate) fn limits(&self) -> Vec<Requirement> {
        let blocks = STAGES.map(|(stage, word)| (word, self.count(Interface::Buffers, stage)));
        let combined = blocks.iter().map(|count| count.1).fold(0, u32::saturating_add);
        let blocks = blocks.into_iter().chain([("COMBINED", combined)]);
        let colors = self.count(Interface::Outputs(Stage::Fragment), Stage::Fragment);
        blocks
            .map(|(word, count)| (format!("GL_MAX_{word}_SHADER_STORAGE_BLOCKS"), count))
            .chain([("GL_MAX_DRAW_BUFFERS".into(), colors)])
            .map(|(name, minimum)| Requirement::Limit { name, minimum })
            .collect()
    }

    /// The variables and array elements of one stage, however many objects declare each.
    fn count(&self, interface: Interface, stage: Stage) -> u32 {
        let declared = self.0.iter().filter(|it| it.interface == interface && it.stage == stage);
        let distinct: BTreeMap<_, _> = declared.map(|it| (&it.name, it.elements)).collect();
        distinct.into_values().fold(0, u32::saturating_add)
    }
}

/// The bytes of a test's `shared` variables, with no padding.
pub(crate) fn shared_bytes(test: &ShaderTest) -> u32 {
    let mut sizes = BTreeMap::new();
    for unit in own::objects(test) {
        let mut known = HashMap::new();
        for variable in unit.globals.iter().map(|&id| &unit[id]) {
            if let (Storage::Shared, Some(name)) = (variable.storage, variable.name) {
                sizes.insert(unit.name(name).to_owned(), bytes(&unit, variable.ty, &mut known));
            }
        }
    }
    sizes.into_values().fold(0, u32::saturating_add)
}

fn bytes(unit: &Unit, ty: TypeId, known: &mut HashMap<TypeId, u32>) -> u32 {
    if let Some(&size) = known.get(&ty) {
        return size;
    }
    let size = match unit[ty] {
        Type::Basic(it) => it.components() as u32 * if it.scalar == Scalar::Double { 8 } else { 4 },
        Type::Array { element, length } => {
            bytes(unit, element, known).saturating_mul(length.unwrap_or(1))
        }
        Type::Struct(id) => {
            unit[id].fields.iter().map(|it| bytes(unit, it.ty, known)).fold(0, u32::saturating_add)
        }
        _ => 0,
    };
    *known.entry(ty).or_insert(size)
}

/// A name in OpenGL, up to its first selector.
pub(crate) fn root(name: &str) -> &str {
    name.split(['.', '[']).next().unwrap_or(name)
}

fn declared(unit: &Unit, variable: &Variable) -> Option<Declared> {
    let interface = match variable.storage {
        _ if variable.builtin.is_some() => return None,
        Storage::In => Interface::Inputs(unit.stage),
        Storage::Out => Interface::Outputs(unit.stage),
        Storage::Uniform => Interface::Uniforms,
        Storage::Buffer => Interface::Buffers,
        _ => return None,
    };
    let (mut ty, mut elements) = (variable.ty, 1_u32);
    while let Type::Array { element, length } = unit[ty] {
        (ty, elements) = (element, elements.saturating_mul(length.unwrap_or(1)));
    }
    let block = match unit[ty] {
        Type::Struct(id) if unit[id].is_block => Some(&unit[id]),
        _ => None,
    };
    let name = unit.name(block.map_or(variable.name, |block| block.name)?).to_owned();
    let prefixes = match block.filter(|_| variable.name.is_none()) {
        Some(block) => block.fields.iter().map(|field| unit.name(field.name).into()).collect(),
        None => vec![name.clone()],
    };
    let layout = variable.qualifiers.layout;
    let (has_location, packing) = (layout.location.is_some(), layout.packing);
    Some(Declared { stage: unit.stage, interface, name, prefixes, has_location, packing, elements })
}
