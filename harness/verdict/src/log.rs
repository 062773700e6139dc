//! The answer of a compiler, a linker or a validator that refuses its input.

use std::ops::Deref;

/// What it printed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Log(pub String);

impl Deref for Log {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}
