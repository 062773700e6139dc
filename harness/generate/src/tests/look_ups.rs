//! Every kind of texture and of look-up comes up, where the language and the test's format have it.

use arbitrary::Unstructured;

use crate::{Profile, Program, generate, seed_bytes};

/// Pieces of text, separated by `|`.
const COMMON: &[&str] = &[
    "texture(|textureOffset(|textureProj(|textureProjOffset(|textureLod(|textureLodOffset(",
    "textureProjLod(|textureProjLodOffset(|textureGrad(|textureGradOffset(|textureProjGrad(",
    "textureProjGradOffset(|texelFetch(|texelFetchOffset(|textureGather(|textureGatherOffset(",
    "textureGatherOffsets(|textureSize(| sampler2D | sampler3D |sampler2DArray |isampler2D ",
];
const DESKTOP: &str =
    "textureQueryLevels(|sampler1D |sampler1DArray |sampler2DShadow |2DArrayShadow";
const VULKAN: &str = "usampler|samplerCube|CubeArray|CubeShadow|CubeArrayShadow|itexture|samplerShadow \
    |[nonuniformEXT(|nonuniformEXT(sampler|uimage2D|rgba8i, |readonly uniform";

fn assert_all_come_up(profile: Profile, pieces: &[&str]) {
    let mut missing: Vec<_> = pieces.iter().flat_map(|it| it.split('|')).collect();
    let is_complete = (0..3000).any(|seed| {
        let program: Program = generate(&mut Unstructured::new(&seed_bytes(seed)), profile);
        for stage in program.stages().into_iter().filter(|_| !program.textures.is_empty()) {
            let text = program.stage_listing(stage).text;
            missing.retain(|piece| !text.contains(piece));
        }
        missing.is_empty()
    });
    assert!(is_complete, "{profile:?} never has {missing:?}");
}

#[test]
fn compute_shaders_have_every_look_up() {
    assert_all_come_up(Profile::Es, COMMON);
    assert_all_come_up(Profile::Compute, &[DESKTOP, "sampler1DShadow|sampler1DArrayShadow"]);
    assert_all_come_up(Profile::VkCompute, &[DESKTOP, VULKAN]);
}

#[test]
fn stages_that_draw_have_look_ups_in_early_versions_and_in_quads() {
    assert_all_come_up(
        Profile::Graphics,
        &["texture(|texelFetch(|texture2D(|texture2DProj(|texture2DLod("],
    );
    assert_all_come_up(
        Profile::VkGraphics,
        &["[nonuniformEXT(|samplerCube|textureGather(|gl_FragCoord.xy * 32.0"],
    );
}
