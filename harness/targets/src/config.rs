//! Reads `shakedown.toml`.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::kind::TargetKind;
use crate::kinds::ChainStep;
use crate::{Target, kinds};

pub(crate) const FILE: &str = "shakedown.toml";
const FORMAT_VERSION: u32 = 1;

#[derive(Deserialize)]
struct Versioned {
    format_version: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Config {
    #[serde(rename = "format_version")]
    _format_version: u32,
    #[serde(default)]
    targets: BTreeMap<String, Entry>,
}

/// States each key once. `#[serde(flatten)]` would cost the errors their lines and their list of keys.
macro_rules! entry {
    ($($(#[$doc:meta])* $key:ident: $type:ty,)*) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Entry {
            kind: String,
            #[serde(default)]
            env: BTreeMap<String, String>,
            limit_memory: Option<bool>,
            device: Option<Device>,
            $($key: Option<$type>,)*
        }

        /// The keys of an entry that only some kinds take.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        pub(crate) struct Keys {
            $($(#[$doc])* #[serde(skip_serializing_if = "Option::is_none")] pub(crate) $key: Option<$type>,)*
        }

        impl Keys {
            fn of(entry: &Entry) -> Self {
                Self { $($key: entry.$key.clone(),)* }
            }

            fn given(&self) -> impl Iterator<Item = &'static str> {
                [$(self.$key.is_some().then_some(stringify!($key)),)*].into_iter().flatten()
            }
        }
    };
}

entry! {
    /// Takes the place of the kind's usual program.
    program: String,
    /// Takes the place of `spirv-val`.
    validator: String,
    version: Vec<String>,
    check: Vec<String>,
    link: Vec<String>,
    spirv: Vec<String>,
    unsupported: Vec<String>,
    steps: Vec<ChainStep>,
    /// Pipelines are created, and never run.
    compile_only: bool,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a device's number, or a part of its name")]
enum Device {
    Number(u32),
    Name(String),
}

/// The targets of the file in the current folder, if there is one.
pub(crate) fn read() -> Result<Vec<Target>> {
    match shakedown_test_files::read_text(Path::new(FILE)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        text => text.map_err(Into::into).and_then(|text| parse(&text)),
    }
    .map_err(|error| anyhow!("{FILE}: {error:#}"))
}

/// Whether that file has an entry of this name, be it right or wrong.
pub(crate) fn has_entry(name: &str) -> bool {
    let text = shakedown_test_files::read_text(Path::new(FILE)).unwrap_or_default();
    let table: toml::Table = toml::from_str(&text).unwrap_or_default();
    table.get("targets").is_some_and(|targets| targets.get(name).is_some())
}

/// Reads a file whose `format_version` must be `known`. That is checked first, since the keys of
/// another format would only give a puzzling error.
pub fn read_toml<T: DeserializeOwned>(text: &str, known: u32) -> Result<T> {
    let Versioned { format_version } = toml::from_str(text)?;
    ensure!(
        format_version == known,
        "it has format {format_version}, but this Shakedown reads format {known}"
    );
    Ok(toml::from_str(text)?)
}

fn parse(text: &str) -> Result<Vec<Target>> {
    let Config { targets, .. } = read_toml(text, FORMAT_VERSION)?;
    let define =
        |(name, entry): (String, Entry)| define(&name, entry).context(format!("target `{name}`"));
    targets.into_iter().map(define).collect()
}

/// That of a target or a step, which goes into the names of folders.
pub(crate) fn check_name(name: &str) -> Result<()> {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_.".contains(it);
    ensure!(
        (1..=64).contains(&name.len()) && name.chars().all(is_plain),
        "a name has up to 64 letters, digits, `-`, `_` and `.`"
    );
    Ok(())
}

fn define(name: &str, entry: Entry) -> Result<Target> {
    check_name(name)?;
    let is_ours = kinds::ALL.iter().any(|kind| !kind.is_third_party() && kind.name() == name);
    ensure!(!is_ours, "a target of Shakedown's own has this name");
    let kind = find_kind(&entry.kind)?;
    let mut target =
        Target { name: name.to_owned(), keys: Keys::of(&entry), ..Target::of_kind(kind) };
    target.limits_memory = entry.limit_memory.unwrap_or(true);
    for (variable, value) in entry.env {
        let is_valid =
            !variable.is_empty() && !variable.contains(['=', '\0']) && !value.contains('\0');
        ensure!(is_valid, "`{}` cannot be set in an environment", variable.escape_debug());
        target.environment.insert(variable, value);
    }
    kind.check_keys(&target.keys)?;
    target = match entry.device {
        Some(Device::Number(number)) => target.with_device(&number.to_string())?,
        Some(Device::Name(part)) => target.with_device(&part)?,
        None => target,
    };
    let surplus = target.keys.given().find(|key| !kind.keys().contains(key));
    match surplus {
        Some(key) => bail!("the kind `{}` takes no `{key}`", kind.name()),
        None => Ok(target),
    }
}

fn find_kind(name: &str) -> Result<&'static dyn TargetKind> {
    let kinds = || kinds::ALL.iter().copied().filter(|kind| kind.is_third_party());
    let names = Vec::from_iter(kinds().map(TargetKind::name)).join(", ");
    kinds().find(|kind| kind.name() == name).ok_or(anyhow!("`kind` must be one of {names}"))
}
