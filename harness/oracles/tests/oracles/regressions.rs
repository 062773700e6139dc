//! Replays what is stored in the repository.

use std::fs;

use shakedown_cases::TestFile;
use shakedown_oracles::{FuzzTarget, Oracle, Target, Verdict};

use crate::files_in;

#[test]
fn every_regression_test_passes() {
    let (mut replayed, mut failures) = (0, String::new());
    for path in files_in("regressions") {
        let Some(test) = TestFile::read(&path).unwrap() else { continue };
        for target in Target::ALL {
            let verdict = Oracle { target, ..Oracle::default() }.check_file(&test, &mut ());
            // The reference only runs compute shaders.
            let excused = target == Target::Reference && matches!(verdict, Verdict::Skip(_));
            if verdict != Verdict::Pass && !excused {
                failures += &format!("{path:?} on {target:?}: {verdict:#?}\n");
            }
        }
        replayed += 1;
    }
    assert!(replayed > 0 && failures.is_empty(), "{failures}");
}

#[test]
fn the_seeds_of_every_fuzz_target_pass() {
    for target in FuzzTarget::ALL {
        for path in files_in(&format!("corpus/{}", target.name)) {
            let verdict = target.check(&fs::read(&path).unwrap(), &Oracle::default(), &mut ());
            assert_eq!(verdict, Verdict::Pass, "{path:?}");
        }
    }
}
