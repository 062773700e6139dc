//! The std140, std430 and scalar rules: where each part of a uniform or buffer block lies.
//!
//! The linker, the interpreter and back ends all ask here. `shared` and `packed` blocks follow
//! std430 if they are buffer blocks, and std140 otherwise. Everything is in bytes, and saturates at
//! `u32::MAX`, which no linked block reaches.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{
    Aggregate, Global, Numeric, Packing, Qualifiers, Scalar, SpecId, Storage, Type, Types,
};

/// The alignment of a `vec4`, which std140 gives to every array and struct.
const VEC4_ALIGNMENT: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Standard {
    Std140,
    Std430,
    /// Everything is aligned to its largest scalar, and no padding ends an array or a struct.
    Scalar,
}

/// What a member passes down to all its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Rules {
    standard: Standard,
    row_major: bool,
}

impl Rules {
    fn index(self) -> usize {
        self.standard as usize * 2 + usize::from(self.row_major)
    }

    /// The alignment of an array or struct whose parts have `alignment`.
    fn aggregate_alignment(self, alignment: u32) -> u32 {
        if self.standard == Standard::Std140 { alignment.max(VEC4_ALIGNMENT) } else { alignment }
    }

    /// The size of an array or struct whose last part ends at `end`.
    fn padded(self, end: u32, alignment: u32) -> u32 {
        if self.standard == Standard::Scalar { end } else { round_up(end, alignment) }
    }

    fn stride(self, element: Extent) -> u32 {
        round_up(element.size, self.aggregate_alignment(element.alignment))
    }

    fn array(self, element: Extent, length: u32) -> Extent {
        let alignment = self.aggregate_alignment(element.alignment);
        let before_last = self.stride(element).saturating_mul(length.saturating_sub(1));
        Extent { size: self.padded(before_last.saturating_add(element.size), alignment), alignment }
    }

    fn extent(self, ty: Type, aggregates: &[AggregateLayout]) -> Extent {
        match ty {
            Type::Numeric(numeric) => self.numeric(numeric),
            Type::Aggregate(id) => aggregates[id.index()].extent,
            Type::Void | Type::Opaque(_) => Extent { size: 0, alignment: 1 },
        }
    }

    fn numeric(self, ty: Numeric) -> Extent {
        if !ty.is_matrix() {
            return self.vector(ty.kind, ty.rows);
        }
        self.array(self.line(ty), if self.row_major { ty.rows } else { ty.columns }.into())
    }

    /// A column of a matrix, or a row if it is row-major.
    fn line(self, matrix: Numeric) -> Extent {
        self.vector(matrix.kind, if self.row_major { matrix.columns } else { matrix.rows })
    }

    fn vector(self, kind: Scalar, count: u8) -> Extent {
        let count = u32::from(count);
        let aligned = if self.standard == Standard::Scalar { 1 } else { count.next_power_of_two() };
        Extent { size: kind.bytes() * count, alignment: kind.bytes() * aligned }
    }
}

#[derive(Clone, Copy)]
struct Extent {
    size: u32,
    alignment: u32,
}

struct AggregateLayout {
    extent: Extent,
    /// Empty for an array.
    member_offsets: SmallVec<[u32; 8]>,
}

fn round_up(offset: u32, alignment: u32) -> u32 {
    offset.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}

/// A member of a block, or any part of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// Its type.
    pub ty: Type,
    /// Its distance from the start of the block.
    pub offset: u32,
    rules: Rules,
    /// For a column of a row-major matrix, the distance between its components.
    row_stride: Option<u32>,
}

impl Field {
    /// A variable that is in no block, laid out by the std430 rules.
    pub(crate) fn std430(ty: Type, offset: u32) -> Self {
        Self {
            ty,
            offset,
            rules: Rules { standard: Standard::Std430, row_major: false },
            row_stride: None,
        }
    }

    /// Whether the matrices in it are stored row by row.
    pub fn is_row_major(self) -> bool {
        self.rules.row_major
    }

    /// The distance between the columns of a matrix, or between its rows if it is row-major.
    pub fn matrix_stride(self) -> Option<u32> {
        let matrix = self.ty.numeric().filter(|ty| ty.is_matrix())?;
        Some(self.rules.stride(self.rules.line(matrix)))
    }
}

/// The layouts of all the types of one shader.
pub struct Layouts<'a> {
    types: &'a Types,
    /// By [`Rules::index`], then by aggregate. Most shaders need only one or two sets of rules.
    aggregates: [OnceCell<Vec<AggregateLayout>>; 6],
    /// What specialised arrays are laid out with, in place of their defaults.
    lengths: FxHashMap<SpecId, u32>,
}

impl<'a> Layouts<'a> {
    /// The first question about a set of rules lays out every type, in time linear in their number.
    pub fn new(types: &'a Types) -> Self {
        Self::with_lengths(types, FxHashMap::default())
    }

    /// For memory that is laid out only once the pipeline is made.
    pub(crate) fn with_lengths(types: &'a Types, lengths: FxHashMap<SpecId, u32>) -> Self {
        Self { types, aggregates: Default::default(), lengths }
    }

