//! The form in which two trees are compared: S-expressions, one for each global declaration.

/// `(label first second)`
pub(crate) fn node(label: &str, children: impl IntoIterator<Item = String>) -> String {
    let children: String = children.into_iter().flat_map(|child| [" ".to_owned(), child]).collect();
    format!("({label}{children})")
}

/// A child that may be left out, without moving those after it.
pub(crate) fn optional(child: Option<String>) -> String {
    child.unwrap_or_else(|| "()".to_owned())
}

/// A builtin type, from its keyword or from the name of its variant in `glsl`: `mat2x3` or `Mat23`.
pub(crate) fn builtin_type(name: &str) -> String {
    node("builtin", [name.to_lowercase().replace(['x', '_'], "")])
}

/// A number, with its type.
pub(crate) fn number<T: std::fmt::Debug>(value: T) -> String {
    node(std::any::type_name::<T>(), [format!("{value:?}")])
}

/// `base[a][b]`, as an element, a type or a declarator.
pub(crate) fn indexed(base: String, indices: impl IntoIterator<Item = Option<String>>) -> String {
    indices.into_iter().fold(base, |base, index| node("[]", [base, optional(index)]))
}

/// A call of a function, a method or a constructor.
pub(crate) fn call(callee: String, arguments: impl IntoIterator<Item = String>) -> String {
    node("call", [callee, node("arguments", arguments)])
}
