//! Where the scalars of a variable lie: side by side, or by the `std140`, `std430` or `scalar` rules.

use rustc_hash::FxHashMap;
use shakedown_typed_tree::{
    self as tree, Basic, MatrixOrder, Modifiers, Packing, Precision, Qualifiers, Storage, Type,
    TypeId,
};

use crate::object::Object;
use crate::scalar::{ScalarType, size_of_scalar};
use crate::value::Value;

/// The address of a block member has its buffer's slot above this many bits of byte offset.
pub(crate) const OFFSET_BITS: u32 = 26;
pub(crate) const OFFSET_MASK: u64 = (1 << OFFSET_BITS) - 1;
/// The bytes of a `vec4`, to which `std140` aligns, and which a location holds.
const VEC4_SIZE: u32 = 16;
/// The bytes of one component of a location, which a narrower scalar takes whole.
const COMPONENT_SIZE: u32 = VEC4_SIZE / 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rules {
    /// One cell for each scalar, without padding.
    Flat,
    Std140,
    Std430,
    /// Everything is aligned as its largest scalar, and nothing ends in padding.
    Scalar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ShapeId(u32);

/// A type with the positions of its parts, in bytes, or in scalars for [`Rules::Flat`].
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    pub(crate) form: Form,
    /// It saturates, and leaves out a run-time array.
    pub(crate) size: u32,
    /// How many scalars it has. Likewise.
    pub(crate) scalars: u32,
    pub(crate) alignment: u32,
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
    pub(crate) qualifiers: Qualifiers,
}

/// The type that one object gives a variable or a member of a block.
#[derive(Clone, Copy)]
pub(crate) struct Declared<'a> {
    pub(crate) object: Object<'a>,
    pub(crate) ty: TypeId,
    /// Whether it is an implicitly sized array, which another object may make longer.
    pub(crate) may_grow: bool,
}

impl<'a> Declared<'a> {
    fn fixed(object: Object<'a>, ty: TypeId) -> Self {
        Self { object, ty, may_grow: false }
    }

    fn form(self) -> Type {
        self.object.unit[self.ty]
    }
}

/// One scalar of a shape.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub(crate) offset: u32,
    pub(crate) kind: ScalarType,
    pub(crate) precision: Option<Precision>,
}

#[derive(Debug, Default)]
pub(crate) struct Shapes {
    shapes: Vec<Shape>,
    /// By the position of an object, and a type that only that object has a say in.
    known: FxHashMap<(usize, TypeId, Rules, MatrixOrder), ShapeId>,
    /// A bit for each size that a scalar in a block has.
    scalar_sizes: u32,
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
    pub(crate) fn of_block(storage: Storage, packing: Option<Packing>) -> Self {
        match (storage, packing) {
            (_, Some(Packing::Scalar)) => Self::Scalar,
            (_, Some(Packing::Std430)) => Self::Std430,
            (Storage::Uniform, _) | (_, Some(Packing::Std140)) => Self::Std140,
            _ => Self::Std430,
        }
    }

    /// The alignment of an array or struct whose parts need `alignment`.
    fn aggregate_alignment(self, alignment: u32) -> u32 {
        if self == Self::Std140 { alignment.max(VEC4_SIZE) } else { alignment }
    }

    fn basic(self, basic: Basic, order: MatrixOrder) -> Shape {
        let (columns, rows) = (u32::from(basic.columns), u32::from(basic.rows));
        let shape = |column_stride, row_stride, size, alignment| Shape {
            form: Form::Basic { basic, column_stride, row_stride },
            size,
            scalars: columns * rows,
            alignment,
        };
        if self == Self::Flat {
            return shape(rows, 1, columns * rows, 1);
        }
        let scalar = size_of_scalar(basic.scalar);
        let vector_alignment = |length: u32| match self {
            Self::Scalar => scalar,
            _ => scalar * length.next_power_of_two(),
        };
        if !basic.is_matrix() {
            return shape(0, scalar, scalar * rows, vector_alignment(rows));
        }
        let is_row_major = order == MatrixOrder::RowMajor;
        let (count, length) = if is_row_major { (rows, columns) } else { (columns, rows) };
        let alignment = self.aggregate_alignment(vector_alignment(length));
        let stride = round_up(scalar * length, alignment);
        let (column_stride, row_stride) =
            if is_row_major { (scalar, stride) } else { (stride, scalar) };
        shape(column_stride, row_stride, stride * count, alignment)
    }
}

