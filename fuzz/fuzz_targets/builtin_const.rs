//! Builtin calls on constants, whose results must be right and belong to the caller.

#![no_main]

use shakedown_oracles::BuiltinConstInput;

libfuzzer_sys::fuzz_target!(|input: BuiltinConstInput| input.assert_passes());
