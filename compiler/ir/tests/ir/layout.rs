//! The layouts of scalar blocks and of the types that only Vulkan has.

use shakedown_ir::{Field, Layouts};

use crate::shader;

/// The offset of each member, with its stride or 0.
fn placed(packing: &str, members: &[(&str, &str)]) -> Vec<(u32, u32)> {
    let types: Vec<_> = members.iter().map(|it| format!(".m: {}", it.0)).collect();
    let decorations: Vec<_> = members.iter().map(|it| format!("({})", it.1)).collect();
    let shader = shader(&format!(
        "spec ^n: int = id 0 .n 3
         struct #Odd {{ .wide: double, .byte: uint8_t }}
         struct #B {{ {} }}
         global referenced @b: #B block .B {packing} {{ {} }}",
        types.join(", "),
        decorations.join(", ")
    ));
    let layouts = Layouts::new(&shader.types);
    let fields = layouts.members(shader.globals.iter().next().unwrap().1);
    let stride = |field: Field| {
        let of_array = || layouts.stride(field).filter(|_| field.ty.numeric().is_none());
        field.matrix_stride().or_else(of_array).unwrap_or(0)
    };
    fields.into_iter().map(|field| (field.offset, stride(field))).collect()
}

#[test]
fn small_types_references_and_specialised_arrays_follow_each_packing() {
    let members = ["uint8_t", "f16vec3", "[int16_t; ^n]", "ref<@b>", "f16mat2x3", "i8vec2"]
        .map(|it| (it, ""));
    assert_eq!(placed("std140", &members), [(0, 0), (8, 0), (16, 16), (64, 0), (80, 16), (112, 0)]);
    assert_eq!(placed("std430", &members), [(0, 0), (8, 0), (14, 2), (24, 0), (32, 8), (48, 0)]);
    assert_eq!(placed("scalar", &members), [(0, 0), (2, 0), (8, 2), (16, 0), (24, 6), (36, 0)]);
}

#[test]
fn scalar_layout_pads_between_elements_but_not_after_the_last() {
    let members = [
        ("[vec3; 2]", ""),
        ("#Odd", ""),
        ("uint8_t", ""),
        ("[#Odd; 2]", ""),
        ("uint8_t", ""),
        ("mat3x2", "row_major"),
        ("float", ""),
    ];
    assert_eq!(
        placed("scalar", &members),
        [(0, 12), (24, 0), (33, 0), (40, 16), (65, 0), (68, 12), (92, 0)]
    );
}