impl Shapes {
    pub(crate) fn of(&mut self, object: Object, ty: TypeId, rules: Rules) -> ShapeId {
        self.merged(&[Declared::fixed(object, ty)], rules).expect("a type agrees with itself")
    }

    /// The one shape that all declarations of a variable use, unless they disagree.
    pub(crate) fn merged(&mut self, all: &[Declared], rules: Rules) -> Option<ShapeId> {
        self.ordered(all, rules, MatrixOrder::ColumnMajor)
    }

    fn ordered(&mut self, all: &[Declared], rules: Rules, order: MatrixOrder) -> Option<ShapeId> {
        let (first @ Declared { object, ty, .. }, others) = (all[0], &all[1..]);
        let is_block = object.unit.types.block(ty).is_some();
        let may_differ = is_block || all.iter().any(|declared| declared.may_grow);
        if !may_differ && !others.iter().all(|it| object.same_type(ty, it.object, it.ty)) {
            return None;
        }
        let all = if may_differ { all } else { &all[..1] };
        let key = (all.len() == 1).then_some((object.position, ty, rules, order));
        if let Some(&id) = key.and_then(|key| self.known.get(&key)) {
            return Some(id);
        }
        let shape = match first.form() {
            Type::Array { .. } => self.array(all, rules, order)?,
            Type::Struct(_) => self.structure(all, rules, order)?,
            _ if all.len() > 1 => return None,
            Type::Void => {
                Shape { form: Form::Struct(Vec::new()), size: 0, scalars: 0, alignment: 1 }
            }
            Type::Basic(basic) => rules.basic(basic, order),
            Type::Reference(_) => rules.basic(Basic::scalar(ScalarType::UINT64), order),
            Type::CooperativeMatrix(_) | Type::AccelerationStructure | Type::RayQuery => {
                return None;
            }
            Type::Sampler(_)
            | Type::Image(_)
            | Type::Texture(_)
            | Type::SamplerState { .. }
            | Type::AtomicCounter
            | Type::Subroutine(_) => rules.basic(Basic::scalar(ScalarType::INT), order),
        };
        if let Form::Basic { basic, .. } = shape.form
            && rules != Rules::Flat
        {
            self.scalar_sizes |= size_of_scalar(basic.scalar);
        }
        let id = ShapeId(self.shapes.len() as u32);
        self.shapes.push(shape);
        self.known.extend(key.map(|key| (key, id)));
        Some(id)
    }

    fn array(&mut self, all: &[Declared], rules: Rules, order: MatrixOrder) -> Option<Shape> {
        let (mut elements, mut lengths) = (Vec::new(), Vec::new());
        for declared in all {
            let Type::Array { element, length } = declared.form() else { return None };
            elements.push(Declared::fixed(declared.object, element));
            lengths.push(length);
        }
        let length = *lengths.iter().max()?;
        if all.iter().zip(lengths).any(|(declared, own)| own != length && !declared.may_grow) {
            return None;
        }
        let unit = all[0].object.unit;
        let is_block = matches!(elements[0].form(), Type::Struct(id) if unit[id].is_block);
        let element = self.ordered(&elements, rules, order)?;
        let alignment = rules.aggregate_alignment(self[element].alignment);
        let stride = if is_block && rules != Rules::Flat {
            1 << OFFSET_BITS
        } else {
            round_up(self[element].size, alignment)
        };
        let last = if rules == Rules::Scalar { self[element].size } else { stride };
        let before_last = length.and_then(|length| length.checked_sub(1));
        let size = before_last.map_or(0, |count| stride.saturating_mul(count).saturating_add(last));
        let scalars = self[element].scalars.saturating_mul(length.unwrap_or(0));
        Some(Shape { form: Form::Array { element, length, stride }, size, scalars, alignment })
    }

