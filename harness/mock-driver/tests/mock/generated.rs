//! Generated cases on the driver.

use shakedown_mock_driver::{Api, Driver};
use shakedown_oracles::Profile;

/// Each API and profile, with enough seeds for about twenty programs.
const CAMPAIGNS: &[(Api, Profile, u64)] = &[
    (Api::Gl, Profile::Compute, 20),
    (Api::Gl, Profile::Basic, 20),
    (Api::Gl, Profile::Const, 70),
    (Api::Gl, Profile::Link, 160),
    (Api::Gl, Profile::Graphics, 20),
    (Api::Gl, Profile::Preprocessor, 24),
    (Api::Gles, Profile::Es, 20),
    (Api::Gles, Profile::Graphics, 20),
    (Api::Gles, Profile::Preprocessor, 80),
    (Api::Vulkan, Profile::Compute, 20),
    (Api::Vulkan, Profile::Basic, 20),
    (Api::Vulkan, Profile::Const, 70),
    (Api::Vulkan, Profile::Es, 20),
    (Api::Vulkan, Profile::Preprocessor, 20),
];

#[test]
fn a_conforming_driver_is_not_accused() {
    for &(api, profile, seeds) in CAMPAIGNS {
        let survey = Driver::conforming(api).survey(profile, 0..seeds);
        let is_conclusive = survey.passed >= 10 && survey.passed * 100 >= survey.programs() * 95;
        assert!(survey.findings.is_empty() && is_conclusive, "{api:?} {profile:?}:\n{survey}");
    }
}

#[test]
fn a_driver_far_beyond_the_bounds_is_accused() {
    for (api, profile) in [
        (Api::Gl, Profile::Compute),
        (Api::Gl, Profile::Const),
        (Api::Gl, Profile::Graphics),
        (Api::Gles, Profile::Es),
        (Api::Vulkan, Profile::Basic),
    ] {
        let [conforming, exceeding] = [1, 4096]
            .map(|factor| Driver::exceeding(api, factor).survey(profile, 0..10).findings.len());
        assert!(exceeding >= conforming + 3, "{api:?} {profile:?}: {conforming}, {exceeding}");
    }
}

#[test]
fn cases_that_run_nothing_are_not_counted_as_passes() {
    for profile in [Profile::Cfg, Profile::Invalid, Profile::Es] {
        let survey = Driver::conforming(Api::Gl).survey(profile, 0..3);
        assert_eq!((survey.programs(), survey.idle), (0, 3), "{profile:?}");
    }
}
