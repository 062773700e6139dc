//! The oracles for builtins can fail, and the generated calls are worth checking.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU32, Ordering};

use shakedown_cases::TestFile;
use shakedown_opt::PASSES;
use shakedown_syntax::Environment;
use shakedown_typed_tree::Builtin;

use super::*;
use crate::profiles::constant_calls;
use crate::{Choices, Profile};

fn unit(value: &str) -> Unit {
    let source =
        format!("#version 450\nuniform float u; void main() {{ gl_PointSize = {value}; }}");
    shakedown_check::analyze(&source, &Options::new(Stage::Vertex)).0
}

fn storing(number: u32) -> Compiled {
    let source = format!("#version 450\nvoid main() {{ gl_PointSize = radians({number}.0); }}");
    compile(&source, &Options::new(Stage::Vertex), PASSES)
}

#[test]
fn a_body_imported_for_a_folded_call_is_caught() {
    let (folded, surviving) = (unit("radians(1.0)"), unit("radians(u) + radians(1.0)"));
    let object = shakedown_lower::lower(&surviving);
    assert!(check_imports(&surviving, &object).is_ok());
    assert_eq!(check_imports(&folded, &object).unwrap_err().rule, Rule::NeedlessImport);
}

#[test]
fn state_that_outlives_a_compilation_is_caught() {
    let verdict = |case: &(dyn Fn() -> Compiled + Sync),
                   other: &(dyn Fn() + Sync),
                   library: &dyn Fn() -> _| {
        history(case, other, library).map_err(|broken| broken.rule)
    };
    let library = || library_text("radians");
    assert_eq!(verdict(&|| storing(1), &|| drop(storing(2)), &library), Ok(()));
    assert_eq!(
        library().values().filter(|text| text.contains("fn @radians")).count(),
        library().len()
    );
    assert!(!library().is_empty());

    let state = AtomicU32::new(0);
    let (read, change) =
        (|| state.load(Ordering::SeqCst), || _ = state.fetch_add(1, Ordering::SeqCst));
    assert_eq!(verdict(&|| storing(read()), &change, &library), Err(Rule::History));
    let changing_library = || BTreeMap::from([(0, read().to_string())]);
    assert_eq!(verdict(&|| storing(1), &change, &changing_library), Err(Rule::History));
    let home = thread::current().id();
    let by_thread = || storing((thread::current().id() == home).into());
    assert_eq!(verdict(&by_thread, &|| (), &library), Err(Rule::History));
}

#[test]
fn generated_calls_cover_what_can_be_folded_and_are_mostly_probed() {
    let (mut called, mut results, mut probed, mut sizes) = (BTreeSet::new(), 0, 0, 0);
    for seed in 0..150 {
        let test = Choices::for_seed(&[Profile::Const], seed).generate(&mut ());
        let Ok(TestFile::Shader(test)) = test else { panic!("seed {seed}: {test:?}") };
        let checked = crate::compile::check(&test.shaders[0], None, &[], &mut ()).ok().unwrap();
        for (_, expr) in checked.unit.exprs.iter().filter(|(_, expr)| expr.is_constant) {
            if let ExprKind::Call { callee: Callee::Builtin(builtin), .. } = expr.kind {
                called.insert(builtin);
            }
        }
        let (_, known) =
            constant_calls::script(&test.shaders[0], Environment::OpenGl, &mut ()).unwrap();
        let source = &test.shaders[0].source;
        results += source.matches("    folded").count();
        probed += known.iter().filter(|name| name.starts_with("folded")).count();
        sizes += source.matches(".length()").count();
    }
    // The arithmetic builtins come first in the list. These have outputs or read an input.
    let never_constant = "modf frexp ftransform uaddCarry usubBorrow umulExtended imulExtended";
    let arithmetic = Builtin::ALL.iter().take_while(|&&builtin| builtin <= Builtin::FindMsb);
    // Those on other widths are only for Vulkan, and the profile is for OpenGL.
    let arithmetic = arithmetic.filter(|it| !it.is_reinterpretation());
    let missed: Vec<_> = arithmetic.filter(|it| !called.contains(it)).map(|it| it.name()).collect();
    assert_eq!(missed.join(" "), never_constant);
    assert!(probed * 10 > results * 7 && sizes > 50, "{probed} of {results}; {sizes} sizes");
}
