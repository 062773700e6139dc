//! Checks every invariant of the IR, in time linear in its size.
//!
//! The validator trusts no link and shares no code with the edits. It destructures every node in
//! full, so that a new field breaks its build until it is checked.

mod declarations;
mod edges;
mod error;
mod structure;
#[cfg(test)]
mod tests;
mod values;

pub use error::{Site, ValidationError, Violation};

use structure::Structure;

use crate::{BlockId, Function, FunctionId, Shader};

/// Checks the whole shader, and reports the first broken invariant.
///
/// ```
/// let shader = shakedown_ir::parse("shader compute 450  fn @f() { break }")?;
/// assert_eq!(shakedown_ir::validate(&shader).unwrap_err().kind(), "jump-without-loop");
/// # Ok::<(), shakedown_ir::ParseError>(())
/// ```
pub fn validate(shader: &Shader) -> Result<(), ValidationError> {
    check_shader(shader, true)
}

/// Checks what every edit keeps: all but that definitions precede and dominate their uses, and that
/// a `discard` follows what ends the invocation.
pub fn validate_except_dominance(shader: &Shader) -> Result<(), ValidationError> {
    check_shader(shader, false)
}

fn check_shader(shader: &Shader, with_dominance: bool) -> Result<(), ValidationError> {
    let report = |SitedViolation(violation, site), function: Option<&Function>| ValidationError {
        violation,
        site,
        function: function.map(|function| function.name.clone()),
    };
    declarations::check_shader(shader).map_err(|fault| report(fault, None))?;
    for (id, function) in shader.functions.iter() {
        check_function(shader, id, with_dominance)
            .map_err(|fault| report(fault, Some(function)))?;
    }
    Ok(())
}

/// Whether a function's tree and instruction lists can be walked.
pub(crate) fn is_walkable(function: &Function) -> bool {
    Structure::of(function).is_ok()
}

/// The edges that the structure of a function's body calls for, if it can be walked.
pub(crate) fn dictated_edges(function: &Function) -> Option<Vec<(BlockId, BlockId)>> {
    let mut dictated = Vec::new();
    for placed in Structure::of(function).ok()?.blocks.iter().filter(|it| !it.detached) {
        let targets = edges::dictated_successors(function, placed).unwrap_or_default();
        dictated.extend(targets.into_iter().flatten().map(|target| (placed.block, target)));
    }
    Some(dictated)
}

fn check_function(
    shader: &Shader,
    id: FunctionId,
    with_dominance: bool,
) -> Result<(), SitedViolation> {
    let function = &shader.functions[id];
    declarations::check_function(shader, function).at(Site::Function(id))?;
    let structure = Structure::of(function).at(Site::Function(id))?;
    edges::check(function, &structure)?;
    values::check(shader, function, &structure, with_dominance)
}

struct SitedViolation(Violation, Site);

/// Adds the site to an error.
trait Locate<T> {
    fn at(self, site: Site) -> Result<T, SitedViolation>;
}

impl<T, E: Into<Violation>> Locate<T> for Result<T, E> {
    fn at(self, site: Site) -> Result<T, SitedViolation> {
        self.map_err(|error| SitedViolation(error.into(), site))
    }
}

fn ensure(holds: bool, violation: Violation) -> Result<(), Violation> {
    if holds { Ok(()) } else { Err(violation) }
}
