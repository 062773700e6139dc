//! Probes of buffers as `EXPECT`s that pass the very same bits.

use std::collections::HashMap;

use super::Printer;
use super::buffers::{note, view_name};
use crate::amber::names::{BUFFER, COMPARISONS, word};
use crate::amber::number::{HALF_INFINITY, rank, ranks, spell, with_rank};
use crate::{Command, Comparison, Scalar, ScalarType, ScriptLine};

/// The most numbers on one line.
const WIDTH: usize = 8;

/// The part of one `EXPECT` that is about one number.
struct Demand {
    /// What the number is read as.
    kind: ScalarType,
    operator: &'static str,
    value: String,
}

impl Demand {
    fn new(comparison: Comparison, value: Scalar) -> Self {
        // With no tolerance, `EQ` allows 1e-8 of the value, which only a finite float is coarser than.
        let is_blurred = value.kind() == ScalarType::DOUBLE || value.to_f64().is_infinite();
        let operator = match comparison {
            Comparison::Equal if is_blurred => "TOLERANCE 0 EQ",
            _ => word(COMPARISONS, comparison).expect("the table has them all"),
        };
        Self { kind: value.kind(), operator, value: spell(value) }
    }
}

/// All that a row of probes says of one number.
struct Place<'a> {
    binding: u32,
    offset: u32,
    kind: ScalarType,
    first: &'a Command,
    bounds: Vec<(Comparison, Scalar)>,
}

fn places(row: &[ScriptLine]) -> Vec<Place<'_>> {
    let (mut places, mut indices) = (Vec::new(), HashMap::new());
    for step in row {
        let Command::ProbeBuffer { binding, offset, comparison, value } = step.command else {
            continue;
        };
        let kind = value.kind();
        let key = (binding, offset, ScalarType::ALL.iter().position(|&it| it == kind));
        let index = *indices.entry(key).or_insert(places.len());
        if index == places.len() {
            places.push(Place { binding, offset, kind, first: &step.command, bounds: Vec::new() });
        }
        places[index].bounds.push((comparison, value));
    }
    places
}

impl Place<'_> {
    /// None if Amber cannot be made to judge it as we do.
    fn demands(&self) -> Option<Vec<Demand>> {
        let each = || self.bounds.iter().map(|&(comparison, value)| Demand::new(comparison, value));
        self.offset.is_multiple_of(self.kind.size()).then_some(())?;
        if !self.kind.is_floating() {
            return Some(each().collect());
        }
        let is_plain = |it: &(_, Scalar)| matches!(it, (Comparison::NotEqual, Scalar::Float(it)) if it.is_finite());
        if self.bounds.iter().all(is_plain) {
            return Some(each().collect());
        }
        let all @ [mut low, mut high] = ranks(self.kind);
        for &(comparison, value) in &self.bounds {
            let at = Some(rank(value)).filter(|_| !value.to_f64().is_nan())?;
            (low, high) = match comparison {
                Comparison::Equal => (low.max(at), high.min(at)),
                Comparison::Less => (low, high.min(at - 1)),
                Comparison::LessOrEqual => (low, high.min(at)),
                Comparison::Greater => (low.max(at + 1), high),
                Comparison::GreaterOrEqual => (low.max(at), high),
                Comparison::NotEqual => return None,
            };
        }
        (low <= all[1] && high >= all[0]).then_some(())?;
        let ends = [low, high].map(|it| with_rank(self.kind, it));
        if self.kind == ScalarType::FLOAT16 {
            return Some(of_half(ends));
        }
        let mut demands = between(ends);
        if low != high {
            let mut is_open = [low == all[0], high == all[1]].into_iter();
            demands.retain(|_| is_open.next() == Some(false));
            // A NaN passes Amber's bounds.
            demands.push(Demand::new(Comparison::NotEqual, Scalar::from_f64(self.kind, f64::NAN)));
        }
        Some(demands)
    }
}

