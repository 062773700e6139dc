//! Makes one declaration of two, or says how they differ.

use shakedown_ir::{
    Aggregate, BuiltinVariable, Decorations, Global, InterfaceBlock, Member, Qualifiers, Storage,
    Type, Types, Usage, Version,
};

use crate::declaration::{INTERPOLATION, as_array, dimensions, is_pushed};
use crate::measure::Measures;

/// How two declarations differ.
pub(crate) struct Difference {
    /// The member of a block, if that is where.
    pub(crate) member: Option<String>,
    /// What differs, in the plural.
    pub(crate) what: &'static str,
}

pub(crate) type Agreed<T = ()> = Result<T, Difference>;

/// The kinds of qualifier that two declarations must agree on. The last takes what is left.
const QUALIFIER_KINDS: [(Qualifiers, &str); 5] = [
    (INTERPOLATION, "interpolation qualifiers"),
    (
        Qualifiers::CENTROID
            .union(Qualifiers::SAMPLE)
            .union(Qualifiers::PATCH)
            .union(Qualifiers::PER_VERTEX)
            .union(Qualifiers::PER_PRIMITIVE),
        "auxiliary qualifiers",
    ),
    (Qualifiers::INVARIANT, "`invariant` qualifiers"),
    (Qualifiers::ROW_MAJOR, "matrix orders"),
    (Qualifiers::all(), "memory qualifiers"),
];

pub(crate) struct Joiner<'a> {
    pub(crate) types: &'a mut Types,
    pub(crate) measures: &'a mut Measures,
    pub(crate) version: Version,
}

impl Joiner<'_> {
    pub(crate) fn join(&mut self, known: &mut Global, new: &Global) -> Agreed {
        let storage = |it: &Global| (it.storage, it.decorations.usage & Usage::CONSTANT);
        agree(storage(known) == storage(new), "storage qualifiers")?;
        let mut new_ty = new.ty;
        let mut free = Qualifiers::SMOOTH | Qualifiers::PRECISE;
        if let (Some(block), Some(new_block)) = (&mut known.block, &new.block) {
            if matches!(
                new.storage,
                Storage::UniformBlock
                    | Storage::BufferBlock
                    | Storage::ShaderRecord
                    | Storage::Referenced
                    | Storage::Shared
            ) {
                agree(known.name.is_empty() == new.name.is_empty(), "instance names")?;
                agree(is_pushed(&known.decorations) == is_pushed(&new.decorations), "layouts")?;
                agree(block.packing == new_block.packing, "layouts")?;
            }
            let joined = self.members(block, known.ty, new_block, new.ty)?;
            known.ty = self.with_innermost(known.ty, joined);
            new_ty = self.with_innermost(new.ty, joined);
            // The members have inherited them.
            free = Qualifiers::all();
        } else if matches!(new.storage, Storage::Builtin | Storage::BuiltinOutput) {
            let both = known.decorations.usage & new.decorations.usage;
            free =
                if both.contains(Usage::REDECLARED) { !INTERPOLATION } else { Qualifiers::all() };
        } else if new.storage == Storage::Uniform {
            self.precision(&known.decorations, &new.decorations)?;
        }
        let (first, second) = ((known.ty, &known.decorations), (new_ty, &new.decorations));
        let open = self.open_descriptors(first, second).or(self.open_descriptors(second, first));
        known.ty = open.map_or_else(|| self.ty(first, second), Ok)?;
        agree(join(&mut known.initializer, new.initializer).is_ok(), "initialisers")?;
        decorations(&mut known.decorations, &new.decorations, free)
    }

    /// GLSL ES 1.00 asks for equal precision only where both shaders use the uniform.
    fn precision(&self, known: &Decorations, new: &Decorations) -> Agreed {
        let exempt = self.version.number == 100 && !(known.usage & new.usage).contains(Usage::USED);
        agree(exempt || known.precision == new.precision, "precisions")
    }

    /// Joins the members of two declarations of a block, and gives the struct that holds them.
    fn members(
        &mut self,
        known: &mut InterfaceBlock,
        known_ty: Type,
        new: &InterfaceBlock,
        new_ty: Type,
    ) -> Agreed<Type> {
        let inner = |ty| self.types.aggregate(dimensions(self.types, ty).0).cloned();
        let (
            Some(Aggregate::Struct { name, mut members }),
            Some(Aggregate::Struct { members: new_members, .. }),
        ) = (inner(known_ty), inner(new_ty))
        else {
            return differ("types");
        };
        let names = new_members.iter().map(|member| &member.name);
        agree(members.iter().map(|member| &member.name).eq(names), "members")?;
        let known = members.iter_mut().zip(&mut known.members);
        for ((member, known), (new_member, new)) in known.zip(new_members.iter().zip(&new.members))
        {
            self.member(member, known, new_member.ty, new).map_err(|difference| Difference {
                member: Some(member.name.clone()),
                ..difference
            })?;
        }
        Ok(self.types.structure(name, members))
    }

    fn member(
        &mut self,
        member: &mut Member,
        known: &mut Decorations,
        new_ty: Type,
        new: &Decorations,
    ) -> Agreed {
        member.ty = self.ty((member.ty, known), (new_ty, new))?;
        // Unlike a variable, a member cannot leave these to another declaration.
        agree((known.offset, known.align) == (new.offset, new.align), "offsets or alignments")?;
        agree(known.location == new.location, "locations")?;
        let mut free = Qualifiers::SMOOTH | Qualifiers::PRECISE;
        free.set(Qualifiers::ROW_MAJOR, !self.measures.of(self.types, member.ty).has_matrix);
        free.set(Qualifiers::INVARIANT, BuiltinVariable::from_name(&member.name).is_some());
        decorations(known, new, free)
    }

    fn with_innermost(&mut self, ty: Type, innermost: Type) -> Type {
        let Some(mut array) = self.types.aggregate(ty).cloned() else { return innermost };
        let (Aggregate::Array { element, .. } | Aggregate::SpecializedArray { element, .. }) =
            &mut array
        else {
            return innermost;
        };
        *element = self.with_innermost(*element, innermost);
        Type::Aggregate(self.types.intern(array))
    }

    /// The joined type, if `open` is a run-time sized array of descriptors and `other` an array of
    /// the same: it stays so, unless `other` declares a size.
    fn open_descriptors(
        &self,
        open: (Type, &Decorations),
        other: (Type, &Decorations),
    ) -> Option<Type> {
        let (element, None) = as_array(self.types, open.0)? else { return None };
        let is_declared = !other.1.usage.contains(Usage::IMPLICITLY_SIZED);
        (as_array(self.types, other.0)?.0 == element).then_some(if is_declared {
            other.0
        } else {
            open.0
        })
    }

    /// An array with no declared size takes that of the other declaration, if its indices fit.
    fn ty(&self, first: (Type, &Decorations), second: (Type, &Decorations)) -> Agreed<Type> {
        if first.0 == second.0 {
            return Ok(first.0);
        }
        let arrays = as_array(self.types, first.0).zip(as_array(self.types, second.0));
        let Some(((element, Some(length)), (second_element, Some(second_length)))) = arrays else {
            return differ("types");
        };
        agree(element == second_element, "types")?;
        let (shorter, longer) =
            if length < second_length { (first, second) } else { (second, first) };
        agree(shorter.1.usage.contains(Usage::IMPLICITLY_SIZED), "array sizes")?;
        Ok(longer.0)
    }
}

