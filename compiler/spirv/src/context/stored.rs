//! The types of what memory holds.
//!
//! They differ from the types of values where the application sees the memory: a `bool` is a
//! `uint`, a widened type is narrow, an array or struct in a block has a layout, and a uniform has real samplers and images.

use rustc_hash::FxHashMap;
use shakedown_ir::{
    Aggregate, Field, Global, ImageFormat, Layouts, Member, Numeric, Scalar, Type, Types,
};
use smallvec::{SmallVec, smallvec};
use spirv::Decoration;

use super::{Context, Length};
use crate::module::{Id, Target, Words};

/// How memory holds an IR type.
#[derive(Clone, Copy)]
pub(crate) struct Stored {
    pub(crate) ty: Type,
    /// Its place in [`Table::special`], unless it is held as values of the type are.
    special: Option<u32>,
}

impl Stored {
    pub(crate) fn plain(ty: Type) -> Self {
        Self { ty, special: None }
    }

    pub(crate) fn is_plain(self) -> bool {
        self.special.is_none()
    }
}

/// The members of a struct, or the one kind of element or component of anything else.
type Parts = SmallVec<[Stored; 1]>;

pub(super) struct Table<'a> {
    layouts: Layouts<'a>,
    special: Vec<(Id, Parts)>,
    /// By place in `special`: the offsets of the members of a struct, or the stride of an array.
    distances: FxHashMap<u32, Words>,
    /// By field, moved to offset 0.
    laid_out: FxHashMap<Field, Stored>,
    uniforms: FxHashMap<(Type, Option<ImageFormat>), Stored>,
}

impl<'a> Table<'a> {
    pub(super) fn new(types: &'a Types) -> Self {
        Self {
            layouts: Layouts::new(types),
            special: Vec::new(),
            distances: FxHashMap::default(),
            laid_out: FxHashMap::default(),
            uniforms: FxHashMap::default(),
        }
    }
}

impl<'a> Context<'a> {
    pub(crate) fn stored_type(&mut self, stored: Stored) -> Id {
        match stored.special {
            Some(index) => self.stored.special[index as usize].0,
            None => self.ty(stored.ty),
        }
    }

    /// Member `index` of a struct, or any element, column or component of another type.
    pub(crate) fn stored_part(&self, whole: Stored, index: u32) -> Stored {
        let Some(special) = whole.special else {
            let types = &self.shader.types;
            let part = types.element(whole.ty).or_else(|| types.part(whole.ty, index));
            return Stored::plain(part.expect("valid IR names only parts that exist"));
        };
        match &self.stored.special[special as usize].1[..] {
            [only] => *only,
            members => members[index as usize],
        }
    }

    /// How far part `index` of something in a referenced block lies from its start. For a part of a
    /// vector or a matrix, it is only a number that divides that distance.
    pub(crate) fn distance(&self, whole: Stored, index: u32) -> u32 {
        if let Type::Numeric(ty) = whole.ty {
            return ty.kind.bytes();
        }
        let Some(known) = whole.special.and_then(|at| self.stored.distances.get(&at)) else {
            return 0;
        };
        match self.array(whole.ty) {
            Some(_) => known[0].wrapping_mul(index),
            None => known[index as usize],
        }
    }

    fn set_distances(&mut self, whole: Stored, distances: impl Iterator<Item = u32>) {
        if self.types.has_references {
            self.stored.distances.extend(whole.special.map(|at| (at, distances.collect())));
        }
    }

    /// Whether memory holds the scalars in `ty` as values do.
    pub(crate) fn is_held_alike(&mut self, ty: Type) -> bool {
        let contents = self.contents(ty);
        !contents.has_bools && !contents.has_resources && self.widened_among(contents.narrow) == 0
    }

    fn special(&mut self, ty: Type, id: Id, parts: Parts) -> Stored {
        self.stored.special.push((id, parts));
        Stored { ty, special: Some(self.stored.special.len() as u32 - 1) }
    }

    /// The array `ty`, with `length` elements that are held as `element`.
    pub(super) fn stored_array(&mut self, ty: Type, element: Stored, length: Length) -> Stored {
        let element_type = self.stored_type(element);
        let id = self.array_type(element_type, length);
        self.special(ty, id, smallvec![element])
    }

    /// The struct `ty` as a new type, whose members are held as `parts`.
    pub(super) fn stored_struct(&mut self, ty: Type, name: &str, parts: Parts) -> Stored {
        let types: Words = parts.iter().map(|&part| self.stored_type(part)).collect();
        let id = self.struct_type(name, self.members(ty), &types);
        self.special(ty, id, parts)
    }

