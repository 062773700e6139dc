//! Uniform and buffer blocks, with the offsets and strides of `std140` and `std430`.

use super::draft::{Draft, ObjectId, layout};
use super::pick_types::SCALARS;
use crate::block_layout::Packing;
use crate::block_layout::{BlockLayout, Extent};
use crate::scalar::Scalar;
use crate::type_table::TypeTable;
use crate::types::{Basic, Type};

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

impl Block {
    fn storage(&self) -> &'static str {
        if self.is_buffer { "buffer" } else { "uniform" }
    }

    fn layout<'a>(&self, types: &'a TypeTable, member: &Member) -> BlockLayout<'a> {
        let packing = if self.is_std140 { Packing::Std140 } else { Packing::Std430 };
        BlockLayout { types, packing, is_row_major: member.is_row_major }
    }
}

/// Appends what the API lists of a value at `offset`: each name with its properties.
fn list(layout: BlockLayout, name: &str, ty: Type, offset: u32, out: &mut Vec<(String, String)>) {
    let properties = |basic: Basic| match basic.is_matrix() {
        true => format!("offset={offset} matrix_stride={}", layout.stride(basic.into())),
        false => format!("offset={offset}"),
    };
    if let Some(basic) = ty.basic() {
        return out.push((name.into(), properties(basic)));
    }
    if let Some((element, length)) = ty.indexed()
        && let Some(basic) = element.basic()
    {
        let (first, stride) = (properties(basic), layout.stride(ty));
        let properties = format!("{first} length={length} array_stride={stride}");
        return out.push((format!("{name}[0]"), properties));
    }
    let parts = layout.types.named_parts(name, ty);
    for ((name, part), offset) in parts.into_iter().zip(layout.part_offsets(ty, offset)) {
        list(layout, &name, part, offset, out);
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
            let matrix = Basic { scalar: Scalar::FLOAT, columns: 3, rows: 3 };
            block.members.push(self.plain_member(matrix.into()));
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
            member.is_row_major = self.types.has_matrix(ty) && self.choices.one_in(2);
            let layout = block.layout(&self.types, &member);
            let Extent { alignment, size } = layout.extent(ty);
            if may_be_placed && self.choices.one_in(6) {
                let gap = alignment * self.choices.below(3);
                member.offset = Some(layout.start(ty, end, None, None) + gap);
            }
            if may_be_placed && self.choices.one_in(6) {
                member.align = Some(4 << self.choices.below(6));
            }
            let offset = layout.start(ty, end, member.offset, member.align);
            let owner = if block.has_instance { format!("{}.", block.name) } else { String::new() };
            // OpenGL lists only the first element of an array of aggregates at the top of a buffer.
            let listed = match ty.indexed() {
                Some((element, _)) if block.is_buffer && element.basic().is_none() => {
                    element.array(1)
                }
                _ => ty,
            };
            let mut entries = Vec::new();
            list(layout, &(owner + &member.name), listed, offset, &mut entries);
            for (name, properties) in entries {
                self.expect(block.storage(), &name, &properties);
            }
            block.members.push(member);
            end = offset + size;
        }
        end
    }

    fn damage(&mut self, block: &mut Block, fault: BlockFault, end: u32) {
        let last = block.members.len() - 1;
        let index = self.choices.below(block.members.len() as u32) as usize;
        match fault {
            BlockFault::MemberType => {
                block.members[index].ty = self.near_miss(block.members[index].ty);
            }
            BlockFault::MemberName => block.members[index].name = self.name("m"),
            BlockFault::MemberCount => {
                block.members.push(self.plain_member(Type::from(Scalar::FLOAT)));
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
            self.define_structs(object, *ty);
            let order = if *is_row_major { "layout(row_major) " } else { "" };
            let place = layout(&[("offset", *offset), ("align", *align)]);
            text += &format!("  {order}{place}{} {name};\n", self.type_name(*ty));
        }
        let instance = if block.has_instance { self.name("b") } else { String::new() };
        let (size, selector) = match block.length {
            Some(length) => (format!("[{length}]"), format!("[{}].", length - 1)),
            None => (String::new(), if block.has_instance { "." } else { "" }.into()),
        };
        self.declare(object, format!("{text}{};", format!("}} {instance}{size}").trim_end()));
        let Member { name, ty, .. } = &block.members[block.members.len() - 1];
        self.read(object, &format!("{instance}{selector}{name}"), *ty);
    }
}
