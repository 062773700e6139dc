//! Shakedown's optimiser.
