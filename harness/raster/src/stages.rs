//! What an interpreter provides to draw with.
//!
//! A vertex and the inputs of a fragment are each one flat list of numbers, its slots. The
//! [builtin variables](Builtin) come first. From [`Builtin::SLOTS`] on, the interpreter lays out the
//! varyings as it likes, and the pipeline carries each to the same slot of the next stage.

use std::cmp::Ordering;
use std::ops::Range;

use shakedown_test_files::{Observed, ScalarType, Stop, Topology};

use crate::{Attributes, Builtin, Context, Misuse};

/// The most colours that a fragment has.
pub const MAX_COLORS: usize = 8;

/// One scalar, as an interpreter knows it. Equal numbers must shade alike.
pub trait Number: Copy + PartialEq {
    /// Whether a number stands for all that any implementation may give. If so, the pipeline
    /// allows for all that the API leaves open. If not, it makes one choice, as a driver does.
    const IS_RANGE: bool;

    /// A `float` between these bounds, which are equal unless [`Self::IS_RANGE`]. They are finite
    /// if it is, and may lie between two `float`s.
    fn between(low: f64, high: f64) -> Self;
    /// An `int`, a `uint`, or a `bool` as 0 or 1.
    fn integer(value: i32) -> Self;
    /// An output that was never written.
    fn undefined() -> Self;
    /// The result of a look-up that has none.
    fn misused(_cause: Misuse) -> Self {
        Self::undefined()
    }
    /// Whether it is undefined, for any cause.
    fn is_undefined(self) -> bool {
        self == Self::undefined()
    }
    /// A defined value that implementations differ on. Only asked for if [`Self::IS_RANGE`].
    fn unknown() -> Self;
    /// The bounds of a `float`, or none if it is undefined or unknown.
    fn bounds(self) -> Option<(f64, f64)>;
    /// The bits of an `int` or a `uint`, or none if it is undefined or unknown.
    fn word(self) -> Option<u32>;
    /// This result of interpolating `source`, with whatever else that knows of itself.
    fn derived_from(self, _source: Self) -> Self {
        self
    }
}

/// How a fragment input varies over a primitive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Smooth,
    /// The number is copied and never looked at, so it may be of any type.
    Flat,
    NoPerspective,
    /// For `gl_Color` and `gl_SecondaryColor` with no qualifier: as `shade model` says.
    ShadeModel,
}

/// A program's shape, as the pipeline needs to know it.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// Without one, the fixed function transforms and passes on colours and texture coordinates.
    pub has_vertex_shader: bool,
    pub geometry: Option<GeometryLayout>,
    /// Without one, a fragment has its primary colour.
    pub fragment: Option<FragmentLayout>,
    /// The number of slots after the builtins, enough for any stage.
    pub varying_slots: usize,
    /// Whether the last stage before the rasteriser has an assignment to `gl_ClipVertex`.
    pub writes_clip_vertex: bool,
    /// The lengths of `gl_ClipDistance` and `gl_CullDistance` in that stage; 0 if not assigned.
    pub clip_distances: usize,
    pub cull_distances: usize,
    /// In GLSL ES the vertex stage's `gl_PointSize` always counts, and a geometry stage has none.
    pub is_es: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct GeometryLayout {
    /// The length of `gl_in`: 1, 2, 3, 4 or 6.
    pub input_vertices: usize,
    /// Points, a line strip or a triangle strip.
    pub output: Topology,
    pub max_vertices: u32,
    pub invocations: u32,
}

