//! Matches the outputs of one stage with the inputs of the next, and gives both their locations.

use rustc_hash::FxHashMap;
use shakedown_ir::limits::{MAX_PATCH_COMPONENTS, MAX_VARYING_COMPONENTS, MAX_VARYING_LOCATIONS};
use shakedown_ir::{Qualifiers, Stage, Usage, Version};

use crate::LinkError;
use crate::declaration::INTERPOLATION;
use crate::locations::{Locations, check_aliasing};
use crate::ports::{Leaf, Port};

/// Qualifiers that must match below a version of desktop GLSL, and below one of GLSL ES.
const MATCHING_QUALIFIERS: [(Qualifiers, u16, u16, &str); 5] = [
    (Qualifiers::PATCH, u16::MAX, u16::MAX, "`patch` qualifiers"),
    (INTERPOLATION.difference(Qualifiers::SMOOTH), 440, u16::MAX, "interpolation qualifiers"),
    (Qualifiers::SMOOTH, 440, 0, "interpolation qualifiers"),
    (Qualifiers::CENTROID.union(Qualifiers::SAMPLE), 430, 0, "`centroid` or `sample` qualifiers"),
    (Qualifiers::INVARIANT, 420, 300, "`invariant` qualifiers"),
];

/// Two stages that follow each other in a program.
pub(crate) struct Interface {
    pub(crate) producer: Stage,
    pub(crate) consumer: Stage,
    pub(crate) version: Version,
    /// Qualifiers that need not match here, whatever the version says.
    pub(crate) exempt: Qualifiers,
}

impl Interface {
    /// Afterwards an input has the location of its output, or one that no output has.
    pub(crate) fn connect(
        &self,
        outputs: &mut [Port],
        inputs: &mut [Port],
    ) -> Result<(), LinkError> {
        let mut allocator = Allocator::around(&[outputs, inputs])?;
        let sources = self.find_sources(outputs, inputs)?;
        allocator.place(outputs);
        for (input, source) in inputs.iter_mut().zip(sources) {
            if let Some(source) = source.filter(|_| !input.is_placed) {
                input.place(outputs[source].start().0);
            }
        }
        allocator.place(inputs);
        // Outputs that nothing reads cost nothing.
        check_components(self.consumer, inputs)
    }

    /// For each input, the position of the output that feeds it.
    fn find_sources(
        &self,
        outputs: &[Port],
        inputs: &[Port],
    ) -> Result<Vec<Option<usize>>, LinkError> {
        let (mut by_name, mut by_location) = (FxHashMap::default(), FxHashMap::default());
        for (at, output) in outputs.iter().enumerate() {
            by_name.insert((output.is_block, &output.name), at);
            if output.is_placed {
                by_location.insert((output.is_block, output.start()), at);
            }
        }
        let source = |input: &Port| {
            let namesake = by_name.get(&(input.is_block, &input.name)).copied();
            let located = by_location.get(&(input.is_block, input.start())).copied();
            let source = match (input.is_block, input.is_placed) {
                (true, true) => located.or(namesake),
                (true, false) => namesake,
                (false, true) => located,
                (false, false) => namesake.filter(|&at| !outputs[at].is_placed),
            };
            match (source, namesake) {
                (Some(at), _) => self.check_pair(&outputs[at], input).map(|()| source),
                _ if !input.usage.contains(Usage::USED) => Ok(None),
                (None, Some(_)) => Err(self.mismatch(&input.name, &input.name, "locations")),
                (None, None) => Err(LinkError::UnmatchedInput {
                    producer: self.producer,
                    consumer: self.consumer,
                    input: input.name.clone(),
                }),
            }
        };
        inputs.iter().map(source).collect()
    }

