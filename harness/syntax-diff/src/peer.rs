//! Puts the tree of the crate `glsl` in the neutral form.

use std::fmt::Debug;

use glsl::parser::Parse;
use glsl::syntax::*;

use crate::neutral::{builtin_type, call, indexed, node, number, optional};

/// The global declarations.
pub(crate) fn globals(unit: &TranslationUnit) -> Vec<String> {
    let global = |global: &ExternalDeclaration| match global {
        ExternalDeclaration::Preprocessor(_) => None,
        ExternalDeclaration::FunctionDefinition(FunctionDefinition { prototype, statement }) => {
            Some(function(prototype, Some(block(&statement.statement_list))))
        }
        ExternalDeclaration::Declaration(inner) => Some(declaration(inner)),
    };
    unit.0.0.iter().filter_map(global).collect()
}

/// The keyword that a variant is named after.
fn keyword(variant: impl Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

fn declaration(declaration: &Declaration) -> String {
    match declaration {
        Declaration::FunctionPrototype(prototype) => function(prototype, None),
        Declaration::InitDeclaratorList(list) => declarator_list(list),
        Declaration::Precision(precision, ty) => {
            node("precision", [keyword(precision) + "p", specifier(ty)])
        }
        Declaration::Block(Block { qualifier, name, fields, identifier }) => {
            let instance = optional(identifier.as_ref().map(|name| declarator(name, None)));
            let qualifiers = qualifiers(Some(qualifier));
            node("interface", [qualifiers, name.0.clone(), members(fields), instance])
        }
        Declaration::Global(qualifier, names) => {
            qualify(qualifier, names.iter().map(|name| name.0.clone()))
        }
    }
}

fn qualify(qualifier: &TypeQualifier, names: impl Iterator<Item = String>) -> String {
    node("qualify", [qualifiers(Some(qualifier)), node("names", names)])
}

fn declarator_list(InitDeclaratorList { head, tail }: &InitDeclaratorList) -> String {
    let FullySpecifiedType { qualifier, ty } = &head.ty;
    // Only a symbol table tells whether `a` is a type in `invariant a, b;`. `glsl` guesses so.
    if let (Some(qualifier), TypeSpecifierNonArray::TypeName(first), None) =
        (qualifier, &ty.ty, &head.name)
    {
        let rest = tail.iter().map(|next| next.ident.ident.0.clone());
        return qualify(qualifier, [first.0.clone()].into_iter().chain(rest));
    }
    let first = head.name.iter().map(|name| {
        let name = ArrayedIdentifier::new(name.clone(), head.array_specifier.clone());
        declarator(&name, head.initializer.as_ref())
    });
    let rest = tail.iter().map(|next| declarator(&next.ident, next.initializer.as_ref()));
    variables(qualifier.as_ref(), ty, first.chain(rest))
}

fn variables(
    qualifier: Option<&TypeQualifier>,
    ty: &TypeSpecifier,
    declarators: impl IntoIterator<Item = String>,
) -> String {
    node("variables", [full_type(qualifier, ty), node("names", declarators)])
}

fn declarator(name: &ArrayedIdentifier, value: Option<&Initializer>) -> String {
    node("declare", [sized_name(name), optional(value.map(initializer))])
}

fn initializer(value: &Initializer) -> String {
    match value {
        Initializer::Simple(value) => expression(value),
        Initializer::List(items) => node("{}", items.0.iter().map(initializer)),
    }
}

fn members(fields: &[StructFieldSpecifier]) -> String {
    let member = |StructFieldSpecifier { qualifier, ty, identifiers }: &StructFieldSpecifier| {
        variables(qualifier.as_ref(), ty, identifiers.0.iter().map(|name| declarator(name, None)))
    };
    node("members", fields.iter().map(member))
}

fn function(prototype: &FunctionPrototype, body: Option<String>) -> String {
    let FunctionPrototype { ty, name, parameters } = prototype;
    let void = FunctionParameterDeclaration::new_unnamed(TypeSpecifierNonArray::Void);
    let parameters = if *parameters == [void] { &[] } else { parameters.as_slice() };
    let parameters = node("parameters", parameters.iter().map(parameter));
    let result = full_type(ty.qualifier.as_ref(), &ty.ty);
    node("function", [result, name.0.clone(), parameters, optional(body)])
}

fn parameter(parameter: &FunctionParameterDeclaration) -> String {
    let (qualifier, ty, name) = match parameter {
        FunctionParameterDeclaration::Named(qualifier, named) => {
            (qualifier, &named.ty, Some(sized_name(&named.ident)))
        }
        FunctionParameterDeclaration::Unnamed(qualifier, ty) => (qualifier, ty, None),
    };
    node("parameter", [full_type(qualifier.as_ref(), ty), optional(name)])
}

fn full_type(qualifier: Option<&TypeQualifier>, ty: &TypeSpecifier) -> String {
    node("type", [qualifiers(qualifier), specifier(ty)])
}

fn specifier(TypeSpecifier { ty, array_specifier }: &TypeSpecifier) -> String {
    sized(type_name(ty), array_specifier.as_ref())
}

fn type_name(ty: &TypeSpecifierNonArray) -> String {
    match ty {
        TypeSpecifierNonArray::TypeName(name) => name.0.clone(),
        TypeSpecifierNonArray::Struct(StructSpecifier { name, fields }) => {
            node("struct", [optional(name.as_ref().map(|name| name.0.clone())), members(&fields.0)])
        }
        builtin => builtin_type(&keyword(builtin)),
    }
}

/// A name in an expression, where `glsl` does not tell a constructor's keyword from other names.
fn word(name: &Identifier) -> String {
    TypeSpecifierNonArray::parse(&name.0).map_or_else(|_| name.0.clone(), |ty| type_name(&ty))
}

fn sized_name(name: &ArrayedIdentifier) -> String {
    sized(name.ident.0.clone(), name.array_spec.as_ref())
}

fn sized(base: String, array: Option<&ArraySpecifier>) -> String {
    let size = |dimension: &ArraySpecifierDimension| match dimension {
        ArraySpecifierDimension::Unsized => None,
        ArraySpecifierDimension::ExplicitlySized(size) => Some(expression(size)),
    };
    indexed(base, array.iter().flat_map(|array| &array.dimensions.0).map(size))
}

fn qualifiers(list: Option<&TypeQualifier>) -> String {
    node("qualifiers", list.iter().flat_map(|list| &list.qualifiers.0).map(qualifier))
}

fn qualifier(qualifier: &TypeQualifierSpec) -> String {
    let layout_item = |item: &LayoutQualifierSpec| match item {
        LayoutQualifierSpec::Identifier(name, value) => {
            node(&name.0, value.as_deref().map(expression))
        }
        LayoutQualifierSpec::Shared => node("shared", []),
    };
    match qualifier {
        TypeQualifierSpec::Storage(StorageQualifier::Subroutine(types)) => {
            node("subroutine", types.iter().map(|name| name.0.clone()))
        }
        TypeQualifierSpec::Storage(storage) => keyword(storage),
        TypeQualifierSpec::Layout(layout) => node("layout", layout.ids.0.iter().map(layout_item)),
        TypeQualifierSpec::Precision(precision) => keyword(precision) + "p",
        TypeQualifierSpec::Interpolation(interpolation) => keyword(interpolation),
        TypeQualifierSpec::Invariant | TypeQualifierSpec::Precise => keyword(qualifier),
    }
}

fn block(statements: &[Statement]) -> String {
    node("block", statements.iter().map(statement))
}

fn statement(whole: &Statement) -> String {
    let simple = match whole {
        Statement::Compound(compound) => return block(&compound.statement_list),
        Statement::Simple(simple) => simple.as_ref(),
    };
    match simple {
        SimpleStatement::Declaration(inner) => declaration(inner),
        SimpleStatement::Expression(inner) => node(";", inner.as_ref().map(expression)),
        SimpleStatement::Selection(SelectionStatement { cond, rest }) => {
            let (then, otherwise) = match rest {
                SelectionRestStatement::Statement(then) => (then, None),
                SelectionRestStatement::Else(then, otherwise) => (then, Some(statement(otherwise))),
            };
            node("if", [expression(cond), statement(then), optional(otherwise)])
        }
        SimpleStatement::Switch(SwitchStatement { head, body }) => {
            node("switch", [expression(head), block(body)])
        }
        SimpleStatement::CaseLabel(CaseLabel::Case(value)) => node("case", [expression(value)]),
        SimpleStatement::CaseLabel(CaseLabel::Def) => node("default", []),
        SimpleStatement::Iteration(inner) => iteration(inner),
        SimpleStatement::Jump(JumpStatement::Return(value)) => {
            node("return", [optional(value.as_deref().map(expression))])
        }
        SimpleStatement::Jump(jump) => node(&keyword(jump), []),
    }
}

fn iteration(iteration: &IterationStatement) -> String {
    match iteration {
        IterationStatement::While(test, body) => node("while", [condition(test), statement(body)]),
        IterationStatement::DoWhile(body, test) => node("do", [statement(body), expression(test)]),
        IterationStatement::For(init, rest, body) => {
            let init = match init {
                ForInitStatement::Expression(inner) => node(";", inner.as_ref().map(expression)),
                ForInitStatement::Declaration(inner) => declaration(inner),
            };
            let test = optional(rest.condition.as_ref().map(condition));
            let step = optional(rest.post_expr.as_deref().map(expression));
            node("for", [init, test, step, statement(body)])
        }
    }
}

fn condition(condition: &Condition) -> String {
    match condition {
        Condition::Expr(test) => expression(test),
        Condition::Assignment(ty, name, value) => {
            let name = ArrayedIdentifier::new(name.clone(), None);
            variables(ty.qualifier.as_ref(), &ty.ty, [declarator(&name, Some(value))])
        }
    }
}

fn expression(whole: &Expr) -> String {
    let apply = |label, operands: &[&Expr]| node(label, operands.iter().copied().map(expression));
    match whole {
        Expr::Variable(name) => word(name),
        Expr::IntConst(value) => number(*value),
        Expr::UIntConst(value) => number(*value),
        Expr::BoolConst(value) => number(*value),
        Expr::FloatConst(value) => number(*value),
        Expr::DoubleConst(value) => number(*value),
        Expr::Unary(op, operand) => apply(prefix_text(op), &[operand]),
        Expr::Binary(op, left, right) => apply(binary_text(op), &[left, right]),
        Expr::Ternary(condition, then, otherwise) => apply("?", &[condition, then, otherwise]),
        Expr::Assignment(target, op, value) => apply(assignment_text(op), &[target, value]),
        Expr::Bracket(base, indices) => sized(expression(base), Some(indices)),
        Expr::FunCall(callee, arguments) => {
            let callee = match callee {
                FunIdentifier::Identifier(name) => word(name),
                FunIdentifier::Expr(callee) => expression(callee),
            };
            call(callee, arguments.iter().map(expression))
        }
        Expr::Dot(base, name) => node(".", [expression(base), name.0.clone()]),
        Expr::PostInc(operand) => apply("post++", &[operand]),
        Expr::PostDec(operand) => apply("post--", &[operand]),
        Expr::Comma(left, right) => apply(",", &[left, right]),
    }
}

fn prefix_text(op: &UnaryOp) -> &'static str {
    match op {
        UnaryOp::Inc => "++",
        UnaryOp::Dec => "--",
        UnaryOp::Add => "+",
        UnaryOp::Minus => "-",
        UnaryOp::Not => "!",
        UnaryOp::Complement => "~",
    }
}

