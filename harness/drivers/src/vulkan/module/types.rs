//! The types of a module: their sizes, and which rules of layout they keep.

use spirv::{Decoration, Dim, Op, StorageClass};

use super::{Scan, WHOLE};

/// The alignment of an array or a struct in a uniform block, and the size of a location.
const VEC4_BYTES: u32 = 16;
const ADDRESS: Number = Number { is_float: false, is_signed: false, bytes: 8 };
/// As it counts towards the limit on shared memory.
const BOOL: Number = Number { bytes: 4, ..ADDRESS };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::vulkan) struct Number {
    pub(in crate::vulkan) is_float: bool,
    pub(in crate::vulkan) is_signed: bool,
    pub(in crate::vulkan) bytes: u32,
}

#[derive(Clone, Copy)]
pub(in crate::vulkan) struct ImageType {
    pub(in crate::vulkan) texel: Option<Number>,
    pub(in crate::vulkan) dimension: Option<Dim>,
    pub(in crate::vulkan) is_arrayed: bool,
    pub(in crate::vulkan) is_multisampled: bool,
    pub(in crate::vulkan) is_storage: bool,
    pub(in crate::vulkan) format: Option<spirv::ImageFormat>,
}

/// What is left of a type without its arrays.
#[derive(Clone, Copy, Default)]
pub(super) enum Core {
    Numbers {
        number: Number,
        rows: u32,
        columns: u32,
    },
    Struct {
        id: u32,
        is_read_only: bool,
        extent: u32,
        layouts: [Layout; 2],
    },
    Image(ImageType),
    SampledImage(ImageType),
    Sampler,
    Pointer {
        class: StorageClass,
        pointee: u32,
    },
    #[default]
    Other,
}

/// How a type fares by the base alignment, or by the extended one.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    alignment: u32,
    pub(super) is_kept: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Type {
    pub(super) core: Core,
    pub(super) array: Option<Array>,
    pub(super) unpadded_bytes: u32,
    pub(super) locations: u32,
}

/// All the dimensions of an array. One of unknown length counts as having one element.
#[derive(Clone, Copy)]
pub(super) struct Array {
    pub(super) elements: u32,
    pub(super) element: u32,
    /// Every bit that is set in any of its strides.
    strides: u32,
    last_offset: u32,
}

impl Type {
    fn numbers(number: Number, rows: u32, columns: u32) -> Self {
        let column = number.bytes.saturating_mul(rows);
        Self {
            core: Core::Numbers { number, rows, columns },
            array: None,
            unpadded_bytes: column.saturating_mul(columns),
            locations: column.div_ceil(VEC4_BYTES).saturating_mul(columns),
        }
    }

    pub(super) fn number(&self) -> Option<Number> {
        if let Core::Numbers { number, .. } = self.core { Some(number) } else { None }
    }
}

impl Scan {
    pub(super) fn ty(&self, id: u32) -> Type {
        self.types.get(&id).copied().unwrap_or_default()
    }

    /// What `op` declares, if it is a type. Its first operand is its id.
    pub(super) fn new_type(&self, op: Op, operands: &[u32]) -> Option<Type> {
        let of = |core| Type { core, ..Type::default() };
        let scalar = |is_float, is_signed, bits: u32| {
            Type::numbers(Number { is_float, is_signed, bytes: (bits / 8).clamp(1, 8) }, 1, 1)
        };
        let pointer = |class, pointee| {
            let class = StorageClass::from_u32(class)?;
            Some(Type { unpadded_bytes: ADDRESS.bytes, ..of(Core::Pointer { class, pointee }) })
        };
        Some(match (op, operands) {
            (Op::TypeVoid, _) => Type::default(),
            (Op::TypeBool, _) => Type::numbers(BOOL, 1, 1),
            (Op::TypeInt, &[_, bits, sign]) => scalar(false, sign == 1, bits),
            (Op::TypeFloat, &[_, bits, ..]) => scalar(true, true, bits),
            (Op::TypeVector, &[_, of, rows]) => Type::numbers(self.ty(of).number()?, rows, 1),
            (Op::TypeMatrix, &[_, column, columns]) => match self.ty(column).core {
                Core::Numbers { number, rows, .. } => Type::numbers(number, rows, columns),
                _ => return None,
            },
            (Op::TypeArray, &[id, element, length]) => {
                self.array(id, element, self.constant(length).unwrap_or(1))
            }
            (Op::TypeRuntimeArray, &[id, element]) => self.array(id, element, 1),
            (Op::TypeStruct, &[id, ref members @ ..]) => self.structure(id, members),
            (Op::TypeImage, &[_, texel, dim, _, arrayed, multisampled, sampled, format, ..]) => {
                of(Core::Image(ImageType {
                    texel: self.ty(texel).number(),
                    dimension: Dim::from_u32(dim),
                    is_arrayed: arrayed == 1,
                    is_multisampled: multisampled == 1,
                    is_storage: sampled == 2,
                    format: spirv::ImageFormat::from_u32(format).filter(|_| format != 0),
                }))
            }
            (Op::TypeSampledImage, &[_, image]) => match self.ty(image).core {
                Core::Image(image) => of(Core::SampledImage(image)),
                _ => return None,
            },
            (Op::TypeSampler, _) => of(Core::Sampler),
            (Op::TypePointer, &[_, class, pointee]) => pointer(class, pointee)?,
            (Op::TypeForwardPointer, &[_, class]) => pointer(class, 0)?,
            _ => return None,
        })
    }

