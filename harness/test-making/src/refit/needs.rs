//! Tells which of a script's demands on the device its shaders can no longer have.
//!
//! No test can tell: a target enables what a module needs, whatever the script says, whereas Amber
//! enables only that.

use shakedown_test_files::DeviceNeed;
use shakedown_typed_tree::{Type, Unit};

/// Parts of the names of needs, and then the parts of words of which a shader with that need has
/// at least one. A need that no row names stays.
const SIGNS: &[(&str, &str)] = &[
    ("shaderfloat64", "double"),
    ("int64", "int64"),
    ("shaderint16 shader_int16", "int16"),
    ("shaderint8 8bit", "int8"),
    ("shaderfloat16 half_float", "float16"),
    ("float16_int8", "float16 int8"),
    ("16bit", "int16 float16"),
    ("pushconstant", "push_constant"),
    ("subgroup", "subgroup ballot invocationarb invocationsarb invocationsequalarb"),
    (".vote", "subgroup_vote"),
    (".arithmetic", "subgroup_arithmetic"),
    (".ballot", "ballot"),
    (".shuffle", "subgroup_shuffle"),
    (".shufflerelative", "shuffle_relative"),
    (".clustered", "subgroup_clustered"),
    (".quad", "quad"),
    ("rotate", "rotate"),
    ("extendedtypes extended_types", "extended_types"),
    ("maximalreconvergence maximal_reconvergence", "maximally_reconverges"),
    ("uniformcontrolflow uniform_control_flow", "uniform_control_flow"),
    ("deviceaddress device_address", "buffer_reference"),
    ("scalar_block_layout scalarblocklayout", "scalar"),
    ("nonuniformindexing descriptor_indexing", "nonuniform"),
    ("arraydynamicindexing", "["),
    ("sampledimagearray", "sampler texture"),
    ("storageimage", "image"),
    ("dotproduct dot_product", "dot_product"),
    ("demote", "demote helperinvocationext"),
    ("terminate", "terminateinvocation"),
    ("expectassume expect_assume", "expect_assume"),
    ("zeroinitialize zero_initialize", "null_initializer"),
    ("standard_layout", "std430 scalar"),
    ("shader_atomic", "atomic"),
    ("storesandatomics", "buffer image"),
    ("memorymodel memory_model", "memory_scope memory_model"),
    ("imagegatherextended", "gather"),
    ("imagecubearray", "cubearray"),
    ("geometryshader", "max_vertices"),
    ("clipdistance", "clipdistance"),
    ("culldistance", "culldistance"),
];

/// The text of some shaders and the names of the types of all their numbers, in lower case.
pub(super) struct Vocabulary(String);

impl Vocabulary {
    pub(super) fn of(units: &[&Unit], sources: &[&str]) -> Self {
        let mut scalars = Vec::new();
        for unit in units {
            let fields = unit.types.structs.iter().flat_map(|it| &it.1.fields).map(|it| it.ty);
            let variables = unit.variables.iter().map(|it| it.1.ty);
            for ty in unit.exprs.iter().map(|it| it.1.ty).chain(variables).chain(fields) {
                if let Type::Basic(basic) = unit[unit.types.innermost(ty)]
                    && !scalars.contains(&basic.scalar.name())
                {
                    scalars.push(basic.scalar.name());
                }
            }
        }
        Self([sources, &scalars].concat().join(" ").to_lowercase())
    }

    fn has_any(&self, parts: &str) -> bool {
        parts.split(' ').any(|part| self.0.contains(part))
    }

    pub(super) fn has_subgroups(&self) -> bool {
        self.may_need(&DeviceNeed::Feature("subgroup".into()))
    }

    pub(super) fn may_need(&self, need: &DeviceNeed) -> bool {
        let (DeviceNeed::Feature(name) | DeviceNeed::Extension(name)) = need else { return true };
        let name = name.to_lowercase();
        let mut rows = SIGNS.iter().filter(|row| row.0.split(' ').any(|part| name.contains(part)));
        rows.all(|row| self.has_any(row.1))
    }
}
