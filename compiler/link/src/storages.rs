//! The rules for payloads, shader records and `shared` blocks, which hold for a stage as a whole.

use rustc_hash::FxHashMap;
use shakedown_ir::{Environment, Global, Storage};

use crate::LinkError;
use crate::declaration::public_name;
use crate::merge::Merged;

/// What a stage has at most one of, and whether one that no code names counts.
const SINGLE: [(Storage, &str, bool); 5] = [
    (Storage::ShaderRecord, "`shaderRecordEXT` block", true),
    (Storage::TaskPayload, "`taskPayloadSharedEXT` variable", true),
    (Storage::IncomingRayPayload, "`rayPayloadInEXT` variable in use", false),
    (Storage::IncomingCallableData, "`callableDataInEXT` variable in use", false),
    (Storage::HitAttribute, "`hitAttributeEXT` variable in use", false),
];

pub(crate) fn check(Merged { shader, active }: &Merged) -> Result<(), LinkError> {
    if shader.environment != Environment::Vulkan {
        return Ok(());
    }
    let stored_in = |storage| shader.globals.iter().filter(move |(_, it)| it.storage == storage);
    let name = |global: &Global| public_name(global).to_owned();
    for (storage, what, unused_counts) in SINGLE {
        let mut counted = stored_in(storage).filter(|(id, _)| unused_counts || active.contains(id));
        if let (Some((_, first)), Some((_, second))) = (counted.next(), counted.next()) {
            return Err(LinkError::Several { what, first: name(first), second: name(second) });
        }
    }
    for storage in [Storage::RayPayload, Storage::CallableData] {
        let mut holders = FxHashMap::default();
        for (_, global) in stored_in(storage) {
            if let Some(other) =
                global.decorations.location.and_then(|it| holders.insert(it, global))
            {
                return Err(LinkError::Overlap(name(global), name(other), "a location"));
            }
        }
    }
    let shared = |is_block| stored_in(Storage::Shared).find(|it| it.1.block.is_some() == is_block);
    match shared(true).zip(shared(false)) {
        Some(((_, block), (_, plain))) => {
            Err(LinkError::SharedOutsideBlock(name(block), name(plain)))
        }
        None => Ok(()),
    }
}
