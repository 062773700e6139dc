//! Formulas that mix widths, in the notation of [`Group`].
//!
//! `wide` and `narrow` convert to a wider and a narrower type of the program, and `own` back to
//! that of the values. `w` is the number of bits of the values, `h` is half of that, and `l` one less.

use super::formulas::Group;
use crate::scalar::named::*;

pub(super) const GROUPS: &[Group] = &[
    Group {
        scalars: &[INT8, UINT8, INT16, UINT16, INT64, UINT64],
        takes_vectors: true,
        formulas: &[
            "&,|,^ x 0,-1,x,a",
            "&,|,^ &,|,^ x a b",
            "&,|,^,+ ~ x x,a",
            "~,neg ~,neg x",
            "<<,>> <<,>> x h,l,1 h,l,1",
            "<<,>> x & y l",
            "|,^,+ << x h >> x,y h",
            "| << x 1 >> x,y l",
            "&,|,^ >> x h,l a",
            "/ x k,7,10,100",
            "% & x 127 k",
            "* x -1,2,4,a",
            "-,+ min,max x y min,max x y",
            "+ & x y >> ^ x y 1",
        ],
    },
    Group {
        scalars: &[INT8, UINT8, INT16, UINT16, INT, UINT],
        takes_vectors: true,
        formulas: &[
            "own wide x",
            "own +,-,*,&,|,^ wide x wide y,a",
            "own >> +,-,* wide x wide y wide w,h,1",
            "own >> + + wide x wide y wide 1 wide 1",
            "own min,max +,- wide x wide y wide a,0,-1",
            "| << wide x wide w wide y",
            "+,-,* wide x wide y",
            "+ * wide x wide y wide z",
            "wide +,-,*,<< x 1,h",
            "wide ~,neg x",
            "<<,>> wide x wide w,l",
        ],
    },
    Group {
        scalars: &[INT16, UINT16, INT, UINT, INT64, UINT64],
        takes_vectors: true,
        formulas: &[
            "own narrow x",
            "own narrow >>,<< x h,l,8",
            "narrow &,|,+,* x a,255,y",
            "narrow clamp x 0 127,255",
            "own +,-,* narrow x narrow y",
            "own >>,<< narrow x narrow 1,7",
            "own min,max narrow x narrow y,a",
            "float narrow >> x 8,h",
        ],
    },
    Group {
        scalars: &[INT8, UINT8, INT16, UINT16, INT, UINT],
        takes_vectors: false,
        formulas: &[
            "<,<=,==,!= wide x wide y,a",
            "<,>=,== +,- wide x wide y wide +,- x y",
            "? < + x y x -1 + x y",
        ],
    },
    Group {
        scalars: &[INT16, UINT16, INT, UINT, INT64, UINT64],
        takes_vectors: false,
        formulas: &[
            "<,<=,==,!= narrow x narrow y,a",
            "==,!= own narrow x x",
            "<,>=,== >> x h 0,a",
            "[] vec2 narrow x narrow y i",
        ],
    },
    Group {
        scalars: &[FLOAT16],
        takes_vectors: true,
        formulas: &[
            "own wide x",
            "own +,-,*,min,max wide x wide y",
            "fma wide x wide y wide z",
            "own abs,neg,floor wide x",
            "wide clamp +,* x y 0 1",
        ],
    },
];
