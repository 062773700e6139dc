//! The rules for `gl_` variables that only several shaders together can break.

use shakedown_ir::limits::MAX_CLIP_AND_CULL_DISTANCES;
use shakedown_ir::{
    BuiltinBlock, BuiltinVariable as Builtin, Decorations, Environment, Modes, Qualifiers, Shader,
    Stage, Storage, Usage, Version,
};

use crate::LinkError;
use crate::declaration::{INTERPOLATION, Item, items, items_in};

const PER_VERTEX: &str = BuiltinBlock::PerVertex.name();

/// The members of `gl_PerVertex` in any profile.
const PER_VERTEX_MEMBERS: [Builtin; 11] = [
    Builtin::Position,
    Builtin::PointSize,
    Builtin::ClipDistance,
    Builtin::CullDistance,
    Builtin::ClipVertex,
    Builtin::FrontColor,
    Builtin::BackColor,
    Builtin::FrontSecondaryColor,
    Builtin::BackSecondaryColor,
    Builtin::TexCoord,
    Builtin::FogFragCoord,
];

/// Outputs, and the fragment input that each feeds.
const COLORS: [(Builtin, Builtin); 4] = [
    (Builtin::FrontColor, Builtin::Color),
    (Builtin::BackColor, Builtin::Color),
    (Builtin::FrontSecondaryColor, Builtin::SecondaryColor),
    (Builtin::BackSecondaryColor, Builtin::SecondaryColor),
];

/// In GLSL ES 1.00: outputs, and the fragment input that can be invariant only if each is.
const INVARIANCE_SOURCES: [(Builtin, Builtin); 2] =
    [(Builtin::Position, Builtin::FragCoord), (Builtin::PointSize, Builtin::PointCoord)];

fn find<'a>(shader: &'a Shader, storage: Storage, builtin: Builtin) -> Option<Item<'a>> {
    items_in(shader, storage).find(|item| item.name == builtin.name())
}

/// Those of a builtin that the shader never mentions are empty.
fn decorations(shader: &Shader, storage: Storage, builtin: Builtin) -> Decorations {
    find(shader, storage, builtin).map(|item| *item.decorations).unwrap_or_default()
}

fn has(shader: &Shader, storage: Storage, builtin: Builtin, usage: Usage) -> bool {
    decorations(shader, storage, builtin).usage.contains(usage)
}

/// What a shader does with its input or its output `gl_PerVertex` block.
#[derive(PartialEq)]
enum PerVertex<'a> {
    /// It uses a member without redeclaring the block.
    Predeclared,
    /// It redeclares the block with these members, here sorted.
    Redeclared(Vec<&'a str>),
}

/// `None` if the shader neither uses nor redeclares the block.
fn per_vertex(shader: &Shader, storage: Storage) -> Option<PerVertex<'_>> {
    if shader.stage == Stage::Mesh {
        return None;
    }
    let (mut redeclared, mut used) = (Vec::new(), false);
    for (_, global) in shader.globals.iter().filter(|(_, global)| global.storage == storage) {
        let usage = global.decorations.usage;
        let is_block = global.block.is_some();
        if usage.contains(if is_block { Usage::REDECLARED } else { Usage::IN_PER_VERTEX }) {
            redeclared.extend(items(&shader.types, global).map(|item| item.name));
        }
        let is_member = storage == Storage::BuiltinOutput
            && global.builtin().is_some_and(|it| PER_VERTEX_MEMBERS.contains(&it));
        used |= (is_block || is_member) && usage.contains(Usage::USED);
    }
    redeclared.sort_unstable();
    if redeclared.is_empty() {
        return used.then_some(PerVertex::Predeclared);
    }
    Some(PerVertex::Redeclared(redeclared))
}

/// Checks that the shaders on one interface see the same `gl_PerVertex`.
fn check_per_vertex<'a>(blocks: impl Iterator<Item = PerVertex<'a>>) -> Result<(), LinkError> {
    match blocks.collect::<Vec<_>>().array_windows().find(|[first, second]| first != second) {
        None => Ok(()),
        Some(pair) if pair.contains(&PerVertex::Predeclared) => {
            Err(LinkError::NotRedeclared(PER_VERTEX))
        }
        Some(_) => Err(LinkError::Mismatch { name: PER_VERTEX.into(), what: "members" }),
    }
}

/// Checks that the objects of a stage redeclare and use builtins alike.
pub(crate) fn check_objects(objects: &[&Shader]) -> Result<(), LinkError> {
    if objects.len() > 1 {
        check_redeclarations(objects)?;
    }
    check_color_outputs(objects)
}

