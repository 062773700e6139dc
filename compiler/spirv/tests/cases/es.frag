// has: OpDecorate %gl_FragColor Location 0
// has: OpDecorate %gl_PointCoord BuiltIn PointCoord
// has: Normalize
// lacks: OpFunctionCall
#version 100
precision mediump float;

void main() { gl_FragColor = normalize(gl_PointCoord).xyxy; }
