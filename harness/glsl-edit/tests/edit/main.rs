//! Tests of the tree, its edits and its printer through the crate's public interface.

mod changes;
mod depth;
mod round_trip;
mod vulkan;

use shakedown_glsl_edit::Piece;
use shakedown_syntax::{Environment, Options, Parsed, SourceFile, SourceMap, Stage, VulkanVersion};

fn options() -> Options<'static> {
    Options::new(Stage::Compute)
}

fn for_vulkan() -> Options<'static> {
    Options { environment: Environment::Vulkan, vulkan: VulkanVersion::V1_3, ..options() }
}

fn import(source: &str, parsed: &Parsed) -> Option<Vec<Piece>> {
    shakedown_glsl_edit::import(&SourceMap::new(SourceFile::new("", source)), parsed)
}

fn parse(source: &str) -> Parsed {
    shakedown_syntax::parse(source, &options())
}

#[track_caller]
fn parse_valid(source: &str) -> Parsed {
    let parsed = parse(source);
    assert!(!parsed.diagnostics.has_errors(), "{}", parsed.diagnostics.render("test", source));
    parsed
}

/// A GLSL 4.60 shader whose `main` holds `statements`.
fn in_main(statements: &str) -> String {
    format!("#version 460\nvoid main() {{\n{statements}\n}}\n")
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
