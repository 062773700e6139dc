//! Follows a name of the reflection, such as `s.a[2].b`, through the types of a module.

use shakedown_ir::{Numeric, Scalar};
use shakedown_spirv_read::spirv::Decoration;
use shakedown_spirv_read::{Declarations, Decorations, Type, TypeId, Variable};

type LengthAndStride = (Option<u32>, Option<u32>);

/// A part of a variable, and where the module's decorations put it.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    module: &'a Declarations,
    pub(super) ty: TypeId,
    /// Those of the innermost member that holds it, or else of the variable.
    pub(super) decorations: &'a Decorations,
    /// In bytes.
    pub(super) offset: u32,
    /// For an input or an output.
    pub(super) location: Option<u32>,
    /// Present if the last step was into an array.
    pub(super) array: Option<LengthAndStride>,
    /// Once a member has been entered: the same of the first member on the way, if it is an array.
    pub(super) top_level_array: Option<Option<LengthAndStride>>,
    /// A column takes one location however wide it is, as in OpenGL's vertex inputs.
    pub(super) has_wide_locations: bool,
}

impl<'a> Part<'a> {
    pub(super) fn whole(module: &'a Declarations, variable: &'a Variable) -> Self {
        Self::of(module, variable.ty, &variable.decorations)
    }

    pub(super) fn of(module: &'a Declarations, ty: TypeId, decorations: &'a Decorations) -> Self {
        Self {
            module,
            ty,
            decorations,
            offset: 0,
            location: decorations.get(Decoration::Location),
            array: None,
            top_level_array: None,
            has_wide_locations: false,
        }
    }

    /// The `path` is made of `.member` and `[index]`.
    pub(super) fn follow(mut self, mut path: &str) -> Option<Self> {
        while !path.is_empty() {
            (self, path) = match path.strip_prefix('.') {
                Some(rest) => self.leading_member(rest)?,
                None => {
                    let (index, rest) = path.strip_prefix('[')?.split_once(']')?;
                    (self.element(index.parse().ok()?)?, rest)
                }
            };
        }
        Some(self)
    }

    /// As [`Self::follow`], for a path that starts with the name of a member and no dot.
    pub(super) fn follow_member(self, path: &str) -> Option<Self> {
        self.leading_member(path).and_then(|(member, rest)| member.follow(rest))
    }

    pub(super) fn element(self, index: u32) -> Option<Self> {
        let Type::Array { element, length, stride } = self.module[self.ty] else { return None };
        let after = |first: u32, step: u32| first.saturating_add(index.saturating_mul(step));
        length.is_none_or(|length| index < length).then(|| Self {
            ty: element,
            offset: after(self.offset, stride.unwrap_or(0)),
            location: self.location.map(|first| after(first, self.locations(element))),
            array: Some((length, stride)),
            ..self
        })
    }

    fn leading_member(self, path: &str) -> Option<(Self, &str)> {
        let (name, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
        let Type::Struct { members, .. } = &self.module[self.ty] else { return None };
        let index = members.iter().position(|it| it.name == name)?;
        let (ty, decorations) = (members[index].ty, &members[index].decorations);
        let earlier = members[..index].iter().map(|it| self.locations(it.ty));
        let next = self.location.map(|first| earlier.fold(first, u32::saturating_add));
        let location = decorations.get(Decoration::Location).or(next);
        let offset = self.offset.saturating_add(decorations.get(Decoration::Offset).unwrap_or(0));
        let top_level_array = self.top_level_array.or(Some(match self.module[ty] {
            Type::Array { length, stride, .. } => Some((length, stride)),
            _ => None,
        }));
        Some((
            Self { ty, decorations, offset, location, array: None, top_level_array, ..self },
            rest,
        ))
    }

    fn locations(&self, ty: TypeId) -> u32 {
        match &self.module[ty] {
            Type::Numeric(ty) if self.has_wide_locations => ty.columns.into(),
            Type::Numeric(ty) => u32::from(ty.columns) * ty.location_components().div_ceil(4),
            &Type::Array { element, length, .. } => {
                self.locations(element).saturating_mul(length.unwrap_or(1))
            }
            Type::Struct { members, .. } => {
                members.iter().map(|it| self.locations(it.ty)).fold(0, u32::saturating_add)
            }
            _ => 1,
        }
    }

    pub(super) fn numeric(&self) -> Option<Numeric> {
        match self.module[self.ty] {
            Type::Numeric(ty) => Some(ty),
            // As the reflection has a reference.
            Type::Pointer { .. } => Some(Numeric::scalar(Scalar::UINT64)),
            _ => None,
        }
    }

    /// The length of the array whose element it is.
    pub(super) fn array_length(&self) -> Option<u32> {
        self.array?.0
    }
}

/// The block name of a block, or of an array of them.
pub(super) fn block_name<'a>(module: &'a Declarations, variable: &Variable) -> Option<&'a str> {
    let Type::Struct { name, decorations, .. } = &module[module.innermost(variable.ty).0] else {
        return None;
    };
    (decorations.has(Decoration::Block) || decorations.has(Decoration::BufferBlock)).then_some(name)
}

/// What follows `root` in `name`, if that names it or a part of it.
pub(super) fn below<'a>(name: &'a str, root: &str) -> Option<&'a str> {
    name.strip_prefix(root).filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// How memory that the application sees holds a type.
pub(super) fn stored(ty: Numeric) -> Numeric {
    if ty.kind == Scalar::BOOL { ty.with_kind(Scalar::UINT) } else { ty }
}
