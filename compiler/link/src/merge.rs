//! Copies the objects of one stage into one shader, joining what they declare in common.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use shakedown_ir::{
    Cloner, Cursor, Editor, Function, FunctionId, GlobalId, INITIALIZER, Opcode, Recursion, Remap,
    Root, Shader, Stage, Storage, Type, Usage,
};

use crate::globals::{Globals, check_member_names};
use crate::{LinkError, builtins, dead_calls, specialization, stage_layout, subroutines};

/// The objects of one stage as one shader.
pub(crate) struct Merged {
    pub(crate) shader: Shader,
    /// The globals that its functions name.
    pub(crate) active: FxHashSet<GlobalId>,
}

struct Merger<'a> {
    stage: Shader,
    globals: Globals<'a>,
    /// The globals that the object with `main` declares.
    beside_main: FxHashSet<GlobalId>,
    /// By name, parameters, and whether it stands for a subroutine type.
    functions: FxHashMap<(&'a str, Vec<Type>, bool), FunctionId>,
    initializers: Vec<FunctionId>,
}

/// One shader with the globals of `objects`, which are not empty, and the functions that run.
pub(crate) fn merge(objects: &[&Shader]) -> Result<Merged, LinkError> {
    builtins::check_objects(objects)?;
    subroutines::check_objects(objects)?;
    let newest = objects.iter().max_by_key(|object| object.version.number);
    let newest = newest.ok_or(LinkError::NoObjects)?;
    let mut merger = Merger {
        stage: newest.empty_like(),
        globals: Globals::default(),
        beside_main: FxHashSet::default(),
        functions: FxHashMap::default(),
        initializers: Vec::new(),
    };
    objects.iter().try_for_each(|object| merger.add(object))?;
    let Merger { mut stage, initializers, beside_main, .. } = merger;
    specialization::check(&stage)?;
    let main = stage.entry_point.ok_or(LinkError::MissingMain(stage.stage))?;
    let mut editor = Editor::new(&mut stage, main);
    for &initializer in initializers.iter().rev() {
        editor.insert(Cursor::Start(editor.function().entry()), Opcode::Call(initializer), &[])?;
    }
    finish(stage, main, |id| beside_main.contains(&id))
}

/// What [`merge`] makes of one object, without the copy.
pub(crate) fn adopt(object: Shader) -> Result<Merged, LinkError> {
    // Merging turns a selection with nothing to pick into a declaration.
    if object.functions.iter().any(|(_, function)| subroutines::is_selection(function)) {
        return merge(&[&object]);
    }
    builtins::check_objects(&[&object])?;
    let main = object.entry_point.ok_or(LinkError::MissingMain(object.stage))?;
    finish(object, main, |_| true)
}

fn finish(
    mut stage: Shader,
    main: FunctionId,
    is_beside_main: impl Fn(GlobalId) -> bool,
) -> Result<Merged, LinkError> {
    keep_called_functions(&mut stage, main)?;
    stage_layout::complete(&mut stage)?;
    check_member_names(&stage)?;
    let active = active_globals(&stage);
    drop_unused_globals(&mut stage, &active, is_beside_main)?;
    Ok(Merged { shader: stage, active })
}

impl<'a> Merger<'a> {
    fn add(&mut self, object: &'a Shader) -> Result<(), LinkError> {
        let mut remap = Remap::default();
        self.globals.bind_referenced(object, &mut remap);
        let mut cloner = Cloner::new(object, &mut self.stage, &mut remap);
        for (_, leaf) in object.spec_leaves() {
            cloner.spec(leaf)?;
        }
        let layout = cloner.layout()?;
        stage_layout::combine(&mut self.stage, &layout)?;
        for id in object.globals.handles() {
            let copy = self.globals.add(object, id, &mut self.stage, &mut remap)?;
            self.beside_main.extend(object.entry_point.map(|_| copy));
        }
        for id in object.functions.handles() {
            self.declare_function(object, id, &mut remap)?;
        }
        for (id, function) in object.functions.iter().filter(|(_, function)| function.defined) {
            let copy = Cloner::new(object, &mut self.stage, &mut remap).declare(id)?;
            if subroutines::is_selection(function) && !subroutines::has_choices(function) {
                continue;
            }
            if self.stage.functions[copy].defined {
                return Err(LinkError::DuplicateFunction(function.name.clone()));
            }
            Cloner::new(object, &mut self.stage, &mut remap).define(id)?;
            if object.entry_point == Some(id) {
                self.stage.entry_point = Some(copy);
            }
        }
        Ok(())
    }

