//! Graphics programs have all that the profile promises, within what their version guarantees.

use std::sync::LazyLock;

use arbitrary::Unstructured;

use crate::ast::Storage;
use crate::version::Since;
use crate::{DeviceNeed, Profile, Program, Stage, generate, seed_bytes};

static SAMPLE: LazyLock<Vec<Program>> = LazyLock::new(|| {
    let program = |seed| generate(&mut Unstructured::new(&seed_bytes(seed)), Profile::Graphics);
    (0..400).map(program).collect()
});

/// Pieces of text, separated by `|`.
const TEXTS: &[&str] = &[
    "#version 110|#version 120|#version 130|#version 140|#version 150|#version 330|#version 400",
    "#version 410|#version 420|#version 430|#version 440|#version 450|#version 100\n|#version 300 es",
    "#version 310 es|#version 320 es|attribute mat|varying vec|centroid varying|in dvec|flat in uint",
    "smooth out|noperspective in|sample in|flat out dmat|flat out S|, component = 2) |) out B| };",
    "(points) in|(lines) in|(triangles) in|(lines_adjacency) in|(triangles_adjacency) in|[];",
    "(points, max_vertices|(triangle_strip, |EndPrimitive();|gl_PrimitiveIDIn|gl_VertexID",
    "discard;|dFdx(|fwidth(|dFdyFine(|dFdxCoarse(|gl_FrontFacing|gl_FragDepth|gl_FragColor",
    "gl_FragData[2]|layout(location = 2) out|uniform Settings|\nuniform mediump |unpackDouble2x32(",
    "slot = gl_VertexID|slot = gl_PrimitiveIDIn|[slot] += |atomicMax(total|atomicExchange(r|imageStore(",
];
const VULKAN_TEXTS: &[&str] = &[
    "gl_VertexIndex|gl_InstanceIndex|gl_PointSize|, component = |demote;|helperInvocationEXT()",
    "terminateInvocation;|subgroupQuadSwap|flat in u64vec|in f16vec|flat in i16vec|push_constant",
    "constant_id|slot = gl_VertexIndex|atomicAdd(|imageAtomic|EmitVertex();",
];

static VULKAN_SAMPLE: LazyLock<Vec<Program>> = LazyLock::new(|| {
    let program = |seed| generate(&mut Unstructured::new(&seed_bytes(seed)), Profile::VkGraphics);
    (0..400).map(program).collect()
});

fn text(program: &Program) -> String {
    program.stages().into_iter().map(|stage| program.stage_listing(stage).text).collect()
}

#[test]
fn every_version_and_kind_of_interface_comes_up() {
    for (sample, pieces) in [(&SAMPLE, TEXTS), (&VULKAN_SAMPLE, VULKAN_TEXTS)] {
        let texts: Vec<_> = sample.iter().map(text).collect();
        let mut missing: Vec<_> = pieces.iter().flat_map(|line| line.split('|')).collect();
        missing.retain(|piece| !texts.iter().any(|text| text.contains(piece)));
        assert_eq!(missing, [""; 0]);
    }
}

/// An implementation may have room for none.
#[test]
fn a_stage_with_storage_asks_opengl_for_it() {
    for (seed, program) in SAMPLE.iter().enumerate() {
        let limits = program.least_limits();
        for stage in program.stages() {
            let text = program.stage_listing(stage).text;
            for (word, limit) in
                [("buffer ", "SHADER_STORAGE_BLOCKS"), ("image2D ", "IMAGE_UNIFORMS")]
            {
                let name = format!("{stage:?}_{limit}").to_uppercase();
                let asked = limits.iter().find(|it| it.0 == name).map_or(0, |it| it.1);
                let declared = text.matches(word).count() as u32;
                assert!(
                    (declared..=2 * declared).contains(&asked),
                    "seed {seed}: {name} is {asked}"
                );
            }
        }
    }
}

/// Vulkan asks for the feature even if the stage only could write.
#[test]
fn a_stage_with_writable_memory_asks_vulkan_for_it() {
    for (seed, program) in VULKAN_SAMPLE.iter().enumerate() {
        let needs = program.interface().needs;
        for stage in program.stages() {
            let is_writable = |line: &str| {
                line.contains("binding = ")
                    && (line.contains("buffer ") || line.contains("image2D "))
                    && !line.contains("readonly ")
            };
            let feature = match stage {
                Stage::Fragment => "fragmentStoresAndAtomics",
                _ => "vertexPipelineStoresAndAtomics",
            };
            let writes = program.stage_listing(stage).text.lines().any(is_writable);
            assert!(
                !writes || needs.contains(&DeviceNeed::Feature(feature)),
                "seed {seed}: {stage:?}"
            );
        }
    }
}

#[test]
fn interfaces_stay_within_the_least_limits() {
    for (seed, program) in SAMPLE.iter().enumerate() {
        let is_early = !program.version.has(Since::IN_AND_OUT);
        let limits = [
            (Stage::Vertex, Storage::Input, if is_early { 8 } else { 16 }),
            (Stage::Vertex, Storage::Output, if is_early { 8 } else { 15 }),
            (Stage::Fragment, Storage::Input, if is_early { 8 } else { 15 }),
            (Stage::Fragment, Storage::Uniform, if is_early { 16 } else { 224 }),
        ];
        for (stage, storage, limit) in limits {
            let globals = program.globals_of(&program.code_of(stage));
            let variables = globals.iter().map(|&id| &program[id]);
            // Those that start inside a location share it with another.
            let counted =
                variables.filter(|it| it.storage == storage && it.placement.component < Some(1));
            let used: u32 = counted.map(|variable| program.types.locations(variable.ty)).sum();
            assert!(used <= limit, "seed {seed}: {used} for {storage:?} of {stage:?}");
        }
    }
}

/// No checker would object, since an implementation may allow more.
#[test]
fn es_100_has_only_counted_for_loops() {
    let programs = SAMPLE.iter().filter(|program| program.version.number() == 100);
    let texts: String = programs.map(text).collect();
    let loops: Vec<_> = texts.lines().filter(|line| line.contains("for (")).collect();
    let is_counted = |line: &str| line.contains(" = 0; i") && line.contains(" < ");
    assert!(loops.len() > 50 && loops.into_iter().all(is_counted));
    assert!(!texts.contains("while"));
}
