//! Chooses among the overloads of a function.

use shakedown_typed_tree::{FunctionId, Passing, Storage, Type};
use smallvec::SmallVec;

use crate::builtins::Overload;
use crate::checker::Checker;
use crate::expressions::conversion::Conversion;
use crate::features::Feature;

/// One function that a call may mean.
#[derive(Clone, Copy)]
pub(crate) enum Candidate {
    User(FunctionId),
    Builtin(&'static Overload),
}

pub(crate) enum Choice {
    One(Candidate),
    NoMatch,
    Ambiguous,
}

type Conversions = SmallVec<[Conversion; 8]>;

fn is_better(first: &Conversions, second: &Conversions) -> bool {
    let pairs = || first.iter().zip(second);
    pairs().any(|(ours, &theirs)| ours.is_better_than(theirs))
        && !pairs().any(|(&ours, theirs)| theirs.is_better_than(ours))
}

impl Checker<'_> {
    fn parameter_count(&self, candidate: Candidate) -> usize {
        match candidate {
            Candidate::User(id) => self.unit[id].parameters.len(),
            Candidate::Builtin(overload) => overload.parameters.len(),
        }
    }

    pub(crate) fn parameter_of(&self, candidate: Candidate, position: usize) -> (Type, Passing) {
        match candidate {
            Candidate::User(id) => {
                let parameter = &self.unit[self.unit[id].parameters[position]];
                let Storage::Parameter(mode) = parameter.storage else {
                    unreachable!("a function's parameters have parameter storage")
                };
                (self.unit[parameter.ty], mode)
            }
            Candidate::Builtin(overload) => overload.parameters[position],
        }
    }

    /// How an argument reaches its parameter, or the reverse for `out`.
    fn argument_conversion(
        &self,
        argument: Type,
        (parameter, mode): (Type, Passing),
    ) -> Option<Conversion> {
        match mode {
            _ if argument == parameter => Some(Conversion::Exact),
            Passing::In => self.conversion(argument, parameter),
            Passing::Out => self.conversion(parameter, argument),
            // No conversion works in both directions.
            Passing::InOut => None,
        }
    }

    /// The best of `candidates` for `arguments`. Of two with the same parameters, the first counts.
    pub(crate) fn best_overload(
        &self,
        candidates: impl Iterator<Item = Candidate> + Clone,
        arguments: &[Type],
    ) -> Choice {
        let candidates =
            candidates.filter(|&candidate| self.parameter_count(candidate) == arguments.len());
        let types = |candidate| {
            (0..arguments.len()).map(move |position| self.parameter_of(candidate, position).0)
        };
        if let Some(exact) =
            candidates.clone().find(|&each| types(each).eq(arguments.iter().copied()))
        {
            return Choice::One(exact);
        }
        let mut matches = Vec::<(Candidate, Conversions)>::new();
        for candidate in candidates {
            let conversions = arguments.iter().enumerate().map(|(position, &argument)| {
                self.argument_conversion(argument, self.parameter_of(candidate, position))
            });
            if let Some(conversions) = conversions.collect() {
                let is_replaced = matches!(candidate, Candidate::Builtin(..))
                    && matches.iter().any(|&(earlier, _)| types(earlier).eq(types(candidate)));
                if !is_replaced {
                    matches.push((candidate, conversions));
                }
            }
        }
        // If one beats all the others, it wins when it is met and is never displaced.
        let best = matches
            .iter()
            .reduce(|best, next| if is_better(&next.1, &best.1) { next } else { best });
        let Some((best, conversions)) = best else { return Choice::NoMatch };
        let beaten = matches.iter().filter(|(_, other)| is_better(conversions, other)).count();
        let is_clear = beaten + 1 == matches.len()
            && (beaten == 0 || self.has(Feature::BestOverload) || self.has(Feature::ExplicitTypes));
        if is_clear { Choice::One(*best) } else { Choice::Ambiguous }
    }
}