    fn array(&self, id: u32, element: u32, length: u32) -> Type {
        let stride = self.decoration(id, WHOLE, Decoration::ArrayStride).unwrap_or(0);
        let ty = self.ty(element);
        let inner = ty.array.unwrap_or(Array { elements: 1, element, strides: 0, last_offset: 0 });
        let last_offset = stride.saturating_mul(length.saturating_sub(1));
        Type {
            core: ty.core,
            array: Some(Array {
                elements: inner.elements.saturating_mul(length),
                element,
                strides: inner.strides | stride,
                last_offset: inner.last_offset.saturating_add(last_offset),
            }),
            unpadded_bytes: ty.unpadded_bytes.saturating_mul(length),
            locations: ty.locations.saturating_mul(length),
        }
    }

    fn structure(&self, id: u32, members: &[u32]) -> Type {
        let has = |member, decoration| self.decoration(id, member, decoration);
        let mut by_offset: Vec<_> = (0..)
            .zip(members)
            .map(|(index, &ty)| (has(index, Decoration::Offset).unwrap_or(0), index, self.ty(ty)))
            .collect();
        by_offset.sort_by_key(|member| member.0);
        let mut extent = 0;
        let layouts = [1, VEC4_BYTES].map(|least| {
            let (mut whole, mut free) = (Layout { alignment: least, is_kept: true }, 0);
            for &(offset, index, ty) in &by_offset {
                let (layout, size, is_padded) = self.member(id, index, ty, least);
                let Layout { alignment, is_kept } = layout;
                whole.alignment = whole.alignment.max(alignment);
                whole.is_kept &= is_kept && offset >= free && offset.is_multiple_of(alignment);
                extent = offset.saturating_add(size);
                free =
                    extent.checked_next_multiple_of(alignment).filter(|_| is_padded).unwrap_or(0);
            }
            whole
        });
        let is_read_only = by_offset.iter().all(|it| has(it.1, Decoration::NonWritable).is_some());
        let sum = |of: fn(&Type) -> u32| {
            by_offset.iter().map(|it| of(&it.2)).fold(0, u32::saturating_add)
        };
        Type {
            core: Core::Struct { id, is_read_only, extent, layouts },
            array: None,
            unpadded_bytes: sum(|it| it.unpadded_bytes),
            locations: sum(|it| it.locations),
        }
    }

    /// Its layout where arrays and structs are aligned to at `least` so much, the end of its last
    /// byte, and whether the padding after that is its own.
    fn member(&self, id: u32, index: u32, ty: Type, least: u32) -> (Layout, u32, bool) {
        let vector = |number: Number, count: u32| {
            let alignment = number.bytes * count.clamp(1, 4).next_power_of_two();
            (Layout { alignment, is_kept: true }, number.bytes.saturating_mul(count), false)
        };
        let repeat = |(layout, size, _): (Layout, u32, bool), strides: u32, last_offset: u32| {
            let alignment = layout.alignment.max(least);
            let is_kept = layout.is_kept && strides.is_multiple_of(alignment);
            (Layout { alignment, is_kept }, size.saturating_add(last_offset), true)
        };
        let core = match ty.core {
            Core::Numbers { number, rows, columns: ..=1 } => vector(number, rows),
            Core::Numbers { number, rows, columns } => {
                let is_row_major = self.decoration(id, index, Decoration::RowMajor).is_some();
                let (length, count) = if is_row_major { (columns, rows) } else { (rows, columns) };
                let stride = self.decoration(id, index, Decoration::MatrixStride).unwrap_or(0);
                repeat(vector(number, length), stride, stride.saturating_mul(count.max(1) - 1))
            }
            Core::Struct { extent, layouts, .. } => (layouts[usize::from(least > 1)], extent, true),
            _ => vector(ADDRESS, 1),
        };
        ty.array.map_or(core, |array| repeat(core, array.strides, array.last_offset))
    }
}
