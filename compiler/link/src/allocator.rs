//! Gives locations to the varyings that have none.
//!
//! Each gets whole locations, in order of declaration. But GLSL's limit is on components, and
//! SPIR-V's on locations; so if that does not fit, scalars and vectors share locations. What does not
//! fit even then gets locations past the last that a shader could name.

use std::cmp::Reverse;

use shakedown_ir::limits::MAX_VARYING_LOCATIONS;
use shakedown_ir::{Environment, Qualifiers, Scalar};

use crate::LinkError;
use crate::locations::{Locations, SHARED_QUALIFIERS, available, check_aliasing};
use crate::ports::Port;

/// What the varyings in one location agree on.
#[derive(Clone, Copy, PartialEq)]
struct SharingClass {
    kind: Scalar,
    stream: u32,
    written: Qualifiers,
    read: Qualifiers,
}

impl SharingClass {
    /// `None` for a port that cannot have a component, or leaves no room for another.
    fn of(port: &Port, reader: Option<Qualifiers>) -> Option<Self> {
        let [leaf] = &port.leaves[..] else { return None };
        let is_member = leaf.name[port.name.len()..].contains('.');
        (!is_member && !leaf.ty.is_matrix() && leaf.components_per_column() < 4).then(|| Self {
            kind: leaf.ty.kind,
            stream: leaf.stream,
            written: leaf.qualifiers & SHARED_QUALIFIERS,
            read: reader.unwrap_or(leaf.qualifiers) & SHARED_QUALIFIERS,
        })
    }
}

pub(crate) struct Allocator {
    nameable: Locations,
    /// For each location that may be shared, what is in it and its first free component.
    open: [Option<(SharingClass, u32)>; MAX_VARYING_LOCATIONS as usize],
    next_beyond: u32,
}

impl Allocator {
    /// For the interface between these sides, each of which must then be reserved.
    pub(crate) fn new(environment: Environment, sides: &[&[Port]]) -> Self {
        let count = available(MAX_VARYING_LOCATIONS, environment, sides);
        Self { nameable: Locations::new(count), open: [None; _], next_beyond: count }
    }

    /// Checks the explicit locations on one side, and keeps clear of them.
    pub(crate) fn reserve(&mut self, ports: &[Port]) -> Result<(), LinkError> {
        self.nameable.reserve(ports)?;
        check_aliasing(ports)
    }

    /// `readers` has, for each port that is read, the qualifiers that it is read with.
    pub(crate) fn place(&mut self, ports: &mut [Port], readers: &[Option<Qualifiers>]) {
        let mut waiting: Vec<_> = (0..ports.len()).filter(|&at| !ports[at].is_placed).collect();
        let mut trial = self.nameable.clone();
        let must_pack = waiting.iter().any(|&at| trial.take(ports[at].end()).is_none());
        if must_pack {
            waiting.sort_by_key(|&at| {
                let (port, width) = (&ports[at], ports[at].leaves[0].components_per_column());
                (readers[at].is_none(), Reverse(width), Reverse(port.end()))
            });
        }
        for at in waiting {
            let port = &mut ports[at];
            let (count, width) = (port.end(), port.leaves[0].components_per_column());
            let class = SharingClass::of(port, readers[at]).filter(|_| must_pack);
            let gap = class.and_then(|class| self.gap(class, count, width));
            let (first, component) =
                gap.unwrap_or_else(|| (self.nameable.take(count).unwrap_or(self.next_beyond), 0));
            port.place_at((first, component));
            self.next_beyond = self.next_beyond.max(port.end());
            if let Some(run) = self.open.get_mut(first as usize..port.end() as usize) {
                run.fill(class.map(|class| (class, component + width)));
            }
        }
    }

    /// The first location and component of the lowest run of open locations with room for `width`.
    fn gap(&self, class: SharingClass, count: u32, width: u32) -> Option<(u32, u32)> {
        (0..).zip(self.open.windows(count as usize)).find_map(|(first, run)| {
            let free =
                |open: &Option<(SharingClass, u32)>| Some(open.filter(|it| it.0 == class)?.1);
            let component = run.iter().try_fold(0, |most, open| Some(free(open)?.max(most)))?;
            (component + width <= 4).then_some((first, component))
        })
    }
}
