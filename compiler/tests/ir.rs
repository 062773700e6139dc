//! The public IR, used as an outside crate would.

use std::cell::Cell;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use shakedown_compiler::ir::{
    Block, Construct, Cursor, Error, Function, Jump, Region, Remap, Shader, Shape, Value, Variable,
};
use shakedown_compiler::{Options, Stage, compile, link};

const EVERYTHING: &str = include_str!("../ir/tests/ir/everything.ir");

const COUNTING: &str = "shader compute 450
    struct #Pair { .a: int, .b: int }
    global private @total: #Pair
    fn @count(): int {
      local $x: int
    b0:
      loop {
      b1:
        %0: int = phi b0: 0, b4: %1
        %1: int = add %0, 1
        %2: bool = lt %1, 9
        if %2 { b2: } else { b3: break }
      b4:
      }
      return %1
    }
    fn @main() entry { control_barrier }
    fn @declared()";

fn counting() -> Shader {
    COUNTING.parse().unwrap()
}

/// Builds a function again from nothing but names, as a translator to another IR would.
#[derive(Default)]
struct Rebuild {
    values: HashMap<Value, Value>,
    blocks: HashMap<Block, Block>,
    locals: HashMap<Variable, Variable>,
}

impl Rebuild {
    fn function(mut self, shader: &mut Shader, source: Function) -> Result<(), Error> {
        let signature = shader.signature(source);
        let target = shader.add_function("rebuilt", &signature.parameters, signature.result)?;
        for local in shader.locals(source) {
            let declared = shader.declaration(local);
            self.locals.insert(local, shader.add_local(target, &declared.name, declared.ty)?);
        }
        self.list(shader, shader.entry(source), shader.entry(target))?;
        for (&old, &new) in &self.values {
            for (block, value) in shader.phi_sources(old).unwrap_or_default() {
                shader.set_phi_source(new, self.blocks[&block], self.value(value))?;
            }
        }
        Ok(())
    }

    fn value(&self, value: Value) -> Value {
        *self.values.get(&value).unwrap_or(&value)
    }

    fn list(&mut self, shader: &mut Shader, from: Block, to: Block) -> Result<(), Error> {
        self.blocks.insert(from, to);
        let end = Cursor::End(to);
        for old in shader.instructions(from) {
            let operands: Vec<_> = shader.operands(old).iter().map(|&it| self.value(it)).collect();
            let ty = shader.parse_type(&shader.type_name(shader.type_of(old)))?;
            let new = match (&*shader.opcode(old), shader.variable(old)) {
                ("phi", _) => shader.add_phi(to, ty),
                ("construct", _) => shader.insert_composite(end, ty, &operands),
                ("call", _) => shader.insert_call(end, shader.callee(old).unwrap(), &operands),
                ("break" | "continue" | "return" | "discard", _) => {
                    shader.add_jump(to, shader.jump(from).unwrap(), operands.first().copied())
                }
                (opcode, Some(variable)) => {
                    let variable = *self.locals.get(&variable).unwrap_or(&variable);
                    shader.insert_access(end, opcode, variable, &operands)
                }
                (opcode, None) => shader.insert(end, opcode, &operands),
            };
            self.values.insert(old, new?);
        }
        let lists = match shader.next(from) {
            Some(Construct::If(old)) => {
                let new = shader.insert_if(end, self.value(old.condition))?;
                let arms = [(old.then_block, new.then_block), (old.else_block, new.else_block)];
                [&arms[..], &[(old.after, new.after)]].concat()
            }
            Some(Construct::Loop(old)) => {
                let new = shader.insert_loop(end)?;
                vec![(old.header, new.header), (old.after, new.after)]
            }
            _ => Vec::new(),
        };
        lists.into_iter().try_for_each(|(from, to)| self.list(shader, from, to))
    }
}

fn body<'a>(text: &'a str, heading: &str) -> &'a str {
    let (_, rest) = text.split_once(heading).unwrap();
    rest.split_once("{\n").unwrap().1.split_once("\n}\n").unwrap().0
}

fn assert_main_is_rebuilt(mut shader: Shader) {
    let main = shader.entry_point().unwrap();
    Rebuild::default().function(&mut shader, main).unwrap();
    shader.validate().unwrap();
    let text = shader.to_string();
    assert_eq!(body(&text, "fn @rebuilt("), body(&text, "fn @main("));
}

