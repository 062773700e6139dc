//! Keeps a program valid when the linker cannot say whether it is, because the failure at hand is
//! that it rejects or crashes on a valid program.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use shakedown_front::tree::Unit;
use shakedown_syntax::Stage;

use super::globals::{Global, globals};
use crate::files::fingerprint;

const NEED_VERTICES: [Stage; 3] = [Stage::TessControl, Stage::TessEvaluation, Stage::Geometry];

/// What candidates must share with the original.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Outline {
    stages: BTreeSet<u64>,
    has_needed_stages: bool,
    /// The names that the linker's error quotes.
    suspects: Vec<String>,
    declarations_of_suspects: u64,
}

impl Outline {
    pub(super) fn of(units: &[Unit], error: &str) -> Self {
        let suspects: Vec<_> = error.split('`').skip(1).step_by(2).map(str::to_owned).collect();
        Self {
            stages: stages(units).collect(),
            has_needed_stages: has_needed_stages(units),
            declarations_of_suspects: declarations(units, &suspects),
            suspects,
        }
    }

    pub(super) fn fits(&self, units: &[Unit]) -> bool {
        stages(units).all(|stage| self.stages.contains(&stage))
            && (has_needed_stages(units) || !self.has_needed_stages)
            && declarations(units, &self.suspects) == self.declarations_of_suspects
    }
}

/// For each stage, what some object of it has to provide: `main`, and its layout.
fn stages(units: &[Unit]) -> impl Iterator<Item = u64> {
    const PARTS: [fn(&Unit) -> bool; 6] = [
        |unit| unit.main.is_some(),
        |unit| unit.local_size.is_some(),
        |unit| unit.layout.input_primitive.is_some(),
        |unit| unit.layout.output_primitive.is_some(),
        |unit| unit.layout.max_vertices.is_some(),
        |unit| unit.layout.vertices.is_some(),
    ];
    units.iter().map(|&Unit { stage, .. }| {
        let provided = PARTS.map(|has| units.iter().any(|unit| unit.stage == stage && has(unit)));
        fingerprint(&(stage as u8, provided))
    })
}

fn has_needed_stages(units: &[Unit]) -> bool {
    let has = |stage| units.iter().any(|unit| unit.stage == stage);
    if units.iter().any(|unit| unit.version.is_es()) {
        return has(Stage::Vertex)
            && has(Stage::Fragment)
            && has(Stage::TessControl) == has(Stage::TessEvaluation);
    }
    has(Stage::Vertex) || !NEED_VERTICES.into_iter().any(has)
}

/// Of the functions and globals with these names, and of what may match those by location.
fn declarations(units: &[Unit], names: &[String]) -> u64 {
    let is_named = |name: &str| names.iter().any(|it| it == name);
    let location = |global: Global| global.1.qualifiers.layout.location;
    let locations: Vec<_> =
        globals(units).filter(|it| is_named(it.name())).filter_map(location).collect();
    let matters = |it: &Global| {
        is_named(it.name()) || location(*it).is_some_and(|at| locations.contains(&at))
    };
    let mut found = BTreeSet::new();
    for global in globals(units).filter(matters) {
        let Global(unit, variable) = global;
        let (layout, ty) = (variable.qualifiers.layout, global.spell(variable.ty));
        found.insert(format!(
            "{} {:?} {layout:?} {ty} {}",
            unit.stage,
            variable.storage,
            global.name()
        ));
    }
    for unit in units {
        let defined = unit.functions.iter().filter(|it| it.1.body.is_some());
        let names = defined.map(|it| unit.name(it.1.name)).filter(|name| is_named(name));
        found.extend(names.map(|name| format!("{} {name}", unit.stage)));
    }
    fingerprint(&found)
}
