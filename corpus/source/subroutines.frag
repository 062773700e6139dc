#version 400
subroutine vec4 Shade(vec2 at);
subroutine uniform Shade shades[2];
uniform sampler2D picture;
in Varyings { centroid vec2 at; flat int which; } given;
layout(location = 0) out vec4 color;

subroutine(Shade) vec4 textured(vec2 at) { return texture(picture, at); }

void main() {
    if (given.which < 0) discard;
    color = shades[1](given.at);
}
