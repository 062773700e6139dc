//! The table of builtin inputs and outputs.

use shakedown_ir::limits::{MAX_CLIP_AND_CULL_DISTANCES as MAX_DISTANCES, MAX_DRAW_BUFFERS};
use shakedown_syntax::Stage::{self, *};
use shakedown_typed_tree::Precision::{self, High, Low, Medium};
use shakedown_typed_tree::Storage::{self, In, Out};
use shakedown_typed_tree::{Basic, BuiltinBlock, BuiltinVariable, Modifiers, Scalar, TypeId};

use crate::features::Feature::{self, *};
use crate::limits::MAX_TEXTURE_COORDS;

const BOOL: TypeId = TypeId::BOOL;
const INT: TypeId = TypeId::INT;
const UINT: TypeId = TypeId::UINT;
const IVEC2: TypeId = Basic::vector(Scalar::INT, 2).id();
const UVEC2: TypeId = Basic::vector(Scalar::UINT, 2).id();
const UVEC4: TypeId = Basic::vector(Scalar::UINT, 4).id();
const MAT4X3: TypeId = Basic::matrix(Scalar::FLOAT, 4, 3).id();
const MAT3X4: TypeId = Basic::matrix(Scalar::FLOAT, 3, 4).id();
const UVEC3: TypeId = Basic::vector(Scalar::UINT, 3).id();
pub(super) const FLOAT: TypeId = TypeId::FLOAT;
const VEC2: TypeId = Basic::vector(Scalar::FLOAT, 2).id();
pub(super) const VEC3: TypeId = Basic::vector(Scalar::FLOAT, 3).id();
pub(super) const VEC4: TypeId = Basic::vector(Scalar::FLOAT, 4).id();

/// Whether a builtin is an array.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Size {
    Single,
    Fixed(u32),
    /// The shader gives the size, by a redeclaration or by its indices.
    AtMost(u32),
    /// One element for each primitive of a mesh.
    Primitives,
}

/// What a redeclaration outside a block is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RedeclaredFor {
    Size,
    Interpolation,
    Origin,
    Depth,
    /// To list the outputs of a separable program, in versions that have no blocks.
    Listing,
}

/// How some builtin inputs or outputs are declared.
pub(crate) struct Declaration {
    pub(crate) variables: &'static [BuiltinVariable],
    /// Those in which they are variables. There are none for the members of a mesh's blocks.
    pub(crate) stages: &'static [Stage],
    pub(crate) storage: Storage,
    /// The type, or that of an element.
    pub(crate) ty: TypeId,
    pub(crate) feature: Feature,
    pub(crate) size: Size,
    /// Its precision in GLSL ES, if the type has one.
    pub(crate) precision: Precision,
    pub(crate) is_patch: bool,
    pub(crate) block: Option<BuiltinBlock>,
    /// `None` if it cannot be redeclared outside its block.
    pub(crate) redeclaration: Option<RedeclaredFor>,
}

impl Declaration {
    const fn size(self, size: Size) -> Self {
        Self { size, ..self }
    }

    const fn precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    const fn patch(self) -> Self {
        Self { is_patch: true, ..self }
    }

    const fn of(self, block: BuiltinBlock) -> Self {
        Self { block: Some(block), ..self }
    }

    const fn redeclared_for(self, purpose: RedeclaredFor) -> Self {
        Self { redeclaration: Some(purpose), ..self }
    }

    const fn indices(self) -> Self {
        self.size(Size::Primitives).redeclared_for(RedeclaredFor::Size)
    }

    const fn up_to(self, limit: u32) -> Self {
        self.size(Size::AtMost(limit)).redeclared_for(RedeclaredFor::Size)
    }
}

