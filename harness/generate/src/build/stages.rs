//! The stages of a graphics program, and the primitives that it draws.
//!
//! The window has a few cells. In each, one triangle or three points cover the same three pixels.
//! A geometry stage makes those out of any one primitive.

use super::ends::VEC4;
use super::scope::Facts;
use super::varyings::Varying;
use super::{Builder, Frame, Mode};
use crate::ast::{ExprId, Op, Statement, Storage, VariableId};
use crate::drawing::{Drawing, Stage, StageCode};
use crate::ingredients::Ingredient;
use crate::needs::DeviceNeed;
use crate::scalar::Value;
use crate::types::Type;
use crate::version::Since;

/// The name of a primitive in a geometry stage, and its vertices.
type Primitive = (&'static str, u8);

const PRIMITIVES: [Primitive; 5] = [
    ("points", 1),
    ("lines", 2),
    ("triangles", 3),
    ("lines_adjacency", 4),
    ("triangles_adjacency", 6),
];

/// The pixels of a cell, and the directions in which its vertices lie from the first.
const CORNERS: [[u32; 2]; 3] = [[0, 0], [1, 0], [0, 1]];

/// What covers the pixels of a cell.
struct Cover {
    vertices_per_primitive: u8,
    /// In pixels: from the corner of the cell to the first vertex, and from there to the others.
    inset: f32,
    side: f32,
    /// The layout of a geometry stage that emits it, and the position of vertex `$1` from `$0`.
    layout: &'static str,
    position: &'static [&'static str],
}

const TRIANGLE: Cover = Cover {
    vertices_per_primitive: 3,
    inset: 0.0,
    side: 2.5,
    layout: "triangle_strip, max_vertices = 3",
    position: &["($0 + vec4($1 == 1, $1 == 2, 0, 0) * 0.3125) * float(1 + $1 / 2)"],
};
const POINTS: Cover = Cover {
    vertices_per_primitive: 1,
    inset: 0.5,
    side: 1.0,
    layout: "points, max_vertices = 4",
    position: &["$0 + vec4($1 == 1, $1 == 2, 0, 0) * 0.125"],
};

/// What the vertex stage has to know of the draw.
#[derive(Clone, Copy)]
struct VertexPlan {
    next: Stage,
    sets_point_size: bool,
    /// The vertices of a triangle differ only in position.
    is_even: bool,
    vertices: u8,
    instances: u8,
}

/// It differs between the four pixels of any square.
const FRAGMENT_NUMBER: &[&str] = &["int(fract($0.x * 0.25 + $0.y * 0.5) * 4.0)"];

/// It differs between all pixels that any cell covers, and is below `FRAGMENT_SLOTS`.
const FRAGMENT_SLOT: &[&str] = &["int($0.x + 2.0 * $0.y) % 13"];
const FRAGMENT_SLOTS: u8 = 13;

/// The position `$0` in instance `$1` of two, of which the first is outside the window.
const INSTANCE_POSITION: &[&str] = &["$0 + vec4(float(1 - $1) * 4.0 * $0.w, 0.0, 0.0, 0.0)"];

/// The pixel at which a cell starts. One starts at an odd place, so that it spans several quads.
fn cell_origin(cell: u8) -> [u32; 2] {
    [[2, 2], [8, 4], [5, 9]][usize::from(cell)]
}

