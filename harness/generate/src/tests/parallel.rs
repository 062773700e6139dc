//! Every subgroup operation, atomic function and way to a pool comes up.

use arbitrary::Unstructured;

use crate::{Profile, generate, seed_bytes};

/// Pieces of text, separated by `|`.
const TEXTS: &[&str] = &[
    "subgroupElect(|subgroupAll(|subgroupAny(|subgroupAllEqual(|subgroupBroadcast(|BroadcastFirst(",
    "subgroupBallot(|InverseBallot(|BitExtract(|BallotBitCount(|InclusiveBitCount(|ExclusiveBitCount(",
    "BallotFindLSB(|BallotFindMSB(|EqMask|LtMask|LeMask|GtMask|GeMask|gl_NumSubgroups",
    "subgroupShuffle(|ShuffleXor(|ShuffleUp(|ShuffleDown(|subgroupRotate(|ClusteredRotate(",
    "QuadBroadcast(|SwapHorizontal(|SwapVertical(|SwapDiagonal(|subgroupBarrier(|subgroupMemoryBarrier",
    "extended_types_int8|extended_types_int16|extended_types_int64|extended_types_float16",
    "uint first|uint base| packed|% gl_NumSubgroups]|[[maximally_reconverges]]|_control_flow]]",
    "atomic_int64|atomic_float2|atomicLoad(|atomicStore(|controlBarrier(|memoryBarrier(gl_Scope",
    "buffer_reference_align = 4|buffer_reference_align = 8|buffer_reference) buffer Node4 {|.next|.rest",
    "for (Node|(Node4 at|Node4 f|Link4 at|.to = |Node4(uvec2(|Node4(uint64_t(|) + uint64_t(| table| address",
    "[nonuniformEXT(|) uniform Bank|buffer Bank|} bank4[];|} bank4[3];",
];

#[test]
fn every_operation_comes_up() {
    let combinations =
        ["subgroup", "Inclusive", "Exclusive", "Clustered"].into_iter().flat_map(|form| {
            ["Add", "Mul", "Min", "Max", "And", "Or", "Xor"]
                .map(|operator| format!("{form}{operator}("))
        });
    let texts = TEXTS.iter().flat_map(|line| line.split('|')).map(str::to_owned);
    let mut missing: Vec<_> = texts.chain(combinations).collect();
    for seed in 0..2500 {
        let program = generate(&mut Unstructured::new(&seed_bytes(seed)), Profile::VkCompute);
        let text = program.listing().text;
        missing.retain(|piece| !text.contains(piece));
        if missing.is_empty() {
            return;
        }
    }
    panic!("{missing:?} never came up");
}
