//! What a test has to set up for a program and where it finds the results, with the generator's own
//! std140 and std430 layout.

use crate::ast::{Block, BlockKind, Program, Storage, Variable, VariableId};
use crate::types::{Base, Basic, Scalar, Type, Value};

/// The resources of a program, with their first contents.
#[derive(Clone, Debug, PartialEq)]
pub struct Interface {
    /// The number of workgroups to dispatch.
    pub groups: [u32; 3],
    /// Default-block uniforms and members of uniform blocks.
    pub uniforms: Vec<Uniform>,
    /// The storage buffers.
    pub buffers: Vec<Buffer>,
    /// The images, in order of their units.
    pub images: Vec<Image>,
}

/// One uniform of a basic type, named as the API names it.
#[derive(Clone, Debug, PartialEq)]
pub struct Uniform {
    pub name: String,
    pub ty: Basic,
    /// Column by column.
    pub values: Vec<Value>,
    /// In an array of uniform blocks, the one that it is in; otherwise 0.
    pub element: u8,
}

/// A storage buffer. It starts out as zeros, apart from `inputs`.
#[derive(Clone, Debug, PartialEq)]
pub struct Buffer {
    pub binding: u32,
    pub size: u32,
    /// Values to write first, by byte offset.
    pub inputs: Vec<(u32, Value)>,
    /// The scalars that the program may write, by byte offset.
    pub results: Vec<(u32, Scalar)>,
}

/// A 2D image, filled with the test runner's pattern for its format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    /// The format qualifier.
    pub format: &'static str,
    pub width: u8,
    pub height: u8,
    /// Two numbers for the pattern of an integer image.
    pub fill: [i32; 2],
}

#[derive(Clone, Copy)]
struct Layout<'a> {
    program: &'a Program,
    is_std140: bool,
    is_row_major: bool,
}

impl Layout<'_> {
    /// A matrix as the array of vectors that it is stored as.
    fn stored(self, ty: Type) -> Type {
        match ty.basic() {
            Some(Basic { scalar, columns: columns @ 2.., rows }) if self.is_row_major => {
                Type::vector(scalar, columns).array(rows)
            }
            Some(Basic { scalar, columns: columns @ 2.., rows }) => {
                Type::vector(scalar, rows).array(columns)
            }
            _ => ty,
        }
    }

    fn alignment(self, ty: Type) -> u32 {
        let ty = self.stored(ty);
        if let Some(basic) = ty.basic() {
            return width(basic.scalar) * u32::from(basic.rows).next_power_of_two();
        }
        let least = if self.is_std140 { 16 } else { 4 };
        self.program.parts(ty).into_iter().map(|part| self.alignment(part)).fold(least, u32::max)
    }

    /// Appends the offset of each scalar of a value that comes after `end`, and returns its own end.
    fn place(self, ty: Type, end: u32, scalars: &mut Vec<(u32, Scalar)>) -> u32 {
        let (stored, alignment, first) = (self.stored(ty), self.alignment(ty), scalars.len());
        let mut end = end.next_multiple_of(alignment);
        if let Some(Basic { scalar, rows, .. }) = stored.basic() {
            scalars.extend((0..u32::from(rows)).map(|row| (end + row * width(scalar), scalar)));
            return end + u32::from(rows) * width(scalar);
        }
        for part in self.program.parts(stored) {
            end = self.place(part, end, scalars);
            if stored.is_array() {
                end = end.next_multiple_of(alignment);
            }
        }
        if let Some(Basic { columns, rows, .. }) = ty.basic().filter(|_| self.is_row_major) {
            let by_rows = scalars.split_off(first);
            let (columns, rows) = (usize::from(columns), usize::from(rows));
            scalars.extend((0..by_rows.len()).map(|at| by_rows[at % rows * columns + at / rows]));
        }
        end.next_multiple_of(alignment)
    }
}

fn width(scalar: Scalar) -> u32 {
    if scalar == Scalar::Double { 8 } else { 4 }
}

