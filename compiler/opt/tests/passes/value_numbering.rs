use crate::{UNCHANGED, check_in};

const SHADER: &str = r#"shader fragment 450
    global uniform @u: float | global private @p: float | global uniform @t: sampler<float 1d>
    global uniform @picture: image<float 1d>
    fn @user(float): float {} | fn @length(float): float builtin .length {}
    fn @f(bool, float, float) {
        %c: bool = parameter.0 | %x: float = parameter.1 | %y: float = parameter.2
        %t: sampler<float 1d> = load @t | %picture: image<float 1d> = load @picture
        BODY
    }"#;

/// The type, two instructions, and whether the first replaces the second in its own block and in
/// one that it dominates.
const PAIRS: &[(&str, &str, &str, [bool; 2])] = &[
    ("float", "add %x, %y", "add %y, %x", [true; 2]),
    ("float", "sub %x, %y", "sub %y, %x", [false; 2]),
    ("float", "fma %x, %y, 1.0", "fma %y, %x, 1.0", [true; 2]),
    ("float", "fma %x, 1.0, %y", "fma %x, %y, 1.0", [false; 2]),
    ("float", "add %x, 0.0", "add %x, -0.0", [false; 2]),
    ("float", "load @u", "load @u", [true; 2]),
    ("float", "load @p", "load @p", [false; 2]),
    ("float", "call @length %x", "call @length %x", [true; 2]),
    ("float", "call @user %x", "call @user %x", [false; 2]),
    ("float", "derivative_x.any %x", "derivative_x.any %x", [true, false]),
    ("float", "derivative_x.any %x", "derivative_x.fine %x", [false; 2]),
    ("bool", "vote_any %c", "vote_any %c", [true, false]),
    ("vec4", "texture_sample %t, %x", "texture_sample %t, %x", [true, false]),
    ("vec4", "texture_sample.level %t, %x, %y", "texture_sample.level %t, %x, %y", [true; 2]),
    ("vec4", "image_load %picture, 0", "image_load %picture, 0", [false; 2]),
];

#[test]
fn equal_instructions_merge_where_they_may() {
    for &(ty, first, second, merges) in PAIRS {
        let (first, second) = (format!("%0: {ty} = {first}"), format!("%1: {ty} = {second}"));
        let merged = |merges, text: String| if merges { text } else { UNCHANGED.into() };
        check_in(
            "value-numbering",
            SHADER,
            &[
                (&format!("{first} | {second}"), &merged(merges[0], first.clone())),
                (
                    &format!("{first} | if %c {{ {second} }}"),
                    &merged(merges[1], format!("{first} | if %c {{ }}")),
                ),
                (&format!("if %c {{ {first} }} else {{ {second} }}"), UNCHANGED),
                (&format!("if %c {{ {first} }} {second}"), UNCHANGED),
            ],
        );
    }
}

#[test]
fn phis_merge_within_their_block() {
    let join = "if %c { yes: } else { no: } %0: float = phi yes: %x, no: %y";
    let before = format!("{join} | %1: float = phi yes: %x, no: %y | store @p, %1");
    check_in("value-numbering", SHADER, &[(&before, &format!("{join} | store @p, %0"))]);
}
