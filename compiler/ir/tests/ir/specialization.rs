//! The table of specialisation constants, and the builder's flags and hints.

use shakedown_ir::{
    BranchHint, Builder, DeviceFunction, Flags, Function, LoopHint, LoopHints, Op, Opcode, Scalar,
    SourceLine, SpecKind, Type, TypeError, parse, parse_constant,
};

use crate::{assert_valid, shader};

const PARTS: &str = "spec ^n: int = id 0 .n 6
    spec ^yes: bool = id 1 .yes true
    spec ^x: float = id 2 .x 0.5
    spec ^zero: int = constant 0
    spec ^pair: ivec2 = construct ^n, ^zero
    spec ^ones: ivec2 = constant ivec2(1, 1)
    spec ^truths: bvec2 = lt ^pair, ^ones";

#[test]
fn an_operation_knows_its_default_and_is_made_of_what_spirv_has() {
    for (definition, default) in [
        ("int = shl ^n, ^n", "384"),
        ("int = div ^n, ^zero", "int(poison)"),
        ("uint8_t = to_uint8 ^yes", "1u8"),
        ("float16_t = to_float16 ^x", "0.5hf"),
        ("float = choose ^yes, ^x, ^x", "0.5"),
        ("ivec2 = choose ^yes, ^ones, ^pair", "ivec2(1, 1)"),
        ("bool = any ^truths", "true"),
        ("bool = all ^truths", "false"),
        ("ivec3 = construct ^pair, ^n", "ivec3(6, 0, 6)"),
        ("ivec3 = shuffle.302 ^pair, ^ones", "ivec3(1, 6, 1)"),
        ("ivec2 = insert.1 ^ones, ^n", "ivec2(1, 6)"),
        ("[int; 2] = construct ^zero, ^n", "[int; 2](0, 6)"),
    ] {
        let mut shader = shader(&format!("{PARTS}\nspec ^result: {definition}"));
        let (id, _) = shader.types.specs().iter().last().unwrap();
        assert_eq!(
            Ok(shader.spec(id).default),
            parse_constant(&mut shader, default),
            "{definition}"
        );
        for (_, spec) in shader.types.specs().iter() {
            let SpecKind::Operation { opcode, operands } = &spec.kind else { continue };
            assert!(!matches!(opcode, Opcode::Choose | Opcode::Op(Op::Any | Op::All)));
            let parts = shader.types.part_count(spec.ty);
            assert!(*opcode != Opcode::Construct || parts == Some(operands.len() as u32));
        }
    }
}

#[test]
fn what_spirv_cannot_express_is_refused() {
    for (definition, error) in [
        ("float = add ^x, ^x", TypeError::NotConstant),
        ("float = to_float ^n", TypeError::NotConstant),
        ("bool = lt ^x, ^x", TypeError::NotConstant),
        ("int = min ^n, ^n", TypeError::NotConstant),
        ("int = extract_dynamic ^pair, ^n", TypeError::NotConstant),
        ("int = add ^n, ^x", TypeError::OperandType),
        ("int = extract.2 ^pair", TypeError::Index),
        ("ivec3 = construct ^pair, ^pair", TypeError::OperandCount),
        ("uint = neg ^n", TypeError::ResultType),
    ] {
        let text = format!("shader compute 450 {PARTS}\nspec ^result: {definition}");
        assert_eq!(parse(&text).unwrap_err().message, error.to_string(), "{definition}");
    }
}

#[test]
fn equal_expressions_give_one_type() {
    let mut shader = shader(PARTS);
    let n = shader.spec_leaves()[0].1;
    let twice =
        [(); 2].map(|()| shader.spec_operation(Opcode::Op(Op::Add), &[n, n], None).unwrap());
    let [first, second] = twice.map(|length| shader.types.specialized_array(Type::INT, length));
    assert_eq!(first, second);
    assert_eq!(
        (shader.types.part_count(first), shader.types.default_part_count(first)),
        (None, Some(12))
    );

    let pair =
        shader.spec_operation(Opcode::Construct, &twice, Type::vector(Scalar::INT, 2)).unwrap();
    assert_eq!(shader.spec_operation(Opcode::Extract(1), &[pair], None), Ok(twice[0]));

    let sizes =
        [shader.constants.int(16), shader.constants.uint(16)].map(|it| shader.spec_constant(it));
    let [signed, unsigned] = sizes.map(|size| shader.cooperative_matrix(Scalar::FLOAT, [size; 4]));
    assert_eq!(signed, unsigned);
}

#[test]
fn the_builder_marks_what_follows() {
    let mut shader = parse("shader fragment 450 vulkan spec ^n: int = id 0 .n 6").unwrap();
    let (n, file, two) = (shader.spec_leaves()[0].1, shader.file("a"), shader.constants.int(2));
    let two = shader.spec_constant(two);
    let id = shader.functions.add(Function::new("f", Vec::new(), Type::Void));
    let mut builder = Builder::new(&mut shader, id);
    let operands = [builder.specialized(n), builder.specialized(two)];
    builder.push_loop();
    let mut hints = LoopHints::default();
    hints.set(LoopHint::PeelCount, 2);
    builder.hint_loop(hints);
    builder.set_line(SourceLine::new(file, 9));
    let before = builder.set_flags(Flags::RELAXED);
    let less = builder.op(Op::Less, &operands);
    builder.set_flags(before);
    builder.add_flags(less, Flags::PRECISE);
    builder.push_if(less);
    builder.hint_if(Some(BranchHint::DontFlatten));
    builder.device(DeviceFunction::TerminateInvocation, &[], Type::Void);
    builder.pop_if();
    builder.pop_loop();
    builder.finish().unwrap();
    assert_valid(&shader);
    let expected = "shader fragment 450 vulkan  file .a  spec ^n: int = id 0 .n 6
        fn @f() {
          %n: int = specialized ^n
          loop !peel_count 2 {
            %less: bool = lt %n, 2 !relaxed !precise !line 0 9
            if %less !dont_flatten {
              device.terminateInvocation !line 0 9
              discard !line 0 9
            }
          }
        }";
    assert_eq!(shader.to_string(), parse(expected).unwrap().to_string());
}