impl Builder<'_, '_> {
    pub(super) fn graphics(&mut self) {
        let cover = if self.choices.one_in(3) { &POINTS } else { &TRIANGLE };
        let has_geometry = self.allows(Since::GEOMETRY)
            && self.permits(Ingredient::Geometry)
            && self.choices.one_in(3);
        let taken = has_geometry.then(|| self.choices.pick(&PRIMITIVES));
        let cells = self.choices.within(1..=if has_geometry { 2 } else { 3 });
        // Where nothing is `flat`, only equal values get through a triangle unblurred.
        let is_even = !has_geometry
            && cover.vertices_per_primitive == 3
            && (!self.allows(Since::IN_AND_OUT) || self.choices.one_in(2));
        let positions = self.positions(cover, cells, taken, !has_geometry && !is_even);
        let alike = if is_even { CORNERS.len() } else { 1 };
        let has_more = self.allows(Since::SEVERAL_OUTPUTS);
        // Without locations, several colours are the array `gl_FragData`.
        let has_colors =
            has_more && (self.allows(Since::END_LOCATIONS) || self.permits(Ingredient::AnyArray));
        let colors = if has_colors { self.choices.pick(&[1, 1, 1, 2, 3]) } else { 1 };
        // The textures that take several colours come without a depth buffer.
        let writes_depth =
            has_more && colors == 1 && !self.has_stores(Stage::Fragment) && self.choices.one_in(3);
        let instances =
            if self.is_vulkan() && !has_geometry && self.choices.one_in(3) { 2 } else { 1 };
        let size = self.size_limit / if has_geometry { 3 } else { 2 };

        let vertices = positions.len() as u8;
        self.begin_stage(Stage::Vertex, vertices / alike as u8);
        let (inputs, attributes) = self.declare_attributes(positions, alike);
        let next = if has_geometry { Stage::Geometry } else { Stage::Fragment };
        let vertices_per_primitive = taken.map_or(cover.vertices_per_primitive, |it| it.1);
        let sets_point_size = vertices_per_primitive == 1 && (!has_geometry || self.is_vulkan());
        let plan = VertexPlan { next, sets_point_size, is_even, vertices, instances };
        let mut varyings = self.vertex_stage(&inputs, plan, size);
        if let Some(primitive) = taken {
            self.begin_stage(Stage::Geometry, cells);
            varyings = self.geometry_stage(&varyings, primitive, cover, size);
        }
        self.begin_stage(Stage::Fragment, 4);
        self.ending = self.fragment_ending(colors, writes_depth);
        self.fragment_stage(&varyings, size * 3 / 2);

        let pixels = (0..cells).map(cell_origin);
        let pixels = pixels.flat_map(|[x, y]| CORNERS.map(|[right, up]| [x + right, y + up]));
        let pixels = pixels.collect();
        self.finish_results();
        self.program.drawing = Some(Drawing {
            vertices_per_primitive,
            attributes,
            pixels,
            colors,
            writes_depth,
            instances,
        });
    }

    /// Each vertex of a primitive that a geometry stage has `taken` is at the first corner.
    fn positions(
        &mut self,
        cover: &Cover,
        cells: u8,
        taken: Option<Primitive>,
        has_perspective: bool,
    ) -> Vec<Vec<Value>> {
        let mut positions = Vec::new();
        for origin in (0..cells).map(cell_origin) {
            let mut corners = taken.map_or(CORNERS.to_vec(), |it| vec![CORNERS[0]; it.1.into()]);
            if self.choices.one_in(2) {
                corners.reverse();
            }
            for corner in corners {
                let [x, y] = [0, 1].map(|axis| {
                    let pixels =
                        origin[axis] as f32 + cover.inset + corner[axis] as f32 * cover.side;
                    pixels * 2.0 / Drawing::WINDOW_SIZE as f32 - 1.0
                });
                let depths = if self.is_vulkan() { [0.5, 0.75, 0.375] } else { [0.0, 0.5, -0.25] };
                let z = self.choices.pick(&depths);
                let w =
                    if has_perspective { self.choices.pick(&[1.0, 1.0, 2.0, 0.5]) } else { 1.0 };
                positions.push([x, y, z, 1.0].map(|part| Value::Float(part * w)).to_vec());
            }
        }
        positions
    }

    /// Forgets all but the uniforms, and starts a checksum.
    pub(super) fn begin_stage(&mut self, stage: Stage, invocations: u8) {
        let has_storage = self.is_vulkan() || self.has_stores(stage);
        self.globals = self.visible(|id, facts| {
            facts.owner.is_none()
                && match self.program[id].storage {
                    Storage::Member { block, .. } => {
                        has_storage || !self.program.blocks[usize::from(block)].is_storage()
                    }
                    storage => storage == Storage::Uniform,
                }
        });
        (self.stores, self.stage_start) = (None, self.size());
        self.contended.clear();
        (self.stage, self.invocations, self.invocation) = (stage, invocations, None);
        (self.frame, self.mode) = (Frame::new(Type::VOID, 0, 1), Mode::Pure);
        (self.work, self.is_late, self.has_nameless_block) = (0, false, false);
        let facts = Facts { is_writable: true, ..Facts::default() };
        self.checksum = self.named_variable("hash", Type::INT, Storage::Plain, facts);
        self.program[self.checksum].initializer = Some(self.program.number(Type::INT, 1));
        self.program.precisions.keep_high(self.checksum);
        self.program.globals.push(self.checksum);
    }

