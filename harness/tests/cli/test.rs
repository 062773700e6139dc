use crate::Folder;

fn case(statement: &str, last_command: &str) -> String {
    format!(
        "[require]\nGLSL >= 4.30\n[compute shader]\nlayout(local_size_x = 1) in;\n\
         layout(std430) buffer Io {{ int x; }};\nvoid main() {{ {statement} }}\n\
         [test]\nssbo 0 4\ncompute 1 1 1\n{last_command}\n"
    )
}

fn folder_of_cases() -> Folder {
    let probe = "probe ssbo int 0 0 == 5";
    Folder::with(&[
        ("cases/a.shader_test", &case("x += 5;", probe)),
        ("cases/b.shader_test", &case("x += 6;", probe)),
        ("cases/c.shader_test", &case("x = 5 / x;", probe)),
        ("cases/d.shader_test", &case("", "dance \u{1b}[2J")),
        ("cases/e.shader_test", &case("", "compute 1")),
        ("cases/more/f.comp", "// [config]\n// expect_result: fail\n// [end config]\nint;;("),
        ("cases/more/no-test.comp", "void main() {}"),
        ("cases/notes.txt", ""),
    ])
}

#[test]
fn json_has_a_line_for_each_test_in_order() {
    let lines = folder_of_cases().run("test cases --json --jobs 3").exits(1).json_lines();
    let statuses: Vec<_> = lines.iter().map(|line| &line["status"]).collect();
    assert_eq!(statuses, ["pass", "fail", "undefined", "skip", "fail", "pass"]);
    assert_eq!(lines[1]["file"], "cases/b.shader_test");
    assert_eq!(lines[1]["detail"], "line 10: `probe ssbo int 0 0 == 5` saw 6");
}

#[test]
fn text_shows_what_did_not_pass_and_then_the_tally() {
    let stdout = folder_of_cases().run("test cases").exits(1).stdout;
    assert!(stdout.ends_with("\n2 passed, 3 failed, 1 skipped\n"), "{stdout}");
    assert!(stdout.contains("undefined: cases/c.shader_test: line 6: a division by zero"));
    assert!(!stdout.contains("a.shader_test") && !stdout.contains('\u{1b}'), "{stdout}");
}

#[test]
fn paths_come_from_standard_input() {
    let list = "cases/a.shader_test\r\n\r\ncases/more\r\n";
    let ran = folder_of_cases().run_with_input("test --files-from - --target reference", list);
    assert_eq!(ran.exits(0).stdout, "2 passed, 0 failed, 0 skipped\n");
}
