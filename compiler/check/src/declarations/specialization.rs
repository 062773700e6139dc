//! Specialisation constants, and the defaults that the options give them.

use rustc_hash::FxHashMap;
use shakedown_syntax::tree::Ident;
use shakedown_syntax::{Diagnostic, Span};
use shakedown_typed_tree::{Basic, ExprId, Literal, Modifiers, Scalar, Variable};

use crate::checker::{Checked, Checker};

/// Where each `constant_id` is declared.
#[derive(Default)]
pub(crate) struct Specialization(FxHashMap<u32, Span>);

/// Reads a decimal or hexadecimal integer, with any sign and any suffix of GLSL.
fn parse_integer(text: &str) -> Option<i128> {
    let text = text.trim_end_matches(['u', 'U', 'l', 'L', 's', 'S']);
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let magnitude = match digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => digits.parse(),
    };
    Some(sign * i128::from(magnitude.ok()?))
}

/// A literal that converts to the `scalar` which `text` spells, if it spells one.
fn parse_value(text: &str, scalar: Scalar) -> Option<Literal> {
    let real = || text.trim_end_matches(['f', 'F', 'h', 'H', 'l', 'L']);
    Some(match scalar {
        Scalar::BOOL => Literal::Bool(match text {
            "true" | "1" => true,
            "false" | "0" => false,
            _ => return None,
        }),
        Scalar::INT8 => Literal::Int(i8::try_from(parse_integer(text)?).ok()?.into()),
        Scalar::UINT8 => Literal::Uint(u8::try_from(parse_integer(text)?).ok()?.into()),
        Scalar::INT16 => Literal::Int16(parse_integer(text)?.try_into().ok()?),
        Scalar::UINT16 => Literal::Uint16(parse_integer(text)?.try_into().ok()?),
        Scalar::INT => Literal::Int(parse_integer(text)?.try_into().ok()?),
        Scalar::UINT => Literal::Uint(parse_integer(text)?.try_into().ok()?),
        Scalar::INT64 => Literal::Int64(parse_integer(text)?.try_into().ok()?),
        Scalar::UINT64 => Literal::Uint64(parse_integer(text)?.try_into().ok()?),
        Scalar::FLOAT16 => {
            const OVERFLOW: f64 = 65520.0;
            Literal::Float16(real().parse().ok().filter(|it: &f64| it.abs() < OVERFLOW)?)
        }
        Scalar::FLOAT => Literal::Float(real().parse().ok().filter(|it: &f32| it.is_finite())?),
        Scalar::DOUBLE => Literal::Double(real().parse().ok().filter(|it: &f64| it.is_finite())?),
    })
}

impl Checker<'_> {
    /// Completes a constant that has a `constant_id`, or whose initialiser depends on one.
    pub(super) fn specialize(&mut self, constant: &mut Variable) -> Checked<()> {
        let Variable { span, ty, initializer: Some(value), .. } = *constant else { return Ok(()) };
        let is_derived = self.unit[value].is_specialized;
        let id = constant.qualifiers.layout.constant_id;
        constant.qualifiers.modifiers.set(Modifiers::SPECIALIZED, is_derived || id.is_some());
        let Some(id) = id else { return Ok(()) };
        let Some(basic) = ty.basic().filter(|basic| basic.is_scalar()) else {
            return self.fail(span, "a specialisation constant must be a scalar");
        };
        if is_derived {
            constant.qualifiers.layout.constant_id = None;
            let message = "the default of a specialisation constant cannot depend on another";
            return self.tolerate(self.unit[value].span, message);
        }
        if let Some(earlier) = self.specialization.0.insert(id, span) {
            let error = Diagnostic::error(span, format!("`constant_id` {id} is already taken"));
            return self.report(error.with_note_at(earlier, "by this constant"));
        }
        if let Some(literal) = self.new_default(id, basic.scalar, span)? {
            constant.initializer = Some(self.scalar_of(basic.scalar, literal, span));
        }
        Ok(())
    }

    /// `layout(constant_id = 1) gl_MaxClipDistances;`
    pub(super) fn specialize_builtin(&mut self, name: Ident, id: u32) -> Checked<()> {
        let variable = self.named_variable(name)?;
        let mut constant = self.unit[variable];
        let is_builtin = self.unit.builtin_constant(variable).is_some() && self.scopes.is_global();
        self.ensure(
            is_builtin,
            name.span,
            "only a builtin constant can be given a `constant_id` later",
        )?;
        let is_fresh =
            !constant.qualifiers.modifiers.intersects(Modifiers::USED | Modifiers::SPECIALIZED);
        self.ensure(
            is_fresh,
            name.span,
            "a constant must be given its one `constant_id` before its first use",
        )?;
        constant.qualifiers.layout.constant_id = Some(id);
        self.specialize(&mut constant)?;
        self.unit.variables[variable] = constant;
        Ok(())
    }

    /// The value that the options give to the constant `id`. The last one counts.
    pub(crate) fn new_default(
        &mut self,
        id: u32,
        scalar: Scalar,
        span: Span,
    ) -> Checked<Option<Literal>> {
        let given = self.parsed.specialization.iter().rfind(|(given, _)| *given == id);
        let Some((_, text)) = given else { return Ok(None) };
        if let Some(literal) = parse_value(text.trim(), scalar) {
            return Ok(Some(literal));
        }
        let ty = scalar.name();
        self.fail(
            span,
            format!("specialisation constant {id} is given `{text}`, which is no `{ty}`"),
        )
    }

    /// The 8-bit types have no literals.
    fn scalar_of(&mut self, scalar: Scalar, literal: Literal, span: Span) -> ExprId {
        let value = self.literal(literal, span);
        if literal.scalar() == scalar {
            return value;
        }
        self.construct(Basic::scalar(scalar).id(), &[value], span)
    }
}
