//! The structs and the blocks between stages of one program, and what needs them to be known of a
//! type.

use std::fmt;

use crate::types::{Base, Basic, Type};

#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub(crate) name: String,
    pub(crate) ty: Type,
}

/// A struct, or a block between two stages.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub(crate) name: String,
    pub(crate) members: Vec<Member>,
}

impl Record {
    /// Its members are called `m0`, `m1` and so on.
    fn numbered(name: String, members: Vec<Type>) -> Self {
        let member = |(index, ty)| Member { name: format!("m{index}"), ty };
        Self { name, members: members.into_iter().enumerate().map(member).collect() }
    }
}

#[derive(Debug, Default)]
pub(crate) struct TypeTable {
    pub(crate) structs: Vec<Record>,
    blocks: Vec<Record>,
}

fn push(records: &mut Vec<Record>, record: Record) -> u8 {
    records.push(record);
    u8::try_from(records.len() - 1).expect("no generator makes so many types")
}

impl TypeTable {
    pub(crate) fn add_struct(&mut self, record: Record) -> Type {
        Type::new(Base::Struct(push(&mut self.structs, record)))
    }

    pub(crate) fn add_block(&mut self, record: Record) -> Type {
        Type::new(Base::Block(push(&mut self.blocks, record)))
    }

    pub(crate) fn add_numbered_struct(&mut self, members: Vec<Type>) -> Type {
        self.add_struct(Record::numbered(format!("S{}", self.structs.len()), members))
    }

    pub(crate) fn add_numbered_block(&mut self, members: Vec<Type>) -> Type {
        self.add_block(Record::numbered(format!("B{}", self.blocks.len()), members))
    }

    pub(crate) fn record(&self, base: Base) -> Option<&Record> {
        match base {
            Base::Struct(index) => Some(&self.structs[usize::from(index)]),
            Base::Block(index) => Some(&self.blocks[usize::from(index)]),
            Base::Void | Base::Basic(_) | Base::Reference(_) | Base::Image(_) => None,
        }
    }

    /// The members of a struct or a block; none for any other type.
    pub(crate) fn members(&self, ty: Type) -> &[Member] {
        self.record(ty.base).filter(|_| !ty.is_array()).map_or(&[], |record| &record.members)
    }

    /// The types of a value's elements, members, columns or components.
    pub(crate) fn parts(&self, ty: Type) -> Vec<Type> {
        match ty.indexed() {
            Some((element, count)) => vec![element; count.into()],
            None => self.members(ty).iter().map(|member| member.ty).collect(),
        }
    }

    /// Likewise, each after its name as a part of `whole`.
    pub(crate) fn named_parts(&self, whole: &str, ty: Type) -> Vec<(String, Type)> {
        match ty.indexed() {
            Some((element, count)) => {
                (0..count).map(|index| (format!("{whole}[{index}]"), element)).collect()
            }
            None => {
                self.members(ty).iter().map(|it| (format!("{whole}.{}", it.name), it.ty)).collect()
            }
        }
    }

    /// The sum of `count` over the scalars, vectors and matrices in a value.
    pub(crate) fn total(&self, ty: Type, count: fn(Basic) -> u32) -> u32 {
        match (ty.basic(), ty.indexed()) {
            (Some(basic), _) => count(basic),
            (_, Some((element, length))) => u32::from(length) * self.total(element, count),
            _ => self.members(ty).iter().map(|member| self.total(member.ty, count)).sum(),
        }
    }

    pub(crate) fn scalar_count(&self, ty: Type) -> u32 {
        self.total(ty, |basic| basic.components().into())
    }

    /// How many locations between two stages, or vectors of uniforms, a value takes.
    pub(crate) fn locations(&self, ty: Type) -> u32 {
        self.total(ty, Basic::locations)
    }

    pub(crate) fn has_matrix(&self, ty: Type) -> bool {
        self.total(ty, |basic| basic.is_matrix().into()) > 0
    }

    /// Whether it holds a number of that many bits.
    pub(crate) fn has_bits(&self, ty: Type, bits: u8) -> bool {
        match ty.base {
            Base::Basic(basic) => basic.scalar.bits() == bits,
            base => self.members(Type::new(base)).iter().any(|it| self.has_bits(it.ty, bits)),
        }
    }

    pub(crate) fn has_array(&self, ty: Type) -> bool {
        ty.is_array() || self.members(ty).iter().any(|member| self.has_array(member.ty))
    }

    /// Whether it cannot be interpolated.
    pub(crate) fn must_be_flat(&self, ty: Type) -> bool {
        self.total(ty, |basic| basic.scalar.must_be_flat().into()) > 0
    }

    /// How GLSL spells a type without its array sizes.
    pub(crate) fn base_name(&self, base: Base) -> impl fmt::Display {
        BaseName(self, base)
    }
}

struct BaseName<'a>(&'a TypeTable, Base);

impl fmt::Display for BaseName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.1 {
            Base::Void => f.write_str("void"),
            Base::Basic(basic) => basic.fmt(f),
            Base::Struct(index) => f.write_str(&self.0.structs[usize::from(index)].name),
            Base::Block(index) => f.write_str(&self.0.blocks[usize::from(index)].name),
            Base::Reference(block) => write!(f, "Node{block}"),
            Base::Image(scalar) => write!(f, "{}image2D", scalar.prefix()),
        }
    }
}