#[test]
fn what_is_read_is_enough_to_build_every_kind_of_instruction() {
    assert_main_is_rebuilt(EVERYTHING.parse().unwrap());
}

#[test]
fn a_program_gives_ir_of_its_own() {
    let source = "#version 450
        layout(local_size_x = 4) in;
        layout(binding = 3) buffer Data { vec3 points[]; };
        void main() {
            vec3 sum = vec3(0), last = vec3(1);
            for (int i = 0; i < points.length(); i++) { sum += last; last = points[i].zxy; }
            points[0] = sum;
        }";
    let object = compile("sum.comp", source, Stage::Compute, &Options::default()).unwrap();
    let mut program = link(&[&object]).unwrap();
    program.optimize();
    let shader = program.shader(Stage::Compute).unwrap();
    assert_eq!((shader.to_string(), shader.stage()), (program.ir(), Stage::Compute));

    let data = shader.declaration(shader.globals()[0]);
    assert_eq!((data.storage, data.binding, data.location), ("buffer_block", Some(3), None));
    let Shape::Struct { members, .. } = shader.shape(data.ty) else { panic!() };
    let Shape::Array { element, length: None, .. } = shader.shape(members[0].1) else { panic!() };
    let shape = shader.shape(element);
    assert!(matches!(shape, Shape::Numeric { scalar: "float", columns: 1, rows: 3, .. }));

    assert_main_is_rebuilt(shader);
    assert!(!program.ir().contains("rebuilt"));
    assert!(program.shader(Stage::Vertex).unwrap_err().to_string().contains("no vertex shader"));
}

#[test]
fn types_and_constants_are_spelled_as_in_the_text() {
    let mut shader: Shader = EVERYTHING.parse().unwrap();
    let text = shader.to_string();
    for global in shader.globals() {
        let ty = shader.declaration(global).ty;
        let name = shader.type_name(ty);
        assert!(text.contains(&format!(": {name}")), "{name}");
        assert_eq!(shader.parse_type(&name), Ok(ty));
    }
    let initial = shader.declaration(shader.globals()[6]).initializer.unwrap();
    assert_eq!(shader.constant("#Light.1(true)"), Ok(initial));
    let yes = shader.constant("true").unwrap();
    assert_eq!((shader.operands(initial), shader.opcode(yes)), (vec![yes], "constant".into()));
}

#[test]
fn a_malformed_type_or_constant_leaves_the_shader_valid() {
    let mut shader = counting();
    for text in ["", "vec5", "int int", "[void; 2]", "[int; 0]", "#Missing", "[int; 2"] {
        assert_eq!(shader.parse_type(text).unwrap_err().kind(), "syntax", "{text}");
    }
    for text in ["", "1 2", "void(poison)", "[int; 2](1)", "#Pair(1, true)", "bool(0x2)", "&0"] {
        assert_eq!(shader.constant(text).unwrap_err().kind(), "syntax", "{text}");
    }
    shader.validate().unwrap();
}

#[test]
fn a_simplification_pass_can_be_written() -> Result<(), Error> {
    let mut shader: Shader = "shader compute 450
        fn @f(int): int {
          %0: int = parameter.0
          %1: int = add %0, 0
          if false { %2: int = mul %1, %1 } else { %3: int = neg %1 }
          return %1
        }"
    .parse()?;
    let (function, zero) = (shader.functions()[0], shader.constant("0")?);
    for block in shader.blocks(function) {
        for value in shader.instructions(block) {
            if shader.opcode(value) == "add" && shader.operands(value)[1] == zero {
                shader.replace_uses(value, shader.operands(value)[0])?;
            }
            if shader.use_count(value) == Some(0) && shader.opcode(value) == "add" {
                shader.remove(value)?;
                assert!(!shader.contains_value(value));
            }
        }
    }
    let entry = shader.entry(function);
    let Some(Construct::If(branch)) = shader.next(entry) else { panic!() };
    let arm = shader.extract(Cursor::Start(branch.else_block), Cursor::End(branch.else_block))?;
    shader.reinsert(arm, Cursor::End(entry))?;
    shader.remove_construct(entry)?;
    assert!(!shader.contains_block(branch.after));
    let expected = "b0: // to exit\n  %0: int = parameter.0\n  %1: int = neg %0\n  return %0";
    assert_eq!(body(&shader.to_string(), "fn @f("), expected);
    Ok(())
}

