//! Compares the outcome of linking with what a test says of it.

use shakedown_ir::{Aggregate, Shader, Storage};
use shakedown_link::{Block, LinkError, Options, OutputLocation, Program};
use shakedown_test_files::{Directive, Interface, Property, Requirement, ShaderTest, Stage};

use super::listing;
use crate::compile::{self, Refusal};
use crate::{Failure, Kind, Step, Verdict};

/// What the test's requirements and `bind` lines ask for.
pub fn options(test: &ShaderTest) -> Options {
    let separable = test.requirements.contains(&Requirement::Separable);
    let mut options = Options { separable, ..Options::default() };
    for (_, directive) in test.directives() {
        if let Directive::Bind { interface, name, location } = directive {
            let (name, location) = (name.clone(), *location);
            if matches!(interface, Interface::Inputs(_)) {
                options.input_locations.insert(name, location);
            } else {
                options.output_locations.insert(name, OutputLocation { location, index: 0 });
            }
        }
    }
    options
}

pub(super) fn check(test: &ShaderTest, linked: &Result<Program, LinkError>) -> Result<(), Verdict> {
    let step = if test.directives().next().is_some() { &Step::LinkModel } else { &Step::Link };
    match (linked, test.expects_link_error()) {
        (Ok(program), false) => test.directives().try_for_each(|(line, directive)| {
            check_directive(program, directive).map_err(|Difference { cause, saw }| {
                let complaint = directive.complaint(line, &saw);
                let failure =
                    Failure::new(Kind::WrongLink, &Step::LinkModel, complaint).caused_by(&cause);
                failure.with_evidence(listing(&program.stages)).into()
            })
        }),
        (Ok(_), true) => {
            let rule = test.directives().find_map(|(_, directive)| match directive {
                Directive::Breaks(rule) => Some(rule),
                _ => None,
            });
            let failure = Failure::new(Kind::Accepted, step, "the test expects an error");
            Err(match rule {
                Some(rule) => Failure { detail: format!("{}: {rule}", failure.detail), ..failure }
                    .caused_by(rule),
                None => failure,
            }
            .into())
        }
        (Err(error), is_expected) => match compile::link_refusal(error, step) {
            Refusal::Rejected(_) if is_expected => Ok(()),
            refusal => Err(refusal.into_verdict()),
        },
    }
}

/// How a program differs from what a directive says.
struct Difference {
    /// For the signature.
    cause: String,
    saw: String,
}

fn differs(cause: impl ToString, saw: impl Into<String>) -> Result<(), Difference> {
    Err(Difference { cause: cause.to_string(), saw: saw.into() })
}

fn check_directive(program: &Program, directive: &Directive) -> Result<(), Difference> {
    match directive {
        Directive::Expect { interface, name, properties, .. } => {
            let Some(variable) = find(program, *interface, name) else {
                return differs("missing", "there is no such variable");
            };
            properties.iter().try_for_each(|&(property, expected)| {
                let mut values = variable.iter().filter(|row| row.0 == property).map(|row| row.1);
                // Where the IR and the reflection both state it, both must be right.
                let wrong = values.clone().find(|&value| value != Some(expected));
                match wrong.or_else(|| values.next()).flatten() {
                    Some(value) if value == expected => Ok(()),
                    Some(value) => differs(property, format!("its {property} is {value}")),
                    None => differs(property, format!("it has no {property}")),
                }
            })
        }
        Directive::Absent { interface, name } => match find(program, *interface, name) {
            Some(_) => differs("surplus", "it is there"),
            None => Ok(()),
        },
        Directive::Bind { .. } | Directive::Breaks(_) | Directive::Split | Directive::Pass(_) => {
            Ok(())
        }
    }
}

type Properties = Vec<(Property, Option<u32>)>;

fn find(program: &Program, interface: Interface, name: &str) -> Option<Properties> {
    let reflection = &program.reflection;
    match interface {
        Interface::Inputs(stage) => port(program, stage, Storage::Input, name),
        Interface::Outputs(stage) => port(program, stage, Storage::Output, name),
        Interface::Globals(stage) => global(linked_stage(program, stage)?, Storage::Private, name),
        Interface::Buffers => member(&reflection.storage_blocks, name),
        Interface::Uniforms => member(&reflection.uniform_blocks, name).or_else(|| {
            let uniform = reflection.uniforms.iter().find(|uniform| uniform.name == name)?;
            Some(vec![
                (Property::Location, uniform.location),
                (Property::Binding, uniform.binding),
                (Property::Length, uniform.array_length),
                (Property::Offset, uniform.offset),
            ])
        }),
    }
}

fn linked_stage(program: &Program, stage: Stage) -> Option<&Shader> {
    program.stage(stage.into())
}

/// An input or an output, as the IR has it and as the reflection lists its first part.
fn port(program: &Program, stage: Stage, storage: Storage, name: &str) -> Option<Properties> {
    let shader = linked_stage(program, stage)?;
    let mut properties = global(shader, storage, name)?;
    let listed = program.reflection.stages.iter().find(|listed| listed.stage == shader.stage)?;
    let parts = if storage == Storage::Input { &listed.inputs } else { &listed.outputs };
    let first = parts.iter().find(|part| part.name.split(['[', '.']).next() == Some(name));
    properties.extend(first.into_iter().flat_map(|part| {
        [(Property::Location, part.location), (Property::Component, Some(part.component))]
    }));
    Some(properties)
}

fn global(shader: &Shader, storage: Storage, name: &str) -> Option<Properties> {
    let (_, global) = shader.globals.iter().find(|(_, global)| {
        let public_name = global.block.as_ref().map_or(&global.name, |block| &block.name);
        global.storage == storage && public_name == name
    })?;
    let length = match shader.types.aggregate(global.ty) {
        Some(Aggregate::Array { length, .. }) => *length,
        _ => None,
    };
    Some(vec![
        (Property::Location, global.decorations.location),
        (Property::Component, global.decorations.component.or(Some(0))),
        (Property::Length, length),
    ])
}

fn member(blocks: &[Block], name: &str) -> Option<Properties> {
    let member =
        blocks.iter().flat_map(|block| &block.members).find(|member| member.name == name)?;
    Some(vec![
        (Property::Offset, Some(member.offset)),
        (Property::Length, member.array.and_then(|array| array.length)),
        (Property::ArrayStride, member.array.map(|array| array.stride)),
        (Property::MatrixStride, member.matrix_stride),
    ])
}
