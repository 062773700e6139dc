//! Debug names and decorations, which come before their targets.

use rustc_hash::FxHashMap;
use shakedown_ir::{self as ir, Precision, Qualifiers};
use spirv::{BuiltIn, Capability, Decoration, Op};

use super::{Definition, Parsed};
use crate::binary::{Id, Instruction, exactly, leading, split_string, text};
use crate::error::{Read, ensure};
use crate::{Decorations, Feature, Rule, Site, Type};

/// An id, or one of its members.
type Target = (Id, Option<u32>);

#[derive(Default)]
pub(super) struct Annotations<'a> {
    names: FxHashMap<Target, &'a [u32]>,
    decorations: FxHashMap<Target, Decorations>,
    /// In the module's order, so that the first bad one is always the same.
    targets: Vec<(Target, Site)>,
}

impl Annotations<'_> {
    pub(super) fn name(&self, id: Id, member: Option<u32>) -> String {
        self.names.get(&(id, member)).map(|&name| text(name)).unwrap_or_default()
    }

    pub(super) fn decorations(&self, id: Id, member: Option<u32>) -> Decorations {
        self.decorations.get(&(id, member)).cloned().unwrap_or_default()
    }

    pub(super) fn has(&self, id: Id, decoration: Decoration) -> bool {
        self.decorations.get(&(id, None)).is_some_and(|it| it.has(decoration))
    }

    fn add(&mut self, target: Target, decoration: Decoration, literal: Option<u32>) -> Read {
        let known = self.decorations.entry(target).or_default();
        if !known.has(decoration) {
            known.0.push((decoration, literal));
        }
        let has_both = |one, other| known.has(one) && known.has(other);
        let conflicts = known.get(decoration) != literal
            || has_both(Decoration::RowMajor, Decoration::ColMajor)
            || has_both(Decoration::Block, Decoration::BufferBlock);
        ensure(!conflicts, Rule::ConflictingDecorations)
    }
}

/// How many literals it takes, if the reader or its users look at it.
fn literal_count(decoration: Decoration) -> Option<usize> {
    use Decoration as D;

    match decoration {
        D::ArrayStride | D::MatrixStride | D::Offset | D::BuiltIn | D::SpecId => Some(1),
        D::Location | D::Component | D::Index | D::Binding | D::DescriptorSet => Some(1),
        D::Stream | D::XfbBuffer | D::XfbStride | D::InputAttachmentIndex => Some(1),
        D::Block | D::BufferBlock | D::RowMajor | D::ColMajor | D::NoContraction => Some(0),
        D::Flat | D::NoPerspective | D::Centroid | D::Sample | D::Patch | D::Invariant => Some(0),
        D::Coherent | D::Volatile | D::Restrict | D::NonWritable | D::NonReadable => Some(0),
        D::RelaxedPrecision | D::NonUniform | D::PerPrimitiveEXT | D::PerVertexKHR => Some(0),
        _ => None,
    }
}

/// Whether a module without it still means the same: it only allows what need not be done.
fn is_dispensable(decoration: Decoration) -> bool {
    use Decoration as D;

    matches!(decoration, D::NoSignedWrap | D::NoUnsignedWrap | D::Uniform | D::GLSLShared)
        || matches!(decoration, D::GLSLPacked | D::RestrictPointer | D::AliasedPointer | D::Aliased)
}

/// `storage` tells what an `Offset` means.
pub(crate) fn translate(decorations: &Decorations, storage: ir::Storage) -> ir::Decorations {
    let qualifiers = decorations.iter().map(|(decoration, _)| match decoration {
        Decoration::Flat => Qualifiers::FLAT,
        Decoration::NoPerspective => Qualifiers::NOPERSPECTIVE,
        Decoration::Centroid => Qualifiers::CENTROID,
        Decoration::Sample => Qualifiers::SAMPLE,
        Decoration::Patch => Qualifiers::PATCH,
        Decoration::Invariant => Qualifiers::INVARIANT,
        Decoration::PerPrimitiveEXT => Qualifiers::PER_PRIMITIVE,
        Decoration::PerVertexKHR => Qualifiers::PER_VERTEX,
        Decoration::Coherent => Qualifiers::COHERENT,
        Decoration::Volatile => Qualifiers::VOLATILE,
        Decoration::Restrict => Qualifiers::RESTRICT,
        Decoration::NonWritable => Qualifiers::READONLY,
        Decoration::NonReadable => Qualifiers::WRITEONLY,
        _ => Qualifiers::empty(),
    });
    let is_output = matches!(storage, ir::Storage::Output | ir::Storage::BuiltinOutput);
    let offset = decorations.get(Decoration::Offset);
    ir::Decorations {
        set: decorations.get(Decoration::DescriptorSet),
        binding: decorations.get(Decoration::Binding),
        location: decorations.get(Decoration::Location),
        component: decorations.get(Decoration::Component),
        index: decorations.get(Decoration::Index),
        offset: offset.filter(|_| !is_output),
        stream: decorations.get(Decoration::Stream),
        xfb_buffer: decorations.get(Decoration::XfbBuffer),
        xfb_offset: offset.filter(|_| is_output),
        input_attachment_index: decorations.get(Decoration::InputAttachmentIndex),
        precision: decorations.has(Decoration::RelaxedPrecision).then_some(Precision::Medium),
        qualifiers: qualifiers.collect(),
        ..ir::Decorations::default()
    }
}

