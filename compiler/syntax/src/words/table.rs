//! Which versions and extensions have each keyword and reserved word.

use std::ops::Range;

use crate::Extension::{self, *};
use crate::{ExtensionSet, NEVER, Version};

/// A range of desktop versions and a range of ES versions.
pub(super) struct Versions(Range<u16>, Range<u16>);

const fn since(desktop: u16, es: u16) -> Versions {
    Versions(desktop..NEVER, es..NEVER)
}

const ALWAYS: Versions = since(110, 100);
const NOWHERE: Versions = since(NEVER, NEVER);

impl Versions {
    pub(super) fn of_language(&self, version: Version) -> &Range<u16> {
        if version.is_es() { &self.1 } else { &self.0 }
    }

    pub(super) fn contains(&self, version: Version) -> bool {
        self.of_language(version).contains(&version.number)
    }
}

/// Words that came into the language together.
pub(super) struct Group {
    pub(super) keyword: Versions,
    /// Where the words are reserved when they are not keywords.
    pub(super) reserved: Versions,
    /// Any of these makes the words keywords, or plain names if they are never keywords.
    pub(super) extensions: ExtensionSet,
    /// The one of them to advise where no version has the words.
    pub(super) best_extension: Option<Extension>,
    /// Whether Vulkan takes the words, in every version.
    pub(super) is_of_vulkan: bool,
    pub(super) words: &'static str,
}

const fn group(
    keyword: Versions,
    reserved: Versions,
    extensions: &[Extension],
    words: &'static str,
) -> Group {
    Group {
        keyword,
        reserved,
        extensions: ExtensionSet::of(extensions),
        best_extension: extensions.first().copied(),
        is_of_vulkan: false,
        words,
    }
}

const fn vulkan(words: &'static str) -> Group {
    Group { is_of_vulkan: true, ..group(NOWHERE, NOWHERE, &[], words) }
}

/// Words that are plain names wherever none of `extensions` is on.
const fn only_with(extensions: &[Extension], words: &'static str) -> Group {
    group(NOWHERE, NOWHERE, extensions, words)
}

const ALL_TYPES: Extension = ExtShaderExplicitArithmeticTypes;
const LAYOUT_EXTENSIONS: &[Extension] = &[
    ArbComputeShader,
    ArbConservativeDepth,
    ArbExplicitAttribLocation,
    ArbExplicitUniformLocation,
    ArbFragmentCoordConventions,
    ArbSeparateShaderObjects,
    ArbShaderAtomicCounters,
    ArbShaderImageLoadStore,
    ArbShaderStorageBufferObject,
    ArbShadingLanguage420pack,
    ArbTessellationShader,
    ArbUniformBufferObject,
];
const IMAGES: &[Extension] = &[ArbShaderImageLoadStore];
const MEMORY: &[Extension] = &[ArbShaderImageLoadStore, ArbShaderStorageBufferObject];

