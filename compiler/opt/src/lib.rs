//! Shakedown's optimiser: one file per pass, and a pipeline that runs them to a fixed point.
//!
//! A pass takes a valid shader without detached regions and leaves it valid. It keeps the meaning,
//! except that it may replace poison by anything.
//!
//! This crate is internal to Shakedown and its API is unstable. It knows only the IR: nothing of
//! GLSL, the linker or the harness.

mod algebra;
mod clean_phis;
mod composites;
mod control;
mod copy_propagation;
mod dead_code;
mod dead_control_flow;
mod dead_functions;
mod dead_stores;
mod fired;
mod flatten_ifs;
mod fold_constants;
mod forward_loads;
mod globals;
mod hoist_invariants;
mod induction;
mod inline;
mod memory;
mod narrow_loads;
mod origin;
mod pipeline;
mod rewrite;
mod simplify_jumps;
mod speculation;
mod split_aggregates;
mod unroll_loops;
mod value_numbering;
mod variables_to_ssa;

pub use algebra::{Domain, RULES, Rule, Term};
pub use fired::Fired;
pub use pipeline::{Schedule, optimize};

use shakedown_ir::Shader;

/// One transformation of a shader.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    /// Its name in reports.
    pub name: &'static str,
    /// The names of its rules, which may be none.
    pub rules: &'static [&'static str],
    /// Runs it, notes the rules that fire, and tells whether it changed anything.
    pub run: fn(&mut Shader, &mut Fired) -> bool,
}

impl Pass {
    /// A pass without named rules.
    pub const fn new(name: &'static str, run: fn(&mut Shader, &mut Fired) -> bool) -> Self {
        Self { name, rules: &[], run }
    }

    /// The pass with the names of the rules that it notes in [`Fired`].
    pub const fn with_rules(self, rules: &'static [&'static str]) -> Self {
        Self { rules, ..self }
    }

    /// Runs it without counting, and tells whether it changed anything.
    pub fn apply(&self, shader: &mut Shader) -> bool {
        (self.run)(shader, &mut Fired::default())
    }
}

/// Every pass, in the order of the standard pipeline. They are correct in any order.
pub const PASSES: &[Pass] = &[
    Pass::new("dead-functions", dead_functions::run),
    Pass::new("inline", inline::run).with_rules(inline::RULES),
    Pass::new("globals", globals::run).with_rules(globals::RULES),
    Pass::new("split-aggregates", split_aggregates::run),
    Pass::new("variables-to-ssa", variables_to_ssa::run),
    Pass::new("fold-constants", fold_constants::run),
    Pass::new("clean-phis", clean_phis::run).with_rules(clean_phis::RULES),
    Pass::new("dead-control-flow", dead_control_flow::run).with_rules(dead_control_flow::RULES),
    Pass::new("copy-propagation", copy_propagation::run),
    Pass::new("composites", composites::run).with_rules(composites::RULES),
    Pass::new("value-numbering", value_numbering::run),
    Pass::new("forward-loads", forward_loads::run).with_rules(forward_loads::RULES),
    Pass::new("algebra", algebra::run).with_rules(algebra::NAMES),
    Pass::new("dead-stores", dead_stores::run).with_rules(dead_stores::RULES),
    Pass::new("dead-code", dead_code::run),
    Pass::new("narrow-loads", narrow_loads::run),
    Pass::new("simplify-jumps", simplify_jumps::run).with_rules(simplify_jumps::RULES),
    Pass::new("flatten-ifs", flatten_ifs::run).with_rules(flatten_ifs::RULES),
    Pass::new("unroll-loops", unroll_loops::run).with_rules(unroll_loops::RULES),
    Pass::new("hoist-invariants", hoist_invariants::run).with_rules(hoist_invariants::RULES),
];
