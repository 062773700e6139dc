//! Takes one stage through the back end and the SPIR-V reader, and checks what its module declares.
//!
//! What is expected comes from the typed tree and the reflection, never from the IR that the back
//! end was given. The one exception is which operations are `precise`, of which the tree gives only
//! a lower bound.

mod modes;
mod path;
mod ports;
mod precise;
mod refusal;
mod resources;
mod source;
mod specialized;
mod stand_ins;
#[cfg(test)]
mod tests;

use std::fmt::{Debug, Display};

use shakedown_ir::{Environment, Modes, Shader, Storage, VulkanVersion};
use shakedown_ir_fuzz::oracles::invalid_module;
use shakedown_spirv_read::{self as reader, Module};
use shakedown_verdict::Cause;

use crate::{Failure, Kind, Observer, Step, Verdict};
pub(crate) use source::Source;
use stand_ins::StandIns;

/// What writes modules. Only tests use another than [`shakedown_spirv::emit`].
pub(crate) type Writer<'a> =
    &'a dyn Fn(&Shader, Environment) -> Result<Vec<u32>, shakedown_spirv::Error>;

type Checked = Result<(), Failure>;

/// The stage as its module for `api` reads back, ready to run in its place. There is none if the
/// source has something that `api` cannot express. The `stage` ends as it began.
pub(crate) fn round_trip(
    stage: &mut Shader,
    source: &Source,
    api: Environment,
    writer: Writer,
    observer: &mut dyn Observer,
) -> Result<Option<Shader>, Verdict> {
    observer.step(&Step::Spirv);
    // Only Vulkan takes the later versions of SPIR-V.
    let api = if stage.vulkan > VulkanVersion::V1_0 { Environment::Vulkan } else { api };
    let (written, stand_ins) = StandIns::write(stage, api, writer);
    let words = match written {
        Ok(words) => words,
        Err(error) => return refusal::check(&error, source).map(|()| None),
    };
    observer.step(&Step::ReadSpirv);
    let Module { mut shader, declarations } = reader::read(&words, api).map_err(unread)?;
    same("execution model", "main", source.stage(), shader.stage)?;
    modes::check(&declarations, &shader, source, api)?;
    precise::check(&declarations, stage, source)?;
    specialized::check(&declarations, source)?;
    ports::check(&declarations, source)?;
    resources::check(&declarations, source, api)?;
    if !source.specializations.is_empty() {
        shader = reader::read_specialized(&words, &source.specializations).map_err(unread)?.shader;
    }
    stand_ins.restore(&mut shader);
    take_conventions(&mut shader, stage, api);
    Ok(Some(shader))
}

fn unread(error: reader::Error) -> Verdict {
    match error.cause {
        reader::Cause::Invalid(rule) => invalid_module(rule, &error, &Step::Spirv).into(),
        reader::Cause::Unsupported(_) => Verdict::Inconclusive(error.to_string()),
    }
}

/// Gives what was read back the state that a script relies on, and that a module cannot hold.
fn take_conventions(read: &mut Shader, original: &Shader, api: Environment) {
    (read.version, read.environment) = (original.version, original.environment);
    let is_foreign = api != original.environment;
    if is_foreign {
        let is_upper = original.layout.modes.contains(Modes::ORIGIN_UPPER_LEFT);
        read.layout.modes.set(Modes::ORIGIN_UPPER_LEFT, is_upper);
    }
    for id in read.globals.handles().collect::<Vec<_>>() {
        let global = &mut read.globals[id];
        if !matches!(global.storage, Storage::Uniform | Storage::BufferBlock) {
            continue;
        }
        let mut originals = original.globals.iter().map(|(_, it)| it);
        let Some(namesake) = originals.find(|it| !it.name.is_empty() && it.name == global.name)
        else {
            continue;
        };
        // With no binding in the source, all elements of an array start at 0.
        global.decorations.binding = namesake.decorations.binding.and(global.decorations.binding);
        // A script gives a sampler or an image its unit through its location.
        if is_foreign {
            global.decorations.location = namesake.decorations.location;
        }
    }
}

/// The `aspect` is the failure's cause, so it holds nothing that is particular to the case.
fn difference(aspect: impl Display, name: &str, complaint: impl Display) -> Failure {
    Failure::new(Kind::WrongCode, &Step::Spirv, format!("the {aspect} of `{name}` {complaint}"))
        .with_cause(Cause::verbatim(aspect.to_string()))
}

fn same<T: PartialEq + Debug>(aspect: &str, name: &str, wanted: T, found: T) -> Checked {
    if wanted == found {
        return Ok(());
    }
    Err(difference(aspect, name, format_args!("is {found:?}, and should be {wanted:?}")))
}

/// Compares decorations or execution modes with their literals, in any order.
fn same_sets<K: PartialEq + Debug, V: PartialEq + Debug>(
    noun: &str,
    name: &str,
    wanted: &[(K, V)],
    found: &[(K, V)],
) -> Checked {
    let failure =
        |key: &K, complaint: &str| Err(difference(format!("{noun} {key:?}"), name, complaint));
    for (key, value) in wanted {
        match found.iter().find(|it| it.0 == *key) {
            Some((_, other)) if other == value => {}
            Some((_, other)) => {
                return failure(key, &format!("is {other:?}, and should be {value:?}"));
            }
            None => return failure(key, "is missing"),
        }
    }
    let surplus = found.iter().find(|(key, _)| wanted.iter().all(|it| it.0 != *key));
    surplus.map_or(Ok(()), |(key, _)| failure(key, "has no cause in the source"))
}

/// The letters and digits of a name, in lower case. GLSL and SPIR-V mostly agree on those.
fn letters(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(u8::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase())
}
