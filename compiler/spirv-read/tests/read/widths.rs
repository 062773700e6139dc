//! Integers of 8, 16 and 64 bits, 16-bit floats, and operations on specialisation constants.

use shakedown_ir::SpecKind;

use crate::{assemble, module, run, run_shader, to_rewrite};

fn with_widths(decorations: &str, globals: &str, body: &str) -> String {
    let types = "%byte = TypeInt 8 0; %short = TypeInt 16 1; %ushort = TypeInt 16 0
        %long = TypeInt 64 1; %half = TypeFloat 16; %pair = TypeVector %uint 2; %bytes = TypeVector %byte 4";
    let capabilities =
        ["Int8", "Int16", "Int64", "Float16"].map(|it| format!("Capability Capability.{it}\n"));
    capabilities.concat() + &module(decorations, &format!("{types}\n{globals}"), body)
}

#[test]
fn the_opcode_says_how_a_narrow_integer_grows() {
    let body = "%x = Load %uint %p0; %narrow = UConvert %ushort %x
        %signed = SConvert %uint %narrow; Store %p0 %signed
        %cut = SConvert %short %x; %unsigned = UConvert %uint %cut; Store %p1 %unsigned
        %four = Bitcast %bytes %x; %byte1 = CompositeExtract %byte %four 1
        %third = UConvert %uint %byte1; Store %p2 %third
        %real = Bitcast %half %cut; %whole = ConvertFToS %uint %real; Store %p3 %whole; Return";
    let found = run(&with_widths("", "", body), &[0x1234_C500, 0, 0, 0]);
    assert_eq!(found, [0xFFFF_C500, 0xC500, 0xC5, -5_i32 as u32].map(Some));
}

#[test]
fn bit_functions_take_every_width() {
    let start = "%low = Load %uint %p0; %high = Load %uint %p1; %s = SConvert %short %low
        %both = CompositeConstruct %pair %low %high; %l = Bitcast %long %both";
    for (instruction, words, expected) in [
        ("BitCount %long %s", [0x8001, 0], 2),
        ("BitCount %long %l", [7, 3], 5),
        ("ExtInst %long %glsl 73 %l", [0, 4], 34),
        ("ExtInst %long %glsl 73 %l", [0, 0], -1),
        ("ExtInst %long %glsl 74 %l", [!8, !0], 3),
        ("ExtInst %long %glsl 75 %l", [1, !0], 63),
        ("ExtInst %short %glsl 74 %s", [0xff00, 0], 7),
        ("ExtInst %short %glsl 75 %s", [0xff00, 0], 15),
        ("BitReverse %short %s", [0x8002, 0], 0x4001),
        ("BitReverse %long %l", [1, 1 << 30], 2),
        ("BitFieldSExtract %short %s %4 %3", [0x60, 0], -2),
        ("BitFieldInsert %short %s %s %10 %2", [3, 0], 0xc03),
    ] {
        let body =
            format!("{start}; %r = {instruction}; %w = SConvert %uint %r; Store %p0 %w; Return");
        assert_eq!(
            run(&with_widths("", "", &body), &words)[0],
            Some(expected as u32),
            "{instruction}"
        );
    }
}

#[test]
fn a_wide_selector_has_literals_of_two_words_and_can_index() {
    let body = "%low = Load %uint %p0; %high = Load %uint %p1
        %both = CompositeConstruct %pair %low %high; %x = Bitcast %long %both
        SelectionMerge %end 0; Switch %x %end 2 0 %near 2 1 %far
        %near = Label; %p = AccessChain %word %data %0 %x; Store %p %4; Branch %end
        %far = Label; Store %p2 %10; Branch %end
        %end = Label; Return";
    let text = with_widths("", "", body);
    assert_eq!([0, 1, 2].map(|high| run(&text, &[2, high, 0])[2]), [4, 10, 0].map(Some));
}

#[test]
fn an_array_of_bytes_has_its_own_length() {
    let decorations = "Decorate %row Decoration.ArrayStride 1
        Decorate %Row Decoration.BufferBlock; MemberDecorate %Row 0 Decoration.Offset 5
        Decorate %b Decoration.DescriptorSet 0; Decorate %b Decoration.Binding 0";
    let globals = "%row = TypeRuntimeArray %byte; %Row = TypeStruct %row
        %P = TypePointer StorageClass.Uniform %Row; %b = Variable %P StorageClass.Uniform
        %Byte = TypePointer StorageClass.Uniform %byte";
    let body = "%n = ArrayLength %uint %b 0; Store %p0 %n
        %at = AccessChain %Byte %b %0 %1; %low = UConvert %byte %n; Store %at %low; Return";
    assert_eq!(run(&with_widths(decorations, globals, body), &[0; 3]), [7, 7 << 16, 0].map(Some));
}

#[test]
fn specialised_operations_stay_symbolic_and_have_their_defaults() {
    for (operation, expected) in [
        ("%uint Op.SMod %a %3", 2),
        ("%uint Op.SRem %a %3", -1),
        ("%uint Op.SMod %7 %a", 0),
        ("%uint Op.SMod %3 %a", -4),
        ("%uint Op.ShiftRightLogical %a %1", i32::MAX - 3),
        ("%uint Op.ShiftRightArithmetic %a %1", -4),
        ("%uint Op.UConvert %cut", 0xFFF9),
        ("%uint Op.Select %less %4 %10", 10),
        ("%uint Op.CompositeExtract %swapped 1", 7),
    ] {
        let globals = format!(
            "%a = SpecConstant %int -7; %7 = Constant %uint 7
             %cut = SpecConstantOp %short Op.SConvert %a; %less = SpecConstantOp %bool Op.ULessThan %a %1
             %b = SpecConstantOp %uint Op.IAdd %a %0; %two = SpecConstantComposite %pair %1 %b
             %changed = SpecConstantOp %pair Op.CompositeInsert %7 %two 0
             %swapped = SpecConstantOp %pair Op.VectorShuffle %two %changed 1 2
             %result = SpecConstantOp {operation}"
        );
        let text =
            with_widths("Decorate %a Decoration.SpecId 5", &globals, "Store %p0 %result; Return");
        let (expected, kept) = ([Some(expected as u32)], to_rewrite(&assemble(&text)).shader);
        assert_eq!(run(&text, &[0]), expected, "{operation}");
        assert_eq!(run_shader(&kept, &[0]).unwrap(), expected, "{operation}");
        let main = &kept.functions[kept.entry_point.unwrap()];
        let is_symbolic = main.values().any(|value| match *main[value].opcode() {
            shakedown_ir::Opcode::Specialized(id) => {
                matches!(kept.spec(id).kind, SpecKind::Operation { .. })
            }
            _ => false,
        });
        assert!(is_symbolic, "{operation}");
    }
}
