//! The cursor API, one edit at a time.

use shakedown_ir::Cursor::{After, Before, BeforeJump, End, Start};
use shakedown_ir::{
    BlockId, Construct, Dominance, EditError, Editor, HandleError, Intrinsic, Jump, Op, Opcode,
    Type, TypeError, Use, User, Value,
};

use crate::{assert_is, assert_valid, edit, shader};

const BARRIER: Opcode = Opcode::Intrinsic(Intrinsic::ControlBarrier);

fn successors(editor: &Editor<'_>, block: BlockId) -> Vec<BlockId> {
    editor.function()[block].successors().collect()
}

#[test]
fn removing_the_only_break_leaves_an_endless_loop() {
    let mut shader = shader("fn @f() { loop { break } }");
    let (mut editor, blocks, _) = edit(&mut shader);
    let [entry, body, after] = blocks[..] else { panic!() };
    editor.remove_jump(body).unwrap();

    assert_eq!(successors(&editor, body), [body]);
    assert_eq!(editor.function()[body].predecessors(), [entry, body]);
    assert_eq!(editor.function()[after].predecessors(), []);
    assert!(!Dominance::new(editor.function()).is_reachable(after));
    assert_is(&shader, "fn @f() { loop {} }");
}

#[test]
fn removing_the_break_of_a_nested_loop_leaves_the_outer_break_alone() {
    let mut shader = shader("fn @f() { loop { loop { break } break } }");
    let (mut editor, blocks, _) = edit(&mut shader);
    let [_, _, inner, between, after] = blocks[..] else { panic!() };
    editor.remove_jump(inner).unwrap();

    assert_eq!(successors(&editor, inner), [inner]);
    assert_eq!(editor.function()[between].predecessors(), []);
    assert_eq!(editor.function()[after].predecessors(), [between]);
    assert!(!Dominance::new(editor.function()).is_reachable(after));
    assert_is(&shader, "fn @f() { loop { loop {} break } }");
}

#[test]
fn removing_several_breaks_drops_one_edge_and_phi_source_each() {
    let mut shader =
        shader("fn @f() { loop { if true { a: break } b: break } %0: int = phi a: 1, b: 2 }");
    let (mut editor, blocks, _) = edit(&mut shader);
    let [_, header, first, _, second, after] = blocks[..] else { panic!() };
    editor.remove_jump(first).unwrap();
    assert_eq!(editor.function()[after].predecessors(), [second]);
    assert_is(editor.shader(), "fn @f() { loop { if true {} b: break } %0: int = phi b: 2 }");

    editor.remove_jump(second).unwrap();
    assert_eq!(successors(&editor, second), [header]);
    assert_eq!(editor.function()[after].predecessors(), []);
    assert_is(&shader, "fn @f() { loop { if true {} } %0: int = phi }");
}

#[test]
fn a_new_edge_brings_poison_and_an_unchanged_edge_keeps_its_source() {
    let original = "fn @f() { a: loop { %0: int = phi a: 1, c: 2 \n if true { b: } c: } }";
    let mut shader = shader(original);
    let (mut editor, blocks, _) = edit(&mut shader);
    editor.add_jump(blocks[2], Jump::Continue, None).unwrap();
    editor.add_jump(blocks[4], Jump::Continue, None).unwrap();
    assert_is(
        editor.shader(),
        "fn @f() { a: loop { %0: int = phi a: 1, b: int(poison), c: 2
            if true { b: continue } c: continue } }",
    );
    editor.remove_jump(blocks[2]).unwrap();
    editor.remove_jump(blocks[4]).unwrap();
    assert_is(&shader, original);
}

#[test]
fn splitting_a_block_renames_the_phi_sources_that_it_gave() {
    let original = "fn @f() { a: loop { b: %0: int = phi a: 0, b: %1 \n %1: int = add %0, 1 } }";
    let mut shader = shader(original);
    let (mut editor, _, values) = edit(&mut shader);
    let condition = editor.shader_mut().constants.bool(true).into();
    let branch = editor.insert_if(Before(values[1]), condition).unwrap();
    assert_is(
        editor.shader(),
        "fn @f() { a: loop { %0: int = phi a: 0, c: %1 \n if true {} c: %1: int = add %0, 1 } }",
    );
    editor.remove_construct(Construct::If(branch)).unwrap();
    assert_is(&shader, original);
}

