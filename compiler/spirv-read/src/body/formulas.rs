//! The extended instructions that their specification defines by a formula.

use shakedown_ir::{Op, Operand};
use smallvec::SmallVec;
use spirv::GlslStd450Op as Glsl;

use super::{Body, Operands};
use crate::Rule;
use crate::binary::Id;
use crate::error::{Read, ensure};
use crate::operations::Domain;

/// A square matrix, as the scalars of each column.
type Columns = SmallVec<[Operands; 4]>;

impl Body<'_> {
    pub(super) fn formula(&mut self, op: Glsl, ids: &[Id]) -> Read<Operand> {
        let is_of_matrix = matches!(op, Glsl::Determinant | Glsl::MatrixInverse);
        let domain = if is_of_matrix { Domain::Algebra } else { Domain::Reals };
        match (op, &self.operands_in(domain, ids)?[..]) {
            (Glsl::Radians | Glsl::Degrees, &[x]) => {
                ensure(self.numeric_of(x)?.kind.bits() <= u32::BITS, Rule::OperandType)?;
                self.times(
                    x,
                    if op == Glsl::Radians { 1_f64.to_radians() } else { 1_f64.to_degrees() },
                )
            }
            (Glsl::FMix, &[x, y, weight]) => {
                let rest = self.minus_from(1.0, weight)?;
                let terms = [self.op(Op::Mul, &[x, rest])?, self.op(Op::Mul, &[y, weight])?];
                self.op(Op::Add, &terms)
            }
            (Glsl::Step, &[edge, x]) => {
                let (zero, one) = (self.real(x, 0.0)?, self.real(x, 1.0)?);
                let is_below = self.op(Op::Less, &[x, edge])?;
                self.op(Op::Select, &[is_below, zero, one])
            }
            (Glsl::SmoothStep, &[low, high, x]) => self.smooth_step(low, high, x),
            (Glsl::Length, &[x]) => self.length(x),
            (Glsl::Distance, &[a, b]) => self.op(Op::Sub, &[a, b]).and_then(|it| self.length(it)),
            (Glsl::Normalize, &[x]) => self.length(x).and_then(|it| self.by_scalar(Op::Div, x, it)),
            (Glsl::Cross, &[a, b]) => self.cross(a, b),
            (Glsl::FaceForward, &[normal, incident, reference]) => {
                self.require_alike(normal, incident)?;
                let cosine = self.dot(reference, incident)?;
                let is_facing = self.is_negative(cosine)?;
                let flipped = self.op(Op::Neg, &[normal])?;
                Ok(self.builder.select(is_facing, normal, flipped))
            }
            (Glsl::Reflect, &[incident, normal]) => {
                let cosine = self.dot(normal, incident)?;
                let twice = self.times(cosine, 2.0)?;
                let change = self.by_scalar(Op::Mul, normal, twice)?;
                self.op(Op::Sub, &[incident, change])
            }
            (Glsl::Refract, &[incident, normal, ratio]) => self.refract(incident, normal, ratio),
            (Glsl::Determinant, &[matrix]) => {
                self.columns(matrix).and_then(|columns| self.determinant(&columns))
            }
            (Glsl::MatrixInverse, &[matrix]) => self.inverse(matrix),
            (Glsl::IMix, _) => Err(Rule::Literal.into()),
            _ => Err(Rule::WordCount.into()),
        }
    }

    fn require_alike(&self, a: Operand, b: Operand) -> Read {
        ensure(self.builder.type_of(a) == self.builder.type_of(b), Rule::OperandType)
    }

    fn times(&mut self, x: Operand, factor: f64) -> Read<Operand> {
        self.real(x, factor).and_then(|factor| self.op(Op::Mul, &[x, factor]))
    }

    fn minus_from(&mut self, whole: f64, x: Operand) -> Read<Operand> {
        self.real(x, whole).and_then(|whole| self.op(Op::Sub, &[whole, x]))
    }

    fn is_negative(&mut self, x: Operand) -> Read<Operand> {
        self.real(x, 0.0).and_then(|zero| self.op(Op::Less, &[x, zero]))
    }

    fn dot(&mut self, a: Operand, b: Operand) -> Read<Operand> {
        self.op(if self.numeric_of(a)?.is_scalar() { Op::Mul } else { Op::Dot }, &[a, b])
    }

    fn length(&mut self, x: Operand) -> Read<Operand> {
        if self.numeric_of(x)?.is_scalar() {
            return self.op(Op::Abs, &[x]);
        }
        self.dot(x, x).and_then(|square| self.op(Op::Sqrt, &[square]))
    }

    fn smooth_step(&mut self, low: Operand, high: Operand, x: Operand) -> Read<Operand> {
        let (zero, one) = (self.real(x, 0.0)?, self.real(x, 1.0)?);
        let fraction = [self.op(Op::Sub, &[x, low])?, self.op(Op::Sub, &[high, low])?];
        let t = self.op(Op::Div, &fraction)?;
        let t = self.op(Op::Clamp, &[t, zero, one])?;
        let twice = self.times(t, 2.0)?;
        let factors = [self.op(Op::Mul, &[t, t])?, self.minus_from(3.0, twice)?];
        let result = self.op(Op::Mul, &factors)?;
        let is_crossed = self.op(Op::GreaterEqual, &[low, high])?;
        self.undefined_if(is_crossed, result)
    }

    fn cross(&mut self, a: Operand, b: Operand) -> Read<Operand> {
        self.require_alike(a, b)?;
        ensure(self.numeric_of(a)?.rows == 3, Rule::OperandType)?;
        let mut term = |first, second| {
            let first = self.builder.swizzle(first, &[1, 2, 0]);
            let second = self.builder.swizzle(second, &[2, 0, 1]);
            self.op(Op::Mul, &[first, second])
        };
        let terms = [term(a, b)?, term(b, a)?];
        self.op(Op::Sub, &terms)
    }

    fn refract(&mut self, incident: Operand, normal: Operand, ratio: Operand) -> Read<Operand> {
        let ratio = self.convert(ratio, self.numeric_of(incident)?.kind)?;
        let cosine = self.dot(normal, incident)?;
        let cosine_squared = self.op(Op::Mul, &[cosine, cosine])?;
        let factors = [self.op(Op::Mul, &[ratio, ratio])?, self.minus_from(1.0, cosine_squared)?];
        let sine_squared = self.op(Op::Mul, &factors)?;
        let k = self.minus_from(1.0, sine_squared)?;
        let terms = [self.op(Op::Mul, &[ratio, cosine])?, self.op(Op::Sqrt, &[k])?];
        let bend = self.op(Op::Add, &terms)?;
        let terms =
            [self.by_scalar(Op::Mul, incident, ratio)?, self.by_scalar(Op::Mul, normal, bend)?];
        let (refracted, zero) = (self.op(Op::Sub, &terms)?, self.real(incident, 0.0)?);
        let is_reflected = self.is_negative(k)?;
        Ok(self.builder.select(is_reflected, zero, refracted))
    }

    fn columns(&mut self, matrix: Operand) -> Read<Columns> {
        let ty = self.numeric_of(matrix)?;
        ensure(ty.is_matrix() && ty.columns == ty.rows, Rule::OperandType)?;
        self.parts(matrix)?.into_iter().map(|column| self.parts(column)).collect()
    }

    /// The signed determinant of what is left without one column and one row.
    fn cofactor(&mut self, matrix: &Columns, column: usize, row: usize) -> Read<Operand> {
        let mut rest = matrix.clone();
        rest.remove(column);
        for column in &mut rest {
            column.remove(row);
        }
        let minor = self.determinant(&rest)?;
        if (column + row).is_multiple_of(2) { Ok(minor) } else { self.op(Op::Neg, &[minor]) }
    }

    fn determinant(&mut self, matrix: &Columns) -> Read<Operand> {
        let mut sum = matrix[0][0];
        for row in (0..matrix.len()).filter(|_| matrix.len() > 1) {
            let cofactor = self.cofactor(matrix, 0, row)?;
            let term = self.op(Op::Mul, &[matrix[0][row], cofactor])?;
            sum = if row == 0 { term } else { self.op(Op::Add, &[sum, term])? };
        }
        Ok(sum)
    }

    fn inverse(&mut self, matrix: Operand) -> Read<Operand> {
        let (ty, columns) = (self.numeric_of(matrix)?, self.columns(matrix)?);
        let mut adjugate = Operands::new();
        for row in 0..columns.len() {
            let cofactors = (0..columns.len()).map(|column| self.cofactor(&columns, column, row));
            let cofactors = cofactors.collect::<Read<Operands>>()?;
            adjugate.push(self.construct(ty.column(), &cofactors)?);
        }
        let (adjugate, determinant) = (self.construct(ty, &adjugate)?, self.determinant(&columns)?);
        let inverse = self.by_scalar(Op::Div, adjugate, determinant)?;
        let zero = self.real(determinant, 0.0)?;
        let is_singular = self.op(Op::Equal, &[determinant, zero])?;
        self.undefined_if(is_singular, inverse)
    }
}