    fn under(&self, rules: Rules) -> &[AggregateLayout] {
        self.aggregates[rules.index()].get_or_init(|| {
            let mut known = Vec::with_capacity(self.types.aggregates().len());
            for (_, aggregate) in self.types.aggregates().iter() {
                known.push(self.lay_out(aggregate, rules, &known));
            }
            known
        })
    }

    /// `known` has the layouts of the earlier aggregates.
    fn lay_out(
        &self,
        aggregate: &Aggregate,
        rules: Rules,
        known: &[AggregateLayout],
    ) -> AggregateLayout {
        let mut member_offsets = SmallVec::new();
        let extent = match aggregate {
            Aggregate::Array { element, length } => {
                rules.array(rules.extent(*element, known), length.unwrap_or(1))
            }
            Aggregate::SpecializedArray { element, length } => {
                let given = self.lengths.get(length).copied();
                let length = given.unwrap_or_else(|| self.types.default_length(*length));
                rules.array(rules.extent(*element, known), length)
            }
            Aggregate::Reference { .. } => rules.vector(Scalar::UINT64, 1),
            // Like an opaque type, it cannot be in a block.
            Aggregate::CooperativeMatrix { .. } => rules.extent(Type::Void, known),
            Aggregate::Struct { members, .. } => {
                let (mut end, mut alignment) = (0, rules.aggregate_alignment(1));
                for member in members {
                    let extent = rules.extent(member.ty, known);
                    let offset = round_up(end, extent.alignment);
                    member_offsets.push(offset);
                    end = offset.saturating_add(extent.size);
                    alignment = alignment.max(extent.alignment);
                }
                Extent { size: rules.padded(end, alignment), alignment }
            }
        };
        AggregateLayout { extent, member_offsets }
    }

    fn extent(&self, ty: Type, rules: Rules) -> Extent {
        let known = if let Type::Aggregate(_) = ty { self.under(rules) } else { &[] };
        rules.extent(ty, known)
    }

    /// The members of a block, or of each block in an array; none for any other global.
    pub fn members(&self, global: &Global) -> Vec<Field> {
        let ty = self.types.without_arrays(global.ty);
        let (Some(block), Some(Aggregate::Struct { members, .. })) =
            (&global.block, self.types.aggregate(ty))
        else {
            return Vec::new();
        };
        let standard = match block.packing {
            Packing::Std140 => Standard::Std140,
            Packing::Shared | Packing::Packed if global.storage == Storage::UniformBlock => {
                Standard::Std140
            }
            Packing::Std430 | Packing::Shared | Packing::Packed => Standard::Std430,
            Packing::Scalar => Standard::Scalar,
        };
        let mut end = 0;
        let fields = members.iter().zip(&block.members).map(|(member, decorations)| {
            let rules = Rules {
                standard,
                row_major: decorations.qualifiers.contains(Qualifiers::ROW_MAJOR),
            };
            let extent = self.extent(member.ty, rules);
            let alignment = extent.alignment.max(decorations.align.unwrap_or(1));
            let offset = round_up(decorations.offset.unwrap_or(end), alignment);
            end = offset.saturating_add(extent.size);
            Field { ty: member.ty, offset, rules, row_stride: None }
        });
        fields.collect()
    }

    /// The offset just past a block member, with one element for a run-time sized array.
    pub fn end(&self, member: Field) -> u32 {
        member.offset.saturating_add(self.extent(member.ty, member.rules).size)
    }

    /// The smallest buffer for a block with these members, in whole `vec4`s as OpenGL reports it.
    pub fn block_size(&self, members: &[Field]) -> u32 {
        round_up(members.iter().map(|&member| self.end(member)).max().unwrap_or(0), VEC4_ALIGNMENT)
    }

    /// The multiple that an explicit offset of `member` must be.
    pub fn base_alignment(&self, member: Field) -> u32 {
        self.extent(member.ty, member.rules).alignment
    }

    /// The distance between the elements of an array, the columns of a matrix or the components
    /// of a vector.
    pub fn stride(&self, field: Field) -> Option<u32> {
        let element = self.types.element(field.ty)?;
        Some(match (field.ty, field.matrix_stride()) {
            (_, Some(stride)) if !field.rules.row_major => stride,
            (Type::Numeric(numeric), _) => field.row_stride.unwrap_or(numeric.kind.bytes()),
            _ => field.rules.stride(self.extent(element, field.rules)),
        })
    }

    /// Element, member, column or component `index` of `field`, if there is one.
    pub fn part(&self, field: Field, index: u32) -> Option<Field> {
        let ty = self.types.part(field.ty, index)?;
        let distance = match (self.stride(field), field.ty) {
            (Some(stride), _) => stride.saturating_mul(index),
            (None, Type::Aggregate(id)) => {
                self.under(field.rules)[id.index()].member_offsets[index as usize]
            }
            (None, _) => return None,
        };
        let row_stride = field.matrix_stride().filter(|_| field.rules.row_major);
        Some(Field { ty, offset: field.offset.saturating_add(distance), row_stride, ..field })
    }
}
