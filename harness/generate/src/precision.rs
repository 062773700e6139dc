//! The precision qualifiers of a GLSL ES or Vulkan program. They are drawn blindly, and raised where a run
//! shows that values do not fit.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use crate::ast::{Expr, ExprId, FunctionId, Op, Program, Storage, VariableId};
use crate::choices::Choices;
use crate::print::{Listing, Part};
use crate::scalar::Scalar;
use crate::types::{Base, Basic, Type};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precision {
    Low,
    Medium,
    #[default]
    High,
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["lowp", "mediump", "highp"][*self as usize])
    }
}

/// Something that is declared with a precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Holder {
    Variable(VariableId),
    Result(FunctionId),
    /// Of the struct with the first index.
    Member(u8, u8),
}

#[derive(Debug, Default)]
pub(crate) struct Precisions {
    default_int: Precision,
    default_float: Precision,
    /// All that are not `highp`.
    reduced: BTreeMap<Holder, Precision>,
    /// Variables that are never reduced.
    kept_high: Vec<VariableId>,
}

impl Precisions {
    pub(crate) fn keep_high(&mut self, variable: VariableId) {
        self.kept_high.push(variable);
    }

    /// The defaults by type: `all` of them, or those that are not `highp`.
    pub(crate) fn statements(
        &self,
        all: bool,
    ) -> impl Iterator<Item = (&'static str, Precision)> + use<> {
        let defaults = [("int", self.default_int), ("float", self.default_float)];
        defaults.into_iter().filter(move |default| all || default.1 != Precision::High)
    }

    /// What one declaration of `holders` has to say.
    pub(crate) fn qualifier(
        &self,
        ty: Type,
        holders: impl IntoIterator<Item = Holder>,
    ) -> Option<Precision> {
        let default =
            if number_in(ty)?.is_integer() { self.default_int } else { self.default_float };
        let own = holders.into_iter().map(|it| self.reduced.get(&it).copied().unwrap_or_default());
        own.max().filter(|&own| own != default)
    }

    /// Takes each of `holders` one step up. Returns whether there are any.
    fn raise(&mut self, mut holders: Vec<Holder>) -> bool {
        holders.sort_unstable();
        holders.dedup();
        for &holder in &holders {
            if self.reduced.remove(&holder) == Some(Precision::Low) {
                self.reduced.insert(holder, Precision::Medium);
            }
        }
        !holders.is_empty()
    }
}

/// The component type, if `ty` can have a precision.
fn number_in(ty: Type) -> Option<Scalar> {
    match ty.base {
        Base::Basic(Basic {
            scalar: scalar @ (Scalar::INT | Scalar::UINT | Scalar::FLOAT),
            ..
        }) => Some(scalar),
        _ => None,
    }
}

impl Program {
    pub(crate) fn choose_precisions(&mut self, choices: &mut Choices) {
        use Precision::{High, Low, Medium};
        const MIXES: [&[Precision]; 4] =
            [&[High, Medium], &[Medium], &[High, Medium, Medium, Low], &[High, High, High, Medium]];
        let mix = choices.pick(&MIXES);
        self.precisions.default_int = choices.pick(&[High, High, High, Medium]);
        self.precisions.default_float = choices.pick(&[High, Medium]);
        let variables = (0..self.variables.len() as u32).map(VariableId);
        let variables = variables
            .filter(|&id| self.is_declared(id) && !self.precisions.kept_high.contains(&id));
        let mut holders: Vec<_> = variables.map(|id| (Holder::Variable(id), self[id].ty)).collect();
        let functions = (0..self.functions.len() as u32).map(FunctionId);
        holders.extend(functions.map(|id| (Holder::Result(id), self[id].result)));
        for (index, record) in (0..).zip(&self.types.structs) {
            let members = (0..).zip(&record.members);
            holders.extend(members.map(|(at, it)| (Holder::Member(index, at), it.ty)));
        }
        for (holder, ty) in holders {
            if number_in(ty).is_some()
                && let precision @ (Low | Medium) = choices.pick(mix)
            {
                self.precisions.reduced.insert(holder, precision);
            }
        }
        self.raise_atomic_memory();
    }