impl Program {
    /// The resources that the program needs. Repairs do not change them.
    pub fn interface(&self) -> Interface {
        let mut uniforms = Vec::new();
        let mut buffers = Vec::new();
        for variable in self.globals.iter().map(|&id| &self[id]) {
            self.list_uniform(&variable.name, variable, &mut uniforms);
        }
        for (index, block) in self.blocks.iter().enumerate() {
            if block.kind == BlockKind::Uniform {
                let prefix = block.instance.as_ref().map(|_| format!("{}.", block.name));
                for member in block.members.iter().map(|&id| &self[id]) {
                    let name = prefix.clone().unwrap_or_default() + &member.name;
                    self.list_uniform(&name, member, &mut uniforms);
                }
            } else if !block.members.is_empty() {
                buffers.extend((0..block.count).map(|element| self.buffer(index, element)));
            }
        }
        let images = self.images.iter().map(|image| image.1).collect();
        Interface { groups: self.groups.map(u32::from), uniforms, buffers, images }
    }

    fn list_uniform(&self, name: &str, variable: &Variable, uniforms: &mut Vec<Uniform>) {
        if !variable.contents.is_empty() {
            let first = uniforms.len();
            self.flatten(name.to_owned(), variable.ty, &mut &variable.contents[..], uniforms);
            uniforms[first..].iter_mut().for_each(|it| it.element = variable.placement.element);
        }
    }

    fn flatten(&self, name: String, ty: Type, values: &mut &[Value], uniforms: &mut Vec<Uniform>) {
        if let Some(ty) = ty.basic() {
            let (own, rest) = values.split_at(ty.components().into());
            *values = rest;
            return uniforms.push(Uniform { name, ty, values: own.to_vec(), element: 0 });
        }
        for (index, part) in self.parts(ty).into_iter().enumerate() {
            let name = match ty.base {
                Base::Struct(_) if !ty.is_array() => format!("{name}.m{index}"),
                _ => format!("{name}[{index}]"),
            };
            self.flatten(name, part, values, uniforms);
        }
    }

    /// The first binding of the block at `index`.
    pub(crate) fn binding(&self, index: usize) -> u32 {
        self.blocks[..index].iter().map(|block| u32::from(block.count)).sum()
    }

    fn layout(&self, block: &Block, member: VariableId) -> Layout<'_> {
        let is_row_major = match self[member].storage {
            Storage::Member { is_row_major: Some(own), .. } => own,
            _ => block.is_row_major,
        };
        Layout { program: self, is_std140: block.is_std140, is_row_major }
    }

    pub(crate) fn base_alignment(&self, block: &Block, member: VariableId) -> u32 {
        self.layout(block, member).alignment(self[member].ty)
    }

    fn actual_alignment(&self, block: &Block, member: VariableId) -> u32 {
        let written = self[member].placement.align.or(block.align);
        self.base_alignment(block, member).max(written.unwrap_or(1))
    }

    /// Appends the offset of each scalar of a member that comes after `end`, and returns its own end.
    pub(crate) fn place(
        &self,
        block: &Block,
        member: VariableId,
        end: u32,
        scalars: &mut Vec<(u32, Scalar)>,
    ) -> u32 {
        let start = self[member].placement.offset.unwrap_or(end);
        let start = start.next_multiple_of(self.actual_alignment(block, member));
        self.layout(block, member).place(self[member].ty, start, scalars)
    }

    /// The buffer for one element of the block at `index`.
    fn buffer(&self, index: usize, element: u8) -> Buffer {
        let (block, binding) = (&self.blocks[index], self.binding(index) + u32::from(element));
        let mut buffer = Buffer { binding, size: 0, inputs: Vec::new(), results: Vec::new() };
        let mut alignment = 16;
        for &member in &block.members {
            let mut scalars = Vec::new();
            buffer.size = self.place(block, member, buffer.size, &mut scalars);
            alignment = alignment.max(self.actual_alignment(block, member));
            if self[member].placement.element != element {
                continue;
            }
            let inputs = scalars.iter().zip(&self[member].contents);
            buffer.inputs.extend(inputs.map(|(&(offset, _), &value)| (offset, value)));
            if block.kind == BlockKind::Results {
                buffer.results.extend(scalars);
            }
        }
        // A driver may pad the block, and a smaller buffer than it asks for is undefined.
        buffer.size = buffer.size.next_multiple_of(alignment);
        buffer
    }
}