fn between([low, high]: [Scalar; 2]) -> Vec<Demand> {
    if low == high {
        return vec![Demand::new(Comparison::Equal, low)];
    }
    vec![Demand::new(Comparison::GreaterOrEqual, low), Demand::new(Comparison::LessOrEqual, high)]
}

/// Amber takes a half that is subnormal for 0, and infinities and NaNs for large numbers. Near 0,
/// only the bits can be probed.
fn of_half(ends @ [low, high]: [Scalar; 2]) -> Vec<Demand> {
    let is_tiny = |it: &Scalar| it.to_bits() & 0x7c00 == 0;
    let [low_bits, high_bits] = ends.map(|it| it.to_bits() as u16);
    if !ends.iter().any(is_tiny) {
        let as_float = |it: Scalar| (it.to_f64() as f32).clamp(-HALF_INFINITY, HALF_INFINITY);
        let demands = between(ends.map(|it| Scalar::Float(as_float(it)))).into_iter();
        demands.map(|it| Demand { kind: ScalarType::FLOAT16, ..it }).collect()
    } else if rank(low) <= 0 && rank(high) >= 0 {
        // The first bounds the negative numbers, and the second the positive ones.
        let most = [Scalar::Uint16(low_bits | 0x8000), Scalar::Int16(high_bits.cast_signed())];
        most.map(|it| Demand::new(Comparison::LessOrEqual, it)).into()
    } else if rank(low) > rank(high) {
        between([1, 0].map(Scalar::Uint16))
    } else {
        between([low_bits.min(high_bits), low_bits.max(high_bits)].map(Scalar::Uint16))
    }
}

impl Printer<'_> {
    /// A buffer's type depends on all its probes, and must be known before the first is written.
    pub(super) fn note_probed_types(&mut self) {
        let is_probe = |step: &ScriptLine| matches!(step.command, Command::ProbeBuffer { .. });
        for place in self.test.script.split(|step| !is_probe(step)).flat_map(places) {
            let buffer = self.buffers.entry(place.binding).or_default();
            for demand in place.demands().unwrap_or_default() {
                note(&mut buffer.probed, demand.kind);
            }
        }
    }

    pub(super) fn expect_values(&mut self, row: &[ScriptLine]) {
        self.has_started = true;
        let mut said = Vec::new();
        for place in places(row) {
            match place.demands().filter(|_| self.buffers[&place.binding].exists()) {
                Some(demands) => said.push((place, demands)),
                None => self.commands.unsupported(place.first),
            }
        }
        let shape = |it: &Demand| (it.kind, it.operator);
        let runs = said.chunk_by(|(left, own), (right, other)| {
            left.binding == right.binding
                && left.offset.checked_add(left.kind.size()) == Some(right.offset)
                && own.iter().map(shape).eq(other.iter().map(shape))
        });
        for run in runs.flat_map(|run| run.chunks(WIDTH)) {
            let (Place { binding, offset, .. }, demands) = &run[0];
            let names: Vec<_> = demands.iter().map(|it| self.view(*binding, it.kind)).collect();
            for (index, (Demand { operator, .. }, name)) in demands.iter().zip(names).enumerate() {
                let values: Vec<_> = run.iter().map(|it| it.1[index].value.as_str()).collect();
                let values = values.join(" ");
                self.commands.line(format_args!("EXPECT {name} IDX {offset} {operator} {values}"));
            }
        }
    }

    /// The name under which a buffer's present bytes are numbers of this type.
    fn view(&mut self, number: u32, kind: ScalarType) -> String {
        let buffer = self.buffers.entry(number).or_default();
        buffer.is_used = true;
        if buffer.kind() == kind {
            return format!("{BUFFER}{number}");
        }
        let name = view_name(number, kind);
        if note(&mut buffer.fresh_views, kind) {
            self.commands.line(format_args!("COPY {BUFFER}{number} TO {name}"));
        }
        name
    }
}