    /// Makes some variables and parameters of a Vulkan program `mediump`.
    pub(crate) fn relax_precisions(&mut self, choices: &mut Choices) {
        for id in (0..self.variables.len() as u32).map(VariableId) {
            if matches!(
                self[id].storage,
                Storage::Plain | Storage::In | Storage::Out | Storage::InOut
            ) && number_in(self[id].ty).is_some()
                && !self.precisions.kept_high.contains(&id)
                && choices.one_in(3)
            {
                self.precisions.reduced.insert(Holder::Variable(id), Precision::Medium);
            }
        }
    }

    /// The memory of an atomic function is `highp`.
    fn raise_atomic_memory(&mut self) {
        for Expr { op, operands, .. } in &self.expressions {
            if matches!(op, Op::Named(name) if name.starts_with("atomic")) {
                for holder in self.holders(operands[0]) {
                    self.precisions.reduced.remove(&holder);
                }
            }
        }
    }

    fn is_declared(&self, variable: VariableId) -> bool {
        self[variable].storage != Storage::Builtin && !self[variable].name.starts_with("gl_")
    }

    /// The members of a struct type, at any depth.
    fn members_of(&self, ty: Type, holders: &mut Vec<Holder>) {
        let Some(record) = self.types.record(ty.base) else { return };
        for (at, member) in (0..).zip(&record.members) {
            if let Base::Struct(index) = ty.base {
                holders.push(Holder::Member(index, at));
            }
            self.members_of(member.ty, holders);
        }
    }

    /// All that may limit the precision of an expression or of its parts.
    fn holders(&self, id: ExprId) -> Vec<Holder> {
        let mut holders = Vec::new();
        self.all(id, &mut |node| {
            self.members_of(node.ty, &mut holders);
            match node.op {
                Op::Variable(variable) => holders.push(Holder::Variable(variable)),
                Op::Call(function) => {
                    holders.push(Holder::Result(function));
                    holders.extend(self[function].parameters.iter().copied().map(Holder::Variable));
                }
                _ => {}
            }
            true
        });
        holders
    }

    /// Those that a part of the program depends on, and that are not `highp` yet.
    fn reduced_in(&self, part: Part) -> Vec<Holder> {
        let mut holders = match part {
            Part::Expression(id) => self.holders(id),
            Part::Declaration(variable) => {
                let mut holders = vec![Holder::Variable(variable)];
                self.members_of(self[variable].ty, &mut holders);
                holders
            }
            Part::Function(function) => vec![Holder::Result(function)],
        };
        holders.retain(|holder| self.precisions.reduced.contains_key(holder));
        holders
    }

    /// Raises the precisions in one part. Returns whether there were any to raise.
    pub(crate) fn raise_precisions(&mut self, part: Part) -> bool {
        self.precisions.raise(self.reduced_in(part))
    }

    /// Makes room for the values that left the range of their precision at these bytes of
    /// `listing`. Returns whether the program changed.
    pub fn widen(&mut self, listing: &Listing, places: impl Iterator<Item = Range<usize>>) -> bool {
        let (mut holders, mut digests, mut has_removed) = (Vec::new(), Vec::new(), false);
        for place in places {
            // An operand with no precision takes it from what is around it.
            let parts =
                listing.covering(place).flat_map(|part| [Some(part), self.initialized_by(part)]);
            let parts: Vec<_> = parts.flatten().collect();
            if let Some(&Part::Expression(id)) = parts.first()
                && self.is_scaled_digest(id)
            {
                digests.push(id);
                continue;
            }
            match parts.iter().map(|&part| self.reduced_in(part)).find(|found| !found.is_empty()) {
                Some(found) => holders.extend(found),
                // The precision is that of a builtin's result, or a default.
                None => {
                    has_removed |= parts
                        .iter()
                        .any(|&part| matches!(part, Part::Expression(id) if self.remove(id)));
                }
            }
        }
        digests.sort_unstable();
        digests.dedup();
        let has_coarsened = digests.into_iter().fold(false, |any, id| self.coarsen(id) | any);
        self.precisions.raise(holders) || has_removed || has_coarsened
    }

    /// Whether it is a template that leaves a range by its own arithmetic, not by a conversion.
    fn is_scaled_digest(&self, id: ExprId) -> bool {
        let Expr { op, operands, .. } = &self[id];
        matches!(op, Op::Template(_)) && self[operands[0]].ty != Type::UINT
    }

    fn initialized_by(&self, part: Part) -> Option<Part> {
        let Part::Expression(value) = part else { return None };
        let index = self.variables.iter().position(|it| it.initializer == Some(value))?;
        Some(Part::Declaration(VariableId(index as u32)))
    }
}
