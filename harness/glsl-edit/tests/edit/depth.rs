//! Deep and long shaders. Test threads have 2 MB of stack, which must be enough.

use shakedown_glsl_edit::{MAX_DEPTH, reprint};
use shakedown_syntax::limits::MAX_NESTING;

use crate::{import, in_main, parse_valid};

#[test]
fn every_kind_of_nesting_prints_up_to_the_limit_of_the_parser() {
    for (start, before, middle, after, end) in [
        ("", "(", "a", ")", ";"),
        ("", "f(", "a", ")", ";"),
        ("", "int(", "a", ")", ";"),
        ("", "int[", "a", "](a)", ";"),
        ("", "a[", "a", "]", ";"),
        ("", "!", "a", "", ";"),
        ("", "a = ", "a", "", ";"),
        ("", "a ? a : ", "a", "", ";"),
        ("", "", "a", ".x", ";"),
        ("", "", "a", "[0]", ";"),
        ("int a", "", "", "[1]", ";"),
        ("int a = ", "{", "a", "}", ";"),
        ("", "struct { ", "int a;", " } a;", ""),
        ("", "{", "", "}", ""),
        ("", "if (a) ", ";", "", ""),
        ("", "for (;;) ", ";", "", ""),
        ("", "do ", ";", " while (a);", ""),
        ("", "switch (a) {", "", "}", ""),
    ] {
        let [before, after] = [before, after].map(|it| it.repeat(MAX_NESTING - 2));
        parse_valid(&reprint(&parse_valid(&in_main(
            &[start, &before, middle, &after, end].concat(),
        ))));
    }
}

#[test]
fn chains_of_any_length_print() {
    let reprinted = |statement: String| reprint(&parse_valid(&in_main(&statement)));
    assert_eq!(reprinted(format!("a{};", " + a * 2".repeat(9_999))).matches('+').count(), 9_999);
    let chain = reprinted(format!("{};", "if (a) b; else ".repeat(2_000)));
    assert_eq!(chain.matches("else if").count(), 1_999);
}

#[test]
fn each_link_of_a_chain_counts_towards_the_depth_that_can_be_edited() {
    for (start, link, end, longest) in
        [("a", " + a", ";", MAX_DEPTH - 2), ("", "if (a) ; else ", ";", MAX_DEPTH - 1)]
    {
        let is_imported = |links| {
            let source = in_main(&[start, &link.repeat(links), end].concat());
            import(&source, &parse_valid(&source)).is_some()
        };
        assert_eq!([longest, longest + 1, 50_000].map(is_imported), [true, false, false], "{link}");
    }
}
