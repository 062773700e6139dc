//! Copies the objects of one stage into one shader, joining what they declare in common.

use rustc_hash::{FxHashMap, FxHashSet};
use shakedown_ir::{
    Cloner, Cursor, Decorations, Editor, Function, FunctionId, Global, GlobalId, Opcode, Recursion,
    Remap, Shader, Storage, Type,
};

use crate::LinkError;

/// The function in which an object without `main` runs the initialisers of its globals.
const INITIALIZER: &str = "gl_initialize";

/// The name by which objects know one global. Each kind of block has a name space of its own.
type GlobalKey<'a> = (&'a str, Option<Storage>);

/// `None` for a temporary of the compiler.
fn global_key(global: &Global) -> Option<GlobalKey<'_>> {
    match &global.block {
        Some(block) => Some((&block.name, Some(global.storage))),
        None => (!global.name.is_empty()).then_some((&global.name, None)),
    }
}

struct Merger<'a> {
    stage: Shader,
    globals: FxHashMap<GlobalKey<'a>, GlobalId>,
    functions: FxHashMap<(&'a str, Vec<Type>), FunctionId>,
    initializers: Vec<FunctionId>,
}

/// One shader with the globals of `objects`, which are not empty, and the functions that run.
pub(crate) fn merge(objects: &[&Shader]) -> Result<Shader, LinkError> {
    if objects.len() > 1 && objects.iter().any(|object| object.version.es) {
        return Err(LinkError::SeveralEsObjects);
    }
    let newest = objects.iter().max_by_key(|object| object.version.number);
    let newest = newest.ok_or(LinkError::NoObjects)?;
    let mut merger = Merger {
        stage: Shader::new(newest.stage, newest.version),
        globals: FxHashMap::default(),
        functions: FxHashMap::default(),
        initializers: Vec::new(),
    };
    objects.iter().try_for_each(|object| merger.add(object))?;
    let Merger { mut stage, initializers, .. } = merger;
    let main = stage.entry_point.ok_or(LinkError::MissingMain)?;
    let mut editor = Editor::new(&mut stage, main);
    for &initializer in initializers.iter().rev() {
        editor.insert(Cursor::Start(editor.function().entry()), Opcode::Call(initializer), &[])?;
    }
    keep_called_functions(&mut stage, main)?;
    Ok(stage)
}

impl<'a> Merger<'a> {
    fn add(&mut self, object: &'a Shader) -> Result<(), LinkError> {
        join(&mut self.stage.layout.local_size, object.layout.local_size)
            .map_err(|(first, second)| LinkError::LocalSizeMismatch(first, second))?;
        let mut remap = Remap::default();
        for id in object.globals.handles() {
            self.add_global(object, id, &mut remap)?;
        }
        for id in object.functions.handles() {
            self.declare_function(object, id, &mut remap)?;
        }
        for (id, function) in object.functions.iter().filter(|(_, function)| function.defined) {
            let copy = Cloner::new(object, &mut self.stage, &mut remap).declare(id)?;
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

    fn add_global(
        &mut self,
        object: &'a Shader,
        id: GlobalId,
        remap: &mut Remap,
    ) -> Result<(), LinkError> {
        let global = &object.globals[id];
        let key = global_key(global);
        let mut cloner = Cloner::new(object, &mut self.stage, remap);
        let Some((&(name, _), &known)) = key.and_then(|key| self.globals.get_key_value(&key))
        else {
            let copy = cloner.global(id)?;
            self.globals.extend(key.map(|key| (key, copy)));
            return Ok(());
        };
        let ty = cloner.ty(global.ty)?;
        let initializer = global.initializer.map(|id| cloner.constant(id)).transpose()?;
        remap.globals.insert(id, known);
        let known = &mut self.stage.globals[known];
        let checks = [
            ("storage qualifiers", known.storage == global.storage),
            ("types", known.ty == ty),
            ("layouts", known.block == global.block),
            ("instance names", known.name.is_empty() == global.name.is_empty()),
            ("initialisers", join(&mut known.initializer, initializer).is_ok()),
            ("qualifiers", join_decorations(&mut known.decorations, global.decorations)),
        ];
        match checks.into_iter().find(|&(_, agree)| !agree) {
            Some((what, _)) => Err(LinkError::Mismatch { name: name.into(), what }),
            None => Ok(()),
        }
    }

    fn declare_function(
        &mut self,
        object: &'a Shader,
        id: FunctionId,
        remap: &mut Remap,
    ) -> Result<(), LinkError> {
        let Function { name, builtin, parameters, result, .. } = &object.functions[id];
        let mut cloner = Cloner::new(object, &mut self.stage, remap);
        if builtin.is_some() || name == INITIALIZER {
            let copy = cloner.declare(id)?;
            self.initializers.extend(builtin.is_none().then_some(copy));
            return Ok(());
        }
        let parameters = parameters.iter().map(|&ty| cloner.ty(ty)).collect::<Result<_, _>>()?;
        let (key, result) = ((name.as_str(), parameters), cloner.ty(*result)?);
        let Some(&known) = self.functions.get(&key) else {
            self.functions.insert(key, cloner.declare(id)?);
            return Ok(());
        };
        if self.stage.functions[known].result != result {
            return Err(LinkError::Mismatch { name: name.clone(), what: "return types" });
        }
        remap.functions.insert(id, known);
        Ok(())
    }
}

/// Joins what one object or another may leave out; fails with the two values if they differ.
fn join<T: Copy + PartialEq>(known: &mut Option<T>, new: Option<T>) -> Result<(), (T, T)> {
    *known = known.or(new);
    known.zip(new).filter(|(known, new)| known != new).map_or(Ok(()), Err)
}

/// Whether the two agree.
fn join_decorations(known: &mut Decorations, new: Decorations) -> bool {
    let Decorations {
        binding, location, component, index, offset, align, format, qualifiers, ..
    } = new;
    let numbers = [
        (&mut known.binding, binding),
        (&mut known.location, location),
        (&mut known.component, component),
        (&mut known.index, index),
        (&mut known.offset, offset),
        (&mut known.align, align),
    ];
    numbers.into_iter().all(|(known, new)| join(known, new).is_ok())
        && known.format == format
        && known.qualifiers == qualifiers
}

/// Recursion is an error anywhere; a missing body only where `main` can reach it.
fn keep_called_functions(stage: &mut Shader, main: FunctionId) -> Result<(), LinkError> {
    let recursive = |Recursion(id)| LinkError::Recursion(stage.functions[id].name.clone());
    let all = stage.callees_first(stage.functions.handles()).map_err(recursive)?;
    let called = stage.callees_first([main]).map_err(recursive)?;
    if let Some(&missing) = called.iter().find(|&&id| !stage.functions[id].defined) {
        return Err(LinkError::UndefinedFunction(stage.functions[missing].name.clone()));
    }
    let called: FxHashSet<_> = called.into_iter().collect();
    for id in all.into_iter().filter(|id| !called.contains(id)) {
        stage.functions.remove(id).map_err(|error| LinkError::InvalidObject(error.into()))?;
    }
    Ok(())
}
