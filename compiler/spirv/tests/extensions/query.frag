#version 460
#extension GL_EXT_ray_query : require
// for: 1.2 1.3
// has: OpCapability RayQueryKHR
// lacks: RayTracingKHR
// has: OpRayQueryProceedKHR % %
// has: OpRayQueryGetIntersectionTypeKHR %uint % %0
// has: OpRayQueryGetIntersectionTKHR % % %1
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(location = 0) out float depth;
void finish(rayQueryEXT running) {
    while (rayQueryProceedEXT(running)) {
        if (rayQueryGetIntersectionTypeEXT(running, false) == 0u) rayQueryConfirmIntersectionEXT(running);
    }
}
void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, 0u, 255u, gl_FragCoord.xyz, 0.0, vec3(1.0), 9.0);
    finish(query);
    depth = rayQueryGetIntersectionTEXT(query, true);
}
