//! Gives the probes of a draw the values that the reference has found.

use std::collections::{BTreeMap, BTreeSet};

use shakedown_test_files::{
    Area, Command, FramebufferRole, Observed, Scalar as Number, ScriptLine, ShaderTest, Sighting,
};
use shakedown_test_making::probes::fitted;
use shakedown_typed_tree::Scalar;

use super::Staging;
use super::draw::{Attachment, FAR, Target, background};
use super::layout::Layout;

/// A pixel as its row and its column.
type Pixel = [u32; 2];

fn pixel(seen: &Sighting) -> Pixel {
    [seen.area.y, seen.area.x]
}

/// Whether a number may be `value`, and whether it must.
fn is(seen: &Observed, value: f32) -> [bool; 2] {
    let value = f64::from(value);
    match *seen {
        Observed::Exact(exact) => [exact.to_f64() == value; 2],
        Observed::Range(low, high) => {
            [(low..=high).contains(&value), low == value && high == value]
        }
        Observed::Undefined(_) | Observed::Unknown(_) => [false; 2],
    }
}

/// Writes the probes of colours.
struct Prober {
    /// Whether piglit could run the test, which it would skip for a probe with bounds.
    is_for_piglit: bool,
    /// The unit that probes of pixels read.
    read_unit: u32,
}

impl Prober {
    fn commands(&mut self, seen: &Sighting, unit: u32, attachment: Attachment) -> Vec<Command> {
        let (mut bounds, [y, x]) = (seen.bounds(), pixel(seen));
        // piglit probes the first three channels or all four.
        let known = bounds.iter().take_while(|it| it.is_some()).count();
        let suits = self.is_for_piglit && attachment.kind == Scalar::FLOAT && known >= 3;
        if let Some((tolerance, color)) = suits.then(|| fitted(seen, known)).flatten() {
            let bind = Command::BindFramebuffer { role: FramebufferRole::Read, units: vec![unit] };
            let bind = (std::mem::replace(&mut self.read_unit, unit) != unit).then_some(bind);
            let probe = Command::ProbePixels { area: Area::Pixel([x, y]), color };
            return bind.into_iter().chain([Command::Tolerance(tolerance), probe]).collect();
        }
        (0..4).filter(|&it| !attachment.shows(it)).for_each(|channel| bounds[channel] = None);
        let probe = Command::ProbeTexel { unit, position: [x, y, 0], bounds };
        (bounds != [None; 4]).then_some(probe).into_iter().collect()
    }
}

impl Staging {
    /// Gives the probes that [`Self::draw`] made their values, and drops those that cannot have
    /// one. They are all that `sightings` has seen. Returns what is known of each output, whether
    /// or not it is probed.
    pub(crate) fn probe(&self, test: &mut ShaderTest, sightings: &[Sighting]) -> Vec<Observed> {
        let first_unit = test.script.iter().rev().find_map(|it| match &it.command {
            Command::BindFramebuffer { units, .. } => units.first().copied(),
            _ => None,
        });
        let first_unit = first_unit.unwrap_or(0);
        let is_for_piglit = test.pipeline.is_none() && !test.scene().is_es;
        let mut prober = Prober { is_for_piglit, read_unit: first_unit };
        let (drawn, untouched) = self.sort_pixels(sightings);
        // That a fragment is discarded is an output, but not that a primitive lies elsewhere.
        let discarded = if self.layout.has_edges() { 0 } else { untouched.len() };
        let mut outputs = vec![Observed::Exact(Number::Int(0)); discarded];
        let placeholders =
            test.script.split_off(sightings.first().map_or(test.script.len(), |it| it.step));
        for (seen, placeholder) in sightings.iter().zip(placeholders) {
            let is_drawn = drawn.contains(&pixel(seen));
            let (shown, commands) = match (&self.target, placeholder.command) {
                _ if !is_drawn && !untouched.contains(&pixel(seen)) => continue,
                (Target::Colors(all), Command::ProbeTexel { unit, .. }) => {
                    let attachment = all[(unit - first_unit) as usize];
                    let shown = (0..4).filter(|&it| attachment.shows(it)).collect();
                    (shown, prober.commands(seen, unit, attachment))
                }
                _ => {
                    let position = [seen.area.x, seen.area.y];
                    let probe = |it: Vec<f32>| Command::ProbeDepth { position, depth: it[0] };
                    (vec![0], seen.expected(1).into_iter().map(probe).collect())
                }
            };
            outputs.extend(shown.into_iter().filter(|_| is_drawn).map(|it| seen.color[it].clone()));
            test.script.extend(commands.into_iter().map(ScriptLine::from));
        }
        outputs
    }

    /// The pixels that show an output, and those of the rest that are worth a probe.
    fn sort_pixels(&self, sightings: &[Sighting]) -> (BTreeSet<Pixel>, BTreeSet<Pixel>) {
        let cleared = match &self.target {
            Target::Colors(attachments) => background(attachments).to_vec(),
            Target::Depth => vec![FAR],
        };
        // Whether each may be as it was cleared, and whether it must.
        let mut states = BTreeMap::<Pixel, [bool; 2]>::new();
        for seen in sightings {
            let state = states.entry(pixel(seen)).or_insert([true; 2]);
            for [may, must] in seen.color.iter().zip(&cleared).map(|(it, &value)| is(it, value)) {
                *state = [state[0] && may, state[1] && must];
            }
        }
        // A pixel on an edge is somewhere between the output and the background.
        let has_edges = self.layout.has_edges();
        let is_drawn = |[may, must]: [bool; 2]| !(must || may && has_edges);
        let drawn: BTreeSet<_> =
            states.iter().filter(|it| is_drawn(*it.1)).map(|it| *it.0).collect();
        let follows_drawn = |&[row, column]: &Pixel| {
            column.checked_sub(1).is_some_and(|before| drawn.contains(&[row, before]))
        };
        let is_telling = |pixel: &Pixel| match self.layout {
            Layout::AsGiven { .. } => follows_drawn(pixel),
            Layout::Emitted { .. } => pixel[1] == 0 || follows_drawn(pixel),
            _ => true,
        };
        let untouched =
            states.iter().filter(|it| it.1[1]).map(|it| *it.0).filter(is_telling).collect();
        (drawn, untouched)
    }
}
