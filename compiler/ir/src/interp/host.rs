//! What a drawing stage exchanges with the pipeline around it.

use crate::{BuiltinVariable, ImageShape, Intrinsic, Lane, Qualifiers, Scalar};

/// One scalar that enters or leaves a stage.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    /// How the other side finds it.
    pub wire: Wire,
    /// The vertex that an input of a geometry shader comes from; otherwise 0.
    pub vertex: u32,
    /// Its type.
    pub kind: Scalar,
    /// Those of its variable or block member.
    pub qualifiers: Qualifiers,
}

/// Where a scalar lies in an interface. The names of a shader's own variables play no part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wire {
    /// In a `gl_` variable, or in a member of `gl_in`.
    Builtin {
        /// The variable or member.
        variable: BuiltinVariable,
        /// How many of its scalars come before.
        scalar: u32,
    },
    /// Where the linker has put it.
    Located {
        /// Its location.
        location: u32,
        /// Its first 32-bit component; a narrower scalar has one to itself. This passes 3 only in
        /// a vector of 64-bit scalars that is a vertex input of OpenGL.
        component: u32,
        /// The `index` of a fragment output; otherwise 0.
        index: u32,
    },
}

/// A look-up in a texture, or a query. An operand that it does not have is empty.
#[derive(Clone, Copy, Debug)]
pub struct Lookup<Operand> {
    /// One of the `Texture` intrinsics. `subpassLoad` is a fetch with no coordinate.
    pub operation: Intrinsic,
    /// What the type of the sampler says.
    pub shape: ImageShape,
    /// Its low word is the texture unit, or that of a [`Setup`](super::Setup).
    pub unit: Operand,
    /// The position, already projected, and then the layer.
    pub coordinate: Operand,
    /// The depth to compare with, already projected.
    pub depth: Operand,
    /// What is added to the level of detail.
    pub bias: Operand,
    /// The level of detail.
    pub level: Operand,
    /// The derivatives of the position in x and in y, whether given or taken from the quad.
    pub gradients: [Operand; 2],
    /// One offset in texels, or four.
    pub offsets: Operand,
    /// The sample that a fetch reads, or the component that a gather does.
    pub selector: Operand,
}

impl<Operand> Lookup<Operand> {
    pub(super) fn map<T>(self, convert: impl Fn(Operand) -> T) -> Lookup<T> {
        Lookup {
            operation: self.operation,
            shape: self.shape,
            unit: convert(self.unit),
            coordinate: convert(self.coordinate),
            depth: convert(self.depth),
            bias: convert(self.bias),
            level: convert(self.level),
            gradients: self.gradients.map(&convert),
            offsets: convert(self.offsets),
            selector: convert(self.selector),
        }
    }
}

/// The pipeline around a stage. Invocations are numbered within one run, and ports as the stage
/// lists them.
pub trait Host {
    /// The value of an input. A fragment's is interpolated at `offset` from its pixel's centre.
    fn input(&mut self, invocation: usize, port: usize, offset: [f32; 2]) -> Lane;
    /// Takes the value of each output: at `EmitVertex`, or when a vertex or a fragment is done.
    /// A helper and a discarded fragment give none.
    fn output(&mut self, invocation: usize, stream: u32, values: &[Lane]);
    /// `EndPrimitive`.
    fn end_primitive(&mut self, stream: u32);
    /// The result of a look-up, with any value in the components that it does not have.
    fn look_up(&mut self, invocation: usize, lookup: &Lookup<&[Lane]>) -> [Lane; 4];
}
