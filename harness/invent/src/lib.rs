//! Invents the stages and inputs that make plain shaders a test.
