//! Every part of the language comes up within a few hundred seeds.

use super::from_seed;
use crate::ast::{Binary, Expr, Op, Program, Statement, Storage};
use crate::builtins::BUILTINS;

const SEEDS: u64 = 1200;

/// Pieces of text, separated by `|`.
const TEXTS: &[&str] = &[
    "bool |uint |double |bvec3 |ivec2 |uvec4 |dvec3 |mat2 |mat3x4 |dmat2x3 |struct S|][|[] = |] = {",
    "const int N|const vec|gl_WorkGroupSize|.length()|(in |out |inout |\nuniform |) uniform Settings",
    "std140, binding|std430|row_major, binding|layout(row_major) |layout(column_major) |[];|} inputs;",
    "layout(offset = |layout(align = |, align = |} results[2];|} settings[2];|inputs[gl_NumWorkGroups",
    "local_size_y|local_size_z|gl_WorkGroupID|gl_GlobalInvocationID|shared | barrier();|memoryBarrier();",
    "atomicAdd(|atomicMin(|atomicMax(|atomicAnd(|atomicOr(|atomicXor(|atomicExchange(|atomicCompSwap(",
    " image2D|iimage2D|imageLoad(|imageStore(|imageSize(|imageAtomicAdd(|imageAtomicCompSwap(",
    "for (int|for (;;)|for (float|while (true)|while (false);|while (bool |do {|fuel|else if (|switch (",
    "default:|break;|continue;|return;|return |  ;| += | -= | *= | /= | %= | <<= | >>= | &= | ^= | ? ",
    " ^^ | && | % | << | >> | <= | != |++|--|~|!(|-2147483648|0x7fffffff|lf",
];

/// Whether a list of statements, or any list within it, has the property.
fn any_list(list: &[Statement], holds: fn(&[Statement]) -> bool) -> bool {
    let within = |statement: &Statement| any_list(std::slice::from_ref(statement), holds);
    holds(list)
        || list.iter().any(|statement| match statement {
            Statement::Block(body) => any_list(body, holds),
            Statement::Loop(the_loop) => any_list(&the_loop.body, holds),
            Statement::If { then, otherwise, .. } => {
                within(then) || otherwise.as_deref().is_some_and(within)
            }
            Statement::Switch { cases, .. } => cases.iter().any(|case| any_list(&case.body, holds)),
            _ => false,
        })
}

fn statements(program: &Program, holds: fn(&[Statement]) -> bool) -> bool {
    program.functions.iter().any(|function| any_list(&function.body, holds))
}

fn expressions(program: &Program, holds: impl Fn(&Expr, &dyn Fn(usize) -> Expr) -> bool) -> bool {
    program
        .expressions
        .iter()
        .any(|node| holds(node, &|index| program[node.operands[index]].clone()))
}

fn has_duplicate<'a>(names: impl Iterator<Item = &'a String>) -> bool {
    let mut seen = std::collections::BTreeSet::new();
    names.filter(|name| !name.starts_with("gl_")).any(|name| !seen.insert(name))
}

type Shape = (&'static str, fn(&Program) -> bool);

const SHAPES: &[Shape] = &[
    ("shadowing", |program| has_duplicate(program.variables.iter().map(|variable| &variable.name))),
    ("overloads", |program| has_duplicate(program.functions.iter().map(|function| &function.name))),
    ("a prototype", |program| program.functions.iter().any(|function| function.has_prototype)),
    ("a const computed at run time", |program| {
        let mut constants =
            program.variables.iter().filter(|variable| variable.storage == Storage::Const);
        constants.any(|variable| variable.initializer.is_some_and(|id| !program[id].is_constant))
    }),
    ("an assigned swizzle", |program| {
        expressions(program, |node, operand| {
            matches!(node.op, Op::Assign(_)) && matches!(operand(0).op, Op::Swizzle(..))
        })
    }),
    ("an implicit conversion", |program| {
        expressions(program, |node, operand| {
            node.op == Op::Assign(None) && operand(0).ty != operand(1).ty
        })
    }),
    ("an assignment as an operand", |program| {
        expressions(program, |node, operand| {
            node.op == Op::Binary(Binary::Add) && matches!(operand(1).op, Op::Assign(_))
        })
    }),
    ("code after a jump", |program| {
        statements(program, |list| {
            list.windows(2).any(|pair| matches!(pair[0], Statement::Continue))
        })
    }),
    ("a dangling else", |program| {
        statements(program, |list| {
            let [Statement::If { then, otherwise: None, .. }, ..] = list else { return false };
            matches!(**then, Statement::If { otherwise: Some(_), .. })
        })
    }),
    ("a default in the middle that falls through", |program| {
        statements(program, |list| {
            let [Statement::Switch { cases, .. }, ..] = list else { return false };
            let falls = |body: &[Statement]| matches!(body, [Statement::Expression(_)]);
            cases.windows(3).any(|three| three[1].label.is_none() && falls(&three[1].body))
        })
    }),
    ("a last return inside a loop", |program| {
        program.functions.iter().any(|function| {
            let Some(Statement::Loop(the_loop)) = function.body.last() else { return false };
            matches!(the_loop.body.last(), Some(Statement::Return(Some(_))))
        })
    }),
];

#[test]
fn every_feature_and_builtin_comes_up() {
    let mut texts: Vec<&str> =
        TEXTS.iter().flat_map(|line| line.split('|')).chain([" || ", " | ", " |= "]).collect();
    let mut shapes = SHAPES.to_vec();
    let mut builtins: Vec<_> = BUILTINS.iter().collect();
    for program in (0..SEEDS).map(from_seed) {
        let text = program.listing().text;
        texts.retain(|piece| !text.contains(piece));
        shapes.retain(|(_, holds)| !holds(&program));
        builtins.retain(|&builtin| {
            !(text.contains(builtin.name)
                && expressions(&program, |node, _| node.op == Op::Builtin(builtin)))
        });
    }
    let missing =
        shapes.iter().map(|shape| shape.0).chain(builtins.iter().map(|builtin| builtin.name));
    assert_eq!(missing.chain(texts).collect::<Vec<_>>(), [""; 0]);
}
