//! Counts how often the named rules of a pass fired.

/// How often each rule of one pass fired, by its index in [`Pass::rules`](crate::Pass::rules).
#[derive(Clone, Debug, Default)]
pub struct Fired {
    counts: Vec<u64>,
}

impl Fired {
    /// Notes that a rule has changed the shader.
    pub fn rule(&mut self, rule: impl Into<usize>) {
        let index = rule.into();
        if index >= self.counts.len() {
            self.counts.resize(index + 1, 0);
        }
        self.counts[index] += 1;
    }

    /// How often the rule at `index` fired.
    pub fn count(&self, index: usize) -> u64 {
        self.counts.get(index).copied().unwrap_or(0)
    }
}

/// Declares a pass's `enum Rule`, and `RULES` with their names in the same order.
macro_rules! rules {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        enum Rule {
            $($(#[$doc])* $variant,)+
        }

        impl From<Rule> for usize {
            fn from(rule: Rule) -> Self {
                rule as Self
            }
        }

        pub(crate) const RULES: &[&str] = &[$($name),+];
    };
}
pub(crate) use rules;
