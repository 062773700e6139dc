//! The kinds of mutation.

mod branches;
mod constants;
mod jumps;
mod loops;
mod operators;
mod splice;
mod types;
mod wrap;

use std::fmt;

use shakedown_generate::Choices;

use crate::Donor;
use crate::draft::Draft;

macro_rules! mutations {
    ($($(#[$doc:meta])* $variant:ident $name:literal: $weight:literal, $make:expr;)*) => {
        /// One kind of change to a shader. It displays as its name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Mutation {
            $($(#[$doc])* $variant,)*
        }

        impl Mutation {
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        /// The name, the weight and the maker of each.
        const ROWS: &[(&str, u32, Maker)] = &[$(($name, $weight, $make)),*];
    };
}

/// It gives `None` if it finds no place.
type Maker = fn(&mut Draft, &[&Donor]) -> Option<()>;

mutations! {
    /// Generated code that runs, and feeds the results.
    LiveCode "live-code": 5, |draft, _| splice::live_code(draft);
    /// Generated code behind a condition that is false at run time.
    DeadCode "dead-code": 3, |draft, _| splice::dead_code(draft);
    /// A function of another shader that runs, and feeds the results.
    Cross "cross": 5, splice::cross;
    /// Values from the middle of the shader feed its results.
    Observe "observe": 2, |draft, _| splice::observe(draft);
    /// A jump that is never taken.
    DeadJump "dead-jump": 5, |draft, _| jumps::dead(draft);
    /// A jump that some invocations take.
    LiveJump "live-jump": 3, |draft, _| jumps::live(draft);
    /// Statements go into a branch, a loop or a switch.
    Wrap "wrap": 10, |draft, _| wrap::wrap(draft);
    /// Statements become the states of a loop.
    Flatten "flatten": 3, |draft, _| wrap::flatten(draft);
    /// An operation goes into a function.
    Outline "outline": 3, |draft, _| wrap::outline(draft);
    /// A branch becomes several, or a switch.
    SplitBranch "split-branch": 4, |draft, _| branches::split(draft);
    /// A loop becomes two.
    SplitLoop "split-loop": 3, |draft, _| loops::split(draft);
    /// A loop's body is copied.
    Unroll "unroll": 3, |draft, _| loops::unroll(draft);
    /// A loop gets another form.
    ReshapeLoop "reshape-loop": 3, |draft, _| loops::reshape(draft);
    /// Another operator or builtin, or one more.
    Operator "operator": 8, |draft, _| operators::operator(draft);
    /// Another variable, swizzle or order of operands.
    Operand "operand": 4, |draft, _| operators::operand(draft);
    /// Another literal.
    Constant "constant": 4, |draft, _| constants::change(draft);
    /// The same value, by a way that only a run can follow.
    Opaque "opaque": 5, |draft, _| constants::hide(draft);
    /// An operation is done in another type.
    OperationType "operation-type": 4, |draft, _| types::operation(draft);
    /// A local variable gets another type or precision.
    VariableType "variable-type": 5, |draft, _| types::variable(draft);
}

impl Mutation {
    pub(crate) fn draw(choices: &mut Choices) -> Self {
        let weighted = Self::ALL.iter().map(|&it| (it, ROWS[it as usize].1));
        choices.weighted(weighted).expect("every mutation has a weight")
    }

    pub(crate) fn make(self, draft: &mut Draft, donors: &[&Donor]) -> Option<()> {
        ROWS[self as usize].2(draft, donors)
    }

    /// Whether it is of no use unless a probe sees it.
    pub(crate) fn changes_results(self) -> bool {
        use Mutation::*;
        matches!(self, LiveCode | Cross | Observe | LiveJump | Operator | Operand | Constant)
    }

    /// The steps that a run may take beyond twice those before. A changed value must not make a loop
    /// so long that a driver gives up on it, as llvmpipe does after 65,535 passes.
    pub(crate) fn spare_fuel(self) -> u64 {
        if matches!(self, Self::LiveCode | Self::Cross) { 600_000 } else { 150_000 }
    }
}

impl fmt::Display for Mutation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(ROWS[*self as usize].0)
    }
}
