//! Offsets in blocks, worked out from the rules of OpenGL and of the scalar layout.

use crate::Version;
use crate::ast::{Block, BlockKind, Program, Storage, Variable};
use crate::block_layout::Packing;
use crate::scalar::Scalar;
use crate::types::{Base, Basic, Type};

/// The offsets of the scalars of `ty` when a float comes before it, and that of a float after it.
fn offsets(ty: Type, packing: Packing, is_row_major: bool) -> Vec<u32> {
    let float = Type::from(Scalar::FLOAT);
    let mut program = Program::new(Version::desktop(450), [1; 3], [1; 3]);
    program.types.add_numbered_struct(vec![Type::vector(Scalar::INT, 2), float]);
    program.types.add_numbered_struct(vec![Scalar::DOUBLE.into(), float]);
    let storage = Storage::Member { block: 0, is_row_major: None };
    let members = [float, ty, float]
        .map(|ty| program.add_variable(Variable::new(String::new(), ty, storage)))
        .to_vec();
    let (kind, name) = (BlockKind::Results, String::new());
    program.blocks.push(Block {
        kind,
        name,
        instance: None,
        slot: None,
        packing,
        is_row_major,
        qualifier: "",
        members,
        count: 1,
        align: None,
    });
    program.interface().buffers[0].results[1..].iter().map(|result| result.0).collect()
}

#[test]
fn members_are_placed_by_the_rules() {
    let matrix = |columns, rows| Type::from(Basic { scalar: Scalar::FLOAT, columns, rows });
    let cases: [(Type, bool, &[u32], &[u32]); 7] = [
        (Type::vector(Scalar::FLOAT, 3), false, &[16, 20, 24, 28], &[16, 20, 24, 28]),
        (Type::vector(Scalar::DOUBLE, 3), false, &[32, 40, 48, 56], &[32, 40, 48, 56]),
        (Type::BOOL.array(2), false, &[16, 32, 48], &[4, 8, 12]),
        (Type::INT.array(1).array(2), false, &[16, 32, 48], &[4, 8, 12]),
        (matrix(2, 2), false, &[16, 20, 32, 36, 48], &[8, 12, 16, 20, 24]),
        (matrix(2, 3), true, &[16, 32, 48, 20, 36, 52, 64], &[8, 16, 24, 12, 20, 28, 32]),
        (Type::new(Base::Struct(0)), false, &[16, 20, 24, 32], &[8, 12, 16, 24]),
    ];
    for (ty, is_row_major, std140, std430) in cases {
        assert_eq!(offsets(ty, Packing::Std140, is_row_major), std140, "{ty:?} in std140");
        assert_eq!(offsets(ty, Packing::Std430, is_row_major), std430, "{ty:?} in std430");
    }
}

#[test]
fn the_scalar_layout_aligns_only_to_components() {
    let halves = Basic { scalar: Scalar::FLOAT16, columns: 2, rows: 3 };
    let cases: [(Type, bool, &[u32]); 5] = [
        (Type::vector(Scalar::UINT8, 3).array(2), false, &[4, 5, 6, 7, 8, 9, 12]),
        (Type::vector(Scalar::INT64, 2), false, &[8, 16, 24]),
        (halves.into(), false, &[4, 6, 8, 10, 12, 14, 16]),
        (halves.into(), true, &[4, 8, 12, 6, 10, 14, 16]),
        // The elements are 16 bytes apart, but nothing pads the last.
        (Type::new(Base::Struct(1)).array(2), false, &[8, 16, 24, 32, 36]),
    ];
    for (ty, is_row_major, expected) in cases {
        assert_eq!(offsets(ty, Packing::Scalar, is_row_major), expected, "{ty:?}");
    }
}
