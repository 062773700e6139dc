//! The table of the builtin functions on memory: atomics, images, counters and barriers.

use shakedown_syntax::Stage::{self, Compute, Mesh, Task, TessControl};
use shakedown_typed_tree::Builtin::*;
use shakedown_typed_tree::Precision::High;
use shakedown_typed_tree::{Memory, Passing, Scalar, Type};

use super::signature::{Signature, signatures};
use super::slot::*;
use crate::features::Feature;

pub(super) const WORK_GROUPS: &[Stage] = &[Compute, Task, Mesh];

const WORD: Scalars = only![INT, UINT, INT64, UINT64];
const WORD_OR_FLOATING: Scalars = |scalar| WORD(scalar) || FLOATING(scalar);
const TEXEL: Scalars = |scalar| WORD(scalar) || scalar == Scalar::FLOAT;

const IMAGE: Slot = Slot::new(Shape::Image);
const COORDINATE: Slot = Slot::new(Shape::Coordinate).of(Scalar::INT);
const SAMPLE: Slot = Slot::new(Shape::Sample).of(Scalar::INT);
const COUNTER: Slot = Slot::new(Shape::Exactly(Type::AtomicCounter));
/// `inout` even for a load or a store, since it must not be converted.
const ATOMIC: Slot = SCALAR.passed(Passing::InOut);
const RESTRICTED: Memory = Memory::READONLY.union(Memory::WRITEONLY);

fn atomic(scalar: Scalar) -> Feature {
    match scalar {
        Scalar::INT64 | Scalar::UINT64 => Feature::AtomicInt64,
        Scalar::FLOAT | Scalar::DOUBLE => Feature::AtomicFloat,
        Scalar::FLOAT16 => Feature::AtomicFloat2,
        _ => Feature::Always,
    }
}

/// The type of a 64-bit image brings its atomics with it.
fn image_atomic(scalar: Scalar) -> Feature {
    if scalar.is_floating() { Feature::AtomicFloat } else { Feature::Always }
}

fn float_extreme(_: Scalar) -> Feature {
    Feature::AtomicFloat2
}

