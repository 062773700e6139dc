//! Copies inside one shader, where types, constants, globals and callees stand for themselves.

use super::body::{Reader, ShaderScope};
use super::{BodyRemap, CloneError, plan_body};
use crate::edit::Assembler;
use crate::function::SavedSource;
use crate::typing::Typing;
use crate::{
    ConstantId, Cursor, Editor, Function, FunctionId, GlobalId, Jump, Opcode, Operand, RegionId,
    Shader, SourceLine, SpecId, Type,
};

impl ShaderScope for &Shader {
    fn ty(&mut self, ty: Type) -> Result<Type, CloneError> {
        Ok(self.types.check_owner(ty).map(|()| ty)?)
    }

    fn constant(&mut self, constant: ConstantId) -> Result<ConstantId, CloneError> {
        Ok(self.constants.arena().get(constant).map(|_| constant)?)
    }

    fn spec(&mut self, spec: SpecId) -> Result<SpecId, CloneError> {
        Ok(self.types.specs().get(spec).map(|_| spec)?)
    }

    fn line(&mut self, line: SourceLine) -> Option<SourceLine> {
        Some(line)
    }

    fn mapped_global(&self, global: GlobalId) -> Result<GlobalId, CloneError> {
        Ok(self.globals.get(global).map(|_| global)?)
    }

    fn mapped_function(&self, function: FunctionId) -> Result<FunctionId, CloneError> {
        Ok(self.functions.get(function).map(|_| function)?)
    }
}

/// Adds a copy of one of the shader's own functions to it.
pub fn clone_function(
    shader: &mut Shader,
    id: FunctionId,
) -> Result<(FunctionId, BodyRemap), CloneError> {
    let source = shader.functions.get(id)?;
    let mut copy = super::declaration(source, &mut &*shader)?;
    let body = plan_body(source, &mut &*shader)?;
    let remap = body.build(&mut copy, &mut shader.constants);
    Ok((shader.functions.add(copy), remap))
}

impl Editor<'_> {
    /// Copies what lies between two cursors of one list of `source`, which is any function of the
    /// shader, into a detached region of the edited function. Returns `substitutes` with an entry
    /// added for all that was copied.
    ///
    /// Within one function, values from outside the range and locals stand for themselves unless
    /// they have a substitute. From another function each needs one, as does each parameter.
    ///
    /// ```
    /// # use shakedown_ir::{BodyRemap, Cursor, Editor, parse, validate};
    /// let mut shader = parse("shader compute 450  fn @f() { b0: control_barrier }")?;
    /// let id = shader.functions.handles().next().unwrap();
    /// let mut editor = Editor::new(&mut shader, id);
    /// let block = editor.function().entry();
    ///
    /// let (start, end) = (Cursor::Start(block), Cursor::End(block));
    /// let (copy, remap) = editor.clone_range(id, start, end, BodyRemap::default())?;
    /// editor.reinsert(copy, end)?;
    /// assert_eq!((editor.function().values().count(), remap.values.pairs().len()), (2, 1));
    /// validate(&shader)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn clone_range(
        &mut self,
        source: FunctionId,
        start: Cursor,
        end: Cursor,
        substitutes: BodyRemap,
    ) -> Result<(RegionId, BodyRemap), CloneError> {
        let (mut shader, target) = (self.shader(), self.function());
        let source = shader.functions.get(source)?;
        let in_place = std::ptr::eq(source, target);
        let span = source.span(start, end)?;
        check_substitutes(shader, source, target, &substitutes)?;
        let reader = Reader { source, scope: &mut shader, substitutes: &substitutes, in_place };
        let plan = reader.read(span)?;
        for opcode in plan.opcodes().filter(|_| !in_place) {
            match opcode {
                Opcode::Parameter(_) => return Err(CloneError::UnmappedValue),
                Opcode::Jump(Jump::Return) if source.result != target.result => {
                    return Err(CloneError::ReturnType);
                }
                _ => {}
            }
        }

        let mut remap = substitutes;
        let (function, constants) = self.parts();
        let (mut assembler, region) = Assembler::region(function, constants);
        plan.build(&mut assembler, &mut remap);
        if in_place {
            function.regions[region].saved_sources = sources_of_loose_jumps(function, &remap);
        }
        Ok((region, remap))
    }
}

/// Each substitute must be the target's, and have the type of what it stands for.
fn check_substitutes(
    shader: &Shader,
    source: &Function,
    target: &Function,
    substitutes: &BodyRemap,
) -> Result<(), CloneError> {
    let mut fits = true;
    for (value, &substitute) in substitutes.values.pairs() {
        let ty = Typing { shader, function: target }.operand(substitute)?;
        fits &= source.values.get(value)?.ty == ty && ty != Type::Void;
    }
    for (local, &substitute) in substitutes.locals.pairs() {
        fits &= source.locals.get(local)?.ty == target.locals.get(substitute)?.ty;
    }
    if fits { Ok(()) } else { Err(CloneError::SubstituteType) }
}

/// What the copied jumps will give to the phis that the source's jumps reach, should the copy be
/// inserted where they lead to the same blocks.
fn sources_of_loose_jumps(function: &Function, remap: &BodyRemap) -> Vec<SavedSource> {
    let translated = |operand: Operand| {
        operand.value().and_then(|value| remap.values.get(value).copied()).unwrap_or(operand)
    };
    let mut saved = Vec::new();
    for (source, &block) in remap.blocks.pairs() {
        if function.loose_jump(block).is_some() {
            saved.extend(function.sources_given_by(source).map(
                |SavedSource { phi, operand, .. }| SavedSource {
                    block,
                    phi,
                    operand: translated(operand),
                },
            ));
        }
    }
    saved
}
