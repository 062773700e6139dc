//! Keeps `[vertex data]` in step with the attributes and the draws. piglit fails on a column whose
//! attribute is not active.

use std::collections::BTreeSet;
use std::mem::discriminant;

use shakedown_test_files::{Column, Command, Draw, Stage, ValueType, VertexData};
use shakedown_typed_tree::{Scalar, Storage, Type};

use super::{Refit, path, uniforms};
use crate::numbers::{script_number, script_type};

/// Takes vertices out of the data and out of the draws. A draw goes with its last vertex.
pub fn drop_vertices(rows: &BTreeSet<u32>, data: &mut VertexData, script: &mut Vec<Command>) {
    let mut numbers = 0..;
    data.rows.retain(|_| numbers.next().is_some_and(|number| !rows.contains(&number)));
    script.retain_mut(|command| {
        let Command::Draw(Draw::Arrays { first, count, .. }) = command else { return true };
        let lost = rows.range(*first..first.saturating_add(*count)).count() as u32;
        *first -= rows.range(..*first).count() as u32;
        *count -= lost;
        *count > 0 || lost == 0
    });
}

impl Refit<'_> {
    /// `data` with the new names and types, and only the columns that a draw of `script` still takes.
    pub fn vertices(self, data: &VertexData, script: &[Command]) -> VertexData {
        let takes_data = |it: &Command| {
            matches!(it, Command::Draw(Draw::Arrays { .. }) | Command::Unsupported(_))
        };
        let columns = data.columns.iter().enumerate().filter(|_| script.iter().any(takes_data));
        let kept: Vec<_> =
            columns.filter_map(|(index, it)| Some((index, self.column(it)?))).collect();
        let row = |row| {
            let values = kept.iter().flat_map(move |(index, (column, converted))| {
                let values = data.values(row, *index).iter().take(column.ty.rows.into());
                values.map(|&value| {
                    converted.map_or(value, |kind| script_number(value.to_f64(), kind))
                })
            });
            values.collect()
        };
        let rows = (0..data.rows.len()).filter(|_| !kept.is_empty()).map(row).collect();
        VertexData { rows, columns: kept.into_iter().map(|(_, (column, _))| column).collect() }
    }

    /// On Vulkan a column stays as long as an input is declared at its location.
    fn located_column(self, column: &Column, location: u32) -> Option<(Column, Option<Scalar>)> {
        let unit = self.new.iter().find(|unit| unit.stage == Stage::Vertex)?;
        let mut inputs =
            unit.globals.iter().map(|&id| &unit[id]).filter(|it| it.storage == Storage::In);
        let basic = inputs.find_map(|input| {
            let (mut ty, mut count) = (input.ty, 1_u32);
            while let Type::Array { element, length } = unit[ty] {
                (ty, count) = (element, count.saturating_mul(length?));
            }
            let basic = ty.basic()?;
            let each = u32::from(basic.columns)
                * (basic.scalar.bytes() * u32::from(basic.rows)).div_ceil(16);
            let step = location.checked_sub(input.qualifiers.layout.location?)?;
            (step < count.saturating_mul(each)).then_some(basic)
        })?;
        let (old, new) = (column.ty.kind, script_type(basic).kind);
        // Data of 32 bits also feeds a narrower input.
        let is_kept = old == new || (new.size() < 4 && discriminant(&old) == discriminant(&new));
        let kind = if is_kept { old } else { new };
        let ty = ValueType { kind, columns: 1, rows: column.ty.rows.min(basic.rows) };
        Some((
            Column { ty, matrix_column: 0, ..column.clone() },
            (!is_kept).then_some(basic.scalar),
        ))
    }

    /// What becomes of a column, and the type of its numbers if that changes.
    fn column(self, column: &Column) -> Option<(Column, Option<Scalar>)> {
        if let Some(location) = column.location {
            return self.located_column(column, location);
        }
        let Some((before, _)) = uniforms::find(self.old.iter().copied(), Storage::In, &column.name)
        else {
            return Some((column.clone(), None));
        };
        let name = path::rewrite(&column.name, self.paths)?;
        let (after, is_used) = uniforms::find(self.new.iter().copied(), Storage::In, &name)?;
        (is_used && column.matrix_column < after.columns).then_some(())?;
        if after == before {
            return Some((Column { name, ..column.clone() }, None));
        }
        let ty = ValueType { rows: column.ty.rows.min(after.rows), ..script_type(after) };
        Some((Column { name, ty, ..column.clone() }, Some(after.scalar)))
    }
}
