//! A test with the modules that are to run it, and all that they need of a device.

use shakedown_test_files::{
    Command, DeviceNeed, Draw, Module, Pipeline, PolygonMode, Setting, ShaderTest, Stage, Stop,
    Subgroups, TextureTarget, Topology, Wrap,
};
use spirv::ExecutionMode;

use super::features::{self, Names};
use super::module::Demands;
use super::{STAGES, bad_script, fit, graphics};

/// It knows no device.
pub struct VulkanProgram<'a> {
    pub(super) test: &'a ShaderTest,
    pub(super) pipeline: &'a Pipeline,
    pub(super) stages: Vec<(&'a Module, Demands)>,
    /// The pipeline's, unless others are tried.
    pub(super) subgroups: Option<Subgroups>,
}

impl<'a> VulkanProgram<'a> {
    /// `modules` take the place of the test's shaders, and must be valid. An error is a module that
    /// the script does not fit, or something that no device is given.
    pub fn new(test: &'a ShaderTest, modules: &'a [Module]) -> Result<Self, Stop> {
        let Some(pipeline) = &test.pipeline else {
            return Err(Stop::Unsupported("a test for OpenGL, on Vulkan".into()));
        };
        let stage_of = |module: &'a Module| {
            if !STAGES.iter().any(|it| it.0 == module.stage) {
                return Err(Stop::Unsupported(format!("the {} stage", module.stage.name())));
            }
            let demands = Demands::of(module, pipeline)?;
            fit::check_descriptors(&demands, pipeline)?;
            Ok((module, demands))
        };
        let stages = modules.iter().map(stage_of).collect::<Result<_, _>>()?;
        let program = Self { test, pipeline, stages, subgroups: pipeline.subgroups };
        let count = |stage| modules.iter().filter(|it| it.stage == stage).count();
        if !matches!(STAGES.map(|it| count(it.0)), [1, 0 | 1, 0 | 1, 0] | [0, 0, 0, 1]) {
            let why = "a pipeline has a compute or a vertex shader, and at most one of each stage";
            return Err(bad_script(why.into()));
        }
        if let Some((subgroups, compute)) = pipeline.subgroups.zip(program.stage(Stage::Compute)) {
            fit::check_subgroups(subgroups, compute)?;
        }
        program.neighbours().try_for_each(|[before, stage]| fit::check_inputs(before, stage))?;
        Ok(program)
    }

    /// Requires subgroups of this size, if it is a compute shader whose test states none, and
    /// which can have it. Returns whether it did.
    pub fn try_subgroup_size(&mut self, size: u32) -> bool {
        let Some(compute) = self.stage(Stage::Compute) else { return false };
        let is_full = self.subgroups.is_some_and(|it| it.is_full);
        let subgroups = Subgroups { size: Some(size), is_full };
        let fits = self.pipeline.subgroup_size().is_none()
            && fit::check_subgroups(subgroups, compute).is_ok();
        if fits {
            self.subgroups = Some(subgroups);
        }
        fits
    }

    /// What a script must ask of Amber for these modules, whatever this one does ask.
    pub fn needs(&self) -> Vec<DeviceNeed> {
        features::to_amber(&self.derived_needs())
    }

    /// Whether a result may depend on the size of a subgroup.
    pub fn uses_subgroups(&self) -> bool {
        self.stages
            .iter()
            .any(|(module, it)| it.needs.contains(&features::subgroups_in(module.stage)))
    }

    pub(super) fn stage(&self, stage: Stage) -> Option<&Demands> {
        self.stages.iter().find(|it| it.0.stage == stage).map(|it| &it.1)
    }

    /// Each two stages of which the first feeds the second.
    fn neighbours(&self) -> impl Iterator<Item = [&Demands; 2]> {
        let stages = || STAGES.iter().filter_map(|it| self.stage(it.0));
        stages().zip(stages().skip(1)).map(Into::into)
    }

    fn commands(&self) -> impl Iterator<Item = &Command> {
        self.test.script.iter().map(|step| &step.command)
    }

    /// The bytes of the range of push constants.
    pub(super) fn push_constant_size(&self) -> u32 {
        let made = self.commands().filter_map(|command| match *command {
            Command::CreateBuffer { binding, size } => {
                Some(size).filter(|_| self.pipeline.push_constants == Some(binding))
            }
            _ => None,
        });
        let declared = self.stages.iter().filter_map(|it| it.1.push_constants);
        let size = made.chain(declared).max().unwrap_or(0);
        size.checked_next_multiple_of(4).unwrap_or(u32::MAX)
    }

    /// Those of the modules and the commands, and those that the script lists.
    pub(super) fn all_needs(&self) -> Names {
        let mut needs = self.derived_needs();
        needs.extend(self.pipeline.needs.iter().map(|it| features::from_amber(it).into()));
        needs
    }

    fn derived_needs(&self) -> Names {
        let mut needs: Vec<&str> = Vec::new();
        for command in self.commands() {
            needs.extend(match command {
                Command::WriteAddress { .. } => Some("bufferDeviceAddress"),
                Command::CreateTexture { texture, .. } => {
                    (texture.target == TextureTarget::CubeArray).then_some("imageCubeArray")
                }
                Command::Set(Setting::PolygonMode(mode)) => {
                    (*mode != PolygonMode::Fill).then_some("fillModeNonSolid")
                }
                &Command::Draw(Draw::Arrays { topology, .. }) => self.need_to_draw(topology),
                _ => None,
            });
        }
        if let Some(geometry) = self.stage(Stage::Geometry) {
            needs.push("geometryShader");
            // With no capability for a size, its points have the size 1.
            if geometry.needs.contains("shaderTessellationAndGeometryPointSize") {
                needs.extend(
                    geometry.mode(ExecutionMode::OutputPoints).map(|_| for_points(geometry)),
                );
            }
        }
        if self.neighbours().any(|[before, stage]| fit::shortens_vector(before, stage)) {
            needs.push("maintenance4");
        }
        if let (Some(subgroups), Some(_)) = (self.subgroups, self.stage(Stage::Compute)) {
            needs.extend(subgroups.size.map(|_| "subgroupSizeControl"));
            needs.extend(subgroups.is_full.then_some("computeFullSubgroups"));
        }
        if self.pipeline.samplers.iter().any(|it| it.wrap.contains(&Wrap::MirrorClampToEdge)) {
            needs.push("VK_KHR_sampler_mirror_clamp_to_edge");
        }
        let of_modules = self.stages.iter().flat_map(|it| &it.1.needs).map(String::as_str);
        needs.into_iter().chain(of_modules).map(Into::into).collect()
    }

    fn need_to_draw(&self, topology: Topology) -> Option<&'static str> {
        let vertex = self.stage(Stage::Vertex).filter(|_| self.stage(Stage::Geometry).is_none())?;
        match graphics::primitive(topology)?.1 {
            ExecutionMode::InputPoints => Some(for_points(vertex)),
            ExecutionMode::InputLinesAdjacency | ExecutionMode::InputTrianglesAdjacency => {
                Some("geometryShader")
            }
            _ => None,
        }
    }
}

/// The feature that allows a size other than 1, or else no size at all.
fn for_points(last_stage: &Demands) -> &'static str {
    if last_stage.writes_point_size { "largePoints" } else { "maintenance5" }
}
