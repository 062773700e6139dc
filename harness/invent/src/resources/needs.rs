//! What a program asks of its target.

use shakedown_syntax::{Extension, Stage, VulkanVersion};
use shakedown_test_files::{DeviceNeed, Pipeline, Requirement, Section, ShaderTest, Subgroups};
use shakedown_test_making::requirements_of;
use shakedown_typed_tree::{Callee, ExprKind, Modifiers, Packing, Storage, Type, Unit};

use crate::Plain;

/// That of a target with no device.
const USUAL_SUBGROUP_SIZE: u32 = 32;

/// A [sign](signs), and then the features and the extensions that it needs. A target finds them
/// in the module, but Amber enables only what a script names.
const NEEDS: &[(&str, &str)] = &[
    ("double", "shaderFloat64"),
    ("int64_t", "shaderInt64"),
    ("uint64_t", "shaderInt64"),
    ("GL_EXT_shader_explicit_arithmetic_types_int16", "shaderInt16"),
    (
        "GL_EXT_shader_explicit_arithmetic_types_int8",
        "Float16Int8Features.shaderInt8 VK_KHR_shader_float16_int8",
    ),
    (
        "GL_EXT_shader_explicit_arithmetic_types_float16",
        "Float16Int8Features.shaderFloat16 VK_KHR_shader_float16_int8",
    ),
    ("16 in Buffer", "Storage16BitFeatures.storageBuffer16BitAccess VK_KHR_16bit_storage"),
    (
        "16 in Uniform",
        "Storage16BitFeatures.uniformAndStorageBuffer16BitAccess VK_KHR_16bit_storage",
    ),
    ("16 in Push", "Storage16BitFeatures.storagePushConstant16 VK_KHR_16bit_storage"),
    ("16 in Varying", "Storage16BitFeatures.storageInputOutput16 VK_KHR_16bit_storage"),
    ("8 in Buffer", "Storage8BitFeatures.storageBuffer8BitAccess VK_KHR_8bit_storage"),
    ("8 in Uniform", "Storage8BitFeatures.uniformAndStorageBuffer8BitAccess VK_KHR_8bit_storage"),
    ("8 in Push", "Storage8BitFeatures.storagePushConstant8 VK_KHR_8bit_storage"),
    ("reference", "BufferDeviceAddressFeatures.bufferDeviceAddress"),
    ("scalar", "VK_EXT_scalar_block_layout"),
    ("GL_EXT_nonuniform_qualifier", "VK_EXT_descriptor_indexing"),
    ("GL_EXT_demote_to_helper_invocation", "VK_EXT_shader_demote_to_helper_invocation"),
    ("GL_EXT_terminate_invocation", "VK_KHR_shader_terminate_invocation"),
    ("GL_EXT_integer_dot_product", "VK_KHR_shader_integer_dot_product"),
    ("geometry", "geometryShader"),
    ("gl_ClipDistance", "shaderClipDistance"),
    ("gl_CullDistance", "shaderCullDistance"),
    ("cubes", "imageCubeArray"),
    ("stores in fragment", "fragmentStoresAndAtomics"),
    ("stores in vertex", "vertexPipelineStoresAndAtomics"),
];

/// A test with these shaders, which are checked as `units`, and no script.
pub(crate) fn bare_test(plain: &Plain, shaders: &[Section], units: &[Unit]) -> ShaderTest {
    let mut test = ShaderTest { shaders: shaders.to_vec(), ..ShaderTest::default() };
    if plain.is_vulkan() {
        test.pipeline = Some(pipeline(plain, shaders, units));
        return test;
    }
    // It is also the version of a shader that states none, which is the lowest.
    let states_none = shaders.iter().any(|it| !it.source.contains("version"));
    let versions = units.iter().map(|unit| unit.version);
    let version = match states_none {
        true => versions.min_by_key(|it| it.number),
        false => versions.max_by_key(|it| it.number),
    };
    test.requirements.extend(version.into_iter().flat_map(requirements_of));
    for extension in extensions(shaders).filter(|it| !it.name().starts_with("GL_GOOGLE")) {
        let required = Requirement::Extension { name: extension.name().into(), present: true };
        let is_there =
            version.is_some_and(|it| extension.is_available_in(it)) && !extension.needs_vulkan();
        if is_there && !test.requirements.contains(&required) {
            test.requirements.push(required);
        }
    }
    test
}

