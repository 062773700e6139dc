//! Where the scalars of a variable lie: side by side, or by the `std140` or `std430` rules.

use rustc_hash::FxHashMap;
use shakedown_front::tree::{Basic, MatrixOrder, Precision, Struct, Type, TypeId, Unit};

use crate::value::{Kind, words};

/// The address of a block member has its buffer's slot above this many bits of word offset.
pub(crate) const OFFSET_BITS: u32 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rules {
    /// One cell for each scalar, without padding.
    Flat,
    Std140,
    Std430,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ShapeId(u32);

/// A type with the positions of its parts, in cells. A cell of a buffer is a 32-bit word.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    pub(crate) form: Form,
    /// It saturates, and leaves out a run-time array.
    pub(crate) size: u32,
    alignment: u32,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// A sampler or image is an `int`: its unit.
    Basic {
        basic: Basic,
        column_stride: u32,
        row_stride: u32,
    },
    Array {
        element: ShapeId,
        length: Option<u32>,
        stride: u32,
    },
    Struct(Vec<Field>),
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) offset: u32,
    pub(crate) shape: ShapeId,
    pub(crate) precision: Option<Precision>,
}

/// One scalar of a shape.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub(crate) offset: u32,
    pub(crate) kind: Kind,
    pub(crate) precision: Option<Precision>,
}

#[derive(Debug, Default)]
pub(crate) struct Shapes {
    shapes: Vec<Shape>,
    known: FxHashMap<(TypeId, Rules, MatrixOrder), ShapeId>,
}

impl std::ops::Index<ShapeId> for Shapes {
    type Output = Shape;

    fn index(&self, id: ShapeId) -> &Shape {
        &self.shapes[id.0 as usize]
    }
}

fn round_up(size: u32, alignment: u32) -> u32 {
    size.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}

impl Rules {
    /// The alignment of an array or struct whose parts need `alignment`.
    fn aggregate_alignment(self, alignment: u32) -> u32 {
        if self == Self::Std140 { alignment.max(4) } else { alignment }
    }

    fn basic(self, basic: Basic, order: MatrixOrder) -> Shape {
        let (columns, rows) = (u32::from(basic.columns), u32::from(basic.rows));
        let shape = |column_stride, row_stride, size, alignment| Shape {
            form: Form::Basic { basic, column_stride, row_stride },
            size,
            alignment,
        };
        if self == Self::Flat {
            return shape(rows, 1, columns * rows, 1);
        }
        let scalar = words(basic.scalar);
        let vector_alignment = |length: u32| scalar * length.next_power_of_two();
        if !basic.is_matrix() {
            return shape(0, scalar, scalar * rows, vector_alignment(rows));
        }
        if order == MatrixOrder::RowMajor {
            let stride = self.aggregate_alignment(vector_alignment(columns));
            return shape(scalar, stride, stride * rows, stride);
        }
        let stride = self.aggregate_alignment(vector_alignment(rows));
        shape(stride, scalar, stride * columns, stride)
    }
}

impl Shapes {
    pub(crate) fn of(&mut self, unit: &Unit, ty: TypeId, rules: Rules) -> ShapeId {
        self.ordered(unit, ty, rules, MatrixOrder::ColumnMajor)
    }

    fn ordered(&mut self, unit: &Unit, ty: TypeId, rules: Rules, order: MatrixOrder) -> ShapeId {
        if let Some(&id) = self.known.get(&(ty, rules, order)) {
            return id;
        }
        let shape = match unit[ty] {
            Type::Void => Shape { form: Form::Struct(Vec::new()), size: 0, alignment: 1 },
            Type::Basic(basic) => rules.basic(basic, order),
            Type::Sampler(_)
            | Type::Image(_)
            | Type::Texture(_)
            | Type::SamplerState { .. }
            | Type::AtomicCounter
            | Type::Subroutine(_) => rules.basic(Basic::scalar(Kind::Int), order),
            Type::Array { element, length } => {
                let is_block = matches!(unit[element], Type::Struct(id) if unit[id].is_block);
                let element = self.ordered(unit, element, rules, order);
                let alignment = rules.aggregate_alignment(self[element].alignment);
                let stride = if is_block {
                    1 << OFFSET_BITS
                } else {
                    round_up(self[element].size, alignment)
                };
                let size = stride.saturating_mul(length.unwrap_or(0));
                Shape { form: Form::Array { element, length, stride }, size, alignment }
            }
            Type::Struct(id) => self.structure(unit, &unit[id], rules, order),
        };
        let id = ShapeId(self.shapes.len() as u32);
        self.shapes.push(shape);
        self.known.insert((ty, rules, order), id);
        id
    }

    fn structure(&mut self, unit: &Unit, body: &Struct, rules: Rules, order: MatrixOrder) -> Shape {
        let (mut end, mut alignment) = (0, rules.aggregate_alignment(1));
        let mut fields = Vec::with_capacity(body.fields.len());
        for field in &body.fields {
            let layout = field.qualifiers.layout;
            let shape = self.ordered(unit, field.ty, rules, layout.matrix_order.unwrap_or(order));
            let needed = self[shape].alignment.max(layout.align.unwrap_or(0) / 4);
            let offset = round_up(layout.offset.map_or(end, |bytes| bytes / 4), needed);
            end = offset.saturating_add(self[shape].size);
            alignment = alignment.max(self[shape].alignment);
            let name = unit.name(field.name).to_owned();
            fields.push(Field { name, offset, shape, precision: field.qualifiers.precision });
        }
        // A block has no neighbour to pad for.
        let size = if body.is_block { end } else { round_up(end, alignment) };
        Shape { form: Form::Struct(fields), size, alignment }
    }

    /// Appends the scalars of a shape that starts at `start`, in the order of its value.
    pub(crate) fn parts(
        &self,
        shape: ShapeId,
        start: u32,
        precision: Option<Precision>,
        parts: &mut Vec<Part>,
    ) {
        match self[shape].form {
            Form::Basic { basic, column_stride, row_stride } => {
                for column in 0..u32::from(basic.columns) {
                    parts.extend((0..u32::from(basic.rows)).map(|row| Part {
                        offset: start + column * column_stride + row * row_stride,
                        kind: basic.scalar,
                        precision,
                    }));
                }
            }
            Form::Array { element, length, stride } => {
                for index in 0..length.unwrap_or(0) {
                    self.parts(element, start + index * stride, precision, parts);
                }
            }
            Form::Struct(ref fields) => {
                for field in fields {
                    self.parts(field.shape, start + field.offset, field.precision, parts);
                }
            }
        }
    }
}
