//! The inputs and outputs of a stage, taken apart into scalars, vectors and matrices.

use std::collections::{BTreeMap, BTreeSet};

use shakedown_test_files::Stage;
use shakedown_typed_tree::{
    Basic, BuiltinVariable, ExprId, ExprKind, Interpolation, Literal, Modifiers, Precision,
    Qualifiers, Scalar, Storage, Type, TypeId, Unit, Variable,
};

use super::side::Given;
use crate::Obstacle;

/// Several times what any device has room for.
const MAX_LEAVES: usize = 512;

/// An input or output variable or block.
pub(super) struct Port<'a> {
    pub(super) unit: &'a Unit,
    pub(super) variable: &'a Variable,
    /// For an input of a geometry shader, that of one vertex.
    pub(super) ty: TypeId,
    /// Those of all its declarations.
    pub(super) modifiers: Modifiers,
    pub(super) leaves: Vec<Leaf>,
}

/// A scalar, vector or matrix.
#[derive(Clone)]
pub(super) struct Leaf {
    /// The expression that names it, such as `block.normals[1]`.
    pub(super) path: String,
    pub(super) ty: Basic,
    /// A bit for each component, column by column, that some expression may name.
    pub(super) named: u16,
    pub(super) location: Option<u32>,
    pub(super) component: u32,
    pub(super) is_flat: bool,
    /// Whether it is `centroid` or `sample`.
    pub(super) is_displaced: bool,
    /// Whether it is `mediump` or `lowp`.
    pub(super) is_reduced: bool,
}

/// A step from a value to its members, elements, columns or components.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    To(u32),
    Any,
    /// A bit for each component.
    Swizzle(u8),
}

impl Leaf {
    pub(super) fn builtin(&self) -> Option<BuiltinVariable> {
        BuiltinVariable::from_name(self.path.split('[').next()?)
    }

    /// How many locations one column takes.
    pub(super) fn column_locations(&self) -> u32 {
        (self.ty.scalar.bytes() * u32::from(self.ty.rows)).div_ceil(16)
    }

    pub(super) fn locations(&self) -> u32 {
        self.column_locations() * u32::from(self.ty.columns)
    }

    fn with(&self, qualifiers: Qualifiers) -> Self {
        let displaces = qualifiers.modifiers.intersects(Modifiers::CENTROID | Modifiers::SAMPLE);
        Self {
            component: qualifiers.layout.component.unwrap_or(self.component),
            is_flat: self.is_flat || qualifiers.interpolation == Some(Interpolation::Flat),
            is_displaced: self.is_displaced || displaces,
            is_reduced: qualifiers.precision.is_some_and(|it| it < Precision::High),
            ..self.clone()
        }
    }
}

impl Port<'_> {
    pub(super) fn is_used(&self) -> bool {
        self.used().next().is_some()
    }

    pub(super) fn used(&self) -> impl Iterator<Item = &Leaf> {
        self.leaves.iter().filter(|it| it.named != 0)
    }

    pub(super) fn locations(&self) -> u32 {
        self.leaves.iter().map(Leaf::locations).sum()
    }

    /// What it goes by among the objects of a stage.
    fn name(&self) -> Option<&str> {
        let block = self.unit.types.block(self.ty).and_then(|it| it.name);
        block.or(self.variable.name).map(|name| self.unit.name(name))
    }

    /// Takes in what another object says of the same variable. Its arrays may be longer there.
    fn merge(&mut self, mut other: Self) {
        if other.leaves.len() > self.leaves.len() {
            std::mem::swap(self, &mut other);
        }
        self.modifiers |= other.modifiers;
        self.leaves.iter_mut().zip(other.leaves).for_each(|(own, it)| own.named |= it.named);
    }
}

/// The inputs or the outputs of the objects of one stage.
pub(super) fn of<'a>(objects: &[Given<'a>], storage: Storage) -> Result<Vec<Port<'a>>, Obstacle> {
    let (mut ports, mut room) = (Vec::<Port>::new(), MAX_LEAVES);
    for &Given { unit, .. } in objects {
        let mentions = mentions(unit, storage);
        for &id in unit.globals.iter().filter(|&&id| unit[id].storage == storage) {
            let paths = mentions.get(&id.index()).into_iter().flatten().map(Vec::as_slice);
            let port = port(unit, &unit[id], paths.collect(), &mut room)?;
            match ports.iter_mut().find(|it| it.name() == port.name()) {
                Some(known) => known.merge(port),
                None => ports.push(port),
            }
        }
    }
    Ok(ports)
}

