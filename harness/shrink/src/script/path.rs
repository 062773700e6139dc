//! The names that OpenGL gives to parts of variables, such as `s.a[2].b`.

/// How a path changes with the declarations that it goes through.
#[derive(Clone, Debug)]
pub(crate) enum Rule {
    /// The array of this name has become one of its elements.
    Element { array: String, index: u32 },
    /// The member or block of this name no longer takes a step of its own.
    Skip(String),
    /// Pairs of an old and a new name.
    Rename(Vec<(String, String)>),
}

/// Each name of a path, with the indices after it: `("a", "[2]")`.
pub(crate) fn parts(path: &str) -> impl Iterator<Item = (&str, &str)> {
    path.split('.').map(|part| part.split_at(part.find('[').unwrap_or(part.len())))
}

/// `None` if the path leads to something that is gone.
pub(crate) fn rewrite(path: &str, rules: &[Rule]) -> Option<String> {
    let mut rewritten = String::new();
    for (mut name, mut indices) in parts(path) {
        for rule in rules {
            match rule {
                Rule::Element { array, index } if array == name && !indices.is_empty() => {
                    indices = indices.strip_prefix(&format!("[{index}]"))?;
                }
                Rule::Skip(skipped) if skipped == name && path.contains('.') => name = "",
                Rule::Rename(pairs) => {
                    name = pairs.iter().find(|pair| pair.0 == name).map_or(name, |pair| &pair.1);
                }
                Rule::Element { .. } | Rule::Skip(_) => {}
            }
        }
        let dot = if rewritten.is_empty() || name.is_empty() { "" } else { "." };
        rewritten.extend([dot, name, indices]);
    }
    Some(rewritten)
}
