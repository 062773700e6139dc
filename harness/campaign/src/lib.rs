//! Shakedown's worker processes and campaigns.