fn port<'a>(
    unit: &'a Unit,
    variable: &'a Variable,
    mut paths: Vec<&[Step]>,
    room: &mut usize,
) -> Result<Port<'a>, Obstacle> {
    let Variable { mut ty, qualifiers, storage, builtin, name, .. } = *variable;
    if qualifiers.modifiers.intersects(Modifiers::PER_VERTEX | Modifiers::PER_PRIMITIVE) {
        return Err(Obstacle::new("no stage is supplied for `pervertexEXT` or `perprimitiveEXT`"));
    }
    if let (Stage::Geometry, Storage::In, Type::Array { element, .. }) =
        (unit.stage, storage, unit[ty])
    {
        ty = element;
        paths.iter_mut().for_each(|path| *path = path.get(1..).unwrap_or_default());
    }
    // The stage before has the members of `gl_in` as variables.
    let name = name.filter(|_| builtin != Some(BuiltinVariable::In));
    let path = name.map_or("", |name| unit.name(name)).to_owned();
    let root = Leaf {
        path,
        ty: Basic::scalar(Scalar::FLOAT),
        named: 0,
        location: None,
        component: 0,
        is_flat: false,
        is_displaced: false,
        is_reduced: false,
    };
    let mut walk = Walk { unit, location: qualifiers.layout.location, room, leaves: Vec::new() };
    if walk.add(ty, root.with(qualifiers), &paths).is_none() {
        let why = format!("the inputs or outputs of a stage have over {MAX_LEAVES} parts");
        return Err(Obstacle::new(why));
    }
    Ok(Port { unit, variable, ty, modifiers: qualifiers.modifiers, leaves: walk.leaves })
}

struct Walk<'a> {
    unit: &'a Unit,
    /// That of the next leaf.
    location: Option<u32>,
    room: &'a mut usize,
    leaves: Vec<Leaf>,
}

impl Walk<'_> {
    /// `paths` lead from `whole` to what expressions name. None if there is no room.
    fn add(&mut self, ty: TypeId, whole: Leaf, paths: &[&[Step]]) -> Option<()> {
        let unit = self.unit;
        match unit[ty] {
            Type::Basic(ty) => {
                *self.room = self.room.checked_sub(1)?;
                let leaf = Leaf { ty, named: named(ty, paths), location: self.location, ..whole };
                self.location = self.location.map(|it| it.saturating_add(leaf.locations()));
                self.leaves.push(leaf);
            }
            Type::Array { element, length } => {
                for index in 0..length.unwrap_or(0) {
                    let path = format!("{}[{index}]", whole.path);
                    self.add(element, Leaf { path, ..whole.clone() }, &within(paths, index))?;
                }
            }
            Type::Struct(id) => {
                let dot = if whole.path.is_empty() { "" } else { "." };
                for (index, field) in (0..).zip(&unit[id].fields) {
                    let path = format!("{}{dot}{}", whole.path, unit.name(field.name));
                    self.location = field.qualifiers.layout.location.or(self.location);
                    let part = Leaf { path, ..whole.with(field.qualifiers) };
                    self.add(field.ty, part, &within(paths, index))?;
                }
            }
            _ => {}
        }
        Some(())
    }
}

/// The rest of each path that may lead into the part with this index.
fn within<'a>(paths: &[&'a [Step]], index: u32) -> Vec<&'a [Step]> {
    let rest = |path: &&'a [Step]| match **path {
        [] => Some(*path),
        [Step::To(at), ref rest @ ..] => (at == index).then_some(rest),
        [Step::Any, ref rest @ ..] => Some(rest),
        [Step::Swizzle(bits), ..] => (index < 4 && bits >> index & 1 == 1).then_some(&path[..0]),
    };
    paths.iter().filter_map(rest).collect()
}

fn named(ty: Basic, paths: &[&[Step]]) -> u16 {
    let rows = u32::from(ty.rows);
    let is_named = |&at: &u32| {
        let column = if ty.is_matrix() { within(paths, at / rows) } else { paths.to_vec() };
        !within(&column, at % rows).is_empty()
    };
    (0..ty.components() as u32).filter(is_named).map(|at| 1 << at).sum()
}

/// By the index of each variable with this storage, the paths to the parts that expressions name.
fn mentions(unit: &Unit, storage: Storage) -> BTreeMap<usize, BTreeSet<Vec<Step>>> {
    // A length needs no value.
    let bases = unit.exprs.iter().filter_map(|(id, expr)| match expr.kind {
        ExprKind::Length(array) => Some(array),
        _ => step(unit, id).map(|(base, _)| base),
    });
    let bases: BTreeSet<_> = bases.map(|it| it.index()).collect();
    let mut all = BTreeMap::<_, BTreeSet<_>>::new();
    for (mut id, _) in unit.exprs.iter().filter(|it| !bases.contains(&it.0.index())) {
        let mut path = Vec::new();
        while let Some((base, last)) = step(unit, id) {
            path.insert(0, last);
            id = base;
        }
        if let ExprKind::Variable(variable) = unit[id].kind
            && unit[variable].storage == storage
        {
            all.entry(variable.index()).or_default().insert(path);
        }
    }
    all
}

/// The value of which an expression names a part, and that part.
fn step(unit: &Unit, id: ExprId) -> Option<(ExprId, Step)> {
    Some(match unit[id].kind {
        ExprKind::Field { base, field } => (base, Step::To(field)),
        ExprKind::Index { base, index } => match unit[index].kind {
            ExprKind::Literal(Literal::Int(at)) => (base, Step::To(at.cast_unsigned())),
            ExprKind::Literal(Literal::Uint(at)) => (base, Step::To(at)),
            _ => (base, Step::Any),
        },
        ExprKind::Swizzle { base, swizzle } => {
            (base, Step::Swizzle(swizzle.components().iter().fold(0, |all, it| all | 1 << it)))
        }
        _ => return None,
    })
}
