//! Writes expressions with only the parentheses that the grammar needs.

use super::{Part, Printer};
use crate::ast::{Block, Expr, ExprId, Op, Placement, Storage, Unary, VariableId};

// The binary operators bind between `CONDITIONAL` and `PREFIX`.
const SEQUENCE: u8 = 1;
const ASSIGNMENT: u8 = 2;
const CONDITIONAL: u8 = 3;
const PREFIX: u8 = 15;
const POSTFIX: u8 = 16;

fn spelling(op: Unary) -> &'static str {
    match op {
        Unary::Plus => "+",
        Unary::Negate => "-",
        Unary::Not => "!",
        Unary::Complement => "~",
        Unary::PreIncrement | Unary::PostIncrement => "++",
        Unary::PreDecrement | Unary::PostDecrement => "--",
    }
}

fn precedence(op: Op) -> u8 {
    match op {
        Op::Sequence => SEQUENCE,
        Op::Assign(_) => ASSIGNMENT,
        Op::Conditional => CONDITIONAL,
        Op::Binary(op) => op.syntax().1,
        Op::Unary(Unary::PostIncrement | Unary::PostDecrement) => POSTFIX,
        // A literal may have a sign, and `1.x` would be read as a float.
        Op::Unary(_) | Op::Literal(_) => PREFIX,
        _ => POSTFIX,
    }
}

impl Printer<'_> {
    pub(super) fn expression(&mut self, id: ExprId) {
        self.operand(id, SEQUENCE);
    }

    /// An expression in a place where a comma would end it.
    pub(super) fn argument(&mut self, id: ExprId) {
        self.operand(id, ASSIGNMENT);
    }

    fn operand(&mut self, id: ExprId, least_precedence: u8) {
        let expression = &self.program[id];
        let is_loose = precedence(expression.op) < least_precedence;
        // The parentheses count as the parent's text, as its span may start or end with them.
        self.text(if is_loose { "(" } else { "" });
        self.part(Part::Expression(id), |printer| printer.operation(expression));
        self.text(if is_loose { ")" } else { "" });
    }

    fn operation(&mut self, expression: &Expr) {
        let (operands, own) = (&expression.operands[..], precedence(expression.op));
        match expression.op {
            Op::Literal(value) => self.show(value),
            Op::Variable(variable) => self.variable(variable),
            Op::Unary(op) if own == POSTFIX => self.suffixed(operands[0], spelling(op)),
            Op::Unary(op) => self.prefixed(op, operands[0]),
            Op::Binary(op) => {
                self.operand(operands[0], own);
                self.show(format_args!(" {} ", op.syntax().0));
                self.operand(operands[1], own + 1);
            }
            Op::Assign(op) => {
                self.operand(operands[0], PREFIX);
                self.show(format_args!(" {}= ", op.map_or("", |op| op.syntax().0)));
                self.argument(operands[1]);
            }
            Op::Conditional => {
                self.operand(operands[0], CONDITIONAL + 1);
                self.text(" ? ");
                self.expression(operands[1]);
                self.text(" : ");
                self.argument(operands[2]);
            }
            Op::Sequence => self.separated(operands, Self::argument),
            Op::List => {
                self.text("{");
                self.separated(operands, Self::argument);
                self.text("}");
            }
            Op::Construct => {
                self.ty(expression.ty);
                self.call("", operands);
            }
            Op::Builtin(builtin) => self.call(builtin.name, operands),
            Op::Named(name) | Op::Subgroup(name) => self.call(name, operands),
            Op::Combine(texture) => self.call(&self.program.combined_type(texture), operands),
            Op::Call(function) => self.call(&self.program[function].name, operands),
            Op::Index | Op::OwnElement => {
                self.suffixed(operands[0], "[");
                self.expression(operands[1]);
                self.text("]");
            }
            Op::Member(index) => {
                let is_nameless = matches!(self.program[operands[0]].op, Op::Variable(block) if self.program[block].name.is_empty());
                self.suffixed(operands[0], if is_nameless { "" } else { "." });
                let members = self.program.types.members(self.program[operands[0]].ty);
                self.text(&members[usize::from(index)].name);
            }
            Op::Swizzle(components, set) => {
                self.suffixed(operands[0], ".");
                let letters = ["xyzw", "rgba", "stpq"][usize::from(set)];
                let count = expression.ty.basic().map_or(0, |basic| basic.rows.into());
                for &component in &components[..count] {
                    self.text(&letters[component.into()..=component.into()]);
                }
            }
            Op::Pooled => self.pooled(operands[0], operands[1]),
            Op::NodeSize(block) => {
                self.show(format_args!("{}u", self.program.node_size(block.into())))
            }
            Op::Length => self.suffixed(operands[0], ".length()"),
            Op::Template(texts) => self.template(texts[usize::from(expression.repairs)], operands),
        }
    }

    fn template(&mut self, text: &str, operands: &[ExprId]) {
        let mut pieces = text.split('$');
        self.text(pieces.next().unwrap_or_default());
        for piece in pieces {
            self.operand(operands[usize::from(piece.starts_with('1'))], PREFIX);
            self.text(&piece[1..]);
        }
    }

    pub(super) fn suffixed(&mut self, operand: ExprId, suffix: &str) {
        self.operand(operand, POSTFIX);
        self.text(suffix);
    }

    fn prefixed(&mut self, op: Unary, operand: ExprId) {
        // Two signs in a row would be read as `--` or `++`.
        let next = match self.program[operand].op {
            Op::Literal(value) if value.number() < 0.0 => "-",
            inner @ Op::Unary(op) if precedence(inner) == PREFIX => spelling(op),
            _ => "",
        };
        let merges = matches!(op, Unary::Plus | Unary::Negate) && next.starts_with(spelling(op));
        self.text(spelling(op));
        self.operand(operand, if merges { POSTFIX } else { PREFIX });
    }

    fn call(&mut self, name: &str, arguments: &[ExprId]) {
        self.text(name);
        self.text("(");
        self.separated(arguments, Self::argument);
        self.text(")");
    }

    fn variable(&mut self, id: VariableId) {
        let variable = &self.program[id];
        // Only its length is taken, which is the same in any node.
        if let Storage::Member { block, .. } = variable.storage
            && let Some(nodes) = self.program.nodes(block.into())
        {
            self.variable(nodes.head);
            self.text(".");
        }
        if let Storage::Member { block, .. } = variable.storage
            && let Block { instance: Some(instance), count, .. } =
                &self.program.blocks[usize::from(block)]
        {
            self.text(instance);
            let Placement { element, is_element_computed, .. } = variable.placement;
            if is_element_computed {
                let excess = self.program.groups[0] - element;
                self.show(format_args!("[gl_NumWorkGroups.x - {excess}u]"));
            } else if *count > 1 {
                self.show(format_args!("[{element}]"));
            }
            self.text(".");
        }
        self.text(&variable.name);
    }
}
