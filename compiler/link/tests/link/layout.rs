//! Block layouts, against values worked out from the standard layout rules of OpenGL.

use shakedown_link::{Block, BlockMember};

use crate::{link_declarations, message};

const STRUCTS: &str = "
    struct #Small { .f: float }
    struct #Mixed { .v: vec2, .m: mat3x2, .n: int }";

/// Declares a block without an instance name, whose members are `type` or `type (decorations)`
/// and are called `a`, `b` and so on.
fn declare(storage: &str, packing: &str, members: &[&str]) -> String {
    let (types, decorations): (Vec<_>, Vec<_>) = (members.iter().zip('a'..))
        .map(|(member, name)| {
            let (ty, decorations) = member.split_once(" (").unwrap_or((member, ")"));
            (format!(".{name}: {ty}"), format!("({decorations}"))
        })
        .unzip();
    let (types, decorations) = (types.join(", "), decorations.join(", "));
    format!(
        "{STRUCTS}\n struct #B {{ {types} }}
         global {storage} @: #B block .B {packing} {{ {decorations} }}"
    )
}

/// `name@offset`, then `+stride` for an array, and `|stride` or `-stride` for a column-major or a
/// row-major matrix; the size comes last.
fn summary(block: &Block) -> String {
    let describe = |member: &BlockMember| {
        let array = member.array.map(|array| format!("+{}", array.stride));
        let mark = if member.row_major { '-' } else { '|' };
        let matrix = member.matrix_stride.map(|stride| format!("{mark}{stride}"));
        let (array, matrix) = (array.unwrap_or_default(), matrix.unwrap_or_default());
        format!("{}@{}{array}{matrix} ", member.name, member.offset)
    };
    format!("{}= {}", block.members.iter().map(describe).collect::<String>(), block.size)
}

fn storage_block(packing: &str, members: &[&str]) -> Block {
    let program = link_declarations(&declare("buffer_block", packing, members)).unwrap();
    program.reflection.storage_blocks[0].clone()
}

/// Members, their layout under std140, and their layout under std430 if it differs.
const CASES: &[(&[&str], &str, &str)] = &[
    (&["bool", "vec2", "vec3", "float", "int"], "a@0 b@8 c@16 d@28 e@32 = 48", ""),
    (&["float", "double", "dvec2", "dvec3", "float"], "a@0 b@8 c@16 d@32 e@56 = 64", ""),
    (&["int", "[float; 3]", "int"], "a@0 b[0]@16+16 c@64 = 80", "a@0 b[0]@4+4 c@16 = 32"),
    (&["[vec3; 2]", "int"], "a[0]@0+16 b@32 = 48", ""),
    (&["int", "[dvec3; 2]"], "a@0 b[0]@32+32 = 96", ""),
    (&["int", "mat3x2", "int"], "a@0 b@16|16 c@64 = 80", "a@0 b@8|8 c@32 = 48"),
    (&["int", "mat3x2 (row_major)", "int (row_major)"], "a@0 b@16-16 c@48 = 64", ""),
    (&["[mat2x4; 2] (row_major)"], "a[0]@0+64-16 = 128", "a[0]@0+32-8 = 64"),
    (&["int", "dmat2x3", "dmat2x3 (row_major)"], "a@0 b@32|32 c@96-16 = 144", ""),
    (&["int", "#Small", "int"], "a@0 b.f@16 c@32 = 48", "a@0 b.f@4 c@8 = 16"),
    (&["#Mixed", "int"], "a.v@0 a.m@16|16 a.n@64 b@80 = 96", "a.v@0 a.m@8|8 a.n@32 b@40 = 48"),
    (&["#Mixed (row_major)", "int"], "a.v@0 a.m@16-16 a.n@48 b@64 = 80", ""),
    (&["[[vec2; 3]; 2]", "int"], "a[0][0]@0+16 b@96 = 112", "a[0][0]@0+8 b@48 = 64"),
    (&["int", "[vec2]"], "a@0 b[0]@16+16 = 32", "a@0 b[0]@8+8 = 16"),
    (&["int (offset 20)", "vec2", "int (align 64)"], "a@20 b@24 c@64 = 80", ""),
    (&["vec2 (offset 40, align 32)", "vec4 (align 2)"], "a@64 b@80 = 96", ""),
    (&["int", "[int; 2] (align 32)"], "a@0 b[0]@32+16 = 64", "a@0 b[0]@32+4 = 48"),
];

