//! Defining and expanding macros.

use shakedown_syntax::{Options, Severity, preprocess};

use crate::{assert_expands, assert_rejected, messages, options, parse_valid};

#[test]
fn macros_are_replaced_and_rescanned() {
    assert_expands(&[
        ("#define A B\n#define B 2\nA", "2"),
        ("#define A\n[A]", "[]"),
        ("#define A (x)\nA", "(x)"),
        ("#define F() 1\nF() F ( ) F", "1 1 F"),
        ("#define F(a, b) b a\nF((1, 2), 3) F(,)", "3 (1, 2)"),
        ("#define F(a) [a]\nF\n(\n1\n)", "[1]"),
        ("#define F(a) [a]\nF(F(F(1)))", "[[[1]]]"),
        ("#define F(a) [a]\n#define G F\nG(1)", "[1]"),
        ("#define F(a) [a]\n#define OPEN F(1\nOPEN + 2)", "[1 + 2]"),
        ("#define F(a) [a]\n#define CALL(f) f(3)\nCALL(F)", "[3]"),
        ("#define PAIR 1, 2\n#define G(a, b) b\n#define F(a) G(a)\nF(PAIR)", "2"),
        ("#define DROP(a) 0\n#define TWO(a, b)\nDROP(TWO(1))", "0"),
        ("#define float int\nfloat", "int"),
        ("#define A 1\nA\n#undef A\nA\n#define A 2\nA", "1 A 2"),
        ("#define F(a) [a]\nF\n#define G 1\n(G)", "F (1)"),
        ("#define F(a) [a]\nF(\n#if 0\n1\n#else\n2\n#endif\n#undef F\n) F(3)", "[2] F(3)"),
    ]);
}

#[test]
fn a_macro_is_hidden_inside_its_own_expansion() {
    assert_expands(&[
        ("#define A A + 1\nA", "A + 1"),
        ("#define A [B]\n#define B (A)\nA B", "[(A)] ([B])"),
        ("#define A [A]\n#define F(a) a\nF(F(A))", "[A]"),
        ("#define F(a) a\nF(F)(1)", "F(1)"),
        ("#define F(a) a F\nF(1)(2)", "1 F(2)"),
        ("#define F(a) a\n#define A F(A\nA)", "A"),
        ("#define F(a) a G\n#define G(a) F(a)\nF(1)(2)", "1 2 G"),
    ]);
}

#[test]
fn pasting_joins_unexpanded_operands() {
    let join = "#define JOIN(a, b) a ## b\n#define N 4\n#define vec4 done\n";
    for (call, expected) in [
        ("JOIN(x, y)", "xy"),
        ("JOIN(vec, N)", "vecN"),
        ("JOIN(vec, 4)", "done"),
        ("JOIN(1, u) JOIN(1., 5) JOIN(<<, =)", "1u 1.5 <<="),
        ("JOIN(a b, c d)", "a bc d"),
        ("a JOIN(, b) JOIN(c, ) JOIN(,) d", "a b c d"),
        ("#define LATE(a, b) JOIN(a, b)\nLATE(x, N)", "x4"),
        ("#define THREE(a, b, c) q a ## b ## c\nTHREE(x,,z) THREE(,,z)", "q xz q z"),
        ("#define XY x ## y\nXY", "xy"),
    ] {
        assert_expands(&[(&format!("{join}{call}"), expected)]);
    }
}

#[test]
fn expansion_never_merges_neighbouring_tokens() {
    assert_expands(&[
        ("#define N -1\n-N", "- -1"),
        ("#define F(a) a\nF(x)F(y) F(/)F(*) F(1)F(.)", "x y / * 1 ."),
    ]);
}

#[test]
fn only_an_identical_redefinition_is_allowed() {
    assert_expands(&[("#define F(a) a  +/**/1\n#define F( a )a + 1 \nF(2)", "2 + 1")]);
    for second in ["F(a) a+1", "F(b) b + 1", "F(a, b) a + 1", "F a + 1", "F(a) a + 2", "F(a) a"] {
        assert_rejected(&[(&format!("#define F(a) a + 1\n#define {second}"), "defined again")]);
    }
}

#[test]
fn bad_definitions_and_calls_are_errors() {
    assert_rejected(&[
        ("#define", "expected the name of a macro"),
        ("#define 1 2", "expected the name of a macro"),
        ("#undef A B", "expected the end of the directive"),
        ("#define GL_mine", "`GL_` are reserved"),
        ("#undef GL_ES", "`GL_` are reserved"),
        ("#define __LINE__ 1", "cannot be changed"),
        ("#undef __VERSION__", "cannot be changed"),
        ("#define defined 1", "`defined` cannot be"),
        ("#define F(a, a) a", "two parameters named `a`"),
        ("#define F(a,) a", "expected parameter names"),
        ("#define F(a", "expected parameter names"),
        ("#define F(a) #a", "no `#` operator"),
        ("#define F(a) ## a", "a token on each side"),
        ("#define A x ##", "a token on each side"),
        ("#version 300 es\n#define A x ## y", "GLSL ES has no `##`"),
        ("#define A + ## -\nint x = 1 A 2;", "cannot make one token of `+` and `-`"),
        ("#define A / ## /\nint x = 1 A 2;", "cannot make one token"),
        ("int x ## y;", "only in the body of a macro"),
        ("#define F(a) a\nint x = F(1, 2);", "takes 1 argument, not 2"),
        ("#define F() 1\nint x = F(1);", "takes 0 arguments, not 1"),
        ("#define F(a) a\nint x = F(1;", "has no `)`"),
    ]);
}

#[test]
fn a_double_underscore_in_a_macro_name_only_warns() {
    let parsed = parse_valid("#define a__b 1");
    assert_eq!(messages(&parsed.diagnostics, Severity::Warning).len(), 1);
}

#[test]
fn the_caller_can_define_macros() {
    let run = |name: &str, value: &str, source| {
        let defines = [(name.to_owned(), value.to_owned())];
        preprocess(source, &Options { defines: &defines, ..options() })
    };
    assert_eq!(run("N", "1 + 2", "N").0, "#version 110\n1 + 2\n");
    assert_eq!(run("F(a)", "[a]", "F(1)").0, "#version 110\n[1]\n");
    assert!(run("N", "1", "#define N 2").1.has_errors());
    assert!(run("GL_ES", "1", "").1.has_errors());
}
