//! Joins the declarations that several shaders make of one global: the objects of a stage, or the
//! stages of a program.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use shakedown_ir::{
    Aggregate, BuiltinVariable, Cloner, Decorations, Global, GlobalId, InterfaceBlock, Member,
    Qualifiers, Remap, Shader, Storage, Type, Types, Usage, Version,
};

use crate::LinkError;
use crate::declaration::{INTERPOLATION, as_array, dimensions, is_pushed, items, public_name};
use crate::measure::Measures;

/// How two declarations differ.
struct Difference {
    /// The member of a block, if that is where.
    member: Option<String>,
    /// What differs, in the plural.
    what: &'static str,
}

type Agreed<T = ()> = Result<T, Difference>;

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

/// The name by which shaders know one global. Each kind of block has a name space of its own.
type Key<'a> = (&'a str, Option<Storage>);

/// `None` for a temporary of the compiler.
fn key(global: &Global) -> Option<Key<'_>> {
    let key = (public_name(global), global.block.as_ref().map(|_| global.storage));
    (!key.0.is_empty()).then_some(key)
}

/// The globals that have been copied into one target shader.
#[derive(Default)]
pub(crate) struct Globals<'a> {
    known: FxHashMap<Key<'a>, GlobalId>,
    measures: Measures,
}

impl<'a> Globals<'a> {
    /// Binds the referenced blocks of `source` to their namesakes. That has to come first, since
    /// any type may refer to them, and they to each other.
    pub(crate) fn bind_referenced(&self, source: &'a Shader, remap: &mut Remap) {
        for (id, global) in source.globals.iter().filter(|it| it.1.storage == Storage::Referenced) {
            if let Some(&known) = key(global).and_then(|key| self.known.get(&key)) {
                remap.globals.insert(id, known);
            }
        }
    }

    /// Copies a global into `target`, unless it has a namesake there.
    pub(crate) fn add_unless_known(
        &mut self,
        source: &'a Shader,
        id: GlobalId,
        target: &mut Shader,
        remap: &mut Remap,
    ) -> Result<GlobalId, LinkError> {
        match key(&source.globals[id]).and_then(|key| self.known.get(&key)) {
            Some(&known) => Ok(known),
            None => self.add(source, id, target, remap),
        }
    }

    /// Copies a global into `target`, or joins it to the copy of an earlier declaration.
    pub(crate) fn add(
        &mut self,
        source: &'a Shader,
        id: GlobalId,
        target: &mut Shader,
        remap: &mut Remap,
    ) -> Result<GlobalId, LinkError> {
        let global = &source.globals[id];
        let mut cloner = Cloner::new(source, target, remap);
        let Some(&known) = key(global).and_then(|key| self.known.get(&key)) else {
            let copy = cloner.global(id)?;
            self.known.extend(key(global).map(|key| (key, copy)));
            return Ok(copy);
        };
        let new = Global {
            name: global.name.clone(),
            ty: cloner.ty(global.ty)?,
            initializer: global.initializer.map(|id| cloner.constant(id)).transpose()?,
            block: global.block.clone(),
            ..*global
        };
        remap.globals.insert(id, known);
        let Shader { types, globals, version, .. } = target;
        let known_global = &mut globals[known];
        check_initializers(known_global, &new)?;
        Joiner { types, measures: &mut self.measures, version: *version }
            .join(known_global, &new)
            .map_err(|Difference { member, what }| {
                let path = [public_name(global)].into_iter().chain(member.as_deref());
                LinkError::Mismatch { name: path.collect::<Vec<_>>().join("."), what }
            })?;
        Ok(known)
    }
}

fn check_initializers(known: &Global, new: &Global) -> Result<(), LinkError> {
    let is_computed = |it: &Global| it.decorations.usage.contains(Usage::COMPUTED_INITIALIZER);
    let is_initialized = |it: &Global| it.initializer.is_some() || is_computed(it);
    if is_initialized(known) && is_initialized(new) && (is_computed(known) || is_computed(new)) {
        return Err(LinkError::SeveralInitializers(new.name.clone()));
    }
    Ok(())
}

struct Joiner<'a> {
    types: &'a mut Types,
    measures: &'a mut Measures,
    version: Version,
}

impl Joiner<'_> {
    fn join(&mut self, known: &mut Global, new: &Global) -> Agreed {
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

/// The members of a block with no instance name share a name space with the variables of their
/// interface, whichever shaders declare them.
pub(crate) fn check_member_names(shader: &Shader) -> Result<(), LinkError> {
    if !shader.globals.iter().any(|(_, it)| it.block.is_some() && it.name.is_empty()) {
        return Ok(());
    }
    let mut names = FxHashSet::with_capacity_and_hasher(shader.globals.len(), FxBuildHasher);
    for (_, global) in shader.globals.iter() {
        let interface = match global.storage {
            Storage::Uniform | Storage::UniformBlock => Storage::Uniform,
            Storage::BufferBlock | Storage::Input | Storage::Output => global.storage,
            _ => continue,
        };
        if global.block.is_some() == global.name.is_empty() {
            for item in items(&shader.types, global) {
                if !names.insert((interface, item.name)) {
                    return Err(LinkError::MemberNameTaken(item.name.into()));
                }
            }
        }
    }
    Ok(())
}
