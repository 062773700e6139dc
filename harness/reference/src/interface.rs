//! A program's uniforms and blocks, by the names that OpenGL gives them.

use std::fmt;

use rustc_hash::FxHashSet;
use shakedown_typed_tree::Basic;

use crate::buffer::Buffer;
use crate::descriptors::Resource;
use crate::layout::{Form, ShapeId, Shapes};
use crate::resources::{Binding, Resources};
use crate::scalar::ScalarType;
use crate::value::ExactValue;

/// A uniform or buffer block, one element of an array of blocks, or a uniform of atomic counters.
#[derive(Clone, Debug)]
pub struct Block {
    /// The name of the block, not of its instance.
    pub name: String,
    /// Its position in an array of blocks, or 0.
    pub element: u32,
    pub binding: Binding,
    /// The bytes up to the end of the last member, or up to the start of a run-time array.
    pub size: u32,
    /// Whether its last member is an array whose length follows from the size of the buffer.
    pub has_runtime_array: bool,
    /// Whether it is a block of uniforms or of push constants.
    pub is_uniform: bool,
    pub(crate) has_instance_name: bool,
    pub(crate) shape: ShapeId,
}

/// A scalar, vector or matrix in a block or among the default-block uniforms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// Such as `s.a[2].b`. It starts with the block's name if the block has an instance name.
    pub name: String,
    /// A sampler or image is an `int`.
    pub ty: Basic,
    /// These three are in bytes. Outside a block they count scalars.
    pub offset: u32,
    pub column_stride: u32,
    pub row_stride: u32,
}

impl Member {
    /// The byte offset of each component, column by column.
    pub fn offsets(&self) -> impl Iterator<Item = u32> + use<> {
        let Self { ty, offset, column_stride, row_stride, .. } = *self;
        let rows = u32::from(ty.rows);
        (0..ty.components() as u32)
            .map(move |index| offset + index / rows * column_stride + index % rows * row_stride)
    }

    fn accepts(&self, values: &[ExactValue]) -> bool {
        // OpenGL has only these three kinds of function for setting a `bool`.
        const FOR_BOOL: [ScalarType; 3] = [ScalarType::INT, ScalarType::UINT, ScalarType::FLOAT];
        let fits = |value: &ExactValue| {
            value.ty == self.ty.scalar
                || self.ty.scalar == ScalarType::BOOL && FOR_BOOL.contains(&value.ty)
        };
        values.len() == self.ty.components() && values.iter().all(fits)
    }

    /// The components as they are stored: a `bool` may be given as any number.
    fn stored(&self, values: &[ExactValue]) -> impl Iterator<Item = (u32, ExactValue)> {
        self.offsets().zip(values).map(|(offset, &value)| match self.ty.scalar {
            ScalarType::BOOL => (offset, ExactValue::bool(!value.is_zero())),
            _ => (offset, value),
        })
    }
}

/// Why a uniform cannot be set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UniformError {
    /// No scalar, vector or matrix has this name.
    Unknown(String),
    /// The values are not the components of this uniform.
    WrongType(String),
}

impl fmt::Display for UniformError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown(name) => write!(f, "the program has no uniform `{name}`"),
            Self::WrongType(name) => write!(f, "the uniform `{name}` has another type"),
        }
    }
}

impl std::error::Error for UniformError {}

/// A uniform of the default block.
#[derive(Clone, Debug)]
pub(crate) struct Uniform {
    pub(crate) name: String,
    pub(crate) shape: ShapeId,
    /// Where it starts among the constants.
    pub(crate) offset: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Interface {
    pub(crate) shapes: Shapes,
    /// By the slot that addresses use.
    pub(crate) blocks: Vec<Block>,
    pub(crate) uniforms: Vec<Uniform>,
    /// The uniforms and blocks of Vulkan's shaders.
    pub(crate) resources: Vec<Resource>,
}

/// Splits a path after its first name.
fn first_name(path: &str) -> (&str, &str) {
    path.split_at(path.find(['.', '[']).unwrap_or(path.len()))
}

impl Interface {
    pub(crate) fn blocks_share_a_buffer(&self) -> bool {
        let mut bindings = FxHashSet::default();
        (self.blocks.iter())
            .any(|it| matches!(it.binding, Binding::Storage(_)) && !bindings.insert(it.binding))
    }

