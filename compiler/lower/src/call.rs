//! Lowers calls to user functions and builtins, with their copy-in and copy-out.

use shakedown_fold::library::{Body, Formula, Implementation, implementation, on_words};
use shakedown_fold::operations::{Arithmetic, numeric};
use shakedown_ir::{AtomicOp, Flags, Intrinsic, Numeric, Opcode, Operand, Precision, Root};
use shakedown_typed_tree::{Argument, Builtin, Callee, ExprId, Passing, Type, TypeId, UnaryOp};
use smallvec::SmallVec;

use crate::function::FunctionLowering;
use crate::is_ray_query;
use crate::marks::flags_for;
use crate::place::Place;

type Operands = SmallVec<[Operand; 4]>;

impl FunctionLowering<'_, '_> {
    pub(crate) fn call(&mut self, callee: Callee, arguments: &[Argument], call: ExprId) -> Operand {
        let (unit, result) = (self.unit, self.unit[call].ty);
        // Some builtins give a few bits for an operand that has many, which must not be cut short.
        let flags = || {
            let is_high =
                arguments.iter().any(|it| unit[it.expr].precision == Some(Precision::High));
            let reads_image =
                arguments.first().is_some_and(|it| numeric(it.parameter_type).is_none());
            flags_for(unit[call].precision.filter(|_| reads_image || !is_high))
        };
        match callee {
            Callee::Builtin(builtin) => {
                let flags = flags();
                self.with_flags(flags, |this| this.builtin(builtin, arguments, result, flags))
            }
            Callee::Device(function) => {
                self.with_flags(flags(), |this| this.device(function, arguments, result))
            }
            Callee::Texture(function) => self.texture(function, arguments, result),
            Callee::Subroutine(selector) => self.call_subroutine(selector, arguments, result),
            Callee::User(function) => {
                let callee = self.context.functions[function.index()];
                let value = self.with_copies(arguments, result, |this, inputs| {
                    this.builder.call(callee, inputs)
                });
                self.nonuniform_if(unit[function].returns_nonuniform, value)
            }
        }
    }

    fn builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[Argument],
        result: TypeId,
        flags: Flags,
    ) -> Operand {
        match implementation(builtin, arguments, result) {
            Implementation::Op(op) => {
                let inputs = self.inputs(arguments);
                self.builder.broadcast(op, &inputs)
            }
            Implementation::Reversed(op) => {
                let mut inputs = self.inputs(arguments);
                inputs.reverse();
                self.builder.broadcast(op, &inputs)
            }
            Implementation::OnWords(op) => {
                let inputs = self.inputs(arguments);
                on_words(&mut self.builder, op, &inputs)
            }
            Implementation::Reinterpret(ty) => {
                let bits = self.value(arguments[0].expr);
                self.builder.reinterpret(ty.into(), bits)
            }
            Implementation::Body(formula, shape) => {
                self.with_copies(arguments, result, |this, inputs| {
                    this.call_body((formula, shape, flags), inputs)
                })
            }
            Implementation::Zero(ty) => {
                arguments.iter().for_each(|argument| self.effects(argument.expr));
                self.builder.number(ty, 0)
            }
            Implementation::OnFirstStream(intrinsic) => {
                let zero = self.builder.int(0);
                self.builder.intrinsic(intrinsic, &[zero])
            }
            Implementation::CounterSubtract => {
                let mut inputs = self.inputs(arguments);
                inputs[1] = self.builder.unary(UnaryOp::Negate, inputs[1]);
                self.builder.intrinsic(Intrinsic::CounterAtomic(AtomicOp::Add), &inputs)
            }
            Implementation::Interpolate(point) => self.interpolate(point, arguments),
            Implementation::Atomic(op) => self.atomic(|root| Opcode::Atomic(op, root), arguments),
            Implementation::ScopedAtomic(op) => {
                self.atomic(|root| Opcode::ScopedAtomic(op, root), arguments)
            }
            Implementation::Intrinsic(intrinsic) => {
                self.with_copies(arguments, result, |this, inputs| {
                    // The last argument of a sparse load takes the texel.
                    let count = inputs.len() - usize::from(intrinsic.is_sparse());
                    this.builder.intrinsic(intrinsic, &inputs[..count])
                })
            }
        }
    }

    fn call_subroutine(
        &mut self,
        selector: ExprId,
        arguments: &[Argument],
        result: TypeId,
    ) -> Operand {
        let Type::Subroutine(prototype) = self.unit.type_of(selector) else {
            unreachable!("only a subroutine uniform is called")
        };
        let (selection, index) = (self.context.functions[prototype.index()], self.value(selector));
        self.with_copies(arguments, result, |this, inputs| {
            this.builder.call(selection, &[&[index], inputs].concat())
        })
    }

    fn inputs(&mut self, arguments: &[Argument]) -> Operands {
        arguments.iter().map(|argument| self.value(argument.expr)).collect()
    }

    /// Evaluates the arguments, makes the call with `emit`, and stores what it copies out. `emit`
    /// is given poison for an `out` argument.
    pub(crate) fn with_copies(
        &mut self,
        arguments: &[Argument],
        result: TypeId,
        emit: impl FnOnce(&mut Self, &[Operand]) -> Operand,
    ) -> Operand {
        let (mut inputs, mut targets) = (Operands::new(), Vec::new());
        for &Argument { expr, mode, parameter_type } in arguments {
            if mode == Passing::In || is_ray_query(self.unit, parameter_type) {
                inputs.push(self.value(expr));
                continue;
            }
            let access = self.access(expr);
            inputs.push(if mode == Passing::Out {
                let ty = self.ty(parameter_type);
                self.builder.poison(ty)
            } else {
                self.as_part_of(expr, |this| this.read(&access))
            });
            targets.push((access, expr));
        }
        if targets.is_empty() {
            return emit(self, &inputs);
        }
        let results = self.with_flags(Flags::empty(), |this| emit(this, &inputs));
        let returns_value = result != TypeId::VOID;
        for (index, (target, expr)) in (u32::from(returns_value)..).zip(targets) {
            self.as_part_of(expr, |this| {
                let mut value = this.builder.extract(results, index);
                if let Some(ty) = numeric(this.unit[expr].ty) {
                    value = this.builder.convert(value, ty.kind);
                }
                this.write(&target, value);
            });
        }
        if returns_value { self.builder.extract(results, 0) } else { results }
    }

    /// Calls the shader's own copy of a library body, which is made at the first call.
    fn call_body(
        &mut self,
        (formula, shape, flags): (Formula, Numeric, Flags),
        inputs: &[Operand],
    ) -> Operand {
        let function = self.context.import(self.builder.shader_mut(), (formula, shape, flags));
        let inputs = inputs.iter().zip(Body::get(formula, shape).parameters());
        let inputs: Operands =
            inputs.map(|(&input, ty)| self.builder.splat_scalar(input, ty)).collect();
        self.builder.call(function, &inputs)
    }

    fn atomic(&mut self, opcode: impl FnOnce(Root) -> Opcode, arguments: &[Argument]) -> Operand {
        let Place { root, path: mut operands, .. } = self.place(arguments[0].expr);
        operands.extend(self.inputs(&arguments[1..]));
        self.with_flags(Flags::empty(), |this| this.builder.append(opcode(root), &operands))
    }
}