macro_rules! declarations {
    ($($stages:tt $storage:ident $ty:ident $($variable:ident),+: $feature:ident
        $(.$option:ident($($argument:expr)?))*;)*) => {
        /// Every builtin input and output but `gl_in` and `gl_out`, whose members are the outputs
        /// of a geometry shader that are in `gl_PerVertex`, and the two blocks of a mesh shader.
        pub(crate) const DECLARATIONS: &[Declaration] = {
            use {BuiltinBlock::*, Size::Fixed};
            &[$(Declaration {
                variables: &[$(BuiltinVariable::$variable),+],
                stages: &$stages,
                storage: $storage,
                ty: $ty,
                feature: $feature,
                size: Size::Single,
                precision: High,
                is_patch: false,
                block: None,
                redeclaration: None,
            }$(.$option($($argument)?))*,)*]
        };
    };
}

const VERTEX_STAGES: [Stage; 3] = [Vertex, TessEvaluation, Geometry];
const WORK_GROUPS: [Stage; 3] = [Compute, Task, Mesh];
const DRAWS: [Stage; 3] = [Vertex, Task, Mesh];
const VIEWS: [Stage; 6] = [Vertex, TessControl, TessEvaluation, Geometry, Fragment, Mesh];
const EVERY_STAGE: [Stage; Stage::ALL.len()] = Stage::ALL;
const RAY_STAGES: [Stage; 6] = [RayGeneration, Intersection, AnyHit, ClosestHit, Miss, Callable];
const WITH_RAY: [Stage; 4] = [Intersection, AnyHit, ClosestHit, Miss];
const WITH_OBJECT: [Stage; 3] = [Intersection, AnyHit, ClosestHit];
const WITH_HIT: [Stage; 2] = [AnyHit, ClosestHit];

