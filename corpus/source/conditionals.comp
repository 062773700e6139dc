/* A comment may come first. */
#version 450 core
#extension GL_ARB_gpu_shader5 : enable
#extension all : disable
#pragma optimize(off)
#if defined(GL_core_profile) && (__VERSION__ / 100 << 1 == 8 || 1 / 0)
#  ifndef SIZE
#    define SIZE 2
#  endif
#elif !defined GL_ES
#  error not reached
#else
#  anything at all
#endif
#line 100 2
layout(local_size_x = SIZE) in;
void main() {}
