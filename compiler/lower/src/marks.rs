//! Gives instructions their flags and source lines.

use rustc_hash::FxHashSet;
use shakedown_fold::library::{Body, Formula};
use shakedown_ir::{
    Cursor, Editor, Flags, FunctionId, Numeric, Opcode, Operand, Precision, Shader, SourceLine,
    Value,
};
use shakedown_syntax::Span;
use shakedown_typed_tree::ExprId;

use crate::function::FunctionLowering;
use crate::precise::Part;
use crate::{Context, precise};

/// With more `precise` members, all of a struct counts, or each copy would cost a search for each.
const MEMBERS_TOLD_APART: usize = 16;

/// The flags of an operation that has this precision.
pub(crate) fn flags_for(precision: Option<Precision>) -> Flags {
    match precision {
        Some(Precision::Low | Precision::Medium) => Flags::RELAXED,
        Some(Precision::High) | None => Flags::empty(),
    }
}

impl FunctionLowering<'_, '_> {
    /// Gives `flags` to what `emit` adds, except where that sets others.
    #[inline]
    pub(crate) fn with_flags<T>(&mut self, flags: Flags, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.builder.set_flags(flags);
        let result = emit(self);
        self.builder.set_flags(outer);
        result
    }

    /// Gives the precision and the line of `expr` to what `emit` adds.
    #[inline]
    pub(crate) fn as_part_of<T>(&mut self, expr: ExprId, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.move_to(self.unit[expr].span);
        let result = self.with_flags(flags_for(self.unit[expr].precision), emit);
        if let Some(outer) = outer {
            self.builder.set_line(Some(outer));
        }
        result
    }

    /// Notes what is `precise` of a value that is stored or returned: all of it, or the members
    /// that its type says.
    #[inline]
    pub(crate) fn note_precise(&mut self, value: Operand, is_precise: bool) {
        if is_precise {
            return self.precise.push((value, Part::new()));
        }
        if self.context.precise_members.is_empty() {
            return;
        }
        let (mut ty, mut elements) = (self.builder.type_of(value), Part::new());
        while let Some(element) = self.builder.shader().types.array_element(ty) {
            elements.push(None);
            ty = element;
        }
        let members = self.context.precise_members.get(&ty).map_or(&[][..], Vec::as_slice);
        if members.len() > MEMBERS_TOLD_APART {
            return self.precise.push((value, Part::new()));
        }
        for &member in members {
            self.precise.push((value, elements.iter().copied().chain([Some(member)]).collect()));
        }
    }

    /// If lines are wanted, makes that of `span` the current one, and returns the one before.
    #[inline]
    pub(crate) fn move_to(&mut self, span: Span) -> Option<SourceLine> {
        let (name, line) = self.context.locate?(span.start);
        let file = self.builder.shader_mut().file(name);
        self.builder.set_line(SourceLine::new(file, line))
    }
}

impl Context<'_> {
    /// The shader's own copy of a library body, with `flags` on all that it computes.
    pub(crate) fn import(
        &mut self,
        shader: &mut Shader,
        (formula, shape, flags): (Formula, Numeric, Flags),
    ) -> FunctionId {
        *self.imports.entry((formula, shape, flags)).or_insert_with(|| {
            let copy = Body::get(formula, shape).copy_into(shader);
            if !flags.is_empty() {
                let values = shader.functions[copy].value_arena().iter();
                let operations = values.filter(|(_, it)| matches!(it.opcode(), Opcode::Op(_)));
                let operations: Vec<_> = operations.map(|(value, _)| value).collect();
                let mut editor = Editor::new(shader, copy);
                operations.into_iter().for_each(|value| editor.set_flags(value, flags));
            }
            copy
        })
    }

    /// Marks all that feeds the values that `function` stores in `precise` places.
    pub(crate) fn mark_precise(
        &mut self,
        shader: &mut Shader,
        function: FunctionId,
        stored: Vec<(Operand, Part)>,
    ) {
        let feeders = precise::feeders(shader, &shader.functions[function], stored);
        let mut editor = Editor::new(shader, function);
        for value in feeders {
            editor.set_flags(value, editor.function()[value].flags() | Flags::PRECISE);
            self.call_precise_copy(&mut editor, value);
        }
    }

    /// A builtin is one operation in GLSL, so if `call` goes to a library body, all of that counts.
    fn call_precise_copy(&mut self, editor: &mut Editor, call: Value) {
        let &Opcode::Call(callee) = editor.function()[call].opcode() else { return };
        let Some((&(formula, shape, flags), _)) = self.imports.iter().find(|it| *it.1 == callee)
        else {
            return;
        };
        let copy = self.import(editor.shader_mut(), (formula, shape, flags | Flags::PRECISE));
        let arguments = editor.function()[call].operands().to_vec();
        let replaced =
            editor.insert(Cursor::Before(call), Opcode::Call(copy), &arguments).and_then(|new| {
                editor.inherit(new, call);
                editor.replace(call, new.into())
            });
        replaced.expect("the copies have one signature");
    }

    /// Removes the copies of library bodies whose calls have all gone to a `precise` copy.
    pub(crate) fn drop_replaced_imports(self, shader: &mut Shader) {
        if !self.imports.keys().any(|(.., flags)| flags.contains(Flags::PRECISE)) {
            return;
        }
        let called: FxHashSet<_> = shader.functions.iter().flat_map(|it| it.1.callees()).collect();
        let mut unused =
            Vec::from_iter(self.imports.into_values().filter(|it| !called.contains(it)));
        unused.sort_by_key(|copy| copy.index());
        for copy in unused {
            shader.functions.remove(copy).expect("it was imported once");
        }
    }
}
