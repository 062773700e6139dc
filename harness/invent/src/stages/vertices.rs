//! Writes the vertex data of a draw.

use shakedown_test_files::{Column, Scalar as Number, ValueType, VertexData};
use shakedown_test_making::numbers::{script_number, script_type};
use shakedown_typed_tree::BuiltinVariable;

use super::feeds::Feed;
use super::layout::{Arrangement, Slope};
use super::ports::Leaf;
use crate::inputs::Inputs;

/// How far a value is moved off a round one.
const NUDGE: f64 = 1.0 / 32.0;
/// The elements of the inputs for the other vertices of triangles follow those for the first.
const OTHER_VERTICES: u32 = 8;

/// One column of an attribute, with its numbers in each vertex.
struct Part<'a> {
    feed: &'a Feed,
    column: u8,
    location: Option<u32>,
    rows: Vec<Vec<Number>>,
}

pub(super) fn data(
    feeds: &[Feed],
    draw: &Arrangement,
    slope: Option<Slope>,
    inputs: &mut Inputs,
    is_vulkan: bool,
) -> VertexData {
    let mut parts = Vec::new();
    for feed in feeds {
        let values = |vertex: u32| match &feed.source {
            Some(leaf) => invented(feed, leaf, vertex, slope, inputs),
            None => draw.places[vertex as usize].map(Number::Float).into(),
        };
        let (values, size) =
            ((0..draw.count).map(values).collect::<Vec<_>>(), usize::from(feed.ty.rows));
        parts.extend((0..feed.ty.columns).map(|column| Part {
            feed,
            column,
            location: feed.location.map(|(first, step)| first + step * u32::from(column)),
            rows:
                values.iter().map(|it| it[usize::from(column) * size..][..size].to_vec()).collect(),
        }));
    }
    let mut data = VertexData::default();
    for part in &parts {
        let location = part.location.filter(|_| is_vulkan);
        if location.is_some() && data.columns.iter().any(|it| it.location == location) {
            continue;
        }
        // The components of one location come from one array, whichever name it goes by.
        let shares = |it: &&Part| {
            std::ptr::eq(*it, part) || it.location.is_some() && it.location == part.location
        };
        let sharers: Vec<_> = parts.iter().filter(shares).collect();
        let ends = sharers.iter().map(|it| it.feed.component as u8 + it.feed.ty.rows);
        let ty = ValueType { rows: ends.max().unwrap_or(1), ..script_type(part.feed.ty) };
        data.rows.resize(draw.count as usize, Vec::new());
        for (vertex, row) in data.rows.iter_mut().enumerate() {
            let mut numbers = vec![Number::from_f64(ty.kind, 0.0); ty.rows.into()];
            for it in sharers.iter().filter(|it| it.feed.ty.scalar == part.feed.ty.scalar) {
                let own = &it.rows[vertex];
                numbers[it.feed.component as usize..][..own.len()].copy_from_slice(own);
            }
            row.extend(numbers);
        }
        let name = part.feed.name.clone();
        data.columns.push(Column { name, ty, matrix_column: part.column, location });
    }
    data
}

/// The numbers of an attribute in one vertex.
fn invented(
    feed: &Feed,
    leaf: &Leaf,
    vertex: u32,
    slope: Option<Slope>,
    inputs: &mut Inputs,
) -> Vec<Number> {
    let mut numbers = |element| inputs.numbers(&leaf.path, leaf.ty, element);
    let own = numbers(if slope.is_some() { vertex / 3 } else { vertex });
    if feed.ty == leaf.ty && !leaf.ty.scalar.is_floating() {
        return own;
    }
    let mut values: Vec<_> = own.into_iter().map(|it| in_range(leaf, it.to_f64())).collect();
    if let Some(slope) = slope.filter(|_| leaf.ty.scalar.is_floating() && !leaf.is_flat) {
        let others = numbers(OTHER_VERTICES + vertex);
        // Where in a pixel a helper takes such a value is up to the device.
        let share = if vertex.is_multiple_of(3) || leaf.is_displaced { 0.0 } else { slope.share };
        for (value, other) in values.iter_mut().zip(others) {
            let first = if slope.is_nudged { nudged(*value) } else { *value };
            *value = first + (in_range(leaf, other.to_f64()) - *value) * share;
        }
    }
    values.into_iter().map(|it| script_number(it, feed.ty.scalar)).collect()
}

/// Keeps a builtin varying from being clamped, and from clipping its primitive.
fn in_range(leaf: &Leaf, value: f64) -> f64 {
    use BuiltinVariable::*;
    match leaf.builtin() {
        Some(Color | SecondaryColor | PointCoord) if value.abs() > 1.0 => value.abs().recip(),
        Some(Color | SecondaryColor | PointCoord) => value.abs(),
        Some(ClipDistance | CullDistance) => value.abs() + 0.125,
        _ => value,
    }
}

/// It keeps its sign, and comes no nearer to 1, beyond which many functions are undefined.
fn nudged(value: f64) -> f64 {
    match value {
        0.0 => NUDGE,
        _ if value.abs() > 2.0 * NUDGE => value - NUDGE.copysign(value),
        _ => value,
    }
}