pub(super) static SIGNATURES: &[Signature] = &signatures! {
    Builtin, PURE;

    // Buffers and shared variables.
    [AtomicAdd, AtomicExchange] over WORD_OR_FLOATING, (ATOMIC, SCALAR) -> SCALAR,
        needs(Feature::Atomics), needs_by_type(atomic), on_memory_without(RESTRICTED), or_scoped(1);
    [AtomicMin, AtomicMax, AtomicAnd, AtomicOr, AtomicXor] over WORD, (ATOMIC, SCALAR) -> SCALAR,
        needs(Feature::Atomics), needs_by_type(atomic), on_memory_without(RESTRICTED), or_scoped(1);
    [AtomicMin, AtomicMax] over FLOATING, (ATOMIC, SCALAR) -> SCALAR,
        needs(Feature::Atomics), needs_by_type(float_extreme), on_memory_without(RESTRICTED), or_scoped(1);
    [AtomicCompSwap] over WORD, (ATOMIC, SCALAR, SCALAR) -> SCALAR,
        needs(Feature::Atomics), needs_by_type(atomic), on_memory_without(RESTRICTED), or_scoped(2);
    [AtomicLoad] over WORD_OR_FLOATING, (ATOMIC) -> SCALAR,
        needs_by_type(atomic), on_memory_without(Memory::WRITEONLY), scoped(1);
    [AtomicStore] over WORD_OR_FLOATING, (ATOMIC, SCALAR) -> VOID,
        needs_by_type(atomic), on_memory_without(Memory::READONLY), scoped(1);

    // Images.
    [ImageSize] over TEXEL, (IMAGE) -> Slot::new(Shape::Size).of(Scalar::INT),
        needs(Feature::ImageSize), not_constant(), gives(High);
    [ImageSamples] over TEXEL, (Slot::new(Shape::MultisampleImage)) -> INT,
        needs(Feature::QuerySamples), not_constant();
    [ImageLoad] over TEXEL, (IMAGE, COORDINATE, SAMPLE) -> VEC4,
        needs(Feature::Images), on_memory_without(Memory::WRITEONLY);
    [SparseImageLoad] over TEXEL, (Slot::new(Shape::SparseImage), COORDINATE, SAMPLE, VEC4.passed(Passing::Out)) -> INT,
        needs(Feature::SparseTextures), on_memory_without(Memory::WRITEONLY), gives(High);
    [ImageStore] over TEXEL, (IMAGE, COORDINATE, SAMPLE, VEC4) -> VOID,
        needs(Feature::Images), on_memory_without(Memory::READONLY);
    [ImageAtomicAdd] over TEXEL, (IMAGE, COORDINATE, SAMPLE, SCALAR) -> SCALAR,
        needs(Feature::ImageAtomics), needs_by_type(image_atomic), on_memory_without(RESTRICTED),
        gives(High), or_scoped(1);
    [ImageAtomicMin, ImageAtomicMax, ImageAtomicAnd, ImageAtomicOr, ImageAtomicXor, ImageAtomicExchange]
        over WORD, (IMAGE, COORDINATE, SAMPLE, SCALAR) -> SCALAR,
        needs(Feature::ImageAtomics), on_memory_without(RESTRICTED), gives(High), or_scoped(1);
    [ImageAtomicMin, ImageAtomicMax] over only![FLOAT], (IMAGE, COORDINATE, SAMPLE, SCALAR) -> SCALAR,
        needs(Feature::ImageAtomics), needs_by_type(float_extreme), on_memory_without(RESTRICTED),
        gives(High), or_scoped(1);
    [ImageAtomicExchange] over only![FLOAT], (IMAGE, COORDINATE, SAMPLE, SCALAR) -> SCALAR,
        needs(Feature::FloatImageExchange), on_memory_without(RESTRICTED), gives(High), or_scoped(1);
    [ImageAtomicCompSwap] over WORD, (IMAGE, COORDINATE, SAMPLE, SCALAR, SCALAR) -> SCALAR,
        needs(Feature::ImageAtomics), on_memory_without(RESTRICTED), gives(High), or_scoped(2);
    [ImageAtomicLoad] over TEXEL, (IMAGE, COORDINATE, SAMPLE) -> SCALAR,
        needs_by_type(image_atomic), on_memory_without(Memory::WRITEONLY), gives(High), scoped(1);
    [ImageAtomicStore] over TEXEL, (IMAGE, COORDINATE, SAMPLE, SCALAR) -> VOID,
        needs_by_type(image_atomic), on_memory_without(Memory::READONLY), scoped(1);

    // Atomic counters.
    [AtomicCounter, AtomicCounterIncrement, AtomicCounterDecrement] over PLAIN, (COUNTER) -> UINT,
        needs(Feature::Counters), not_constant();
    [AtomicCounterAdd, AtomicCounterSubtract, AtomicCounterMin, AtomicCounterMax, AtomicCounterAnd,
        AtomicCounterOr, AtomicCounterXor, AtomicCounterExchange]
        over PLAIN, (COUNTER, UINT) -> UINT, needs(Feature::Functions460), not_constant();
    [AtomicCounterCompSwap] over PLAIN, (COUNTER, UINT, UINT) -> UINT,
        needs(Feature::Functions460), not_constant();

    // Barriers.
    [Barrier] over PLAIN, () -> VOID, only_in(&[TessControl]), not_constant();
    [Barrier, MemoryBarrierShared, GroupMemoryBarrier] over PLAIN, () -> VOID,
        needs(Feature::ComputeStage), only_in(WORK_GROUPS), not_constant();
    [MemoryBarrierAtomicCounter] over PLAIN, () -> VOID,
        needs(Feature::CounterBarrier), not_constant();
    [MemoryBarrierBuffer, MemoryBarrierImage] over PLAIN, () -> VOID,
        needs(Feature::Atomics), not_constant();
    [MemoryBarrier] over PLAIN, () -> VOID, needs(Feature::Images), not_constant();
};
