//! The table of intrinsics: the instructions that reach resources or other invocations.

mod texture;
mod typing;

use std::fmt;

pub use texture::TextureOptions;

use crate::{AtomicOp, Behavior};
use shakedown_language::keywords;

/// The type of an intrinsic's operand or result, in terms of its first operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Slot {
    Void,
    Bool,
    Int,
    Uint,
    Vec2,
    /// A `float`, a `float16_t` or a vector of either.
    Floats,
    /// A constant `int`.
    Stream,
    Image,
    Sampler,
    Texture,
    /// A texture, with or without its sampler.
    Sampled,
    /// A `sampler` or a `samplerShadow`.
    State,
    /// A sampler with the texture's shape that compares depths.
    ShadowSampler,
    Counter,
    /// An integer coordinate of the image.
    Coordinate,
    /// A `float` coordinate of the texture, without a layer.
    Position,
    /// An `int` that is present only if the image is multisampled.
    Sample,
    /// An `int` that is present only if the texture has levels of detail.
    Level,
    /// Four components of the image's kind.
    Texel,
    /// A texel, or a `float` if the sampler compares depths without [`TextureOptions::COLOR`].
    Filtered,
    /// The one or two scalars of the image's or counter's kind that the atomic operation takes.
    AtomicData,
    /// The constant scope and semantics of the atomic operation.
    Ordering,
    /// A scalar of the image's kind, or nothing for an atomic store.
    Component,
    /// The integer size of the image.
    Size,
    /// The operands that [`TextureOptions`] lists.
    Lookup,
}

/// The stages that have an intrinsic.
#[derive(Clone, Copy)]
enum Stages {
    All,
    Geometry,
    WithDerivatives,
}

struct Row {
    name: &'static str,
    operands: &'static [Slot],
    result: Slot,
    behavior: Behavior,
    stages: Stages,
}

keywords! {
    /// Which neighbours a derivative is taken from.
    Granularity {
        /// Either of the others.
        Any = "any",
        /// Those in the fragment's own row or column.
        Fine = "fine",
        /// Any in the fragment's quad.
        Coarse = "coarse",
    }
}

keywords! {
    /// Where in a fragment an input is interpolated.
    SamplePoint {
        /// Inside both the pixel and the primitive.
        Centroid = "centroid",
        /// At the sample with an `int` number.
        Sample = "sample",
        /// At a `vec2` offset from the pixel's centre.
        Offset = "offset",
    }
}

/// What follows the name of an intrinsic in the text form, each word after a dot.
trait Immediate: Sized {
    fn write(self, out: &mut fmt::Formatter<'_>) -> fmt::Result;
    fn parse(words: &str) -> Option<Self>;
}

macro_rules! one_word_immediates {
    ($($ty:ty),*) => {$(
        impl Immediate for $ty {
            fn write(self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(out, ".{}", self.name())
            }

            fn parse(words: &str) -> Option<Self> {
                Self::from_name(words)
            }
        }
    )*};
}

one_word_immediates!(AtomicOp, Granularity);

macro_rules! parsed {
    ($words:ident, $variant:ident) => {
        $words.is_empty().then_some(Self::$variant)
    };
    ($words:ident, $variant:ident, $payload:ty) => {
        <$payload>::parse($words).map(Self::$variant)
    };
}

macro_rules! intrinsics {
    ($($(#[$doc:meta])* $variant:ident $(($field:ident: $payload:ty))? = $name:literal
        [$($operand:ident),*] -> $result:ident, $behavior:ident $(in $stage:ident)?;)*) => {
        /// An instruction that reaches a resource or other invocations.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            $($(#[$doc])* $variant $(($payload))?,)*
        }

        impl Intrinsic {
            fn row(self) -> &'static Row {
                match self {
                    $(Self::$variant { .. } => &const {
                        Row {
                            name: $name,
                            operands: &[$(Slot::$operand),*],
                            result: Slot::$result,
                            behavior: Behavior::$behavior,
                            stages: [$(Stages::$stage,)? Stages::All][0],
                        }
                    },)*
                }
            }

            /// The intrinsic with this name, and these words after its first dot.
            pub(crate) fn parse(name: &str, words: &str) -> Option<Self> {
                match name {
                    $($name => parsed!(words, $variant $(, $payload)?),)*
                    _ => None,
                }
            }
        }

        impl fmt::Display for Intrinsic {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str(self.row().name)?;
                match *self {
                    $(Self::$variant $(($field))? => { $($field.write(out)?;)? })*
                }
                Ok(())
            }
        }
    };
}

