//! The given shaders of one stage.

use shakedown_syntax::{Options, Parsed, parse};
use shakedown_test_files::{Section, Stage};
use shakedown_typed_tree::{
    Builtin, BuiltinVariable, Callee, ExprKind, Modifiers, StageLayout, Storage, Unit,
};

use super::draft::Draft;
use super::ports::{self, Port};
use super::spelling::Dialect;
use crate::{Obstacle, Plain};

/// One given shader.
pub(super) struct Given<'a> {
    /// Its position in the [`Plain`].
    pub(super) index: usize,
    pub(super) section: &'a Section,
    pub(super) unit: &'a Unit,
    pub(super) parsed: Parsed,
}

/// All objects of one stage, of which one has `main`.
pub(super) struct Side<'a> {
    objects: Vec<Given<'a>>,
    pub(super) inputs: Vec<Port<'a>>,
    pub(super) outputs: Vec<Port<'a>>,
    pub(super) dialect: Dialect,
}

impl<'a> Side<'a> {
    /// None if the stage has no shader.
    pub(super) fn of(
        stage: Stage,
        plain: &'a Plain,
        units: &'a [Unit],
    ) -> Result<Option<Self>, Obstacle> {
        let given = |(index, (section, unit)): (usize, (&'a Section, &'a Unit))| {
            let options = Options {
                environment: unit.environment,
                vulkan: unit.vulkan,
                lenient: true,
                default_version: unit.version,
                ..Options::new(stage)
            };
            Given { index, section, unit, parsed: parse(&section.source, &options) }
        };
        let all = plain.shaders.iter().zip(units).enumerate();
        let objects: Vec<_> = all.filter(|(_, it)| it.1.stage == stage).map(given).collect();
        if objects.is_empty() {
            return Ok(None);
        }
        let Some(main) = objects.iter().find(|it| it.unit.main.is_some()) else {
            return Err(Obstacle::new(format!("the {stage} shader has no `main`")));
        };
        let dialect = Dialect::of(main, &objects);
        let [inputs, outputs] = [Storage::In, Storage::Out].map(|it| ports::of(&objects, it));
        Ok(Some(Self { inputs: inputs?, outputs: outputs?, dialect, objects }))
    }

    /// Its shaders, to be edited.
    pub(super) fn drafts(&self) -> Vec<Draft<'_>> {
        self.objects.iter().map(Draft::of).collect()
    }

    /// The layout that any of the objects gives a geometry shader.
    pub(super) fn layout(&self) -> StageLayout {
        let all = || self.objects.iter().map(|it| it.unit.layout);
        StageLayout {
            input_primitive: all().find_map(|it| it.input_primitive),
            output_primitive: all().find_map(|it| it.output_primitive),
            max_vertices: all().find_map(|it| it.max_vertices),
            invocations: all().find_map(|it| it.invocations),
            ..StageLayout::default()
        }
    }

    pub(super) fn reads(&self, builtin: BuiltinVariable) -> bool {
        self.inputs.iter().any(|it| it.variable.builtin == Some(builtin) && it.is_used())
    }

    pub(super) fn writes(&self, builtin: BuiltinVariable) -> bool {
        self.written().any(|it| it.variable.builtin == Some(builtin))
    }

    /// The outputs that some statement writes.
    pub(super) fn written(&self) -> impl Iterator<Item = &Port<'a>> {
        self.outputs.iter().filter(|it| it.modifiers.contains(Modifiers::WRITTEN))
    }

    pub(super) fn calls(&self, is_one: impl Fn(Builtin) -> bool) -> bool {
        self.objects.iter().flat_map(|it| it.unit.exprs.iter()).any(|(_, expr)| {
            matches!(expr.kind, ExprKind::Call { callee: Callee::Builtin(it), .. } if is_one(it))
        })
    }

    pub(super) fn stage(&self) -> Stage {
        self.objects[0].unit.stage
    }

    /// Whether it reads the number of its vertex, which often indexes an array of three or four.
    pub(super) fn counts_vertices(&self) -> bool {
        self.reads(BuiltinVariable::VertexId) || self.reads(BuiltinVariable::VertexIndex)
    }

    /// Whether it reads `gl_PointCoord` in a context that defines it only for point sprites, which
    /// no script can enable.
    pub(super) fn lacks_point_coordinates(&self) -> bool {
        self.reads(BuiltinVariable::PointCoord) && self.dialect.is_desktop_opengl()
    }

    /// How many clip distances it writes, or as a fragment shader reads.
    pub(super) fn clip_planes(&self) -> u32 {
        let read = self.inputs.iter().filter(|it| it.is_used());
        let mut ports = read.chain(self.written());
        let port = ports.find(|it| it.variable.builtin == Some(BuiltinVariable::ClipDistance));
        port.map_or(0, |it| it.leaves.len() as u32)
    }
}
