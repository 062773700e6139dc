//! Puts Shakedown's tree in the neutral form.

use shakedown_syntax::Parsed;
use shakedown_syntax::tree::{
    ArraySize, Attribute, BinaryOp, Condition, DeclId, DeclKind, Declarator, ExprId, ExprKind,
    FullType, Function, Ident, LayoutItem, List, Member, Parameter, Qualifier, QualifierKind,
    StmtId, StmtKind, Tree, TypeId, TypeName,
};

use crate::neutral::{builtin_type, call, indexed, node, number, optional};

/// The global declarations, without any lone `;`, which `glsl` does not keep.
pub(crate) fn globals(parsed: &Parsed) -> Vec<String> {
    let reader = Reader { parsed, tree: &parsed.tree };
    let kept = parsed.tree.globals.iter().filter(|&&id| parsed.tree[id].kind != DeclKind::Empty);
    kept.map(|&id| reader.declaration(id)).collect()
}

struct Reader<'a> {
    parsed: &'a Parsed,
    tree: &'a Tree,
}

impl Reader<'_> {
    fn each<T: Copy>(&self, items: &[T], read: fn(&Self, T) -> String) -> Vec<String> {
        items.iter().map(|&item| read(self, item)).collect()
    }

    fn name(&self, name: Ident) -> String {
        self.parsed.interner.resolve(name.symbol).to_owned()
    }

    fn declaration(&self, id: DeclId) -> String {
        match self.tree[id].kind {
            DeclKind::Variables { ty, declarators } => self.variables(ty, declarators),
            DeclKind::Function(function) => self.function(function),
            DeclKind::Block(block) => {
                let instance = optional(block.instance.map(|instance| self.declarator(instance)));
                let (qualifiers, name) = (self.qualifiers(block.qualifiers), self.name(block.name));
                node("interface", [qualifiers, name, self.members(block.members), instance])
            }
            DeclKind::Precision { precision, ty } => {
                node("precision", [precision.name().to_owned(), self.specifier(ty)])
            }
            DeclKind::Qualifiers { qualifiers, names } => {
                let names = node("names", self.each(&self.tree[names], Self::name));
                node("qualify", [self.qualifiers(qualifiers), names])
            }
            DeclKind::Empty => node(";", []),
        }
    }

    fn variables(&self, ty: FullType, declarators: List<Declarator>) -> String {
        let names = node("names", self.each(&self.tree[declarators], Self::declarator));
        node("variables", [self.full_type(ty), names])
    }

    fn declarator(&self, declarator: Declarator) -> String {
        let name = self.sized(self.name(declarator.name), declarator.array);
        node("declare", [name, self.optional_expression(declarator.initializer)])
    }

    fn members(&self, members: List<Member>) -> String {
        let members = self.tree[members].iter();
        node("members", members.map(|member| self.variables(member.ty, member.declarators)))
    }

    fn function(&self, function: Function) -> String {
        let Function { return_type, name, parameters, attributes, body } = function;
        let parameters = node("parameters", self.each(&self.tree[parameters], Self::parameter));
        let body = optional(body.map(|body| self.block(body)));
        let parts = [self.full_type(return_type), self.name(name), parameters, body];
        self.attributed(attributes, node("function", parts))
    }

    fn attributed(&self, attributes: List<Attribute>, subject: String) -> String {
        self.tree[attributes].iter().rfold(subject, |rest, attribute| {
            node(
                "[[]]",
                [self.name(attribute.name), self.optional_expression(attribute.argument), rest],
            )
        })
    }

    fn parameter(&self, Parameter { ty, name, array, .. }: Parameter) -> String {
        let name = optional(name.map(|name| self.name(name)));
        node("parameter", [self.full_type(ty), self.sized(name, array)])
    }

    fn full_type(&self, ty: FullType) -> String {
        node("type", [self.qualifiers(ty.qualifiers), self.specifier(ty.specifier)])
    }

    fn specifier(&self, id: TypeId) -> String {
        let name = match self.tree[id].name {
            TypeName::Builtin(builtin) => builtin_type(builtin.name()),
            TypeName::Named(name) => self.name(name),
            TypeName::Struct { name, members } => {
                node("struct", [optional(name.map(|name| self.name(name))), self.members(members)])
            }
            TypeName::CooperativeMatrix { component, scope, rows, columns, usage } => {
                let sizes = self.each(&[scope, rows, columns, usage], Self::expression);
                node("coopmat", [self.specifier(component), node("<>", sizes)])
            }
        };
        self.sized(name, self.tree[id].array)
    }

    fn sized(&self, base: String, sizes: List<ArraySize>) -> String {
        let sizes = self.tree[sizes].iter();
        indexed(base, sizes.map(|array| array.size.map(|size| self.expression(size))))
    }

    fn qualifiers(&self, qualifiers: List<Qualifier>) -> String {
        node("qualifiers", self.each(&self.tree[qualifiers], Self::qualifier))
    }

    fn qualifier(&self, qualifier: Qualifier) -> String {
        match qualifier.kind {
            QualifierKind::Word(word) => word.name().to_owned(),
            QualifierKind::Precision(precision) => precision.name().to_owned(),
            QualifierKind::Layout(items) => {
                node("layout", self.each(&self.tree[items], Self::layout_item))
            }
            QualifierKind::Subroutine(types) => {
                node("subroutine", self.each(&self.tree[types], Self::name))
            }
        }
    }

    fn layout_item(&self, item: LayoutItem) -> String {
        node(&self.name(item.name), item.value.map(|value| self.expression(value)))
    }

    fn block(&self, statements: List<StmtId>) -> String {
        node("block", self.each(&self.tree[statements], Self::statement))
    }

    fn statement(&self, id: StmtId) -> String {
        match self.tree[id].kind {
            StmtKind::Empty => node(";", []),
            StmtKind::Expr(expression) => node(";", [self.expression(expression)]),
            StmtKind::Declaration(declaration) => self.declaration(declaration),
            StmtKind::Block(statements) => self.block(statements),
            StmtKind::If { arms, otherwise } => {
                let last = optional(otherwise.map(|otherwise| self.statement(otherwise)));
                self.tree[arms].iter().rfold(last, |rest, arm| {
                    node("if", [self.expression(arm.condition), self.statement(arm.body), rest])
                })
            }
            StmtKind::Switch { selector, body } => {
                node("switch", [self.expression(selector), self.block(body)])
            }
            StmtKind::Case(value) => node("case", [self.expression(value)]),
            StmtKind::Default => node("default", []),
            StmtKind::While { condition, body } => {
                node("while", [self.condition(condition), self.statement(body)])
            }
            StmtKind::DoWhile { body, condition } => {
                node("do", [self.statement(body), self.expression(condition)])
            }
            StmtKind::For { init, condition, step, body } => {
                let condition = optional(condition.map(|condition| self.condition(condition)));
                let step = self.optional_expression(step);
                node("for", [self.statement(init), condition, step, self.statement(body)])
            }
            StmtKind::Break => node("break", []),
            StmtKind::Continue => node("continue", []),
            StmtKind::Return(value) => node("return", [self.optional_expression(value)]),
            StmtKind::Discard => node("discard", []),
            StmtKind::Demote => node("demote", []),
            StmtKind::TerminateInvocation => node("terminateInvocation", []),
            StmtKind::IgnoreIntersection => node("ignoreIntersectionEXT", []),
            StmtKind::TerminateRay => node("terminateRayEXT", []),
            StmtKind::Attributed { attributes, statement } => {
                self.attributed(attributes, self.statement(statement))
            }
        }
    }

    fn condition(&self, condition: Condition) -> String {
        match condition {
            Condition::Expr(expression) => self.expression(expression),
            Condition::Declaration(declaration) => self.declaration(declaration),
        }
    }

    fn optional_expression(&self, id: Option<ExprId>) -> String {
        optional(id.map(|id| self.expression(id)))
    }

    fn expression(&self, id: ExprId) -> String {
        let apply = |label: &str, ids: &[ExprId]| node(label, self.each(ids, Self::expression));
        let operands = |list: List<ExprId>| self.each(&self.tree[list], Self::expression);
        let field = |base, name| node(".", [self.expression(base), self.name(name)]);
        match self.tree[id].kind {
            ExprKind::Name(symbol) | ExprKind::String(symbol) => {
                self.parsed.interner.resolve(symbol).to_owned()
            }
            ExprKind::Bool(value) => number(value),
            ExprKind::Int(value) => number(value),
            ExprKind::Uint(value) => number(value),
            ExprKind::Float { value, .. } => number(value),
            ExprKind::Double(value) => number(value),
            ExprKind::Int16(value) => number(value),
            ExprKind::Uint16(value) => number(value),
            ExprKind::Int64(value) => number(value),
            ExprKind::Uint64(value) => number(value),
            ExprKind::Float16(value) => node("hf", [number(value)]),
            ExprKind::NonUniform(operand) => apply("nonuniformEXT", &[operand]),
            ExprKind::Unary { op, operand } if op.is_postfix() => {
                apply(&format!("post{}", op.text()), &[operand])
            }
            ExprKind::Unary { op, operand } => apply(op.text(), &[operand]),
            ExprKind::Binary { op, left, right } => apply(op.text(), &[left, right]),
            ExprKind::Assign { op, target, value } => {
                apply(&format!("{}=", op.map_or("", BinaryOp::text)), &[target, value])
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                apply("?", &[condition, then, otherwise])
            }
            ExprKind::Sequence(list) => node(",", operands(list)),
            ExprKind::Index { base, index } => apply("[]", &[base, index]),
            ExprKind::Field { base, name } => field(base, name),
            ExprKind::Method { base, name } => call(field(base, name), []),
            ExprKind::Call { name, arguments } => call(self.name(name), operands(arguments)),
            ExprKind::Construct { ty, arguments } => call(self.specifier(ty), operands(arguments)),
            ExprKind::InitializerList(list) => node("{}", operands(list)),
        }
    }
}
