//! Runs the fragments of a 2 by 2 quad side by side, and takes derivatives between them.

use shakedown_syntax::{Span, Stage};
use shakedown_typed_tree::{BuiltinVariable, Modes};

use super::arrangement::Lanes;
use super::drawing::Shading;
use super::exchange::tangle_fault;
use super::instances::take_last;
use super::{Flow, Invocation, Machine, Pause};
use crate::arithmetic::as_float;
use crate::code::{Derivative, Instruction, Slope};
use crate::float::Float;
use crate::hazard::{Fault, HazardCause};
use crate::shader::Shader;
use crate::value::Value;

/// The bit of a fragment's index in its quad that says which column it is in, and which row.
const COLUMN: usize = 1;
const ROW: usize = 2;

impl Derivative {
    /// Its value at the fragment `index`, from the values of its operand in the quad.
    fn at(self, index: usize, quad: [Float; 4]) -> Result<Float, Fault> {
        let along = |axis: usize| {
            let across = |index: usize| quad[index | axis].minus(quad[index & !axis]);
            let own = across(index)?;
            // A coarse derivative may be that of the other row or column.
            Ok(if self.is_fine { own } else { own.hull(across(index ^ COLUMN ^ ROW)?) })
        };
        match self.slope {
            Slope::X => along(COLUMN),
            Slope::Y => along(ROW),
            Slope::Width => along(COLUMN)?.abs().plus(along(ROW)?.abs()),
        }
    }
}

impl Machine<'_> {
    pub(super) fn run_fragments(&mut self, shader: &Shader, shadings: &mut [Shading]) -> Flow {
        let mut waiting = Vec::new();
        for (index, shading) in shadings.iter_mut().enumerate() {
            self.start_shading(shader, index, shading);
            self.run_to_derivative(shader, shading, &mut waiting)?;
        }
        let mut called = Vec::new();
        while !waiting.is_empty() {
            let mut met = take_last(&mut waiting);
            let (code, position) = (&self.program.code, met[0].next - 1);
            // If only part of the quad is here, the result is undefined already.
            let (span, is_whole) = (code.spans[position], met.len() == 4);
            match code.instructions[position] {
                Instruction::Derivative(derivative) => {
                    self.differentiate(derivative, &mut met, span);
                    called.extend((is_whole && !derivative.is_implicit).then(|| met[0].path()));
                }
                Instruction::Exchange(ref exchange) => {
                    let is_maximal = shader.layout.modes.contains(Modes::MAXIMAL_RECONVERGENCE);
                    let fault = tangle_fault(&met, is_maximal, is_whole);
                    self.exchange(exchange, &mut met, Lanes::QUAD, fault, span)?;
                    called.extend((is_whole && !is_maximal).then(|| met[0].path()));
                }
                _ => {}
            }
            for invocation in met {
                let shading = &mut shadings[invocation.index as usize];
                self.spare.push(std::mem::replace(&mut self.current, invocation));
                self.run_to_derivative(shader, shading, &mut waiting)?;
            }
        }
        self.require_same_derivatives(called)
    }

    fn run_to_derivative(
        &mut self,
        shader: &Shader,
        shading: &mut Shading,
        waiting: &mut Vec<Invocation>,
    ) -> Flow {
        match self.execute()? {
            Pause::Barrier => self.set_aside(waiting)?,
            Pause::Halt if self.current.is_demoted => {}
            Pause::Halt => shading.results.push(self.outputs(shader)),
            Pause::Discard | Pause::Emit | Pause::EndPrimitive => {}
        }
        Ok(())
    }

    pub(super) fn push_is_helper(&mut self) {
        self.current.stack.push(Value::from_bool(self.current.is_helper));
    }

    /// Makes the current invocation a helper.
    pub(super) fn demote(&mut self, span: Span) {
        (self.current.is_helper, self.current.is_demoted) = (true, true);
        let Some(Shader { inputs, .. }) = self.program.shader(Stage::Fragment) else { return };
        for port in
            inputs.ports.iter().filter(|it| it.builtin == Some(BuiltinVariable::HelperInvocation))
        {
            self.current.memory[inputs.offset + port.scalars.start] =
                Value::unset(HazardCause::HelperAfterDemote, span);
        }
    }

    /// Finishes the instruction at which these invocations have met.
    fn differentiate(&mut self, derivative: Derivative, met: &mut [Invocation], span: Span) {
        for depth in 1..=usize::from(derivative.count) {
            let operand = |it: &Invocation| it.stack[it.stack.len() - depth];
            let quad = <&[_; 4]>::try_from(&*met).ok().map(|quad| quad.each_ref().map(operand));
            for invocation in met.iter_mut() {
                let result = match quad.map(floats) {
                    None => Err(Fault::Undefined(HazardCause::DivergentDerivative)),
                    Some(Err(open)) => Ok(open),
                    Some(Ok(quad)) if quad.iter().any(Float::holds_derivative) => {
                        Err(Fault::Undefined(HazardCause::HigherDerivative))
                    }
                    Some(Ok(quad)) => derivative.at(invocation.index as usize, quad).map(|slope| {
                        let is_followed = self.journal.model.follows_derivatives;
                        Value::Float(
                            slope.traced(quad.into_iter(), span).with_derivative(is_followed),
                        )
                    }),
                };
                let slot = invocation.stack.len() - depth;
                invocation.stack[slot] = self.journal.settle(result, span);
            }
        }
    }
}

/// The numbers, or the first value that is none.
fn floats(values: [Value; 4]) -> Result<[Float; 4], Value> {
    let [first, second, third, fourth] = values.map(|value| as_float(&value).ok_or(value));
    Ok([first?, second?, third?, fourth?])
}