declarations! {
    WORK_GROUPS In UVEC3 NumWorkGroups, WorkGroupId, LocalInvocationId, GlobalInvocationId: ComputeStage;
    WORK_GROUPS In UINT LocalInvocationIndex: ComputeStage;

    [Vertex] In INT VertexId: VertexId;
    [Vertex] In INT InstanceId: InstanceId;
    [Vertex] In INT InstanceIdArb: InstanceIdArb;
    [Vertex] In INT VertexIndex, InstanceIndex: Vulkan;
    [Vertex] In INT BaseVertex, BaseInstance: DrawParameters;
    [Vertex] In INT BaseVertexArb, BaseInstanceArb: DrawParametersArb;
    DRAWS In INT DrawId: DrawParameters;
    DRAWS In INT DrawIdArb: DrawParametersArb;
    [Vertex] In VEC4 Vertex, Color, SecondaryColor, MultiTexCoord0, MultiTexCoord1, MultiTexCoord2,
        MultiTexCoord3, MultiTexCoord4, MultiTexCoord5, MultiTexCoord6, MultiTexCoord7: FixedFunction;
    [Vertex] In VEC3 Normal: FixedFunction;
    [Vertex] In FLOAT FogCoord: FixedFunction;

    VERTEX_STAGES Out VEC4 Position: Always.of(PerVertex).redeclared_for(RedeclaredFor::Listing);
    [Vertex] Out FLOAT PointSize: Always.of(PerVertex).redeclared_for(RedeclaredFor::Listing);
    [TessEvaluation, Geometry] Out FLOAT PointSize: Desktop.of(PerVertex);
    VERTEX_STAGES Out FLOAT ClipDistance: ClipDistance.of(PerVertex).up_to(MAX_DISTANCES);
    VERTEX_STAGES Out FLOAT CullDistance: CullDistance.of(PerVertex).up_to(MAX_DISTANCES);
    VERTEX_STAGES Out VEC4 ClipVertex: FixedFunction.of(PerVertex).redeclared_for(RedeclaredFor::Listing);
    VERTEX_STAGES Out VEC4 FrontColor, BackColor, FrontSecondaryColor, BackSecondaryColor:
        FixedFunction.of(PerVertex).redeclared_for(RedeclaredFor::Interpolation);
    VERTEX_STAGES Out VEC4 TexCoord: FixedFunction.of(PerVertex).up_to(MAX_TEXTURE_COORDS);
    VERTEX_STAGES Out FLOAT FogFragCoord: FixedFunction.of(PerVertex).redeclared_for(RedeclaredFor::Listing);

    [TessControl, TessEvaluation] In INT PatchVerticesIn, PrimitiveId: Always;
    [TessControl] In INT InvocationId: Always;
    [TessControl] Out FLOAT TessLevelOuter: Always.size(Fixed(4)).patch();
    [TessControl] Out FLOAT TessLevelInner: Always.size(Fixed(2)).patch();
    [TessControl] Out VEC4 BoundingBox: BoundingBox.size(Fixed(2)).patch();
    [TessEvaluation] In FLOAT TessLevelOuter: Always.size(Fixed(4)).patch();
    [TessEvaluation] In FLOAT TessLevelInner: Always.size(Fixed(2)).patch();
    [TessEvaluation] In VEC3 TessCoord: Always;

    [Geometry] In INT PrimitiveIdIn: Always;
    [Geometry] In INT InvocationId: Invocations;
    [Geometry] Out INT PrimitiveId, Layer: Always;
    [Geometry] Out INT ViewportIndex: Viewports;

    [Fragment] In VEC4 FragCoord: Always.redeclared_for(RedeclaredFor::Origin);
    [Fragment] In BOOL FrontFacing: Always;
    [Fragment] In VEC2 PointCoord: Always.precision(Medium);
    [Fragment] In FLOAT ClipDistance: ClipDistance.up_to(MAX_DISTANCES);
    [Fragment] In FLOAT CullDistance: CullDistance.up_to(MAX_DISTANCES);
    [Fragment] In INT PrimitiveId: GeometryStage;
    [Fragment] In INT Layer: FragmentLayer;
    [Fragment] In INT ViewportIndex: FragmentViewport;
    [Fragment] In INT SampleId: SampleShading.precision(Low);
    [Fragment] In VEC2 SamplePosition: SampleShading.precision(Medium);
    [Fragment] In INT SampleMaskIn: SampleMaskIn.size(Fixed(1)).redeclared_for(RedeclaredFor::Size);
    [Fragment] In BOOL HelperInvocation: HelperInvocation;
    [Fragment] In VEC4 Color, SecondaryColor:
        FixedFunction.of(PerFragment).redeclared_for(RedeclaredFor::Interpolation);
    [Fragment] In VEC4 TexCoord: FixedFunction.of(PerFragment).up_to(MAX_TEXTURE_COORDS);
    [Fragment] In FLOAT FogFragCoord: FixedFunction.of(PerFragment).redeclared_for(RedeclaredFor::Listing);
    [Fragment] Out VEC4 FragColor: FragColor.precision(Medium);
    [Fragment] Out VEC4 FragData: FragColor.precision(Medium).size(Fixed(MAX_DRAW_BUFFERS));
    [Fragment] Out FLOAT FragDepth: FragDepth.redeclared_for(RedeclaredFor::Depth);
    [Fragment] Out INT SampleMask: SampleShading.size(Fixed(1)).redeclared_for(RedeclaredFor::Size);

    WORK_GROUPS In UINT NumSubgroups, SubgroupId: SubgroupBasic;
    EVERY_STAGE In UINT SubgroupSize, SubgroupInvocationId: SubgroupBasic.precision(Medium);
    EVERY_STAGE In UVEC4 SubgroupEqMask, SubgroupGeMask, SubgroupGtMask, SubgroupLeMask,
        SubgroupLtMask: SubgroupBallot;
    EVERY_STAGE In INT DeviceIndex: DeviceGroup;
    VIEWS In INT ViewIndex: Multiview;
    [Vertex, TessEvaluation] Out INT Layer, ViewportIndex: VertexLayer;
    [Vertex, Geometry] Out INT PrimitiveShadingRate: ShadingRate;
    [Fragment] In INT ShadingRate: ShadingRate;
    [Fragment] In VEC3 BaryCoord, BaryCoordNoPersp: Barycentrics;
    [Fragment] In IVEC2 FragSize: InvocationDensity;
    [Fragment] In INT FragInvocationCount: InvocationDensity;
    [Fragment] Out INT FragStencilRefArb: StencilExport.redeclared_for(RedeclaredFor::Size);

    [Mesh] Out UINT PrimitivePointIndices: Always.indices();
    [Mesh] Out UVEC2 PrimitiveLineIndices: Always.indices();
    [Mesh] Out UVEC3 PrimitiveTriangleIndices: Always.indices();
    [] Out VEC4 Position: Always.of(MeshPerVertex);
    [] Out FLOAT PointSize: Always.of(MeshPerVertex);
    [] Out FLOAT ClipDistance, CullDistance: Always.of(MeshPerVertex).up_to(MAX_DISTANCES);
    [] Out INT PrimitiveId, Layer, ViewportIndex: Always.of(MeshPerPrimitive);
    [] Out BOOL CullPrimitive: Always.of(MeshPerPrimitive);
    [] Out INT PrimitiveShadingRate: ShadingRate.of(MeshPerPrimitive);

    RAY_STAGES In UVEC3 LaunchId, LaunchSize: RayTracing;
    WITH_RAY In VEC3 WorldRayOrigin, WorldRayDirection: RayTracing;
    WITH_RAY In FLOAT RayTmin, RayTmax: RayTracing;
    WITH_RAY In UINT IncomingRayFlags: RayTracing;
    WITH_RAY In UINT CullMask: RayCullMask;
    WITH_OBJECT In INT PrimitiveId, InstanceId, InstanceCustomIndex, GeometryIndex: RayTracing;
    WITH_OBJECT In VEC3 ObjectRayOrigin, ObjectRayDirection: RayTracing;
    WITH_OBJECT In MAT4X3 ObjectToWorld, WorldToObject: RayTracing;
    WITH_OBJECT In MAT3X4 ObjectToWorld3x4, WorldToObject3x4: RayTracing;
    WITH_HIT In FLOAT HitT: RayTracing;
    WITH_HIT In UINT HitKind: RayTracing;
    WITH_HIT In VEC3 HitTriangleVertexPositions: PositionFetch.size(Fixed(3));
}

