// has: OpCapability SampleRateShading
// has: OpDecorate %gl_SampleID BuiltIn SampleId
// has: OpDecorate %gl_SamplePosition BuiltIn SamplePosition
// has: OpDecorate %mentioned Sample
// has: OpMemberDecorate %Block 0 Sample
// lacks: %ignored
// lacks: %plain
// lacks: OpLoad
#version 450
layout(location = 0) sample in vec4 mentioned;
layout(location = 1) sample in vec4 ignored;
layout(location = 2) in vec4 plain;
layout(location = 3) in Block { sample vec2 member; } block;
layout(location = 0) out vec4 color;

vec2 uncalled() { return gl_SamplePosition + mentioned.xy + plain.xy + block.member; }

void main() {
    gl_SampleID;
    color = vec4(1.0);
}
