//! Programs keep to the features and limits of their configuration, and stay valid and conclusive.
//!
//! `SHAKEDOWN_SAMPLE=20` tries twenty times as many.

use std::collections::HashSet;
use std::ops::Range;

use arbitrary::Unstructured;
use shakedown_generate::{
    CaseKind, Config, ConstantCalls, Feature, Language, MacroShader, Profile, generate, seed_bytes,
};
use shakedown_syntax::Environment;
use shakedown_test_files::{Section, ShaderTest, Stage};
use shakedown_test_making::{Contents, Error, draft, make_test};

const PROFILES: [Profile; 8] = [
    Profile::Compute,
    Profile::Es,
    Profile::Basic,
    Profile::Graphics,
    Profile::VkCompute,
    Profile::VkGraphics,
    Profile::Const,
    Profile::Preprocessor,
];

fn seeds(count: u64) -> Range<u64> {
    0..count * std::env::var("SHAKEDOWN_SAMPLE").map_or(1, |it| it.parse().expect("it is a number"))
}

/// The contents of the finished case, after asserting that it keeps to `config`.
fn checked(config: Config, seed: u64) -> Contents {
    assert_eq!(config.check(), Ok(()));
    let bytes = seed_bytes(seed);
    let input = &mut Unstructured::new(&bytes);
    let compute = |source| {
        let shaders = vec![Section::new(Stage::Compute, source)];
        (ShaderTest { shaders, ..ShaderTest::default() }, 1)
    };
    let api =
        if config.language == Language::Vulkan { Environment::Vulkan } else { Environment::OpenGl };
    let (test, groups) = match config.kind {
        CaseKind::ConstantCalls => compute(ConstantCalls::new(input, config).source(&|_| false)),
        CaseKind::Macros => compute(MacroShader::new(input, config.language).source),
        _ => match make_test(input, config, api, shakedown_check::analyze, &mut |_| {}) {
            Ok(it) => (it.test, it.program.interface().groups.iter().product()),
            Err(
                ref
                error @ (Error::Rejected { ref test, .. } | Error::Inconclusive { ref test, .. }),
            ) => {
                panic!("{test}\nseed {seed} of {config:?}: {error}")
            }
        },
    };
    assert_keeps_to(config, seed, &test, groups)
}

/// Likewise for the first draft, which takes a fraction of the time.
fn drafted(config: Config, seed: u64) -> Contents {
    if !matches!(config.kind, CaseKind::Compute | CaseKind::Drawing) {
        return checked(config, seed);
    }
    let program = generate(&mut Unstructured::new(&seed_bytes(seed)), config);
    assert_keeps_to(config, seed, &draft(&program), program.interface().groups.iter().product())
}

fn assert_keeps_to(config: Config, seed: u64, test: &ShaderTest, groups: u32) -> Contents {
    let ShaderTest { shaders, pipeline, .. } = test;
    let contents = Contents::of(shaders, pipeline.as_ref(), shakedown_check::analyze)
        .unwrap_or_else(|| panic!("{test}\nseed {seed} of {config:?} is not valid"));
    let text: String = shaders.iter().map(|shader| shader.source.as_str()).collect();
    for &feature in &contents.features {
        let is_off = config.off.contains(feature);
        assert!(config.has(feature) && !is_off, "{text}\nseed {seed} of {config:?} has {feature}");
    }
    for (count, limit) in [
        (contents.statements, config.limits.statements),
        (contents.nesting, config.limits.nesting),
        (contents.functions, config.limits.functions),
        (contents.workgroup_size * groups, config.limits.invocations),
    ] {
        assert!(
            limit.is_none_or(|most| count <= most),
            "{text}\nseed {seed} of {config:?}: {contents:?}"
        );
    }
    contents
}

/// `changed` if the generator can keep to it, and otherwise `config`.
fn if_possible(config: Config, changed: Config) -> Config {
    if changed.check().is_ok() { changed } else { config }
}

