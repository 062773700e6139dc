//! The table of intrinsics: the instructions that reach resources or other invocations.

use crate::AtomicOp;

/// The type of an intrinsic's operand or result, in terms of its first operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    Void,
    Int,
    Uint,
    Image,
    Counter,
    /// An integer coordinate of the image.
    Coordinate,
    /// An `int` that is present only if the image is multisampled.
    Sample,
    /// Four components of the image's kind.
    Texel,
    /// The one or two scalars of the image's kind that the atomic operation takes.
    AtomicData,
    /// A scalar of the image's kind.
    Component,
    /// The integer size of the image.
    Size,
}

pub(crate) struct Signature {
    pub(crate) operands: &'static [Slot],
    pub(crate) result: Slot,
}

macro_rules! intrinsics {
    ($($(#[$doc:meta])* $variant:ident $(($payload:ty))? = $name:literal
        [$($operand:ident),*] -> $result:ident, effect: $effect:literal;)*) => {
        /// An instruction that reaches a resource or other invocations.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            $($(#[$doc])* $variant $(($payload))?,)*
        }

        impl Intrinsic {
            /// Its word in the text form.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => $name,)*
                }
            }

            /// Whether it must run even if nothing uses its result.
            pub fn has_effect(self) -> bool {
                match self {
                    $(Self::$variant { .. } => $effect,)*
                }
            }

            pub(crate) fn signature(self) -> Signature {
                match self {
                    $(Self::$variant { .. } => {
                        Signature { operands: &[$(Slot::$operand),*], result: Slot::$result }
                    })*
                }
            }

            /// The intrinsic with this word; `atomic` is the operation that came with it.
            pub fn from_name(name: &str, atomic: Option<AtomicOp>) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant $((Option::<$payload>::from(atomic)?))?),)*
                    _ => None,
                }
            }
        }
    };
}

intrinsics! {
    /// `[image, coordinate, sample?]`.
    ImageLoad = "image_load" [Image, Coordinate, Sample] -> Texel, effect: false;
    /// `[image, coordinate, sample?, texel]`.
    ImageStore = "image_store" [Image, Coordinate, Sample, Texel] -> Void, effect: true;
    /// `[image]`.
    ImageSize = "image_size" [Image] -> Size, effect: false;
    /// `[image]`.
    ImageSamples = "image_samples" [Image] -> Int, effect: false;
    /// `[image, coordinate, sample?, expected?, value]`: gives the old value.
    ImageAtomic(AtomicOp) = "image_atomic"
        [Image, Coordinate, Sample, AtomicData] -> Component, effect: true;
    /// `[counter]`.
    CounterLoad = "counter_load" [Counter] -> Uint, effect: false;
    /// `[counter]`: gives the old value.
    CounterIncrement = "counter_increment" [Counter] -> Uint, effect: true;
    /// `[counter]`: gives the new value.
    CounterDecrement = "counter_decrement" [Counter] -> Uint, effect: true;
    /// `barrier()`.
    ControlBarrier = "control_barrier" [] -> Void, effect: true;
    /// `memoryBarrier()`.
    MemoryBarrier = "memory_barrier" [] -> Void, effect: true;
    /// `memoryBarrierAtomicCounter()`.
    MemoryBarrierAtomicCounter = "memory_barrier_atomic_counter" [] -> Void, effect: true;
    /// `memoryBarrierBuffer()`.
    MemoryBarrierBuffer = "memory_barrier_buffer" [] -> Void, effect: true;
    /// `memoryBarrierImage()`.
    MemoryBarrierImage = "memory_barrier_image" [] -> Void, effect: true;
    /// `memoryBarrierShared()`.
    MemoryBarrierShared = "memory_barrier_shared" [] -> Void, effect: true;
    /// `groupMemoryBarrier()`.
    GroupMemoryBarrier = "group_memory_barrier" [] -> Void, effect: true;
}
