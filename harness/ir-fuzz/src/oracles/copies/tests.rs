//! Each oracle passes the cloner, and catches a cloner with the fault that it is there for.

use std::cell::Cell;

use shakedown_ir::{
    BodyRemap, CloneError, Cursor, Editor, Flags, FunctionId, LoopHints, Opcode, Remap, Scalar,
    Shader, Type, Use, User, Value, clone_function, clone_shader, parse,
};

use super::Rule::{self, Equivalence, Freshness, Isolation, Ownership};
use super::range::{Range, Size, check_region};
use super::{check, check_ownership, whole};
use shakedown_verdict::Step;

const TEXT: &str = "shader compute 450
    struct #S { .counts: [int; 2] }
    global private @g: #S = #S([int; 2](1, 2))
    global private @h: int
    fn @count(int): int {
      local $x: int
      local $y: int
    top:
      %limit: int = parameter.0
      loop {
      head:
        %n: int = phi top: 0, latch: %next
        %done: bool = ge %n, %limit
        if %done { break }
      latch:
        store $x, %n
        %next: int = add %n, 1
      }
      return %n
    }
    fn @main() entry {
      %0: int = load @g[0][1]
      %1: int = call @count %0
      store @h, %1
    }";

fn sample() -> (Shader, String) {
    let shader = parse(TEXT).unwrap();
    let text = shader.to_string();
    (shader, text)
}

fn first_function(shader: &Shader) -> FunctionId {
    shader.functions.handles().next().unwrap()
}

/// The last instruction of the first function for which `wanted` holds.
fn find(shader: &Shader, wanted: fn(&Opcode) -> bool) -> Value {
    let function = &shader.functions[first_function(shader)];
    function.values().filter(|&value| wanted(function[value].opcode())).last().unwrap()
}

fn is_op(opcode: &Opcode) -> bool {
    matches!(opcode, Opcode::Op(_))
}

#[test]
fn the_cloner_passes() {
    let (mut shader, text) = sample();
    let old = first_function(&shader);
    assert_eq!(check(&mut shader, &|_| Ok(()), &mut ()), Ok(()));
    assert_eq!((shader.to_string(), shader.functions.contains(old)), (text, false));
}

#[test]
fn a_faulty_copy_of_a_shader_is_caught() {
    type Fault = fn(&Shader, &mut Shader, &mut Remap);
    let faults: [(Rule, Fault); 9] = [
        (Ownership, |source, copy, _| copy.entry_point = source.entry_point),
        (Ownership, |source, copy, remap| {
            let (old, global) = source.globals.iter().next().unwrap();
            copy.globals[*remap.globals.get(old).unwrap()].initializer = global.initializer;
        }),
        (Ownership, |source, copy, _| {
            let id = first_function(copy);
            copy.functions[id].result = source.globals.iter().next().unwrap().1.ty;
        }),
        (Ownership, |_, copy, _| {
            let id = first_function(copy);
            copy.functions[id].locals = Default::default();
        }),
        (Freshness, |source, copy, remap| {
            let only = copy.globals.handles().next().unwrap();
            source.globals.handles().for_each(|old| remap.globals.insert(old, only));
        }),
        (Freshness, |source, _, remap| {
            remap.bodies.insert(first_function(source), BodyRemap::default());
        }),
        (Equivalence, |_, copy, _| {
            let (id, add, two) = (first_function(copy), find(copy, is_op), copy.constants.int(2));
            let operand = Use { user: User::Instruction(add), index: 1 };
            Editor::new(copy, id).set_operand(operand, two.into()).unwrap();
        }),
        (Equivalence, |_, copy, _| copy.layout.local_size = Some([2; 3])),
        (Equivalence, |_, copy, _| {
            let id = first_function(copy);
            copy.functions[id].parameters.push(Type::INT);
        }),
    ];
    for (index, (rule, fault)) in faults.into_iter().enumerate() {
        let (mut shader, text) = sample();
        let clone = |source: &Shader| {
            let (mut copy, mut remap) = clone_shader(source)?;
            fault(source, &mut copy, &mut remap);
            Ok((copy, remap))
        };
        let broken = whole::shader(&mut shader, &text, &|_| Ok(()), clone).unwrap_err();
        assert_eq!(broken.rule, rule, "fault {index}: {broken:?}");
    }
}

#[test]
fn a_copy_that_runs_differently_is_caught() {
    for (rule, failing_run) in [(Equivalence, 0), (Isolation, 1)] {
        let ((mut shader, text), runs) = (sample(), Cell::new(0));
        let run = |_: &Shader| match runs.replace(runs.get() + 1) == failing_run {
            true => Err("another result".to_owned().into()),
            false => Ok(()),
        };
        assert_eq!(whole::shader(&mut shader, &text, &run, clone_shader).unwrap_err().rule, rule);
    }
}

#[test]
fn a_cloner_that_takes_from_its_source_is_caught() {
    let (mut shader, text) = sample();
    let clone = |shader: &mut Shader, id| -> Result<_, CloneError> {
        let global = shader.globals.handles().next().unwrap();
        shader.globals[global].initializer = None;
        clone_function(shader, id)
    };
    let broken = whole::functions(&mut shader, &text, &|_| Ok(()), clone).unwrap_err();
    assert_eq!(
        broken.in_step(&Step::CloneFunction).signature(),
        "bad-copy in clone-function: isolation"
    );
}