    /// Members match by name, since each object may redeclare a builtin block with other ones.
    fn structure(&mut self, all: &[Declared], rules: Rules, order: MatrixOrder) -> Option<Shape> {
        let mut members: Vec<(&str, &tree::Field, Vec<Declared>)> = Vec::new();
        let mut positions = FxHashMap::default();
        for &declared @ Declared { object, .. } in all {
            let Type::Struct(body) = declared.form() else { return None };
            for field in &object.unit[body].fields {
                let name = object.unit.name(field.name);
                let position = *positions.entry(name).or_insert_with(|| {
                    members.push((name, field, Vec::new()));
                    members.len() - 1
                });
                let may_grow = field.qualifiers.modifiers.contains(Modifiers::IMPLICITLY_SIZED);
                members[position].2.push(Declared { object, ty: field.ty, may_grow });
            }
        }
        let (mut end, mut size, mut alignment) = (0, 0, rules.aggregate_alignment(1));
        let mut fields = Vec::with_capacity(members.len());
        for (name, field, types) in members {
            let qualifiers @ Qualifiers { layout, .. } = field.qualifiers;
            let shape = self.ordered(&types, rules, layout.matrix_order.unwrap_or(order))?;
            let in_bytes = |qualifier: Option<u32>| qualifier.filter(|_| rules != Rules::Flat);
            let needed = self[shape].alignment.max(in_bytes(layout.align).unwrap_or(0));
            let offset = round_up(in_bytes(layout.offset).unwrap_or(end), needed);
            end = offset.saturating_add(self[shape].size);
            // Vulkan lets offsets come in any order.
            size = end.max(size);
            alignment = alignment.max(self[shape].alignment);
            fields.push(Field { name: name.to_owned(), offset, shape, qualifiers });
        }
        // A block has no neighbour to pad for.
        let is_block = all[0].object.unit.types.block(all[0].ty).is_some();
        let size =
            if is_block || rules == Rules::Scalar { size } else { round_up(size, alignment) };
        let scalars = fields.iter().map(|it| self[it.shape].scalars).fold(0, u32::saturating_add);
        Some(Shape { form: Form::Struct(fields), size, scalars, alignment })
    }

    /// The bytes of the smallest scalar of any block, or of the `uint` of a counter.
    pub(crate) fn smallest_scalar(&self) -> u32 {
        1 << (self.scalar_sizes | size_of_scalar(ScalarType::UINT)).trailing_zeros()
    }

    /// How many locations a shape takes between two stages.
    pub(crate) fn locations(&self, shape: ShapeId) -> u32 {
        match self[shape].form {
            Form::Basic { basic, .. } => {
                let column =
                    size_of_scalar(basic.scalar).max(COMPONENT_SIZE) * u32::from(basic.rows);
                u32::from(basic.columns) * column.div_ceil(VEC4_SIZE)
            }
            Form::Array { element, length, .. } => self.locations(element) * length.unwrap_or(0),
            Form::Struct(ref fields) => fields.iter().map(|it| self.locations(it.shape)).sum(),
        }
    }

    /// The value of a shape whose scalars are all 0 or `false`.
    pub(crate) fn zeros(&self, shape: ShapeId) -> impl Iterator<Item = Value> + use<> {
        let mut parts = Vec::new();
        self.parts(shape, 0, None, &mut parts);
        parts.into_iter().map(|part| Value::zero_or_one(false, part.kind))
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
                    self.parts(
                        field.shape,
                        start + field.offset,
                        field.qualifiers.precision,
                        parts,
                    );
                }
            }
        }
    }
}
