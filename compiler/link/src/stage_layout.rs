//! Combines the layouts of a stage's objects, and sizes the arrays that depend on them.

use shakedown_ir::{Modes, Primitive, Shader, Stage, StageLayout, Storage, Usage};

use crate::LinkError;
use crate::declaration::{as_array, is_per_vertex, public_name};
use crate::joiner::join;

/// Adds what one more object declares.
pub(crate) fn combine(shader: &mut Shader, new: &StageLayout) -> Result<(), LinkError> {
    let &StageLayout {
        local_size,
        local_size_ids,
        input_primitive,
        output_primitive,
        max_vertices,
        max_primitives,
        invocations,
        vertices,
        spacing,
        winding,
        depth,
        xfb_strides,
        modes,
    } = new;
    let known = &mut shader.layout;
    // As with the sizes, every object that declares any must declare them all.
    let same_ids =
        known.local_size.and(local_size).is_none() || known.local_size_ids == local_size_ids;
    if local_size.is_some() {
        known.local_size_ids = local_size_ids;
    }
    join(&mut known.local_size, local_size)
        .map_err(|(first, second)| LinkError::LocalSizeMismatch(shader.stage, first, second))?;
    join(&mut known.depth, depth).map_err(|_| LinkError::DepthLayoutMismatch)?;
    known.modes |= modes;
    let mut strides = known.xfb_strides.iter_mut().zip(xfb_strides);
    let agreements = [
        (same_ids, "values of `local_size_*_id`"),
        (join(&mut known.input_primitive, input_primitive).is_ok(), "input primitives"),
        (join(&mut known.output_primitive, output_primitive).is_ok(), "output primitives"),
        (join(&mut known.max_vertices, max_vertices).is_ok(), "values of `max_vertices`"),
        (join(&mut known.max_primitives, max_primitives).is_ok(), "values of `max_primitives`"),
        (join(&mut known.invocations, invocations).is_ok(), "values of `invocations`"),
        (join(&mut known.vertices, vertices).is_ok(), "values of `vertices`"),
        (join(&mut known.spacing, spacing).is_ok(), "vertex spacings"),
        (join(&mut known.winding, winding).is_ok(), "vertex orders"),
        (strides.all(|(known, new)| join(known, new).is_ok()), "values of `xfb_stride`"),
    ];
    match agreements.into_iter().find(|&(agreed, _)| !agreed) {
        Some((_, what)) => Err(LinkError::LayoutMismatch { stage: shader.stage, what }),
        None => Ok(()),
    }
}

/// Checks that some object has declared all that the stage needs, and applies it.
pub(crate) fn complete(shader: &mut Shader) -> Result<(), LinkError> {
    if shader.layout.modes.contains(Modes::DEFAULT_LOCAL_SIZE) {
        shader.layout.modes -= Modes::DEFAULT_LOCAL_SIZE;
        shader.layout.local_size.get_or_insert([1; 3]);
    }
    let (stage, layout) = (shader.stage, shader.layout);
    let required = [
        (Stage::Compute, layout.local_size.is_some(), "a local size"),
        (Stage::Task, layout.local_size.is_some(), "a local size"),
        (Stage::Mesh, layout.local_size.is_some(), "a local size"),
        (Stage::Mesh, layout.output_primitive.is_some(), "an output primitive"),
        (Stage::Mesh, layout.max_vertices.is_some(), "`max_vertices`"),
        (Stage::Mesh, layout.max_primitives.is_some(), "`max_primitives`"),
        (Stage::TessControl, layout.vertices.is_some(), "the number of output `vertices`"),
        (Stage::TessEvaluation, layout.input_primitive.is_some(), "a primitive mode"),
        (Stage::Geometry, layout.input_primitive.is_some(), "an input primitive"),
        (Stage::Geometry, layout.output_primitive.is_some(), "an output primitive"),
        (Stage::Geometry, layout.max_vertices.is_some(), "`max_vertices`"),
    ];
    if let Some(&(_, _, what)) = required.iter().find(|row| row.0 == stage && !row.1) {
        return Err(LinkError::MissingLayout { stage, what });
    }
    let (vertices, storages) = match stage {
        Stage::Geometry => (
            layout.input_primitive.and_then(Primitive::input_vertices),
            [Storage::Input, Storage::Builtin],
        ),
        Stage::TessControl => (layout.vertices, [Storage::Output, Storage::BuiltinOutput]),
        _ => return Ok(()),
    };
    vertices.map_or(Ok(()), |vertices| size_per_vertex_arrays(shader, storages, vertices))
}

fn size_per_vertex_arrays(
    shader: &mut Shader,
    storages: [Storage; 2],
    vertices: u32,
) -> Result<(), LinkError> {
    for id in shader.globals.handles().collect::<Vec<_>>() {
        let global = &mut shader.globals[id];
        if !storages.contains(&global.storage) || !is_per_vertex(shader.stage, global) {
            continue;
        }
        let Some((element, Some(length))) = as_array(&shader.types, global.ty) else { continue };
        let implicit = global.decorations.usage.contains(Usage::IMPLICITLY_SIZED);
        if length > vertices || (length < vertices && !implicit) {
            let name = public_name(global).into();
            return Err(LinkError::VertexCount { name, length, vertices });
        }
        global.ty = shader.types.array(element, Some(vertices));
    }
    Ok(())
}
