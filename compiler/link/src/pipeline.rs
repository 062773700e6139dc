//! Which stages and versions may form a program.

use shakedown_ir::{Shader, Stage, Version};
use smallvec::SmallVec;

use crate::LinkError;

/// A stage, another that it needs unless the program is separable, and whether only in GLSL ES.
const COMPANIONS: [(Stage, Stage, bool); 8] = [
    (Stage::Task, Stage::Mesh, false),
    (Stage::TessControl, Stage::Vertex, false),
    (Stage::TessEvaluation, Stage::Vertex, false),
    (Stage::Geometry, Stage::Vertex, false),
    (Stage::Vertex, Stage::Fragment, true),
    (Stage::Fragment, Stage::Vertex, true),
    (Stage::TessControl, Stage::TessEvaluation, true),
    (Stage::TessEvaluation, Stage::TessControl, true),
];

/// Sorts stages into pipeline order.
pub(crate) fn position(stage: Stage) -> (bool, u8) {
    (!matches!(stage, Stage::Task | Stage::Mesh), stage as u8)
}

/// Whether one pipeline can have both stages, of which `first` comes first.
fn can_precede(first: Stage, second: Stage) -> bool {
    match first {
        Stage::Task | Stage::Mesh => matches!(second, Stage::Mesh | Stage::Fragment),
        _ => first.is_ray_tracing() == second.is_ray_tracing(),
    }
}

/// The version whose rules hold between stages: the newest of any object.
pub(crate) fn version(objects: &[&Shader]) -> Result<Version, LinkError> {
    let versions = || objects.iter().map(|object| object.version);
    let newest = versions().max_by_key(|version| version.number).ok_or(LinkError::NoObjects)?;
    if objects.iter().any(|object| object.environment != objects[0].environment) {
        return Err(LinkError::MixedEnvironments);
    }
    if objects.iter().any(|object| object.vulkan != objects[0].vulkan) {
        return Err(LinkError::MixedVulkanVersions);
    }
    if versions().any(|version| version.es != newest.es) {
        return Err(LinkError::EsWithDesktop);
    }
    match versions().find(|&version| version.es && version != newest) {
        Some(older) => Err(LinkError::EsVersions(older.number, newest.number)),
        None => Ok(newest),
    }
}

/// The objects of each stage that has any, in pipeline order.
pub(crate) fn group<'a>(
    objects: &[&'a Shader],
    version: Version,
    separable: bool,
) -> Result<SmallVec<[SmallVec<[&'a Shader; 2]>; 2]>, LinkError> {
    let of_stage = |stage| objects.iter().copied().filter(move |object| object.stage == stage);
    let has = |stage| of_stage(stage).next().is_some();
    let present = Stage::ALL.iter().filter(|&&stage| has(stage));
    let mut groups: SmallVec<[SmallVec<[_; 2]>; 2]> =
        present.map(|&it| of_stage(it).collect()).collect();
    groups.sort_by_key(|group| position(group[0].stage));
    if has(Stage::Compute) && groups.len() > 1 {
        return Err(LinkError::ComputeWithOtherStages);
    }
    let mut neighbours = groups.array_windows().map(|[a, b]| (a[0].stage, b[0].stage));
    if let Some((first, second)) = neighbours.find(|&(a, b)| !can_precede(a, b)) {
        return Err(LinkError::DifferentPipelines(first, second));
    }
    if version.es && groups.iter().any(|group| group.len() > 1) {
        return Err(LinkError::SeveralEsObjects);
    }
    for (stage, needed, only_es) in COMPANIONS {
        let is_met = || has(needed) || (needed == Stage::Vertex && has(Stage::Mesh));
        if !separable && (version.es || !only_es) && has(stage) && !is_met() {
            return Err(LinkError::MissingStage { stage, needed });
        }
    }
    Ok(groups)
}
