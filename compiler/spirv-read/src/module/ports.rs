//! Checks the decorations of inputs and outputs.

use shakedown_ir::{Environment, Stage};
use spirv::{Decoration, StorageClass};

use super::{Memory, Parsed};
use crate::error::{Read, ensure};
use crate::{Decorations, Rule, Variable};

impl Parsed<'_> {
    /// For an input or an output that the entry point lists.
    pub(super) fn check_port(&mut self, index: usize, stage: Stage) -> Read {
        let Variable { class, ty, ref decorations, .. } = self.declarations.variables[index];
        let members = self.declarations.members(ty);
        self.budget.spend(members.len())?;
        let is_builtin = matches!(self.globals[index].memory, Memory::Builtins { .. });
        let each_member_has =
            |it| !members.is_empty() && members.iter().all(|member| member.decorations.has(it));
        let location = Decoration::Location;
        let is_placed = is_builtin || decorations.has(location) || each_member_has(location);
        ensure(is_placed, Rule::MissingDecoration(location))?;
        if self.environment == Environment::Vulkan {
            self.check_vulkan_port(index, is_builtin, stage)?;
        }
        let is_constant = |it: &Decorations| {
            [Decoration::Flat, Decoration::PerVertexKHR, Decoration::PerPrimitiveEXT]
                .iter()
                .any(|&way| it.has(way))
        };
        let is_interpolated = (class, stage) == (StorageClass::Input, Stage::Fragment)
            && !is_constant(decorations)
            && (!is_builtin || self.environment == Environment::Vulkan);
        let lacks_flat = if members.is_empty() {
            self.facts(ty).needs_flat
        } else {
            let mut smooth = members.iter().filter(|it| !is_constant(&it.decorations));
            smooth.any(|member| self.facts(member.ty).needs_flat)
        };
        ensure(!(is_interpolated && lacks_flat), Rule::MissingDecoration(Decoration::Flat))
    }

    fn check_vulkan_port(&self, index: usize, is_builtin: bool, stage: Stage) -> Read {
        use Decoration::{Centroid, Component, Flat, Location, NoPerspective, Sample};

        let Variable { class, ty, ref decorations, .. } = self.declarations.variables[index];
        let has_any = |these: &[Decoration]| these.iter().any(|&it| decorations.has(it));
        let is_varying = !matches!(
            (stage, class),
            (Stage::Vertex, StorageClass::Input) | (Stage::Fragment, StorageClass::Output)
        );
        let mut members = self.declarations.members(ty).iter();
        let is_located_twice =
            has_any(&[Location]) && members.any(|it| it.decorations.has(Location));
        ensure(!is_located_twice, Rule::Environment)?;
        ensure(!is_builtin || !has_any(&[Location, Component]), Rule::Environment)?;
        ensure(is_varying || !has_any(&[Flat, NoPerspective, Sample, Centroid]), Rule::Environment)
    }
}
