//! The least valid inputs. A tool that refuses one is not judging what it is given.

use shakedown_judge::piglit;
use shakedown_syntax::Profile;
use shakedown_test_files::{Requirement, Section, ShaderTest, Stage, Version};

/// What the files that hold them are called.
pub(crate) const STEM: &str = "trivial";

/// A compute shader that does nothing, in SPIR-V 1.0. It owes nothing to Shakedown's back end.
#[rustfmt::skip]
pub(crate) const MODULE: [u32; 35] = [
    0x0723_0203, 0x1_0000, 0, 5, 0,
    0x2_0011, 1,                                     // OpCapability Shader
    0x3_000e, 0, 1,                                  // OpMemoryModel Logical GLSL450
    0x5_000f, 5, 1, u32::from_le_bytes(*b"main"), 0, // OpEntryPoint GLCompute %1 "main"
    0x6_0010, 1, 17, 1, 1, 1,                        // OpExecutionMode %1 LocalSize 1 1 1
    0x2_0013, 2,                                     // %2 = OpTypeVoid
    0x3_0021, 3, 2,                                  // %3 = OpTypeFunction %2
    0x5_0036, 2, 1, 0, 3,                            // %1 = OpFunction %2 None %3
    0x2_00f8, 4,                                     // %4 = OpLabel
    0x1_00fd,                                        // OpReturn
    0x1_0038,                                        // OpFunctionEnd
];

/// What a test asks of a tool. An AmberScript names its extensions of GLSL only in its shaders.
pub(crate) fn requirements(test: &ShaderTest) -> Vec<Requirement> {
    if test.pipeline.is_none() {
        return test.requirements.clone();
    }
    let lines = test.shaders.iter().flat_map(|shader| shader.source.lines());
    let named =
        lines.filter_map(|line| line.trim_start().strip_prefix("#extension")?.split_once(':'));
    named
        .map(|(name, _)| Requirement::Extension { name: name.trim().into(), present: true })
        .collect()
}

/// A program with one empty shader for each of its stages.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SmokeTest {
    stages: Vec<Stage>,
    version: Version,
    extensions: Vec<String>,
}

impl SmokeTest {
    /// The stages of `shaders`, in the version of the first, or else the next that has them all.
    /// It has those of the required extensions that they name.
    pub(crate) fn like(
        shaders: &[Section],
        default: Option<Version>,
        requirements: &[Requirement],
    ) -> Self {
        let mut stages = Stage::ALL.to_vec();
        stages.retain(|&stage| shaders.iter().any(|shader| shader.stage == stage));
        let stated =
            shaders.first().and_then(|it| stated_version(&piglit::with_version(it, default)));
        let stated = stated.unwrap_or(Version::desktop(110));
        let number = stages.iter().map(|&it| since(it, stated)).fold(stated.number, u16::max);
        let version = match stated.profile {
            Profile::Compatibility if stated.number < 150 => Version::desktop(number),
            _ => Version { number, ..stated },
        };
        let is_named = |name: &str| shaders.iter().any(|shader| shader.source.contains(name));
        let extensions = requirements.iter().filter_map(|requirement| match requirement {
            Requirement::Extension { name, present: true } if is_named(name) => Some(name.clone()),
            _ => None,
        });
        Self { stages, version, extensions: extensions.collect() }
    }

    /// A tool that takes any program of these stages is likely to take one of these.
    pub(crate) fn all(choices: &[&[Stage]]) -> impl Iterator<Item = Self> {
        let desktop = [330, 450, 460, 430, 120].map(Version::desktop);
        let versions = desktop.into_iter().chain([310, 300, 100].map(Version::es));
        versions.flat_map(move |version| {
            let exist =
                move |it: &&&[Stage]| it.iter().all(|&it| since(it, version) <= version.number);
            choices.iter().filter(exist).map(move |stages| Self {
                stages: stages.to_vec(),
                version,
                extensions: Vec::new(),
            })
        })
    }

    pub(crate) fn directives(&self) -> Vec<String> {
        let extensions = self.extensions.iter().map(|name| format!("#extension {name} : require"));
        [piglit::version_line(self.version)].into_iter().chain(extensions).collect()
    }

    pub(crate) fn shaders(&self) -> Vec<Section> {
        let head = self.directives().join("\n");
        let shader = |&stage| {
            let body = match stage {
                Stage::Vertex => "void main() { gl_Position = vec4(0.0); }",
                Stage::TessControl => "layout(vertices = 3) out;\nvoid main() {}",
                Stage::TessEvaluation => "layout(triangles) in;\nvoid main() {}",
                Stage::Geometry => {
                    "layout(triangles) in;\nlayout(points, max_vertices = 1) out;\nvoid main() {}"
                }
                _ if stage.has_work_groups() => "layout(local_size_x = 1) in;\nvoid main() {}",
                _ => "void main() {}",
            };
            Section::new(stage, format!("{head}\n{body}\n"))
        };
        self.stages.iter().map(shader).collect()
    }
}

impl std::fmt::Display for SmokeTest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let stages: Vec<_> = self.stages.iter().map(|stage| stage.name()).collect();
        let directives = self.directives().join("` and `");
        write!(f, "a trivial {} shader with `{directives}`", stages.join(" and "))
    }
}

/// The first version of the same family as `version` that has the stage.
fn since(stage: Stage, version: Version) -> u16 {
    let (desktop, es) = match stage {
        Stage::Vertex | Stage::Fragment => (110, 100),
        Stage::Geometry => (150, 320),
        Stage::TessControl | Stage::TessEvaluation => (400, 320),
        Stage::Compute => (430, 310),
        _ => (460, 320),
    };
    if version.is_es() { es } else { desktop }
}

/// It reads no further, since the shader may be invalid in any way.
fn stated_version(source: &str) -> Option<Version> {
    let rest = source.lines().find_map(|line| {
        line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("version")
    })?;
    let mut words = rest.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    match (words.next()?.parse().ok()?, words.next()) {
        (number, _) if Version::ES_NUMBERS.contains(&number) => Some(Version::es(number)),
        (number, _) if !Version::DESKTOP_NUMBERS.contains(&number) => None,
        (number, Some("compatibility")) => {
            Some(Version { number, profile: Profile::Compatibility })
        }
        (number, _) => Some(Version::desktop(number)),
    }
}

#[cfg(test)]
mod tests {
    use shakedown_syntax::{Options, Severity};

    use super::*;

    #[test]
    fn each_is_valid_whatever_it_stands_in_for() {
        let numbers = Version::DESKTOP_NUMBERS.into_iter().chain(Version::ES_NUMBERS).chain([999]);
        let lines = numbers
            .flat_map(|it| ["", "compatibility"].map(|word| format!("#version {it} {word}")));
        for (line, stage) in lines.flat_map(|it| Stage::OPENGL.map(|stage| (it.clone(), stage))) {
            let shader =
                SmokeTest::like(&[Section::new(stage, line)], None, &[]).shaders().remove(0);
            let (_, found) = shakedown_check::analyze(&shader.source, &Options::new(stage));
            assert!(found.iter().all(|it| it.severity != Severity::Error), "{}", shader.source);
        }
    }
}
