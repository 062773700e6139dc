//! The trees that the parser builds.

use shakedown_syntax::Parsed;
use shakedown_syntax::tree::{DeclKind, ExprId, ExprKind, List, Stmt, StmtKind};

use crate::{assert_rejected, in_main, parse_valid};

/// The first statement of the last function.
pub(crate) fn first_statement(parsed: &Parsed) -> Stmt {
    let tree = &parsed.tree;
    let DeclKind::Function(main) = tree[*tree.globals.last().unwrap()].kind else { panic!() };
    tree[tree[main.body.unwrap()][0]]
}

pub(crate) fn first_expression(parsed: &Parsed) -> ExprId {
    match first_statement(parsed).kind {
        StmtKind::Expr(expression) => expression,
        other => panic!("not an expression: {other:?}"),
    }
}

/// The expression with every operation in parentheses, written without the printer's help.
pub(crate) fn shape(parsed: &Parsed, id: ExprId) -> String {
    let of = |id| shape(parsed, id);
    let all = |list: List<ExprId>| {
        parsed.tree[list].iter().map(|&id| of(id)).collect::<Vec<_>>().join(", ")
    };
    let text = |symbol| parsed.interner.resolve(symbol);
    match parsed.tree[id].kind {
        ExprKind::Name(name) => text(name).into(),
        ExprKind::Unary { op, operand } if op.is_postfix() => {
            format!("({}{})", of(operand), op.text())
        }
        ExprKind::Unary { op, operand } => format!("({}{})", op.text(), of(operand)),
        ExprKind::Binary { op, left, right } => {
            format!("({} {} {})", of(left), op.text(), of(right))
        }
        ExprKind::Assign { op, target, value } => {
            format!("({} {}= {})", of(target), op.map_or("", |op| op.text()), of(value))
        }
        ExprKind::Conditional { condition, then, otherwise } => {
            format!("({} ? {} : {})", of(condition), of(then), of(otherwise))
        }
        ExprKind::Sequence(items) => format!("({})", all(items)),
        ExprKind::Index { base, index } => format!("({}[{}])", of(base), of(index)),
        ExprKind::Field { base, name } => format!("({}.{})", of(base), text(name.symbol)),
        ExprKind::Method { base, name } => format!("({}.{}())", of(base), text(name.symbol)),
        ExprKind::Call { name, arguments } => format!("{}({})", text(name.symbol), all(arguments)),
        ExprKind::Construct { arguments, .. } => format!("new({})", all(arguments)),
        ExprKind::NonUniform(operand) => format!("nonuniform({})", of(operand)),
        ExprKind::String(written) => text(written).into(),
        literal => format!("{literal:?}"),
    }
}

#[test]
fn operators_bind_and_group_as_specified() {
    for (source, expected) in [
        ("a || b ^^ c && d | e ^ f & g", "(a || (b ^^ (c && (d | (e ^ (f & g))))))"),
        ("a & b == c < d << e + f * g", "(a & (b == (c < (d << (e + (f * g))))))"),
        ("a * b / c % d - e + f", "(((((a * b) / c) % d) - e) + f)"),
        (
            "a >> b << c >= d <= e > f != g == h",
            "(((((((a >> b) << c) >= d) <= e) > f) != g) == h)",
        ),
        ("-a / b", "((-a) / b)"),
        ("!~-a++.b[c]--", "(!(~(-((((a++).b)[c])--))))"),
        ("a+++b", "((a++) + b)"),
        ("a = b += c <<= d", "(a = (b += (c <<= d)))"),
        ("a ? b, c : d ? e : f = g", "(a ? (b, c) : (d ? e : (f = g)))"),
        ("a = b, c, d", "((a = b), c, d)"),
        ("f((a, b), c).x", "(f((a, b), c).x)"),
        ("f(void)", "f()"),
        ("a[b][c].length()", "(((a[b])[c]).length())"),
        ("S[b][](a)[c]", "(new(a)[c])"),
        ("float[](a, b).length()", "(new(a, b).length())"),
        ("0xE+1", "(Int(14) + Int(1))"),
        ("1.5lf.x", "(Double(1.5).x)"),
    ] {
        let parsed = parse_valid(&in_main(&format!("{source};")));
        assert_eq!(shape(&parsed, first_expression(&parsed)), expected);
    }
}

