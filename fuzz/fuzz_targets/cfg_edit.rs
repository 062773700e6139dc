//! Scripts of edits on generated IR functions, with every oracle after every edit.

#![no_main]

use shakedown_oracles::CfgEditInput;

libfuzzer_sys::fuzz_target!(|input: CfgEditInput| input.assert_passes());
