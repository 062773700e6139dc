//! The cloner.

use shakedown_ir::Cursor::{Before, BeforeJump, End, Start};
use shakedown_ir::{
    BodyRemap, CloneError, Cloner, HandleError, Operand, Remap, clone_function, clone_shader, parse,
};

use crate::text::EVERYTHING;
use crate::{assert_is, assert_valid, edit, function_named, shader};

#[test]
fn a_cloned_shader_prints_alike_and_shares_no_handle() {
    let source = parse(EVERYTHING).unwrap();
    let (copy, remap) = clone_shader(&source).unwrap();
    assert_eq!(remap.globals.pairs().len(), source.globals.len());
    for (id, &constant) in remap.constants.pairs() {
        assert_eq!(copy.constants.arena().get(id), Err(HandleError::Foreign));
        assert_eq!(source.constants.arena().get(constant), Err(HandleError::Foreign));
    }
    for (id, body) in remap.bodies.pairs() {
        let (original, function) =
            (&source.functions[id], &copy.functions[*remap.functions.get(id).unwrap()]);
        let mapped = original.values().map(|value| *body.values.get(value).unwrap());
        assert!(mapped.eq(function.values().map(Operand::Value)));
        assert!(
            original.blocks().map(|block| *body.blocks.get(block).unwrap()).eq(function.blocks())
        );
    }
    drop(source);
    assert_valid(&copy);
    assert_eq!(copy.to_string(), EVERYTHING);
}

#[test]
fn phis_that_read_each_other_are_cloned() {
    let body = "{ a: loop { b: %0: int = phi a: 1, b: %1 \n %1: int = phi a: 2, b: %0 } }";
    let mut shader = shader(&format!("fn @f() {body}"));
    let id = function_named(&shader, "f");
    clone_function(&mut shader, id).unwrap();
    assert_is(&shader, &format!("fn @f() {body} fn @f.1() {body}"));
}

const LIBRARY: &str = "global private @g: int
    fn @outer() { call @inner \n call @inner }
    fn @inner() builtin .mix {}
    fn @unused() {}
    fn @writer() { store @g, 1 }";

#[test]
fn an_import_brings_each_callee_once() {
    let (library, mut target, mut remap) = (shader(LIBRARY), shader(""), Remap::default());
    for name in ["outer", "inner", "outer"] {
        let mut cloner = Cloner::new(&library, &mut target, &mut remap);
        cloner.import_function(function_named(&library, name)).unwrap();
    }
    assert_is(&target, "fn @outer() { call @inner \n call @inner } fn @inner() builtin .mix {}");
    assert_is(&library, LIBRARY);
}

#[test]
fn a_miss_in_the_remap_is_an_error() {
    let (library, mut target, mut remap) =
        (shader(LIBRARY), shader("global shared @mine: int"), Remap::default());
    let [outer, writer] = ["outer", "writer"].map(|name| function_named(&library, name));
    let foreign = target.constants.int(1);
    let mut cloner = Cloner::new(&library, &mut target, &mut remap);
    assert_eq!(cloner.constant(foreign), Err(HandleError::Foreign.into()));
    assert_eq!(cloner.define(writer), Err(CloneError::UnmappedFunction));
    cloner.declare(outer).unwrap();
    assert_eq!(cloner.define(outer), Err(CloneError::UnmappedFunction));
    cloner.declare(writer).unwrap();
    assert_eq!(cloner.define(writer), Err(CloneError::UnmappedGlobal));

    remap.globals.insert(
        library.globals.handles().next().unwrap(),
        target.globals.handles().next().unwrap(),
    );
    Cloner::new(&library, &mut target, &mut remap).define(writer).unwrap();
    assert_is(&target, "global shared @mine: int fn @outer() fn @writer() { store @mine, 1 }");
}

#[test]
fn a_failed_import_leaves_no_function_behind() {
    let (library, mut target, mut remap) = (shader(LIBRARY), shader(""), Remap::default());
    let mut cloner = Cloner::new(&library, &mut target, &mut remap);
    for _ in 0..2 {
        let imported = cloner.import_function(function_named(&library, "writer"));
        assert_eq!(imported, Err(CloneError::UnmappedGlobal));
    }
    assert_is(&target, "");
}

#[test]
fn a_loop_body_is_unrolled_with_the_sources_of_its_breaks() {
    let mut shader = shader(
        "fn @f(): int {
        a:  loop {
                %i: int = phi a: 0, c: %next
                %next: int = add %i, 1
                if true { b: break } c:
            }
            %last: int = phi b: %next
            return %last
        }",
    );
    let id = function_named(&shader, "f");
    let (mut editor, blocks, values) = edit(&mut shader);
    let mut substitutes = BodyRemap::default();
    substitutes.values.insert(values[0], values[1].into());
    let (region, remap) =
        editor.clone_range(id, Start(blocks[1]), End(blocks[4]), substitutes).unwrap();
    editor.reinsert(region, End(blocks[4])).unwrap();
    let latch = *remap.blocks.get(blocks[4]).unwrap();
    editor.set_phi_source(values[0], latch, *remap.values.get(values[1]).unwrap()).unwrap();
    assert_is(
        &shader,
        "fn @f(): int {
        a:  loop {
                %i: int = phi a: 0, d: %second
                %first: int = add %i, 1
                if true { b: break }
                %second: int = add %first, 1
                if true { c: break } d:
            }
            %last: int = phi b: %first, c: %second
            return %last
        }",
    );
}

#[test]
fn a_range_of_another_function_needs_substitutes() {
    let callee =
        "fn @g(int): int { local $x: int \n %0: int = parameter.0 \n store $x, %0 \n return %0 }";
    let mut shader = shader(&format!("{callee} fn @f() {{ local $y: int }}"));
    let id = function_named(&shader, "g");
    let source = &shader.functions[id];
    let (block, values) = (source.entry(), source.values().collect::<Vec<_>>());
    let local = source.locals.handles().next().unwrap();
    let (seven, truth) = (shader.constants.int(7), shader.constants.bool(true));
    let (mut editor, blocks, _) = edit(&mut shader);
    let own_local = editor.function().locals.handles().next().unwrap();
    let mut attempt = |start, end, argument: Option<_>, with_local: bool| {
        let mut substitutes = BodyRemap::default();
        argument
            .into_iter()
            .for_each(|it| substitutes.values.insert(values[0], Operand::Constant(it)));
        with_local.then(|| substitutes.locals.insert(local, own_local));
        editor.clone_range(id, start, end, substitutes).map(|(region, _)| region)
    };
    let (start, end) = (Start(block), BeforeJump(block));
    assert_eq!(attempt(start, end, None, true), Err(CloneError::UnmappedValue));
    assert_eq!(attempt(Before(values[1]), end, None, true), Err(CloneError::UnmappedValue));
    assert_eq!(attempt(start, end, Some(seven), false), Err(CloneError::UnmappedLocal));
    assert_eq!(attempt(start, end, Some(truth), true), Err(CloneError::SubstituteType));
    assert_eq!(attempt(start, End(block), Some(seven), true), Err(CloneError::ReturnType));
    let region = attempt(start, end, Some(seven), true).unwrap();
    editor.reinsert(region, End(blocks[0])).unwrap();
    assert_is(&shader, &format!("{callee} fn @f() {{ local $y: int \n store $y, 7 }}"));
}