fn assert_all_come_up(config: Config, features: impl Iterator<Item = Feature>) {
    let mut missing: HashSet<_> = features.collect();
    let is_found = (0..400).any(|seed| {
        missing = &missing - &drafted(config, seed).features;
        missing.is_empty()
    });
    assert!(is_found, "{config:?} never has {missing:?}");
}

#[test]
fn a_profile_uses_the_features_that_it_says_it_has() {
    for config in PROFILES.map(Profile::config) {
        assert_all_come_up(config, Feature::ALL.iter().copied().filter(|&it| config.has(it)));
    }
}

#[test]
fn a_feature_that_is_turned_off_is_absent() {
    for config in PROFILES.map(Profile::config) {
        for (index, &feature) in (0..).zip(Feature::ALL) {
            let without = config.without(feature);
            if config.has(feature) && without.check().is_ok() {
                seeds(2).for_each(|seed| _ = drafted(without, seed * 100 + index));
            }
        }
    }
}

/// Most of these come up in only some programs, so each is off in many.
#[test]
fn the_features_that_a_device_lacks_are_absent() {
    for seed in seeds(400) {
        let profile = if seed % 3 == 0 { Profile::VkGraphics } else { Profile::VkCompute };
        let lacking = Feature::ALL.iter().zip(seed_bytes(!seed)).filter(|(_, roll)| roll % 8 == 0);
        let config =
            lacking.fold(profile.config(), |all, (&it, _)| if_possible(all, all.without(it)));
        drafted(config, seed);
    }
}

#[test]
fn subgroups_are_full_and_have_the_size_that_a_target_asks_for() {
    for size in [4, 8, 64] {
        let config = Config { subgroup_size: Some(size), ..Profile::VkCompute.config() };
        let mut stated = 0;
        for seed in seeds(20) {
            let program = generate(&mut Unstructured::new(&seed_bytes(seed)), config);
            let contents = assert_keeps_to(config, seed, &draft(&program), 1);
            let has_subgroups = contents.features.contains(&Feature::Subgroups);
            assert_eq!(program.interface().subgroup_size, has_subgroups.then_some(size));
            assert!(!has_subgroups || contents.workgroup_size.is_multiple_of(size), "seed {seed}");
            stated += u32::from(has_subgroups);
        }
        assert!(stated > 3, "only {stated} programs have subgroups of {size}");
    }
}

#[test]
fn workgroups_fill_and_cross_waves() {
    for (profile, least) in [(Profile::VkCompute, 50), (Profile::Compute, 10), (Profile::Es, 10)] {
        let sizes: Vec<_> =
            (0..150).map(|seed| drafted(profile.config(), seed).workgroup_size).collect();
        let count = |holds: fn(u32) -> bool| sizes.iter().filter(|&&size| holds(size)).count();
        assert!(count(|size| size >= 32) >= least, "{profile:?}: {sizes:?}");
        assert!(count(|size| size > 64) > 0 && count(|size| size > 32 && size % 32 != 0) > 0);
        assert_eq!(count(|size| size > 128), 0, "no API promises more");
    }
}

#[test]
fn basic_can_have_each_feature_of_compute() {
    let (basic, compute) = (Profile::Basic.config(), Profile::Compute.config());
    let lacking = Feature::ALL.iter().copied().filter(|&it| compute.has(it) && !basic.has(it));
    assert!(lacking.clone().count() >= 8);
    lacking.for_each(|feature| assert_all_come_up(basic.with(feature), [feature].into_iter()));
}

#[test]
fn with_everything_off_there_is_still_a_program() {
    for config in PROFILES.map(Profile::config) {
        let bare =
            Feature::ALL.iter().fold(config, |config, &it| if_possible(config, config.without(it)));
        let statements: u32 = seeds(10).map(|seed| checked(bare, seed).statements).sum();
        assert!(statements > 50, "{bare:?}");
    }
}

