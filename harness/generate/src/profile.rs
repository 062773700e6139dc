//! The profiles: one table that says, for each, what it generates and what can run that.

use crate::config::Config;
use crate::ingredients::{Ingredient, Ingredients};
use crate::language::Language;

/// Which generator makes a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaseKind {
    /// One compute shader, from [`generate`](crate::generate).
    Compute,
    /// A vertex, perhaps a geometry, and a fragment stage, likewise.
    Drawing,
    /// A [`BrokenShader`](crate::BrokenShader).
    BrokenRule,
    /// [`ConstantCalls`](crate::ConstantCalls).
    ConstantCalls,
    /// A [`MacroShader`](crate::MacroShader).
    Macros,
    /// A [`link_test`](crate::link_test), or a compute program split into objects.
    Link,
    /// An IR function with a script of edits, from `shakedown-ir-fuzz`.
    IrEdits,
}

/// What a target must be able to do for the cases of a profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// Run compute shaders of GLSL 4.50 in full.
    RunDesktop,
    /// Likewise for the part of it that the profile `basic` uses.
    RunBasic,
    /// Likewise for GLSL ES 3.10.
    RunEs,
    /// Preprocess by itself.
    Preprocess,
    /// Give OpenGL's verdict on a shader.
    Check,
    /// Likewise on a program.
    Link,
    /// Draw, in some version of the language.
    Draw,
    /// Take any IR.
    TakeIr,
    /// Run compute shaders of Vulkan's GLSL, with some of its extensions.
    RunVulkan,
    /// Draw with that language.
    DrawVulkan,
}

/// Something that cases may run on.
pub trait MeetsNeeds {
    fn meets(&self, need: Need) -> bool;
}

macro_rules! profiles {
    ($($(#[$doc:meta])* $profile:ident $name:literal:
        $kind:ident, $language:ident, $ingredients:expr, $need:ident;)*) => {
        /// A named kind of generated case.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Profile {
            $($(#[$doc])* $profile,)*
        }

        impl Profile {
            pub const ALL: &[Self] = &[$(Self::$profile),*];
        }

        const ROWS: &[(&str, Config, Need)] = &[$((
            $name,
            Config::new(CaseKind::$kind, Language::$language, $ingredients),
            Need::$need,
        )),*];
    };
}

// The order decides which profile a seed gets in a campaign of several.
profiles! {
    /// One GLSL 4.50 compute shader.
    Compute "compute": Compute, Desktop, COMPUTE, RunDesktop;
    /// Builtins, operators and constructors on constants.
    Const "const": ConstantCalls, Desktop, COMPUTE, RunDesktop;
    /// IR functions with scripts of edits.
    Cfg "cfg": IrEdits, Desktop, Ingredients::NONE, TakeIr;
    /// Programs of several objects and stages.
    Link "link": Link, DesktopOrEs, Ingredients::NONE, Link;
    /// GLSL ES compute shaders, with precision qualifiers.
    Es "es": Compute, Es, COMPUTE, RunEs;
    /// Macros and conditional groups with a known expansion.
    Preprocessor "preprocessor": Macros, DesktopOrEs, Ingredients::NONE, Preprocess;
    /// Valid programs with one rule broken.
    Invalid "invalid": BrokenRule, DesktopOrEs, COMPUTE, Check;
    /// Compute shaders in the part of the language that a young compiler such as naga has.
    Basic "basic": Compute, Desktop, BASIC, RunBasic;
    /// Vertex, geometry and fragment stages that draw, in any version.
    Graphics "graphics": Drawing, AnyVersion, GRAPHICS, Draw;
    /// One compute shader for Vulkan, with its extensions.
    VkCompute "vk-compute": Compute, Vulkan, VK_COMPUTE, RunVulkan;
    /// Stages that draw, likewise.
    VkGraphics "vk-graphics": Drawing, Vulkan, VK_GRAPHICS, DrawVulkan;
}

const ANY_COMPUTE: Ingredients = Ingredients::ALL.without(&[
    Ingredient::Discard,
    Ingredient::Demote,
    Ingredient::Terminate,
    Ingredient::Varying16,
    Ingredient::Derivative,
    Ingredient::VertexStores,
    Ingredient::FragmentStores,
]);
const COMPUTE: Ingredients = ANY_COMPUTE.less(Ingredients::VULKAN);
const GRAPHICS: Ingredients = ANY_GRAPHICS.less(Ingredients::VULKAN);
const VK_COMPUTE: Ingredients = ANY_COMPUTE.without(&[Ingredient::DefaultUniform]);
const VK_GRAPHICS: Ingredients = ANY_GRAPHICS.without(&[Ingredient::DefaultUniform]);

const ANY_GRAPHICS: Ingredients =
    Ingredients::ALL.without(&[Ingredient::LargeWorkgroup, Ingredient::MemoryBarrier]);

const BASIC: Ingredients = COMPUTE.without(&[
    Ingredient::Bool,
    Ingredient::Double,
    Ingredient::Array,
    Ingredient::ArrayOfArrays,
    Ingredient::Length,
    Ingredient::CodeAfterJump,
    Ingredient::DefaultUniform,
    Ingredient::AtomicStatement,
    Ingredient::AtomicResult,
    Ingredient::SharedReduction,
    Ingredient::MemoryBarrier,
    Ingredient::ImageLoad,
    Ingredient::ImageStore,
    Ingredient::ConstVariable,
    Ingredient::ConstantExpression,
    Ingredient::Prototype,
    Ingredient::RunTimeArray,
    Ingredient::RowMajor,
    Ingredient::ExplicitOffset,
    Ingredient::BlockArray,
    Ingredient::CompositeEquality,
    Ingredient::ComputedGlobal,
    Ingredient::MatrixIdiom,
    Ingredient::UnsignedNegation,
    Ingredient::ScalarSwizzle,
    Ingredient::BuiltinWithOutputs,
    Ingredient::MatrixCompMult,
    Ingredient::ScalarGeometry,
    Ingredient::WorkGroupSize,
    Ingredient::SharedMemoryBarrier,
    Ingredient::BoolInBlock,
    Ingredient::QualifiedResults,
    Ingredient::Precise,
    Ingredient::LargeWorkgroup,
    Ingredient::Texture,
]);

impl Profile {
    /// The name on the command line and in campaign folders.
    pub fn name(self) -> &'static str {
        ROWS[self as usize].0
    }

    pub const fn config(self) -> Config {
        ROWS[self as usize].1
    }

    pub fn need(self) -> Need {
        ROWS[self as usize].2
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|profile| profile.name() == name)
    }

    /// Whether `target` can run its cases.
    pub fn runs_on(self, target: impl MeetsNeeds) -> bool {
        target.meets(self.need())
    }

    /// The one of `profiles` that `seed` gets. The seed is scrambled, so that every shard sees
    /// every profile.
    pub fn for_seed(profiles: &[Self], seed: u64) -> Self {
        let scrambled = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        profiles[(scrambled % profiles.len() as u64) as usize]
    }
}

impl From<Profile> for Config {
    fn from(profile: Profile) -> Self {
        profile.config()
    }
}
