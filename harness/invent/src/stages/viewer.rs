//! Shows the outputs of a vertex or a geometry shader. Each vertex is moved onto a pixel of its own
//! as a point, and a supplied fragment shader writes out what it gets.

use shakedown_test_files::Stage;
use shakedown_typed_tree::{Builtin, BuiltinVariable, Primitive, Scalar, Storage};

use super::Staging;
use super::draft::{Draft, function};
use super::draw::Target;
use super::feeds::Front;
use super::fragment::View;
use super::layout::Layout;
use super::ports::{Leaf, Port};
use super::side::Side;
use super::slots::{self, Slot};
use super::spelling::Supplied;
use crate::Obstacle;

/// The most programs that show one stage.
const MAX_PAGES: usize = 32;
/// The components of all vertices that every device lets a geometry shader emit.
const MAX_EMITTED: u32 = 1024;
/// The globals of a geometry shader that count its vertices and its strips.
const VERTEX: &str = "shakedown_vertex";
const STRIP: &str = "shakedown_strip";

/// What one program shows.
#[derive(Default)]
struct Page<'a> {
    /// The outputs that the fragment shader reads as they are.
    varyings: Vec<&'a Port<'a>>,
    /// Each with whether it needs a supplied varying to get to the fragment shader.
    slots: Vec<(Slot, bool)>,
    /// The attachments or the locations that it takes, whichever are more.
    weight: usize,
}

/// Deals the outputs out to as few programs as have room for them.
fn pages<'a>(side: &'a Side, extra: Option<Slot>, room: usize) -> Result<Vec<Page<'a>>, Obstacle> {
    let mut pages = vec![Page::default()];
    let mut add = |varying: Option<&'a Port>, slots: Vec<Slot>, weight: usize| {
        let at = pages.iter().position(|it| it.weight + weight <= room).unwrap_or(pages.len());
        pages.resize_with(pages.len().max(at + 1), Page::default);
        pages[at].varyings.extend(varying);
        pages[at].slots.extend(slots.into_iter().map(|it| (it, varying.is_none())));
        pages[at].weight += weight;
    };
    // A fragment shader interpolates no integer or double, and OpenGL wants both ends alike.
    let can_arrive =
        |it: &Leaf| it.is_flat || [Scalar::FLOAT, Scalar::FLOAT16].contains(&it.ty.scalar);
    for port in side.written() {
        let slots = slots::of(port);
        let weight = slots.len().max(port.locations() as usize);
        if port.variable.builtin.is_none() && weight <= room && port.leaves.iter().all(can_arrive) {
            add(Some(port), slots, weight);
        } else {
            slots.into_iter().for_each(|slot| add(None, vec![slot], 1));
        }
    }
    extra.into_iter().for_each(|slot| add(None, vec![slot], 1));
    match pages.len() <= MAX_PAGES {
        true => Ok(pages),
        false => Err(Obstacle::new(format!("the outputs need over {MAX_PAGES} programs to show"))),
    }
}

impl Page<'_> {
    /// Declares the supplied varyings in `draft`. Returns the statements that write them, and the
    /// fragment shader.
    fn connect(&self, side: &Side, draft: &mut Draft) -> (Vec<String>, View<'static>) {
        let dialect = &side.dialect;
        let mut shader = Supplied::new(dialect, Stage::Fragment);
        self.varyings.iter().for_each(|port| shader.mirror(port));
        let leaves = side.outputs.iter().flat_map(|it| &it.leaves);
        let taken: Vec<_> =
            leaves.filter_map(|it| Some(it.location?..it.location? + it.locations())).collect();
        let mut free = (0..).filter(|at| taken.iter().all(|it| !it.contains(at)));
        let (declarations, colors) = dialect.colors(self.slots.len());
        let mut copies = Vec::new();
        for ((slot, is_copied), color) in self.slots.iter().zip(colors) {
            let mut value = slot.value();
            if *is_copied {
                let (name, at) = (format!("shakedown_out{}", copies.len()), free.next());
                let rest = format!("vec4 {name}");
                let end = |storage| dialect.varying(storage, at.unwrap_or_default(), true, &rest);
                draft.append(&end(Storage::Out));
                shader.declare(end(Storage::In));
                copies.push(format!("{name} = {value};"));
                value = name;
            }
            shader.statements.push(format!("{color} = {value};"));
        }
        shader.declare(declarations);
        let target = Target::Colors(self.slots.iter().map(|it| it.0.attachment()).collect());
        (copies, View { drafts: vec![shader.finish()], target })
    }
}

/// The statements that put a vertex at `place`, where nothing that the stage has written can keep
/// it from being drawn.
pub(super) fn moves(side: &Side, front: &mut Front, place: &str, size: Option<f32>) -> Vec<String> {
    use BuiltinVariable::{ClipDistance, CullDistance, Layer, ViewportIndex};
    let mut statements = vec![format!("gl_Position = {place};")];
    statements.extend(size.map(|size| format!("gl_PointSize = {size:?};")));
    // OpenGL may drop the distance of a plane that is not enabled.
    front.clip_planes = side.clip_planes();
    for draft in front.drafts.iter_mut().filter(|it| it.stage == side.stage()) {
        draft.require_builtin("vec4", "gl_Position");
        size.inspect(|_| draft.require_builtin("float", "gl_PointSize"));
    }
    for leaf in side.written().flat_map(|it| &it.leaves) {
        statements.extend(match leaf.builtin() {
            Some(ClipDistance | CullDistance) => Some(format!("{} = 1.0;", leaf.path)),
            Some(Layer | ViewportIndex) => Some(format!("{} = 0;", leaf.path)),
            _ => None,
        });
    }
    statements
}

