//! Turns Shakedown's generated programs into defined, self-checking tests.
