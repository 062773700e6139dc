//! Shakedown's oracles.