/// The draft of this stage that has `main`, which every [`Side`] has.
fn main_of<'a, 'b>(side: &Side, drafts: &'b mut [Draft<'a>]) -> &'b mut Draft<'a> {
    let main = drafts.iter_mut().find(|it| it.stage == side.stage() && it.has_main());
    main.expect("a side has a `main`")
}

/// The programs that show all outputs of a vertex shader.
pub(super) fn of_vertices(side: &Side) -> Result<Vec<Staging>, Obstacle> {
    use BuiltinVariable::{InstanceId, InstanceIdArb, InstanceIndex};
    let instance =
        [InstanceId, InstanceIdArb, InstanceIndex].into_iter().find(|&it| side.reads(it));
    let layout = Layout::Vertices {
        counts_vertices: side.counts_vertices(),
        is_instanced: instance.is_some(),
    };
    // OpenGL ignores the size unless the script says otherwise.
    let size = (!side.dialect.is_desktop_opengl()).then_some(1.0);
    let staging = |page: Page| {
        let mut front = Front::given(side);
        let mut place = front.add_place();
        if let Some(instance) = instance {
            let step = 2.0 / layout.size()[1] as f32;
            place += &format!(" + vec4(0.0, float({}) * {step:?}, 0.0, 0.0)", instance.name());
        }
        let (mut statements, view) = page.connect(side, main_of(side, &mut front.drafts));
        statements.extend(moves(side, &mut front, &place, size));
        front.wrap_main(&statements);
        Staging::new(front, view, layout)
    };
    Ok(pages(side, None, side.dialect.attachments())?.into_iter().map(staging).collect())
}

/// The programs that show all that a geometry shader emits, after `vertex` or a supplied shader.
pub(super) fn of_geometry(side: &Side, vertex: Option<&Side>) -> Result<Vec<Staging>, Obstacle> {
    let declared = side.layout();
    let (Some(primitive), Some(vertices)) = (declared.input_primitive, declared.max_vertices)
    else {
        return Err(Obstacle::new("the geometry shader lacks a part of its layout"));
    };
    if side.calls(|it| it == Builtin::EmitStreamVertex) {
        return Err(Obstacle::new("only transform feedback could show the streams of vertices"));
    } else if side.dialect.is_vulkan && side.dialect.version.is_es() {
        return Err(Obstacle::new(
            "a geometry shader in GLSL ES cannot give Vulkan a point's size",
        ));
    }
    // The position and the size take a location each.
    let own = side.outputs.iter().filter(|it| it.variable.builtin.is_none()).map(Port::locations);
    let spare = (MAX_EMITTED / 4 / vertices.max(1)).saturating_sub(own.sum::<u32>() + 2);
    if spare == 0 {
        return Err(Obstacle::new("`max_vertices` leaves no room to show what a vertex holds"));
    }
    let has_strips = declared.output_primitive != Some(Primitive::Points)
        && side.calls(|it| it == Builtin::EndPrimitive);
    let strip = has_strips.then(|| Slot::of_float(&format!("float({STRIP})")));
    let invocations = declared.invocations.unwrap_or(1);
    let counts_vertices = vertex.is_some_and(Side::counts_vertices);
    let layout = Layout::Emitted { primitive, vertices, invocations, counts_vertices };
    let row = match invocations {
        1 => "gl_PrimitiveIDIn".to_owned(),
        _ => format!("gl_PrimitiveIDIn * {invocations} + gl_InvocationID"),
    };
    let [x, y] = layout.size().map(|it| it as f32 / 2.0);
    let place = format!(
        "vec4((vec2({VERTEX}++, {row}) + 0.5) * vec2({:?}, {:?}) - 1.0, 0.5, 1.0)",
        x.recip(),
        y.recip()
    );
    let staging = |page: Page| {
        let mut front = vertex.map_or_else(|| Front::before_geometry(side), Front::given);
        front.drafts.extend(side.drafts().into_iter().map(|it| as_points(it, has_strips)));
        let (mut statements, view) = page.connect(side, main_of(side, &mut front.drafts));
        statements.extend(moves(side, &mut front, &place, side.dialect.is_vulkan.then_some(1.0)));
        main_of(side, &mut front.drafts).append(&function("shakedown_show", &statements));
        Staging::new(front, view, layout)
    };
    let room = side.dialect.attachments().min(spare as usize);
    Ok(pages(side, strip, room)?.into_iter().map(staging).collect())
}

/// A geometry shader that emits points, and calls `shakedown_show` before each.
fn as_points(mut draft: Draft, has_strips: bool) -> Draft {
    for strip in [Primitive::LineStrip, Primitive::TriangleStrip] {
        draft.rename(strip.name(), Primitive::Points.name());
    }
    draft.declare(&format!("int {VERTEX} = 0;\nvoid shakedown_show();\n"));
    draft.rename("EmitVertex", "shakedown_show(), EmitVertex");
    if has_strips {
        draft.declare(&format!("int {STRIP} = 0;\n"));
        draft.rename("EndPrimitive", &format!("{STRIP}++, EndPrimitive"));
    }
    draft
}