fn check_redeclarations(objects: &[&Shader]) -> Result<(), LinkError> {
    for storage in [Storage::Builtin, Storage::BuiltinOutput] {
        check_per_vertex(objects.iter().filter_map(|object| per_vertex(object, storage)))?;
    }
    let conventions = Modes::ORIGIN_UPPER_LEFT | Modes::PIXEL_CENTER_INTEGER;
    for (storage, builtin, needs_it) in [
        (Storage::Builtin, Builtin::FragCoord, Usage::USED),
        (Storage::BuiltinOutput, Builtin::FragDepth, Usage::WRITTEN),
    ] {
        let (redeclaring, others): (Vec<&Shader>, Vec<_>) =
            objects.iter().partition(|object| has(object, storage, builtin, Usage::REDECLARED));
        let Some(first) = redeclaring.first() else { continue };
        if others.iter().any(|object| has(object, storage, builtin, needs_it)) {
            return Err(LinkError::NotRedeclared(builtin.name()));
        }
        let differs = |it: &&Shader| conventions.intersects(it.layout.modes ^ first.layout.modes);
        if storage == Storage::Builtin && redeclaring.iter().any(differs) {
            return Err(LinkError::Mismatch { name: builtin.name().into(), what: "layouts" });
        }
    }
    Ok(())
}

/// There are three ways to give a fragment its colours, and a stage may use one.
fn check_color_outputs(objects: &[&Shader]) -> Result<(), LinkError> {
    let fragment = || objects.iter().filter(|object| object.stage == Stage::Fragment);
    let mut own = fragment().flat_map(|object| items_in(object, Storage::Output));
    let own = own.find(|item| item.decorations.usage.contains(Usage::WRITTEN));
    let is_written = |&builtin: &Builtin| {
        fragment().any(|it| has(it, Storage::BuiltinOutput, builtin, Usage::WRITTEN))
    };
    let builtins = [Builtin::FragColor, Builtin::FragData].into_iter().filter(is_written);
    let mut written = builtins.map(|it| -> &str { it.name() }).chain(own.map(|item| item.name));
    match (written.next(), written.next()) {
        (Some(first), Some(second)) => Err(LinkError::Exclusive(first.into(), second.into())),
        _ => Ok(()),
    }
}

/// Checks what the objects of a stage do with its builtins between them.
pub(crate) fn check_stage(shader: &Shader, version: Version) -> Result<(), LinkError> {
    let output = |builtin, usage| has(shader, Storage::BuiltinOutput, builtin, usage);
    let needs_position = shader.stage == Stage::Vertex && !version.es && version.number < 140;
    if needs_position && !output(Builtin::Position, Usage::WRITTEN) {
        return Err(LinkError::PositionNotWritten);
    }
    let distances = [Builtin::ClipDistance, Builtin::CullDistance];
    if output(Builtin::ClipVertex, Usage::USED)
        && let Some(distance) = distances.into_iter().find(|&it| output(it, Usage::USED))
    {
        return Err(LinkError::Exclusive(
            Builtin::ClipVertex.name().into(),
            distance.name().into(),
        ));
    }
    if shader.environment == Environment::Vulkan {
        return Ok(());
    }
    for storage in [Storage::Builtin, Storage::BuiltinOutput] {
        let arrays = distances.iter().filter_map(|&builtin| find(shader, storage, builtin));
        let used = arrays.filter(|array| array.decorations.usage.contains(Usage::USED));
        let count = used.filter_map(|array| shader.types.part_count(array.ty)).sum();
        let what = "clip and cull distances";
        LinkError::check_limit(shader.stage, what, count, MAX_CLIP_AND_CULL_DISTANCES)?;
    }
    Ok(())
}

/// The qualifiers that every output of a shader has, whether or not they are written.
pub(crate) fn implied_qualifiers(shader: &Shader) -> Qualifiers {
    let is_invariant = shader.layout.modes.contains(Modes::INVARIANT_ALL);
    if is_invariant { Qualifiers::INVARIANT } else { Qualifiers::empty() }
}

/// Checks the builtins that pass from one stage to the next.
pub(crate) fn check_interface(
    producer: &Shader,
    consumer: &Shader,
    version: Version,
    separable: bool,
) -> Result<(), LinkError> {
    let blocks =
        [per_vertex(producer, Storage::BuiltinOutput), per_vertex(consumer, Storage::Builtin)];
    let must_redeclare = separable && !version.es && version.number >= 150;
    if must_redeclare && blocks.contains(&Some(PerVertex::Predeclared)) {
        return Err(LinkError::SeparableWithoutRedeclaration);
    }
    check_per_vertex(blocks.into_iter().flatten())?;
    let ends = |output, input| {
        let output = decorations(producer, Storage::BuiltinOutput, output);
        (output, decorations(consumer, Storage::Builtin, input))
    };
    for (output, input) in COLORS.into_iter().filter(|_| version.number < 440) {
        let (written, read) = ends(output, input);
        if written.usage.contains(Usage::WRITTEN)
            && read.usage.contains(Usage::USED)
            && INTERPOLATION.intersects(written.qualifiers ^ read.qualifiers)
        {
            let (output, input) = (output.name().into(), input.name().into());
            let (producer, consumer) = (producer.stage, consumer.stage);
            let what = "interpolation qualifiers";
            return Err(LinkError::InterfaceMismatch { producer, output, consumer, input, what });
        }
    }
    for (output, input) in INVARIANCE_SOURCES.into_iter().filter(|_| version.number == 100) {
        let (written, read) = ends(output, input);
        if (read.qualifiers - written.qualifiers - implied_qualifiers(producer))
            .contains(Qualifiers::INVARIANT)
        {
            return Err(LinkError::InvariantWithoutSource {
                input: input.name(),
                output: output.name(),
            });
        }
    }
    Ok(())
}