fn binary_text(op: &BinaryOp) -> &'static str {
    match op {
        BinaryOp::Or => "||",
        BinaryOp::Xor => "^^",
        BinaryOp::And => "&&",
        BinaryOp::BitOr => "|",
        BinaryOp::BitXor => "^",
        BinaryOp::BitAnd => "&",
        BinaryOp::Equal => "==",
        BinaryOp::NonEqual => "!=",
        BinaryOp::LT => "<",
        BinaryOp::GT => ">",
        BinaryOp::LTE => "<=",
        BinaryOp::GTE => ">=",
        BinaryOp::LShift => "<<",
        BinaryOp::RShift => ">>",
        BinaryOp::Add => "+",
        BinaryOp::Sub => "-",
        BinaryOp::Mult => "*",
        BinaryOp::Div => "/",
        BinaryOp::Mod => "%",
    }
}

fn assignment_text(op: &AssignmentOp) -> &'static str {
    match op {
        AssignmentOp::Equal => "=",
        AssignmentOp::Mult => "*=",
        AssignmentOp::Div => "/=",
        AssignmentOp::Mod => "%=",
        AssignmentOp::Add => "+=",
        AssignmentOp::Sub => "-=",
        AssignmentOp::LShift => "<<=",
        AssignmentOp::RShift => ">>=",
        AssignmentOp::And => "&=",
        AssignmentOp::Xor => "^=",
        AssignmentOp::Or => "|=",
    }
}