    /// Appends the members of a shape. A run-time array goes on up to the byte `end`.
    pub(crate) fn flatten(
        &self,
        shape: ShapeId,
        name: String,
        start: u32,
        end: u32,
        members: &mut Vec<Member>,
    ) {
        match self.shapes[shape].form {
            Form::Basic { basic, column_stride, row_stride } => {
                members.push(Member { name, ty: basic, offset: start, column_stride, row_stride })
            }
            Form::Array { element, length, stride } => {
                for index in 0..length.unwrap_or(end.saturating_sub(start) / stride) {
                    let name = format!("{name}[{index}]");
                    self.flatten(element, name, start + index * stride, end, members);
                }
            }
            Form::Struct(ref fields) => {
                let dot = if name.is_empty() { "" } else { "." };
                for field in fields {
                    let name = format!("{name}{dot}{}", field.name);
                    self.flatten(field.shape, name, start + field.offset, end, members);
                }
            }
        }
    }

    /// Follows the `.member` and `[index]` steps of `path`. A last `[0]` may be left out.
    fn find(&self, mut shape: ShapeId, mut path: &str) -> Option<Member> {
        let mut start = 0;
        loop {
            match self.shapes[shape].form {
                Form::Basic { .. } => {
                    let mut members = Vec::with_capacity(1);
                    self.flatten(shape, String::new(), start, 0, &mut members);
                    return members.pop().filter(|_| path.is_empty());
                }
                Form::Array { element, .. } if path.is_empty() => shape = element,
                Form::Array { element, length, stride } => {
                    let (index, rest) = path.strip_prefix('[')?.split_once(']')?;
                    let index = index.parse().ok().filter(|&index| Some(index) < length)?;
                    (shape, path, start) = (element, rest, start + index * stride);
                }
                Form::Struct(ref fields) => {
                    let (name, rest) = first_name(path.strip_prefix('.')?);
                    let field = fields.iter().find(|field| field.name == name)?;
                    (shape, path, start) = (field.shape, rest, start + field.offset);
                }
            }
        }
    }

    fn find_in_block(&self, block: &Block, name: &str) -> Option<Member> {
        match block.binding {
            Binding::Storage(_) | Binding::Counters(_) | Binding::Missing => None,
            _ if block.has_instance_name => self.find(block.shape, name.strip_prefix(&block.name)?),
            _ => self.find(block.shape, &format!(".{name}")),
        }
    }

    pub(crate) fn set_uniform(
        &self,
        resources: &mut Resources,
        name: &str,
        block_element: u32,
        values: &[ExactValue],
    ) -> Result<(), UniformError> {
        let unknown = || UniformError::Unknown(name.to_owned());
        let checked = |member: Member| {
            let accepted = member.accepts(values);
            accepted.then_some(member).ok_or_else(|| UniformError::WrongType(name.to_owned()))
        };
        let (variable, path) = first_name(name);
        if let Some(uniform) = self.uniforms.iter().find(|uniform| uniform.name == variable) {
            let member = checked(self.find(uniform.shape, path).ok_or_else(unknown)?)?;
            let scalars = resources.uniforms.entry(variable.to_owned()).or_default();
            scalars.extend(member.stored(values));
            return Ok(());
        }
        let mut matches: Vec<_> = (self.blocks.iter())
            .filter_map(|block| Some((block, self.find_in_block(block, name)?)))
            .collect();
        // The choice of an element means nothing to a block that is not an array.
        if matches.len() > 1 {
            matches.retain(|(block, _)| block.element == block_element);
        }
        let (block, member) = matches.pop().ok_or_else(unknown)?;
        let member = checked(member)?;
        let buffer =
            resources.buffers.entry(block.binding).or_insert_with(|| Buffer::new(block.size));
        member.stored(values).for_each(|(offset, value)| buffer.write(offset, value));
        Ok(())
    }
}
