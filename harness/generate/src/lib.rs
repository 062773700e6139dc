//! Shakedown's GLSL program generator.
//!
//! Every choice comes from an [`Unstructured`]: any bytes give a valid program that terminates, and
//! fewer bytes give a smaller one. The generator computes no values, so an operation may still be
//! undefined for its operands. A caller that runs the program reports those to [`Program::repair`].
//!
//! This crate is unstable: depend on `shakedown` instead. It must never know the checker or any
//! other part of the compiler that it tests.
//!
//! ```
//! use shakedown_generate::{Profile, generate, seed_bytes};
//!
//! let bytes = seed_bytes(7);
//! let program = generate(&mut arbitrary::Unstructured::new(&bytes), Profile::Compute);
//! assert!(program.listing().text.starts_with("#version 450"));
//! ```

mod ast;
mod block_layout;
mod build;
mod builtins;
mod choices;
mod compose;
mod config;
mod constant_calls;
mod descriptors;
mod drawing;
mod feature;
mod guard;
mod ingredients;
mod interface;
mod invalid;
mod language;
mod link;
mod locations;
mod needs;
mod pool;
mod precision;
mod preprocessor;
mod print;
mod profile;
mod revive;
mod scalar;
mod statement_limit;
mod terminate;
#[cfg(test)]
mod tests;
mod textures;
mod type_table;
mod types;
mod version;

use arbitrary::Unstructured;

pub use ast::Program;
pub use build::helper::{HELPER_CASES, helper};
pub use choices::{Choices, seed_bytes};
pub use config::{Config, ConfigError, Limits};
pub use constant_calls::ConstantCalls;
pub use descriptors::{Descriptor, DescriptorKind, Slot};
pub use drawing::{Attribute, Drawing, Stage};
pub use feature::{Feature, FeatureSet, ParseFeatureError};
pub use guard::{Census, Flaw, Tally};
pub use ingredients::{Ingredient, Ingredients};
pub use interface::{Buffer, Image, Interface, Specialization, Uniform};
pub use invalid::BrokenShader;
pub use language::Language;
pub use link::{link_rules, link_test};
pub use needs::DeviceNeed;
pub use pool::Address;
pub use preprocessor::MacroShader;
pub use print::{Listing, Site, Spread};
pub use profile::{CaseKind, MeetsNeeds, Need, Profile};
pub use scalar::{FloatWidth, IntWidth, Scalar, Value};
pub use textures::{Comparison, Fill, Format, Sampler, Shape, Texture, Wrap};
pub use types::Basic;
pub use version::Version;

/// The program that `input` stands for: one that draws for [`CaseKind::Drawing`], and otherwise a
/// compute shader. It keeps to `config` if that passes its [check](Config::check).
pub fn generate(input: &mut Unstructured, config: impl Into<Config>) -> Program {
    let config = config.into();
    let mut program = statement_limit::within(config.limits.statements, input, |input, size| {
        let mut program = build::program(choices::Choices(input), config, size);
        terminate::bound_loops(&mut program, &mut choices::Choices(input), config.ingredients());
        program
    });
    if program.version.is_es() {
        program.choose_precisions(&mut choices::Choices(input));
    }
    program
}
