//! Shakedown's SSA IR with structured control flow.
