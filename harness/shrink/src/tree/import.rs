//! Turns a syntax tree into the pieces of an editable one.

use std::cell::Cell;
use std::fmt::Debug;

use shakedown_syntax::tree::{
    ArraySize, Condition, DeclId, DeclKind, Declarator, ExprId, ExprKind, FullType, Function,
    Ident, IfArm, List, Member, Qualifier, QualifierKind, StmtId, StmtKind, Tree, TypeId, TypeName,
};
use shakedown_syntax::{LineIndex, Parsed, Profile, Version};

use super::{Kind, Piece};

/// Every walk of the editable tree recurses, also along sums and chains of `else if`. A shader that
/// is deeper than this stays verbatim.
pub(crate) const MAX_DEPTH: usize = 300;

/// The directives and declarations of `source`, which parsed without errors, with macros expanded.
pub(crate) fn import(source: &str, parsed: &Parsed) -> Option<Vec<Piece>> {
    let tree = &parsed.tree;
    let importer = Importer { parsed, tree, depth: Cell::new(0), is_too_deep: Cell::new(false) };
    let directive = |start, text: String| (start, Piece::leaf(Kind::Directive, &text));
    let mut pieces = vec![directive(0, version_line(parsed.version))];
    pieces.extend(parsed.extensions.iter().map(|it| directive(it.span.start, it.to_string())));
    pieces.extend(parsed.pragmas.iter().map(|it| directive(it.span.start, it.to_string())));
    // An extension that we do not know leaves only a warning, but another compiler may know it.
    let lines = LineIndex::new(source);
    for warning in parsed.diagnostics.iter() {
        let line = source[lines.line_around(warning.span.start)].trim();
        if line.starts_with("#extension") && !line.contains(['/', '\\']) {
            pieces.push(directive(warning.span.start, line.to_owned()));
        }
    }
    pieces.extend(tree.globals.iter().map(|&id| (tree[id].span.start, importer.declaration(id))));
    pieces.sort_by_key(|piece| piece.0);
    (!importer.is_too_deep.get()).then(|| pieces.into_iter().map(|piece| piece.1).collect())
}

fn version_line(version: Version) -> String {
    let profile = match (version.profile, version.number) {
        (Profile::Es, 300..) => " es",
        (Profile::Compatibility, 150..) => " compatibility",
        _ => "",
    };
    format!("#version {}{profile}", version.number)
}

/// `Debug` gives the shortest digits that read back exactly.
pub(crate) fn float_literal(value: impl Into<f64> + Debug + Copy, suffix: &str) -> Piece {
    let digits = if value.into().is_finite() { format!("{value:?}") } else { "1e999".into() };
    Piece::leaf(Kind::Literal, &(digits + suffix))
}

struct Importer<'a> {
    parsed: &'a Parsed,
    tree: &'a Tree,
    depth: Cell<usize>,
    is_too_deep: Cell<bool>,
}