intrinsics! {
    /// `[image, coordinate, sample?]`.
    ImageLoad = "image_load" [Image, Coordinate, Sample] -> Texel, READS_IMAGE;
    /// `[image, coordinate, sample?]`: gives a struct of the residency code and the texel.
    SparseImageLoad = "sparse_image_load" [Image, Coordinate, Sample] -> Texel, READS_IMAGE;
    /// `[image, coordinate, sample?, texel]`.
    ImageStore = "image_store" [Image, Coordinate, Sample, Texel] -> Void, WRITES_IMAGE;
    /// `[image]`.
    ImageSize = "image_size" [Image] -> Size, PURE;
    /// `[image]`.
    ImageSamples = "image_samples" [Image] -> Int, PURE;
    /// `[image, coordinate, sample?, expected?, value]`: gives the old value.
    ImageAtomic(op: AtomicOp) = "image_atomic"
        [Image, Coordinate, Sample, AtomicData] -> Component, FENCE;
    /// `[image, coordinate, sample?, data.., scope, storage, semantics]`, as for
    /// [`Opcode::ScopedAtomic`](crate::Opcode::ScopedAtomic).
    ImageScopedAtomic(op: AtomicOp) = "image_scoped_atomic"
        [Image, Coordinate, Sample, AtomicData, Ordering] -> Component, FENCE;

    /// `[texture, sampler state]`: a sampler, which only the look-ups below may use.
    Combine = "combine" [Texture, State] -> Sampler, PURE;
    /// `[texture, sampler state]`: such a sampler that compares depths.
    CombineShadow = "combine_shadow" [Texture, State] -> ShadowSampler, PURE;

    /// A filtered look-up. With neither a level nor gradients, the level of detail follows from
    /// the derivatives of the coordinate in a fragment shader, and is 0 in any other.
    TextureSample(options: TextureOptions) = "texture_sample" [Sampler, Lookup] -> Filtered, PURE;
    /// One texel, at an integer coordinate. Like the three queries of size below, it also takes a
    /// texture without a sampler.
    TextureFetch(options: TextureOptions) = "texture_fetch" [Sampled, Lookup, Sample] -> Texel, PURE;
    /// One component, or the comparison, of each of the four texels that a filter would read.
    TextureGather(options: TextureOptions) = "texture_gather" [Sampler, Lookup] -> Texel, PURE;
    /// `[sampler, level?]`.
    TextureSize = "texture_size" [Sampled, Level] -> Size, PURE;
    /// `[sampler]`: the number of levels of detail.
    TextureLevels = "texture_levels" [Sampled] -> Int, PURE;
    /// `[sampler]`: the number of samples in a texel.
    TextureSamples = "texture_samples" [Sampled] -> Int, PURE;
    /// `[sampler, coordinate]`: the level that a look-up would use, and the one it would compute.
    TextureLod = "texture_lod" [Sampler, Position] -> Vec2, CONVERGENT in WithDerivatives;

    /// `[counter]`.
    CounterLoad = "counter_load" [Counter] -> Uint, READS_IMAGE;
    /// `[counter]`: gives the old value.
    CounterIncrement = "counter_increment" [Counter] -> Uint, FENCE;
    /// `[counter]`: gives the new value.
    CounterDecrement = "counter_decrement" [Counter] -> Uint, FENCE;
    /// `[counter, expected?, value]`: gives the old value.
    CounterAtomic(op: AtomicOp) = "counter_atomic" [Counter, AtomicData] -> Uint, FENCE;

    /// `[value]`: its change from one fragment to the next in x.
    DerivativeX(from: Granularity) = "derivative_x" [Floats] -> Floats, CONVERGENT in WithDerivatives;
    /// `[value]`: its change from one fragment to the next in y.
    DerivativeY(from: Granularity) = "derivative_y" [Floats] -> Floats, CONVERGENT in WithDerivatives;
    /// `[value]`: the sum of the magnitudes of both derivatives.
    DerivativeWidth(from: Granularity) = "derivative_width" [Floats] -> Floats, CONVERGENT in WithDerivatives;

    /// `[value]`: whether it is true in any active invocation of the group.
    VoteAny = "vote_any" [Bool] -> Bool, COLLECTIVE;
    /// `[value]`: whether it is true in all of them.
    VoteAll = "vote_all" [Bool] -> Bool, COLLECTIVE;
    /// `[value]`: whether it is the same in all of them.
    VoteEqual = "vote_equal" [Bool] -> Bool, COLLECTIVE;

    /// `[stream]`: reads the outputs as a vertex, and leaves them undefined.
    EmitVertex = "emit_vertex" [Stream] -> Void, OUTPUT_FENCE in Geometry;
    /// `[stream]`: ends the strip of vertices.
    EndPrimitive = "end_primitive" [Stream] -> Void, OUTPUT_FENCE in Geometry;

    /// `barrier()`.
    ControlBarrier = "control_barrier" [] -> Void, BARRIER;
    /// `memoryBarrier()`.
    MemoryBarrier = "memory_barrier" [] -> Void, FENCE;
    /// `memoryBarrierAtomicCounter()`.
    MemoryBarrierAtomicCounter = "memory_barrier_atomic_counter" [] -> Void, FENCE;
    /// `memoryBarrierBuffer()`.
    MemoryBarrierBuffer = "memory_barrier_buffer" [] -> Void, FENCE;
    /// `memoryBarrierImage()`.
    MemoryBarrierImage = "memory_barrier_image" [] -> Void, FENCE;
    /// `memoryBarrierShared()`.
    MemoryBarrierShared = "memory_barrier_shared" [] -> Void, FENCE;
    /// `groupMemoryBarrier()`.
    GroupMemoryBarrier = "group_memory_barrier" [] -> Void, FENCE;
}

impl Intrinsic {
    pub(crate) fn behavior(self) -> Behavior {
        Behavior { is_convergent: self.is_convergent(), ..self.row().behavior }
    }

    /// Whether it must run even if nothing uses its result.
    pub fn has_effect(self) -> bool {
        self.row().behavior.has_effect
    }

    /// Whether it depends on which other invocations run it, so that no pass may move it into or
    /// out of control flow.
    pub fn is_convergent(self) -> bool {
        match self {
            Self::TextureSample(options) => {
                !options.intersects(TextureOptions::LEVEL | TextureOptions::GRADIENTS)
            }
            _ => self.row().behavior.is_convergent,
        }
    }
}
