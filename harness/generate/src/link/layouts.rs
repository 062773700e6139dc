//! The layouts of whole stages, which any of their objects may declare.

use super::draft::{Draft, Stage};

/// One setting of a stage.
struct Setting {
    stage: Stage,
    direction: &'static str,
    is_required: bool,
    /// No two of them agree.
    values: &'static [&'static str],
}

const fn required(stage: Stage, direction: &'static str, values: &'static [&str]) -> Setting {
    Setting { stage, direction, is_required: true, values }
}

const fn optional(stage: Stage, direction: &'static str, values: &'static [&str]) -> Setting {
    Setting { is_required: false, ..required(stage, direction, values) }
}

const SETTINGS: &[Setting] = &[
    // The patch size is one more than the index.
    required(Stage::TessControl, "out", &["vertices = 1", "vertices = 2", "vertices = 3"]),
    required(Stage::TessEvaluation, "in", &["triangles", "quads", "isolines"]),
    optional(Stage::TessEvaluation, "in", &["equal_spacing", "fractional_odd_spacing"]),
    optional(Stage::TessEvaluation, "in", &["ccw", "cw"]),
    required(Stage::Geometry, "in", &["points", "lines", "triangles", "triangles_adjacency"]),
    required(Stage::Geometry, "out", &["points", "line_strip", "triangle_strip"]),
    required(Stage::Geometry, "out", &["max_vertices = 1", "max_vertices = 4"]),
    optional(Stage::Geometry, "in", &["invocations = 1", "invocations = 2"]),
    required(Stage::Compute, "in", &["local_size_x = 1", "local_size_x = 2", "local_size_y = 2"]),
];

/// A setting with its value.
pub(super) struct Layout {
    setting: &'static Setting,
    value: usize,
    is_declared: bool,
}

impl Setting {
    fn declaration(&self, value: usize) -> String {
        format!("layout({}) {};", self.values[value % self.values.len()], self.direction)
    }
}

impl Draft<'_, '_> {
    pub(super) fn choose_layouts(&mut self) {
        for setting in SETTINGS.iter().filter(|setting| self.stages.contains(&setting.stage)) {
            let value = self.choices.below(setting.values.len() as u32) as usize;
            let is_declared = setting.is_required || self.choices.one_in(2);
            self.layouts.push(Layout { setting, value, is_declared });
        }
    }

    /// The vertices in a patch that the tessellation control stage writes.
    pub(super) fn patch_size(&self) -> usize {
        let layout = self.layouts.iter().find(|layout| layout.setting.stage == Stage::TessControl);
        layout.expect("only that stage asks").value + 1
    }

    pub(super) fn declare_layouts(&mut self) {
        for Layout { setting, value, is_declared } in std::mem::take(&mut self.layouts) {
            if is_declared {
                for object in self.several(Some(setting.stage), 1) {
                    self.declare(object, setting.declaration(value));
                }
            }
        }
    }

    pub(super) fn remove_layout(&mut self) {
        let mut needed: Vec<_> =
            self.layouts.iter_mut().filter(|layout| layout.setting.is_required).collect();
        let index = self.choices.below(needed.len() as u32) as usize;
        needed[index].is_declared = false;
    }

    pub(super) fn contradict_layout(&mut self) {
        let index = self.choices.below(self.layouts.len() as u32) as usize;
        let Layout { setting, value, is_declared } = &mut self.layouts[index];
        *is_declared = true;
        let (stage, contradiction) = (setting.stage, setting.declaration(*value + 1));
        self.loner(stage, &contradiction);
    }

    /// No primitive has five vertices.
    pub(super) fn contradict_primitive(&mut self) {
        let declaration = format!("in float {}[5];", self.name("v"));
        self.loner(Stage::Geometry, &declaration);
    }
}