#[test]
fn a_use_that_an_edit_leaves_undominated_is_shown_and_repaired() -> Result<(), Error> {
    let mut shader = counting();
    let function = shader.functions()[0];
    let (blocks, one) = (shader.blocks(function), shader.constant("1")?);
    let late = shader.insert(Cursor::End(blocks[2]), "neg", &[one])?;
    shader.set_operand(shader.instructions(blocks[5])[0], 0, late)?;
    let error = shader.validate().unwrap_err();
    assert_eq!(error.kind(), "not-dominated");
    assert!(error.to_string().contains("return %3\n// ^^^ error"), "{error}");
    shader.repair_ssa(function)?;
    shader.validate()
}

#[test]
fn a_copy_of_a_function_has_parts_of_its_own() -> Result<(), Error> {
    let mut shader = counting();
    let source = shader.functions()[0];
    let (copy, remap) = shader.clone_function(source)?;
    let mapped: Vec<_> = shader.blocks(source).iter().map(|it| remap.blocks[it]).collect();
    assert_eq!(mapped, shader.blocks(copy));
    assert_eq!(remap.locals[&shader.locals(source)[0]], shader.locals(copy)[0]);
    let phi = shader.instructions(shader.blocks(source)[1])[0];
    assert_eq!(shader.block_of(remap.values[&phi]), Some(mapped[1]));
    assert_eq!(shader.try_clone()?.to_string(), shader.to_string());
    Ok(())
}

#[track_caller]
fn assert_refused<T>(
    shader: &mut Shader,
    kind: &str,
    edit: impl FnOnce(&mut Shader) -> Result<T, Error>,
) {
    let before = shader.to_string();
    assert_eq!(edit(shader).err().map(|error| error.kind()), Some(kind));
    assert_eq!(shader.to_string(), before);
    shader.validate().unwrap();
}

/// Every edit that takes a block or a value, with a bad one in each place.
fn assert_edits_refuse(shader: &mut Shader, kind: &str, bad_block: Block, bad_value: Value) {
    let function = shader.functions()[0];
    let (blocks, int) = (shader.blocks(function), shader.parse_type("int").unwrap());
    let (here, there) = (Cursor::End(blocks[2]), Cursor::End(bad_block));
    let [phi, sum, test] = shader.instructions(blocks[1])[..] else { panic!() };
    let (local, none) = (shader.locals(function)[0], &Remap::default());
    let region = shader.extract(here, here).unwrap();
    assert_refused(shader, kind, |it| it.insert(there, "control_barrier", &[]));
    assert_refused(shader, kind, |it| it.insert(Cursor::After(bad_value), "control_barrier", &[]));
    assert_refused(shader, kind, |it| it.insert(here, "neg", &[bad_value]));
    assert_refused(shader, kind, |it| it.insert_access(here, "store", local, &[bad_value]));
    assert_refused(shader, kind, |it| it.insert_call(there, function, &[]));
    assert_refused(shader, kind, |it| it.insert_like(here, bad_value, &[sum]));
    assert_refused(shader, kind, |it| it.add_phi(bad_block, int));
    assert_refused(shader, kind, |it| it.set_phi_source(phi, bad_block, sum));
    assert_refused(shader, kind, |it| it.set_phi_source(phi, blocks[0], bad_value));
    assert_refused(shader, kind, |it| it.set_operand(sum, 0, bad_value));
    assert_refused(shader, kind, |it| it.set_operand(bad_value, 0, sum));
    assert_refused(shader, kind, |it| it.replace_uses(sum, bad_value));
    assert_refused(shader, kind, |it| it.replace_uses(bad_value, sum));
    assert_refused(shader, kind, |it| it.remove(bad_value));
    assert_refused(shader, kind, |it| it.add_jump(bad_block, Jump::Discard, None));
    assert_refused(shader, kind, |it| it.add_jump(blocks[2], Jump::Return, Some(bad_value)));
    assert_refused(shader, kind, |it| it.remove_jump(bad_block));
    assert_refused(shader, kind, |it| it.insert_if(there, test));
    assert_refused(shader, kind, |it| it.insert_if(here, bad_value));
    assert_refused(shader, kind, |it| it.insert_loop(there));
    assert_refused(shader, kind, |it| it.set_condition(bad_block, test));
    assert_refused(shader, kind, |it| it.set_condition(blocks[1], bad_value));
    assert_refused(shader, kind, |it| it.remove_construct(bad_block));
    assert_refused(shader, kind, |it| it.extract(here, there));
    assert_refused(shader, kind, |it| it.extract(there, here));
    assert_refused(shader, kind, |it| it.reinsert(region, there));
    assert_refused(shader, kind, |it| it.clone_range(here, there, function, none));
    shader.delete_region(region).unwrap();
    assert_refused(shader, "deleted-handle", |it| it.reinsert(region, here));
}

