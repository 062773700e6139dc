//! Shakedown's test files, and the pipeline that runs them.