/// Those that the shaders turn on. With `enable` too, a target that lacks one would see other code.
fn extensions(shaders: &[Section]) -> impl Iterator<Item = Extension> {
    shaders.iter().flat_map(|it| it.source.lines()).filter_map(|line| {
        let directive =
            line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("extension")?;
        let (name, behaviour) = directive.split_once(':')?;
        Extension::from_name(name.trim()).filter(|_| !behaviour.trim_start().starts_with("disable"))
    })
}

fn pipeline(plain: &Plain, shaders: &[Section], units: &[Unit]) -> Pipeline {
    let mut all: Vec<String> = extensions(shaders).map(|it| it.name().into()).collect();
    units.iter().for_each(|unit| signs(unit, &mut all));
    let rows = NEEDS.iter().filter(|row| all.iter().any(|it| it == row.0));
    let needs = rows.flat_map(|row| row.1.split(' ')).map(|name| match name.starts_with("VK_") {
        true => DeviceNeed::Extension(name.into()),
        false => DeviceNeed::Feature(name.into()),
    });
    let mut needs: Vec<_> = needs.collect();
    needs.sort();
    needs.dedup();
    let has_subgroups = all.iter().any(|it| {
        ["subgroup", "gl_Subgroup", "gl_NumSubgroups", "gl_SubGroup"]
            .iter()
            .any(|start| it.starts_with(start))
            || it.ends_with("ARB")
    });
    let compute = units.iter().find(|unit| unit.stage == Stage::Compute).filter(|_| has_subgroups);
    let subgroups = compute.map(|unit| {
        let size = plain.subgroup_size.unwrap_or(USUAL_SUBGROUP_SIZE);
        let is_full = unit.local_size.is_some_and(|it| it[0].is_multiple_of(size));
        Subgroups { size: Some(size), is_full: is_full && plain.vulkan < VulkanVersion::V1_3 }
    });
    Pipeline { version: plain.vulkan, needs, subgroups, ..Pipeline::default() }
}

/// Adds words for what a unit has: its stage, its scalars, its builtins, and what is where.
fn signs(unit: &Unit, all: &mut Vec<String>) {
    let mut add = |sign: &str| {
        if !all.iter().any(|it| it == sign) {
            all.push(sign.to_owned());
        }
    };
    add(unit.stage.name());
    for (_, expr) in unit.exprs.iter() {
        match unit[expr.ty] {
            Type::Basic(basic) => add(basic.scalar.name()),
            Type::Reference(_) => add("reference"),
            Type::Sampler(it) if it.arrayed && it.position_count() == 3 => add("cubes"),
            _ => {}
        }
        if let ExprKind::Call { callee: Callee::Device(function), .. } = expr.kind {
            add(function.name());
        }
    }
    for variable in unit.globals.iter().map(|&id| &unit[id]) {
        let (layout, modifiers) = (variable.qualifiers.layout, variable.qualifiers.modifiers);
        if let Some(builtin) = variable.builtin.filter(|_| modifiers.contains(Modifiers::USED)) {
            add(builtin.name());
        }
        if layout.packing == Some(Packing::Scalar) {
            add("scalar");
        }
        let place = match variable.storage {
            _ if layout.is_push_constant => "Push",
            Storage::Buffer => "Buffer",
            Storage::Uniform => "Uniform",
            Storage::In | Storage::Out => "Varying",
            _ => continue,
        };
        if variable.storage == Storage::Buffer && modifiers.contains(Modifiers::WRITTEN) {
            add(&format!("stores in {}", unit.stage.name()));
        }
        let (mut types, mut seen) = (vec![variable.ty], Vec::new());
        while let Some(ty) = types.pop() {
            match unit[unit.types.innermost(ty)] {
                Type::Basic(basic) => add(&format!("{} in {place}", basic.scalar.bits())),
                Type::Struct(body) if !seen.contains(&body) => {
                    seen.push(body);
                    types.extend(unit[body].fields.iter().map(|it| it.ty));
                }
                _ => {}
            }
        }
    }
}
