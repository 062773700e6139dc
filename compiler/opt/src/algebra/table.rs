//! The algebraic rules. The first that fits an instruction wins.
//!
//! Each rule makes its pattern smaller or brings it to the one form that other rules look for, so
//! rewriting ends. `choose c, x, false` is not `and c, x`, which would let poison in `x` through.

use shakedown_ir::Scalar::{self, Bool, Float, Int, Uint};
use shakedown_ir::scalars::{BOOL, FLOAT, INT, UINT};

use super::rule::{Domain, Rule};

const fn exact(kinds: &'static [Scalar]) -> Domain {
    Domain { exact: kinds, loose: &[] }
}

/// The domain of all the scalar types that match a pattern, whatever widths there are.
macro_rules! every {
    ($pattern:pat) => {{
        const MATCHING: ([Scalar; Scalar::ALL.len()], usize) = {
            let (mut found, mut count, mut index) = (Scalar::ALL, 0, 0);
            while index < found.len() {
                if matches!(found[index], $pattern) {
                    found[count] = found[index];
                    count += 1;
                }
                index += 1;
            }
            (found, count)
        };
        exact(MATCHING.0.split_at(MATCHING.1).0)
    }};
}

const ALL: Domain = exact(&Scalar::ALL);
const BOOLS: Domain = exact(&[BOOL]);
const UNSIGNED: Domain = every!(Uint(_));
const INTEGERS: Domain = every!(Int(_) | Uint(_));
const DISCRETE: Domain = every!(Bool | Int(_) | Uint(_));
const REALS: Domain = every!(Float(_));
const SIGNED: Domain = every!(Int(_) | Float(_));
const NUMBERS: Domain = every!(Int(_) | Uint(_) | Float(_));
/// Reals, up to rounding, the sign of a zero, infinities and NaNs.
const LOOSE: Domain = Domain { exact: &[], loose: REALS.exact };
/// Integers, and `LOOSE`.
const RING: Domain = Domain { exact: INTEGERS.exact, ..LOOSE };

// For the rules that hold only at 32 bits.
const INTS: Domain = exact(&[INT]);
const UINTS: Domain = exact(&[UINT]);
const WORDS: Domain = exact(&[INT, UINT]);
const FLOATS: Domain = exact(&[FLOAT]);
const EXACT_IN_DOUBLE: Domain = exact(&[BOOL, INT, UINT]);

macro_rules! table {
    ($($name:literal $domain:ident: $pattern:tt => $replacement:tt $(, if $guard:tt)*;)*) => {
        /// The rules of the pass `algebra`.
        pub static RULES: &[Rule] =
            &[$(crate::rule!($name $domain: $pattern => $replacement $(, if $guard)*)),*];
        pub(crate) const NAMES: &[&str] = &[$($name),*];
    };
}

