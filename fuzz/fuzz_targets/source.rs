//! Raw text, which must get diagnostics or compile to IR that is valid and right.

#![no_main]

use shakedown_oracles::SourceInput;

libfuzzer_sys::fuzz_target!(|input: SourceInput| input.assert_passes());
