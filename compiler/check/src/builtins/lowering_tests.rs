//! Every overload, in every version and stage that has it, checks and lowers to valid IR.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use shakedown_lower::lower;
use shakedown_syntax::{
    Environment, Extension, ExtensionSet, Options, Profile, Stage, Version, VulkanVersion,
};
use shakedown_typed_tree::{Callee, DeviceFunction, Dimension, Passing, Scalar, Type, Unit};

use super::{Overload, function, function_names};
use crate::analyze;
use crate::features::Feature;

/// A version and a stage, with no extension or with all that it can have.
struct Target {
    version: Version,
    stage: Stage,
    extensions: ExtensionSet,
    environment: Environment,
}

impl Target {
    fn options(&self) -> Options<'static> {
        Options {
            environment: self.environment,
            vulkan: VulkanVersion::V1_3,
            ..Options::new(self.stage)
        }
    }

    fn is_vulkan(&self) -> bool {
        self.environment == Environment::Vulkan
    }

    fn has(&self, feature: Feature) -> bool {
        feature.decided_by_api(self.environment).unwrap_or_else(|| {
            feature.is_in(self.version) || self.extensions.intersects(feature.extensions())
        })
    }

    /// What a shader of this stage must declare, or needs for its own functions.
    fn declarations(&self) -> &'static str {
        match self.stage {
            _ if !self.is_vulkan() => "",
            Stage::Compute | Stage::Task => "layout(local_size_x = 4) in;\n",
            Stage::Mesh => {
                "layout(local_size_x = 4) in; layout(points, max_vertices = 1, max_primitives = 1) out;\n"
            }
            Stage::RayGeneration | Stage::ClosestHit | Stage::Miss | Stage::Callable => {
                "layout(location = 1) callableDataEXT int data;\n"
            }
            _ => "",
        }
    }

    fn source(&self, declarations: &str) -> String {
        let mut source = match (self.version.number, self.version.profile) {
            (number @ 300.., Profile::Es) => format!("#version {number} es\n"),
            (number @ 150.., Profile::Compatibility) => {
                format!("#version {number} compatibility\n")
            }
            (number, _) => format!("#version {number}\n"),
        };
        for extension in self.extensions.iter() {
            writeln!(source, "#extension {extension} : enable").unwrap();
        }
        if self.stage.has_work_groups() && self.has(Feature::ComputeDerivatives) {
            source += "layout(derivative_group_linearKHR) in;\n";
        }
        source
            + if self.version.is_es() { "precision highp float;\n" } else { "" }
            + self.declarations()
            + declarations
    }

    fn accepts(&self, declarations: &str) -> bool {
        !analyze(&self.source(declarations), &self.options()).1.has_errors()
    }
}

/// The declarations of one variable for each type of argument, and the calls that use them.
struct Program<'a> {
    target: &'a Target,
    /// Only for naming types.
    unit: Unit,
    /// By type and qualifiers: the name, or `None` if the target lacks the type.
    variables: FxHashMap<(Type, &'static str), Option<String>>,
    globals: String,
    calls: String,
}

