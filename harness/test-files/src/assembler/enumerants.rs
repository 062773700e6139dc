//! The operands that are given by name.

use rspirv::dr::Operand;
use rspirv::grammar::{self, LogicalOperand, OperandKind as Kind};
use rspirv::spirv;

use super::VENDORS;

/// The word for a name of this kind, and the operands that must follow it.
pub(super) fn read(kind: Kind, text: &str) -> Option<(u32, Vec<LogicalOperand>)> {
    macro_rules! by_kind {
        (values: $($value:ident)*; masks: $($mask:ident)*;) => {
            match kind {
                $(Kind::$value => {
                    // A name in Rust cannot start with a digit, as `2D` does.
                    let prefixed = || format!("{kind:?}{text}").parse().ok();
                    let value: spirv::$value = text.parse().ok().or_else(prefixed)?;
                    Some((value as u32, Operand::$value(value).additional_operands()))
                })*
                $(Kind::$mask => {
                    let names = spirv::$mask::all().iter_names().map(|it| (it.0, it.1.bits()));
                    let word = mask(text, &names.collect::<Vec<_>>())?;
                    // Operands come in the order of their bits.
                    let bits = (0..u32::BITS).map(|bit| spirv::$mask::from_bits_retain(word & 1 << bit));
                    Some((word, bits.flat_map(|it| Operand::$mask(it).additional_operands()).collect()))
                })*
                _ => None,
            }
        };
    }
    by_kind! {
        values: SourceLanguage ExecutionModel AddressingModel MemoryModel ExecutionMode StorageClass
            Dim SamplerAddressingMode SamplerFilterMode ImageFormat FPRoundingMode FPDenormMode
            FPOperationMode FPEncoding LinkageType AccessQualifier FunctionParameterAttribute
            Decoration BuiltIn GroupOperation Capability PackedVectorFormat;
        masks: ImageOperands FPFastMathMode SelectionControl LoopControl FunctionControl
            MemoryAccess RawAccessChainOperands CooperativeMatrixOperands CooperativeMatrixReduce
            TensorAddressingOperands;
    }
}

/// Names with `|` between them. The table has them in capitals, with underscores.
fn mask(text: &str, table: &[(&str, u32)]) -> Option<u32> {
    let bit = |name: &str| {
        let mut stems = VENDORS.iter().filter_map(|vendor| name.strip_suffix(vendor));
        stems.find_map(|stem| {
            table.iter().find(|row| row.0.replace('_', "").eq_ignore_ascii_case(stem))
        })
    };
    let mut names = text.split('|').filter(|name| !matches!(*name, "None" | "NoneKHR"));
    names.try_fold(0, |all, name| Some(all | bit(name)?.1))
}

/// The number of an instruction in the set that is imported under the name `set`.
pub(super) fn extended_instruction(set: &str, name: &str) -> Option<u32> {
    let found = grammar::ext_inst_table(set)?.iter().find(|it| it.opname == name)?;
    Some(found.opcode.into())
}