    /// The members of a struct; none for any other type.
    pub(crate) fn members(&self, ty: Type) -> &'a [Member] {
        match self.shader.types.aggregate(ty) {
            Some(Aggregate::Struct { members, .. }) => members,
            _ => &[],
        }
    }

    fn stored_numeric(&mut self, ty: Numeric) -> Stored {
        let held = match ty.kind {
            Scalar::BOOL => Scalar::UINT,
            kind if self.held_kind(kind) != kind => kind,
            _ => return Stored::plain(ty.into()),
        };
        let id = self.exact_type(ty.with_kind(held));
        let part = self.shader.types.element(ty.into()).and_then(Type::numeric);
        let part = part.map(|part| self.stored_numeric(part));
        self.special(ty.into(), id, part.into_iter().collect())
    }

    /// A uniform outside a block, an input or an output, or a part of one.
    pub(super) fn stored_uniform(&mut self, ty: Type, format: Option<ImageFormat>) -> Stored {
        if self.is_held_alike(ty) {
            return Stored::plain(ty);
        }
        if let Some(&known) = self.stored.uniforms.get(&(ty, format)) {
            return known;
        }
        let stored = match ty {
            Type::Void => Stored::plain(ty),
            Type::Numeric(numeric) => self.stored_numeric(numeric),
            Type::Opaque(opaque) => {
                let id = self.opaque_type(opaque, format);
                self.special(ty, id, Parts::new())
            }
            Type::Aggregate(id) => match &self.shader.types[id] {
                Aggregate::Reference { .. } | Aggregate::CooperativeMatrix { .. } => {
                    Stored::plain(ty)
                }
                Aggregate::Array { .. } | Aggregate::SpecializedArray { .. } => {
                    let (element, length) = self.array(ty).expect("it is an array");
                    let element = self.stored_uniform(element, format);
                    self.stored_array(ty, element, length)
                }
                Aggregate::Struct { name, members } => {
                    let parts = members.iter().map(|it| self.stored_uniform(it.ty, format));
                    let parts = parts.collect();
                    self.stored_struct(ty, name, parts)
                }
            },
        };
        self.stored.uniforms.insert((ty, format), stored);
        stored
    }

    /// The struct `ty` of a uniform or buffer block.
    pub(super) fn stored_block(&mut self, global: &Global, ty: Type, name: &str) -> Stored {
        let fields = self.stored.layouts.members(global);
        self.lay_out_struct(ty, name, &fields)
    }

    fn lay_out(&mut self, mut field: Field) -> Stored {
        let id = match field.ty {
            Type::Numeric(numeric) => return self.stored_numeric(numeric),
            Type::Void | Type::Opaque(_) => return Stored::plain(field.ty),
            Type::Aggregate(id) => id,
        };
        field.offset = 0;
        if let Some(&known) = self.stored.laid_out.get(&field) {
            return known;
        }
        let layouts = &self.stored.layouts;
        let stored = match &self.shader.types[id] {
            Aggregate::Reference { .. } | Aggregate::CooperativeMatrix { .. } => {
                Stored::plain(field.ty)
            }
            Aggregate::Array { .. } | Aggregate::SpecializedArray { .. } => {
                let (_, length) = self.array(field.ty).expect("it is an array");
                let (element, stride) = (layouts.part(field, 0), layouts.stride(field));
                let element = self.lay_out(element.expect("an array is never empty"));
                let stored = self.stored_array(field.ty, element, length);
                let target = Target::Whole(self.stored_type(stored));
                self.module.decorate(target, Decoration::ArrayStride, stride.as_slice());
                self.set_distances(stored, stride.into_iter());
                stored
            }
            Aggregate::Struct { name, .. } => {
                let fields: Vec<_> = (0..).map_while(|index| layouts.part(field, index)).collect();
                self.lay_out_struct(field.ty, name, &fields)
            }
        };
        self.stored.laid_out.insert(field, stored);
        stored
    }

    fn lay_out_struct(&mut self, ty: Type, name: &str, fields: &[Field]) -> Stored {
        let parts = fields.iter().map(|&field| self.lay_out(field)).collect();
        let stored = self.stored_struct(ty, name, parts);
        self.set_distances(stored, fields.iter().map(|field| field.offset));
        let id = self.stored_type(stored);
        for (index, mut field) in (0..).zip(fields.iter().copied()) {
            let member = Target::Member(id, index);
            self.module.decorate(member, Decoration::Offset, &[field.offset]);
            // The layout of a matrix goes on the member, however many arrays lie between.
            field.ty = self.dimensions(field.ty).0;
            if let Some(stride) = field.matrix_stride() {
                let order =
                    if field.is_row_major() { Decoration::RowMajor } else { Decoration::ColMajor };
                self.module.decorate(member, order, &[]);
                self.module.decorate(member, Decoration::MatrixStride, &[stride]);
            }
        }
        stored
    }

    /// What `ty` is an array of, however deeply, and how many arrays are around that.
    pub(crate) fn dimensions(&self, mut ty: Type) -> (Type, usize) {
        let mut count = 0;
        while let Some(element) = self.shader.types.array_element(ty) {
            (ty, count) = (element, count + 1);
        }
        (ty, count)
    }

    /// The arrays of `ty` around `innermost`.
    pub(super) fn within_arrays(&mut self, ty: Type, innermost: Stored) -> Stored {
        let Some((element, length)) = self.array(ty) else {
            return innermost;
        };
        let element = self.within_arrays(element, innermost);
        self.stored_array(ty, element, length)
    }
}
