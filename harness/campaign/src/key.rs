//! What tells one bucket from another.

use std::ops::Not;

use serde::{Deserialize, Serialize};
use shakedown_oracles::{Failure, Kind};

use crate::Features;

/// The steps that use Shakedown's front end, which finding a case's features needs too.
const FRONT_END_STEPS: [&str; 3] = ["generate", "repair", "check"];
/// The last words of a crash that many bugs share.
const EMPTY_WORDS: [&str; 7] = [
    "no message",
    "Segmentation fault",
    "stack overflow",
    "stack smashing",
    "corrupt",
    "free()",
    "malloc()",
];

/// The identity of a bucket, which is also how a baseline lists it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Key {
    pub target: String,
    pub signature: String,
    /// Those of the reduced case, if the signature says too little and a case has been reduced.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub features: Option<Features>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub flaky: bool,
}

/// Whether many bugs could have the signature of `failure`.
pub(crate) fn needs_features(failure: &Failure) -> bool {
    let cause = &failure.cause;
    let says_little = match failure.kind {
        Kind::WrongCode | Kind::Timeout => true,
        // Shakedown's own checks of linking have steps that say more.
        Kind::WrongLink => !failure.step.starts_with("link-"),
        Kind::Crash => {
            cause.starts_with("signal:") || EMPTY_WORDS.iter().any(|words| cause.contains(words))
        }
        _ => false,
    };
    says_little && !FRONT_END_STEPS.contains(&failure.step.as_str())
}

impl Key {
    /// That of all repeatable failures with this signature.
    pub(crate) fn of(target: &str, failure: &Failure) -> Self {
        let (target, signature) = (target.to_owned(), failure.signature());
        Self { target, signature, features: None, flaky: false }
    }

    pub(crate) fn has_signature_of(&self, other: &Self) -> bool {
        self.target == other.target && self.signature == other.signature
    }

    /// The features of each of `keys` that has this target and signature.
    pub(crate) fn features_among<'a>(
        &'a self,
        keys: &'a [Self],
    ) -> impl Iterator<Item = &'a Features> {
        keys.iter().filter(|it| it.has_signature_of(self)).filter_map(|it| it.features.as_ref())
    }

    /// That of the bucket among `keys` whose features are most like its own, or else itself.
    pub(crate) fn nearest_among(self, keys: &[Self]) -> Self {
        let rate = |it: &Features| Some((it.likeness(self.features.as_ref()?)?, it.clone()));
        let nearest = self.features_among(keys).filter_map(rate).max();
        Self { features: nearest.map(|(_, features)| features).or(self.features), ..self }
    }

    /// The name of its folder: readable, and unique through a hash.
    pub(crate) fn folder_name(&self) -> String {
        let (mut name, mut hashed) = (self.target.clone(), self.signature.clone());
        let place = self.signature.split(": ").next().unwrap_or_default();
        name += &format!("-{}", place.replacen(" in ", "-", 1));
        if let Some(features) = &self.features {
            name += &format!("-{}", features.headline().unwrap_or("plain"));
            hashed += &format!("\n{features}");
        }
        let hash = shakedown_output::stable_hash(hashed.as_bytes());
        let mark = if self.flaky { "-flaky" } else { "" };
        format!("{name}-{hash:08x}{mark}").replace(|it: char| !it.is_ascii_alphanumeric(), "-")
    }
}
