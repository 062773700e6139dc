//! An assembler with no grammar, so that it can write any bad module too.
//!
//! An instruction ends with its line or at a `;`. An operand is an `%id`, a number, a `"string"`
//! without spaces, or an enumerant with its kind, such as `StorageClass.Input`.

use std::collections::HashMap;
use std::sync::LazyLock;

use shakedown_spirv_read::spirv::{self, Op};

macro_rules! enumerants {
    ($($kind:ident)*) => {{
        let mut all = HashMap::new();
        $(for number in 0..6500 {
            if let Some(it) = spirv::$kind::from_u32(number) {
                all.insert(format!("{}.{it:?}", stringify!($kind)), number);
            }
        })*
        all
    }};
}

static ENUMERANTS: LazyLock<HashMap<String, u32>> = LazyLock::new(|| {
    enumerants!(
        Op BuiltIn Capability Decoration ExecutionMode ExecutionModel GlslStd450Op StorageClass
    )
});

/// A module of SPIR-V 1.3.
pub(crate) fn assemble(text: &str) -> Vec<u32> {
    let (mut words, mut ids) = (vec![spirv::MAGIC_NUMBER, 0x0001_0300, 0, 0, 0], HashMap::new());
    for line in text.split(['\n', ';']) {
        let mut tokens: Vec<_> = line.split_whitespace().collect();
        let result = (tokens.get(1) == Some(&"=")).then(|| tokens.drain(..2).next().unwrap());
        let Some(name) = tokens.first() else { continue };
        let op = Op::from_u32(ENUMERANTS[&format!("Op.{name}")]).unwrap();
        let has_type = !op.is_type() && !matches!(op, Op::Label | Op::ExtInstImport | Op::String);
        if let Some(result) = result {
            tokens.insert(1 + usize::from(has_type), result);
        }
        let start = words.len();
        words.push(op as u32);
        for &token in &tokens[1..] {
            let fresh = ids.len() as u32 + 1;
            match token.as_bytes() {
                [b'%', ..] => words.push(*ids.entry(token).or_insert(fresh)),
                [b'"', string @ .., b'"'] => {
                    let padded = [string, &[0; 4]].concat();
                    words.extend(padded.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)));
                }
                [b'-' | b'0'..=b'9', ..] => words.push(token.parse::<i64>().unwrap() as u32),
                _ => words.push(ENUMERANTS[token]),
            }
        }
        words[start] |= ((words.len() - start) as u32) << 16;
    }
    words[3] = ids.len() as u32 + 1;
    words
}
