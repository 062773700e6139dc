//! Gives locations to the default uniform block.

use std::ops::Range;

use shakedown_ir::{Decorations, Environment, Global, Opaque, Shader, Storage, Type, Types};

use crate::declaration::{as_array, part};
use crate::names::Names;
use crate::{LinkError, MAX_UNIFORM_LOCATIONS, Uniform};

const COUNTER: Type = Type::Opaque(Opaque::AtomicCounter);
const COUNTER_BYTES: u32 = 4;

/// Explicit locations stay; the other uniforms follow the last of them, in order of declaration.
pub(crate) fn assign(shader: &mut Shader, names: &mut Names) -> Result<Vec<Uniform>, LinkError> {
    let (mut flattened, mut explicit, mut counters) = (Vec::new(), Vec::new(), Vec::new());
    let mut total = 0_u32;
    for (id, global) in shader.globals.iter().filter(|(_, it)| it.storage == Storage::Uniform) {
        let (entries, count) = flatten(&shader.types, global, names)?;
        let decorations = global.decorations;
        total = total.saturating_add(count);
        let end = decorations.location.unwrap_or(0).saturating_add(count);
        if shader.environment == Environment::OpenGl && total.max(end) > MAX_UNIFORM_LOCATIONS {
            return Err(LinkError::TooManyLocations(global.name.clone()));
        }
        if entries.iter().any(|entry| entry.ty == COUNTER) {
            let offset = decorations.offset.unwrap_or(0);
            let bytes = offset..offset.saturating_add(count * COUNTER_BYTES);
            counters.push((decorations.binding.unwrap_or(0), bytes, global.name.as_str()));
        } else if let Some(location) = decorations.location {
            explicit.push((0, location..end, global.name.as_str()));
        }
        flattened.push((id, entries));
    }
    check_disjoint(&mut explicit, "locations")?;
    check_disjoint(&mut counters, "offsets")?;
    let mut free = explicit.last().map_or(0, |(_, locations, _)| locations.end);
    let mut uniforms = Vec::new();
    for (id, mut entries) in flattened {
        let location = &mut shader.globals[id].decorations.location;
        for entry in &mut entries {
            if let Some(entry_location) = &mut entry.location {
                *entry_location += *location.get_or_insert(free);
                free = free.max(*entry_location + entry.array_length.unwrap_or(1));
            }
        }
        uniforms.append(&mut entries);
    }
    Ok(uniforms)
}

/// The entries of a uniform, with locations counted from 0, and how many elements they have.
fn flatten(
    types: &Types,
    global: &Global,
    names: &mut Names,
) -> Result<(Vec<Uniform>, u32), LinkError> {
    let Decorations { set, binding, offset, input_attachment_index, .. } = global.decorations;
    let mut count = 0_u32;
    let parts =
        names.flatten(types, &[&global.name], global.ty, |ty, index| part(types, ty, index))?;
    let entries = parts.into_iter().map(|(name, whole)| {
        let (ty, array_length) = as_array(types, whole).unwrap_or((whole, None));
        let before = count;
        count = count.saturating_add(array_length.unwrap_or(1));
        let mut entry = Uniform {
            name,
            ty,
            array_length,
            run_time_sized: !types.is_sized(global.ty),
            location: None,
            set,
            binding,
            offset: None,
            input_attachment_index: input_attachment_index.map(|it| it.saturating_add(before)),
        };
        if ty == COUNTER {
            entry.offset =
                Some(offset.unwrap_or(0).saturating_add(before.saturating_mul(COUNTER_BYTES)));
        } else if set.is_none() {
            entry.binding = binding.map(|first| first.saturating_add(before));
            entry.location = Some(before);
        }
        entry
    });
    Ok((entries.collect(), count))
}

/// Sorts named ranges, and fails if two with the same binding overlap.
fn check_disjoint(
    ranges: &mut [(u32, Range<u32>, &str)],
    what: &'static str,
) -> Result<(), LinkError> {
    ranges.sort_by_key(|(binding, range, _)| (*binding, range.start));
    match ranges.array_windows().find(|[a, b]| a.0 == b.0 && b.1.start < a.1.end) {
        Some([first, second]) => Err(LinkError::Overlap(second.2.into(), first.2.into(), what)),
        None => Ok(()),
    }
}
