use std::os::unix::fs::symlink;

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
        ("cases/d.shader_test", &case("", "texcoord \u{1b}[2J")),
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
    assert!(stdout.contains("\nskipped:\n  1 skip: the command `texcoord"), "{stdout}");
    assert!(stdout.contains("undefined: cases/c.shader_test: line 6: a division by zero"));
    assert!(!stdout.contains("a.shader_test") && !stdout.contains('\u{1b}'), "{stdout}");
}

#[test]
fn paths_come_from_standard_input() {
    let list = "cases/a.shader_test\r\n\r\ncases/more\r\n";
    let ran = folder_of_cases().run_with_input("test --files-from - --target reference", list);
    assert_eq!(ran.exits(0).stdout, "2 passed, 0 failed, 0 skipped\n");
}

#[test]
fn the_reference_names_the_line_and_the_cause_in_a_fragment_shader() {
    let file = |statement: &str| {
        format!(
            "[require]\nGLSL >= 1.30\n\n[vertex shader passthrough]\n\n[fragment shader]\n\
             uniform int pick;\nvoid main() {{\n    float unset, pair[2] = float[](0.0, 1.0);\n    \
             {statement}\n}}\n\n\
             [test]\nuniform int pick 2\ndraw rect -1 -1 2 2\nprobe all rgba 1 1 1 1\n"
        )
    };
    for (statement, cause) in [
        ("gl_FragColor = vec4(unset);", "a variable is read before it has a value: `unset`"),
        ("if (unset > 0.0) discard;", "a variable is read before it has a value: `unset`"),
        ("gl_FragColor = vec4(pair[pick]);", "an index is out of range: `pair[pick]`"),
    ] {
        let folder = Folder::with(&[("a.shader_test", &file(statement))]);
        let stdout = folder.run("test a.shader_test --target reference").exits(1).stdout;
        let expected = format!("undefined: a.shader_test: line 10: {cause} in the fragment shader");
        assert!(stdout.starts_with(&expected), "{stdout}");
    }
    let folder = Folder::with(&[("a.shader_test", &file("gl_FragColor = vec4(pair[pick - 1]);"))]);
    folder.run("test a.shader_test --target reference").exits(0);
}

#[test]
fn what_is_misspelt_fails_with_its_line() {
    let good = case("x += 5;", "probe ssbo int 0 0 == 5");
    for (word, misspelt, line) in [
        ("probe", "porbe", 10),
        ("ssbo int", "sbo int", 10),
        ("ssbo int", "ssbo itn", 10),
        ("[test]", "[tset]", 7),
        ("[compute shader]", "[Compute shader]", 3),
        ("GLSL >=", "GLSL =>", 2),
        ("4.30", "4.3O", 2),
        ("GLSL >= 4.30", "GL >= 4.O", 2),
    ] {
        let folder = Folder::with(&[("a.shader_test", &good.replace(word, misspelt))]);
        let stdout = folder.run("test .").exits(1).stdout;
        assert!(
            stdout.contains(&format!("line {line}: `")) && stdout.contains(misspelt),
            "{stdout}"
        );
    }
    let shader = "// [cofnig]\n// expect_result: fail\n// [end config]\n";
    let folder = Folder::with(&[("a.shader_test", &good), ("b.frag", shader)]);
    assert!(folder.run("test .").exits(1).stdout.contains("b.frag: line 2: "));
}

#[test]
fn links_are_followed_and_a_test_that_is_gone_fails() {
    let folder = folder_of_cases();
    std::fs::create_dir(folder.path().join("suite")).unwrap();
    let link = |to, name| symlink(to, folder.path().join("suite").join(name)).unwrap();
    for (to, name) in [("../cases/more", "linked"), ("linked", "twice"), (".", "loop"), ("x", "y")]
    {
        link(to, name);
    }
    let ran = folder.run("test suite").exits(0).says("suite/y leads nowhere");
    assert_eq!(ran.stdout, "1 passed, 0 failed, 0 skipped\n");
    link("gone", "z.shader_test");
    assert!(folder.run("test suite").exits(1).stdout.contains("z.shader_test: cannot read it"));
}