table! {
    "neg-neg" NUMBERS: (Neg (Neg X)) => X;
    "neg-sub" RING: (Neg (Sub X Y)) => (Sub Y X);
    "neg-add-constant" RING: (Neg (Add X A)) => (Sub (Neg A) X);
    "neg-mul-constant" NUMBERS: (Neg (Mul X A)) => (Mul X (Neg A));
    "neg-constant-div" REALS: (Neg (Div A X)) => (Div (Neg A) X);
    "neg-complement" INTEGERS: (Neg (BitNot X)) => (Add X 1);

    "add-zero" RING: (Add X 0) => X;
    "add-neg" NUMBERS: (Add X (Neg Y)) => (Sub X Y);
    "add-subtrahend" RING: (Add (Sub X Y) Y) => X;
    "add-constants" RING: (Add (Add X A) B) => (Add X (Add A B));
    "add-constant-sub" RING: (Add (Sub A X) B) => (Sub (Add A B) X);
    "add-complement" INTEGERS: (Add (BitNot X) A) => (Sub (Sub A 1) X);
    "add-multiple" INTEGERS: (Add (Mul X A) X) => (Mul X (Add A 1));
    "add-products" INTEGERS: (Add (Mul X Y) (Mul X Z)) => (Mul X (Add Y Z));

    "sub-self" RING: (Sub X X) => 0;
    "sub-constant" NUMBERS: (Sub X A) => (Add X (Neg A));
    "zero-sub" RING: (Sub 0 X) => (Neg X);
    "sub-neg" NUMBERS: (Sub X (Neg Y)) => (Add X Y);
    "sub-addend" RING: (Sub (Add X Y) Y) => X;
    "sub-own-sum" RING: (Sub X (Add X Y)) => (Neg Y);
    "sub-own-difference" RING: (Sub X (Sub X Y)) => Y;
    "sub-minuend" RING: (Sub (Sub X Y) X) => (Neg Y);
    "constant-sub-add" RING: (Sub A (Add X B)) => (Sub (Sub A B) X);
    "constant-sub-sub" RING: (Sub A (Sub B X)) => (Add X (Sub A B));
    "sub-products" INTEGERS: (Sub (Mul X Y) (Mul X Z)) => (Mul X (Sub Y Z));

    "mul-zero" RING: (Mul X 0) => 0;
    "mul-one" NUMBERS: (Mul X 1) => X;
    "mul-minus-one" NUMBERS: (Mul X ONES) => (Neg X);
    "mul-negs" NUMBERS: (Mul (Neg X) (Neg Y)) => (Mul X Y);
    "mul-neg-constant" NUMBERS: (Mul (Neg X) A) => (Mul X (Neg A));
    "mul-constants" RING: (Mul (Mul X A) B) => (Mul X (Mul A B)), if (NotEqual (Mul A B) 0);
    "mul-constant-div" LOOSE: (Mul (Div A X) B) => (Div (Mul A B) X), if (NotEqual (Mul A B) 0);
    "mul-divisor" LOOSE: (Mul (Div X Y) Y) => X;
    "mul-shl" INTEGERS: (Mul (ShiftLeft X A) B) => (Mul X (ShiftLeft B A));
    "mul-add-constant" INTEGERS: (Mul (Add X A) B) => (Add (Mul X B) (Mul A B));
    "fma-zero" LOOSE: (Fma X 0 Y) => Y;
    "fma-one" REALS: (Fma X 1 Y) => (Add X Y);
    "fma-add-zero" LOOSE: (Fma X Y 0) => (Mul X Y);
    "dot-zero" LOOSE: (Dot X 0) => 0;

    "div-one" NUMBERS: (Div X 1) => X;
    "div-minus-one" SIGNED: (Div X ONES) => (Neg X);
    "zero-div" RING: (Div 0 X) => 0;
    "div-self" RING: (Div X X) => 1;
    "div-negs" REALS: (Div (Neg X) (Neg Y)) => (Div X Y);
    "div-factor" LOOSE: (Div (Mul X Y) Y) => X;
    "div-constant" LOOSE: (Div X A) => (Mul X (Div 1 A)), if (NotEqual (Div 1 A) 0);
    "div-power-of-two" UINTS: (Div X A) => (ShiftRight X (FindLsb A)), if (Equal (BitCount A) 1);
    "rem-power-of-two" WORDS: (Rem X A) => (BitAnd X (Sub A 1)), if (Equal (BitCount A) 1);
    "rem-self" INTEGERS: (Rem X X) => 0;
    "rem-rem" INTEGERS: (Rem (Rem X A) B) => (Rem X A), if (LessEqual A B);

    "complement-twice" INTEGERS: (BitNot (BitNot X)) => X;
    "complement-neg" INTEGERS: (BitNot (Neg X)) => (Add X ONES);
    "reverse-twice" WORDS: (BitReverse (BitReverse X)) => X;
    "bit-and-zero" INTEGERS: (BitAnd X 0) => 0;
    "bit-and-ones" INTEGERS: (BitAnd X ONES) => X;
    "bit-and-self" INTEGERS: (BitAnd X X) => X;
    "bit-and-complement" INTEGERS: (BitAnd X (BitNot X)) => 0;
    "bit-and-constants" INTEGERS: (BitAnd (BitAnd X A) B) => (BitAnd X (BitAnd A B));
    "bit-and-again" INTEGERS: (BitAnd (BitAnd X Y) Y) => (BitAnd X Y);
    "bit-and-absorb" INTEGERS: (BitAnd X (BitOr X Y)) => X;
    "bit-and-complements" INTEGERS: (BitAnd (BitNot X) (BitNot Y)) => (BitNot (BitOr X Y));
    "mask-set-bits" INTEGERS: (BitAnd (BitOr X A) B) => B, if (Equal (BitAnd A B) B);
    "mask-other-bits" INTEGERS: (BitAnd (BitOr X A) B) => (BitAnd X B), if (Equal (BitAnd A B) 0);
    "mask-shr" UNSIGNED: (BitAnd (ShiftRight X A) B) => (ShiftRight X A),
        if (Equal (BitAnd (ShiftRight ONES A) (BitNot B)) 0);
    "bit-or-zero" INTEGERS: (BitOr X 0) => X;
    "bit-or-ones" INTEGERS: (BitOr X ONES) => ONES;
    "bit-or-self" INTEGERS: (BitOr X X) => X;
    "bit-or-complement" INTEGERS: (BitOr X (BitNot X)) => ONES;
    "bit-or-constants" INTEGERS: (BitOr (BitOr X A) B) => (BitOr X (BitOr A B));
    "bit-or-again" INTEGERS: (BitOr (BitOr X Y) Y) => (BitOr X Y);
    "bit-or-absorb" INTEGERS: (BitOr X (BitAnd X Y)) => X;
    "bit-or-complements" INTEGERS: (BitOr (BitNot X) (BitNot Y)) => (BitNot (BitAnd X Y));
    "bit-or-masks" INTEGERS: (BitOr (BitAnd X Y) (BitAnd X Z)) => (BitAnd X (BitOr Y Z));
    "bit-xor-zero" INTEGERS: (BitXor X 0) => X;
    "bit-xor-ones" INTEGERS: (BitXor X ONES) => (BitNot X);
    "bit-xor-self" INTEGERS: (BitXor X X) => 0;
    "bit-xor-constants" INTEGERS: (BitXor (BitXor X A) B) => (BitXor X (BitXor A B));
    "bit-xor-again" INTEGERS: (BitXor (BitXor X Y) Y) => X;
    "bit-xor-complement" INTEGERS: (BitXor (BitNot X) A) => (BitXor X (BitNot A));

    "shl-zero" INTEGERS: (ShiftLeft X 0) => X;
    "zero-shl" INTEGERS: (ShiftLeft 0 X) => 0;
    "shl-shl" WORDS: (ShiftLeft (ShiftLeft X A) B) => (ShiftLeft X (Add A B)),
        if (Less (Add A B) 32);
    "shl-mul" INTEGERS: (ShiftLeft (Mul X A) B) => (Mul X (ShiftLeft A B));
    "shl-shr" INTEGERS: (ShiftLeft (ShiftRight X A) A) => (BitAnd X (ShiftLeft ONES A));
    "shr-zero" INTEGERS: (ShiftRight X 0) => X;
    "zero-shr" INTEGERS: (ShiftRight 0 X) => 0;
    "shr-shr" WORDS: (ShiftRight (ShiftRight X A) B) => (ShiftRight X (Add A B)),
        if (Less (Add A B) 32);
    "shr-shl" UNSIGNED: (ShiftRight (ShiftLeft X A) A) => (BitAnd X (ShiftRight ONES A));

    "gt-to-lt" NUMBERS: (Greater X Y) => (Less Y X);
    "ge-to-le" NUMBERS: (GreaterEqual X Y) => (LessEqual Y X);
    "lt-self" NUMBERS: (Less X X) => 0;
    "le-self" INTEGERS: (LessEqual X X) => 1;
    "lt-zero" UNSIGNED: (Less X 0) => 0;
    "zero-le" UNSIGNED: (LessEqual 0 X) => 1;
    "lt-negs" REALS: (Less (Neg X) (Neg Y)) => (Less Y X);
    "lt-mask" UNSIGNED: (Less (BitAnd X A) B) => 1, if (Less A B);
    "eq-self" DISCRETE: (Equal X X) => 1;
    "eq-true" BOOLS: (Equal X 1) => X;
    "eq-false" BOOLS: (Equal X 0) => (LogicalNot X);
    "eq-add-constant" INTEGERS: (Equal (Add X A) B) => (Equal X (Sub B A));
    "eq-difference" INTEGERS: (Equal (Sub X Y) 0) => (Equal X Y);
    "eq-select" BOOLS: (Equal (Select X A B) C) => (Select X (Equal A C) (Equal B C));
    "ne-self" DISCRETE: (NotEqual X X) => 0;
    "ne-true" BOOLS: (NotEqual X 1) => (LogicalNot X);
    "ne-false" BOOLS: (NotEqual X 0) => X;
    "ne-add-constant" INTEGERS: (NotEqual (Add X A) B) => (NotEqual X (Sub B A));
    "ne-difference" INTEGERS: (NotEqual (Sub X Y) 0) => (NotEqual X Y);
    "ne-select" BOOLS: (NotEqual (Select X A B) C) => (Select X (NotEqual A C) (NotEqual B C));

    "not-not" BOOLS: (LogicalNot (LogicalNot X)) => X;
    "not-eq" ALL: (LogicalNot (Equal X Y)) => (NotEqual X Y);
    "not-ne" ALL: (LogicalNot (NotEqual X Y)) => (Equal X Y);
    "not-lt" RING: (LogicalNot (Less X Y)) => (LessEqual Y X);
    "not-le" RING: (LogicalNot (LessEqual X Y)) => (Less Y X);
    "xor-to-ne" BOOLS: (LogicalXor X Y) => (NotEqual X Y);
    "and-true" BOOLS: (LogicalAnd X 1) => X;
    "and-false" BOOLS: (LogicalAnd X 0) => 0;
    "and-self" BOOLS: (LogicalAnd X X) => X;
    "or-true" BOOLS: (LogicalOr X 1) => 1;
    "or-false" BOOLS: (LogicalOr X 0) => X;
    "or-self" BOOLS: (LogicalOr X X) => X;

    "select-true-false" BOOLS: (Select X 1 0) => X;
    "select-false-true" BOOLS: (Select X 0 1) => (LogicalNot X);
    "select-not" BOOLS: (Select (LogicalNot X) Y Z) => (Select X Z Y);
    "select-own-then" BOOLS: (Select X X Y) => (Select X 1 Y);
    "select-own-else" BOOLS: (Select X Y X) => (Select X Y 0);
    "select-nested-then" BOOLS: (Select X (Select X Y Z) W) => (Select X Y W);
    "select-nested-else" BOOLS: (Select X Y (Select X Z W)) => (Select X Y W);
    "select-eq" DISCRETE: (Select (Equal X Y) X Y) => Y;
    "select-ne" DISCRETE: (Select (NotEqual X Y) X Y) => X;
    "select-lt-min" RING: (Select (Less X Y) X Y) => (Min X Y);
    "select-lt-max" RING: (Select (Less X Y) Y X) => (Max X Y);
    "select-le-min" RING: (Select (LessEqual X Y) X Y) => (Min X Y);
    "select-le-max" RING: (Select (LessEqual X Y) Y X) => (Max X Y);

    "min-self" NUMBERS: (Min X X) => X;
    "min-constants" RING: (Min (Min X A) B) => (Min X (Min A B));
    "min-again" RING: (Min (Min X Y) Y) => (Min X Y);
    "min-absorb" RING: (Min X (Max X Y)) => X;
    "min-max-to-clamp" RING: (Min (Max X A) B) => (Clamp X A B), if (LessEqual A B);
    "max-self" NUMBERS: (Max X X) => X;
    "max-constants" RING: (Max (Max X A) B) => (Max X (Max A B));
    "max-again" RING: (Max (Max X Y) Y) => (Max X Y);
    "max-absorb" RING: (Max X (Min X Y)) => X;
    "max-min-to-clamp" RING: (Max (Min X B) A) => (Clamp X A B), if (LessEqual A B);
    "clamp-again" NUMBERS: (Clamp (Clamp X Y Z) Y Z) => (Clamp X Y Z);
    "abs-abs" SIGNED: (Abs (Abs X)) => (Abs X);
    "abs-neg" SIGNED: (Abs (Neg X)) => (Abs X);
    "sign-sign" SIGNED: (Sign (Sign X)) => (Sign X);
    "floor-floor" REALS: (Floor (Floor X)) => (Floor X);
    "floor-integer" INTEGERS: (Floor (ToFloat X)) => (ToFloat X);
    "pow-one" LOOSE: (Pow X 1) => X;
    "pow-two" LOOSE: (Pow X 2) => (Mul X X);
    "transpose-twice" REALS: (Transpose (Transpose X)) => X;

    "int-via-uint" INTS: (ToInt (ToUint X)) => X;
    "uint-via-int" UINTS: (ToUint (ToInt X)) => X;
    "float-via-double" FLOATS: (ToFloat (ToDouble X)) => X;
    "integer-via-double" EXACT_IN_DOUBLE: (ToFloat (ToDouble X)) => (ToFloat X);
    "bool-via-int" BOOLS: (ToBool (ToInt X)) => X;
    "bool-via-uint" BOOLS: (ToBool (ToUint X)) => X;
    "bool-via-float" BOOLS: (ToBool (ToFloat X)) => X;
    "bool-to-uint-via-int" BOOLS: (ToUint (ToInt X)) => (ToUint X);
    "bool-to-float-via-int" BOOLS: (ToFloat (ToInt X)) => (ToFloat X);
    "int-of-trunc" REALS: (ToInt (Trunc X)) => (ToInt X);
    "float-via-int-bits" FLOATS: (BitcastToFloat (BitcastToInt X)) => X;
    "float-via-uint-bits" FLOATS: (BitcastToFloat (BitcastToUint X)) => X;
    "int-via-float-bits" INTS: (BitcastToInt (BitcastToFloat X)) => X;
    "uint-via-float-bits" UINTS: (BitcastToUint (BitcastToFloat X)) => X;
}
