//! The table of formulas that algebraic rules look for.

use crate::scalar::Scalar;
use crate::scalar::named::*;

/// Formulas in prefix notation. Commas separate the alternatives for one word.
///
/// `x`, `y` and `z` are values, `a` and `b` any constants, `k` and `m` constants from 1 to 8, and
/// `i` an index below 2. A number has the values' type, unless it ends in `i` or `u`. `vec2`,
/// `mat2` and the names of scalars are constructors.
pub(super) struct Group {
    pub(super) scalars: &'static [Scalar],
    /// Whether the values may be vectors.
    pub(super) takes_vectors: bool,
    pub(super) formulas: &'static [&'static str],
}

const NUMBERS: &[Scalar] =
    &[INT, UINT, FLOAT, DOUBLE, INT8, UINT8, INT16, UINT16, INT64, UINT64, FLOAT16];

pub(super) const GROUPS: &[Group] = &[
    Group {
        scalars: NUMBERS,
        takes_vectors: true,
        formulas: &[
            "+,-,*,/ x 1,-1,x,k",
            "+,-,* x 0",
            "-,/ 0 x",
            "neg +,-,*,/ x y,k",
            "neg / k x",
            "+,-,*,/ neg x k",
            "+,-,*,/ neg x neg y",
            "+,- +,- x y x,y",
            "- x +,- x y",
            "+,-,* +,-,* x a b",
            "+,- - a x b",
            "- a +,- x,b x,b",
            "*,/ *,/ x y y",
            "* / k x m",
            "+,- * x y * x z",
            "+ * x a x",
            "min,max min,max x y x,y",
            "min,max min,max x a b",
            "min,max x x",
            "clamp clamp x 0 k 0 k,m",
        ],
    },
    Group {
        scalars: &[INT, UINT],
        takes_vectors: true,
        formulas: &[
            "&,|,^ x 0,-1,x",
            "&,|,^ &,|,^ x y x,y",
            "&,|,^ &,|,^ x k m",
            "& | x k k,m",
            "&,|,^,+ ~ x x,a",
            "&,| x ~ x",
            "&,| ~ x ~ y",
            "<< >> x k k",
            ">> << uint x 4u 4u,3u",
            "~,neg ~,neg x",
            "| & x y & x z",
            "<<,>> x 0",
            "<<,>> 0 & x 31",
            "<<,>>,* <<,>>,* x k k,m",
            "& >> x 24 255,127",
            "% % & x 255 k m",
            "% x x,y",
            "bitfieldReverse bitfieldReverse x",
            "int,uint int,uint x",
            "floor float & x 255",
        ],
    },
    Group {
        scalars: &[INT, FLOAT, DOUBLE, INT8, INT16, INT64, FLOAT16],
        takes_vectors: true,
        formulas: &["abs,sign abs,sign,neg x"],
    },
    Group {
        scalars: &[FLOAT, DOUBLE, FLOAT16],
        takes_vectors: true,
        formulas: &["fma x y,0,1 z,0", "/ neg x neg y", "* / x y y", "floor,int floor,trunc x"],
    },
    Group {
        scalars: &[FLOAT],
        takes_vectors: true,
        formulas: &[
            "pow x 1,2",
            "float double x",
            "float double + x y",
            "float double int x",
            "intBitsToFloat floatBitsToInt x",
            "uintBitsToFloat floatBitsToUint x",
            "floatBitsToUint uintBitsToFloat | uint x 1073741824u",
            "floatBitsToInt intBitsToFloat | int x 1073741824i",
        ],
    },
    Group {
        scalars: NUMBERS,
        takes_vectors: false,
        formulas: &[
            "<,<=,==,!= x x",
            "<,<=,>,>= x 0",
            "! <,<=,==,!= x y",
            "<,<= neg x neg y",
            "==,!= + x a b",
            "==,!= - x y 0",
            "< & uint x 7u 8u,4u",
            "? <,<=,==,!= x y x y",
            "? <,<=,==,!= x y y x",
            "mix x y <,<=,>,>=,==,!= x,y x,y",
            "[] vec2 x x,y i",
        ],
    },
    Group {
        scalars: &[FLOAT, DOUBLE, FLOAT16],
        takes_vectors: false,
        formulas: &[
            "dot vec2 x y vec2 0 0,1",
            "==,!= mat2 x y 1 1,2 mat2 y x 1 1",
            "==,!= mat2 x y x y mat2 y z y z",
            "== mat2 x x x x mat2 a y a y",
            "transpose transpose mat2 x y z a",
        ],
    },
    Group {
        scalars: &[BOOL],
        takes_vectors: false,
        formulas: &[
            "==,!=,^^,&&,|| x 0,1,x",
            "! ! x",
            "mix 0,1,x 0,1,x x",
            "mix x,y x,y x",
            "mix y z ! x",
            "mix 1 mix y z x x",
            "mix mix y z x 0 x",
            "==,!= mix 1i 2i x 1i,3i",
            "bool,uint,float int,uint,float x",
        ],
    },
];
