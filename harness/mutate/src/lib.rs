//! Makes defined mutants of users' shaders and tests.
