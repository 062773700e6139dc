//! Every overload of every builtin lowers to valid IR, and folds to what it gives when it runs.

use shakedown_ir::{Lane, Shader, interp, validate};
use shakedown_syntax::{Options, Stage};

use crate::builtins::{Overload, overloads};
use crate::tree::{Basic, Builtin, Mode, Scalar, Type};
use crate::{analyze, lower};

fn lowered(declarations: &str) -> Shader {
    let source = format!("#version 450\n{declarations}");
    let (unit, diagnostics) = analyze(&source, &Options::new(Stage::Compute));
    assert!(!diagnostics.has_errors(), "{}", diagnostics.render("test", &source));
    let shader = lower(&unit);
    assert!(validate(&shader).is_ok(), "{source}");
    shader
}

/// A constant that grows with `position`, so that bounds are in order, and with no two components
/// alike, so that a matrix has an inverse.
fn constant(builtin: Builtin, basic: Basic, position: usize) -> String {
    let component = |index: usize| match basic.scalar {
        Scalar::Bool => index.is_multiple_of(2).to_string(),
        Scalar::Int | Scalar::Uint => (3 * position + index + 1).to_string(),
        Scalar::Float | Scalar::Double => {
            let whole = position + usize::from(builtin == Builtin::Acosh);
            format!("{whole}.{:02}", (index * index * index * 7 + 13) % 97)
        }
    };
    format!("{basic}({})", (0..basic.components()).map(component).collect::<Vec<_>>().join(", "))
}

/// A function `run` that calls the overload on variables, and if it can, `folded` on constants.
fn program(builtin: Builtin, overload: &Overload) -> String {
    let (mut globals, mut locals) = (String::new(), String::new());
    let (mut variables, mut constants) = (Vec::new(), Vec::new());
    for (position, &(ty, mode)) in overload.parameters.iter().enumerate() {
        let name = format!("argument{position}");
        match (ty, mode) {
            (Type::Basic(basic), Mode::InOut) => globals += &format!("shared {basic} {name};"),
            (Type::Basic(basic), _) => {
                let value = constant(builtin, basic, position);
                locals += &format!("{basic} {name} = {value};");
                constants.push(value);
            }
            (Type::Image(image), _) => {
                let (format, prefix) = match image.scalar {
                    Scalar::Int => ("r32i", "i"),
                    Scalar::Uint => ("r32ui", "u"),
                    _ => ("r32f", ""),
                };
                globals += &format!("layout({format}) uniform {prefix}image2D {name};");
            }
            _ => panic!("{} has a new kind of parameter", builtin.name()),
        }
        variables.push(name);
    }
    let function = |name: &str, locals: &str, arguments: &[String]| {
        let call = format!("{}({})", builtin.name(), arguments.join(", "));
        match overload.result {
            Type::Basic(result) => format!("{result} {name}() {{ {locals} return {call}; }}\n"),
            _ => format!("void {name}() {{ {locals} {call}; }}\n"),
        }
    };
    let folded = overload.signature.is_constant.then(|| function("folded", "", &constants));
    globals + &function("run", &locals, &variables) + &folded.unwrap_or_default()
}

#[test]
fn every_overload_lowers_and_folds_to_what_it_computes() {
    for &builtin in Builtin::ALL {
        for overload in overloads(builtin) {
            let source = program(builtin, overload);
            let shader = lowered(&source);
            let find = |name| shader.functions.iter().find(|(_, function)| function.name == name);
            let (Some((run, _)), Some((folded, body))) = (find("run"), find("folded")) else {
                assert!(!overload.signature.is_constant);
                continue;
            };
            assert_eq!(body.values().count(), 1, "only a return is left of\n{source}");
            let [run, folded] = [run, folded].map(|it| interp::call(&shader, it, &[], 1 << 16));
            assert_eq!(run, folded, "{source}");
            assert!(!run.unwrap().contains(&Lane::POISON), "{source}");
        }
    }
}