fn assert_reads_panic(shader: &Shader, words: &str, block: Block, value: Value) {
    let reads: [&dyn Fn(); 16] = [
        &|| _ = shader.next(block),
        &|| _ = shader.parent(block),
        &|| _ = shader.jump(block),
        &|| _ = shader.predecessors(block),
        &|| _ = shader.successors(block),
        &|| _ = shader.instructions(block),
        &|| _ = shader.opcode(value),
        &|| _ = shader.operands(value),
        &|| _ = shader.phi_sources(value),
        &|| _ = shader.variable(value),
        &|| _ = shader.callee(value),
        &|| _ = shader.components(value),
        &|| _ = shader.type_of(value),
        &|| _ = shader.block_of(value),
        &|| _ = shader.has_effect(value),
        &|| _ = shader.use_count(value),
    ];
    for read in reads {
        let panic = catch_unwind(AssertUnwindSafe(read)).unwrap_err();
        assert!(panic.downcast_ref::<String>().unwrap().contains(words));
    }
    assert!(!shader.contains_block(block) && !shader.contains_value(value));
}

#[test]
fn handles_of_another_shader_are_caught() {
    let (shader, twin) = (&mut counting(), &mut counting());
    let (function, pair) = (twin.functions()[0], twin.parse_type("#Pair").unwrap());
    let block = twin.blocks(function)[1];
    let value = twin.instructions(block)[1];
    assert_edits_refuse(shader, "foreign-handle", block, value);
    assert_reads_panic(shader, "another owner", block, value);
    assert_reads_panic(shader, "another owner", block, twin.constant("1").unwrap());

    let own = shader.functions()[0];
    let at = Cursor::Start(shader.entry(own));
    assert_refused(shader, "foreign-handle", |it| it.add_function("f", &[pair], None));
    assert_refused(shader, "foreign-handle", |it| it.add_local(own, "y", pair));
    assert_refused(shader, "foreign-handle", |it| it.insert_composite(at, pair, &[]));
    assert_refused(shader, "foreign-handle", |it| it.insert_call(at, function, &[]));
    let global = twin.globals()[0];
    assert_refused(shader, "foreign-handle", |it| it.insert_access(at, "load", global, &[]));
    assert_refused(shader, "foreign-handle", |it| it.set_entry_point(function));
    assert_refused(shader, "foreign-handle", |it| it.repair_ssa(function));
    assert_refused(shader, "foreign-handle", |it| it.clone_function(function));
    assert!(catch_unwind(AssertUnwindSafe(|| shader.type_name(pair))).is_err());
}

#[test]
fn handles_of_deleted_things_are_caught() -> Result<(), Error> {
    let shader = &mut counting();
    let (function, one) = (shader.functions()[0], shader.constant("1")?);
    let repeat = shader.insert_loop(Cursor::Start(shader.blocks(function)[4]))?;
    let value = shader.insert(Cursor::End(repeat.header), "neg", &[one])?;
    shader.remove_construct(repeat.before)?;
    assert_edits_refuse(shader, "deleted-handle", repeat.header, value);
    assert_reads_panic(shader, "was deleted", repeat.header, value);
    Ok(())
}