#[derive(Clone, Debug, Default)]
pub struct FragmentLayout {
    /// The slots that the shader may read, builtins included; no others are filled. The fewer
    /// there are, the more often one run serves a whole primitive.
    pub inputs: Vec<(usize, Interpolation)>,
    /// Those of the slots that may be interpolated at `mediump`.
    pub reduced: Vec<Range<usize>>,
    /// By location, the type of each output that is an `int` or a `uint`.
    pub integer_colors: [Option<ScalarType>; MAX_COLORS],
    /// It takes derivatives, perhaps in a texture look-up, so it runs on 2 by 2 pixels at once.
    pub needs_quads: bool,
    /// It writes memory, so it runs on every covered pixel.
    pub has_side_effects: bool,
    /// Even if it needs no quads, the pixels of a quad that are not covered run, one at a time, as
    /// helpers that count as discarded.
    pub checks_helpers: bool,
    /// It calls `helperInvocationEXT`.
    pub asks_if_helper: bool,
    /// Its depth is tested and written before it runs.
    pub tests_early: bool,
    /// One fragment can make all others undefined, so those that no probe sees run too.
    pub compares_invocations: bool,
    /// How it promises that its depth does not compare with the interpolated one.
    pub excluded_depths: &'static [Ordering],
    /// Not read on Vulkan, where `gl_FragCoord.y` always counts the rows as they are stored.
    pub origin_upper_left: bool,
    pub pixel_center_integer: bool,
}

/// What a geometry invocation has emitted to stream 0.
#[derive(Debug)]
pub struct Strips<N>(pub(crate) Vec<Vec<Vec<N>>>);

impl<N> Strips<N> {
    /// `EmitVertex()`, with all slots of the vertex.
    pub fn emit(&mut self, vertex: Vec<N>) {
        match self.0.last_mut() {
            Some(strip) => strip.push(vertex),
            None => self.0.push(vec![vertex]),
        }
    }

    /// `EndPrimitive()`.
    pub fn end_primitive(&mut self) {
        if self.0.last().is_some_and(|strip| !strip.is_empty()) {
            self.0.push(Vec::new());
        }
    }
}

/// One invocation of a fragment shader.
#[derive(Clone, Debug)]
pub struct Fragment<N> {
    pub inputs: Vec<N>,
    /// Its pixel, for [input attachments](Context::attachment).
    pub position: [u32; 2],
    /// It runs only for its neighbours' derivatives, and must write no memory. Unless the shader
    /// has side effects or asks whether it is one, all pixels of a quad are real.
    pub is_helper: bool,
    /// The outputs by location, all undefined at first. `gl_FragColor` goes to each of them.
    pub colors: [[N; 4]; MAX_COLORS],
    /// To be set if the shader has an assignment to `gl_FragDepth`.
    pub depth: Option<N>,
    /// Likewise for the first element of `gl_SampleMask`.
    pub sample_mask: Option<N>,
    pub is_discarded: bool,
}

/// The shaders of a linked program, on an interpreter that holds their uniforms and buffers.
pub trait Stages {
    type Number: Number;

    /// Starts a draw. This is the time to fetch [builtin uniforms](Context::uniform).
    fn begin(&mut self, context: &Context) -> Result<Layout, Stop>;

    /// Runs the vertex shader. `outputs` has all slots, undefined at first.
    fn vertex(
        &mut self,
        context: &Context,
        attributes: &Attributes,
        outputs: &mut [Self::Number],
    ) -> Result<(), Stop>;

    /// Runs one invocation of the geometry shader on the vertices of a primitive.
    fn geometry(
        &mut self,
        context: &Context,
        inputs: &[&[Self::Number]],
        primitive_id: u32,
        invocation: u32,
        outputs: &mut Strips<Self::Number>,
    ) -> Result<(), Stop>;

    /// Runs the fragment shader on one pixel, or if it [needs quads](FragmentLayout::needs_quads)
    /// on four: lower left, lower right, upper left, upper right.
    fn fragments(
        &mut self,
        context: &Context,
        fragments: &mut [Fragment<Self::Number>],
    ) -> Result<(), Stop>;

    /// Why a number has no [bounds](Number::bounds): [`Observed::Undefined`] or
    /// [`Observed::Unknown`], with the cause.
    fn explain(&self, number: Self::Number) -> Observed;
}

impl Layout {
    /// The number of slots in a vertex, and in a fragment's inputs.
    pub fn slots(&self) -> usize {
        Builtin::SLOTS + self.varying_slots
    }
}
