//! Uniform and buffer blocks, with the offsets and strides of `std140` and `std430`.

use super::draft::{Draft, ObjectId, layout};
use super::types::{SCALARS, Type};
use crate::types::{Basic, Scalar};

/// OpenGL promises 8 storage blocks to a stage. An array of blocks takes up to 3.
const LAST_FIRST_BINDING: u32 = 4;
/// OpenGL ES promises only 4 bindings for them.
const LAST_FIRST_ES_BINDING: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BlockFault {
    MemberType,
    MemberName,
    MemberCount,
    MemberOffset,
    MatrixLayout,
    Packing,
    Binding,
    ArraySize,
    /// Only some declarations have an instance name.
    InstanceName,
}

#[derive(Clone)]
struct Block {
    name: String,
    is_buffer: bool,
    is_std140: bool,
    binding: Option<u32>,
    has_instance: bool,
    length: Option<u32>,
    members: Vec<Member>,
}

#[derive(Clone)]
struct Member {
    name: String,
    ty: Type,
    is_row_major: bool,
    offset: Option<u32>,
    align: Option<u32>,
}

/// The layout rules for one member.
#[derive(Clone, Copy)]
struct Rules {
    is_std140: bool,
    is_row_major: bool,
}

/// In bytes.
#[derive(Clone, Copy)]
struct Extent {
    alignment: u32,
    size: u32,
}

impl Rules {
    fn extent(self, ty: &Type) -> Extent {
        match ty {
            Type::Basic(basic) if basic.is_matrix() => self.extent(&self.as_array(*basic)),
            Type::Basic(Basic { scalar, rows, .. }) => {
                let (bytes, rows) =
                    (if *scalar == Scalar::Double { 8 } else { 4 }, u32::from(*rows));
                Extent { alignment: bytes * rows.next_power_of_two(), size: bytes * rows }
            }
            Type::Array(element, length) => {
                let Extent { alignment, size } = self.padded(self.extent(element));
                Extent { alignment, size: size * length }
            }
            Type::Struct(_, members) => {
                let mut whole = Extent { alignment: 1, size: 0 };
                for Extent { alignment, size } in members.iter().map(|(_, ty)| self.extent(ty)) {
                    whole.size = whole.size.next_multiple_of(alignment) + size;
                    whole.alignment = whole.alignment.max(alignment);
                }
                self.padded(whole)
            }
        }
    }

    /// As an element of an array, or as a struct.
    fn padded(self, extent: Extent) -> Extent {
        let alignment = if self.is_std140 { extent.alignment.max(16) } else { extent.alignment };
        Extent { alignment, size: extent.size.next_multiple_of(alignment) }
    }

    fn stride(self, element: &Type) -> u32 {
        self.padded(self.extent(element)).size
    }

    /// The array of vectors as which a matrix is stored.
    fn as_array(self, Basic { scalar, columns, rows }: Basic) -> Type {
        let (count, size) = if self.is_row_major { (rows, columns) } else { (columns, rows) };
        Type::vector(scalar, size).array(Some(count.into()))
    }

    /// The properties of a scalar, vector or matrix at `offset`.
    fn properties(self, basic: Basic, offset: u32) -> String {
        match self.as_array(basic) {
            Type::Array(vector, _) if basic.is_matrix() => {
                format!("offset={offset} matrix_stride={}", self.stride(&vector))
            }
            _ => format!("offset={offset}"),
        }
    }
}

impl Block {
    fn storage(&self) -> &'static str {
        if self.is_buffer { "buffer" } else { "uniform" }
    }

    fn rules(&self, member: &Member) -> Rules {
        Rules { is_std140: self.is_std140, is_row_major: member.is_row_major }
    }
}

impl Draft<'_, '_> {
    pub(super) fn block(&mut self, fault: Option<BlockFault>) {
        if self.used.block_bindings > LAST_FIRST_BINDING {
            return;
        }
        let is_buffer = fault == Some(BlockFault::Packing) || self.choices.one_in(2);
        let length = match fault {
            Some(BlockFault::ArraySize) => Some(2),
            Some(BlockFault::InstanceName) => None,
            _ => self.choices.one_in(4).then_some(2),
        };
        let may_be_bound = !self.is_es || self.used.block_bindings <= LAST_FIRST_ES_BINDING;
        let is_bound = fault == Some(BlockFault::Binding) || may_be_bound && self.choices.one_in(2);
        let mut block = Block {
            name: self.name("B"),
            is_buffer,
            is_std140: !is_buffer || self.choices.one_in(3),
            binding: is_bound.then_some(self.used.block_bindings),
            has_instance: length.is_some() || self.choices.one_in(2),
            length,
            members: Vec::new(),
        };
        self.used.block_bindings += length.unwrap_or(1) + u32::from(fault.is_some());
        // A fault may move members, and so make an explicit offset a compile error.
        let end = self.add_members(&mut block, fault.is_none() && !self.is_es);
        if fault == Some(BlockFault::MatrixLayout) {
            let matrix = Basic { scalar: Scalar::Float, columns: 3, rows: 3 };
            block.members.push(self.plain_member(Type::Basic(matrix)));
        }
        let objects = self.several(None, if fault.is_some() { 2 } else { 1 });
        for &object in &objects[1..] {
            self.declare_block(object, &block);
        }
        if let Some(fault) = fault {
            self.damage(&mut block, fault, end);
        }
        self.declare_block(objects[0], &block);
    }

