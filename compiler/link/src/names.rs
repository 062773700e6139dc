//! Flattens variables to the names by which OpenGL lists their parts.

use shakedown_ir::{Aggregate, Type, Types};
use smallvec::{SmallVec, smallvec};

use crate::LinkError;
use crate::declaration::{as_array, members};

/// The most memory that one program's entries may take. A few lines of nested structs can
/// declare billions.
const MAX_BYTES: usize = 32 << 20;
/// What an entry takes beyond its name.
const ENTRY_BYTES: usize = 96;

/// Flattens the variables of one program.
#[derive(Default)]
pub(crate) struct Names {
    bytes: usize,
}

/// A variable, or a part of one.
pub(crate) trait Part: Copy {
    fn ty(self) -> Type;
}

impl Part for Type {
    fn ty(self) -> Type {
        self
    }
}

impl Part for shakedown_ir::Field {
    fn ty(self) -> Type {
        self.ty
    }
}

impl Names {
    /// The parts of `whole` that are not arrays or structs, or are arrays of such, each with its name.
    /// The name of `whole` comes in pieces.
    /// `part` gives an aggregate's parts by index, until it gives `None`.
    pub(crate) fn flatten<P: Part>(
        &mut self,
        types: &Types,
        variable: &[&str],
        whole: P,
        part: impl Fn(P, u32) -> Option<P>,
    ) -> Result<SmallVec<[(String, P); 1]>, LinkError> {
        let (mut entries, mut name) = (SmallVec::new(), variable.concat());
        // A part, the index of the next of its own parts, and the length of its name.
        let mut pending: SmallVec<[_; 4]> = smallvec![(whole, 0, name.len())];
        while let Some((current, index, length)) = pending.pop() {
            name.truncate(length);
            let element = as_array(types, current.ty()).map(|(element, _)| element);
            if has_parts(types, element.unwrap_or(current.ty())) {
                if let Some(inner) = part(current, index) {
                    name.push_str(&match element {
                        Some(_) => format!("[{index}]"),
                        None => format!(".{}", members(types, current.ty())[index as usize].name),
                    });
                    pending.extend([(current, index + 1, length), (inner, 0, name.len())]);
                }
                continue;
            }
            if element.is_some() {
                name.push_str("[0]");
            }
            self.bytes += name.len() + ENTRY_BYTES;
            if self.bytes > MAX_BYTES {
                return Err(LinkError::TooManyNames(variable.concat()));
            }
            entries.push((
                if pending.is_empty() { std::mem::take(&mut name) } else { name.clone() },
                current,
            ));
        }
        Ok(entries)
    }
}

fn has_parts(types: &Types, ty: Type) -> bool {
    as_array(types, ty).is_some() || matches!(types.aggregate(ty), Some(Aggregate::Struct { .. }))
}

/// The element of the entry `name` that `query` means: `a` and `a[2]` are both in `a[0]`.
pub(crate) fn element_named(query: &str, name: &str, array_length: Option<u32>) -> Option<u32> {
    let Some(length) = array_length else { return (query == name).then_some(0) };
    match query.strip_prefix(name.strip_suffix("[0]")?)? {
        "" => Some(0),
        rest => rest.strip_prefix('[')?.strip_suffix(']')?.parse().ok().filter(|&at| at < length),
    }
}
