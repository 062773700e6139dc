//! What the first step of a chain is given.

use shakedown_cases::TestFile;
use shakedown_judge::blame::skip_format;
use shakedown_judge::compute_test::ComputeTest;
use shakedown_oracles::{Observer, require, require_known_commands};
use shakedown_test_files::{ShaderTest, Stage, VulkanVersion};
use shakedown_verdict::Verdict;

use super::Language;
use crate::shared::smoke_test::SmokeTest;
use crate::shared::spirv::{self, SpirvInput};

/// Extensions that a translator may lack without saying so, each with a statement that uses it.
/// SPIRV-Cross passes over an instruction that it does not know, and then misses its result.
const USES: [(&str, &str); 1] =
    [("GL_EXT_integer_dot_product", "x = dotEXT(ivec2(x), ivec2(3, 4));")];

pub(super) enum Start {
    Glsl(ComputeTest),
    Spirv(SpirvInput),
}

impl Start {
    pub(super) fn new(
        language: &Language,
        test: &TestFile,
        observer: &mut dyn Observer,
    ) -> Result<Self, Verdict> {
        if let TestFile::Shader(ShaderTest { pipeline: Some(pipeline), .. }) = test
            && pipeline
                .modules
                .iter()
                .any(|it| *language != Language::Spirv || it.entry_point != "main")
        {
            return Err(Verdict::Skip("this SPIR-V in a script, on this chain".into()));
        }
        match (language, test) {
            (Language::Spirv, _) => SpirvInput::new(test, observer).map(Self::Spirv),
            (_, TestFile::Shader(test)) => {
                require_known_commands(test)?;
                require(&test.requirements)?;
                ComputeTest::for_vulkan(test, observer).map(Self::Glsl)
            }
            _ => Err(skip_format(test)),
        }
    }

    /// The least program that shows whether a runner runs it, in the version of `like`.
    pub(super) fn trivial(language: &Language, like: &SmokeTest) -> Result<Self, Verdict> {
        let text = format!(
            "[require]\nGLSL >= 4.30\n[compute shader]\n{}\nlayout(local_size_x = 1) in;\n\
            layout(std430, binding = 0) buffer Io {{ int x; }};\nvoid main() {{ x *= 7; }}\n\
            [test]\nssbo 0 4\nssbo 0 subdata int 0 6\ncompute 1 1 1\nprobe ssbo int 0 0 == 42\n",
            like.directives().join("\n")
        );
        let test = ShaderTest::parse(&text).expect("only its directives vary");
        Self::new(language, &TestFile::Shader(test), &mut ())
    }

    /// For each extension in [`USES`] that this SPIR-V is made with, the least that uses it.
    pub(super) fn trivial_uses(&self) -> impl Iterator<Item = (&'static str, Self)> {
        let shaders = match self {
            Self::Spirv(SpirvInput { case: Some(case), .. }) => &case.test.shaders[..],
            _ => &[],
        };
        let is_named = |name| shaders.iter().any(|shader| shader.source.contains(name));
        USES.into_iter().filter(move |it| is_named(it.0)).filter_map(|(name, statement)| {
            let text = format!(
                "#!amber\nSHADER compute use GLSL TARGET_ENV {}\n#version 450\n\
                #extension {name} : require\nlayout(local_size_x = 1) in;\n\
                layout(binding = 0) buffer Io {{ int x; }};\nvoid main() {{ {statement} }}\nEND\n\
                BUFFER io DATA_TYPE int32 DATA 6 END\nPIPELINE compute pipeline\nATTACH use\n\
                BIND BUFFER io AS storage DESCRIPTOR_SET 0 BINDING 0\nEND\nRUN pipeline 1 1 1\n",
                self.version().name()
            );
            let test = TestFile::Shader(ShaderTest::parse_amber(&text).ok()?);
            Some((name, Self::new(&Language::Spirv, &test, &mut ()).ok()?))
        })
    }

    /// The contents of the first step's input, for each stage.
    pub(super) fn program(&self) -> Vec<(Stage, Vec<u8>)> {
        match self {
            Self::Glsl(case) => {
                case.test.shaders.iter().map(|it| (it.stage, it.source.clone().into())).collect()
            }
            Self::Spirv(input) => {
                input.modules.iter().map(|it| (it.stage, spirv::bytes(&it.words))).collect()
            }
        }
    }

    pub(super) fn version(&self) -> VulkanVersion {
        self.case().map_or(VulkanVersion::V1_0, ComputeTest::version)
    }

    /// What every program made of it must pass; `None` if they can only be validated.
    pub(super) fn case(&self) -> Option<&ComputeTest> {
        match self {
            Self::Glsl(case) => Some(case),
            Self::Spirv(input) => input.case.as_ref(),
        }
    }
}
