//! Checks copies of functions and shaders, inside a shader and across shaders.

use shakedown_ir::{
    BodyRemap, CloneError, Cloner, Cursor, Editor, FunctionId, Remap, Shader, Type, clone_shader,
};

use super::Rule::{Equivalence, Freshness, Isolation};
use super::side_by_side::{Side, SideBySide, check_table};
use super::{Checked, Run, check_ownership};

pub(super) fn defined(shader: &Shader) -> Vec<FunctionId> {
    shader.functions.iter().filter(|(_, function)| function.defined).map(|(id, _)| id).collect()
}

/// Deletes a function's body through the editor, which follows every link that it has.
pub(super) fn empty(shader: &mut Shader, id: FunctionId) -> Checked {
    let body = shader.functions[id].body();
    let deleted = Editor::new(shader, id).delete(Cursor::Start(body.first), Cursor::End(body.last));
    deleted.map_err(|error| Isolation.broken(error))
}

/// Edits every part of a shader, and drops it.
fn destroy(mut shader: Shader) -> Checked {
    defined(&shader).into_iter().try_for_each(|id| empty(&mut shader, id))?;
    for id in shader.globals.handles().collect::<Vec<_>>() {
        let global = &mut shader.globals[id];
        global.name.clear();
        global.initializer = Some(shader.constants.poison(global.ty));
    }
    Ok(())
}

/// Copies each function inside its shader. The copy takes its place, and the source is deleted.
pub(super) fn functions(
    shader: &mut Shader,
    text: &str,
    run: Run,
    clone: impl Fn(&mut Shader, FunctionId) -> Result<(FunctionId, BodyRemap), CloneError>,
) -> Checked {
    let sources = defined(shader).into_iter();
    let copies: Vec<_> = sources.map(|id| Ok((id, clone(shader, id)?))).collect::<Checked<_>>()?;
    check_ownership(shader)?;
    for (id, (copy, body)) in &copies {
        let [source, copy] = [id, copy].map(|&id| Side::body(shader, &shader.functions[id]));
        SideBySide { source, copy, body, substitutes: 0, across: None }.check_function()?;
    }
    Equivalence.valid(shader)?;
    for (id, (copy, _)) in copies {
        empty(shader, id)?;
        shader.functions[id] = shader.functions.remove(copy).expect("it was indexed above");
    }
    Isolation.reads_as(shader, text, "a copy differs once its source is deleted")?;
    Isolation.runs(shader, run)
}

/// Imports everything, last first, into a shader that has types, constants and files of its own. So a
/// handle that is not translated is in range, and names something else.
pub(super) fn imports(source: &Shader, text: &str) -> Checked {
    let mut target = source.empty_like();
    for length in 1..4 {
        let decoy = target.types.array(Type::BOOL, Some(length));
        target.constants.poison(decoy);
        let number = target.constants.uint(length);
        target.spec_constant(number);
        target.file(&format!("decoy {length}"));
    }
    let mut remap = Remap::default();
    let mut cloner = Cloner::new(source, &mut target, &mut remap);
    source.globals.handles().rev().try_for_each(|id| cloner.global(id).map(drop))?;
    source.functions.handles().rev().try_for_each(|id| cloner.import_function(id).map(drop))?;
    target.layout = cloner.layout()?;
    check_across(source, &target, &remap)?;
    Equivalence.valid(&target)?;
    destroy(target)?;
    Isolation.reads_as(source, text, "editing a copy changed its source")
}

/// Makes two copies of a shader. One is edited and dropped; the other takes the place of the
/// source, which is edited and dropped.
pub(super) fn shader(
    shader: &mut Shader,
    text: &str,
    run: Run,
    clone: impl Fn(&Shader) -> Result<(Shader, Remap), CloneError>,
) -> Checked {
    let (copy, remap) = clone(shader)?;
    check_across(shader, &copy, &remap)?;
    Equivalence.reads_as(&copy, text, "the copy prints differently")?;
    Equivalence.runs(&copy, run)?;
    destroy(clone(shader)?.0)?;
    Isolation.reads_as(shader, text, "editing a copy changed its source")?;
    destroy(std::mem::replace(shader, copy))?;
    Isolation.reads_as(shader, text, "editing the source changed its copy")?;
    Isolation.runs(shader, run)
}

fn check_across(source: &Shader, copy: &Shader, remap: &Remap) -> Checked {
    check_ownership(copy)?;
    check_table(&source.globals, &copy.globals, &remap.globals)?;
    check_table(&source.functions, &copy.functions, &remap.functions)?;
    let shares_constants =
        copy.constants.arena().handles().any(|id| source.constants.arena().contains(id));
    Freshness
        .require(!shares_constants, "the copy's constants have the owner tag of its source")?;
    for (old, &new) in remap.functions.pairs() {
        if !source.functions[old].defined {
            continue;
        }
        let body = remap.bodies.get(old).ok_or_else(|| Freshness.broken("a body has no remap"))?;
        let (source, copy) =
            (Side::body(source, &source.functions[old]), Side::body(copy, &copy.functions[new]));
        SideBySide { source, copy, body, substitutes: 0, across: Some(remap) }.check_function()?;
    }
    Ok(())
}

/// A clone of a valid shader that owns its handles and prints the same.
pub fn checked_clone(shader: &Shader) -> Checked<Shader> {
    let (copy, _) = clone_shader(shader)?;
    check_ownership(&copy)?;
    Equivalence.reads_as(&copy, &shader.to_string(), "the copy prints differently")?;
    Ok(copy)
}