/// Inside one function both values have the same owner, so only freshness can tell.
#[test]
fn a_copy_that_reads_its_source_is_caught() {
    let (mut shader, _) = sample();
    let (id, next) = (first_function(&shader), find(&shader, is_op));
    let range = Range::pick(&shader.functions[id], Size::Body, 0).unwrap();
    let (start, end) = range.cursors();
    let editor = &mut Editor::new(&mut shader, id);
    let (region, mut remap) = editor.clone_range(id, start, end, BodyRemap::default()).unwrap();
    let verdict = |editor: &Editor<'_>, remap: &BodyRemap| {
        check_region(editor.shader(), (id, range), (id, region), remap, 0).map_err(|it| it.rule)
    };
    assert_eq!(verdict(editor, &remap), Ok(()));

    let copy = remap.values.get(next).unwrap().value().unwrap();
    editor.replace_uses(copy, next.into()).unwrap();
    assert_eq!(verdict(editor, &remap), Err(Freshness));
    remap.values.insert(next, next.into());
    assert_eq!(verdict(editor, &remap), Err(Freshness));
    editor.insert(Cursor::Before(next), Opcode::Parameter(0), &[]).unwrap();
    assert_eq!(verdict(editor, &remap), Err(Equivalence));
}

const VULKAN: &str = "shader compute 450 vulkan1.1 local_size 4 1 1
    file .a
    spec ^n: uint = id 0 .n 4u
    spec ^twice: uint = add ^n, ^n
    local_size_x ^n
    struct #Node { .next: ref<@Node>, .words: [uint; ^twice] }
    global referenced @Node: #Node block .Node scalar { (), () }
    fn @f(ref<@Node>) {
      local $matrix: coopmat<float, ^n, ^twice, ^n, ^n> !relaxed
      %node: ref<@Node> = parameter.0
      %n: uint = specialized ^n
      loop !unroll {
        %old: uint = scoped_atomic.add @Node[%node][1][0], %n, 1, 0, 0
        %done: bool = lt %old, %n !precise !line 0 3
        if %done !flatten { break }
      }
    }";

#[test]
fn the_cloner_passes_on_what_only_vulkan_has() {
    assert_eq!(check(&mut parse(VULKAN).unwrap(), &|_| Ok(()), &mut ()), Ok(()));
}

#[test]
fn a_copy_that_shares_a_handle_of_vulkan_is_caught() {
    type Fault = fn(&Shader, &mut Shader);
    let faults: [Fault; 5] = [
        |source, copy| copy.layout = source.layout,
        |source, copy| _ = copy.types.specialized_array(Type::INT, source.spec_leaves()[0].1),
        |source, copy| _ = copy.types.reference(source.globals.handles().next().unwrap()),
        |_, copy| copy.types.remove_specs(),
        |_, copy| copy.files.clear(),
    ];
    for (index, fault) in faults.into_iter().enumerate() {
        let source = parse(VULKAN).unwrap();
        let (mut copy, _) = clone_shader(&source).unwrap();
        fault(&source, &mut copy);
        assert_eq!(check_ownership(&copy).map_err(|it| it.rule), Err(Ownership), "fault {index}");
    }
}

#[test]
fn a_copy_that_loses_a_mark_or_reads_another_constant_is_caught() {
    type Fault = fn(&mut Editor<'_>);
    fn comparison(editor: &Editor<'_>) -> Value {
        editor.function().values().find(|&it| is_op(editor.function()[it].opcode())).unwrap()
    }
    let faults: [Fault; 6] = [
        |editor| editor.set_flags(comparison(editor), Flags::empty()),
        |editor| editor.set_line(comparison(editor), None),
        |editor| {
            let id = editor.function().locals.handles().next().unwrap();
            editor.set_relaxed(id, false);
        },
        |editor| {
            let id = editor.function().if_arena().handles().next().unwrap();
            editor.set_branch_hint(id, None);
        },
        |editor| {
            let id = editor.function().loop_arena().handles().next().unwrap();
            editor.set_loop_hints(id, LoopHints::default());
        },
        |editor| {
            let (id, n) = (editor.function_id(), editor.shader().spec_leaves()[0].1);
            let shader = editor.shader_mut();
            let local = shader.functions[id].locals.handles().next().unwrap();
            shader.functions[id].locals[local].ty =
                shader.cooperative_matrix(Scalar::FLOAT, [n; 4]);
        },
    ];
    for (index, fault) in faults.into_iter().enumerate() {
        let mut shader = parse(VULKAN).unwrap();
        let clone = |shader: &mut Shader, id| {
            let (copy, remap) = clone_function(shader, id)?;
            fault(&mut Editor::new(shader, copy));
            Ok((copy, remap))
        };
        let text = shader.to_string();
        let broken = whole::functions(&mut shader, &text, &|_| Ok(()), clone).unwrap_err();
        assert_eq!(broken.rule, Equivalence, "fault {index}: {broken:?}");
    }
}