#[test]
fn a_moved_break_binds_to_its_new_loop() {
    let mut shader = shader("fn @f() { loop { if true { break } } loop { control_barrier } }");
    let (mut editor, blocks, _) = edit(&mut shader);
    let region = editor.extract(Start(blocks[1]), End(blocks[4])).unwrap();
    assert_valid(editor.shader());
    assert_eq!(editor.reinsert(region, End(blocks[0])), Err(EditError::NoLoop));
    assert_eq!(editor.insert(End(blocks[2]), BARRIER, &[]), Err(EditError::OutsideBody));
    editor.reinsert(region, Start(blocks[6])).unwrap();
    assert_eq!(editor.delete_region(region), Err(EditError::Handle(HandleError::Deleted)));
    assert_is(&shader, "fn @f() { loop {} loop { if true { break } control_barrier } }");
}

#[test]
fn what_read_a_deleted_range_reads_poison() {
    let mut shader = shader("fn @f(): int { %0: int = neg 1 \n loop { break } return %0 }");
    let (mut editor, blocks, _) = edit(&mut shader);
    editor.delete(Start(blocks[0]), BeforeJump(blocks[2])).unwrap();
    assert_is(&shader, "fn @f(): int { return int(poison) }");
}

#[test]
fn a_refused_edit_changes_nothing() {
    const TEXT: &str = "struct #S { .a: int, .b: bool } global private @s: #S
        fn @f() {
        b0: loop { b1: %0: int = phi b0: 0 \n %1: int = neg %0 \n break
                   if true { b2: } else { b3: } b4: return }
        b5: %2: int = load @s[0] }";
    type Edit = fn(&mut Editor<'_>, &[BlockId], &[Value]) -> Option<EditError>;
    let cases: &[(EditError, Edit)] = &[
        (EditError::BeforePhi, |it, _, values| it.insert_loop(Before(values[0])).err()),
        (EditError::AfterJump, |it, blocks, _| it.insert(End(blocks[1]), BARRIER, &[]).err()),
        (EditError::AfterJump, |it, blocks, _| it.add_jump(blocks[1], Jump::Discard, None).err()),
        (EditError::AfterJump, |it, blocks, _| it.delete(End(blocks[1]), Start(blocks[4])).err()),
        (EditError::NoLoop, |it, blocks, _| it.add_jump(blocks[5], Jump::Break, None).err()),
        (EditError::NoJump, |it, blocks, _| it.remove_jump(blocks[0]).err()),
        (EditError::StillUsed, |it, _, values| it.remove(values[0]).err()),
        (EditError::StillUsed, |it, _, values| it.replace(values[0], values[0].into()).err()),
        (EditError::OutsideBody, |it, _, _| it.insert_phi(it.function().exit(), Type::INT).err()),
        (EditError::BadRange, |it, blocks, _| it.extract(Start(blocks[2]), End(blocks[3])).err()),
        (EditError::BadRange, |it, blocks, _| it.extract(Start(blocks[5]), End(blocks[0])).err()),
        (EditError::BadRange, |it, _, values| {
            it.extract(After(values[1]), Before(values[1])).err()
        }),
        (EditError::WrongEdit, |it, blocks, _| {
            it.insert(End(blocks[0]), Opcode::Jump(Jump::Return), &[]).err()
        }),
        (EditError::NoSuchOperand, |it, blocks, values| {
            it.set_phi_source(values[0], blocks[4], values[1].into()).err()
        }),
        (TypeError::OperandType.into(), |it, blocks, values| {
            it.insert_if(End(blocks[5]), values[1].into()).err()
        }),
        (TypeError::OperandType.into(), |it, blocks, values| {
            it.insert(End(blocks[5]), Opcode::Op(Op::Sqrt), &[values[1].into()]).err()
        }),
        (TypeError::Index.into(), |it, _, values| {
            it.set_operand(Use { user: User::Instruction(values[4]), index: 0 }, values[1].into())
                .err()
        }),
        (HandleError::Foreign.into(), |it, _, _| {
            it.remove_jump(edit(&mut shader(TEXT)).1[1]).err()
        }),
        (HandleError::Foreign.into(), |it, _, values| {
            it.replace_uses(values[0], edit(&mut shader(TEXT)).2[1].into()).err()
        }),
    ];
    for (index, (error, attempt)) in cases.iter().enumerate() {
        let mut shader = shader(TEXT);
        let (mut editor, blocks, values) = edit(&mut shader);
        assert_eq!(attempt(&mut editor, &blocks, &values), Some(*error), "case {index}");
        assert_is(&shader, TEXT);
    }
}