#[test]
fn literals_have_their_values() {
    let float = |value, has_suffix| ExprKind::Float { value, has_suffix };
    for (source, expected) in [
        ("0", ExprKind::Int(0)),
        ("017", ExprKind::Int(15)),
        ("0XfF", ExprKind::Int(255)),
        ("2147483648", ExprKind::Int(i32::MIN)),
        ("4294967295U", ExprKind::Uint(u32::MAX)),
        ("09.", float(9.0, false)),
        (".5F", float(0.5, true)),
        ("1e-2f", float(0.01, true)),
        ("1E+50", float(f32::INFINITY, false)),
        // Rounding to a double first would give 1.0.
        ("1.00000005960464477539062500001", float(1.0 + f32::EPSILON, false)),
        ("1e50LF", ExprKind::Double(1e50)),
        ("false", ExprKind::Bool(false)),
    ] {
        let parsed = parse_valid(&in_main(&format!("{source};")));
        assert_eq!(parsed.tree[first_expression(&parsed)].kind, expected);
    }
    for (source, expected) in [
        ("4294967296", "32 bits"),
        ("0x1FFFFFFFFFFFFFFFF", "too large"),
        ("08", "octal"),
        ("0x", "hexadecimal"),
        ("1f", "a point or an exponent"),
        ("1k", "suffix"),
        ("1e", "exponent"),
        ("1.0u", "suffixes"),
        ("1.0lF", "suffixes"),
    ] {
        assert_rejected(&[(&in_main(&format!("{source};")), expected)]);
    }
}

#[test]
fn declarations_are_told_from_expressions() {
    for (source, is_declaration) in [
        ("S a;", true),
        ("S[n[1]][] a;", true),
        ("vec2[2] a;", true),
        ("int;", true),
        ("precise a;", true),
        ("S f(S);", true),
        ("a;", false),
        ("a * b;", false),
        ("a[1][2] = b;", false),
        ("S[1](a);", false),
        ("vec2[1](a);", false),
    ] {
        let kind = first_statement(&parse_valid(&in_main(source))).kind;
        assert_eq!(matches!(kind, StmtKind::Declaration(_)), is_declaration, "{source}");
    }
}

#[test]
fn else_belongs_to_the_nearest_if() {
    for (source, expected_arms, expected_else) in [
        ("if (a) if (b) x; else y;", 1, false),
        ("if (a) while (c) if (b) x; else y;", 1, false),
        ("if (a) { if (b) x; } else y;", 1, true),
        ("if (a) if (b) x; else y; else z;", 1, true),
        ("if (a) x; else if (b) y; else if (c) z;", 3, false),
    ] {
        let StmtKind::If { arms, otherwise } = first_statement(&parse_valid(&in_main(source))).kind
        else {
            panic!("{source}")
        };
        assert_eq!((arms.len(), otherwise.is_some()), (expected_arms, expected_else), "{source}");
    }
}

#[test]
fn spans_point_into_the_original_text() {
    for (statement, expected) in [
        ("(a + b) * (c);", "(a + b) * (c)"),
        ("((a.b[1]));", "a.b[1]"),
        ("a[1][2] /* c */;", "a[1][2]"),
        ("\\\nlo\\\r\nng_name\\\n;", "lo\\\r\nng_name"),
        ("#define F(x) x + 1\nF (a);", "F (a)"),
        ("#define N 1\n#define M N\nM + a;", "M + a"),
    ] {
        let source = in_main(statement);
        let parsed = parse_valid(&source);
        assert_eq!(&source[parsed.tree[first_expression(&parsed)].span.range()], expected);
    }
}
