//! A profile's row decides what its programs contain.

use arbitrary::Unstructured;

use crate::builtins::{BUILTINS, VULKAN_BUILTINS};
use crate::{Config, Ingredient, Profile, Scalar, generate, seed_bytes};

#[test]
fn an_ingredient_that_is_left_out_does_not_come_up() {
    let compute = Profile::Compute.config();
    for (ingredient, text) in [
        (Ingredient::Double, "double"),
        (Ingredient::Switch, "switch ("),
        (Ingredient::WorkGroupSize, "gl_WorkGroupSize"),
        (Ingredient::BuiltinWithOutputs, "modf("),
        (Ingredient::QualifiedResults, "coherent "),
    ] {
        let comes_up = |config: Config| {
            (0..150).any(|seed| {
                let program = generate(&mut Unstructured::new(&seed_bytes(seed)), config);
                program.listing().text.contains(text)
            })
        };
        assert!(comes_up(compute), "{ingredient:?}");
        let base = compute.base.without(&[ingredient]);
        assert!(!comes_up(Config { base, ..compute }), "{ingredient:?}");
    }
}

/// The overloads are lists, to which a new type has to be added.
#[test]
fn every_scalar_has_builtins() {
    for scalar in Scalar::ALL {
        let mut overloads =
            BUILTINS.iter().chain(&*VULKAN_BUILTINS).flat_map(|builtin| &builtin.overloads);
        assert!(overloads.any(|overload| overload.scalar == *scalar), "{scalar}");
    }
}