#[test]
fn members_lie_where_the_rules_put_them() {
    for &(members, std140, std430) in CASES {
        assert_eq!(summary(&storage_block("std140", members)), std140, "std140 {members:?}");
        let std430 = if std430.is_empty() { std140 } else { std430 };
        for packing in ["std430", "shared", "packed"] {
            assert_eq!(summary(&storage_block(packing, members)), std430, "{packing} {members:?}");
        }
    }
}

#[test]
fn shared_and_packed_uniform_blocks_follow_std140() {
    for packing in ["shared", "packed"] {
        let program = link_declarations(&declare("uniform_block", packing, &["[float; 2]"]));
        assert_eq!(summary(&program.unwrap().reflection.uniform_blocks[0]), "a[0]@0+16 = 32");
    }
}

#[test]
fn offsets_are_recorded_and_survive_a_second_link() {
    for &(members, ..) in CASES {
        let first = link_declarations(&declare("buffer_block", "std430", members)).unwrap();
        let (_, global) = first.stages[0].globals.iter().next().unwrap();
        let recorded = global.block.as_ref().unwrap().members.last().unwrap().offset;
        let name = char::from(b'a' + members.len() as u8 - 1);
        let listed = &first.reflection.storage_blocks[0].members;
        assert_eq!(
            recorded,
            listed.iter().find(|it| it.name.starts_with(name)).map(|it| it.offset)
        );
        assert_eq!(shakedown_link::link(&[&first.stages[0]]).unwrap().reflection, first.reflection);
    }
}

#[test]
fn only_a_uniform_block_lists_every_outer_element() {
    let members = ["[#Small; 2]", "[[int; 2]; 2]"];
    let program = link_declarations(&declare("uniform_block", "std140", &members)).unwrap();
    assert_eq!(
        summary(&program.reflection.uniform_blocks[0]),
        "a[0].f@0 a[1].f@16 b[0][0]@32+16 b[1][0]@64+16 = 96"
    );
    let block = storage_block("std430", &members);
    assert_eq!(summary(&block), "a[0].f@0 b[0][0]@8+4 = 32");
    let outer = block.members[1].top_level_array.unwrap();
    assert_eq!((outer.length, outer.stride), (Some(2), 8));
}

#[test]
fn blocks_get_bindings() {
    let program = link_declarations(
        "struct #B { .x: int }
         global uniform_block @pair: [#B; 2] block .Pair std140 { () }
         global uniform_block @fixed: #B (binding 1) block .Fixed std140 { () }
         global uniform_block @lone: #B block .Lone std140 { () }
         global buffer_block @grid: [[#B; 2]; 2] (binding 3) block .Grid std430 { () }
         global buffer_block @unbound: [#B; 2] block .Unbound std430 { () }",
    );
    let reflection = program.unwrap().reflection;
    let blocks = reflection.uniform_blocks.iter().chain(&reflection.storage_blocks);
    let bindings: Vec<_> = blocks.map(|it| (&*it.members[0].name, &*it.bindings)).collect();
    let expected: [(&str, &[u32]); 5] = [
        ("Pair.x", &[2, 3]),
        ("Fixed.x", &[1]),
        ("Lone.x", &[0]),
        ("Grid.x", &[3, 4, 5, 6]),
        ("Unbound.x", &[0, 0]),
    ];
    assert_eq!(bindings, expected);
}

#[test]
fn a_block_that_cannot_be_laid_out_is_an_error() {
    let too_large = "block `B` is larger than the limit of 1048576 bytes";
    let cases: [(&[&str], &str); 5] = [
        (&["vec3 (offset 8)"], "the offset of `a` must be a multiple of 16"),
        (&["[int; 2]", "int (offset 20)"], "`b` overlaps `a`: each needs bytes of its own"),
        (&["[vec4; 65537]"], too_large),
        (&["[[dmat4x4; 4000000000]; 4000000000]", "int"], too_large),
        (&["int (offset 4294967292)", "vec4"], too_large),
    ];
    for (members, expected) in cases {
        let result = link_declarations(&declare("uniform_block", "std140", members));
        assert_eq!(message(result), expected);
    }
    for declaration in ["[#B; 4000000000]", "[#B; 2] (binding 95)"] {
        let result = link_declarations(&format!(
            "struct #B {{ .x: int }}\n global uniform_block @b: {declaration} block .B std140 {{ () }}"
        ));
        assert_eq!(message(result), "block `B` does not fit in the 96 bindings of its kind");
    }
}
