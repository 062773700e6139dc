//! Makes pieces of GLSL text in which old nodes have holes.

use std::fmt;

use shakedown_syntax::{Options, parse};

use crate::import::import_within;
use crate::{Kind, MAX_DEPTH, Node, Piece};

/// A hole is a name of this and a position.
const HOLE: &str = "shakedown_hole_";

/// A node displays as its hole in the text for a [`Template`]. That of a statement has its `;`.
impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{HOLE}{}{}", self.position, if self.kind().is_expression() { "" } else { ";" })
    }
}

/// Parses new code for one object, with the keywords of its version and extensions.
///
/// A hole becomes [`Node::moved`], so it needs no parentheses. Each method gives `None` for text that
/// does not parse.
pub struct Template<'a> {
    object: Node<'a>,
    directives: String,
    options: Options<'a>,
}

impl<'a> Template<'a> {
    /// `options` are those that `object` is parsed with.
    pub fn new(object: Node<'a>, options: Options<'a>) -> Self {
        let directives = object.children().filter(|it| it.is(Kind::Directive));
        Self { object, directives: directives.flat_map(|it| [it.text(), "\n"]).collect(), options }
    }

    /// Declarations and functions.
    pub fn globals(&self, text: &str) -> Option<Vec<Piece>> {
        let parsed = parse(&format!("{}{text}", self.directives), &self.options);
        (!parsed.diagnostics.has_errors()).then_some(())?;
        let mut globals = import_within(MAX_DEPTH, &parsed, [])?;
        globals.retain(|it| it.kind != Kind::Directive);
        globals.iter_mut().for_each(|global| self.fill(global));
        Some(globals)
    }

    /// Any number of statements.
    pub fn statements(&self, text: &str) -> Option<Vec<Piece>> {
        let mut function = self.globals(&format!("void main() {{ {text} }}"))?.pop()?;
        Some(function.children.pop()?.children)
    }

    /// One expression.
    pub fn expression(&self, text: &str) -> Option<Piece> {
        self.statements(&format!("({text});"))?.pop()?.children.pop()
    }

    fn hole(&self, piece: &Piece) -> Option<Node<'a>> {
        let position = piece.text.strip_prefix(HOLE)?.parse().ok()?;
        self.object.range().contains(&position).then(|| self.object.tree().at(position))
    }

    fn fill(&self, piece: &mut Piece) {
        let node = match piece.kind {
            Kind::Name => self.hole(piece),
            Kind::Statement => {
                self.hole(&piece.children[0]).filter(|it| !it.kind().is_expression())
            }
            _ => None,
        };
        match node {
            Some(node) => *piece = node.moved(),
            None => piece.children.iter_mut().for_each(|child| self.fill(child)),
        }
    }
}
