//! Whether a module fits the pipeline that a test makes. A driver may crash on one that does not.

use shakedown_ir::Environment;
use shakedown_test_files::{DescriptorKind, Module, Pipeline};
use shakedown_verdict::{Failure, Kind, Level, Step, Verdict};

use super::declared::{Declared, Resource, ResourceKind};
use crate::compute_test::ComputeTest;

struct Misfit {
    /// The kind of difference.
    cause: &'static str,
    detail: String,
}

/// Blames `step` if the entry point of a valid module, or a resource that it uses, is not the test's.
pub fn check_interface(case: &ComputeTest, module: &Module, step: &Step) -> Result<(), Verdict> {
    let Some(Misfit { cause, detail }) = misfit(case, module) else { return Ok(()) };
    if let Some(own) = misfit_of_test(case, module) {
        let why = format!("its {} shader has {}", module.stage, own.detail);
        return Err(Failure::new(Kind::BadTest, &Step::Read, why).into());
    }
    Err(Failure::new(Kind::WrongCode, step, format!("its output has {detail}"))
        .caused_by(cause)
        .into())
}

fn misfit(case: &ComputeTest, module: &Module) -> Option<Misfit> {
    let declared = Declared::scan(&module.words)?;
    entry_point_misfit(case, module, &declared)
        .or_else(|| used_misfit(&case.pipeline(), &declared, &module.words))
}

/// How a script fails to fit its own shader for the stage of `module`, before any tool has had it.
fn misfit_of_test(case: &ComputeTest, module: &Module) -> Option<Misfit> {
    case.test.pipeline.as_ref()?;
    let own = case.modules(Level::O0, &mut ()).ok()?;
    misfit(case, own.iter().find(|it| it.stage == module.stage)?)
}

/// Why `module` must not be run. Only the reader can tell that a resource is unused, so all count.
pub fn possible_misfit(case: &ComputeTest, module: &Module) -> Option<String> {
    let Some(declared) = Declared::scan(&module.words) else {
        return Some("declarations that cannot be read".into());
    };
    let pipeline = case.pipeline();
    let of_resource = |resource: &Resource| match resource.count {
        None if case.test.pipeline.is_none() => {
            Some("an array of resources whose length is not plain".into())
        }
        _ => Some(resource_misfit(&pipeline, resource)?.detail),
    };
    entry_point_misfit(case, module, &declared)
        .map(|it| it.detail)
        .or_else(|| declared.resources.iter().flatten().find_map(of_resource))
}

fn entry_point_misfit(case: &ComputeTest, module: &Module, declared: &Declared) -> Option<Misfit> {
    let Module { stage, entry_point, .. } = module;
    let of_stage = || declared.entry_points.iter().filter(|it| it.stage == Some(*stage));
    let Some(first) = of_stage().next() else {
        let detail = format!("no entry point of the {stage} stage");
        return Some(Misfit { cause: "another stage", detail });
    };
    let Some(main) = of_stage().find(|it| it.name == *entry_point) else {
        return Some(Misfit {
            cause: "another name of the entry point",
            detail: format!("the entry point `{}`, not `{entry_point}`", first.name.escape_debug()),
        });
    };
    // Probes need not show it: invocations that are added or lost may only repeat the others.
    let source = case.program.stages.iter().find(|it| it.stage == (*stage).into())?;
    let (found, wanted) = main.local_size.zip(source.layout.local_size)?;
    (found != wanted).then(|| Misfit {
        cause: "another size of the work group",
        detail: format!("work groups of {found:?}, not {wanted:?}"),
    })
}

fn used_misfit(pipeline: &Pipeline, declared: &Declared, words: &[u32]) -> Option<Misfit> {
    let misfit = |it: &Option<Resource>| resource_misfit(pipeline, it.as_ref()?);
    // Nearly all modules fit, and are spared the reader.
    declared.resources.iter().find_map(misfit)?;
    let read = shakedown_spirv_read::read(words, Environment::Vulkan).ok()?;
    let all = declared.resources.iter().zip(&read.declarations.variables);
    all.filter(|(_, variable)| variable.is_used).find_map(|(resource, _)| misfit(resource))
}

/// An array may be shorter than the test's, as Vulkan allows.
fn resource_misfit(pipeline: &Pipeline, resource: &Resource) -> Option<Misfit> {
    const OTHER_KIND: &str = "another kind of resource";
    const OTHER_BINDING: &str = "another binding";

    let &Resource { kind, set, binding, count } = resource;
    let (cause, place) = match (set, binding) {
        _ if kind == ResourceKind::PushConstants => match pipeline.push_constants {
            Some(_) => return None,
            None => (OTHER_KIND, "where the test has none".into()),
        },
        (None, _) | (_, None) => (OTHER_BINDING, "with no set or no binding".into()),
        (Some(set @ 1..), _) if pipeline.descriptors.iter().all(|it| it.set != set) => {
            ("another set", format!("in set {set}, where the test has nothing"))
        }
        (Some(set), Some(binding)) => {
            let (cause, bound) = match (pipeline.descriptor(set, binding), count) {
                (None, _) => (OTHER_BINDING, "nothing".into()),
                (Some(bound), _) if !serves(bound.kind, kind) => {
                    (OTHER_KIND, ResourceKind::Descriptor(bound.kind).to_string())
                }
                (Some(bound), Some(count)) if count as usize > bound.elements.len() => {
                    let length = bound.elements.len();
                    ("a longer array of resources", format!("{length}, not {count}"))
                }
                (Some(_), _) => return None,
            };
            let set = if set == 0 { String::new() } else { format!(" of set {set}") };
            (cause, format!("at binding {binding}{set}, where the test has {bound}"))
        }
    };
    Some(Misfit { cause, detail: format!("{kind} {place}") })
}

fn serves(bound: DescriptorKind, declared: ResourceKind) -> bool {
    matches!(declared, ResourceKind::Descriptor(kind) if bound.serves(kind))
}
