//! The rules of Vulkan that tie modules to their script. A driver may do anything with a case that
//! breaks one, so it is a bad test, and goes no further.

use shakedown_test_files::{Pipeline, ScalarType, Stop, Subgroups, Texture, TextureTarget};
use spirv::Dim;

use super::bad_script;
use super::graphics::Attribute;
use super::module::{Demands, ImageType, Number, Port};

pub(super) fn check_descriptors(demands: &Demands, pipeline: &Pipeline) -> Result<(), Stop> {
    for wanted in &demands.resources {
        let (set, binding, kind) = (wanted.set, wanted.binding, wanted.kind);
        let has = match pipeline.descriptor(set, binding) {
            None => "nothing".into(),
            Some(bound) if !bound.kind.serves(kind) => format!("{:?}", bound.kind),
            Some(bound) if bound.elements.len() < wanted.count as usize => {
                format!("{} of its {} elements", bound.elements.len(), wanted.count)
            }
            Some(_) => continue,
        };
        return Err(bad_script(format!(
            "a shader uses binding {binding} of set {set} as {kind:?}, and the script binds {has}"
        )));
    }
    if demands.push_constants.is_some() && pipeline.push_constants.is_none() {
        return Err(bad_script("a shader uses push constants, and the script binds none".into()));
    }
    Ok(())
}

pub(super) fn check_subgroups(subgroups: Subgroups, compute: &Demands) -> Result<(), Stop> {
    match (subgroups, compute.local_size) {
        (Subgroups { size: Some(size), is_full: true }, Some([x, ..]))
            if !x.is_multiple_of(size) =>
        {
            Err(bad_script(format!(
                "full subgroups of {size} do not fill a row of {x} invocations"
            )))
        }
        _ => Ok(()),
    }
}

/// Each input that a stage uses must have an output of its type in the stage `before`.
pub(super) fn check_inputs(before: &Demands, stage: &Demands) -> Result<(), Stop> {
    for input in stage.inputs.iter().filter(|it| it.is_used && !before.has_unlisted_output) {
        let fits = |output: &&Port| {
            output.number.zip(input.number).is_none_or(|(written, read)| written == read)
        };
        let mut location = input.locations.start;
        while location < input.locations.end {
            let there = before.outputs.iter().filter(|it| it.locations.contains(&location));
            let why = || format!("no output matches the input at location {location}");
            let end = there.filter(fits).map(|it| it.locations.end).max();
            location = end.ok_or_else(|| bad_script(why()))?;
        }
        if source(before, input).is_some_and(|(written, read)| written < read) {
            let location = input.locations.start;
            return Err(bad_script(format!("the input at location {location} is too long")));
        }
    }
    Ok(())
}

/// Whether a vector feeds a shorter one, which needs `maintenance4`.
pub(super) fn shortens_vector(before: &Demands, stage: &Demands) -> bool {
    stage.inputs.iter().filter_map(|it| source(before, it)).any(|(written, read)| written > read)
}

/// The lengths of the only output in the location of `input`, and of `input`, if both are vectors.
fn source(before: &Demands, input: &Port) -> Option<(u32, u32)> {
    let mut there = before.outputs.iter().filter(|it| it.locations.start == input.locations.start);
    let only = there.next().filter(|it| it.component == input.component && there.next().is_none());
    only?.length.zip(input.length)
}

/// Whether a shader reads numbers of this type from what a script stores as `kind`.
fn is_read_as(kind: ScalarType, number: Number) -> bool {
    let is_signed = !matches!(kind, ScalarType::Unsigned(_));
    (kind.is_floating(), is_signed, kind.size() == 8)
        == (number.is_float, number.is_signed, number.bytes == 8)
}

pub(super) fn check_image(declared: &ImageType, texture: &Texture) -> Result<(), Stop> {
    let Texture { target, format, .. } = texture;
    let dimension = match target {
        TextureTarget::D2 if declared.dimension == Some(Dim::DimSubpassData) => Dim::DimSubpassData,
        TextureTarget::D1 | TextureTarget::D1Array => Dim::Dim1D,
        TextureTarget::D2
        | TextureTarget::D2Array
        | TextureTarget::Rect
        | TextureTarget::Multisample => Dim::Dim2D,
        TextureTarget::Buffer => Dim::DimBuffer,
        TextureTarget::D3 => Dim::Dim3D,
        TextureTarget::Cube | TextureTarget::CubeArray => Dim::DimCube,
    };
    let is_its_format =
        |it| format!("{it:?}").eq_ignore_ascii_case(&format.qualifier().replace('_', ""));
    let fits = (declared.dimension, declared.is_arrayed) == (Some(dimension), target.is_array())
        && declared.is_multisampled == (*target == TextureTarget::Multisample)
        && declared.texel.is_none_or(|it| is_read_as(format.kind(), it))
        && declared.format.filter(|_| declared.is_storage).is_none_or(is_its_format);
    let why = || format!("a shader declares another type for a {target} image of {format}");
    if fits { Ok(()) } else { Err(bad_script(why())) }
}

/// Returns the attributes that the shader has an input for.
pub(super) fn feed(vertex: &Demands, mut given: Vec<Attribute>) -> Result<Vec<Attribute>, Stop> {
    for input in &vertex.inputs {
        let mut location = input.locations.start;
        while location < input.locations.end {
            let mut there = given.iter().filter(|it| it.location == location);
            location += match (there.next(), there.next()) {
                (Some(it), None) if input.number.is_none_or(|n| is_read_as(it.kind, n)) => {
                    it.size().div_ceil(16)
                }
                (None, _) if !input.is_used => break,
                _ => {
                    let why = format!("location {location} needs one attribute, of its own type");
                    return Err(bad_script(why));
                }
            };
        }
    }
    given.retain(|it| vertex.inputs.iter().any(|input| input.locations.contains(&it.location)));
    Ok(given)
}
