#version 460
#extension GL_ARB_shader_viewport_layer_array : require
// for: 1.0 1.1 1.2
// has in 1.0: SPV_KHR_shader_draw_parameters
// has in 1.1: SPV_EXT_shader_viewport_index_layer
// has from 1.2: OpCapability ShaderLayer
// has from 1.2: OpCapability ShaderViewportIndex
// lacks from 1.2: OpExtension
void main() {
    gl_Layer = gl_DrawID;
    gl_ViewportIndex = gl_BaseInstance;
}