/// With what it inherits from its variable.
pub(crate) fn translate_member(member: &Decorations, variable: &ir::Global) -> ir::Decorations {
    let (own, outer) = (translate(member, variable.storage), &variable.decorations);
    ir::Decorations {
        qualifiers: own.qualifiers | (outer.qualifiers - Qualifiers::PUSH_CONSTANT),
        stream: own.stream.or(outer.stream),
        xfb_buffer: own.xfb_buffer.or(outer.xfb_buffer),
        ..own
    }
}

impl<'a> Parsed<'a> {
    pub(super) fn annotate(&mut self, Instruction { site, operands }: Instruction<'a>) -> Read {
        let ([id], mut rest) = leading(operands)?;
        let mut target = (id, None);
        if matches!(site.op, Op::MemberName | Op::MemberDecorate) {
            let ([member], after) = leading(rest)?;
            (target.1, rest) = (Some(member), after);
        }
        self.annotations.targets.push((target, site));
        match site.op {
            Op::Name | Op::MemberName => {
                let (name, after) = split_string(rest)?;
                self.annotations.names.insert(target, name);
                exactly::<0>(after).map(drop)
            }
            Op::Decorate | Op::MemberDecorate => self.decorate(target, rest),
            Op::DecorationGroup => self.define(id, Definition::Inert),
            Op::GroupDecorate => self.apply_group(id, rest.iter().map(|&it| (it, None)), site),
            Op::GroupMemberDecorate => {
                let (pairs, []) = rest.as_chunks() else { return Err(Rule::WordCount.into()) };
                self.apply_group(id, pairs.iter().map(|&[it, member]| (it, Some(member))), site)
            }
            Op::DecorateId if !self.is_rewritten() => Ok(()),
            Op::DecorateString | Op::MemberDecorateString => Ok(()),
            op => Err(Feature::Instruction(op).into()),
        }
    }

    pub(crate) fn has_decoration(&self, id: Id, decoration: Decoration) -> bool {
        self.annotations.has(id, decoration)
    }

    /// The debug name of something that has no need of one to run.
    pub(crate) fn kept_name(&self, id: Id, member: Option<u32>) -> String {
        if self.is_rewritten() { self.annotations.name(id, member) } else { String::new() }
    }

    fn decorate(&mut self, target: Target, operands: &[u32]) -> Read {
        let ([number], literals) = leading(operands)?;
        let decoration =
            Decoration::from_u32(number).ok_or(Feature::Unknown("decoration", number))?;
        ensure(literal_count(decoration).is_none_or(|it| it == literals.len()), Rule::WordCount)?;
        let is_kept = literal_count(decoration).is_some() || is_dispensable(decoration);
        ensure(is_kept || !self.is_rewritten(), Feature::Decoration(decoration))?;
        match decoration {
            Decoration::BuiltIn => {
                BuiltIn::from_u32(literals[0]).ok_or(Feature::Unknown("builtin", literals[0]))?;
            }
            Decoration::BufferBlock => ensure(!self.is_at_least(4), Rule::Version)?,
            Decoration::Component => ensure(literals[0] < 4, Rule::Literal)?,
            Decoration::Sample => self.require(Capability::SampleRateShading)?,
            Decoration::Patch => self.require(Capability::Tessellation)?,
            Decoration::Stream => self.require(Capability::GeometryStreams)?,
            Decoration::XfbBuffer | Decoration::XfbStride => {
                self.require(Capability::TransformFeedback)?;
            }
            _ => {}
        }
        self.annotations.add(target, decoration, literals.first().copied())
    }

    fn apply_group(&mut self, group: Id, targets: impl Iterator<Item = Target>, at: Site) -> Read {
        let decorations = self.annotations.decorations(group, None);
        for target in targets {
            self.budget.spend(decorations.0.len())?;
            self.annotations.targets.push((target, at));
            for (decoration, literal) in decorations.iter() {
                self.annotations.add(target, decoration, literal)?;
            }
        }
        Ok(())
    }

    pub(super) fn check_annotation_targets(&self) -> Read {
        let check = |(id, member): Target| match (self.definition(id)?, member) {
            (_, None) => Ok(()),
            (Definition::Type(ty), Some(member)) => match &self.declarations[ty] {
                Type::Struct { members, .. } => {
                    ensure((member as usize) < members.len(), Rule::Index)
                }
                _ => Err(Rule::IdKind.into()),
            },
            (_, Some(_)) => Err(Rule::IdKind.into()),
        };
        let mut targets = self.annotations.targets.iter();
        targets.try_for_each(|&(target, site)| check(target).map_err(|error| error.at(site)))
    }
}