#[test]
fn any_features_and_limits_go_together() {
    for seed in seeds(200) {
        let mut dice = seed_bytes(!seed).into_iter().map(u32::from);
        let mut roll = |sides| dice.next().expect("a seed has many bytes") % sides;
        let (mut config, sides) = (PROFILES[roll(7) as usize].config(), 3 + roll(12));
        for &feature in Feature::ALL {
            let changes = [config.without(feature), config.with(feature)];
            config =
                if_possible(config, changes.get(roll(sides) as usize).copied().unwrap_or(config));
        }
        for (limit, values) in [
            (Config::max_statements as fn(_, _) -> _, 60),
            (Config::max_nesting, 4),
            (Config::max_functions, 4),
            (Config::max_invocations, 7),
        ] {
            if roll(3) == 0 {
                config = if_possible(config, limit(config, roll(values)));
            }
        }
        checked(config, seed);
    }
}

#[test]
fn limits_are_reached_but_not_passed() {
    for config in [Profile::Compute, Profile::Graphics].map(Profile::config) {
        let most = |config, count: fn(Contents) -> u32| {
            seeds(20).map(|seed| count(checked(config, seed))).max()
        };
        assert!(most(config.max_statements(30), |it| it.statements) > Some(25));
        assert_eq!(most(config.max_nesting(2), |it| it.nesting), Some(2));
        assert_eq!(most(config.max_functions(2), |it| it.functions), Some(2));
    }
}

#[test]
fn the_lowest_limits_hold() {
    for config in PROFILES.map(Profile::config) {
        for limit in [
            Config::max_statements,
            Config::max_nesting,
            Config::max_functions,
            Config::max_invocations,
        ] {
            if let Some(lowest) =
                (0..20).map(|most| limit(config, most)).find(|it| it.check().is_ok())
            {
                let count = if config.language == Language::Vulkan { 3 } else { 10 };
                seeds(count).for_each(|seed| _ = checked(lowest, seed));
            }
        }
    }
}

#[test]
fn what_a_profile_cannot_do_is_an_error() {
    use Feature::*;
    let [compute, es, _, graphics, vk_compute, vk_graphics, _, preprocessor] =
        PROFILES.map(Profile::config);
    for (config, start) in [
        (graphics.without(Floats), "floats: the profile cannot turn off"),
        (preprocessor.without(Functions), "functions: the profile cannot turn off"),
        (Profile::Link.config().without(Doubles), "doubles: the profile cannot turn off"),
        (Profile::Invalid.config().without(Switch), "switch: the profile cannot turn off"),
        (Profile::Cfg.config().with(Loops), "loops: the profile cannot turn on"),
        (es.with(Doubles), "doubles: the profile cannot turn on"),
        (compute.with(Discard), "discard: the profile cannot turn on"),
        (compute.with(DoWhile).without(Loops), "do-while: a feature that is turned on needs"),
        (compute.with(Functions).max_functions(0), "functions: a feature that is turned on needs"),
        (compute.with(Subgroups), "subgroups: the profile cannot turn on"),
        (vk_compute.with(LooseUniforms), "loose-uniforms: the profile cannot turn on"),
        (vk_graphics.with(SubgroupBallot), "subgroup-ballot: the profile cannot turn on"),
        (vk_compute.with(SubgroupVote).without(Subgroups), "subgroup-vote: a feature that is"),
        (vk_compute.with(Subgroups).max_invocations(3), "subgroups: a feature that is turned on"),
        (compute.with(LargeWorkgroups).max_invocations(16), "large-workgroups: a feature that"),
        (graphics.max_invocations(4), "invocations: the profile has no such limit"),
        (compute.max_invocations(0), "invocations: the limit is too low"),
    ] {
        let error = config.check().unwrap_err().to_string();
        assert!(error.starts_with(start), "{error}");
    }
    assert_eq!(compute.without(Loops).with(Loops).check(), Ok(()));
}

#[test]
fn a_name_gives_its_feature() {
    for &feature in Feature::ALL {
        assert_eq!(feature.to_string().parse(), Ok(feature));
    }
    let error = "double".parse::<Feature>().unwrap_err().to_string();
    assert!(error.starts_with("there is no feature `double`; the features are floats, doubles, "));
}
