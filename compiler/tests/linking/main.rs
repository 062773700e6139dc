//! Links programs written in GLSL.
//!
//! A program is a version and then its objects, each after a tag such as `<vert>`. A stage in which
//! no object mentions `main` gets an empty one. `vulkan` before a version compiles for Vulkan.

mod extensions;
mod locations;
mod objects;
mod places;
mod resources;
mod stages;
mod vulkan;

use shakedown_compiler::{
    LinkOptions, Object, Options, Program, Stage, TargetEnv, compile, link_with,
};

/// What a case expects when it links.
const LINKS: &str = "it links";

fn objects(program: &str) -> Vec<Object> {
    let (version, rest) = program.split_once('<').unwrap();
    let sources: Vec<_> = rest.split(" <").map(|object| object.split_once('>').unwrap()).collect();
    let options = Options::default()
        .define("POINTS", "layout(points) in; layout(points, max_vertices = 1) out;")
        .define("CONTROL", "layout(vertices = 3) out;")
        .define("EVALUATION", "layout(triangles) in;");
    let object = |(at, &(tag, source)): (usize, &(&str, &str))| {
        let (extension, version) = tag.split_once(' ').unwrap_or((tag, version));
        let mut same_stage = sources.iter().enumerate().filter(|it| it.1.0.starts_with(extension));
        let has_main = same_stage.clone().any(|(_, (_, source))| source.contains("main"));
        let needs_main = !has_main && same_stage.next().is_some_and(|first| first.0 == at);
        let main = if needs_main { "void main() {}" } else { "" };
        let (options, version) = match version.strip_prefix("vulkan ") {
            Some(version) => (options.clone().target_env(TargetEnv::Vulkan1_3), version),
            None => (options.clone(), version),
        };
        let text = format!("#version {version}\n{source}\n{main}");
        compile(tag, &text, Stage::from_extension(extension).unwrap(), &options)
            .unwrap_or_else(|error| panic!("{program}\n{error}"))
    };
    sources.iter().enumerate().map(object).collect()
}

/// Links, and checks that the objects are unchanged and that their order does not decide.
fn link(program: &str, options: &LinkOptions) -> Result<Program, String> {
    let objects = objects(program);
    let print = || objects.iter().map(Object::ir).collect::<Vec<_>>();
    let before = print();
    let linked = link_with(&objects.iter().collect::<Vec<_>>(), options);
    let reversed = link_with(&objects.iter().rev().collect::<Vec<_>>(), options);
    assert_eq!(linked.is_ok(), reversed.is_ok(), "{program}");
    assert_eq!(print(), before, "{program}");
    for stage in linked.iter().flat_map(stage_listings) {
        shakedown_ir::validate(&shakedown_ir::parse(&stage).unwrap()).unwrap();
    }
    linked.map_err(|error| error.diagnostics()[0].message().to_owned())
}

fn stage_listings(program: &Program) -> Vec<String> {
    let listing = format!("\n{}", program.ir());
    listing.split("\nshader ").skip(1).map(|stage| format!("shader {stage}")).collect()
}

/// Each case is a program, and a part of its error or [`LINKS`].
fn check_with(options: &LinkOptions, cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|(program, expected)| {
        let found = link(program, options).err().unwrap_or(LINKS.into());
        (!found.contains(expected))
            .then(|| format!("{program}\n  wanted: {expected}\n  found: {found}"))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn check(cases: &[(&str, &str)]) {
    check_with(&LinkOptions::default(), cases);
}