    fn declare_function(
        &mut self,
        object: &'a Shader,
        id: FunctionId,
        remap: &mut Remap,
    ) -> Result<(), LinkError> {
        let Function { name, builtin, parameters, passing, result, .. } = &object.functions[id];
        let mut cloner = Cloner::new(object, &mut self.stage, remap);
        let is_selection = subroutines::is_selection(&object.functions[id]);
        if (builtin.is_some() && !is_selection) || name == INITIALIZER {
            let copy = cloner.declare(id)?;
            self.initializers.extend(builtin.is_none().then_some(copy));
            return Ok(());
        }
        let parameters = parameters.iter().map(|&ty| cloner.ty(ty)).collect::<Result<_, _>>()?;
        let (key, result) = ((name.as_str(), parameters, is_selection), cloner.ty(*result)?);
        let Some(&known) = self.functions.get(&key) else {
            self.functions.insert(key, cloner.declare(id)?);
            return Ok(());
        };
        if self.stage.functions[known].passing != *passing {
            return Err(LinkError::Mismatch { name: name.clone(), what: "parameter qualifiers" });
        }
        if self.stage.functions[known].result != result {
            return Err(LinkError::Mismatch { name: name.clone(), what: "return types" });
        }
        remap.functions.insert(id, known);
        Ok(())
    }
}

fn active_globals(stage: &Shader) -> FxHashSet<GlobalId> {
    let instructions = stage.functions.iter().flat_map(|(_, it)| it.value_arena().iter());
    let global = |root| if let Root::Global(id) = root { Some(id) } else { None };
    let mut active = FxHashSet::with_capacity_and_hasher(stage.globals.len(), FxBuildHasher);
    active.extend(instructions.filter_map(|(_, instruction)| global(instruction.opcode().root()?)));
    active
}

/// Named constants are there only to be compared. An output that only an object without `main`
/// declares stays, since the next stage may declare it too; but no stage follows the fragment
/// stage, where it would only take up a draw buffer.
fn drop_unused_globals(
    stage: &mut Shader,
    active: &FxHashSet<GlobalId>,
    is_beside_main: impl Fn(GlobalId) -> bool,
) -> Result<(), LinkError> {
    for id in stage.globals.handles().filter(|id| !active.contains(id)).collect::<Vec<_>>() {
        let global = &stage.globals[id];
        let is_dropped = match global.storage {
            Storage::Private => global.decorations.usage.contains(Usage::CONSTANT),
            Storage::Output => stage.stage == Stage::Fragment && !is_beside_main(id),
            _ => false,
        };
        if is_dropped {
            stage.globals.remove(id).map_err(|error| LinkError::InvalidObject(error.into()))?;
        }
    }
    Ok(())
}

/// Recursion is an error anywhere; a missing body only where `main` can reach it.
fn keep_called_functions(stage: &mut Shader, main: FunctionId) -> Result<(), LinkError> {
    let makes_calls = |function: &Function| {
        function.value_arena().iter().any(|(_, it)| matches!(it.opcode(), Opcode::Call(_)))
    };
    if stage.functions.len() == 1 && !makes_calls(&stage.functions[main]) {
        return Ok(());
    }
    dead_calls::remove(stage)?;
    let recursive = |Recursion(id)| LinkError::Recursion(stage.functions[id].name.clone());
    let called = stage.callees_first([main]).map_err(recursive)?;
    let mut is_called = vec![false; stage.functions.slot_count()];
    called.iter().for_each(|id| is_called[id.index()] = true);
    let uncalled: Vec<_> = stage.functions.handles().filter(|id| !is_called[id.index()]).collect();
    stage.callees_first(uncalled.iter().copied()).map_err(recursive)?;
    if let Some(&missing) = called.iter().find(|&&id| !stage.functions[id].defined) {
        return Err(LinkError::UndefinedFunction(stage.functions[missing].name.clone()));
    }
    for id in uncalled {
        stage.functions.remove(id).map_err(|error| LinkError::InvalidObject(error.into()))?;
    }
    Ok(())
}
