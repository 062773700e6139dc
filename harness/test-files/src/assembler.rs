//! Assembles the text form of SPIR-V, as `spirv-as` does, from the grammar tables of `rspirv`.
//!
//! It checks only what it needs to encode an instruction. The rest is a validator's job.

mod enumerants;
mod literals;
mod tokens;

use std::collections::{HashMap, VecDeque};
use std::sync::LazyLock;

use rspirv::grammar::{
    self, Instruction, LogicalOperand, OperandKind as Kind, OperandQuantifier as Quantifier,
};
use rspirv::spirv::{MAGIC_NUMBER, Op};

use crate::ParseError;
use crate::mistake::Mistake;
use literals::NumberType;
use tokens::Token;

/// The tables have one name for an instruction that an extension brought and a version took over.
const VENDORS: [&str; 5] = ["", "KHR", "EXT", "NV", "GOOGLE"];

/// By their names, without `Op`.
static INSTRUCTIONS: LazyLock<HashMap<&str, &Instruction>> =
    LazyLock::new(|| grammar::INSTRUCTION_TABLE.iter().map(|it| (it.opname, it)).collect());

fn instruction(name: &str) -> Option<&'static Instruction<'static>> {
    let mut stems = VENDORS.iter().filter_map(|vendor| name.strip_suffix(vendor));
    let is_alias = |stem: &str| stem.len() < name.len();
    stems.find_map(|stem| {
        let renamed = || INSTRUCTIONS.get(format!("{stem}KHR").as_str()).filter(|_| is_alias(stem));
        INSTRUCTIONS.get(stem).or_else(renamed).copied()
    })
}

#[derive(Default)]
struct Assembler<'a> {
    /// Each name has the next number from where it is first met, even if it is a number itself.
    ids: HashMap<&'a str, u32>,
    /// The types of numbers, and the values that have such a type.
    numbers: HashMap<u32, NumberType>,
    /// The names of the imported sets of instructions.
    imports: HashMap<u32, String>,
}

/// The module for SPIR-V 1.`minor` whose text starts on the line `first_line` of a file.
pub fn assemble(text: &str, first_line: u32, minor: u8) -> Result<Vec<u32>, ParseError> {
    let tokens = tokens::split(text, first_line)?;
    let mut module = vec![MAGIC_NUMBER, 1 << 16 | u32::from(minor) << 8, 0, 0, 0];
    let (mut assembler, mut rest) = (Assembler::default(), &tokens[..]);
    while !rest.is_empty() {
        let (result, own) = match rest {
            [result, Token { text: "=", .. }, own @ ..] if !own.is_empty() => (Some(result), own),
            _ => (None, rest),
        };
        let starts_next =
            |at: &usize| own[*at].is_opcode() || own.get(at + 1).is_some_and(|it| it.text == "=");
        let length = (1..own.len()).find(starts_next).unwrap_or(own.len());
        module.extend(assembler.encode(result, &own[0], &own[1..length])?);
        rest = &own[length..];
    }
    module[3] = assembler.ids.len() as u32 + 1;
    Ok(module)
}

fn one(kind: Kind) -> LogicalOperand {
    LogicalOperand { kind, quantifier: Quantifier::One }
}