    /// Declares the other globals, and starts `main`, which first observes all `inputs`. What
    /// follows may take `size` expressions. `slot` is for [`Self::begin_stores`].
    pub(super) fn begin_main(
        &mut self,
        number: ExprId,
        slot: impl FnOnce(&mut Self) -> (ExprId, u8),
        inputs: &[VariableId],
        size: u32,
    ) -> Vec<Statement> {
        let invocation = self.holding("", number, Storage::Plain, Facts::bounded(self.invocations));
        self.program[invocation].name = "id".to_owned();
        self.program.globals.push(invocation);
        self.invocation = Some(invocation);
        self.globals.extend(inputs.iter().chain([&invocation]));
        self.size_limit = self.size() + size;
        self.declare_globals();
        self.mode = Mode::Any;
        let mut body = self.number_invocation();
        if self.has_stores(self.stage) {
            let (index, count) = slot(self);
            body.push(self.begin_stores(index, count));
        }
        for &input in inputs {
            let value = self.program.name(input);
            self.digest_all(value, &mut body);
        }
        self.size_limit = self.size() + size;
        body
    }

    /// Ends `main`. It starts by observing the stage's new uniforms that the test sets: setting
    /// one that the driver has optimised away is an error.
    pub(super) fn end_stage(&mut self, body: Vec<Statement>, layouts: Option<[&'static str; 2]>) {
        self.leave(0);
        let starts = self.program.stages.last().map(|code| (code.globals.end, code.functions.end));
        let (first_global, first_function) = starts.unwrap_or_default();
        let mut uniforms = self.program.globals[first_global..].to_vec();
        uniforms.retain(|&id| !self.program[id].contents.is_empty());

        let mut start = Vec::new();
        for uniform in uniforms {
            let value = self.program.name(uniform);
            self.digest_all(value, &mut start);
        }

        self.add_main(start.into_iter().chain(body).collect());
        let expressions = self.program.expressions[self.stage_start as usize..].iter();
        let variable = |op| if let Op::Variable(id) = op { Some(id) } else { None };
        let mut mentioned: Vec<_> = expressions.filter_map(|it| variable(it.op)).collect();
        mentioned.sort_unstable();
        mentioned.dedup();
        self.program.stages.push(StageCode {
            stage: self.stage,
            globals: first_global..self.program.globals.len(),
            functions: first_function..self.program.functions.len(),
            layouts,
            mentioned,
        });
    }

    /// Declares the outputs for `next`, of which the first takes the checksum in the end.
    fn hand_on(&mut self, next: Stage) -> Vec<Varying> {
        let varyings = self.declare_outputs(next);
        let (target, value) =
            (self.program.name(varyings[0].output), self.program.name(self.checksum));
        let value = self.program.convert(value, self.program[target].ty);
        self.ending = vec![self.program.assign(None, target, value)];
        varyings
    }

    pub(super) fn builtin_name(&mut self, name: &str, ty: Type) -> ExprId {
        let variable = self.builtin_variable(name, ty, Facts::default());
        self.program.name(variable)
    }

    fn set_builtin(&mut self, name: &str, value: ExprId) -> Statement {
        let target = self.builtin_name(name, self.program[value].ty);
        Statement::Expression(self.program.assign(None, target, value))
    }

    fn set_point_size(&mut self) -> Statement {
        if self.stage == Stage::Geometry {
            self.program.need(DeviceNeed::Feature("shaderTessellationAndGeometryPointSize"));
        }
        let one = self.program.literal(Value::Float(1.0));
        self.set_builtin("gl_PointSize", one)
    }

    fn vertex_stage(
        &mut self,
        inputs: &[VariableId],
        VertexPlan { next, sets_point_size, is_even, vertices, instances }: VertexPlan,
        size: u32,
    ) -> Vec<Varying> {
        let varyings = self.hand_on(next);
        let index = if self.is_vulkan() { "gl_VertexIndex" } else { "gl_VertexID" };
        let number = if !is_even && self.allows(Since::FULL_INTEGERS) && self.choices.one_in(2) {
            self.builtin_name(index, Type::INT)
        } else {
            let number = self.program.name(inputs[1]);
            self.program.convert(number, Type::INT)
        };
        let instance = (instances > 1).then(|| {
            self.builtin_variable("gl_InstanceIndex", Type::INT, Facts::bounded(instances))
        });
        let slot = |builder: &mut Self| {
            let mut operands = vec![builder.builtin_name(index, Type::INT)];
            operands.extend(instance.map(|instance| builder.program.name(instance)));
            let text: &[_] = if instance.is_some() { &["$0 * 2 + $1"] } else { &["$0"] };
            (builder.template(text, Type::INT, &operands), vertices * instances)
        };
        let observed: Vec<_> = inputs[1..].iter().copied().chain(instance).collect();
        let mut body = self.begin_main(number, slot, &observed, size);
        let mut position = self.program.name(inputs[0]);
        if let Some(instance) = instance {
            let operands = [position, self.program.name(instance)];
            position = self.template(INSTANCE_POSITION, VEC4, &operands);
        }
        body.push(self.set_builtin("gl_Position", position));
        body.extend(sets_point_size.then(|| self.set_point_size()));
        self.write_outputs(&varyings, &mut body);
        self.size_limit = self.size() + size;
        self.rest_of_main(self.size(), &mut body);
        self.end_stage(body, None);
        varyings
    }

    fn geometry_stage(
        &mut self,
        varyings: &[Varying],
        (input_layout, vertices): Primitive,
        cover: &Cover,
        size: u32,
    ) -> Vec<Varying> {
        let inputs = self.declare_inputs(varyings, Some(vertices));
        let varyings = self.hand_on(Stage::Fragment);
        let number = self.builtin_name("gl_PrimitiveIDIn", Type::INT);
        if self.is_vulkan() {
            self.program.need(DeviceNeed::Feature("geometryShader"));
        }
        let slot = |builder: &mut Self| (builder.program.copy(number), builder.invocations);
        let mut body = self.begin_main(number, slot, &inputs, size / 2);
        while self.has_room() {
            self.statement(&mut body);
        }
        self.observe_scope(&mut body);
        // Every pass has to emit its vertex, which leaves the outputs without values.
        body.push(self.plain_for(3, |builder, counter, out| {
            (builder.frame.flow.may_break, builder.frame.flow.may_continue) = (false, false);
            let vertex = builder.choices.below(vertices.into());
            let first = builder.builtin_name(&format!("gl_in[{vertex}].gl_Position"), VEC4);
            let operands = [first, builder.program.name(counter)];
            let position = builder.template(cover.position, VEC4, &operands);
            out.push(builder.set_builtin("gl_Position", position));
            if builder.is_vulkan() && cover.vertices_per_primitive == 1 {
                out.push(builder.set_point_size());
            }
            builder.write_outputs(&varyings, out);
            builder.size_limit = builder.size() + size / 2;
            let statements = builder.scoped(Self::statements);
            out.push(Statement::Block(statements));
            builder.observe_globals(out);
            out.extend(builder.store_checksum());
            out.push(builder.procedure("EmitVertex"));
        }));
        if self.choices.one_in(2) {
            body.push(self.procedure("EndPrimitive"));
        }
        self.end_stage(body, Some([input_layout, cover.layout]));
        varyings
    }

    fn fragment_stage(&mut self, varyings: &[Varying], size: u32) {
        let mut inputs = self.declare_inputs(varyings, None);
        let position = self.builtin_variable("gl_FragCoord", VEC4, Facts::default());
        self.position = position;
        if self.choices.one_in(3) {
            inputs.push(position);
        }
        if self.choices.one_in(3) {
            inputs.push(self.builtin_variable("gl_FrontFacing", Type::BOOL, Facts::default()));
        }
        let position = self.program.name(position);
        let number = self.template(FRAGMENT_NUMBER, Type::INT, &[position]);
        let slot = |builder: &mut Self| {
            let position = builder.program.copy(position);
            (builder.template(FRAGMENT_SLOT, Type::INT, &[position]), FRAGMENT_SLOTS)
        };
        let mut body = self.begin_main(number, slot, &inputs, size);
        self.rest_of_main(self.size(), &mut body);
        self.end_stage(body, None);
    }
}
