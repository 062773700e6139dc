//! The one cloner: deep copies of every size, inside a shader and across shaders.
//!
//! | to copy | call |
//! |---|---|
//! | an instruction, a block or any range | [`Editor::clone_range`](crate::Editor::clone_range) |
//! | a function, inside its shader | [`clone_function`] |
//! | types, constants, globals and functions into another shader | [`Cloner`] |
//! | a shader | [`clone_shader`] |

mod body;
mod declarations;
mod remap;
mod within;

pub use remap::{BodyRemap, HandleMap, Remap};
pub use within::clone_function;

use body::{Plan, Reader, ShaderScope};

use crate::edit::{Assembler, Span};
use crate::{
    Arena, ConstantId, Constants, EditError, Function, FunctionId, GlobalId, HandleError, Local,
    Shader, SourceLine, SpecId, Type,
};

/// Why a copy failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CloneError {
    /// A handle is not its supposed owner's, or stale.
    #[error(transparent)]
    Handle(#[from] HandleError),
    /// The cursors do not bound a range.
    #[error(transparent)]
    Range(#[from] EditError),
    /// The source uses a global that has been neither copied nor bound.
    #[error("a global is missing from the remap table")]
    UnmappedGlobal,
    /// The source calls a function that has been neither declared nor bound.
    #[error("a function is missing from the remap table")]
    UnmappedFunction,
    /// The source uses a local that has no substitute.
    #[error("a local is missing from the remap table")]
    UnmappedLocal,
    /// The source reads a value from outside the range, or a parameter, that has no substitute.
    #[error("a value is missing from the remap table")]
    UnmappedValue,
    /// A substitute's type differs from that of what it stands for, or is void.
    #[error("a substitute has the wrong type")]
    SubstituteType,
    /// The range returns, and the two functions have different result types.
    #[error("a return does not fit the target function")]
    ReturnType,
    /// The source is invalid: something other than a phi reads a later value.
    #[error("a value is used before its definition")]
    UseBeforeDefinition,
    /// The function that should receive a body has one, or has another signature.
    #[error("the target is not a matching declaration")]
    NotADeclaration,
}

/// A copy of a whole shader that shares nothing with it. Detached regions are left out.
pub fn clone_shader(source: &Shader) -> Result<(Shader, Remap), CloneError> {
    let Shader {
        stage: _,
        version: _,
        environment: _,
        vulkan: _,
        files,
        layout: _,
        types: _,
        constants: _,
        globals,
        functions,
        entry_point,
    } = source;
    let mut target = Shader { files: files.clone(), ..source.empty_like() };
    let mut remap = Remap::default();
    let mut cloner = Cloner::new(source, &mut target, &mut remap);
    cloner.globals(globals.handles())?;
    for (_, leaf) in source.spec_leaves() {
        cloner.spec(leaf)?;
    }
    let layout = cloner.layout()?;
    for function in functions.handles() {
        cloner.declare(function)?;
    }
    for function in functions.handles() {
        cloner.define(function)?;
    }
    target.entry_point = entry_point.map(|main| cloner.mapped_function(main)).transpose()?;
    target.layout = layout;
    Ok((target, remap))
}

/// Copies from one shader into another. Nothing is copied twice under one [`Remap`].
///
/// Types, constants, specialisation constants and the names of files are copied when they are met,
/// and the block of a reference counts as part of its type. Any other global or a callee that is
/// not in the remap table is an error, never a silent copy or a shared handle.
pub struct Cloner<'a> {
    source: &'a Shader,
    target: &'a mut Shader,
    remap: &'a mut Remap,
    /// Globals and their copies, which may still lack their types.
    announced: Vec<(GlobalId, GlobalId)>,
    /// By file of the source: its index in the target, once that is known.
    files: Vec<Option<u32>>,
}

impl<'a> Cloner<'a> {
    /// Copies from `source` to `target`, reading and extending `remap`.
    pub fn new(source: &'a Shader, target: &'a mut Shader, remap: &'a mut Remap) -> Self {
        Self { source, target, remap, announced: Vec::new(), files: Vec::new() }
    }

    /// Copies a function's name and signature, so that calls of it can be copied.
    pub fn declare(&mut self, id: FunctionId) -> Result<FunctionId, CloneError> {
        if let Some(&copy) = self.remap.functions.get(id) {
            return Ok(copy);
        }
        let copy = declaration(self.source.functions.get(id)?, self)?;
        let copy = self.target.functions.add(copy);
        self.remap.functions.insert(id, copy);
        Ok(copy)
    }

