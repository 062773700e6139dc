//! Steps that take stages out of a program that draws, and keep the probed pixel covered.

use shakedown_glsl_edit::{Kind, Node, Piece};
use shakedown_test_files::{Command, Draw, Section, Stage};

use super::merge::joined;
use super::varyings::{as_uniforms, inputs, same_name};
use crate::glsl::analyzed::AnalyzedCase;
use crate::glsl::edit::Edit;
use crate::glsl::failed_edits::NeededNodes;

const WHOLE_WINDOW: Draw =
    Draw::Rect { rect: [-1.0, -1.0, 2.0, 2.0], is_in_pixels: false, instances: 1 };
/// The builtin outputs that only say which pixels a primitive covers.
const PLACES: [&str; 2] = ["gl_Position", "gl_PointSize"];
const EMISSIONS: [&str; 2] = ["EmitVertex", "EndPrimitive"];

/// The objects of a program that draws, if the steps can work on all of them.
fn objects(case: &AnalyzedCase) -> Option<Vec<Node<'_>>> {
    let objects: Vec<Node> = case.tree().root().children().collect();
    (case.draws() && !objects.iter().any(|&object| object.is_verbatim_object())).then_some(objects)
}

/// The globals of the passthrough shader, which end with a declaration and `main`.
fn passthrough(case: &AnalyzedCase) -> Option<Vec<Piece>> {
    let import = |it: Section| case.front_end.import(0, it.stage, &it.source);
    match case.pipeline {
        Some(_) => import(Section::vulkan_passthrough()),
        None => Some(import(Section::passthrough())?.last_chunk::<2>()?.into()),
    }
}

/// Every draw covers the window, with no vertex data.
fn draw_rectangles(case: &AnalyzedCase, edit: &mut Edit) {
    let draws = case.script.iter().enumerate().filter(|it| matches!(it.1, Command::Draw(_)));
    edit.commands.extend(draws.map(|(index, _)| (index, Some(Command::Draw(WHOLE_WINDOW)))));
}

fn inputs_as_uniforms(case: &AnalyzedCase, edit: &mut Edit, stage: Stage) {
    as_uniforms(case, edit, inputs(case).filter(|input| input.1.object().1 == stage));
}

/// Leaves only the fragment stage, whose inputs become uniforms.
pub(super) fn fragment_alone(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let edit = objects(case).and_then(|objects| {
        let vertex = *objects.iter().find(|object| object.object().1 == Stage::Vertex)?;
        let mut edit = Edit::new("fragment alone");
        inputs_as_uniforms(case, &mut edit, Stage::Fragment);
        let others = objects.iter().filter(|it| it.object().1 != Stage::Fragment && **it != vertex);
        others.for_each(|&object| edit.remove(object));
        edit.replace(vertex, [vertex.with(passthrough(case)?)]);
        draw_rectangles(case, &mut edit);
        Some(edit)
    });
    edit.into_iter().collect()
}

/// Moves the geometry shader's code to the vertex shader, and that to the fragment shader. A vertex
/// shader that has to stay draws a rectangle.
pub(super) fn fewer(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let objects = objects(case).unwrap_or_default();
    let with_main =
        |stage| objects.iter().copied().find(|&it| it.object().1 == stage && main_of(it).is_some());
    let Some(vertex) = with_main(Stage::Vertex) else { return Vec::new() };
    let edits = match with_main(Stage::Geometry) {
        Some(geometry) => {
            [on_rectangle(case, vertex, Some(geometry)), into_vertex(case, vertex, geometry)]
        }
        None => [
            with_main(Stage::Fragment).and_then(|fragment| into_fragment(case, vertex, fragment)),
            on_rectangle(case, vertex, None),
        ],
    };
    edits.into_iter().flatten().collect()
}

