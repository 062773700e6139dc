//! Values, control flow, calls and limits.

use std::fmt::Write;

use super::*;

#[test]
fn phis_change_all_at_once() {
    let main = "
        start:
        loop {
        header:
          %a: uint = phi start: 1u, latch: %b
          %b: uint = phi start: 2u, latch: %a
          %pair: uvec2 = phi start: uvec2(5u, 6u), latch: %next_pair
          %old: uint = phi start: 0u, latch: %first
          %n: uint = phi start: 0u, latch: %next
          %first: uint = extract.0 %pair
          %done: bool = eq %n, 3u
          if %done {
            break
          }
        latch:
          %next: uint = add %n, 1u
          %next_pair: uvec2 = add %pair, uvec2(10u, 10u)
        }
        store @out[0][0], %a
        store @out[0][1], %b
        store @out[0][2], %old
        store @out[0][3], %first";
    assert_eq!(run("", main, 4), Ok(defined(&[2, 1, 25, 35])));
}

#[test]
fn jumps_go_to_the_innermost_loop() {
    let main = "
        local $i: uint
        store $i, 0u
        loop {
          %i: uint = load $i
          %next: uint = add %i, 1u
          store $i, %next
          %skip: bool = eq %i, 1u
          if %skip {
            continue
          }
          loop {
            store @out[0][%i], %next
            break
            if true {
              store @out[0][4], 0u
            }
          }
          %last: bool = eq %i, 3u
          if %last {
            return
          }
        }
        store @out[0][4], 0u";
    assert_eq!(run("", main, 5), Ok(defined(&[1, 99, 3, 4, 99])));
}

#[test]
fn either_side_of_an_if_may_start_with_a_phi() {
    let main = "
        start:
        if false {
          %a: uint = phi start: 1u
          store @out[0][0], %a
        } else {
          %b: uint = phi start: 2u
          store @out[0][0], %b
        }";
    assert_eq!(run("", main, 1), Ok(defined(&[2])));
}

#[test]
fn a_call_keeps_nothing_from_the_one_before() {
    let function = "
        fn @f(bool, uint): uint {
          local $kept: uint
          %set: bool = parameter.0
          %value: uint = parameter.1
          if %set {
            store $kept, %value
          }
          %kept: uint = load $kept
          %returns: bool = ne %value, 0u
          if %returns {
            return %kept
          }
        }";
    let main = "
        %a: uint = call @f true, 7u
        %b: uint = call @f true, 8u
        %missing_return: uint = call @f true, 0u
        %uninitialised: uint = call @f false, 1u
        store @out[0][0], %a
        store @out[0][1], %b
        store @out[0][2], %missing_return
        store @out[0][3], %uninitialised";
    assert_eq!(run(function, main, 4), Ok(vec![Some(7), Some(8), None, None]));
}

#[test]
fn discard_ends_the_invocation_from_any_depth() {
    let main = "call @stop\n store @out[0][0], 1u";
    assert_eq!(run("fn @stop() {\n discard\n }", main, 1), Ok(defined(&[99])));
}

/// Calls `@f(int)` on `argument`, where `body` reads `%x` and defines `%result`.
fn evaluate(result: &str, body: &str, argument: Lane) -> Vec<Option<u32>> {
    let function = format!(
        "struct #S {{ .a: int, .b: [ivec2; 2] }}
         fn @f(int): {result} {{\n %x: int = parameter.0\n {body}\n return %result\n }}"
    );
    let shader = shader("1 1 1", &function, "");
    let function = shader.functions.handles().next().unwrap();
    call(&shader, function, &[argument], FUEL).unwrap().iter().map(|lane| lane.word()).collect()
}

#[test]
fn values_are_built_and_taken_apart() {
    let aggregate = "
        %v: ivec2 = construct %x, 5
        %b: [ivec2; 2] = extract.1 #S(1, [ivec2; 2](ivec2(2, 3), ivec2(poison)))
        %c: [ivec2; 2] = insert.1 %b, %v
        %result: #S = construct 9, %c";
    assert_eq!(evaluate("#S", aggregate, 4.into()), defined(&[9, 2, 3, 4, 5]));
    let shuffle = "%result: ivec3 = shuffle.412 ivec2(1, 2), ivec3(3, 4, 5)";
    assert_eq!(evaluate("ivec3", shuffle, 0.into()), defined(&[5, 2, 3]));
    let field = "%result: ivec2 = bitfield_extract ivec2(20, 48), %x, 4";
    assert_eq!(evaluate("ivec2", field, 4.into()), defined(&[1, 3]));
}