    fn check_pair(&self, output: &Port, input: &Port) -> Result<(), LinkError> {
        if let Some(at) = shape(output).zip(shape(input)).position(|(left, right)| left != right) {
            let (written, read) = (&output.leaves[at], &input.leaves[at]);
            let same_path = written.name[output.name.len()..] == read.name[input.name.len()..];
            let what = if same_path { "types" } else { "member names or dimensions" };
            return Err(self.mismatch(&written.name, &read.name, what));
        }
        if output.leaves.len() != input.leaves.len() {
            return Err(self.mismatch(&output.name, &input.name, "numbers of members or elements"));
        }
        if output.is_placed != input.is_placed {
            return Err(self.mismatch(&output.name, &input.name, "locations"));
        }
        for (written, read) in output.leaves.iter().zip(&input.leaves) {
            if let Some(what) = self.difference(written, read) {
                return Err(self.mismatch(&written.name, &read.name, what));
            }
        }
        if !input.usage.contains(Usage::USED) {
            return Ok(());
        }
        if output.leaves[0].stream != 0 {
            return Err(LinkError::NotStreamZero(input.name.clone()));
        }
        let must_write = !self.version.es && self.version.number <= 120;
        if must_write && !output.usage.contains(Usage::WRITTEN) {
            return Err(LinkError::VaryingNotWritten(input.name.clone()));
        }
        Ok(())
    }

    fn difference(&self, written: &Leaf, read: &Leaf) -> Option<&'static str> {
        if (written.location, written.component) != (read.location, read.component) {
            return Some("locations");
        }
        let Version { number, es } = self.version;
        let differing = (written.qualifiers ^ read.qualifiers) - self.exempt;
        MATCHING_QUALIFIERS.into_iter().find_map(|(qualifiers, desktop_end, es_end, what)| {
            let applies = number < if es { es_end } else { desktop_end };
            (applies && qualifiers.intersects(differing)).then_some(what)
        })
    }

    fn mismatch(&self, output: &str, input: &str, what: &'static str) -> LinkError {
        let (producer, consumer) = (self.producer, self.consumer);
        let (output, input) = (output.into(), input.into());
        LinkError::InterfaceMismatch { producer, output, consumer, input, what }
    }
}

/// A port's type, but for the names of structs, which may differ between stages.
fn shape(port: &Port) -> impl Iterator<Item = impl PartialEq> {
    port.leaves.iter().map(|leaf| (&leaf.name[port.name.len()..], leaf.ty, leaf.array_length))
}

/// Gives locations to inputs or outputs whose other side is not in the program.
pub(crate) fn place_open_end(stage: Stage, ports: &mut [Port]) -> Result<(), LinkError> {
    Allocator::around(&[ports])?.place(ports);
    check_components(stage, ports)
}

/// Gives each port whole locations. The limit is on components, so a program with many small
/// varyings gets more locations than a shader could name.
struct Allocator {
    nameable: Locations,
    next_beyond: u32,
}

impl Allocator {
    /// Checks the explicit locations on each side of an interface, and keeps clear of them.
    fn around(sides: &[&[Port]]) -> Result<Self, LinkError> {
        let mut nameable = Locations::new(MAX_VARYING_LOCATIONS);
        for ports in sides {
            nameable.reserve(ports)?;
            check_aliasing(ports)?;
        }
        Ok(Self { nameable, next_beyond: MAX_VARYING_LOCATIONS })
    }

    fn place(&mut self, ports: &mut [Port]) {
        for port in ports.iter_mut().filter(|port| !port.is_placed) {
            let first = self.nameable.take(port.end()).unwrap_or(self.next_beyond);
            port.place(first);
            self.next_beyond = self.next_beyond.max(port.end());
        }
    }
}

fn check_components(stage: Stage, ports: &[Port]) -> Result<(), LinkError> {
    for (patch, what, limit) in [
        (false, "components of varyings", MAX_VARYING_COMPONENTS),
        (true, "components of `patch` variables", MAX_PATCH_COMPONENTS),
    ] {
        let leaves = ports.iter().filter(|port| port.is_active).flat_map(|port| &port.leaves);
        let count = leaves
            .filter(|leaf| leaf.qualifiers.contains(Qualifiers::PATCH) == patch)
            .map(|leaf| leaf.columns().saturating_mul(leaf.components_per_column()))
            .fold(0, u32::saturating_add);
        LinkError::check_limit(stage, what, count, limit)?;
    }
    Ok(())
}
