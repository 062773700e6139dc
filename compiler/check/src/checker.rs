//! The checker's state, its one pass over the declarations, and how rules report errors.
//!
//! A rule that fails reports its error and returns [`Reported`], which the enclosing expression or
//! declaration passes on in silence. A name whose declaration failed is bound as invalid, so that
//! its uses are silent too.

use std::collections::BTreeSet;
use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};
use shakedown_fold::Folder;
use shakedown_syntax::tree as syntax;
use shakedown_syntax::{
    Diagnostic, Diagnostics, ExtensionState, Options, Parsed, Span, Stage, Symbol,
};
use shakedown_typed_tree::{ExprId, FunctionId, StmtId, StructId, Unit};
use smallvec::SmallVec;

use crate::declarations::builtin::Builtins;
use crate::declarations::scope::Scopes;
use crate::declarations::specialization::Specialization;
use crate::declarations::subroutine::Subroutines;
use crate::features::Feature;
use crate::interface::Interface;
use crate::interface::block::Blocks;
use crate::interface::counter::CounterBuffers;
use crate::interface::reference::References;
use crate::limits::MAX_EXPRESSION_COMPONENTS;
use crate::statements::FunctionState;
use crate::types::facts::TypeFacts;
use crate::types::implicit_size::ImplicitSizes;
use crate::types::size::SpecializedSizes;

/// Parses and checks one shader object.
///
/// The unit may be run or lowered only if the diagnostics have no error.
///
/// ```
/// use shakedown_syntax::{Options, Stage};
///
/// let text = "#version 450\nlayout(local_size_x = 8) in;\nvoid main() {}";
/// let (unit, diagnostics) = shakedown_check::analyze(text, &Options::new(Stage::Compute));
/// assert!(!diagnostics.has_errors());
/// assert_eq!(unit.local_size, Some([8, 1, 1]));
/// ```
pub fn analyze(text: &str, options: &Options<'_>) -> (Unit, Diagnostics) {
    check(shakedown_syntax::parse(text, options))
}

/// Checks a parsed shader object. The diagnostics include those of the parser, in source order.
///
/// After a syntax error nothing is checked, since the missing parts would cause false errors.
pub fn check(mut parsed: Parsed) -> (Unit, Diagnostics) {
    let mut unit = Unit::new(
        parsed.version,
        parsed.stage,
        parsed.environment,
        mem::take(&mut parsed.interner),
    );
    unit.vulkan = parsed.vulkan;
    let diagnostics = mem::take(&mut parsed.diagnostics);
    if diagnostics.has_errors() {
        return (unit, diagnostics);
    }
    unit.reserve_for(&parsed.tree);
    let mut checker = Checker::new(&parsed, unit, diagnostics);
    if checker.require_stage().is_ok() {
        checker.translation_unit();
    }
    if let Some(span) = first_expression_past_limit(&checker.unit) {
        let limit = MAX_EXPRESSION_COMPONENTS;
        let message = format!("all expressions together may have at most {limit} components");
        checker.diagnostics.error(span, message);
    }
    checker.diagnostics.sort();
    (checker.unit, checker.diagnostics)
}

fn first_expression_past_limit(unit: &Unit) -> Option<Span> {
    const MOST_IN_ONE: usize = 16;
    if unit.exprs.len() * MOST_IN_ONE <= MAX_EXPRESSION_COMPONENTS {
        return None;
    }
    let mut components = 0;
    unit.exprs.iter().find_map(|(_, expr)| {
        components += expr.ty.basic().map_or(0, |basic| basic.components());
        (components > MAX_EXPRESSION_COMPONENTS).then_some(expr.span)
    })
}

/// Proof that an error has been reported.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reported;

pub(crate) type Checked<T> = Result<T, Reported>;

pub(crate) struct Checker<'a> {
    pub(crate) parsed: &'a Parsed,
    pub(crate) tree: &'a syntax::Tree,
    /// Those in force at the end of the global declaration that is being checked.
    pub(crate) extensions: ExtensionState,
    pub(crate) unit: Unit,
    pub(crate) diagnostics: Diagnostics,
    pub(crate) folder: Folder,
    pub(crate) scopes: Scopes,
    /// By [`TypeId::declared_index`](shakedown_typed_tree::TypeId::declared_index).
    pub(crate) facts: Vec<TypeFacts>,
    pub(crate) field_positions: FxHashMap<(StructId, Symbol), u32>,
    pub(crate) builtins: Builtins,
    pub(crate) interface: Interface,
    /// The user functions of each name.
    pub(crate) overloads: FxHashMap<Symbol, SmallVec<[FunctionId; 2]>>,
    /// By function id: what it calls, and where.
    pub(crate) calls: Vec<Vec<(FunctionId, Span)>>,
    pub(crate) implicit_sizes: ImplicitSizes,
    pub(crate) specialized_sizes: SpecializedSizes,
    pub(crate) specialization: Specialization,
    pub(crate) blocks: Blocks,
    pub(crate) references: References,
    pub(crate) counter_buffers: CounterBuffers,
    /// The calls in `main` that must not be in control flow: patch barriers and interlocks.
    pub(crate) patch_barriers: BTreeSet<ExprId>,
    /// The builtin calls that only the version keeps from giving constants.
    pub(crate) unfolded_calls: BTreeSet<ExprId>,
    /// The specialised expressions that have been checked against what SPIR-V can express.
    pub(crate) expressible: FxHashSet<ExprId>,
    pub(crate) subroutines: Subroutines,
    /// Whether any declaration so far says `writeonly`. Until one does, all can be read.
    pub(crate) has_writeonly: bool,
    /// The function being checked.
    pub(crate) current_function: FunctionState,
    /// The statements of all the lists that are still open, innermost last.
    pub(crate) open_statements: Vec<StmtId>,
}

