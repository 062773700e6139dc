//! Which locations of an interface are taken, and what may share one.

use std::ops::Range;

use rustc_hash::FxHashMap;
use shakedown_ir::limits::MAX_VULKAN_LOCATIONS;
use shakedown_ir::{Environment, Qualifiers};
use smallvec::{SmallVec, smallvec};

use crate::LinkError;
use crate::ports::{Leaf, Port};

/// The qualifiers on which the variables in one location must agree.
pub(crate) const SHARED_QUALIFIERS: Qualifiers = Qualifiers::FLAT
    .union(Qualifiers::NOPERSPECTIVE)
    .union(Qualifiers::CENTROID)
    .union(Qualifiers::SAMPLE)
    .union(Qualifiers::PATCH)
    .union(Qualifiers::PER_PRIMITIVE)
    .union(Qualifiers::PER_VERTEX);

/// How many locations an interface has, where OpenGL has `limit`.
pub(crate) fn available(limit: u32, environment: Environment, sides: &[&[Port]]) -> u32 {
    match environment {
        Environment::OpenGl => limit,
        Environment::Vulkan => {
            let ends = sides.iter().flat_map(|ports| placed(ports)).map(Leaf::end);
            ends.fold(limit, u32::max).min(MAX_VULKAN_LOCATIONS)
        }
    }
}

/// For each location of an interface, whether anything is in it.
#[derive(Clone)]
pub(crate) struct Locations(SmallVec<[bool; 32]>);

impl Locations {
    pub(crate) fn new(count: u32) -> Self {
        Self(smallvec![false; count as usize])
    }

    /// Takes the locations of the ports that have them already.
    pub(crate) fn reserve(&mut self, ports: &[Port]) -> Result<(), LinkError> {
        placed(ports).try_for_each(|leaf| self.reserve_range(&leaf.name, leaf.location..leaf.end()))
    }

    /// Takes the locations of `name`, whether or not they are free.
    pub(crate) fn reserve_range(&mut self, name: &str, range: Range<u32>) -> Result<(), LinkError> {
        let limit = self.0.len() as u32;
        let taken = self.0.get_mut(range.start as usize..range.end as usize);
        taken.ok_or_else(|| LinkError::NoRoom { name: name.into(), limit })?.fill(true);
        Ok(())
    }

    /// Takes the lowest run of `count` free locations.
    pub(crate) fn take(&mut self, count: u32) -> Option<u32> {
        let first = self.0.windows(count as usize).position(|run| !run.contains(&true))?;
        self.0[first..][..count as usize].fill(true);
        Some(first as u32)
    }
}

fn placed(ports: &[Port]) -> impl Iterator<Item = &Leaf> {
    ports.iter().filter(|port| port.is_placed).flat_map(|port| &port.leaves)
}

/// Checks ports that have been reserved: no two have a component in common, and those that share
/// a location are alike.
pub(crate) fn check_aliasing(ports: &[Port]) -> Result<(), LinkError> {
    // As declared, they are usually one after another.
    if placed(ports).zip(placed(ports).skip(1)).all(|(first, next)| first.end() <= next.location) {
        return Ok(());
    }
    let mut holders: FxHashMap<(u32, u32), [Option<&Leaf>; 4]> = FxHashMap::default();
    for leaf in placed(ports) {
        for location in leaf.location..leaf.end() {
            let spilt = (location - leaf.location) % leaf.locations_per_column * 4;
            let end = leaf.component.saturating_add(leaf.components_per_column() - spilt).min(4);
            let components = leaf.component.min(end) as usize..end as usize;
            let holders = holders.entry((location, leaf.index)).or_default();
            if let Some(other) = holders[components.clone()].iter().flatten().next() {
                let (first, second) = (other.name.clone(), leaf.name.clone());
                return Err(LinkError::ComponentOverlap { first, second, location });
            }
            if let Some(other) = holders.iter().flatten().next()
                && let Some(what) = difference(other, leaf)
            {
                let (first, second) = (other.name.clone(), leaf.name.clone());
                return Err(LinkError::UnlikeAliases { first, second, location, what });
            }
            holders[components].fill(Some(leaf));
        }
    }
    Ok(())
}

/// Why two leaves cannot share a location.
fn difference(first: &Leaf, second: &Leaf) -> Option<&'static str> {
    let class = |leaf: &Leaf| (leaf.ty.kind.is_integer(), leaf.ty.kind.bytes());
    if class(first) != class(second) {
        return Some("kind of number");
    }
    SHARED_QUALIFIERS
        .intersects(first.qualifiers ^ second.qualifiers)
        .then_some("interpolation and auxiliary qualifiers")
}
