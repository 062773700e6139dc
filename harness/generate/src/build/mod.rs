//! Builds a program top down, picking only among the choices that are legal at each point.
//! Inputs, results and functions are made when an expression or statement first needs them.

mod atomics;
mod ballots;
mod calls;
mod conditions;
mod cooperation;
mod coordinates;
mod declarations;
mod digest;
mod ends;
mod expressions;
mod formulas;
mod fragments;
pub(crate) mod helper;
mod hints;
mod idioms;
mod images;
mod lanes;
mod library;
mod literals;
mod look_ups;
mod loops;
mod operators;
mod parallel;
mod patterns;
mod placement;
mod places;
mod pools;
mod references;
mod requirements;
mod resources;
mod results;
mod scope;
mod shape;
mod sized;
mod sized_formulas;
mod small;
mod specialization;
mod stages;
mod statements;
mod stores;
mod subgroups;
mod textures;
mod types;
mod varyings;

use calls::Summary;
use lanes::{Lanes, Waves};
use scope::{Accesses, Facts};
use shape::Shape;
pub(crate) use shape::{MAX_SMALL_WORKGROUP, MIN_SUBGROUP};
use stores::Stores;

use crate::ast::{ExprId, Function, Program, Statement, VariableId};
use crate::choices::Choices;
use crate::guard::ANCHOR;
use crate::ingredients::{Ingredient, Ingredients, Weights};
use crate::types::Type;
use crate::version::Since;
use crate::{CaseKind, Config, Limits, Stage, Version};

/// The range of a program's size in expressions, before the last statement and the results.
const SIZES: [u32; 8] = [100, 300, 400, 500, 600, 700, 850, 1000];

/// Operands stop growing this deep, or this far past the program's size, whatever the input says.
const MAX_EXPRESSION_NESTING: u8 = 10;
const MAX_OVERRUN: u32 = 400;
/// A declaration may have no expression, so the size alone would not stop a run of them.
const MAX_VARIABLES: usize = 1000;

/// What an expression may contain.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mode {
    Constant,
    /// No side effects, so that it may be evaluated twice.
    Pure,
    Any,
}

/// What may happen at the current point of a function.
#[derive(Clone, Copy)]
struct Flow {
    may_break: bool,
    may_continue: bool,
    may_return: bool,
    /// All invocations of a workgroup get here together.
    is_lockstep: bool,
    /// Unless some have returned: see [`Builder::lanes`].
    lanes: Lanes,
    nesting: u8,
    /// How often one invocation may get here.
    repeats: u32,
}

/// The function that is being built.
struct Frame {
    result: Type,
    /// 0 for `main`.
    call_depth: u8,
    /// It must not change anything outside itself.
    is_pure: bool,
    flow: Flow,
    /// The variables of the open scopes, of which the innermost starts at `scope_start`.
    locals: Vec<VariableId>,
    scope_start: usize,
    /// The current loop has a `continue`.
    has_continued: bool,
    has_returned: bool,
    /// The lanes that its subgroup operations need to be there when it is called.
    relies_on: Lanes,
    /// Accesses that are not ordered with the current expression, in this statement and in callers.
    unordered: Accesses,
    callers: Accesses,
    /// All accesses so far.
    touched: Accesses,
    /// Pure expressions, for repeating.
    recent: Vec<ExprId>,
    last_target: Option<VariableId>,
    /// A global that the function starts by changing.
    assignee: Option<VariableId>,
    /// How many expressions are being built around the current one.
    expression_nesting: u8,
}

impl Frame {
    fn new(result: Type, call_depth: u8, repeats: u32) -> Self {
        let (may_return, is_lockstep) = (call_depth > 0, call_depth == 0);
        Self {
            result,
            call_depth,
            is_pure: false,
            flow: Flow {
                may_break: false,
                may_continue: false,
                may_return,
                is_lockstep,
                lanes: Lanes::Open,
                nesting: 0,
                repeats,
            },
            locals: Vec::new(),
            scope_start: 0,
            has_continued: false,
            has_returned: false,
            relies_on: Lanes::Open,
            unordered: Accesses::default(),
            callers: Accesses::default(),
            touched: Accesses::default(),
            recent: Vec::new(),
            last_target: None,
            assignee: None,
            expression_nesting: 0,
        }
    }
}

