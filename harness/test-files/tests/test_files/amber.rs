use shakedown_test_files::{Command, Comparison, Scalar, ScalarType, ShaderTest};

const COMPUTE: &str = include_str!("compute.amber");
const GRAPHICS: &str = include_str!("graphics.amber");

/// A script whose line 1 declares `b`, and whose commands start on line 9.
fn script(buffer: &str, commands: &str) -> String {
    format!(
        "BUFFER b DATA_TYPE {buffer}\nSHADER compute s GLSL\nvoid main() {{}}\nEND\n\
         PIPELINE compute p\nATTACH s\nBIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0\nEND\n\
         {commands}"
    )
}

/// The commands of a script in short, or what is wrong with it.
fn read(text: &str) -> String {
    let short = |step: &shakedown_test_files::ScriptLine| match &step.command {
        Command::CreateBuffer { size, .. } => format!("{size} bytes"),
        Command::WriteBuffer { offset, value, .. } => format!("{offset}: {value}"),
        Command::ProbeBuffer { offset, comparison, value, .. } => {
            format!("{offset} {comparison} {value}")
        }
        Command::Unsupported(what) => format!("lacks {what} on {}", step.line),
        other => other.to_string(),
    };
    match ShaderTest::parse_amber(text) {
        Ok(test) => test.script.iter().map(short).collect::<Vec<_>>().join(", "),
        Err(error) => error.to_string(),
    }
}

#[test]
fn what_the_printer_writes_reads_back() {
    for text in [COMPUTE, GRAPHICS] {
        for saved in [text.to_owned(), text.replace('\n', "\r\n"), text.trim_end().to_owned()] {
            assert_eq!(ShaderTest::parse_amber(&saved).unwrap().to_string(), text);
        }
    }
}

#[test]
fn data_lies_where_amber_puts_it() {
    for (buffer, expected) in [
        ("vec3<int8> DATA 1 2 3 -1 0 0x1ff END", "8 bytes, 0: 1, 1: 2, 2: 3, 4: -1, 6: -1"),
        ("float[] STD140 DATA 1 0x10 END", "32 bytes, 0: 1.0, 16: 16.0"),
        ("float STD140 DATA 1 2 END", "8 bytes, 0: 1.0, 4: 2.0"),
        ("mat2x2<double> STD140 DATA 0 0 1 0 END", "64 bytes, 32: 1.0"),
        ("mat2x3<float> DATA 0 0 0\n# why\n.5 0 0\nEND", "32 bytes, 16: 0.5"),
        ("float16 DATA 1.0009 END", "2 bytes, 0: 1.0"),
        ("uint64 DATA -1 END", "8 bytes, 0: 18446744073709551615"),
        ("uint8 SIZE 3 \\\n SERIES_FROM 254 INC_BY 1", "3 bytes, 0: 254, 1: 255"),
        ("float SIZE 2 SERIES_FROM 0.5 INC_BY 0.25", "8 bytes, 0: 0.5, 4: 0.75"),
        ("vec2<float> SIZE 1 FILL 2.0", "8 bytes, 0: 2.0, 4: 2.0"),
        ("float SIZE 1 FILL 2", "4 bytes"),
        ("int32 SIZE 1 FILL 2.0", "4 bytes"),
        ("R32G32_SFLOAT SIZE 1 FILL 2.0", "8 bytes"),
    ] {
        assert_eq!(read(&script(buffer, "")), expected, "{buffer}");
    }
}

#[test]
fn an_expectation_passes_the_numbers_that_it_passes_on_amber() {
    for (ty, commands, expected) in [
        ("vec3<int32>", "EXPECT b IDX 0 LT 1 2 3 -4", "0 < 1, 4 < 2, 8 < 3, 16 < -4"),
        ("uint8", "EXPECT b IDX 1 TOLERANCE 2.5 EQ 1", "1 >= 0, 1 <= 3"),
        ("float", "EXPECT b IDX 4 EQ 0.1", "4 == 0.1"),
        ("float", "EXPECT b IDX 0 TOLERANCE 50% 1 EQ -2", "0 >= -3.0, 0 <= -1.0"),
        ("float", "EXPECT b IDX 0 NE NaN", "0 >= -inf"),
        ("double", "EXPECT b IDX 0 EQ 100000000", "0 >= 99999999.0, 0 <= 100000001.0"),
        ("float16", "EXPECT b IDX 0 EQ 0", "0 >= -6.097555e-5, 0 <= 6.097555e-5"),
        ("float16", "EXPECT b IDX 0 GT 1", "0 >= 1.0009766"),
        (
            "int8",
            "REPEAT 2\nRUN p 1 2 3\nEXPECT b IDX 0 NE 1\nEND",
            "compute 1 2 3, 0 != 1, compute 1 2 3, 0 != 1",
        ),
        (
            "float",
            "BUFFER c DATA_TYPE float DATA 0 -0.0 END\nEXPECT c EQ_BUFFER b",
            "0 == 0, 4 == 2147483648",
        ),
    ] {
        let read = read(&script(&format!("{ty} SIZE 2 FILL 0"), commands));
        assert_eq!(read.split_once(", ").unwrap_or_default().1, expected, "{commands}: {read}");
    }
}

