//! The features of what lies around the shaders: their interfaces, and how a script links and draws.

use shakedown_test_files::{
    Capability, Command, Directive, Draw, Requirement, Setting, ShaderTest, Stage,
};
use shakedown_typed_tree::{Interpolation, Modifiers, Qualifiers, Storage, Type, Unit, Variable};

use super::Features;

/// What every program that draws has, or every geometry shader.
const SCAFFOLD: [&str; 9] = [
    "EmitVertex()",
    "EndPrimitive()",
    "fragment shader",
    "gl_FragColor",
    "gl_FragData",
    "gl_PointSize",
    "gl_Position",
    "gl_in",
    "vertex shader",
];
const MODIFIERS: [(Modifiers, &str); 4] = [
    (Modifiers::CENTROID, "centroid"),
    (Modifiers::INVARIANT, "invariant"),
    (Modifiers::PATCH, "patch"),
    (Modifiers::SAMPLE, "sample"),
];

pub(super) fn draws(test: &ShaderTest) -> bool {
    test.script.iter().any(|step| matches!(step.command, Command::Draw(_)))
}

impl Features {
    /// Comes after the shaders, and takes away what they have only in order to draw. So a bug that
    /// needs no particular stage has the features that it has in a compute shader.
    pub(super) fn add_script(&mut self, test: &ShaderTest) {
        self.0.retain(|name| !(SCAFFOLD.contains(&name.as_str()) && draws(test)));
        // Vulkan has no varying without one.
        self.0.retain(|name| !(name == "location" && test.pipeline.is_some()));
        self.add_if(test.requirements.contains(&Requirement::Separable), "separable");
        for step in &test.script {
            self.add(match &step.command {
                Command::Directive(Directive::Bind { .. }) => "bound location",
                Command::BindFramebuffer { units, .. } if units.len() > 1 => "several outputs",
                Command::Set(Setting::Enable(Capability::DepthTest, true)) => "depth test",
                Command::Set(Setting::EnableClipPlane(_, true)) => "clip plane",
                Command::Draw(Draw::Rect { instances, .. } | Draw::Arrays { instances, .. })
                    if *instances > 1 =>
                {
                    "instances"
                }
                _ => continue,
            });
        }
    }

    /// For an input or an output. In a test that `draws`, only those between stages are varyings.
    pub(super) fn add_port(&mut self, unit: &Unit, variable: &Variable, draws: bool) {
        self.add_port_qualifiers(&variable.qualifiers);
        match (unit.stage, variable.storage) {
            (Stage::Vertex, Storage::In) if draws => {
                let is_position = variable.name.is_some_and(|it| unit.name(it) == "piglit_vertex");
                return self.add_if(!is_position, "attribute");
            }
            (Stage::Fragment, Storage::Out) if draws => return,
            _ => self.add("varying"),
        }
        let is_per_vertex = match unit.stage {
            Stage::Geometry | Stage::TessEvaluation => variable.storage == Storage::In,
            stage => stage == Stage::TessControl,
        } && !variable.qualifiers.modifiers.contains(Modifiers::PATCH);
        let ty = match unit[variable.ty] {
            Type::Array { element, .. } if is_per_vertex => element,
            _ => variable.ty,
        };
        self.add_if(matches!(unit[ty], Type::Array { .. }), "varying array");
        if let Type::Struct(id) = unit[unit.types.innermost(ty)] {
            self.add(if unit[id].is_block { "varying block" } else { "varying struct" });
            unit[id].fields.iter().for_each(|field| self.add_port_qualifiers(&field.qualifiers));
        }
    }

    fn add_port_qualifiers(&mut self, qualifiers: &Qualifiers) {
        let Qualifiers { interpolation, modifiers, layout, .. } = *qualifiers;
        self.add_if(interpolation == Some(Interpolation::Flat), "flat");
        self.add_if(interpolation == Some(Interpolation::NoPerspective), "noperspective");
        self.add_if(layout.location.is_some(), "location");
        self.add_if(layout.component.is_some(), "component");
        MODIFIERS.iter().for_each(|&(flag, name)| self.add_if(modifiers.contains(flag), name));
    }
}
