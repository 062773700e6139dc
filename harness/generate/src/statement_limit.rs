//! Keeps a program to a number of statements.
//!
//! The builder adds statements of its own, such as those that store results, so it cannot stop at
//! an exact number. Smaller programs are built from the same bytes until one fits.

use arbitrary::Unstructured;

use crate::ast::{Function, Program, Statement, Storage};
use crate::types::Type;

/// The first try has room for this many expressions for each statement.
const EXPRESSIONS_PER_STATEMENT: u32 = 10;
/// These choose the version, which a target may have asked for.
const VERSION_BYTES: usize = 2;

/// The first program of `build` that has at most `limit` statements, or else its smallest. `build`
/// takes a size in expressions.
pub(crate) fn within(
    limit: Option<u32>,
    input: &mut Unstructured,
    build: impl Fn(&mut Unstructured, u32) -> Program,
) -> Program {
    let Some(limit) = limit else { return build(input, u32::MAX) };
    let bytes = input.peek_bytes(input.len()).unwrap_or_default();
    let (mut size, mut length) = (limit.saturating_mul(EXPRESSIONS_PER_STATEMENT), bytes.len());
    loop {
        let mut prefix = Unstructured::new(&bytes[..length]);
        let program = build(&mut prefix, size);
        let used = length - prefix.len();
        if program.most_statements() <= limit || length <= VERSION_BYTES {
            *input = Unstructured::new(&bytes[used..]);
            return program;
        }
        // A smaller size takes from every stage alike. Fewer bytes also take declarations away.
        if size > EXPRESSIONS_PER_STATEMENT {
            size = size.min(program.expressions.len() as u32) * 3 / 4;
        } else {
            length = (used * 7 / 8).max(VERSION_BYTES);
        }
    }
}

impl Program {
    /// Its statements, with all that repairs could add.
    fn most_statements(&self) -> u32 {
        let of_function = |Function { result, parameters, body, .. }: &Function| {
            let outputs = parameters.iter().filter(|&&id| self[id].storage == Storage::Out);
            let may_get_return =
                *result != Type::VOID && !matches!(body.last(), Some(Statement::Return(_)));
            count(body) + outputs.count() as u32 + u32::from(may_get_return)
        };
        self.functions.iter().map(of_function).sum()
    }
}

fn count<'a>(statements: impl IntoIterator<Item = &'a Statement>) -> u32 {
    let one = |statement: &Statement| match statement {
        Statement::Block(inner) => count(inner),
        Statement::Declare(variables) => variables.len() as u32,
        Statement::If { then, otherwise, .. } => 1 + count([&**then]) + count(otherwise.as_deref()),
        Statement::Switch { cases, .. } => {
            1 + cases.iter().map(|case| count(&case.body)).sum::<u32>()
        }
        Statement::Loop(it) => {
            1 + it.counters.len() as u32
                + u32::from(it.condition_variable.is_some())
                + count(&it.body)
        }
        Statement::Empty
        | Statement::Expression(_)
        | Statement::Break
        | Statement::Continue
        | Statement::Discard(_)
        | Statement::Demote
        | Statement::Return(_) => 1,
    };
    statements.into_iter().map(one).sum()
}