#[test]
fn other_misuse_is_refused() -> Result<(), Error> {
    let shader = &mut counting();
    let [count, main, declared] = shader.functions()[..] else { panic!() };
    let (one, int, void) =
        (shader.constant("1")?, shader.parse_type("int")?, shader.parse_type("void")?);
    let (header, local) = (shader.blocks(count)[1], shader.locals(count)[0]);
    let (sum, at) = (shader.instructions(header)[1], Cursor::End(shader.entry(main)));
    assert_refused(shader, "foreign-handle", |it| it.insert(at, "neg", &[sum]));
    assert_refused(shader, "foreign-handle", |it| it.insert_access(at, "load", local, &[]));
    for opcode in ["", "ad", "load", "call", "phi", "break", "construct", "constant"] {
        assert_refused(shader, "wrong-opcode", |it| it.insert(at, opcode, &[]));
    }
    assert_refused(shader, "wrong-opcode", |it| it.insert_access(at, "add", local, &[]));
    assert_refused(shader, "operand-count", |it| it.insert(at, "add", &[one]));
    assert_refused(shader, "not-an-instruction", |it| it.remove(one));
    assert_refused(shader, "not-an-instruction", |it| it.insert_loop(Cursor::Before(one)));
    assert_refused(shader, "still-used", |it| it.remove(sum));
    assert_refused(shader, "no-such-operand", |it| it.set_operand(sum, usize::MAX, one));
    assert_refused(shader, "no-construct", |it| it.set_condition(it.entry(count), one));
    assert_refused(shader, "outside-body", |it| it.insert_loop(Cursor::End(it.exit(main))));
    assert_refused(shader, "outside-body", |it| it.add_local(declared, "y", int));
    assert_refused(shader, "not-a-value", |it| it.add_local(main, "y", void));
    assert_refused(shader, "entry-point", |it| it.set_entry_point(count));

    let (start, end, mut remap) = (Cursor::Start(header), Cursor::End(header), Remap::default());
    assert_refused(shader, "missing-substitute", |it| it.clone_range(start, end, main, &remap));
    assert_refused(shader, "outside-body", |it| it.clone_range(start, end, declared, &remap));
    remap.values.insert(one, one);
    assert_refused(shader, "bad-substitute", |it| it.clone_range(start, end, count, &remap));
    Ok(())
}

#[test]
fn an_operand_that_must_be_constant_stays_so() -> Result<(), Error> {
    let shader = &mut "shader fragment 450
        global uniform @picture: sampler<float 2d>
        fn @f(ivec2) {
          %0: ivec2 = parameter.0
          %1: sampler<float 2d> = load @picture
          %2: vec4 = texture_sample.offset %1, vec2(0.0, 0.0), ivec2(1, 1)
        }"
    .parse::<Shader>()?;
    let values = shader.instructions(shader.entry(shader.functions()[0]));
    assert_refused(shader, "not-constant", |it| it.set_operand(values[2], 2, values[0]));
    Ok(())
}

/// Every handle that was ever seen: of any function, in a region, or deleted.
#[derive(Default)]
struct Hoard {
    state: Cell<u64>,
    blocks: Vec<Block>,
    values: Vec<Value>,
    regions: Vec<Region>,
}

