//! Runs the fragments of a 2 by 2 quad side by side, and takes derivatives between them.

use super::drawing::Shading;
use super::{Flow, Invocation, Machine, Pause};
use crate::arithmetic::as_float;
use crate::code::{Derivative, Instruction, Slope};
use crate::float::Float;
use crate::hazard::{Cause, Fault};
use crate::shader::Shader;
use crate::value::Value;

/// The bit of a fragment's index in its quad that says which column it is in, and which row.
const COLUMN: usize = 1;
const ROW: usize = 2;

impl Invocation {
    /// The calls and loop iterations that it is in, from the outside in, and then its instruction.
    /// One that is behind another has the lesser path.
    fn path(&self) -> Vec<usize> {
        let mut path = Vec::new();
        let mut outer = 0;
        let calls = self.frames.iter().map(|frame| (frame.loops, frame.return_to));
        for (loops, position) in calls.chain([(self.iterations.len(), self.next)]) {
            path.extend(self.iterations[outer..loops].iter().flatten().map(|&it| it as usize));
            path.push(position);
            outer = loops;
        }
        path
    }
}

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
        // Those that are ahead wait, since the others may yet join them after a branch.
        while let Some(last) = waiting.iter().map(Invocation::path).min() {
            let mut met: Vec<_> = waiting.extract_if(.., |it| it.path() == last).collect();
            met.sort_by_key(|invocation| invocation.index);
            self.differentiate(&mut met);
            for invocation in met {
                let shading = &mut shadings[invocation.index as usize];
                self.spare.push(std::mem::replace(&mut self.current, invocation));
                self.run_to_derivative(shader, shading, &mut waiting)?;
            }
        }
        Ok(())
    }

    fn run_to_derivative(
        &mut self,
        shader: &Shader,
        shading: &mut Shading,
        waiting: &mut Vec<Invocation>,
    ) -> Flow {
        match self.execute()? {
            Pause::Barrier => self.set_aside(waiting)?,
            Pause::Halt => shading.results.push(self.outputs(shader)),
            Pause::Discard | Pause::Emit | Pause::EndPrimitive => {}
        }
        Ok(())
    }

    /// Finishes the instruction at which these invocations have met.
    fn differentiate(&mut self, met: &mut [Invocation]) {
        let (code, position) = (&self.program.code, met[0].next - 1);
        let Instruction::Derivative(derivative) = code.instructions[position] else { return };
        for depth in 1..=usize::from(derivative.count) {
            let operand = |it: &Invocation| it.stack[it.stack.len() - depth];
            let quad = <&[_; 4]>::try_from(&*met).ok().map(|quad| quad.each_ref().map(operand));
            for invocation in met.iter_mut() {
                let result = match quad.map(floats) {
                    None => Err(Fault::Undefined(Cause::DivergentDerivative)),
                    Some(Err(open)) => Ok(open),
                    Some(Ok(quad)) => {
                        derivative.at(invocation.index as usize, quad).map(Value::Float)
                    }
                };
                let slot = invocation.stack.len() - depth;
                invocation.stack[slot] = self.journal.settle(result, code.spans[position]);
            }
        }
    }
}

/// The numbers, or the first value that is none.
fn floats(values: [Value; 4]) -> Result<[Float; 4], Value> {
    let [first, second, third, fourth] = values.map(|value| as_float(&value).ok_or(value));
    Ok([first?, second?, third?, fourth?])
}
