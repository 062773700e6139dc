//! Lowers Shakedown's typed tree to its IR.
//!
//! Variables stay in memory, for a pass to turn into SSA values. Only what GLSL calls a constant
//! expression is folded. A function with `out` or `inout` parameters returns a struct of its
//! result and their final values, and its caller stores them.
//!
//! This crate is internal and its API is unstable. It must never know the checker, the linker or
//! the passes.

mod call;
mod constant;
mod device;
mod equality;
mod expression;
mod function;
mod global;
mod marks;
mod operator;
mod place;
mod precise;
mod reference;
mod specialization;
mod stage_layout;
mod statement;
mod subroutine;
mod texture;
mod types;

use rustc_hash::FxHashMap;
use shakedown_fold::library::{Formula, results_type};
use shakedown_fold::{Folded, Folder};
use shakedown_ir::{
    BuiltinFunction, ConstantId, Flags, Function, FunctionId, GlobalId, INITIALIZER, Numeric,
    Qualifiers, Shader, SpecId, Type, Version,
};
use shakedown_syntax::Symbol;
use shakedown_typed_tree::{
    self as tree, ExprId, Passing, Storage, StructId, TypeId, Unit, VariableId,
};

use function::FunctionLowering;
use place::VariableHome;

/// Gives the name of the file and the line for an offset in the source.
pub type Locate<'a> = &'a dyn Fn(u32) -> (&'a str, u32);

/// The IR of a unit that was checked without errors.
pub fn lower(unit: &Unit) -> Shader {
    lower_with_lines(unit, None)
}

/// As [`lower`]. With `locate`, instructions carry their source lines.
pub fn lower_with_lines<'a>(unit: &'a Unit, locate: Option<Locate<'a>>) -> Shader {
    let version = Version { number: unit.version.number, es: unit.version.is_es() };
    let mut shader = Shader::new(unit.stage.into(), version);
    (shader.environment, shader.vulkan) = (unit.environment, unit.vulkan);
    shader.layout = stage_layout::lower(unit);
    shader.globals.reserve(unit.globals.len());
    shader.functions.reserve(unit.functions.len());
    if let (Some(locate), Some(main)) = (locate, unit.main) {
        // The first file is the one that a module names as its source.
        shader.file(locate(unit[main].span.start).0);
    }
    let mut context = Context::new(unit, locate);
    context.declare_referents(&mut shader);
    context.declare_specializations(&mut shader);
    context.define_referents(&mut shader);
    let mut pending = context.declare_computed_constants(&mut shader);
    context.declare_globals(&mut shader, &mut pending);
    context.functions = unit
        .functions
        .iter()
        .map(|(_, function)| context.declare_function(&mut shader, function))
        .collect();
    shader.entry_point = unit.main.map(|main| context.functions[main.index()]);

    for (id, function) in unit.functions.iter() {
        let declared = context.functions[id.index()];
        if let Some(implementations) = &function.implementations {
            FunctionLowering::run(&mut context, &mut shader, declared, |lowering| {
                lowering.select_among(implementations);
            });
        } else if let Some(body) = function.body {
            FunctionLowering::run(&mut context, &mut shader, declared, |lowering| {
                if unit.main == Some(id) {
                    lowering.initialize(&pending);
                }
                lowering.define(function, body);
            });
        }
    }
    if unit.main.is_none() && !pending.is_empty() {
        let declared = shader.functions.add(Function::new(INITIALIZER, Vec::new(), Type::Void));
        FunctionLowering::run(&mut context, &mut shader, declared, |it| it.initialize(&pending));
    }
    context.drop_replaced_imports(&mut shader);
    shader
}