impl Importer<'_> {
    fn name(&self, name: Ident) -> &str {
        self.parsed.interner.resolve(name.symbol)
    }

    fn nested(&self, import: impl FnOnce() -> Piece) -> Piece {
        if self.depth.get() == MAX_DEPTH {
            self.is_too_deep.set(true);
            return Piece::new(Kind::Empty, []);
        }
        self.depth.set(self.depth.get() + 1);
        let piece = import();
        self.depth.set(self.depth.get() - 1);
        piece
    }

    fn declaration(&self, id: DeclId) -> Piece {
        match self.tree[id].kind {
            DeclKind::Variables { ty, declarators } => self.variables(ty, &self.tree[declarators]),
            DeclKind::Function(function) => self.function(function),
            DeclKind::Block(block) => {
                let parts = [self.qualifiers(block.qualifiers), self.members(block.members)];
                let instance = block.instance.map(|instance| self.declarator(&instance));
                Piece::named(Kind::Block, self.name(block.name), parts.into_iter().chain(instance))
            }
            DeclKind::Precision { precision, ty } => {
                let words = ["precision", precision.text()].map(|it| Piece::leaf(Kind::Word, it));
                Piece::new(Kind::Variables, [Piece::new(Kind::Qualifiers, words), self.ty(ty)])
            }
            DeclKind::Qualifiers { qualifiers, names } => {
                let names =
                    self.tree[names].iter().map(|&it| Piece::leaf(Kind::Name, self.name(it)));
                Piece::new(Kind::Defaults, [self.qualifiers(qualifiers)].into_iter().chain(names))
            }
            DeclKind::Empty => Piece::new(Kind::Empty, []),
        }
    }

    fn variables(&self, ty: FullType, declarators: &[Declarator]) -> Piece {
        let head = [self.qualifiers(ty.qualifiers), self.ty(ty.specifier)];
        let declarators = declarators.iter().map(|declarator| self.declarator(declarator));
        Piece::new(Kind::Variables, head.into_iter().chain(declarators))
    }

    fn declarator(&self, declarator: &Declarator) -> Piece {
        let initializer = declarator.initializer.map(|value| self.expression(value));
        let children = [self.sizes(declarator.array)].into_iter().chain(initializer);
        Piece::named(Kind::Declarator, self.name(declarator.name), children)
    }

    fn function(&self, function: Function) -> Piece {
        let parameters = self.tree[function.parameters].iter().map(|parameter| {
            let (array, span) = (parameter.array, parameter.span);
            let named =
                parameter.name.map(|name| Declarator { name, array, initializer: None, span });
            self.variables(parameter.ty, named.as_slice())
        });
        let head = [
            self.qualifiers(function.return_type.qualifiers),
            self.ty(function.return_type.specifier),
            Piece::new(Kind::Parameters, parameters),
        ];
        let body = function.body.map(|body| self.compound(body));
        Piece::named(Kind::Function, self.name(function.name), head.into_iter().chain(body))
    }

    fn members(&self, members: List<Member>) -> Piece {
        let line = |member: &Member| self.variables(member.ty, &self.tree[member.declarators]);
        self.nested(|| Piece::new(Kind::Members, self.tree[members].iter().map(line)))
    }

    fn ty(&self, id: TypeId) -> Piece {
        let sizes = self.sizes(self.tree[id].array);
        match self.tree[id].name {
            TypeName::Builtin(builtin) => Piece::named(Kind::Type, builtin.name(), [sizes]),
            TypeName::Named(name) => Piece::named(Kind::Type, self.name(name), [sizes]),
            TypeName::Struct { name, members } => {
                let name = name.map_or("", |name| self.name(name));
                Piece::named(Kind::Struct, name, [sizes, self.members(members)])
            }
        }
    }

    fn sizes(&self, sizes: List<ArraySize>) -> Piece {
        let size = |it: &ArraySize| Piece::new(Kind::Size, it.size.map(|id| self.expression(id)));
        Piece::new(Kind::Sizes, self.tree[sizes].iter().map(size))
    }

    fn qualifiers(&self, qualifiers: List<Qualifier>) -> Piece {
        let item = |name, value: Option<ExprId>| {
            Piece::named(Kind::Item, self.name(name), value.map(|value| self.expression(value)))
        };
        let qualifiers = self.tree[qualifiers].iter().map(|qualifier| match qualifier.kind {
            QualifierKind::Word(word) => Piece::leaf(Kind::Word, word.text()),
            QualifierKind::Precision(precision) => Piece::leaf(Kind::Word, precision.text()),
            QualifierKind::Layout(items) => {
                let items = self.tree[items].iter().map(|it| item(it.name, it.value));
                Piece::named(Kind::Layout, "layout", items)
            }
            QualifierKind::Subroutine(types) if types.is_empty() => {
                Piece::leaf(Kind::Word, "subroutine")
            }
            QualifierKind::Subroutine(types) => {
                let items = self.tree[types].iter().map(|&name| item(name, None));
                Piece::named(Kind::Layout, "subroutine", items)
            }
        });
        Piece::new(Kind::Qualifiers, qualifiers)
    }

    fn compound(&self, statements: List<StmtId>) -> Piece {
        Piece::new(Kind::Compound, self.tree[statements].iter().map(|&id| self.statement(id)))
    }

    fn statement(&self, id: StmtId) -> Piece {
        let empty = || Piece::new(Kind::Empty, []);
        let (value, inner) = (|id| self.expression(id), |id| self.statement(id));
        let test = |condition| match condition {
            Condition::Expr(expression) => self.expression(expression),
            Condition::Declaration(declaration) => self.declaration(declaration),
        };
        self.nested(|| match self.tree[id].kind {
            StmtKind::Empty => empty(),
            StmtKind::Expr(expression) => Piece::new(Kind::Statement, [value(expression)]),
            StmtKind::Declaration(declaration) => self.declaration(declaration),
            StmtKind::Block(statements) => self.compound(statements),
            StmtKind::If { arms, otherwise } => self.if_chain(&self.tree[arms], otherwise),
            StmtKind::Switch { selector, body } => {
                Piece::new(Kind::Switch, [value(selector), self.compound(body)])
            }
            StmtKind::Case(label) => Piece::new(Kind::Label, [value(label)]),
            StmtKind::Default => Piece::new(Kind::Label, []),
            StmtKind::While { condition, body } => {
                Piece::new(Kind::While, [test(condition), inner(body)])
            }
            StmtKind::DoWhile { body, condition } => {
                Piece::new(Kind::Do, [inner(body), value(condition)])
            }
            StmtKind::For { init, condition, step, body } => {
                let (condition, step) = (condition.map_or_else(empty, test), step.map(value));
                Piece::new(
                    Kind::For,
                    [inner(init), condition, step.unwrap_or_else(empty), inner(body)],
                )
            }
            StmtKind::Break => Piece::leaf(Kind::Jump, "break"),
            StmtKind::Continue => Piece::leaf(Kind::Jump, "continue"),
            StmtKind::Return(result) => Piece::named(Kind::Jump, "return", result.map(value)),
            StmtKind::Discard => Piece::leaf(Kind::Jump, "discard"),
        })
    }

    fn if_chain(&self, arms: &[IfArm], otherwise: Option<StmtId>) -> Piece {
        let rest = match arms {
            [_] => otherwise.map(|last| self.statement(last)),
            _ => Some(self.nested(|| self.if_chain(&arms[1..], otherwise))),
        };
        let first = [self.expression(arms[0].condition), self.statement(arms[0].body)];
        Piece::new(Kind::If, first.into_iter().chain(rest))
    }

    fn expression(&self, id: ExprId) -> Piece {
        let literal = |text: String| Piece::leaf(Kind::Literal, &text);
        let all = |ids: &[ExprId]| ids.iter().map(|&id| self.expression(id)).collect::<Vec<_>>();
        self.nested(|| match self.tree[id].kind {
            ExprKind::Name(symbol) => Piece::leaf(Kind::Name, self.parsed.interner.resolve(symbol)),
            ExprKind::Bool(value) => literal(value.to_string()),
            ExprKind::Int(value) if value < 0 => literal(format!("{value:#x}")),
            ExprKind::Int(value) => literal(value.to_string()),
            ExprKind::Uint(value) => literal(format!("{value}u")),
            ExprKind::Float { value, has_suffix } => {
                float_literal(value, if has_suffix { "f" } else { "" })
            }
            ExprKind::Double(value) => float_literal(value, "lf"),
            ExprKind::Unary { op, operand } => {
                let kind = if op.is_postfix() { Kind::Postfix } else { Kind::Prefix };
                Piece::named(kind, op.text(), all(&[operand]))
            }
            ExprKind::Binary { op, left, right } => {
                let kind = Kind::Binary { precedence: op.precedence() };
                Piece::named(kind, op.text(), all(&[left, right]))
            }
            ExprKind::Assign { op, target, value } => {
                let operator = format!("{}=", op.map_or("", |op| op.text()));
                Piece::named(Kind::Assign, &operator, all(&[target, value]))
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                Piece::new(Kind::Conditional, all(&[condition, then, otherwise]))
            }
            ExprKind::Sequence(items) => Piece::new(Kind::Sequence, all(&self.tree[items])),
            ExprKind::Index { base, index } => Piece::new(Kind::Index, all(&[base, index])),
            ExprKind::Field { base, name } => {
                Piece::named(Kind::Field, self.name(name), all(&[base]))
            }
            ExprKind::Method { base, name } => {
                Piece::named(Kind::Method, self.name(name), all(&[base]))
            }
            ExprKind::Call { name, arguments } => {
                Piece::named(Kind::Call, self.name(name), all(&self.tree[arguments]))
            }
            ExprKind::Construct { ty, arguments } => Piece::new(
                Kind::Construct,
                [self.ty(ty)].into_iter().chain(all(&self.tree[arguments])),
            ),
            ExprKind::InitializerList(items) => Piece::new(Kind::List, all(&self.tree[items])),
        })
    }
}
