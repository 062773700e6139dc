//! Random scripts of edits, with every invariant checked after each edit.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shakedown_ir::{
    BlockId, BodyRemap, Cursor, Dominance, Editor, Function, FunctionId, Jump, Op, Opcode, Operand,
    RegionId, Site, Type, Use, User, Value, clone_shader, parse, validate,
};

use crate::{function_named, shader};

pub(crate) fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

/// Which edit, and three choices for it.
type Step = (u8, [u8; 3]);

fn pick<T: Copy>(items: &[T], choice: u8) -> Option<T> {
    items.get(usize::from(choice) % items.len().max(1)).copied()
}

/// Every cursor of the body, in text order, with its block.
fn cursors(function: &Function) -> Vec<(BlockId, Cursor)> {
    let of_block = |block| {
        let inner =
            function.instructions(block).filter(|&it| !function[it].is_phi()).map(Cursor::Before);
        inner.chain([Cursor::End(block)]).map(move |cursor| (block, cursor))
    };
    function.blocks().flat_map(of_block).collect()
}

/// Makes one edit, and tells whether it was allowed.
fn apply(editor: &mut Editor<'_>, id: FunctionId, regions: &mut Vec<RegionId>, step: Step) -> bool {
    let (edit, [first, second, third]) = step;
    let (function, cursors) = (editor.function(), cursors(editor.function()));
    let index = usize::from(first) % cursors.len();
    let (block, cursor) = cursors[index];
    let same_list = |it: &&(BlockId, Cursor)| function[it.0].parent() == function[block].parent();
    let ends: Vec<Cursor> = cursors[index..].iter().filter(same_list).map(|it| it.1).collect();
    let end = pick(&ends, second).unwrap();
    let values: Vec<Value> = function.values().collect();
    let (value, construct) = (pick(&values, second), function[block].next());
    let booleans: Vec<Value> =
        values.iter().copied().filter(|&it| function[it].ty() == Type::BOOL).collect();
    let constant = editor.shader_mut().constants.bool(second % 2 == 0).into();
    let operand =
        pick(&booleans, third).filter(|_| third % 3 == 0).map_or(constant, Operand::Value);
    match edit % 16 {
        0 | 1 => editor.insert_if(cursor, operand).is_ok(),
        2 => editor.insert_loop(cursor).is_ok(),
        3 | 4 => editor.add_jump(block, pick(Jump::ALL, second).unwrap(), None).is_ok(),
        5 => editor.remove_jump(block).is_ok(),
        6 => editor.insert(cursor, Opcode::Op(Op::LogicalNot), &[operand]).is_ok(),
        7 | 8 => {
            let phi = editor.insert_phi(block, Type::BOOL).unwrap();
            for source in editor.function()[block].predecessors().to_vec() {
                editor.set_phi_source(phi, source, operand).unwrap();
            }
            true
        }
        9 => value.is_some_and(|value| editor.replace(value, operand).is_ok()),
        10 => construct.is_some_and(|construct| editor.remove_construct(construct).is_ok()),
        11 => editor.extract(cursor, end).map(|region| regions.push(region)).is_ok(),
        12 => editor
            .clone_range(id, cursor, end, BodyRemap::default())
            .map(|it| regions.push(it.0))
            .is_ok(),
        13 => pick(regions, third).is_some_and(|region| editor.reinsert(region, cursor).is_ok()),
        14 => regions.pop().is_some_and(|region| editor.delete_region(region).is_ok()),
        _ => extract_and_put_back(editor, cursor, end),
    }
}

fn extract_and_put_back(editor: &mut Editor<'_>, start: Cursor, end: Cursor) -> bool {
    let (before, function) = (editor.shader().to_string(), editor.function());
    let same_point = match start {
        Cursor::Before(value) => {
            function[value].previous().map_or(Cursor::Start(function[value].block()), Cursor::After)
        }
        Cursor::End(block) => function[block].last().map_or(Cursor::Start(block), Cursor::After),
        other => other,
    };
    let Ok(region) = editor.extract(start, end) else { return false };
    editor.reinsert(region, same_point).unwrap();
    assert_eq!(editor.shader().to_string(), before);
    true
}

/// The blocks that the entry reaches without passing through `avoided`.
fn reachable(function: &Function, avoided: Option<BlockId>) -> HashSet<BlockId> {
    let (mut seen, mut pending) = (HashSet::new(), vec![function.entry()]);
    while let Some(block) = pending.pop() {
        if Some(block) != avoided && seen.insert(block) {
            pending.extend(function[block].successors());
        }
    }
    seen
}

fn check_dominance_against_its_definition(function: &Function) {
    let (dominance, everything) = (Dominance::new(function), reachable(function, None));
    let blocks: Vec<BlockId> = function.blocks().chain([function.exit()]).collect();
    for &dominator in &blocks {
        assert_eq!(dominance.is_reachable(dominator), everything.contains(&dominator));
        let without = reachable(function, Some(dominator));
        for block in &blocks {
            let expected =
                *block == dominator || (everything.contains(block) && !without.contains(block));
            assert_eq!(dominance.dominates(dominator, *block), expected);
        }
    }
}

/// Edits do not keep definitions above uses. This makes the first read that is out of place read a
/// constant instead, and tells whether there was one.
fn repair_one_use(editor: &mut Editor<'_>) -> bool {
    let Err(error) = validate(editor.shader()) else { return false };
    let excused = ["detached-value", "use-before-definition", "not-dominated"];
    assert!(excused.contains(&error.kind()), "{}", error.listing(editor.shader()));
    let function = editor.function();
    let (user, operands) = match error.site {
        Site::If(id) => (User::If(id), vec![function[id].condition()]),
        Site::Instruction(value) => (User::Instruction(value), function[value].operands().to_vec()),
        site => panic!("a read at {site:?}"),
    };
    let index = operands.iter().position(|operand| operand.value().is_some()).unwrap() as u32;
    let constant = editor.shader_mut().constants.bool(true);
    editor.set_operand(Use { user, index }, constant.into()).unwrap();
    true
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn edits_keep_every_invariant(script in prop::collection::vec(any::<Step>(), 0..60)) {
        let mut shader = shader("fn @f() {}");
        let id = function_named(&shader, "f");
        let (mut editor, mut regions) = (Editor::new(&mut shader, id), Vec::new());
        for step in script {
            let before = editor.shader().to_string();
            if !apply(&mut editor, id, &mut regions, step) {
                prop_assert_eq!(editor.shader().to_string(), before);
            }
            while repair_one_use(&mut editor) {}
        }
        check_dominance_against_its_definition(editor.function());
        let text = shader.to_string();
        for copy in [clone_shader(&shader).unwrap().0, parse(&text).unwrap()] {
            prop_assert_eq!(validate(&copy), Ok(()));
            prop_assert_eq!(&copy.to_string(), &text);
        }
    }
}