/// What the parts of a unit have become in its shader.
struct Context<'a> {
    unit: &'a Unit,
    locate: Option<Locate<'a>>,
    folder: Folder,
    /// By the declared index of the tree's types, filled on first use.
    types: Vec<Option<Type>>,
    /// By the tree's ids; a local is filled in at its first mention.
    variables: Vec<Option<VariableHome>>,
    /// By the tree's ids.
    functions: Vec<FunctionId>,
    aggregates: FxHashMap<Folded, ConstantId>,
    /// The globals that hold constants with a run-time index.
    tables: FxHashMap<ConstantId, GlobalId>,
    /// The specialised expressions; `None` for those that take instructions.
    specs: FxHashMap<ExprId, Option<SpecId>>,
    /// The globals that stand for the blocks behind references.
    referents: FxHashMap<StructId, GlobalId>,
    /// Their twins with further memory qualifiers.
    qualified_referents: FxHashMap<(GlobalId, Qualifiers), GlobalId>,
    /// The sizes of those blocks, filled on first use.
    strides: FxHashMap<GlobalId, i64>,
    /// The members that are `precise` or hold one that is, of the structs that have any.
    precise_members: FxHashMap<Type, Vec<u32>>,
    /// The copies of library bodies, by the flags of their instructions.
    imports: FxHashMap<(Formula, Numeric, Flags), FunctionId>,
    /// The functions that compare arrays and structs.
    comparisons: FxHashMap<Type, FunctionId>,
}

impl<'a> Context<'a> {
    fn new(unit: &'a Unit, locate: Option<Locate<'a>>) -> Self {
        Self {
            unit,
            locate,
            specs: FxHashMap::default(),
            referents: FxHashMap::default(),
            qualified_referents: FxHashMap::default(),
            precise_members: FxHashMap::default(),
            strides: FxHashMap::default(),
            folder: Folder::default(),
            types: vec![None; unit.types.declared_count()],
            variables: vec![None; unit.variables.len()],
            functions: Vec::new(),
            aggregates: FxHashMap::default(),
            tables: FxHashMap::default(),
            imports: FxHashMap::default(),
            comparisons: FxHashMap::default(),
        }
    }

    fn name(&self, name: Option<Symbol>) -> &'a str {
        name.map_or("", |name| self.unit.name(name))
    }

    /// An `out` parameter stays a parameter, which is passed poison, so that the linker can tell
    /// overloads apart.
    fn declare_function(&mut self, shader: &mut Shader, function: &tree::Function) -> FunctionId {
        let unit = self.unit;
        let parameters = function.parameters.iter().map(|&it| self.ty(shader, unit[it].ty));
        let is_selection = function.implementations.is_some();
        let parameters = is_selection.then_some(Type::UINT).into_iter().chain(parameters).collect();
        let mut result = self.ty(shader, function.return_type);
        let outputs: Vec<_> =
            outputs(unit, function).map(|it| self.ty(shader, unit[it].ty)).collect();
        let mut passing = Vec::new();
        if !outputs.is_empty() {
            passing.extend(function.parameters.iter().map(|&it| match unit[it].storage {
                Storage::Parameter(passing) => passing,
                _ => Passing::In,
            }));
            let returned = Some(result).filter(|&ty| ty != Type::Void);
            result = results_type(&mut shader.types, returned.into_iter().chain(outputs));
        }
        let mut declared = Function::new(unit.name(function.name), parameters, result);
        declared.passing = passing;
        declared.builtin = is_selection.then_some(BuiltinFunction::Subroutine);
        shader.functions.add(declared)
    }
}

/// The parameters that are copied out.
fn outputs(unit: &Unit, function: &tree::Function) -> impl Iterator<Item = VariableId> {
    let parameters = function.parameters.iter().copied();
    parameters.filter(|&it| match unit[it].storage {
        Storage::Parameter(passing) => passing != Passing::In && !is_ray_query(unit, unit[it].ty),
        _ => false,
    })
}

/// A ray query is never copied, whatever its parameter says: functions are given its handle.
fn is_ray_query(unit: &Unit, ty: TypeId) -> bool {
    unit[unit.types.innermost(ty)] == tree::Type::RayQuery
}