impl<'a> Checker<'a> {
    fn new(parsed: &'a Parsed, unit: Unit, diagnostics: Diagnostics) -> Self {
        Self {
            parsed,
            tree: &parsed.tree,
            extensions: parsed.extensions_at(u32::MAX),
            has_writeonly: false,
            diagnostics,
            folder: Folder::default(),
            scopes: Scopes::new(unit.interner.symbol_count()),
            facts: Vec::new(),
            field_positions: FxHashMap::default(),
            builtins: Builtins::default(),
            interface: Interface::default(),
            overloads: FxHashMap::default(),
            calls: Vec::new(),
            implicit_sizes: ImplicitSizes::default(),
            specialized_sizes: SpecializedSizes::default(),
            specialization: Specialization::default(),
            blocks: Blocks::default(),
            references: References::default(),
            counter_buffers: Default::default(),
            patch_barriers: BTreeSet::new(),
            unfolded_calls: BTreeSet::new(),
            expressible: FxHashSet::default(),
            subroutines: Subroutines::default(),
            current_function: FunctionState::default(),
            open_statements: Vec::with_capacity(32),
            unit,
        }
    }

    fn require_stage(&mut self) -> Checked<()> {
        let Some(span) = self.tree.globals.first().map(|&id| self.tree[id].span) else {
            return Ok(());
        };
        let feature = match self.unit.stage {
            Stage::Vertex | Stage::Fragment => Feature::Always,
            Stage::TessControl | Stage::TessEvaluation => Feature::TessellationStages,
            Stage::Geometry => Feature::GeometryStage,
            Stage::Compute => Feature::ComputeStage,
            Stage::Task | Stage::Mesh => Feature::MeshStages,
            Stage::RayGeneration
            | Stage::Intersection
            | Stage::AnyHit
            | Stage::ClosestHit
            | Stage::Miss
            | Stage::Callable => return self.tolerate_without(Feature::RayTracing, span),
        };
        self.require(feature, span)
    }

    fn translation_unit(&mut self) {
        self.predeclare_precisions();
        let mut next_directive = 0;
        for &declaration in &self.tree.globals {
            if self.diagnostics.is_full() {
                return;
            }
            let end = self.tree[declaration].span.end;
            if end >= next_directive {
                self.extensions = self.parsed.extensions_at(end);
                next_directive = self.parsed.next_extension_directive(end);
            }
            self.declaration(declaration);
        }
        self.finish_local_size();
        self.check_mesh_outputs();
        self.size_implicit_arrays();
        self.check_offsets();
        self.finish_subroutines();
        self.refuse_recursion();
        self.limit_builtin_arrays();
        self.check_fragment_outputs();
        self.apply_invariant_pragma();
        self.finish_vulkan();
    }

    /// Checks a declaration. A local one leaves its statements in `open_statements`.
    pub(crate) fn declaration(&mut self, id: syntax::DeclId) {
        let syntax::Decl { kind, span } = self.tree[id];
        let _reported = match kind {
            syntax::DeclKind::Variables { ty, declarators }
                if self.subroutine_qualifier(ty).is_some() =>
            {
                self.subroutine_uniforms(ty, declarators, span)
            }
            syntax::DeclKind::Variables { ty, declarators } => {
                self.variables(ty, declarators, span)
            }
            syntax::DeclKind::Function(function) => self.function(function, span),
            syntax::DeclKind::Block(block) => self.interface_block(block),
            syntax::DeclKind::Precision { precision, ty } => self.default_precision(precision, ty),
            syntax::DeclKind::Qualifiers { qualifiers, names } if names.is_empty() => {
                self.default_layout(qualifiers, span)
            }
            syntax::DeclKind::Qualifiers { qualifiers, names } => self.requalify(qualifiers, names),
            syntax::DeclKind::Empty => Ok(()),
        };
    }

    #[cold]
    pub(crate) fn report<T>(&mut self, diagnostic: Diagnostic) -> Checked<T> {
        self.diagnostics.push(diagnostic);
        Err(Reported)
    }

    #[cold]
    pub(crate) fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Checked<T> {
        self.report(Diagnostic::error(span, message))
    }

    /// Fails with `message` unless `holds`.
    #[inline]
    pub(crate) fn ensure(&mut self, holds: bool, span: Span, message: &str) -> Checked<()> {
        if holds { Ok(()) } else { self.fail(span, message) }
    }

    /// Applies `check` to every item, even after one has failed, so that all errors are reported.
    pub(crate) fn check_each<T: Copy, U>(
        &mut self,
        items: &[T],
        mut check: impl FnMut(&mut Self, T) -> Checked<U>,
    ) -> Checked<SmallVec<[U; 4]>> {
        let mut results = SmallVec::new();
        for &item in items {
            if let Ok(result) = check(self, item) {
                results.push(result);
            }
        }
        if results.len() == items.len() { Ok(results) } else { Err(Reported) }
    }
}
