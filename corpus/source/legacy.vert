#version 120
attribute vec4 position;
varying vec2 at;
invariant gl_Position;

void main() {
    at = gl_MultiTexCoord0.st;
    gl_Position = gl_ModelViewProjectionMatrix * position;
}