fn into_fragment(case: &AnalyzedCase, vertex: Node, fragment: Node) -> Option<Edit> {
    let mut edit = Edit::new("into fragment");
    forget_places(case, &mut edit);
    let globals = fuse(case, &mut edit, vertex, fragment)?;
    edit.replace(fragment, [fragment.with(globals)]);
    edit.replace(vertex, [vertex.with(passthrough(case)?)]);
    Some(edit)
}

fn into_vertex(case: &AnalyzedCase, vertex: Node, geometry: Node) -> Option<Edit> {
    let mut edit = Edit::new("into vertex");
    let globals = fuse(case, &mut edit, vertex, geometry)?;
    edit.replace(vertex, [vertex.with(globals)]);
    edit.remove(geometry);
    Some(edit)
}

fn on_rectangle(case: &AnalyzedCase, vertex: Node, geometry: Option<Node>) -> Option<Edit> {
    let mut edit = Edit::new(("rectangle", geometry.is_some()));
    forget_places(case, &mut edit);
    let mut globals = match geometry {
        Some(geometry) => fuse(case, &mut edit, vertex, geometry)?,
        None => vertex.children().map(Node::moved).collect(),
    };
    let [position, mut main] = passthrough(case)?.last_chunk()?.clone();
    let (first, last) = (main_of(vertex)?, main_of(geometry.unwrap_or(vertex))?);
    // This takes the place of what `fuse` does to the body.
    let bodies = [first].into_iter().chain(geometry.map(|_| last)).map(|it| it.child(3).moved());
    let mut body = main.children.pop()?;
    body.children.splice(0..0, bodies);
    edit.replace(last.child(3), [body]);
    let directives = vertex.children().take_while(|it| it.is(Kind::Directive)).count();
    globals.insert(directives, position);
    edit.replace(vertex, [vertex.with(globals)]);
    geometry.into_iter().for_each(|geometry| edit.remove(geometry));
    Some(edit)
}

/// Makes way for a rectangle. What the program needs of its attributes becomes uniforms.
fn forget_places(case: &AnalyzedCase, edit: &mut Edit) {
    draw_rectangles(case, edit);
    inputs_as_uniforms(case, edit, Stage::Vertex);
    let places = case.nodes().filter(|node| PLACES.contains(&node.text()));
    places.for_each(|place| edit.orphan(place));
    edit.losses.clear();
}

fn main_of(object: Node<'_>) -> Option<Node<'_>> {
    object.children().find(|global| global.is_definition() && global.text() == "main")
}

/// The globals of a shader that does the work of two stages, with plain variables between them.
fn fuse(case: &AnalyzedCase, edit: &mut Edit, earlier: Node, later: Node) -> Option<Vec<Piece>> {
    for output in earlier.children().filter(|it| it.is_output() && !it.is(Kind::Defaults)) {
        output.is(Kind::Variables).then_some(())?;
        let qualifiers = output.child(0).children().filter(|it| !it.is_precision());
        qualifiers.for_each(|qualifier| edit.remove(qualifier));
        for entity in output.children().skip(2).filter_map(|it| case.entity(it)) {
            same_name(case, edit, entity);
            for used in case.uses(entity).filter(|&used| case.of_one_vertex(used) != used) {
                edit.replace(used.parent(), [used.moved()]);
            }
        }
    }
    for node in later.subtree() {
        let is_taken = node.is(Kind::Field) && node.bases().any(|base| base.text() == "gl_in");
        if node.is(Kind::Call) && EMISSIONS.contains(&node.text()) {
            edit.orphan(node);
        } else if is_taken && node.text().starts_with("gl_") && !edit.touches(node) {
            edit.replace(node, [Piece::leaf(Kind::Name, node.text())]);
        }
    }
    edit.losses.clear();
    let (first, last) = (main_of(earlier)?, main_of(later)?);
    let bodies = [first, last].map(|main| main.child(3).moved());
    edit.replace(last.child(3), [Piece::new(Kind::Compound, bodies)]);
    let is_kept = |global: &Node| *global != first && !global.is(Kind::Defaults);
    Some(joined(case, earlier, later).into_iter().filter(is_kept).map(Node::moved).collect())
}
