//! Finds the declarations that a link error is about. The linker knows only their names.

use shakedown_link::{LinkError, Refusal, Subject};
use shakedown_syntax::{Span, Symbol};
use shakedown_typed_tree::{Field, Storage, Unit, Variable};

use crate::Object;

/// Of a name that many objects declare, no more declarations are shown.
const MOST_PER_NAME: usize = 4;

/// The object and the span of each declaration, in the order of the message.
pub(crate) fn of<'a>(refusal: &Refusal, objects: &[&'a Object]) -> Vec<(&'a Object, Span)> {
    let mut places = Vec::new();
    for subject in refusal.subjects() {
        let in_stage = |(_, object): &(usize, &&Object)| {
            subject.stage.is_none_or(|stage| stage == object.unit.stage.into())
        };
        let found = objects.iter().enumerate().filter(in_stage).flat_map(|(index, object)| {
            let spans = declarations(&object.unit, subject, &refusal.error);
            spans.into_iter().map(move |span| (index, span))
        });
        for place in found.take(MOST_PER_NAME) {
            if !places.contains(&place) {
                places.push(place);
            }
        }
    }
    places.into_iter().map(|(index, span)| (objects[index], span)).collect()
}

fn declarations(unit: &Unit, subject: Subject<'_>, error: &LinkError) -> Vec<Span> {
    let mut steps = subject.path.split('.').filter_map(|step| step.split('[').next());
    let (name, member) = (steps.next(), steps.next());
    let is = |symbol: Option<Symbol>, name| symbol.is_some_and(|it| Some(unit.name(it)) == name);
    let field =
        |fields: &[Field], name| Some(fields.iter().find(|it| is(Some(it.name), name))?.span);
    let has_storage = |variable: &&Variable| match subject.storage {
        Some(shakedown_ir::Storage::Input) => variable.storage == Storage::In,
        Some(_) => variable.storage == Storage::Out,
        None => {
            !is_resource_clash(subject)
                || !matches!(
                    variable.storage,
                    Storage::In | Storage::Out | Storage::Global | Storage::Const
                )
        }
    };
    let globals = || unit.globals.iter().map(|&id| &unit[id]).filter(has_storage);
    let variables = globals().filter_map(|variable| match unit.types.block(variable.ty) {
        Some(block) if is(block.name, name) => field(&block.fields, member).or(Some(variable.span)),
        Some(block) if variable.name.is_none() || names_bare_members(error) => {
            field(&block.fields, name)
        }
        _ => is(variable.name, name).then_some(variable.span),
    });
    let referents = unit.types.structs.iter().filter_map(|(_, block)| {
        let referent = block.referent?;
        match is(block.name, name) {
            true => field(&block.fields, member).or(Some(referent.span)),
            false => field(&block.fields, name).filter(|_| names_bare_members(error)),
        }
    });
    let functions = unit.functions.iter().filter(|(_, function)| {
        is(Some(function.name), name)
            && match error {
                LinkError::DuplicateFunction(_) | LinkError::Recursion(_) => {
                    function.body.is_some()
                }
                LinkError::UndefinedFunction(_) => function.body.is_none(),
                _ => matches!(error, LinkError::Mismatch { .. }) && subject.stage.is_some(),
            }
    });
    variables.chain(referents).chain(functions.map(|(_, function)| function.span)).collect()
}

/// Whether it is about what stages have in common, which their own variables are not part of.
fn is_resource_clash(subject: Subject<'_>) -> bool {
    subject.stage.is_none() && !subject.path.starts_with("gl_")
}

/// Whether the error names members without their block.
fn names_bare_members(error: &LinkError) -> bool {
    matches!(
        error,
        LinkError::MisalignedOffset { .. }
            | LinkError::Overlap(..)
            | LinkError::NeverSized(_)
            | LinkError::CapturesOverlap { .. }
            | LinkError::StreamsShareBuffer { .. }
            | LinkError::PastStride { .. }
    )
}