/// `free` are the qualifiers on which the two need not agree.
fn decorations(known: &mut Decorations, new: &Decorations, free: Qualifiers) -> Agreed {
    let &Decorations {
        set,
        binding,
        location,
        component,
        index,
        offset,
        align,
        stream,
        xfb_buffer,
        xfb_offset,
        input_attachment_index,
        reference_align,
        format,
        precision: _,
        qualifiers,
        usage,
    } = new;
    let same = |known: Option<u32>, new: Option<u32>| known.unwrap_or(0) == new.unwrap_or(0);
    agree(same(known.set, set), "descriptor sets")?;
    if known.location.is_some() && location.is_some() {
        agree(same(known.component, component), "components")?;
        agree(same(known.index, index), "indices")?;
    }
    // Every output inherits a buffer, which means nothing unless it is captured.
    if xfb_offset.is_some() {
        let earlier = known.xfb_offset.and(known.xfb_buffer);
        agree(earlier.is_none() || earlier == xfb_buffer, "transform feedback buffers")?;
        known.xfb_buffer = xfb_buffer;
    }
    for (known, new, what) in [
        (&mut known.binding, binding, "bindings"),
        (&mut known.location, location, "locations"),
        (&mut known.component, component, "components"),
        (&mut known.index, index, "indices"),
        (&mut known.offset, offset, "offsets"),
        (&mut known.align, align, "alignments"),
        (&mut known.reference_align, reference_align, "alignments"),
        (&mut known.input_attachment_index, input_attachment_index, "attachments"),
        (&mut known.stream, stream, "streams"),
        (&mut known.xfb_offset, xfb_offset, "transform feedback offsets"),
    ] {
        agree(join(known, new).is_ok(), what)?;
    }
    agree(known.format == format, "formats")?;
    for (kind, what) in QUALIFIER_KINDS {
        agree(!kind.intersects((known.qualifiers ^ qualifiers) - free), what)?;
    }
    known.qualifiers |= qualifiers;
    let implicit = (known.usage & usage).contains(Usage::IMPLICITLY_SIZED);
    known.usage |= usage;
    known.usage.set(Usage::IMPLICITLY_SIZED, implicit);
    Ok(())
}

fn agree(agreed: bool, what: &'static str) -> Agreed {
    if agreed { Ok(()) } else { differ(what) }
}

fn differ<T>(what: &'static str) -> Agreed<T> {
    Err(Difference { member: None, what })
}

/// Joins what one shader or another may leave out; fails with the two values if they differ.
pub(crate) fn join<T: Copy + PartialEq>(
    known: &mut Option<T>,
    new: Option<T>,
) -> Result<(), (T, T)> {
    *known = known.or(new);
    known.zip(new).filter(|(known, new)| known != new).map_or(Ok(()), Err)
}