    fn plain_member(&mut self, ty: Type) -> Member {
        Member { name: self.name("m"), ty, is_row_major: false, offset: None, align: None }
    }

    /// Returns the offset of the byte after the last member.
    fn add_members(&mut self, block: &mut Block, may_be_placed: bool) -> u32 {
        let mut end = 0;
        for _ in 0..self.choices.within(1..=5) {
            let ty = self.ty(SCALARS, 2);
            let mut member = self.plain_member(ty);
            let has_matrix = member.ty.total(|basic| basic.is_matrix().into()) > 0;
            member.is_row_major = has_matrix && self.choices.one_in(2);
            let rules = block.rules(&member);
            let Extent { alignment, size } = rules.extent(&member.ty);
            let mut offset = u32::next_multiple_of(end, alignment);
            if may_be_placed && self.choices.one_in(6) {
                offset += alignment * self.choices.below(3);
                member.offset = Some(offset);
            }
            if may_be_placed && self.choices.one_in(6) {
                let align = 4 << self.choices.below(6);
                offset = offset.next_multiple_of(align);
                member.align = Some(align);
            }
            let owner = if block.has_instance { format!("{}.", block.name) } else { String::new() };
            let mut listed = member.ty.clone();
            // OpenGL lists only the first element of an array of aggregates at the top of a buffer.
            if let Type::Array(element, length) = &mut listed
                && block.is_buffer
                && !matches!(**element, Type::Basic(_))
            {
                *length = 1;
            }
            self.expect_offsets(block.storage(), &(owner + &member.name), &listed, rules, offset);
            block.members.push(member);
            end = offset + size;
        }
        end
    }

    fn expect_offsets(&mut self, storage: &str, name: &str, ty: &Type, rules: Rules, offset: u32) {
        match ty {
            Type::Basic(basic) => self.expect(storage, name, &rules.properties(*basic, offset)),
            Type::Array(element, length) => {
                let stride = rules.stride(element);
                if let Type::Basic(basic) = **element {
                    let first = rules.properties(basic, offset);
                    let properties = format!("{first} length={length} array_stride={stride}");
                    return self.expect(storage, &format!("{name}[0]"), &properties);
                }
                for index in 0..*length {
                    let (name, offset) = (format!("{name}[{index}]"), offset + index * stride);
                    self.expect_offsets(storage, &name, element, rules, offset);
                }
            }
            Type::Struct(_, members) => {
                let mut end = offset;
                for (member, ty) in members {
                    let Extent { alignment, size } = rules.extent(ty);
                    let offset = end.next_multiple_of(alignment);
                    self.expect_offsets(storage, &format!("{name}.{member}"), ty, rules, offset);
                    end = offset + size;
                }
            }
        }
    }

    fn damage(&mut self, block: &mut Block, fault: BlockFault, end: u32) {
        let last = block.members.len() - 1;
        let index = self.choices.below(block.members.len() as u32) as usize;
        match fault {
            BlockFault::MemberType => {
                block.members[index].ty = self.near_miss(&block.members[index].ty);
            }
            BlockFault::MemberName => block.members[index].name = self.name("m"),
            BlockFault::MemberCount => {
                block.members.push(self.plain_member(Type::vector(Scalar::Float, 1)));
            }
            // No type needs more alignment than 32 bytes.
            BlockFault::MemberOffset => block.members[last].offset = Some(end.next_multiple_of(32)),
            BlockFault::MatrixLayout => block.members[last].is_row_major = true,
            BlockFault::Packing => block.is_std140 ^= true,
            BlockFault::Binding => block.binding = block.binding.map(|binding| binding + 1),
            BlockFault::ArraySize => block.length = Some(3),
            BlockFault::InstanceName => block.has_instance ^= true,
        }
    }

    /// Declares and reads it, under an instance name that no other object uses.
    fn declare_block(&mut self, object: ObjectId, block: &Block) {
        let packing = if block.is_std140 { "std140" } else { "std430" };
        let binding = layout(&[("binding", block.binding)]);
        let mut text =
            format!("layout({packing}) {binding}{} {} {{\n", block.storage(), block.name);
        for Member { name, ty, is_row_major, offset, align } in &block.members {
            self.define_structs(object, ty);
            let order = if *is_row_major { "layout(row_major) " } else { "" };
            let place = layout(&[("offset", *offset), ("align", *align)]);
            text += &format!("  {order}{place}{ty} {name};\n");
        }
        let instance = if block.has_instance { self.name("b") } else { String::new() };
        let (size, selector) = match block.length {
            Some(length) => (format!("[{length}]"), format!("[{}].", length - 1)),
            None => (String::new(), if block.has_instance { "." } else { "" }.into()),
        };
        self.declare(object, format!("{text}{};", format!("}} {instance}{size}").trim_end()));
        let Member { name, ty, .. } = &block.members[block.members.len() - 1];
        self.read(object, &format!("{instance}{selector}{name}"), ty);
    }
}