impl Hoard {
    fn pick<T: Copy>(&self, options: &[T]) -> T {
        self.state.set(self.state.get().wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1));
        options[(self.state.get() >> 33) as usize % options.len()]
    }

    fn cursor(&self, block: Block) -> Cursor {
        let value = self.pick(&self.values);
        let at = [Cursor::Start(block), Cursor::End(block), Cursor::BeforeJump(block)];
        self.pick(&[&at[..], &[Cursor::Before(value), Cursor::After(value)]].concat())
    }

    fn gather(&mut self, shader: &Shader) {
        for block in shader.functions().into_iter().flat_map(|it| shader.blocks(it)) {
            let mut values = shader.instructions(block);
            values.retain(|it| !self.values.contains(it));
            self.values.extend(values);
            self.blocks.extend(Some(block).filter(|it| !self.blocks.contains(it)));
        }
    }

    fn edit(&mut self, shader: &mut Shader) -> Result<(), Error> {
        let (block, other) = (self.pick(&self.blocks), self.pick(&self.blocks));
        let (value, operand) = (self.pick(&self.values), self.pick(&self.values));
        let (at, end) = (self.cursor(block), self.cursor(self.pick(&[block, other])));
        let region = (!self.regions.is_empty()).then(|| self.pick(&self.regions));
        let (int, jump) = (shader.parse_type("int")?, [Jump::Break, Jump::Continue, Jump::Discard]);
        match (self.pick(&Vec::from_iter(0..18)), region) {
            (0, _) => shader.insert(at, "neg", &[value]).map(drop),
            (1, _) => shader.insert_like(at, value, &[operand, operand]).map(drop),
            (2, _) => shader.add_phi(block, int).map(drop),
            (3, _) => shader.set_phi_source(value, block, operand),
            (4, _) => shader.set_operand(value, 0, operand),
            (5, _) => shader.replace_uses(value, operand),
            (6, _) => shader.remove(value),
            (7, _) => shader.add_jump(block, self.pick(&jump), None).map(drop),
            (8, _) => shader.remove_jump(block),
            (9, _) => shader.insert_if(at, value).map(drop),
            (10, _) => shader.insert_loop(at).map(drop),
            (11, _) => shader.remove_construct(block),
            (12, _) => shader.repair_ssa(block.function()),
            (13, _) => shader.try_clone().map(drop),
            (14, _) => (shader.clone_range(at, end, other.function(), &Remap::default()))
                .map(|(copy, _)| self.regions.push(copy)),
            (15, Some(region)) => shader.reinsert(region, at),
            (16, Some(region)) => shader.delete_region(region),
            _ => shader.extract(at, end).map(|region| self.regions.push(region)),
        }
    }
}

#[test]
fn edits_with_any_handles_break_nothing_but_dominance() {
    let mut made = 0;
    for seed in 0..150 {
        let mut shader = counting();
        let values = ["1", "true"].map(|text| shader.constant(text).unwrap()).into();
        let mut hoard = Hoard { state: seed.into(), values, ..Hoard::default() };
        for _ in 0..60 {
            hoard.gather(&shader);
            let before = shader.to_string();
            match hoard.edit(&mut shader) {
                Ok(()) => made += 1,
                Err(_) => assert_eq!(shader.to_string(), before),
            }
            if let Err(error) = shader.validate() {
                let mendable = ["not-dominated", "use-before-definition", "detached-value"];
                assert!(mendable.contains(&error.kind()), "seed {seed}: {error}");
            }
        }
        shader.functions()[..2].iter().for_each(|&it| shader.repair_ssa(it).unwrap());
        shader.validate().unwrap();
    }
    assert!(made > 1500, "{made}");
}

#[test]
fn what_only_vulkan_has_is_read_and_rebuilt() -> Result<(), Error> {
    let mut shader: Shader = "shader compute 460 vulkan1.2
        file .a
        spec ^n: uint = id 0 .n 3u
        struct #B { .words: [uint; ^n] }
        global referenced @B: #B block .B scalar { () }
        fn @main() entry {
          %n: uint = specialized ^n
          %sum: uint = add %n, %n !precise !line 0 2
          %reference: ref<@B> = reinterpret 16u64
          %words: [uint; ^n] = load @B[%reference][0]
        }"
    .parse()?;
    let main = shader.functions()[0];
    let end = Cursor::End(shader.entry(main));
    let [n, sum, reference, words] = shader.instructions(shader.entry(main))[..] else { panic!() };
    assert_eq!(shader.default_value(n), Some(shader.constant("3u")?));
    let ty = shader.type_of(reference);
    assert!(
        matches!(shader.shape(ty), Shape::Reference { block, .. } if block == shader.globals()[0])
    );
    let array = shader.shape(shader.type_of(words));
    assert!(matches!(array, Shape::SpecializedArray { default_length: 3, .. }));

    let again = shader.insert_like(end, sum, &[sum, n])?;
    assert!(shader.is_precise(again) && !shader.is_relaxed(again) && !shader.is_precise(n));
    let wide = shader.parse_type("uint64_t")?;
    let address = shader.insert_typed(end, "reinterpret", wide, &[reference])?;
    let back = shader.insert_like(end, reference, &[address])?;
    assert_eq!(shader.type_of(back), shader.parse_type("ref<@B>")?);
    assert_eq!(shader.insert(end, "reinterpret", &[address]).unwrap_err().kind(), "result-type");
    let query = shader.parse_type("ray_query")?;
    assert_eq!(shader.add_local(main, "q", query).unwrap_err().kind(), "malformed-type");
    shader.validate()
}
