//! The limits on input. Past one of them, parsing stops at once with an error that names it.

/// The largest source text, in bytes.
pub const MAX_SOURCE_BYTES: usize = 8 << 20;

/// The most tokens after preprocessing. It bounds the memory of all later steps.
pub const MAX_TOKENS: usize = 1 << 19;

/// The deepest nesting of statements, expressions and structures, all counted together.
///
/// It bounds the recursion of any walk that follows [`Tree::binary_chain`](crate::tree::Tree::binary_chain)
/// by iteration. Further terms of a sum and further `else if` arms do not count.
pub const MAX_NESTING: usize = 256;

/// The deepest nesting of macro calls in the arguments of macro calls, and of operators in `#if`.
pub const MAX_MACRO_DEPTH: usize = 128;

/// The most tokens that macro expansion may copy in one shader. A long token counts as several.
pub const MAX_MACRO_TOKENS: usize = 1 << 22;

/// The longest identifier in GLSL ES, as its specification demands. Desktop GLSL has no limit here.
pub const MAX_ES_IDENTIFIER_BYTES: usize = 1024;

/// The most errors kept for one shader, and the most warnings.
pub const MAX_DIAGNOSTICS: usize = 100;

/// The most parameters of one macro.
pub const MAX_MACRO_PARAMETERS: usize = 256;

/// The longest string, with its quotes.
pub const MAX_STRING_BYTES: usize = 4096;

/// The deepest nesting of `#include`.
pub const MAX_INCLUDE_DEPTH: usize = 64;

/// The most `#include` directives that one shader carries out.
pub const MAX_INCLUDES: usize = 1 << 14;

/// The most bytes that they bring in. A file counts each time that it is included.
pub const MAX_INCLUDED_BYTES: usize = 64 << 20;
