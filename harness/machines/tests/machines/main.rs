//! Runs test files on the machines.

mod reference;