    /// Copies a function's body, if it has one, into the declaration that stands for it.
    pub fn define(&mut self, id: FunctionId) -> Result<(), CloneError> {
        let (source, copy) = (self.source.functions.get(id)?, self.mapped_function(id)?);
        if !source.defined || self.remap.bodies.get(id).is_some() {
            return Ok(());
        }
        let (parameters, result) = signature(source, self)?;
        let body = plan_body(source, self)?;
        let copy = &mut self.target.functions[copy];
        if copy.defined || copy.parameters != parameters || copy.result != result {
            return Err(CloneError::NotADeclaration);
        }
        let remap = body.build(copy, &mut self.target.constants);
        self.remap.bodies.insert(id, remap);
        Ok(())
    }

    /// Copies a function and all that it calls, but for those already in the remap table. On an
    /// error it adds no function.
    pub fn import_function(&mut self, id: FunctionId) -> Result<FunctionId, CloneError> {
        let mut declared = Vec::new();
        let result = self.declare_with_callees(id, &mut declared);
        let result = result.and_then(|()| declared.iter().try_for_each(|&it| self.define(it)));
        for &function in declared.iter().filter(|_| result.is_err()) {
            self.remap.bodies.remove(function);
            if let Some(copy) = self.remap.functions.remove(function) {
                self.target.functions.discard(copy);
            }
        }
        result.and_then(|()| self.mapped_function(id))
    }

    fn declare_with_callees(
        &mut self,
        id: FunctionId,
        declared: &mut Vec<FunctionId>,
    ) -> Result<(), CloneError> {
        let mut pending = vec![id];
        while let Some(next) = pending.pop() {
            if self.remap.functions.get(next).is_none() {
                self.declare(next)?;
                declared.push(next);
                pending.extend(self.source.functions[next].callees());
            }
        }
        Ok(())
    }
}

impl ShaderScope for Cloner<'_> {
    fn ty(&mut self, ty: Type) -> Result<Type, CloneError> {
        Cloner::ty(self, ty)
    }

    fn constant(&mut self, constant: ConstantId) -> Result<ConstantId, CloneError> {
        Cloner::constant(self, constant)
    }

    fn spec(&mut self, spec: SpecId) -> Result<SpecId, CloneError> {
        Cloner::spec(self, spec)
    }

    fn line(&mut self, line: SourceLine) -> Option<SourceLine> {
        let (index, names) = (line.file() as usize, &self.source.files);
        self.files.resize(names.len(), None);
        let file =
            self.files.get_mut(index)?.get_or_insert_with(|| self.target.file(&names[index]));
        SourceLine::new(*file, line.line())
    }

    fn mapped_global(&self, global: GlobalId) -> Result<GlobalId, CloneError> {
        let copy = *self.remap.globals.get(global).ok_or(CloneError::UnmappedGlobal)?;
        Ok(self.target.globals.get(copy).map(|_| copy)?)
    }

    fn mapped_function(&self, function: FunctionId) -> Result<FunctionId, CloneError> {
        let copy = *self.remap.functions.get(function).ok_or(CloneError::UnmappedFunction)?;
        Ok(self.target.functions.get(copy).map(|_| copy)?)
    }
}

fn signature(
    source: &Function,
    scope: &mut impl ShaderScope,
) -> Result<(Vec<Type>, Type), CloneError> {
    let parameters = source.parameters.iter().map(|&ty| scope.ty(ty)).collect::<Result<_, _>>()?;
    Ok((parameters, scope.ty(source.result)?))
}

fn declaration(source: &Function, scope: &mut impl ShaderScope) -> Result<Function, CloneError> {
    let (parameters, result) = signature(source, scope)?;
    let mut copy = Function::new(source.name.clone(), parameters, result);
    copy.builtin = source.builtin;
    copy.passing.clone_from(&source.passing);
    Ok(copy)
}

/// A function's locals and body, ready to be put into a declaration.
struct PlannedBody {
    defined: bool,
    locals: Arena<Local>,
    remap: BodyRemap,
    plan: Plan,
}

fn plan_body(source: &Function, scope: &mut impl ShaderScope) -> Result<PlannedBody, CloneError> {
    let (mut locals, mut remap) = (Arena::default(), BodyRemap::default());
    for (id, Local { name, ty, relaxed }) in source.locals.iter() {
        remap.locals.insert(
            id,
            locals.add(Local { name: name.clone(), ty: scope.ty(*ty)?, relaxed: *relaxed }),
        );
    }
    let plan =
        Reader { source, scope, substitutes: &remap, in_place: false }.read(Span::body(source))?;
    Ok(PlannedBody { defined: source.defined, locals, remap, plan })
}

impl PlannedBody {
    fn build(self, target: &mut Function, constants: &mut Constants) -> BodyRemap {
        let Self { defined, locals, mut remap, plan } = self;
        (target.defined, target.locals) = (defined, locals);
        plan.build(&mut Assembler::body(target, constants), &mut remap);
        remap
    }
}