impl<'a> Assembler<'a> {
    fn encode(
        &mut self,
        result: Option<&Token<'a>>,
        name: &Token,
        mut given: &[Token<'a>],
    ) -> Result<Vec<u32>, ParseError> {
        let grammar = name.text.strip_prefix("Op").and_then(instruction);
        let grammar = grammar.ok_or_else(|| name.instead_of("an instruction of SPIR-V"))?;
        let fault = |what: &str| ParseError::at(name.line, format!("`{}` {what}", name.text));
        if grammar.operands.iter().any(|it| it.kind == Kind::IdResult) != result.is_some() {
            return Err(fault(if result.is_some() { "has no result" } else { "needs `%name =`" }));
        }
        let text = given.first().and_then(Token::string);
        let mut words = vec![grammar.opcode as u32];
        let mut expected = VecDeque::from_iter(grammar.operands.iter().cloned());
        while let Some(operand) = expected.pop_front() {
            let token = match operand.kind {
                Kind::IdResult => result,
                _ => given.split_off_first(),
            };
            let Some(token) = token else {
                if operand.quantifier == Quantifier::One {
                    let what = format!("an operand of `{}` ({:?})", name.text, operand.kind);
                    return Err(Mistake::Missing(what).at(name.line));
                }
                break;
            };
            if operand.quantifier == Quantifier::ZeroOrMore {
                expected.push_front(operand.clone());
            }
            let following = self.operand(operand.kind, token, &mut words)?;
            following.into_iter().rev().for_each(|it| expected.push_front(it));
        }
        if let Some(surplus) = given.first() {
            return Err(surplus.instead_of("the next instruction"));
        }
        match (grammar.opcode, &words[1..]) {
            (Op::TypeInt, &[id, bits, sign]) => {
                self.numbers.insert(id, NumberType::Integer { bits, is_signed: sign != 0 });
            }
            (Op::TypeFloat, &[id, bits]) => {
                self.numbers.insert(id, NumberType::Float { bits });
            }
            (Op::ExtInstImport, &[id, ..]) => self.imports.extend(text.map(|text| (id, text))),
            (_, &[ty, id, ..]) if grammar.operands[0].kind == Kind::IdResultType => {
                self.numbers.extend(self.numbers.get(&ty).map(|&it| (id, it)));
            }
            _ => {}
        }
        words[0] |= u32::from(u16::try_from(words.len()).map_err(|_| fault("is too long"))?) << 16;
        Ok(words)
    }

    /// Adds one operand to the `words` of its instruction, and returns those that it brings along.
    fn operand(
        &mut self,
        kind: Kind,
        token: &Token<'a>,
        words: &mut Vec<u32>,
    ) -> Result<Vec<LogicalOperand>, ParseError> {
        let number =
            |ty: NumberType| ty.encode(token.text).ok_or_else(|| token.instead_of(&ty.to_string()));
        if let Some(raw) = token.text.strip_prefix('!').and_then(|it| NumberType::WORD.encode(it)) {
            words.extend(raw);
            return Ok(Vec::new());
        }
        match kind {
            Kind::IdResultType
            | Kind::IdResult
            | Kind::IdRef
            | Kind::IdScope
            | Kind::IdMemorySemantics
            | Kind::PairIdRefIdRef
            | Kind::PairIdRefLiteralInteger => words.push(self.id(token)?),
            Kind::LiteralInteger => words.extend(number(NumberType::WORD)?),
            Kind::LiteralFloat => words.extend(number(NumberType::Float { bits: 32 })?),
            Kind::LiteralString => {
                let text = token.string().ok_or_else(|| token.instead_of("a string in quotes"))?;
                words.extend(literals::string(&text));
            }
            // The type of a constant and the selector of a switch both come first.
            Kind::LiteralContextDependentNumber | Kind::PairLiteralIntegerIdRef => {
                let ty = words.get(1).and_then(|id| self.numbers.get(id));
                let unknown = || ParseError::at(token.line, "this number is of no type of numbers");
                words.extend(number(*ty.ok_or_else(unknown)?)?);
            }
            Kind::LiteralExtInstInteger => {
                let set = words.last().and_then(|id| self.imports.get(id));
                let named = set.and_then(|set| enumerants::extended_instruction(set, token.text));
                let numbered = || token.text.parse().ok();
                let what = "an instruction of this set";
                words.push(named.or_else(numbered).ok_or_else(|| token.instead_of(what))?);
            }
            Kind::LiteralSpecConstantOpInteger => {
                let inner =
                    instruction(token.text).ok_or_else(|| token.instead_of("an operation"))?;
                words.push(inner.opcode as u32);
                let is_own =
                    |it: &&LogicalOperand| !matches!(it.kind, Kind::IdResultType | Kind::IdResult);
                return Ok(inner.operands.iter().filter(is_own).cloned().collect());
            }
            _ => {
                let found = enumerants::read(kind, token.text);
                let (word, following) =
                    found.ok_or_else(|| token.instead_of(&format!("a {kind:?}")))?;
                words.push(word);
                return Ok(following);
            }
        }
        Ok(match kind {
            Kind::PairIdRefIdRef | Kind::PairLiteralIntegerIdRef => vec![one(Kind::IdRef)],
            Kind::PairIdRefLiteralInteger => vec![one(Kind::LiteralInteger)],
            _ => Vec::new(),
        })
    }

    fn id(&mut self, token: &Token<'a>) -> Result<u32, ParseError> {
        let is_name = |name: &&str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let name = token.text.strip_prefix('%').filter(is_name);
        let next = self.ids.len() as u32 + 1;
        Ok(*self
            .ids
            .entry(name.ok_or_else(|| token.instead_of("an ID such as %1"))?)
            .or_insert(next))
    }
}
