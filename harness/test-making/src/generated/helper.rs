//! Repairs a generated helper until every call of it is defined.

use arbitrary::Unstructured;
use shakedown_generate::{HELPER_CASES, helper};
use shakedown_reference::{Ending, Mode, Options};
use shakedown_reference_machine::ReferenceMachine;
use shakedown_syntax::{Environment, Stage, Version};
use shakedown_test_files::{
    Column, Command, Draw, Scalar, ScalarType, Scene, Section, Topology, VertexData, run_scene,
};

use super::flags::Flags;
use super::{Checker, FUEL, MAX_ROUNDS};

const REVIVING_ROUNDS: u32 = 2;

/// The declarations and functions of a [`helper`], with no directives. `None` if no repair made it
/// defined for `api`.
pub fn make_helper(
    input: &mut Unstructured,
    version: Version,
    api: Environment,
    checker: Checker,
) -> Option<String> {
    // On Vulkan, doubles are a feature of the device.
    let mut program = helper(input, version.number, version.is_es(), api == Environment::OpenGl);
    let check = |section: &Section| {
        let (unit, diagnostics) =
            checker(&section.source, &shakedown_syntax::Options::new(section.stage));
        (!diagnostics.has_errors()).then_some(unit)
    };
    let fragment =
        Section::new(Stage::Fragment, format!("#version {}\nvoid main() {{}}", program.version));
    let fragment_unit = check(&fragment)?;
    let storage = if version.at_least(130, 300) { "in" } else { "attribute" };
    let main = "void main() { helper(int(number), 0); gl_Position = vec4(2.0, 2.0, 0.0, 1.0); }";
    let vertices = VertexData {
        columns: vec![Column::new("number", ScalarType::FLOAT, 1)],
        rows: (0..HELPER_CASES).map(|case| vec![Scalar::Float(case.into())]).collect(),
    };
    let scene = Scene {
        size: [1; 2],
        is_es: version.is_es(),
        vertices: Some(&vertices),
        ..Scene::default()
    };
    let draw = Draw::Arrays {
        topology: Topology::Points,
        first: 0,
        count: HELPER_CASES.into(),
        instances: 1,
    };
    for round in 0..MAX_ROUNDS {
        let listings = [program.stage_listing(shakedown_generate::Stage::Vertex)];
        let text = &listings[0].text;
        let vertex = Section::new(Stage::Vertex, format!("{text}{storage} float number;\n{main}"));
        let objects = [(&vertex, &check(&vertex)?), (&fragment, &fragment_unit)];
        let options = Options { fuel: FUEL, mode: Mode::Survey, api };
        let mut machine = ReferenceMachine::new(&objects, options).ok()?;
        let outcome = run_scene(scene, &[Command::Draw(draw).into()], &mut machine);
        let run = machine.last_run()?;
        let flags = Flags { listings: &listings, reference: machine.program(), run };
        if round < REVIVING_ROUNDS && flags.revive(&mut program) {
            continue;
        }
        if outcome.is_ok() && run.ending == Ending::Finished && run.hazards.is_empty() {
            return Some(text.split_once('\n')?.1.to_owned());
        }
        flags.repair(&mut program).then_some(())?;
    }
    None
}
