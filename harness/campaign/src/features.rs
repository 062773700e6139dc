//! What a case is made of, in words that leave out its accidents, and when two reduced cases are
//! alike enough to show one bug.

mod extract;
mod pipeline;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

/// What the typed tree has no trace of: a piece of text, and its feature.
const PREPROCESSING: [(&str, &str); 7] = [
    ("#define", "#define"),
    ("#undef", "#undef"),
    ("#if", "#if"),
    ("#line", "#line"),
    ("##", "##"),
    ("__LINE__", "__LINE__"),
    ("\\\n", "line continuation"),
];
/// What almost any way of observing a bug brings along.
const GLUE: &[&str] = &[
    "add",
    "array",
    "bitwise",
    "break",
    "comparison",
    "constant call",
    "conversion",
    "do-while",
    "fall-through",
    "flat",
    "float",
    "fragment shader",
    "global",
    "if",
    "logical",
    "multiply",
    "prefix operator",
    "run-time array",
    "swizzle",
    "uint",
    "uniform",
    "uniform block",
    "vector",
    "vector index",
    "vertex shader",
];
/// What does not survive reduction unless the bug is about it. Builtin functions are such too.
const TELLING: &[&str] = &[
    "##",
    "#line",
    "__LINE__",
    "buffer reference",
    "centroid",
    "component",
    "continue in switch",
    "discard in loop",
    "explicit offset",
    "index of constructor",
    "index of swizzle",
    "invariant",
    "noperspective",
    "row_major",
    "sample",
    "scalar layout",
    "specialization constant",
    "swap",
    "swizzle of scalar",
    "uniform initializer",
];
/// The builtins that generated programs use to stay defined and to store their results.
const ORDINARY_BUILTINS: &[&str] = &[
    "abs()",
    "all()",
    "any()",
    "clamp()",
    "floatBitsToUint()",
    "fract()",
    "max()",
    "min()",
    "mix()",
];

const GLUE_WEIGHT: u32 = 1;
const ORDINARY_WEIGHT: u32 = 3;
const TELLING_WEIGHT: u32 = 12;
/// Features that weigh this much without the glue say enough.
const ENOUGH_WEIGHT: u32 = 2 * ORDINARY_WEIGHT;
/// Two sets are alike if what they share is this many hundredths of the weight of their union.
const ALIKE_PERCENT: u32 = 60;

/// The constructs of a case. Their names are stored in campaign folders and in baselines.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Features(BTreeSet<String>);

fn weight(name: &str) -> u32 {
    if GLUE.contains(&name) {
        GLUE_WEIGHT
    } else if TELLING.contains(&name) || name.ends_with("()") && !ORDINARY_BUILTINS.contains(&name)
    {
        TELLING_WEIGHT
    } else {
        ORDINARY_WEIGHT
    }
}

fn total<'a>(names: impl Iterator<Item = &'a String>) -> u32 {
    names.map(|name| weight(name)).sum()
}

impl Features {
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    fn notable(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter(|name| weight(name) > GLUE_WEIGHT)
    }

    /// Those by which a reduced case is bucketed: glue counts only where there is little else.
    /// The code around a macro is never simplified, so beside one no code counts at all.
    pub(crate) fn essence(&self) -> Self {
        let is_textual = |name: &&String| PREPROCESSING.iter().any(|(_, it)| it == name);
        if self.0.iter().any(|name| is_textual(&name)) {
            return Self(self.0.iter().filter(is_textual).cloned().collect());
        }
        if total(self.notable()) < ENOUGH_WEIGHT {
            return self.clone();
        }
        Self(self.notable().cloned().collect())
    }

    /// How alike two essences are, in hundredths; `None` if too little for one bucket.
    pub(crate) fn likeness(&self, other: &Self) -> Option<u32> {
        let (shared, all) = (total(self.0.intersection(&other.0)), total(self.0.union(&other.0)));
        Some((100 * shared).checked_div(all).unwrap_or(100)).filter(|&it| it >= ALIKE_PERCENT)
    }

    /// Whether a case with these features has all that the bug of `bucket` needs.
    pub(crate) fn may_show(&self, bucket: &Self) -> bool {
        match bucket.notable().next() {
            Some(_) => bucket.notable().all(|name| self.0.contains(name)),
            None => self.0.is_superset(&bucket.0),
        }
    }

    /// Whether a partly reduced case has nothing left that could take it to another bucket.
    pub(crate) fn has_come_down_to(&self, bucket: &Self) -> bool {
        self.essence() == *bucket
    }

    /// The words of the one that says most.
    pub(crate) fn headline(&self) -> Option<&str> {
        let named = self.0.iter().rev().filter(|name| name.contains(char::is_alphabetic));
        let name = named.max_by_key(|name| weight(name))?;
        Some(name.trim_matches(|character: char| !character.is_alphanumeric()))
    }
}

impl fmt::Display for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("no features");
        }
        f.write_str(&Vec::from_iter(self.names()).join(", "))
    }
}

#[cfg(test)]
impl From<&str> for Features {
    fn from(list: &str) -> Self {
        Self(list.split(", ").map(str::to_owned).collect())
    }
}