struct Builder<'a, 'data> {
    choices: Choices<'a, 'data>,
    /// What the profile has, of which `weights` leaves out some more.
    allowed: Ingredients,
    weights: Weights,
    limits: Limits,
    /// The functions besides `main` that are complete or being built, in all stages.
    function_count: u32,
    program: Program,
    /// The stage that is being built, and how many of its invocations have a number of their own.
    stage: Stage,
    invocations: u8,
    /// `main` has got past the statements that all invocations must reach together.
    is_late: bool,
    /// By variable.
    facts: Vec<Facts>,
    /// By function.
    summaries: Vec<Summary>,
    /// The global variables that expressions may pick.
    globals: Vec<VariableId>,
    frame: Frame,
    mode: Mode,
    /// The initialiser of a global constant is being built, with only the builtins that all compilers fold.
    must_fold: bool,
    /// The code is to go into another shader, which may be Vulkan's.
    is_helper: bool,
    next_constant_id: u32,
    /// Statements stop coming at this many expressions.
    size_limit: u32,
    /// An upper estimate of the expressions that one invocation evaluates.
    work: u32,
    /// An invocation's index in its workgroup.
    local_index: VariableId,
    /// An invocation's index in the dispatch or the draw, if there are several.
    invocation: Option<VariableId>,
    /// Among many invocations, a small number that picks the inputs of each.
    lot: Option<VariableId>,
    waves: Option<Waves>,
    /// Results are mixed into this variable. That of a compute shader ends up in `checksum_result`.
    checksum: VariableId,
    checksum_result: VariableId,
    /// The assignments that take the checksum out of a graphics stage.
    ending: Vec<ExprId>,
    /// The memory that a graphics stage writes, and the stage's first expression.
    stores: Option<Stores>,
    stage_start: u32,
    /// `gl_FragCoord`.
    position: VariableId,
    /// The stage has an input or output block without an instance name.
    has_nameless_block: bool,
    /// Variables that all invocations update, each with one commutative atomic function.
    contended: Vec<(VariableId, &'static str)>,
}

/// A builder that has declared the types and the resources.
fn start<'a, 'data>(
    mut choices: Choices<'a, 'data>,
    config: Config,
    version: Version,
    max_size: u32,
) -> Builder<'a, 'data> {
    let (allowed, limits) = (config.ingredients(), config.limits);
    let weights = Weights::draw(&mut choices, allowed, version);
    let size_limit = choices.pick(&SIZES).min(max_size);
    let (stage, shape) = match config.kind {
        CaseKind::Drawing => (Stage::Vertex, Shape::SINGLE),
        _ => (Stage::Compute, Shape::draw(&mut choices, config, &weights)),
    };
    let Shape { local_size, groups, subgroup_size } = shape;
    let mut builder = Builder {
        choices,
        allowed,
        weights,
        limits,
        function_count: 0,
        program: Program { subgroup_size, ..Program::new(version, local_size, groups) },
        stage,
        invocations: shape.invocations(),
        is_late: false,
        facts: Vec::new(),
        summaries: Vec::new(),
        globals: Vec::new(),
        frame: Frame::new(Type::VOID, 0, 1),
        mode: Mode::Pure,
        size_limit: size_limit.min(shape.max_size(version.is_vulkan())),
        must_fold: false,
        is_helper: false,
        next_constant_id: 0,
        work: 0,
        // These get their variables below.
        local_index: ANCHOR,
        invocation: None,
        lot: None,
        waves: None,
        checksum: ANCHOR,
        checksum_result: ANCHOR,
        position: ANCHOR,
        ending: Vec::new(),
        stores: None,
        stage_start: 0,
        has_nameless_block: false,
        contended: Vec::new(),
    };
    if version.is_vulkan() {
        builder.program.need_vulkan(builder.choices.pick(&[1, 1, 2, 3]));
    }
    builder.declare_structs();
    builder.declare_resources();
    builder.declare_pools();
    builder
}

/// A program whose size in expressions is about `max_size` at most.
pub(crate) fn program(mut choices: Choices, config: Config, max_size: u32) -> Program {
    let version = config.language.version(&mut choices);
    let mut builder = start(choices, config, version, max_size);
    if builder.stage == Stage::Compute {
        builder.compute()
    } else {
        builder.graphics()
    }
    builder.place_members();
    if version.is_vulkan() {
        builder.add_hints();
        builder.specialize_shared_arrays();
        builder.derive_needs();
    }
    if builder.has(Ingredient::RelaxedPrecision) {
        builder.program.relax_precisions(&mut builder.choices);
    }
    builder.program
}

impl Builder<'_, '_> {
    /// One of the legal ingredients, or `None` if this program has none of them.
    fn choose(&mut self, options: &[(Ingredient, bool)]) -> Option<Ingredient> {
        let weights = &self.weights;
        let weigh = |&(ingredient, is_legal)| {
            (ingredient, if is_legal { weights.of(ingredient) } else { 0 })
        };
        self.choices.weighted(options.iter().map(weigh))
    }