/// Columns: where the words are keywords, where else they are reserved, extensions, words.
#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    group(ALWAYS, NOWHERE, &[],
        "break continue discard do else for if return struct while true false \
         const in out inout uniform void bool int float vec2 vec3 vec4 ivec2 ivec3 ivec4 \
         bvec2 bvec3 bvec4 mat2 mat3 mat4 sampler2D samplerCube"),
    group(Versions(110..NEVER, 100..300), ALWAYS, &[], "attribute varying"),
    group(since(120, 100), NOWHERE, &[], "invariant"),
    group(since(120, 300), NOWHERE, &[],
        "centroid mat2x2 mat2x3 mat2x4 mat3x2 mat3x3 mat3x4 mat4x2 mat4x3 mat4x4"),
    group(since(130, 100), since(120, 100), &[], "lowp mediump highp precision"),
    group(since(130, 300), ALWAYS, &[], "switch default"),
    group(since(130, 300), since(130, 100), &[], "flat"),
    group(since(130, 300), NOWHERE, &[],
        "case smooth uint uvec2 uvec3 uvec4 samplerCubeShadow sampler2DArray sampler2DArrayShadow \
         isampler2D isampler3D isamplerCube isampler2DArray \
         usampler2D usampler3D usamplerCube usampler2DArray"),
    group(since(130, NEVER), since(130, 300), &[],
        "noperspective sampler1DArray sampler1DArrayShadow \
         isampler1D isampler1DArray usampler1D usampler1DArray"),
    group(since(140, 300), NOWHERE, LAYOUT_EXTENSIONS, "layout"),
    group(since(400, 320), since(400, 300), &[ArbTessellationShader, OesTessellationShader], "patch"),
    group(since(400, 320), since(400, 300), &[ArbGpuShader5], "sample"),
    group(since(400, 320), since(400, 310), &[ArbGpuShader5, OesGpuShader5], "precise"),
    group(since(400, NEVER), since(400, 300), &[ArbShaderSubroutine], "subroutine"),
    group(since(400, NEVER), ALWAYS, &[ArbGpuShaderFp64], "double dvec2 dvec3 dvec4"),
    group(since(400, NEVER), since(400, 320), &[ArbGpuShaderFp64],
        "dmat2 dmat3 dmat4 dmat2x2 dmat2x3 dmat2x4 dmat3x2 dmat3x3 dmat3x4 dmat4x2 dmat4x3 dmat4x4"),
    group(since(420, 310), ALWAYS, MEMORY, "volatile"),
    group(since(420, 310), since(420, 300), MEMORY, "coherent restrict readonly writeonly"),
    group(since(420, 310), since(420, 300), &[ArbShaderAtomicCounters], "atomic_uint"),
    group(since(430, 310), NOWHERE, &[ArbShaderStorageBufferObject], "buffer"),
    group(since(430, 310), NOWHERE, &[ArbComputeShader], "shared"),

    group(since(110, NEVER), ALWAYS, &[], "sampler1D sampler1DShadow"),
    group(since(110, 300), ALWAYS, &[], "sampler3D sampler2DShadow"),
    group(since(140, NEVER), ALWAYS, &[ArbTextureRectangle], "sampler2DRect sampler2DRectShadow"),
    group(since(140, NEVER), since(140, 300), &[], "isampler2DRect usampler2DRect"),
    group(since(140, 320), since(130, 300), &[], "samplerBuffer"),
    group(since(140, 320), since(140, 300), &[], "isamplerBuffer usamplerBuffer"),
    group(since(150, 310), since(150, 300), &[ArbTextureMultisample],
        "sampler2DMS isampler2DMS usampler2DMS"),
    group(since(150, 320), since(150, 300), &[ArbTextureMultisample],
        "sampler2DMSArray isampler2DMSArray usampler2DMSArray"),
    group(since(400, 320), since(400, 310), &[ArbTextureCubeMapArray],
        "samplerCubeArray samplerCubeArrayShadow isamplerCubeArray usamplerCubeArray"),

    group(since(420, 310), since(130, 300), IMAGES,
        "image2D iimage2D uimage2D image3D iimage3D uimage3D imageCube iimageCube uimageCube \
         image2DArray iimage2DArray uimage2DArray"),
    group(since(420, 320), since(130, 300), IMAGES, "imageBuffer iimageBuffer uimageBuffer"),
    group(since(420, 320), since(420, 310), IMAGES, "imageCubeArray iimageCubeArray uimageCubeArray"),
    group(since(420, NEVER), since(130, 300), IMAGES,
        "image1D iimage1D uimage1D image1DArray iimage1DArray uimage1DArray"),
    group(since(420, NEVER), since(420, 310), IMAGES,
        "image2DRect iimage2DRect uimage2DRect image2DMS iimage2DMS uimage2DMS \
         image2DMSArray iimage2DMSArray uimage2DMSArray"),

    vulkan("sampler samplerShadow \
         texture1D itexture1D utexture1D texture1DArray itexture1DArray utexture1DArray \
         texture2D itexture2D utexture2D texture2DArray itexture2DArray utexture2DArray \
         texture2DMS itexture2DMS utexture2DMS texture2DMSArray itexture2DMSArray utexture2DMSArray \
         textureCube itextureCube utextureCube textureCubeArray itextureCubeArray utextureCubeArray \
         texture2DRect itexture2DRect utexture2DRect \
         texture3D itexture3D utexture3D textureBuffer itextureBuffer utextureBuffer"),
    vulkan("subpassInput isubpassInput usubpassInput subpassInputMS isubpassInputMS usubpassInputMS"),

    only_with(&[ExtShaderExplicitArithmeticTypesInt8, ALL_TYPES, ExtShader8bitStorage],
        "int8_t i8vec2 i8vec3 i8vec4 uint8_t u8vec2 u8vec3 u8vec4"),
    only_with(
        &[ExtShaderExplicitArithmeticTypesInt16, ALL_TYPES, ExtShader16bitStorage, AmdGpuShaderInt16],
        "int16_t i16vec2 i16vec3 i16vec4 uint16_t u16vec2 u16vec3 u16vec4"),
    only_with(&[ExtShaderExplicitArithmeticTypesInt32, ALL_TYPES],
        "int32_t i32vec2 i32vec3 i32vec4 uint32_t u32vec2 u32vec3 u32vec4"),
    only_with(&[ExtShaderExplicitArithmeticTypesInt64, ALL_TYPES, ArbGpuShaderInt64],
        "int64_t i64vec2 i64vec3 i64vec4 uint64_t u64vec2 u64vec3 u64vec4"),
    only_with(
        &[ExtShaderExplicitArithmeticTypesFloat16, ALL_TYPES, ExtShader16bitStorage, AmdGpuShaderHalfFloat],
        "float16_t f16vec2 f16vec3 f16vec4"),
    only_with(&[ExtShaderExplicitArithmeticTypesFloat16, ALL_TYPES, AmdGpuShaderHalfFloat],
        "f16mat2 f16mat3 f16mat4 f16mat2x2 f16mat2x3 f16mat2x4 \
         f16mat3x2 f16mat3x3 f16mat3x4 f16mat4x2 f16mat4x3 f16mat4x4"),
    only_with(&[ExtShaderExplicitArithmeticTypesFloat32, ALL_TYPES],
        "float32_t f32vec2 f32vec3 f32vec4 f32mat2 f32mat3 f32mat4 f32mat2x2 f32mat2x3 f32mat2x4 \
         f32mat3x2 f32mat3x3 f32mat3x4 f32mat4x2 f32mat4x3 f32mat4x4"),
    only_with(&[ExtShaderExplicitArithmeticTypesFloat64, ALL_TYPES],
        "float64_t f64vec2 f64vec3 f64vec4 f64mat2 f64mat3 f64mat4 f64mat2x2 f64mat2x3 f64mat2x4 \
         f64mat3x2 f64mat3x3 f64mat3x4 f64mat4x2 f64mat4x3 f64mat4x4"),
    only_with(&[ExtShaderImageInt64],
        "i64image1D u64image1D i64image1DArray u64image1DArray i64image2D u64image2D \
         i64image2DArray u64image2DArray i64image2DRect u64image2DRect i64image2DMS u64image2DMS \
         i64image2DMSArray u64image2DMSArray i64image3D u64image3D i64imageCube u64imageCube \
         i64imageCubeArray u64imageCubeArray i64imageBuffer u64imageBuffer"),
    only_with(&[KhrCooperativeMatrix], "coopmat"),
    only_with(&[KhrMemoryScopeSemantics],
        "devicecoherent queuefamilycoherent workgroupcoherent subgroupcoherent nonprivate"),
    only_with(&[ExtNonuniformQualifier], "nonuniformEXT"),
    only_with(&[ExtFragmentShaderBarycentric], "pervertexEXT"),
    only_with(&[ExtMeshShader], "perprimitiveEXT taskPayloadSharedEXT"),
    only_with(&[ExtRayTracing],
        "rayPayloadEXT rayPayloadInEXT hitAttributeEXT callableDataEXT callableDataInEXT \
         shadercallcoherent ignoreIntersectionEXT terminateRayEXT"),
    only_with(&[ExtRayTracing, ExtRayQuery], "accelerationStructureEXT"),
    only_with(&[ExtRayQuery], "rayQueryEXT"),
    only_with(&[ExtDemoteToHelperInvocation], "demote"),
    only_with(&[ExtTerminateInvocation], "terminateInvocation"),

    group(NOWHERE, ALWAYS, &[],
        "asm class union enum typedef template this goto inline noinline public static extern \
         external interface long short half fixed unsigned input output hvec2 hvec3 hvec4 \
         fvec2 fvec3 fvec4 sampler3DRect sizeof cast namespace using"),
    group(NOWHERE, since(130, 100), &[], "superp"),
    group(NOWHERE, since(130, 300), &[], "common partition active filter"),
    group(NOWHERE, since(420, 300), &[], "resource"),
    group(NOWHERE, Versions(110..140, 100..300), &[ArbUniformBufferObject], "packed"),
    group(NOWHERE, Versions(130..140, NEVER..NEVER), &[ArbUniformBufferObject], "row_major"),
    group(NOWHERE, Versions(130..420, NEVER..NEVER), &[],
        "image1DShadow image2DShadow image1DArrayShadow image2DArrayShadow"),
];
