//! The printer, and the parser on text that was damaged at random.

use shakedown_glsl_edit::reprint;
use shakedown_syntax::preprocess;

use crate::{import, in_main, on_one_line, options, parse, parse_valid};

/// Every form of the grammar, as the printer writes it.
const EVERY_FORM: &str = "#version 460 compatibility
#extension GL_ARB_gpu_shader5 : enable
#pragma STDGL invariant(all)
precision highp float;
layout(local_size_x = 2 * 4, local_size_y = (1, 2)) in;
invariant precise a, b;
;
layout(shared, binding = 1) readonly buffer Block { layout(row_major) mat2x3 m, n[2]; float[] rest; } blocks[2][3];
flat centroid out Outputs {
  lowp int i;
  int j;
  int k;
  int l;
  int m;
};
const struct S { struct { int x; } inner; }[2] s = {{{1}}, {{2u}}}, t[];
subroutine vec4 Shade(in float, out S[2] s[3]);
subroutine(Shade, Other) vec4 red();
subroutine uniform Shade shades[2];
void main() {
  int;
  a = shades[1](1.0, 0.5f, 1e30lf, 1e999, 0xffffffff, true) + float[](a).length();
  a = - -b - -c + + ++d - (1).x;
  for (int i = 0; bool more = i < 2; i++, j--) {
    continue;
  }
  for (;;) break;
  while (S b = c) ;
  do {} while (a);
  do discard;
  while (a);
  switch (a) {
  case 1:
  default:
    {
      return;
    }
  }
  if (a) {} else if (b)
    if (c) return a;
    else
      f();
  else {}
}
";

/// A linear congruential generator, which is enough to pick cases.
struct Choices(u64);

impl Choices {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }

    fn pick<'a>(&mut self, choices: &'a str) -> &'a str {
        let choices: Vec<_> = choices.split(' ').collect();
        choices[self.below(choices.len())]
    }

    /// An expression with parentheses around every operator.
    fn expression(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self.pick("a b c").into();
        }
        let [a, b, c] = [(); 3].map(|()| {
            let depth = self.below(depth);
            self.expression(depth)
        });
        match self.below(10) {
            0 | 1 => format!("({}{a})", self.pick("+ - ! ~ ++ --")),
            2 => format!("({a}{})", self.pick("++ -- .x .length()")),
            3 => format!("({a} {} {b})", self.pick("= += -= *= /= %= <<= >>= &= ^= |=")),
            4 => format!("({a} ? {b} : {c})"),
            5 => format!("({a}, {b})"),
            6 => format!("(f({a}, {b})[{c}])"),
            _ => {
                format!("({a} {} {b})", self.pick("|| ^^ && | ^ & == != < > <= >= << >> + - * / %"))
            }
        }
    }
}

#[test]
fn every_form_prints_as_it_was_written() {
    assert_eq!(reprint(&parse_valid(EVERY_FORM)), EVERY_FORM);
}

#[test]
fn only_needed_parentheses_are_printed() {
    for (source, expected) in [
        ("((a) + (b * c))", "a + b * c"),
        ("((a + b) * c + d) * e", "((a + b) * c + d) * e"),
        ("(a - b) - (c - d)", "a - b - (c - d)"),
        ("a-(-b)", "a - -b"),
        ("-(-(--a))", "- - --a"),
        ("(-a).x + -(a.x)", "(-a).x + -a.x"),
        ("(a ? b : c) ? (d, e) : (f = g)", "(a ? b : c) ? d, e : f = g"),
    ] {
        let printed = reprint(&parse_valid(&in_main(&format!("{source};"))));
        assert_eq!(on_one_line(&printed), on_one_line(&in_main(&format!("{expected};"))));
    }
}

#[test]
fn printing_keeps_the_shape_of_random_expressions() {
    let mut choices = Choices(1);
    for _ in 0..1000 {
        let source = in_main(&format!("{};", choices.expression(6)));
        let printed = reprint(&parse_valid(&source));
        let [before, after] = [&source, &printed].map(|text| import(text, &parse_valid(text)));
        assert!(before.is_some() && before == after, "{source}{printed}");
        // An import that lost or swapped operands would do so on both sides.
        let bare = |text: &str| text.replace(['(', ')', ' ', '\n'], "");
        assert_eq!(bare(&printed), bare(&source));
    }
}

#[test]
fn damaged_text_is_either_reported_or_round_trips() {
    let insertions = "( ) { } [ ] ; , # ## \n \\\n \r é /* // - 1. else struct \0  \
                      \n#if\t0\n \n#endif\n \n#define\ta(x)\tx##x\n \n#line\t";
    let mut choices = Choices(2);
    let mut valid = 0;
    for _ in 0..1000 {
        let mut source = EVERY_FORM.to_owned();
        for _ in 0..=choices.below(3) {
            let start = source.floor_char_boundary(choices.below(source.len()));
            let end = source.floor_char_boundary(start + choices.below(4));
            source.replace_range(start..end, choices.pick(insertions));
        }
        let parsed = parse(&source);
        assert!(parsed.diagnostics.iter().all(|it| source.get(it.span.range()).is_some()));
        if parsed.diagnostics.has_errors() {
            assert!(parsed.diagnostics.render("test", &source).contains("error: "));
        } else {
            valid += 1;
            let printed = reprint(&parsed);
            assert_eq!(reprint(&parse_valid(&printed)), printed);
            assert_eq!(reprint(&parse_valid(&preprocess(&source, &options()).0)), printed);
        }
    }
    assert!((20..980).contains(&valid), "{valid} of the damaged texts were valid");
}