impl Program<'_> {
    /// `None` if the target lacks the type.
    fn variable(&mut self, ty: Type, qualifiers: &'static str) -> Option<String> {
        if let Some(known) = self.variables.get(&(ty, qualifiers)) {
            return known.clone();
        }
        let id = self.unit.types.intern(ty);
        let (type_name, name) = (self.unit.type_name(id), format!("v{}", self.variables.len()));
        let is_precise = self.target.version.is_es() && !matches!(ty, Type::Basic(_));
        let precision = if is_precise { "highp" } else { "" };
        let mut declaration = format!("{qualifiers} {precision} {type_name} {name};\n");
        if qualifiers == "buffer" {
            declaration = format!("buffer Of_{name} {{ {type_name} {name}; }};\n");
        }
        if self.target.is_vulkan() && qualifiers.ends_with("in") {
            declaration = format!("layout(location = {}) {declaration}", self.variables.len());
        } else if self.target.is_vulkan()
            && (qualifiers == "buffer" || qualifiers.ends_with("uniform"))
        {
            declaration = format!("layout(binding = {}) {declaration}", self.variables.len());
        }
        let exists = self.target.accepts(&declaration);
        self.globals += if exists { &declaration } else { "" };
        self.variables.entry((ty, qualifiers)).or_insert(exists.then_some(name)).clone()
    }

    fn argument(&mut self, name: &str, overload: &Overload, position: usize) -> Option<String> {
        let is_constant = match overload.callee {
            Callee::Texture(_) => true,
            Callee::Device(_) => position > 0,
            _ => name.contains("Stream"),
        };
        let from_end = overload.parameters.len() - position;
        let scope_parameters = overload.properties.scope_parameters;
        match overload.parameters[position] {
            _ if from_end < scope_parameters && name == "memoryBarrier" => {
                Some(["gl_SemanticsRelease", "gl_StorageSemanticsBuffer"][from_end - 1].into())
            }
            _ if from_end < scope_parameters => Some("0".into()),
            _ if from_end == scope_parameters || name == "controlBarrier" => {
                Some("gl_ScopeSubgroup".into())
            }
            _ if from_end == 1 && overload.callee == Callee::Device(DeviceFunction::TraceRay) => {
                self.globals += "layout(location = 0) rayPayloadEXT vec4 payload;\n";
                Some("0".into())
            }
            (Type::Basic(basic), Passing::In) if is_constant => Some(format!("{basic}(1)")),
            (ty @ Type::Array { .. }, Passing::Out) | (ty @ Type::RayQuery, _) => {
                self.variable(ty, "")
            }
            (ty @ Type::Image(image), _) if image.is_subpass() => {
                self.variable(ty, "layout(input_attachment_index = 0) uniform")
            }
            (Type::Array { .. }, _) => {
                let list = "ivec2[4](ivec2(0), ivec2(1), ivec2(2), ivec2(3))";
                self.target.has(Feature::ArrayValues).then(|| list.into())
            }
            (ty, _) if position == 0 && name.starts_with("interpolate") => self.variable(ty, "in"),
            (ty, Passing::InOut) => self.variable(ty, "buffer"),
            (ty @ Type::Basic(_), _) => self.variable(ty, ""),
            (ty @ Type::Image(image), _) => match image.scalar {
                Scalar::INT => self.variable(ty, "layout(r32i) uniform"),
                Scalar::UINT => self.variable(ty, "layout(r32ui) uniform"),
                Scalar::FLOAT => self.variable(ty, "layout(r32f) uniform"),
                Scalar::INT64 => self.variable(ty, "layout(r64i) uniform"),
                Scalar::UINT64 => self.variable(ty, "layout(r64ui) uniform"),
                other => panic!("no image has texels of {}", other.name()),
            },
            (ty @ Type::AtomicCounter, _) => self.variable(ty, "layout(binding = 0) uniform"),
            (ty, _) => self.variable(ty, "uniform"),
        }
    }

    /// Whether the target has the types that a call needs.
    fn call(&mut self, name: &str, overload: &Overload) -> Option<()> {
        let positions = 0..overload.parameters.len();
        let arguments: Option<Vec<_>> =
            positions.map(|position| self.argument(name, overload, position)).collect();
        let target = match overload.result {
            Type::Void => String::new(),
            result => self.variable(result, "")? + " = ",
        };
        let is_last = matches!(overload.callee, Callee::Device(it) if it.ends_invocation());
        let guard = if is_last { "if (gl_LocalInvocationIndex == 0) " } else { "" };
        writeln!(self.calls, "{guard}{target}{name}({});", arguments?.join(", ")).ok()
    }
}

/// Calls every overload that `target` has and that has not been called, and notes which those are.
fn lower_all(target: &Target, was_called: &mut [bool]) {
    let mut program = Program {
        target,
        unit: Unit::new(target.version, target.stage, target.environment, Default::default()),
        variables: FxHashMap::default(),
        globals: String::new(),
        calls: String::new(),
    };
    for ((name, overload), was_called) in all_overloads().zip(was_called) {
        if !*was_called
            && overload.features().all(|it| target.has(it))
            && overload.properties.stages.contains(target.stage)
        {
            *was_called = program.call(name, overload).is_some();
        }
    }
    let source = target.source(&format!("{}void main() {{\n{}}}", program.globals, program.calls));
    let (unit, diagnostics) = analyze(&source, &target.options());
    let place = format!("{} {}", target.version, target.stage);
    assert!(!diagnostics.has_errors(), "{}", diagnostics.render(&place, &source));
    shakedown_ir::validate(&lower(&unit)).expect(&place);
}

fn all_overloads() -> impl Iterator<Item = (&'static str, &'static Overload)> {
    function_names().flat_map(|name| function(name).unwrap().iter().map(move |it| (name, it)))
}

#[test]
fn every_overload_lowers_wherever_it_is_available() {
    let desktop = Version::DESKTOP_NUMBERS.into_iter().map(Version::desktop);
    let compatibility = Version { number: 460, profile: Profile::Compatibility };
    let mut is_anywhere = vec![false; all_overloads().count()];
    let versions = desktop.chain(Version::ES_NUMBERS.map(Version::es)).chain([compatibility]);
    let opengl = versions.map(|version| (version, Environment::OpenGl));
    for (version, environment) in opengl.chain([(Version::desktop(460), Environment::Vulkan)]) {
        for stage in Stage::ALL {
            let mut was_called = vec![false; is_anywhere.len()];
            let mut all = Extension::ALL.to_vec();
            all.retain(|it| {
                it.is_available_in(version)
                    && (environment == Environment::Vulkan || !it.needs_vulkan())
            });
            for extensions in [ExtensionSet::EMPTY, ExtensionSet::of(&all)] {
                let target = Target { version, stage, extensions, environment };
                if target.accepts("void main() {}") {
                    lower_all(&target, &mut was_called);
                }
            }
            is_anywhere.iter_mut().zip(was_called).for_each(|(anywhere, here)| *anywhere |= here);
        }
    }
    for ((name, overload), is_anywhere) in all_overloads().zip(is_anywhere) {
        // The tables do not know that Vulkan has no rectangles for its extensions to work on.
        let is_rectangle = matches!(overload.parameters.first(),
            Some((Type::Sampler(it) | Type::Image(it) | Type::Texture(it), _)) if it.dimension == Dimension::Rectangle);
        let needs_vulkan = !overload.further.is_empty() || name.starts_with("sparse");
        assert!(
            is_anywhere || (is_rectangle && needs_vulkan),
            "no target has {name}{:?}",
            overload.parameters
        );
    }
}
