//! Shakedown's GLSL preprocessor, parser and printer.
