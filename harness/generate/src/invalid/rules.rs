//! Reads the tables in `rules.txt` and `vulkan.txt`.

use std::sync::LazyLock;

/// Where a line of a rule goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Version,
    Top,
    Global,
    Local,
    Value,
    Anywhere,
}

const PLACES: [(&str, Place); 6] = [
    ("version", Place::Version),
    ("top", Place::Top),
    ("global", Place::Global),
    ("local", Place::Local),
    ("value", Place::Value),
    ("anywhere", Place::Anywhere),
];

pub(super) struct Rule {
    pub(super) name: &'static str,
    pub(super) is_for_vulkan: bool,
    flags: Vec<&'static str>,
    pub(super) lines: Vec<(Place, &'static str)>,
}

impl Rule {
    pub(super) fn holds_in(&self, is_es: bool) -> bool {
        !self.flags.contains(&if is_es { "desktop" } else { "es" })
    }

    /// Whether it is still broken inside a statement of this kind.
    pub(super) fn may_be_in(&self, enclosure: Enclosure) -> bool {
        match enclosure {
            Enclosure::Loop => !self.flags.contains(&"no-loop"),
            Enclosure::Switch => !self.flags.contains(&"no-switch"),
            Enclosure::Other => true,
        }
    }
}

/// A kind of statement that holds others.
#[derive(Clone, Copy)]
pub(super) enum Enclosure {
    Loop,
    Switch,
    Other,
}

#[derive(Default)]
pub(super) struct Table {
    /// Each with the words that it may stand for.
    pub(super) symbols: Vec<(&'static str, Vec<&'static str>)>,
    pub(super) rules: Vec<Rule>,
}

impl Table {
    fn read(&mut self, text: &'static str, is_for_vulkan: bool) {
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            let mut words = line.split_whitespace();
            let Some(first) = words.next() else { continue };
            if line.starts_with('$') {
                self.symbols.push((first, words.collect()));
            } else if line.starts_with(' ') {
                let (_, place) =
                    PLACES.into_iter().find(|it| it.0 == first).expect("a known place");
                let text = line.trim_start()[first.len()..].trim_start();
                self.rules.last_mut().expect("a rule comes first").lines.push((place, text));
            } else {
                let (flags, lines) = (words.collect(), Vec::new());
                self.rules.push(Rule { name: first, is_for_vulkan, flags, lines });
            }
        }
    }
}

pub(super) static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    table.read(include_str!("rules.txt"), false);
    table.read(include_str!("vulkan.txt"), true);
    table
});
