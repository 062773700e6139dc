//! Fits a program to the pipeline of a test for Vulkan.

use shakedown_reference::{Doubt, Program, Reason, Resource, ResourceKind, Subgroups};
use shakedown_syntax::{Diagnostics, Environment, Options, Stage, VulkanVersion};
use shakedown_test_files::{DescriptorKind, Pipeline, Scalar, Specialization};
use shakedown_typed_tree::{self as tree, Unit};

/// How a shader of a test is compiled. No specialisation is applied, as a compiler sees none.
pub fn checker_options(stage: Stage, pipeline: Option<&Pipeline>) -> Options<'static> {
    // Amber's compiler is glslang, so a script may rely on what that overlooks.
    for_pipeline(Options { lenient: pipeline.is_some(), ..Options::new(stage) }, pipeline)
}

fn for_pipeline<'a>(options: Options<'a>, pipeline: Option<&Pipeline>) -> Options<'a> {
    pipeline.map_or(options, |pipeline| Options {
        environment: Environment::Vulkan,
        vulkan: pipeline.version,
        ..options
    })
}

/// Checks a shader of a test as the reference needs it: for the pipeline's version of Vulkan, and
/// with its specialisations in place of the defaults.
pub fn check(
    source: &str,
    options: Options,
    pipeline: Option<&Pipeline>,
    mut checker: impl FnMut(&str, &Options) -> (Unit, Diagnostics),
) -> (Unit, Diagnostics) {
    let options = for_pipeline(options, pipeline);
    let given = || pipeline.into_iter().flat_map(|it| it.specializations_of(options.stage));
    // A value nearly always has the type of its constant, and then one check is enough.
    let guessed: Vec<_> = given().filter_map(|it| Some((it.id, text(it, own_type(it))?))).collect();
    let first = checker(source, &Options { specialization: &guessed, ..options });
    if given().next().is_none() {
        return first;
    }
    let typed = |unit: &Unit| -> Vec<_> {
        let of = |it: &Specialization| text(it, declared_type(unit, it.id).unwrap_or(own_type(it)));
        given().filter_map(|it| Some((it.id, of(it)?))).collect()
    };
    let specialization = match first.1.has_errors() {
        true => typed(&checker(source, &options).0),
        false => typed(&first.0),
    };
    match specialization == guessed {
        true => first,
        false => checker(source, &Options { specialization: &specialization, ..options }),
    }
}

fn own_type(specialization: &Specialization) -> tree::Scalar {
    crate::scalars::shader_type(specialization.value.kind())
}

fn declared_type(unit: &Unit, id: u32) -> Option<tree::Scalar> {
    let mut variables = unit.variables.iter().map(|(_, variable)| variable);
    Some(variables.find(|it| it.qualifiers.layout.constant_id == Some(id))?.ty.basic()?.scalar)
}

/// The value that a constant of type `ty` makes of the bits, if the checker can take it.
fn text(specialization: &Specialization, ty: tree::Scalar) -> Option<String> {
    let bits = specialization.value.to_bits() as u32;
    let value = match ty {
        tree::Scalar::BOOL => Scalar::Uint((bits != 0).into()),
        tree::Scalar::INT => Scalar::Int(bits.cast_signed()),
        tree::Scalar::UINT => Scalar::Uint(bits),
        tree::Scalar::FLOAT if f32::from_bits(bits).is_finite() => {
            Scalar::Float(f32::from_bits(bits))
        }
        _ => return None,
    };
    Some(value.to_string())
}

/// Gives a program the pipeline's descriptors and subgroups. Each block then has the number of its
/// buffer as [`Binding::Storage`](shakedown_reference::Binding::Storage).
pub fn bind(program: &mut Program, pipeline: &Pipeline) -> Result<(), Doubt> {
    if let Some(subgroups) = pipeline.subgroups
        && let Some(size) = subgroups.size
    {
        // From SPIR-V 1.6 on, subgroups that can be full are.
        let is_asked = subgroups.is_full || pipeline.version >= VulkanVersion::V1_3;
        let are_full = is_asked && program.local_size()[0].is_multiple_of(size);
        program.set_subgroups(Subgroups { size, are_full });
    }
    program.bind(|resource| elements(resource, pipeline).unwrap_or_default())
}

fn elements(resource: &Resource, pipeline: &Pipeline) -> Option<Vec<u32>> {
    let declared = match resource.kind {
        ResourceKind::PushConstants => return Some(vec![pipeline.push_constants?]),
        ResourceKind::UniformBlock => DescriptorKind::UniformBuffer,
        ResourceKind::StorageBlock => DescriptorKind::StorageBuffer,
        ResourceKind::Image => DescriptorKind::StorageImage,
        ResourceKind::Sampler => DescriptorKind::CombinedImageSampler,
        ResourceKind::Texture => DescriptorKind::SampledImage,
        ResourceKind::InputAttachment => DescriptorKind::InputAttachment,
        ResourceKind::UniformTexelBuffer => DescriptorKind::UniformTexelBuffer,
        ResourceKind::StorageTexelBuffer => DescriptorKind::StorageTexelBuffer,
        ResourceKind::SamplerState => DescriptorKind::Sampler,
    };
    let descriptor = pipeline.descriptor(resource.set, resource.binding)?;
    let word = |(element, &number): (usize, &u32)| match declared {
        // Either half of a combined descriptor may be declared alone.
        DescriptorKind::Sampler if descriptor.kind != declared => {
            Some(descriptor.handle(element)? ^ number)
        }
        DescriptorKind::Sampler | DescriptorKind::CombinedImageSampler => {
            descriptor.handle(element)
        }
        _ => Some(number),
    };
    let words = descriptor.elements.iter().enumerate().map_while(word);
    descriptor.kind.serves(declared).then(|| words.collect())
}

/// Refuses a program whose constants do not have the pipeline's values, or cannot have them.
pub(crate) fn require_specialized(program: &Program, pipeline: &Pipeline) -> Result<(), Doubt> {
    for constant in program.specialization_constants() {
        let all = pipeline.specializations_of(constant.stage);
        let Some(given) = all.filter(|it| it.id == constant.id).last() else { continue };
        let bits = given.value.to_bits() as u32;
        let bits = if constant.is_bool { (bits != 0).into() } else { bits };
        let unapplied = (constant.bits != Some(bits)).then_some(constant.span);
        if let Some(span) = unapplied.or(constant.fragile_member) {
            return Err(Doubt { reason: Reason::Unsupported, span });
        }
    }
    Ok(())
}
