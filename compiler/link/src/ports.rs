//! The inputs and outputs of a stage, flattened to what occupies locations.

use shakedown_ir::{
    Aggregate, Decorations, Environment, Global, GlobalId, Numeric, Qualifiers, Shader, Stage,
    Storage, Type, Usage,
};

use crate::declaration::{as_array, as_numeric, is_per_vertex, part, public_name};
use crate::merge::Merged;
use crate::names::{Names, Part};
use crate::{LinkError, Variable};

/// A variable or a block that is an input or an output, and no builtin.
pub(crate) struct Port {
    id: GlobalId,
    /// Its name or its block name, with which the name of every leaf starts.
    pub(crate) name: String,
    pub(crate) is_block: bool,
    pub(crate) usage: Usage,
    /// Whether code that `main` can reach names it.
    pub(crate) is_active: bool,
    /// Whether it has locations. Until then, those of its leaves count from 0.
    pub(crate) is_placed: bool,
    /// Never empty. They leave out the dimension of a per-vertex array.
    pub(crate) leaves: Vec<Leaf>,
}

/// A scalar, vector or matrix in a port, or an array of them.
pub(crate) struct Leaf {
    pub(crate) name: String,
    pub(crate) ty: Numeric,
    pub(crate) array_length: Option<u32>,
    pub(crate) location: u32,
    pub(crate) component: u32,
    pub(crate) index: u32,
    pub(crate) stream: u32,
    pub(crate) qualifiers: Qualifiers,
    /// 2 if a column has more than 128 bits and is not a vertex input of OpenGL, otherwise 1.
    pub(crate) locations_per_column: u32,
}

impl Leaf {
    pub(crate) fn components_per_column(&self) -> u32 {
        self.ty.location_components()
    }

    pub(crate) fn columns(&self) -> u32 {
        self.array_length.unwrap_or(1).saturating_mul(self.ty.columns.into())
    }

    /// One past its last location.
    pub(crate) fn end(&self) -> u32 {
        self.location.saturating_add(self.columns().saturating_mul(self.locations_per_column))
    }
}

/// A part of a port on the way down to its leaves.
#[derive(Clone, Copy)]
struct Piece<'a> {
    ty: Type,
    /// Those of the variable or member; `None` for a block and for an array of blocks.
    decorations: Option<&'a Decorations>,
    /// Whether it is where its variable or member starts.
    is_first: bool,
}

impl Part for Piece<'_> {
    fn ty(self) -> Type {
        self.ty
    }
}

impl Port {
    /// The inputs or the outputs of a stage, in order of declaration.
    pub(crate) fn list(
        stage: &Merged,
        storage: Storage,
        names: &mut Names,
    ) -> Result<Vec<Self>, LinkError> {
        let globals = stage.shader.globals.iter().filter(|(_, global)| global.storage == storage);
        let port = |(id, global): (GlobalId, &Global)| {
            let members = global.block.iter().flat_map(|block| &block.members);
            Ok(Self {
                id,
                name: public_name(global).into(),
                is_block: global.block.is_some(),
                usage: global.decorations.usage,
                is_active: stage.active.contains(&id),
                is_placed: members.chain([&global.decorations]).any(|it| it.location.is_some()),
                leaves: leaves(&stage.shader, global, names)?,
            })
        };
        globals.map(port).collect()
    }

    /// The location and component at which it starts.
    pub(crate) fn start(&self) -> (u32, u32) {
        (self.leaves[0].location, self.leaves[0].component)
    }

    /// One past its last location. Before it is placed, that is how many it needs.
    pub(crate) fn end(&self) -> u32 {
        self.leaves.iter().map(Leaf::end).max().unwrap_or(0)
    }

    /// As [`Port::place`], and moves it to a component of each location.
    pub(crate) fn place_at(&mut self, (first, component): (u32, u32)) {
        self.place(first);
        self.leaves[0].component = component;
    }

    /// Gives it consecutive locations from `first`.
    pub(crate) fn place(&mut self, first: u32) {
        self.is_placed = true;
        for leaf in &mut self.leaves {
            leaf.location = leaf.location.saturating_add(first);
        }
    }
}

fn leaves(shader: &Shader, global: &Global, names: &mut Names) -> Result<Vec<Leaf>, LinkError> {
    let (types, name) = (&shader.types, public_name(global));
    let mut ty = global.ty;
    if is_per_vertex(shader.stage, global) {
        ty = as_array(types, ty).ok_or_else(|| LinkError::NotPerVertex(name.into()))?.0;
    }
    let decorations = global.block.is_none().then_some(&global.decorations);
    let pieces =
        names.flatten(types, &[name], Piece { ty, decorations, is_first: true }, |whole, at| {
            let ty = part(types, whole.ty, at)?;
            Some(match (whole.decorations, types.aggregate(whole.ty), &global.block) {
                (None, Some(Aggregate::Struct { .. }), Some(block)) => {
                    Piece { ty, decorations: block.members.get(at as usize), is_first: true }
                }
                _ => Piece { ty, is_first: whole.is_first && at == 0, ..whole },
            })
        })?;
    let is_attribute = (shader.stage, global.storage) == (Stage::Vertex, Storage::Input)
        && shader.environment == Environment::OpenGl;
    let mut next = global.decorations.location.unwrap_or(0);
    let leaf = |(name, piece): (String, Piece)| {
        let (ty, array_length) = as_array(types, piece.ty).unwrap_or((piece.ty, None));
        let (Some(ty), Some(decorations)) = (as_numeric(types, ty), piece.decorations) else {
            return Err(LinkError::OpaqueInInterface(name));
        };
        let locations_per_column =
            if is_attribute { 1 } else { ty.location_components().div_ceil(4) };
        let leaf = Leaf {
            name,
            ty,
            array_length,
            location: decorations.location.filter(|_| piece.is_first).unwrap_or(next),
            component: decorations.component.unwrap_or(0),
            index: decorations.index.unwrap_or(0),
            stream: decorations.stream.unwrap_or(0),
            qualifiers: decorations.qualifiers,
            locations_per_column,
        };
        next = leaf.end();
        Ok(leaf)
    };
    pieces.into_iter().map(leaf).collect()
}

/// Records the locations of ports in their shader, and lists them for the reflection.
pub(crate) fn publish(shader: &mut Shader, ports: Vec<Port>) -> Vec<Variable> {
    let mut variables = Vec::new();
    for port in ports {
        let global = &mut shader.globals[port.id];
        if port.is_placed {
            let first = &port.leaves[0];
            global.decorations.location.get_or_insert(first.location);
            if first.component != 0 && !port.is_block {
                global.decorations.component = Some(first.component);
            }
            if first.index != 0 {
                global.decorations.index = Some(first.index);
            }
        }
        // Without an instance name, members go by their own names.
        let prefix = if global.name.is_empty() { port.name.len() + 1 } else { 0 };
        variables.extend(port.leaves.into_iter().map(|leaf| Variable {
            name: if prefix == 0 {
                leaf.name
            } else {
                leaf.name.get(prefix..).unwrap_or_default().into()
            },
            ty: leaf.ty,
            array_length: leaf.array_length,
            location: port.is_placed.then_some(leaf.location),
            component: leaf.component,
            index: leaf.index,
            patch: leaf.qualifiers.contains(Qualifiers::PATCH),
            per_primitive: leaf.qualifiers.contains(Qualifiers::PER_PRIMITIVE),
        }));
    }
    variables
}