/// The declaration of `variable` in `stage`.
pub(crate) fn variable(variable: BuiltinVariable, stage: Stage) -> Option<&'static Declaration> {
    DECLARATIONS.iter().find(|row| row.variables.contains(&variable) && row.stages.contains(&stage))
}

/// The declaration of `member` in the builtin arrays of blocks that `stage` has.
pub(crate) fn per_vertex_member(
    member: BuiltinVariable,
    stage: Stage,
) -> Option<&'static Declaration> {
    if stage == Mesh {
        let mut rows = DECLARATIONS.iter();
        return rows.find(|row| row.stages.is_empty() && row.variables.contains(&member));
    }
    variable(member, Geometry).filter(|row| row.block.is_some())
}

/// The block, the storage and the modifiers of `array`, if it is a builtin array of blocks.
pub(crate) fn block_array(array: BuiltinVariable) -> Option<(BuiltinBlock, Storage, Modifiers)> {
    let none = Modifiers::empty();
    match array {
        BuiltinVariable::In => Some((BuiltinBlock::PerVertex, In, none)),
        BuiltinVariable::Out => Some((BuiltinBlock::PerVertex, Out, none)),
        BuiltinVariable::MeshVertices => Some((BuiltinBlock::MeshPerVertex, Out, none)),
        BuiltinVariable::MeshPrimitives => {
            Some((BuiltinBlock::MeshPerPrimitive, Out, Modifiers::PER_PRIMITIVE))
        }
        _ => None,
    }
}
