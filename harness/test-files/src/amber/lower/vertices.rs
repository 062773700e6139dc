//! `VERTEX_DATA` as rows of numbers.

use super::{Lowered, Lowering, Role};
use crate::amber::Lack;
use crate::amber::number::{load, ranks};
use crate::amber::read::{Action, VertexInput};
use crate::runner::MAX_VERTICES;
use crate::{Column, Command, Draw, Scalar};

impl Lowering<'_> {
    pub(super) fn vertex_data(&mut self) -> Lowered {
        let takes_data = |(_, action): &(u32, Action)| {
            matches!(action, Action::On(_, Command::Draw(Draw::Arrays { .. })))
        };
        if !self.script.actions.iter().any(takes_data) {
            return Ok(());
        }
        for (line, action) in &self.script.actions {
            if let Action::On(_, Command::Draw(Draw::Arrays { first, count, instances, .. })) =
                *action
                && (u64::from(first) + u64::from(count)).saturating_mul(instances.into())
                    > MAX_VERTICES
            {
                return Err(Lack::at(*line, format!("DRAW_ARRAY of over {MAX_VERTICES} vertices")));
            }
        }
        let mut rows: Option<Vec<Vec<Scalar>>> = None;
        for input @ VertexInput { ty, line, .. } in &self.declared.vertices {
            self.give_role(input.buffer, Role::Vertices)?;
            if ty.columns > 1 || ty.is_reversed() || ty.encoding == "SRGB" || ty.letters == "D" {
                return Err(Lack::at(*line, "VERTEX_DATA of this type"));
            }
            if self.test.vertex_data.columns.len() == MAX_ATTRIBUTES {
                return Err(Lack::at(*line, format!("over {MAX_ATTRIBUTES} VERTEX_DATA")));
            }
            let bytes = &self.usable(input.buffer)?.bytes;
            let size = ty.kind.size() as usize;
            let starts = (input.offset as usize..).step_by(input.stride as usize);
            let elements =
                starts.map_while(|start| bytes.get(start..start + ty.rows as usize * size));
            // No draw may take more.
            let elements: Vec<_> = elements.take(MAX_VERTICES as usize + 1).collect();
            let rows = rows.get_or_insert_with(|| vec![Vec::new(); elements.len()]);
            rows.truncate(elements.len());
            let fetch = |bytes: &[u8]| as_fetched(load(ty.kind, bytes), &ty.encoding);
            for (row, element) in rows.iter_mut().zip(elements) {
                row.extend(element.chunks(size).map(fetch));
            }
            let name = format!("location{}", input.location);
            let column = Column::new(&name, fetch(&[]).kind(), ty.rows as u8);
            self.test.vertex_data.columns.push(Column { location: Some(input.location), ..column });
        }
        self.test.vertex_data.rows = rows.unwrap_or_default();
        Ok(())
    }
}

/// More than any device has.
const MAX_ATTRIBUTES: usize = 64;

/// What a shader gets for a stored number.
fn as_fetched(value: Scalar, encoding: &str) -> Scalar {
    let greatest = || ranks(value.kind())[1] as f64;
    match encoding {
        "UNORM" | "SNORM" => Scalar::Float((value.to_f64() / greatest()).max(-1.0) as f32),
        "USCALED" | "SSCALED" => Scalar::Float(value.to_f64() as f32),
        _ => crate::amber::number::widen(value),
    }
}