#[test]
fn a_probe_is_written_so_that_amber_passes_the_same_bits() {
    use Comparison::{Equal, Greater, GreaterOrEqual, LessOrEqual, NotEqual};
    let half = |bits| Scalar::from_bits(ScalarType::FLOAT16, bits);
    let rows: [(&[_], &str); 9] = [
        (&[(Equal, Scalar::Float(7.038531e-26))], "EQ 7.038530691851209e-26"),
        (&[(Equal, Scalar::Float(f32::NEG_INFINITY))], "TOLERANCE 0 EQ -1.0e999"),
        (&[(Greater, Scalar::Float(0.0))], "GE 1.0e-45, NE nan"),
        (
            &[(GreaterOrEqual, Scalar::Double(0.0)), (LessOrEqual, Scalar::Double(-0.0))],
            "TOLERANCE 0 EQ 0.0",
        ),
        (&[(Equal, half(0x3c00))], "EQ 1.0"),
        (&[(Equal, half(0))], "LE 32768, LE 0"),
        (&[(Equal, half(0x8001))], "EQ 32769"),
        (&[(GreaterOrEqual, half(0xbc00))], "GE -1.0, LE 65536.0"),
        (&[(NotEqual, Scalar::Int64(-1))], "NE -1"),
    ];
    for (bounds, expected) in rows {
        let mut test = ShaderTest::parse_amber(&script("uint8 SIZE 8 FILL 0", "")).unwrap();
        test.script.extend(bounds.iter().map(|&(comparison, value)| {
            Command::ProbeBuffer { binding: 0, offset: 0, comparison, value }.into()
        }));
        let text = test.to_string();
        let said: Vec<_> =
            text.lines().filter_map(|it| Some(it.split_once(" IDX 0 ")?.1)).collect();
        assert_eq!(said.join(", "), expected);
        assert_eq!(ShaderTest::parse_amber(&text).unwrap().to_string(), text);
    }
}

#[test]
fn what_cannot_be_written_is_never_left_out_in_silence() {
    let mut test = ShaderTest::parse_amber(GRAPHICS).unwrap();
    test.script.push(Command::ClearColor([0.5; 4]).into());
    let text = test.to_string();
    assert!(text.contains(ShaderTest::OWN_EXTENSION));
    assert!(read(&text).starts_with("lacks clear color 0.5"), "{text}");
}

#[test]
fn pixels_have_ambers_defaults_and_its_order_of_channels() {
    let text = "SHADER vertex v PASSTHROUGH\nBUFFER c FORMAT B8G8R8A8_UNORM\n\
        BUFFER xy DATA_TYPE R8G8_SNORM DATA 0 0 -128 127 END\n\
        PIPELINE graphics p\nATTACH v\nVERTEX_DATA xy LOCATION 2 OFFSET 2\nBIND BUFFER c AS color LOCATION 0\nEND\n\
        CLEAR p\nRUN p DRAW_ARRAY AS GL_POINTS COUNT 1\n\
        EXPECT c IDX 1 2 SIZE 1 1 EQ_RGB 255 0 51\nEXPECT c IDX 1004 EQ 255 0 0 255";
    assert_eq!(
        read(text),
        "clear color 0 0 0 0, clear, draw arrays GL_POINTS 0 1, tolerance 0.002 0.002 0.002 0.002, \
         probe rgb 1 2 1 0 0.2, tolerance 0.0019607844 0.0019607844 0.0019607844 0.0019607844, \
         probe rgba 1 1 0 0 1 1"
    );
    let data = ShaderTest::parse_amber(text).unwrap().vertex_data;
    assert_eq!(
        (data.columns[0].location, data.rows),
        (Some(2), vec![[-1.0, 1.0].map(Scalar::Float).into()])
    );
}

