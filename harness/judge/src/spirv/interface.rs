//! Whether a module fits the pipeline that a test makes. A driver may crash on one that does not.

use shakedown_ir::Environment;
use shakedown_link::Reflection;
use shakedown_verdict::{Failure, Kind, Step, Verdict};

use super::declared::{Declared, Resource, ResourceKind};
use crate::compute_test::ComputeTest;

const ENTRY_POINT: &str = "main";

struct Misfit {
    /// The kind of difference.
    cause: &'static str,
    detail: String,
}

/// Blames `step` if the entry point of a valid module, or a resource that it uses, is not the test's.
pub fn check_interface(case: &ComputeTest, module: &[u32], step: &Step) -> Result<(), Verdict> {
    let Some(declared) = Declared::scan(module) else { return Ok(()) };
    let Some(Misfit { cause, detail }) =
        entry_point_misfit(case, &declared).or_else(|| used_misfit(case, &declared, module))
    else {
        return Ok(());
    };
    Err(Failure::new(Kind::WrongCode, step, format!("its output has {detail}"))
        .caused_by(cause)
        .into())
}

/// Why `module` must not be dispatched. Only the reader can tell that a resource is unused, so all count.
pub fn possible_misfit(case: &ComputeTest, module: &[u32]) -> Option<String> {
    let Some(declared) = Declared::scan(module) else {
        return Some("declarations that cannot be read".into());
    };
    let mut resources = declared.resources.iter().flatten();
    let of_resource = |resource: &Resource| match resource.count {
        Some(_) => Some(resource_misfit(&case.program.reflection, resource)?.detail),
        None => Some("an array of resources whose length is not plain".into()),
    };
    entry_point_misfit(case, &declared)
        .map(|it| it.detail)
        .or_else(|| resources.find_map(of_resource))
}

fn entry_point_misfit(case: &ComputeTest, declared: &Declared) -> Option<Misfit> {
    let computing = || declared.entry_points.iter().filter(|it| it.is_compute);
    let Some(first) = computing().next() else {
        let detail = "no entry point of the compute stage".into();
        return Some(Misfit { cause: "another stage", detail });
    };
    let Some(main) = computing().find(|it| it.name == ENTRY_POINT) else {
        return Some(Misfit {
            cause: "another name of the entry point",
            detail: format!("the entry point `{}`, not `{ENTRY_POINT}`", first.name.escape_debug()),
        });
    };
    // Probes need not show it: invocations that are added or lost may only repeat the others.
    let (found, wanted) = main.local_size.zip(case.program.stages[0].layout.local_size)?;
    (found != wanted).then(|| Misfit {
        cause: "another size of the work group",
        detail: format!("work groups of {found:?}, not {wanted:?}"),
    })
}

fn used_misfit(case: &ComputeTest, declared: &Declared, module: &[u32]) -> Option<Misfit> {
    let misfit = |it: &Option<Resource>| resource_misfit(&case.program.reflection, it.as_ref()?);
    // Nearly all modules fit, and are spared the reader.
    declared.resources.iter().find_map(misfit)?;
    let read = shakedown_spirv_read::read(module, Environment::Vulkan).ok()?;
    let all = declared.resources.iter().zip(&read.declarations.variables);
    all.filter(|(_, variable)| variable.is_used).find_map(|(resource, _)| misfit(resource))
}

/// An array may be shorter than the test's, as Vulkan allows.
fn resource_misfit(reflection: &Reflection, resource: &Resource) -> Option<Misfit> {
    const OTHER_KIND: &str = "another kind of resource";
    const OTHER_BINDING: &str = "another binding";

    let &Resource { kind, set, binding, count } = resource;
    let (cause, place) = match (set, binding) {
        _ if kind == ResourceKind::PushConstants => (OTHER_KIND, "where the test has none".into()),
        (None, _) | (_, None) => (OTHER_BINDING, "with no set or no binding".into()),
        (Some(set @ 1..), _) => ("another set", format!("in set {set}, not 0")),
        (Some(0), Some(binding)) => {
            let (cause, bound) = match (bound_at(reflection, binding), count) {
                (None, _) => (OTHER_BINDING, "nothing".into()),
                (Some((bound, _)), _) if bound != kind => (OTHER_KIND, bound.to_string()),
                (Some((_, bound)), Some(count)) if count as usize > bound => {
                    ("a longer array of resources", format!("{bound}, not {count}"))
                }
                (Some(_), _) => return None,
            };
            (cause, format!("at binding {binding}, where the test has {bound}"))
        }
    };
    Some(Misfit { cause, detail: format!("{kind} {place}") })
}

/// With the number of descriptors. In Vulkan a whole array is at the binding of its first element.
fn bound_at(reflection: &Reflection, binding: u32) -> Option<(ResourceKind, usize)> {
    let Reflection { uniforms, uniform_blocks, storage_blocks, .. } = reflection;
    let uniform = uniform_blocks.iter().map(|block| (ResourceKind::UniformBuffer, block));
    let storage = storage_blocks.iter().map(|block| (ResourceKind::StorageBuffer, block));
    let block = uniform.chain(storage).find(|(_, block)| block.bindings[0] == binding);
    let is_image = uniforms.iter().any(|image| image.binding == Some(binding));
    let block = block.map(|(kind, block)| (kind, block.bindings.len()));
    block.or(is_image.then_some((ResourceKind::StorageImage, 1)))
}
