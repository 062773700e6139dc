//! Every overload that gives a constant expression folds to what it gives when it runs.

use shakedown_ir::{Lane, Shader, interp, validate};
use shakedown_lower::lower;
use shakedown_syntax::{Environment, Options, Stage};
use shakedown_typed_tree::{Basic, Builtin, Scalar, Type};

use crate::analyze;
use crate::builtins::{self, Overload};

fn lowered(declarations: &str) -> Shader {
    let source = format!(
        "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n{declarations}"
    );
    let options = Options { environment: Environment::Vulkan, ..Options::new(Stage::Vertex) };
    let (unit, diagnostics) = analyze(&source, &options);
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
        Scalar::Int(_) | Scalar::Uint(_) => (3 * position + index + 1).to_string(),
        Scalar::Float(_) => {
            let whole = position + usize::from(builtin == Builtin::Acosh);
            format!("{whole}.{:02}", (index * index * index * 7 + 13) % 97)
        }
    };
    format!("{basic}({})", (0..basic.components()).map(component).collect::<Vec<_>>().join(", "))
}

/// A function `run` that calls the overload on variables, and `folded` on constants.
fn program(builtin: Builtin, overload: &Overload) -> String {
    let (mut locals, mut variables, mut constants) = (String::new(), Vec::new(), Vec::new());
    for (position, &(ty, _)) in overload.parameters.iter().enumerate() {
        let Type::Basic(basic) = ty else { panic!("{} takes a resource", builtin.name()) };
        let (name, value) = (format!("argument{position}"), constant(builtin, basic, position));
        locals += &format!("{basic} {name} = {value};");
        variables.push(name);
        constants.push(value);
    }
    let function = |name: &str, locals: &str, arguments: &[String]| {
        let call = format!("{}({})", builtin.name(), arguments.join(", "));
        let Type::Basic(result) = overload.result else { panic!("{call} has no result") };
        format!("{result} {name}() {{ {locals} return {call}; }}\n")
    };
    function("run", &locals, &variables) + &function("folded", "", &constants)
}

#[test]
fn every_constant_overload_folds_to_what_it_computes() {
    for &builtin in Builtin::ALL {
        let overloads = builtins::function(builtin.name()).unwrap().iter();
        // The interpreter cannot run a derivative, which only fragment shaders have.
        let can_run = |it: &&Overload| {
            it.properties.is_constant && it.properties.stages.contains(Stage::Compute)
        };
        for overload in overloads.filter(can_run) {
            let source = program(builtin, overload);
            let shader = lowered(&source);
            let find = |name| shader.functions.iter().find(|(_, function)| function.name == name);
            let ((run, _), (folded, body)) = (find("run").unwrap(), find("folded").unwrap());
            assert_eq!(body.values().count(), 1, "only a return is left of\n{source}");
            let [run, folded] = [run, folded].map(|it| interp::call(&shader, it, &[], 1 << 16));
            assert_eq!(run, folded, "{source}");
            assert!(!run.unwrap().contains(&Lane::POISON), "{source}");
        }
    }
}
