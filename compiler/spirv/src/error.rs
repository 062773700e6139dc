//! What a module cannot express.

use std::fmt;

use shakedown_ir::Environment;

/// The first thing in a shader that SPIR-V cannot express in an environment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// What kind of thing it is.
    pub cause: Cause,
    /// The variable or function concerned; empty if there is none.
    pub name: String,
    /// The environment that was asked for.
    pub environment: Environment,
}

macro_rules! causes {
    ($($cause:ident $words:literal,)*) => {
        /// A kind of thing that SPIR-V cannot express.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Cause {
            $(#[doc = concat!("It is ", $words, ".")] $cause,)*
        }

        impl fmt::Display for Cause {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(match self {
                    $(Self::$cause => $words,)*
                })
            }
        }
    };
}

causes! {
    Subroutine "a subroutine uniform",
    Builtin "a builtin input or output that it has no decoration for",
    BuiltinUniform "a builtin uniform",
    LooseUniform "a uniform outside a block",
    AtomicCounter "an atomic counter",
    Rectangle "a rectangle texture or image",
    PixelCenterInteger "the layout `pixel_center_integer`",
    AdvancedBlending "a `blend_support` layout",
    AliasedInput "a vertex input that shares a location with another",
    Location "a varying that does not fit in 32 locations",
    UntracedResource "a sampler, image or counter that cannot be traced to one uniform",
    NeedsVulkan1_1 "what needs the target environment `vulkan1.1` or later",
    NeedsVulkan1_2 "what needs the target environment `vulkan1.2` or later",
    NullReference "a constant that holds a buffer reference",
    SpecializedGrid "an array of arrays of resources with a specialised length",
    UnsizedRecord "an array without a size in a shader record",
    MissingBody "a function with no body",
    LongInstruction "an instruction of more than 65,535 words, such as a long array constant",
    DeepControlFlow "control flow that nests more than 1,023 deep",
    DeepType "a type that nests more than 255 deep",
    ManyMembers "a struct with more than 16,383 members",
    ManyParameters "a function with more than 255 parameters",
    ManyVariables "more than 65,535 global or 524,287 local variables",
    ManyIds "more than 4,194,302 results",
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let api = match self.environment {
            Environment::OpenGl => "OpenGL",
            Environment::Vulkan => "Vulkan",
        };
        write!(formatter, "SPIR-V for {api} cannot express {}", self.cause)?;
        if self.name.is_empty() { Ok(()) } else { write!(formatter, ": `{}`", self.name) }
    }
}

impl std::error::Error for Error {}
