//! The call graph of a shader.

use rustc_hash::FxHashMap;

use crate::{FunctionId, Shader};

/// A function that calls itself, directly or through others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recursion(pub FunctionId);

enum Visit {
    Enter(FunctionId),
    Leave(FunctionId),
}

impl Shader {
    /// `roots` and all that they call, each function after its callees. The cost follows the size
    /// of those functions, not of the shader.
    pub fn callees_first(
        &self,
        roots: impl IntoIterator<Item = FunctionId>,
    ) -> Result<Vec<FunctionId>, Recursion> {
        let mut order = Vec::new();
        let mut finished = FxHashMap::default();
        let mut pending: Vec<_> = roots.into_iter().map(Visit::Enter).collect();
        pending.reverse();
        while let Some(visit) = pending.pop() {
            match visit {
                Visit::Leave(id) => {
                    finished.insert(id, true);
                    order.push(id);
                }
                Visit::Enter(id) => match finished.get(&id) {
                    Some(true) => {}
                    Some(false) => return Err(Recursion(id)),
                    None => {
                        finished.insert(id, false);
                        pending.push(Visit::Leave(id));
                        pending.extend(self.functions[id].callees().map(Visit::Enter));
                    }
                },
            }
        }
        Ok(order)
    }
}
