//! Shakedown's GLSL preprocessor and parser, for GLSL 1.10 to 4.60 and ES 1.00 to 3.20.
//!
//! This crate is internal and unstable. It must never know what a name means, what type an
//! expression has, or anything of the IR, and it does no I/O.

mod diagnostic;
mod extension;
mod include;
mod lexer;
pub mod limits;
mod literal;
mod parse;
mod preprocess;
mod render;
mod source_file;
mod source_map;
mod span;
mod symbol;
mod token;
pub mod tree;
mod version;
mod words;

pub use diagnostic::{Diagnostic, Diagnostics, Note, Severity};
pub use extension::{Behavior, Extension, ExtensionDirective, ExtensionSet, ExtensionState};
pub use include::{Include, IncludeResolver, IncludedFile};
pub use literal::string_value;
pub use parse::{parse, parse_file};
pub use preprocess::{
    ZERO_BYTE_MESSAGE, preprocess, preprocess_file, stage_of_pragma, stated_stage,
};
pub use render::render_across;
pub use shakedown_language::{Environment, Stage, VulkanVersion};
pub use source_file::SourceFile;
pub use source_map::{FileId, Location, SourceMap};
pub use span::Span;
pub use symbol::{Interner, Symbol};
pub use version::{NEVER, Profile, Version};

/// What the caller decides about a shader.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// The stage it is for.
    pub stage: Stage,
    /// The API it is for.
    pub environment: Environment,
    /// The version of Vulkan, if that is the API.
    pub vulkan: VulkanVersion,
    /// Whether what the specification forbids but glslang accepts is only a warning.
    pub lenient: bool,
    /// Whether an input or output of Vulkan may leave its `location` to the linker.
    pub auto_locations: bool,
    /// Macros to define first, as name and replacement text, like `-D`.
    pub defines: &'a [(String, String)],
    /// Macros to undefine after that, like `-U`.
    pub undefines: &'a [String],
    /// Finds the files of `#include`, which is an error without it.
    pub includes: Option<&'a dyn IncludeResolver>,
    /// New defaults of specialisation constants, as `constant_id` and the text of a value.
    pub specialization: &'a [(u32, String)],
    /// The version of a shader that has no `#version`.
    pub default_version: Version,
    /// The extensions that a shader may enable, where its version allows them.
    pub extensions: ExtensionSet,
}

impl Options<'_> {
    /// OpenGL, strict, no macros or includes, GLSL 1.10 by default, and every known extension.
    pub fn new(stage: Stage) -> Self {
        let default_version = Version::desktop(110);
        Self {
            stage,
            environment: Environment::OpenGl,
            vulkan: VulkanVersion::V1_0,
            lenient: false,
            auto_locations: false,
            defines: &[],
            undefines: &[],
            includes: None,
            specialization: &[],
            default_version,
            extensions: ExtensionSet::ALL,
        }
    }
}

/// A `#pragma` directive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pragma {
    /// Its tokens, unexpanded, with only the spaces that keep them apart: `STDGL invariant(all)`.
    pub text: String,
    /// The whole directive.
    pub span: Span,
}

impl std::fmt::Display for Pragma {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // A backslash at the very end would join the next line to this one.
        let guard = if self.text.ends_with('\\') { " " } else { "" };
        write!(formatter, "#pragma {}{guard}", self.text)
    }
}

/// A shader after parsing. After an error the tree lacks the statements and declarations that
/// could not be read, so checking it would report false errors.
#[derive(Clone, Debug)]
pub struct Parsed {
    /// The syntax.
    pub tree: tree::Tree,
    /// The names in the tree.
    pub interner: Interner,
    /// The stage given in the options.
    pub stage: Stage,
    /// The API given in the options.
    pub environment: Environment,
    /// The version of Vulkan given in the options.
    pub vulkan: VulkanVersion,
    /// Whether the options ask for leniency.
    pub lenient: bool,
    /// Whether the options leave locations to the linker.
    pub auto_locations: bool,
    /// The new defaults of specialisation constants given in the options.
    pub specialization: Vec<(u32, String)>,
    /// The version, stated or by default.
    pub version: Version,
    /// The extensions that this shader may enable, each of which has a macro.
    pub supported_extensions: ExtensionSet,
    /// The `#extension` directives, in order.
    pub extensions: Vec<ExtensionDirective>,
    /// The `#pragma` directives, in order.
    pub pragmas: Vec<Pragma>,
    /// Errors and warnings.
    pub diagnostics: Diagnostics,
}

impl Parsed {
    /// The first `#pragma` with this text, such as `use_vulkan_memory_model`.
    pub fn pragma(&self, text: &str) -> Option<&Pragma> {
        self.pragmas.iter().find(|pragma| pragma.text == text)
    }

    /// What would make a keyword of `name`, which this shader has as a plain name.
    pub fn keyword_advice(&self, name: Symbol) -> Option<String> {
        words::Word::of(name)?.advice(self.version, self.environment)
    }

    /// The offset from which other extensions may be in force than at `offset`.
    pub fn next_extension_directive(&self, offset: u32) -> u32 {
        let before = self.extensions.partition_point(|directive| directive.span.start < offset);
        self.extensions.get(before).map_or(u32::MAX, |directive| directive.span.start + 1)
    }

    /// The extensions in force at `offset`.
    pub fn extensions_at(&self, offset: u32) -> ExtensionState {
        let before = self.extensions.partition_point(|directive| directive.span.start < offset);
        let enabled = self.supported_extensions.intersection(ExtensionSet::ON_BY_DEFAULT);
        let initial = ExtensionState { enabled, warned: ExtensionSet::EMPTY };
        self.extensions[..before].last().map_or(initial, |directive| directive.state)
    }
}