    fn chance(&mut self, ingredient: Ingredient) -> bool {
        31 - self.choices.below(32) < self.weights.of(ingredient)
    }

    /// Like [`Self::chance`], but it takes no choice in a program that lacks the ingredient.
    fn happens(&mut self, ingredient: Ingredient) -> bool {
        self.has(ingredient) && self.chance(ingredient)
    }

    fn has(&self, ingredient: Ingredient) -> bool {
        self.weights.of(ingredient) > 0
    }

    /// Whether the configuration has it. Unlike [`Self::has`], this is the same for every program.
    fn permits(&self, ingredient: Ingredient) -> bool {
        self.allowed.contains(ingredient)
    }

    /// Whether this many more branches, switches or loops may go around a statement.
    fn has_levels(&self, count: u32) -> bool {
        self.limits.nesting.is_none_or(|most| u32::from(self.frame.flow.nesting) + count <= most)
    }

    fn may_loop(&self) -> bool {
        self.permits(Ingredient::Loop) && self.has_levels(1)
    }

    fn allows(&self, since: Since) -> bool {
        self.program.version.has(since)
    }

    fn is_es(&self) -> bool {
        self.program.version.is_es()
    }

    fn is_vulkan(&self) -> bool {
        self.program.version.is_vulkan()
    }

    /// Gives the current stage an `#extension` line.
    fn enable(&mut self, extension: &'static str) {
        self.program.enable_in(self.stage, extension);
    }

    /// Whether the initialiser of a global must be a constant expression.
    fn has_constant_globals(&self) -> bool {
        !self.allows(Since::GENERAL_INITIALIZERS) || !self.has(Ingredient::ComputedGlobal)
    }

    fn size(&self) -> u32 {
        self.program.expressions.len() as u32
    }

    fn has_room(&self) -> bool {
        self.size() < self.size_limit
            && self.facts.len() < MAX_VARIABLES
            && !self.choices.is_exhausted()
    }

    /// Builds one level of an expression, unless that would pass the limits.
    fn nested(&mut self, build: impl FnOnce(&mut Self) -> Option<ExprId>) -> Option<ExprId> {
        if self.frame.expression_nesting == MAX_EXPRESSION_NESTING
            || self.size() > self.size_limit + MAX_OVERRUN
        {
            return None;
        }
        self.frame.expression_nesting += 1;
        let built = build(self);
        self.frame.expression_nesting -= 1;
        built
    }

    fn in_mode<T>(&mut self, mode: Mode, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.mode;
        self.mode = mode.min(outer);
        let built = build(self);
        self.mode = outer;
        built
    }

    fn compute(&mut self) {
        self.declare_globals();
        self.declare_zeroed_shared();
        self.mode = Mode::Any;
        self.frame.flow.lanes = self.waves.map_or(Lanes::Open, |_| Lanes::All);
        self.size_limit += self.size() / 2;
        let mut body = Vec::new();
        self.rest_of_main(0, &mut body);
        let start = self.number_invocation().into_iter().chain(self.echo_uniforms());
        let body = start.chain(body).collect();
        self.finish_results();
        self.add_main(body);
    }

    /// Adds statements while the size grows from `start` to its limit, and stores the results.
    fn rest_of_main(&mut self, start: u32, body: &mut Vec<Statement>) {
        for _ in 0..self.choices.below(4) {
            self.declaration(body);
        }
        // An invocation that has returned would miss a barrier or a derivative, so those come first.
        let last_early = start + (self.size_limit - start) * self.choices.pick(&[2, 3, 4, 4]) / 4;
        while self.has_room() {
            self.is_late = self.size() > last_early;
            (self.frame.flow.may_return, self.frame.flow.is_lockstep) =
                (self.is_late, !self.is_late);
            self.statement(body);
        }
        self.observe_scope(body);
        self.observe_globals(body);
        body.extend(self.store_checksum());
    }

    fn add_main(&mut self, body: Vec<Statement>) {
        let (name, parameters) = ("main".to_owned(), Vec::new());
        let main = Function { name, result: Type::VOID, parameters, body, has_prototype: false };
        self.program.functions.push(main);
        self.summaries.push(Summary::default());
    }
}
