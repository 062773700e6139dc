// has: OpDecorate %gl_FragData Location 0
// lacks: OpLoad % %gl_FragData
// has: OpDecorate %place Location 0
// has: OpImageSampleProjImplicitLod
// has: OpImageSampleDrefImplicitLod
// has: OpKill
varying vec3 place;
uniform sampler2D picture;
uniform sampler2DShadow depths;

void main() {
    if (!gl_FrontFacing) discard;
    gl_FragData[1] = texture2DProj(picture, place) + shadow2D(depths, place);
}
