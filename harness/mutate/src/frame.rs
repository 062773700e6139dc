//! What all mutants of one test have in common: all but the shaders and the values of the probes.

use shakedown_glsl_edit::{AnalyzedShaders, Kind};
use shakedown_reference::{Mode, Options};
use shakedown_syntax::{Environment, Stage, Version};
use shakedown_test_files::{
    Command, Descriptor, DescriptorKind, Directive, Draw, Requirement, Section, ShaderTest,
};
use shakedown_typed_tree::{Storage, Unit};

use crate::front_end::FrontEnd;

/// Every device has room for this many uniform buffers in a stage.
const MAX_UNIFORM_BUFFERS: usize = 12;
/// A script's buffers have numbers below this.
const MAX_BUFFERS: u32 = 96;

pub(crate) struct Frame {
    pub(crate) front_end: FrontEnd,
    /// With the original's shaders and probes.
    pub(crate) test: ShaderTest,
    pub(crate) api: Environment,
    /// Every new name starts with it, and none of the original's.
    pub(crate) prefix: String,
    zero: Zero,
    /// Whether each fragment can have a run of its own at little cost.
    pub(crate) has_few_fragments: bool,
    /// Whether `gl_FragCoord` is as the language declares it.
    pub(crate) has_plain_position: bool,
}

/// Where the `int` is that is 0, though no compiler can know that.
#[derive(Clone, Copy)]
enum Zero {
    /// No command sets it, so it does no harm if a driver finds it inactive.
    Uniform,
    Block {
        binding: u32,
        buffer: u32,
    },
    /// The test has used up what a device must have.
    NoRoom,
}

impl Frame {
    pub(crate) fn new(
        front_end: FrontEnd,
        test: &ShaderTest,
        shaders: &AnalyzedShaders,
        api: Environment,
    ) -> Self {
        let mut test = test.clone();
        // What linking makes of the variables is the original's to test.
        test.script.retain(|step| match &step.command {
            Command::Directive(it) => matches!(it, Directive::Bind { .. } | Directive::Pass(_)),
            _ => true,
        });
        let mut prefix = "mut".to_owned();
        while shaders.nodes().any(|node| is_own(node.text(), &prefix)) {
            prefix.push('x');
        }
        Self {
            front_end,
            api: if test.pipeline.is_some() { Environment::Vulkan } else { api },
            prefix,
            zero: place_zero(&test, shaders),
            has_few_fragments: false,
            has_plain_position: shaders.all(Kind::Declarator).all(|it| it.text() != "gl_FragCoord"),
            test,
        }
    }

    pub(crate) fn options(&self, fuel: u64) -> Options {
        Options { fuel, mode: Mode::Judge, api: self.api }
    }

    pub(crate) fn zero_name(&self) -> String {
        format!("{}_zero", self.prefix)
    }

    /// `int` is the type as the shader has to spell it.
    pub(crate) fn zero_declaration(&self, int: &str) -> Option<String> {
        let (name, prefix) = (self.zero_name(), &self.prefix);
        match self.zero {
            Zero::Uniform => Some(format!("uniform {int} {name};")),
            Zero::Block { binding, .. } => Some(format!(
                "layout(std140, set = 0, binding = {binding}) uniform {prefix}_Zero {{ {int} {name}; }};"
            )),
            Zero::NoRoom => None,
        }
    }

    /// A runner brings such a shader itself.
    pub(crate) fn is_passthrough(&self, object: usize) -> bool {
        let is = |other: Section| other.source == self.test.shaders[object].source;
        is(Section::passthrough()) || is(Section::vulkan_passthrough())
    }

    pub(crate) fn clears(&self) -> bool {
        self.test.script.iter().any(|step| step.command == Command::Clear)
    }

    /// With a rectangle, a runner may number the vertices as it likes.
    pub(crate) fn numbers_vertices(&self) -> bool {
        self.test.script.iter().all(|step| match step.command {
            Command::Draw(draw) => matches!(draw, Draw::Arrays { .. }),
            _ => true,
        })
    }

    /// The test with these shaders and what they need, and the original's probes.
    pub(crate) fn test_of(&self, texts: impl Iterator<Item = String>) -> ShaderTest {
        let mut test = self.test.clone();
        for (section, text) in test.shaders.iter_mut().zip(texts) {
            *section = Section::new(section.stage, text);
        }
        test.script.iter_mut().for_each(|step| step.line = 0);
        if let (Zero::Block { binding, buffer }, Some(pipeline)) = (self.zero, &mut test.pipeline)
            && test.shaders.iter().any(|it| it.source.contains(&self.zero_name()))
        {
            let (kind, elements) = (DescriptorKind::UniformBuffer, vec![buffer]);
            pipeline.descriptors.push(Descriptor {
                set: 0,
                binding,
                kind,
                elements,
                sampler: None,
            });
            test.script.insert(0, Command::CreateBuffer { binding: buffer, size: 16 }.into());
        }
        // Only from OpenGL ES 3.0 on does every fragment stage have `highp`.
        let needs_highp = |it: &Section| it.stage == Stage::Fragment && it.source.contains("highp");
        if test.glsl_version() == Some(Version::es(100)) && test.shaders.iter().any(needs_highp) {
            test.requirements
                .retain(|it| !matches!(it, Requirement::Context(text) if text.ends_with("2.0")));
            if !test.requirements.iter().any(|it| matches!(it, Requirement::Context(_))) {
                test.requirements.insert(0, Requirement::Context("ES >= 3.0".into()));
            }
        }
        test
    }

    /// Makes a test of [`Self::test_of`] one to hand out.
    pub(crate) fn restore_passthrough(&self, test: &mut ShaderTest) {
        for (object, section) in test.shaders.iter_mut().enumerate() {
            if self.is_passthrough(object) {
                section.clone_from(&self.test.shaders[object]);
            }
        }
    }
}

/// Whether a mutation with this prefix could make up `name`.
pub(crate) fn is_own(name: &str, prefix: &str) -> bool {
    name.strip_prefix(prefix)
        .is_some_and(|rest| rest.starts_with(|c: char| c == '_' || c.is_ascii_digit()))
}

fn place_zero(test: &ShaderTest, shaders: &AnalyzedShaders) -> Zero {
    let Some(pipeline) = &test.pipeline else { return Zero::Uniform };
    let declared = |unit: &Unit, binding| {
        unit.globals.iter().map(|&id| &unit[id]).any(|it| {
            let layout = it.qualifiers.layout;
            matches!(it.storage, Storage::Uniform | Storage::Buffer)
                && (layout.set.unwrap_or(0), layout.binding.unwrap_or(0)) == (0, binding)
        })
    };
    let is_free = |&binding: &u32| {
        pipeline.descriptor(0, binding).is_none()
            && !shaders.units().any(|it| declared(it, binding))
    };
    let is_unused = |&buffer: &u32| {
        let creates = |it: &Command| matches!(*it, Command::CreateBuffer { binding, .. } if binding == buffer);
        !test.script.iter().any(|step| creates(&step.command))
    };
    let uniform = pipeline.descriptors.iter().filter(|it| it.kind == DescriptorKind::UniformBuffer);
    let has_room = uniform.map(|it| it.elements.len()).sum::<usize>() < MAX_UNIFORM_BUFFERS;
    match ((0..).find(is_free), (0..MAX_BUFFERS).find(is_unused)) {
        (Some(binding), Some(buffer)) if has_room => Zero::Block { binding, buffer },
        _ => Zero::NoRoom,
    }
}
