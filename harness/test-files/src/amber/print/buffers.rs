//! Declares buffers. One of Amber's has one type, so numbers of any other are probed in a copy.

use std::collections::BTreeSet;

use super::{Printer, Text};
use crate::amber::names::{BUFFER, type_name};
use crate::amber::number::{amber_decimal, as_bits, is_storable, load, rank, spell, store};
use crate::runner::MAX_BUFFER_SIZE;
use crate::{DescriptorKind, Scalar, ScalarType};

#[derive(Default)]
pub(super) struct Buffer {
    /// None until it is created.
    bytes: Option<Vec<u8>>,
    /// The types of the numbers other than 0 that were written.
    written: Vec<ScalarType>,
    /// The types that `EXPECT` reads, in the order of their first use.
    pub(super) probed: Vec<ScalarType>,
    /// The offsets that hold addresses.
    addresses: BTreeSet<u32>,
    /// Whether a command names it.
    pub(super) is_used: bool,
    /// The copies that have been made since the last run.
    pub(super) fresh_views: Vec<ScalarType>,
    /// Its own type, once it is settled.
    kind: Option<ScalarType>,
}

pub(super) fn note(kinds: &mut Vec<ScalarType>, kind: ScalarType) -> bool {
    let is_new = !kinds.contains(&kind);
    kinds.extend(is_new.then_some(kind));
    is_new
}

impl Buffer {
    pub(super) fn exists(&self) -> bool {
        self.bytes.is_some()
    }

    pub(super) fn note_address(&mut self, offset: u32) {
        self.is_used = true;
        self.addresses.insert(offset);
    }

    fn values(&self, kind: ScalarType) -> impl Iterator<Item = Scalar> {
        let bytes = self.bytes.as_deref().unwrap_or_default();
        bytes.chunks(kind.size() as usize).map(move |bytes| load(kind, bytes))
    }

    /// Amber gives a copy as many elements as its original has, so this is no wider than any that
    /// is probed.
    pub(super) fn kind(&mut self) -> ScalarType {
        let size = self.bytes.as_ref().map_or(0, Vec::len) as u32;
        let fits = |kind: &ScalarType| {
            size.is_multiple_of(kind.size())
                && self.probed.iter().all(|probed| kind.size() <= probed.size())
                && self.values(*kind).all(is_storable)
        };
        let kind = self.kind.unwrap_or_else(|| {
            let is_zero = self.values(ScalarType::UINT8).all(|it| it.to_bits() == 0);
            let liked = match &self.written[..] {
                _ if is_zero => &self.probed[..],
                only @ [_] => only,
                _ => &[],
            };
            let words = [ScalarType::UINT, ScalarType::UINT16];
            liked.iter().copied().chain(words).find(fits).unwrap_or(ScalarType::UINT8)
        });
        *self.kind.insert(kind)
    }
}

/// The copy of a buffer that has this type.
pub(super) fn view_name(number: u32, kind: ScalarType) -> String {
    format!("{BUFFER}{number}_as_{}", type_name(kind))
}

impl Printer<'_> {
    pub(super) fn create_buffer(&mut self, number: u32, size: u32) -> Option<()> {
        let buffer = self.buffers.entry(number).or_default();
        (!self.has_started && buffer.addresses.is_empty() && size <= MAX_BUFFER_SIZE)
            .then_some(())?;
        (buffer.bytes, buffer.written) = (Some(vec![0; size as usize]), Vec::new());
        Some(())
    }

    pub(super) fn write(&mut self, number: u32, offset: u32, value: Scalar) -> Option<()> {
        let buffer = self.buffers.get_mut(&number).filter(|it| it.exists())?;
        let end = offset.checked_add(value.kind().size())?;
        let is_on_address = buffer.addresses.range(offset.saturating_sub(7)..end).next().is_some();
        if self.has_started || is_on_address {
            (self.has_started, buffer.is_used) = (true, true);
            self.buffers.values_mut().for_each(|buffer| buffer.fresh_views.clear());
            let value = if is_storable(value) { value } else { as_bits(value) };
            let value = format!("{} {}", type_name(value.kind()), spell(value));
            self.commands.own_line(format_args!("WRITE {BUFFER}{number} IDX {offset} AS {value}"));
            return Some(());
        }
        store(value, buffer.bytes.as_mut()?.get_mut(offset as usize..end as usize)?);
        if value.to_bits() != 0 {
            note(&mut buffer.written, value.kind());
        }
        Some(())
    }

    pub(super) fn declare_buffers(&mut self, text: &mut Text) {
        let descriptors = self.pipeline.descriptors.iter().filter(|it| {
            matches!(it.kind, DescriptorKind::UniformBuffer | DescriptorKind::StorageBuffer)
        });
        let bound = descriptors.flat_map(|it| &it.elements).chain(&self.pipeline.push_constants);
        let bound: BTreeSet<_> = bound.collect();
        for (number, buffer) in &mut self.buffers {
            if !buffer.exists() || !(buffer.is_used || bound.contains(number)) {
                continue;
            }
            let kind = buffer.kind();
            let values: Vec<_> = buffer.values(kind).collect();
            declare(text, &format!("{BUFFER}{number}"), kind, 1, &values);
            for &view in buffer.probed.iter().filter(|&&view| view != kind) {
                declare(text, &view_name(*number, view), view, 1, &[Scalar::from_bits(view, 0)]);
            }
        }
    }
}

/// A buffer of elements that have `rows` numbers each.
pub(super) fn declare(
    text: &mut Text,
    name: &str,
    kind: ScalarType,
    rows: usize,
    values: &[Scalar],
) {
    let start = match rows {
        1 => format!("BUFFER {name} DATA_TYPE {}", type_name(kind)),
        _ => format!("BUFFER {name} DATA_TYPE vec{rows}<{}>", type_name(kind)),
    };
    let first = values.first().copied().unwrap_or(Scalar::from_bits(kind, 0));
    // `FILL` takes no hexadecimal number.
    let decimal = amber_decimal(first);
    let count = values.len() / rows;
    let step = |pair: &[Scalar]| rank(pair[1]) - rank(pair[0]);
    let is_series = rows == 1 && count > 4 && !kind.is_floating() && kind.size() < 8;
    if values.iter().all(|it| it.to_bits() == first.to_bits())
        && (count > 1 || first.to_bits() == 0)
    {
        text.line(format_args!("{start} SIZE {count} FILL {decimal}"));
    } else if is_series && values.windows(2).all(|pair| step(pair) == step(values)) {
        text.line(format_args!(
            "{start} SIZE {count} SERIES_FROM {decimal} INC_BY {}",
            step(values)
        ));
    } else {
        let words: Vec<_> = values.iter().copied().map(spell).collect();
        let width = if rows > 1 { rows } else { (32 / kind.size() as usize).min(16) };
        text.data("", &start, &words, width);
    }
}