#[test]
fn what_we_lack_is_named_if_the_script_uses_it() {
    let unused = "SHADER compute t HLSL\nEND\nSTRUCT s\nint8 a\nEND\nBUFFER c DATA_TYPE s DATA 1 END\n\
                  DERIVE_PIPELINE q FROM p\nATTACH t\nEND\n";
    for (commands, expected) in [
        (format!("{unused}RUN p 1 1 1"), "4 bytes, compute 1 1 1"),
        (format!("{unused}RUN q 1 1 1"), "lacks SHADER HLSL on 9"),
        (format!("{unused}EXPECT c IDX 0 EQ 1"), "lacks STRUCT on 14"),
        (format!("{unused}RUN p 1 1 1\nRUN q 1 1 1"), "lacks a second PIPELINE on 19"),
        ("EXPECT b RMSE_BUFFER b TOLERANCE 1".into(), "lacks RMSE_BUFFER on 9"),
        (
            "REPEAT 4000000000\nRUN p 1 1 1\nEND".into(),
            "lacks REPEAT of over 65536 commands in all on 11",
        ),
        (
            "BUFFER c FORMAT R32_SINT\nCOPY b TO c\nRUN p 1 1 1\nEXPECT c IDX 0 EQ 0".into(),
            "lacks EXPECT on a COPY from before a RUN on 12",
        ),
    ] {
        let text = script("int32 DATA 0 END", &commands) + "\n";
        assert_eq!(read(&text), expected);
        let is_kept = ShaderTest::parse_amber(&text).unwrap().to_string() == text;
        assert_eq!(is_kept, expected.starts_with("lacks"));
    }
    assert!(
        read(&script("vec4<double> SIZE 4000000000 FILL 1.0", "")).starts_with("lacks BUFFER over")
    );
}

#[test]
fn a_draw_past_a_limit_is_skipped() {
    for (size, instances, expected) in [
        (1025, 1, "lacks FRAMEBUFFER_SIZE of over 1048576 texels on 3"),
        (1024, 16385, "lacks DRAW_ARRAY of over 16384 vertices on 8"),
    ] {
        let text = format!(
            "SHADER vertex v PASSTHROUGH\nBUFFER xy DATA_TYPE vec2<float> DATA 0 0 END\n\
            PIPELINE graphics p\nATTACH v\nVERTEX_DATA xy LOCATION 0\nFRAMEBUFFER_SIZE 1024 {size}\n\
            END\nRUN p DRAW_ARRAY AS POINT_LIST INSTANCE_COUNT {instances}"
        );
        assert_eq!(read(&text), expected);
    }
}

#[test]
fn what_amber_refuses_is_an_error_with_its_line() {
    for (commands, expected) in [
        ("RNU p 1 1 1", "line 9: `RNU` is no command that Amber or Shakedown has"),
        ("DRAW_GRID", "line 9: `DRAW_GRID` is no command"),
        ("RUN q 1 1 1", "line 9: no pipeline `q` comes before this"),
        ("RUN p 1 1", "line 9: a number of workgroups is missing"),
        ("RUN p 1 1 1 1", "line 9: expected the end of the line"),
        ("\nEXPECT b IDX 2 EQ 1", "line 10: `IDX` counts bytes"),
        ("EXPECT b IDX 0 EQ 1.5", "line 9: expected a whole number, found `1.5`"),
        ("BUFFER c DATA_TYPE float DATA 1e5 END", "line 9: expected a number such as 1.0e5"),
        ("BUFFER c DATA_TYPE vec2<float> DATA 1 END", "line 9: 1 numbers make no whole elements"),
        ("BUFFER c DATA_TYPE float DATA 1\n2", "line 9: this block lacks its `END`"),
        ("BUFFER b FORMAT R8_UINT", "line 9: there is a buffer `b` already"),
        ("DEVICE_FEATURE shaderInt128", "line 9: `shaderInt128` is no feature"),
        ("SHADER compute t GLSL\n\nint BLENDED;\nEND", "line 11: Amber ends a shader at the first"),
        ("SHADER compute t SPIRV-ASM\nOpNop\nOpNope\nEND", "line 11: expected an instruction"),
        ("DEVICE_PROPERTY a\nRNU", "line 10: `RNU` is no command"),
    ] {
        let found = read(&script("int32 DATA 0 END", commands));
        assert!(found.starts_with(expected), "{found}");
    }
}

#[test]
fn a_script_with_no_command_is_an_error() {
    assert_eq!(read("#!amber\n\n# Nothing.\n"), "line 1: this script has no command");
}

#[test]
fn a_script_with_any_word_changed_is_refused_or_prints_as_one_that_reads() {
    for text in [COMPUTE, GRAPHICS] {
        let words: Vec<_> = text.split_inclusive([' ', '\n']).collect();
        for at in 0..words.len() {
            let other = ["0 ", "4294967295 ", "", "é\n"][at % 4];
            let changed = [&words[..at], &[other], &words[at + 1..]].concat().concat();
            let Ok(test) = ShaderTest::parse_amber(&changed) else { continue };
            assert_eq!(ShaderTest::parse_amber(&test.to_string()).err(), None, "{changed}");
        }
    }
}
