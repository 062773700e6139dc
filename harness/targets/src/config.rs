//! Reads `shakedown.toml`.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::Target;

const FILE: &str = "shakedown.toml";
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    kind: String,
    #[serde(default)]
    env: BTreeMap<String, String>,
    limit_memory: Option<bool>,
}

/// The targets of the file in the current folder, if there is one.
pub(crate) fn read() -> Result<Vec<Target>> {
    match shakedown_cases::read_text(Path::new(FILE)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        text => text.map_err(Into::into).and_then(|text| parse(&text)),
    }
    .map_err(|error| anyhow::anyhow!("{FILE}: {error:#}"))
}

fn parse(text: &str) -> Result<Vec<Target>> {
    let Versioned { format_version } = toml::from_str(text)?;
    ensure!(
        format_version == FORMAT_VERSION,
        "it has format {format_version}, but this Shakedown reads format {FORMAT_VERSION}"
    );
    let Config { targets, .. } = toml::from_str(text)?;
    let define =
        |(name, entry): (String, Entry)| define(&name, entry).context(format!("target `{name}`"));
    targets.into_iter().map(define).collect()
}

fn define(name: &str, entry: Entry) -> Result<Target> {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_.".contains(it);
    ensure!(
        (1..=64).contains(&name.len()) && name.chars().all(is_plain),
        "a name has up to 64 letters, digits, `-`, `_` and `.`"
    );
    ensure!(Target::built_in().all(|it| it.name != name), "a built-in target has this name");
    let kinds = || Target::built_in().filter(|it| it.own().is_none());
    let mut target = kinds().find(|it| it.name == entry.kind).with_context(|| {
        let names: Vec<_> = kinds().map(|it| it.name).collect();
        format!("`kind` must be one of {}", names.join(", "))
    })?;
    target.name = name.to_owned();
    target.environment.extend(entry.env);
    target.limits_memory = entry.limit_memory.unwrap_or(true);
    Ok(target)
}
