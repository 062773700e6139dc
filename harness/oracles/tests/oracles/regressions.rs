//! Replays what is stored in the repository.

use std::fs;

use arbitrary::{Arbitrary, Unstructured};
use shakedown_cases::{TestFile, read_text};
use shakedown_oracles::{Choices, Oracle, Target, Verdict};

use crate::files_in;

#[test]
fn every_regression_test_passes() {
    let mut replayed = 0;
    for path in files_in("regressions") {
        let Some(test) = TestFile::read(&path).unwrap() else { continue };
        for target in Target::ALL {
            let verdict = Oracle { target, ..Oracle::default() }.check_file(&test, &mut ());
            // The reference gives no link verdicts.
            let excused = target == Target::Reference && matches!(verdict, Verdict::Skip(_));
            assert!(verdict == Verdict::Pass || excused, "{path:?} on {target:?}: {verdict:#?}");
        }
        replayed += 1;
    }
    assert!(replayed > 0);
}

#[test]
fn the_seeds_of_the_source_target_pass() {
    for path in files_in("corpus/source") {
        let text = read_text(&path).unwrap();
        assert_eq!(Oracle::default().check_source(&text, &mut ()), Ok(()), "{path:?}");
    }
}

#[test]
fn the_seeds_of_the_shader_target_pass() {
    for path in files_in("corpus/shader") {
        let bytes = fs::read(&path).unwrap();
        let choices = Choices::arbitrary_take_rest(Unstructured::new(&bytes)).unwrap();
        let verdict = Oracle::default().check_generated(&choices, &mut ());
        assert!(!matches!(verdict, Verdict::Fail(_)), "{path:?}: {verdict:#?}");
    }
}
