//! The `[vertex data]` section: a line of column headers, then a row for each vertex.

use std::fmt;

use crate::mistake::Mistake;
use crate::words::{Spaced, Words};
use crate::{ParseError, Scalar, ScalarType, ValueType};

/// An attribute, or one column of a matrix attribute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// As OpenGL names it: an element of an array is `name[1]`.
    pub name: String,
    /// `ty.rows` is the number of values in each row of the data.
    pub ty: ValueType,
    /// Which column of the matrix this is; 0 if `ty` is no matrix.
    pub matrix_column: u8,
    /// On Vulkan it feeds this location, whatever its name.
    pub location: Option<u32>,
}

impl Column {
    /// An attribute of `count` numbers.
    pub fn new(name: &str, kind: ScalarType, count: u8) -> Self {
        let ty = ValueType { kind, columns: 1, rows: count };
        Self { name: name.to_owned(), ty, matrix_column: 0, location: None }
    }

    /// None if the data needs a conversion, as bytes and half floats do, or a location.
    fn parse(header: &str) -> Result<Option<Self>, Mistake> {
        let malformed = || Mistake::unexpected("a header such as `name/float/vec2`", header);
        let (name, stored, shape, matrix_column) = match header.split('/').collect::<Vec<_>>()[..] {
            [name, stored, shape] => (name, stored, shape, "0"),
            [name, stored, shape, matrix_column] => (name, stored, shape, matrix_column),
            _ => return Err(malformed()),
        };
        let Some(kind) = ScalarType::from_name(stored) else {
            return if crate::lacking::is_stored_type(stored) {
                Ok(None)
            } else {
                Err(malformed())
            };
        };
        let ty = match shape.parse() {
            Ok(rows @ 1..=4) => Some(ValueType { kind, columns: 1, rows }),
            Ok(_) => return Err(malformed()),
            Err(_) => Some(ValueType::from_name(shape).ok_or_else(malformed)?)
                .filter(|ty| ty.kind == kind),
        };
        // After any other type, the number is an offset from the location.
        let ty = ty.filter(|ty| ty.columns > 1 || matrix_column == "0");
        let Some(ty) = ty else { return Ok(None) };
        let matrix_column = matrix_column.parse().ok().filter(|&column| column < ty.columns);
        Ok(Some(Self {
            name: name.into(),
            ty,
            matrix_column: matrix_column.ok_or_else(malformed)?,
            location: None,
        }))
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.name, self.ty.kind, self.ty)?;
        if self.ty.columns > 1 { write!(f, "/{}", self.matrix_column) } else { Ok(()) }
    }
}

/// The attributes of some vertices.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VertexData {
    pub columns: Vec<Column>,
    /// For each vertex, the values of all columns in their order.
    pub rows: Vec<Vec<Scalar>>,
}

impl VertexData {
    /// The values that one vertex has in the column with this index.
    pub fn values(&self, row: usize, column: usize) -> &[Scalar] {
        let width = |column: &Column| usize::from(column.ty.rows);
        let start = self.columns[..column].iter().map(width).sum();
        &self.rows[row][start..][..width(&self.columns[column])]
    }

    /// Reads lines that have no comments, with their numbers. None if a type is not supported.
    pub(crate) fn parse<'a>(
        mut lines: impl Iterator<Item = (u32, &'a str)>,
    ) -> Result<Option<Self>, ParseError> {
        let Some((line, headers)) = lines.next() else { return Ok(Some(Self::default())) };
        let columns = headers.split_whitespace().map(Column::parse).collect::<Result<_, _>>();
        let Some::<Vec<_>>(columns) = columns.map_err(|mistake| mistake.at(line))? else {
            return Ok(None);
        };
        let rows = lines
            .map(|(line, text)| parse_row(&columns, text).map_err(|mistake| mistake.at(line)))
            .collect::<Result<_, _>>()?;
        Ok(Some(Self { columns, rows }))
    }
}

/// Values past the last column are ignored, as piglit ignores them.
fn parse_row(columns: &[Column], text: &str) -> Result<Vec<Scalar>, Mistake> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let mut words = Words(&words);
    let kinds = columns.iter().flat_map(|it| std::iter::repeat_n(it.ty.kind, it.ty.rows.into()));
    kinds.map(|kind| words.scalar(kind)).collect()
}

impl fmt::Display for VertexData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", Spaced(&self.columns).to_string().trim_start())?;
        self.rows.iter().try_for_each(|row| writeln!(f, "{}", Spaced(row).to_string().trim_start()))
    }
}