#[test]
fn a_choice_made_at_run_time_may_be_undefined() {
    let extract = "%result: int = extract_dynamic ivec2(7, 8), %x";
    let insert = "%result: ivec2 = insert_dynamic ivec2(7, 8), 0, %x";
    let choose = "%c: bool = eq %x, 1\n %result: ivec2 = choose %c, ivec2(1, 2), ivec2(3, 4)";
    for (index, extracted, inserted, chosen) in [
        (Lane::from(1), Some(8), [Some(7), Some(0)], [Some(1), Some(2)]),
        (Lane::from(2), None, [Some(7), Some(8)], [Some(3), Some(4)]),
        (Lane::from(-1), None, [Some(7), Some(8)], [Some(3), Some(4)]),
        (Lane::POISON, None, [None; 2], [None; 2]),
    ] {
        assert_eq!(evaluate("int", extract, index), [extracted]);
        assert_eq!(evaluate("ivec2", insert, index), inserted);
        assert_eq!(evaluate("ivec2", choose, index), chosen);
    }
}

#[test]
fn a_call_checks_its_arguments() {
    let shader = shader("1 1 1", "", "");
    let result = call(&shader, shader.entry_point.unwrap(), &[Lane::ZERO], FUEL);
    assert!(matches!(result, Err(Trap::Malformed(_))));
}

#[test]
fn what_cannot_run_is_a_trap() {
    let huge = "[[mat4x4; 4000000000]; 4000000000]";
    let shared = format!("global shared @s: {huge}");
    let uniform = format!("global uniform @s: {huge}");
    let load = "%x: float = load @s[1][1][1][1]";
    for (declarations, main, trap) in [
        ("", "loop {\n }", Trap::OutOfFuel),
        ("", "%x: int = div 1, 0\n %c: bool = eq %x, 0\n if %c {\n }", Trap::BranchOnPoison),
        ("", "store @out[0][int(poison)], 1u", Trap::WriteAtPoison),
        ("", "local $a: ivec2\n store $a[int(poison)], 1", Trap::WriteAtPoison),
        ("", &format!("local $a: {huge}"), Trap::TooLarge),
        (&shared, load, Trap::TooLarge),
        (&uniform, load, Trap::TooLarge),
        ("fn @f()", "call @f", Trap::Malformed("it calls a function that has no body")),
        ("", "call @main", Trap::Malformed("it is recursive")),
    ] {
        assert_eq!(run(declarations, main, 1), Err(trap), "{main}");
    }
}

#[test]
fn fuel_is_exact_and_bounds_every_dispatch() {
    let executable = Executable::new(&shader("2 1 1", "", "")).unwrap();
    let dispatch = |groups, fuel| executable.dispatch(&mut Resources::default(), groups, fuel);
    let used = dispatch([3, 1, 1], FUEL).unwrap();
    assert_eq!(dispatch([3, 1, 1], used), Ok(used));
    assert_eq!(dispatch([3, 1, 1], used - 1), Err(Trap::OutOfFuel));
    assert_eq!(dispatch([u32::MAX; 3], FUEL), Err(Trap::OutOfFuel));
    assert_eq!(dispatch([0, u32::MAX, u32::MAX], FUEL), Ok(0));
}

#[test]
fn depth_takes_no_stack() {
    const DEPTH: usize = 10_000;
    let mut functions = format!("fn @f{DEPTH}() {{\n store @out[0][0], 1u\n }}\n");
    for level in 0..DEPTH {
        writeln!(functions, "fn @f{level}() {{\n call @f{}\n }}", level + 1).unwrap();
    }
    let main = format!("{} call @f0\n {}", "if true {\n".repeat(DEPTH), "}\n".repeat(DEPTH));
    assert_eq!(run(&functions, &main, 1), Ok(defined(&[1])));
}
