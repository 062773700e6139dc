//! Matches the outputs of one stage with the inputs of the next, and gives both their locations.

use rustc_hash::FxHashMap;
use shakedown_ir::limits::{MAX_PATCH_COMPONENTS, MAX_VARYING_COMPONENTS};
use shakedown_ir::{Environment, Qualifiers, Stage, Storage, Usage, Version};

use crate::LinkError;
use crate::allocator::Allocator;
use crate::declaration::INTERPOLATION;
use crate::ports::{Leaf, Port};
use crate::refusal::{Locate, Refusal};

/// Qualifiers that must match below a version of desktop GLSL, and below one of GLSL ES.
const MATCHING_QUALIFIERS: [(Qualifiers, u16, u16, &str); 6] = [
    (Qualifiers::PER_PRIMITIVE, u16::MAX, u16::MAX, "`perprimitiveEXT` qualifiers"),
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
    pub(crate) environment: Environment,
    /// Qualifiers that need not match here, whatever the version says.
    pub(crate) exempt: Qualifiers,
}

impl Interface {
    /// Afterwards an input has the location of its output, or one that no output has.
    pub(crate) fn connect(&self, outputs: &mut [Port], inputs: &mut [Port]) -> Result<(), Refusal> {
        let mut allocator = Allocator::new(self.environment, &[outputs, inputs]);
        allocator.reserve(outputs).among(self.producer, Storage::Output)?;
        allocator.reserve(inputs).among(self.consumer, Storage::Input)?;
        let sources = self.find_sources(outputs, inputs)?;
        let mut readers = vec![None; outputs.len()];
        for (&source, reader) in sources.iter().zip(own_readers(inputs)) {
            source.into_iter().for_each(|at| readers[at] = reader);
        }
        allocator.place(outputs, &readers);
        for (input, source) in inputs.iter_mut().zip(sources) {
            if let Some(source) = source.filter(|_| !input.is_placed) {
                input.place_at(outputs[source].start());
            }
        }
        let readers = own_readers(inputs);
        allocator.place(inputs, &readers);
        // Outputs that nothing reads cost nothing.
        Ok(check_components(self.consumer, self.environment, inputs)?)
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
        let differs = shape(output).zip(shape(input)).position(|(left, right)| left != right);
        if let Some(at) = differs.filter(|_| !self.is_longer_vector(output, input)) {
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

    /// With `maintenance4`, Vulkan lets a vector feed a shorter one.
    fn is_longer_vector(&self, output: &Port, input: &Port) -> bool {
        let vector = |port: &Port| match &port.leaves[..] {
            [Leaf { name, ty, array_length: None, .. }] if *name == port.name => {
                Some(*ty).filter(|ty| ty.columns == 1 && ty.rows > 1)
            }
            _ => None,
        };
        let pair = vector(output).zip(vector(input));
        self.environment == Environment::Vulkan
            && pair.is_some_and(|(written, read)| {
                written.kind == read.kind && written.rows > read.rows
            })
    }

    fn difference(&self, written: &Leaf, read: &Leaf) -> Option<&'static str> {
        if (written.location, written.component) != (read.location, read.component) {
            return Some("locations");
        }
        let Version { number, es } = self.version;
        let mut differing = (written.qualifiers ^ read.qualifiers) - self.exempt;
        if read.qualifiers.contains(Qualifiers::PER_VERTEX) {
            differing -= INTERPOLATION;
        }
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

/// Gives locations to inputs or outputs whose other side is not in the program. Names the first
/// that had none, and has all of `usage`.
pub(crate) fn place_open_end(
    stage: Stage,
    environment: Environment,
    ports: &mut [Port],
    usage: Usage,
) -> Result<Option<String>, LinkError> {
    let unlocated = ports.iter().find(|port| !port.is_placed && port.usage.contains(usage));
    let unlocated = unlocated.map(|port| port.name.clone());
    let readers = own_readers(ports);
    let mut allocator = Allocator::new(environment, &[ports]);
    allocator.reserve(ports)?;
    allocator.place(ports, &readers);
    check_components(stage, environment, ports).map(|()| unlocated)
}

/// For ports that are read, if at all, as they are declared.
fn own_readers(ports: &[Port]) -> Vec<Option<Qualifiers>> {
    ports.iter().map(|port| port.is_active.then_some(port.leaves[0].qualifiers)).collect()
}

fn check_components(
    stage: Stage,
    environment: Environment,
    ports: &[Port],
) -> Result<(), LinkError> {
    if environment == Environment::Vulkan {
        return Ok(());
    }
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
