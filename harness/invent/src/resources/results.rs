//! Probes what a run has left in buffers, images and counters.

use shakedown_reference_machine::ReferenceMachine;
use shakedown_test_files::{Command, Comparison, Machine, Observed, Scalar, Texture, texel_bounds};

use super::buffers::Buffer;

/// This many of the numbers or texels of a resource that keep their value are probed too, so that a
/// store which should not happen shows.
const MAX_UNCHANGED: usize = 128;

/// What a program may write, with the values that it starts with.
pub(crate) struct Results {
    pub(super) buffers: Vec<Buffer>,
    pub(super) images: Vec<(u32, Texture)>,
    pub(super) counters: Vec<u32>,
}

fn has_changed(seen: &Observed, initial: Scalar) -> bool {
    match *seen {
        Observed::Exact(value) => value != initial,
        Observed::Range(..) | Observed::Undefined(_) | Observed::Unknown(_) => true,
    }
}

/// A texel of a normalised format is a range before any store.
fn has_texel_changed(seen: &Observed, initial: Scalar) -> bool {
    match *seen {
        Observed::Range(low, high) => !(low..=high).contains(&initial.to_f64()),
        _ => has_changed(seen, initial),
    }
}

impl Results {
    /// Adds the probes to `script`, and what is known of each number that has changed to `outputs`.
    pub(crate) fn probe(
        &self,
        machine: &ReferenceMachine,
        script: &mut Vec<Command>,
        outputs: &mut Vec<Observed>,
    ) {
        for buffer in self.buffers.iter().filter(|it| it.is_writable) {
            let (start, before, mut unchanged) = (script.len(), outputs.len(), 0);
            for &(slot, initial) in buffer.slots.values() {
                let seen = machine.read_buffer(slot.binding, slot.offset, slot.kind);
                let is_new = has_changed(&seen, initial);
                unchanged += usize::from(!is_new);
                if is_new || unchanged <= MAX_UNCHANGED {
                    script.extend(slot.probes(machine).unwrap_or_default());
                }
                outputs.extend(is_new.then_some(seen));
            }
            if outputs.len() == before && !buffer.is_written {
                script.truncate(start);
            }
        }
        for (unit, texture) in &self.images {
            probe_image(*unit, texture, machine, script, outputs);
        }
        for (index, &initial) in (0..).zip(&self.counters) {
            let Ok(seen) = machine.read_counter(0, index) else { continue };
            if let Observed::Exact(Scalar::Uint(value)) = seen {
                script.push(Command::ProbeCounter { index, comparison: Comparison::Equal, value });
            }
            outputs.extend(has_changed(&seen, Scalar::Uint(initial)).then_some(seen));
        }
    }
}

fn probe_image(
    unit: u32,
    texture: &Texture,
    machine: &ReferenceMachine,
    script: &mut Vec<Command>,
    outputs: &mut Vec<Observed>,
) {
    let (start, before, mut unchanged) = (script.len(), outputs.len(), 0);
    let channels = texture.format.storage().map_or(0, |it| it.1);
    let [width, height, _] = texture.size(0);
    for (index, initial) in (0..).zip(texture.texels(0)) {
        let position = [index % width, index / width % height, index / (width * height)];
        let seen = machine.read_texel(unit, position);
        let is_new = (0..channels).any(|at| has_texel_changed(&seen[at], initial[at]));
        unchanged += usize::from(!is_new);
        let mut bounds = texel_bounds(&seen);
        bounds[channels..].fill(None);
        if (is_new || unchanged <= MAX_UNCHANGED) && bounds.iter().any(Option::is_some) {
            script.push(Command::ProbeTexel { unit, position, bounds });
        }
        outputs.extend(seen.into_iter().take(if is_new { channels } else { 0 }));
    }
    if outputs.len() == before {
        script.truncate(start);
    }
}
