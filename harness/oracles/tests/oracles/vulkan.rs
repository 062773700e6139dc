//! `self` and the reference both run what Vulkan's extensions add, and give the stated results.

use shakedown_cases::TestFile;
use shakedown_oracles::{Implementation, Oracle};
use shakedown_verdict::Verdict;

use crate::files_in;

#[test]
fn the_compiler_and_the_reference_pass_each_test() {
    let mut failures = Vec::new();
    for path in files_in("harness/oracles/tests/oracles/vulkan") {
        let test = TestFile::read(&path).unwrap().unwrap();
        for target in Implementation::ALL {
            let verdict = Oracle { target, ..Oracle::default() }.check_file(&test, &mut ());
            if verdict != Verdict::Pass {
                failures.push(format!("{path:?} on {target:?}: {verdict:?}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
