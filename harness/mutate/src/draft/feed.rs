//! Gets new values into the shader's real results.

use shakedown_glsl_edit::{Kind, Node};
use shakedown_reference::Value;
use shakedown_typed_tree::{Basic, Scalar, Storage, Type};

use super::{Draft, INT, literal};
use crate::variant::root_variable;

/// A prime. Seven times a checksum and a digest stay within the 16 bits that GLSL 1.10 has.
const MODULUS: u32 = 4093;
/// With few bits, so that their products with a checksum are exact.
const SPREAD: &str = "vec4(0.37890625, 0.61328125, 0.23046875, 0.78515625)";
/// For floats whose size is not known.
const USUAL_SCALE: f64 = 16.0;

/// A checksum that changes the values which the shader writes to one output, once it has taken any.
pub(crate) struct Feed<'a> {
    /// A function that takes a [digest](Draft::digest).
    pub(crate) note: String,
    /// The values that are written.
    sinks: Vec<Node<'a>>,
}

impl Feed<'_> {
    /// Whether `node` may run before one of the writes.
    pub(crate) fn follows(&self, node: Node) -> bool {
        let comes_after =
            |sink: &Node| node.position < sink.range().end || node.global() != sink.global();
        self.sinks.iter().any(comes_after) && self.sinks.iter().all(|&sink| sink != node)
    }
}

impl<'a> Draft<'a, '_> {
    pub(crate) fn feed(&mut self) -> Option<Feed<'a>> {
        let mut all = self.values();
        all.retain(|&(node, basic)| basic.scalar != Scalar::BOOL && self.is_result(node));
        let (one, basic) = self.choices.pick_any(&all)?;
        let of = self.of;
        let target = |value: Node<'a>| of.spelling(value.parent().child(0));
        let sinks = all.iter().filter(|it| it.1 == basic && target(it.0) == target(one));
        let sinks: Vec<_> = sinks.map(|it| it.0).collect();
        let (sum, note, int) = (self.name("sum"), self.name("note"), self.ty(INT));
        let reduced = self.remainder(&sum, MODULUS);
        self.declare(&format!(
            "{int} {sum} = 0; void {note}({int} digest) {{ {sum} = {sum} * 7 + digest; {sum} = {reduced} + 1; }}"
        ));
        let blend = self.blend(basic);
        sinks.iter().for_each(|&sink| self.replace(sink, &format!("{blend}({sink}, {sum})")));
        Some(Feed { note, sinks })
    }

    /// Whether it is stored in a buffer or an image, or in an output that does not move what is drawn.
    fn is_result(&self, value: Node) -> bool {
        let parent = value.parent();
        if !parent.is(Kind::Assign) {
            return parent.is(Kind::Call) && parent.text() == "imageStore" && value.is_last();
        }
        let Some((unit, variable)) = root_variable(self.of, parent.child(0)) else { return false };
        let name = parent.child(0).bases().map(Node::text).find(|it| it.starts_with("gl_"));
        let is_data = name.is_none_or(|name| {
            ["Color", "FragData", "TexCoord"].iter().any(|it| name.contains(it))
        });
        is_data
            && (matches!(variable.storage, Storage::Out | Storage::Buffer)
                || matches!(unit[variable.ty], Type::Reference(_)))
    }

    /// Of a variable that is not negative.
    pub(crate) fn remainder(&self, name: &str, divisor: u32) -> String {
        match self.has_full_integers() {
            true => format!("{name} % {divisor}"),
            false => format!("{name} - {name} / {divisor} * {divisor}"),
        }
    }

    /// Declares a function of a number of this type and a checksum. It gives the number if the checksum
    /// is 0, and keeps a float between 0 and 1.
    pub(crate) fn blend(&mut self, basic: Basic) -> String {
        let (name, ty, int, scalar) =
            (self.name("blend"), self.ty(basic), self.ty(INT), basic.scalar);
        let mixed = if scalar.is_floating() {
            let part = if basic.is_matrix() { Basic::scalar(scalar) } else { basic };
            format!("(value + {part}(fract(float(sum) * {SPREAD}))) * {}", literal(scalar, 0.5))
        } else {
            format!("value + {}(sum)", scalar.name())
        };
        let body = match self.choices.one_in(2) {
            true => format!("if (sum == 0) return value; return {mixed};"),
            false => format!("return sum == 0 ? value : {mixed};"),
        };
        self.declare(&format!("{ty} {name}({ty} value, {int} sum) {{ {body} }}"));
        name
    }

    /// Declares a function that makes an `int` from 0 to [`MODULUS`] of a value. Floats are cut as
    /// finely as suits `seen`, which is one such value or empty.
    pub(crate) fn digest(&mut self, basic: Basic, seen: &[Value]) -> String {
        let (name, ty, int) = (self.name("digest"), self.ty(basic), self.ty(INT));
        let part = |index: u8| match basic {
            _ if basic.is_scalar() => "value".to_owned(),
            _ if basic.is_matrix() => {
                format!("value[{}][{}]", index % basic.columns, (index + 1) % basic.rows)
            }
            _ => format!("value[{index}]"),
        };
        let sum = |scalar: Scalar| {
            let term = |(index, weight)| {
                format!("{}({}) * {}", scalar.name(), part(index), literal(scalar, weight))
            };
            (0..basic.rows).zip([1.0, 2.0, 3.0, 5.0]).map(term).collect::<Vec<_>>().join(" + ")
        };
        let digest = if basic.scalar == Scalar::BOOL {
            sum(Scalar::INT)
        } else if basic.scalar.is_integer() && self.has_full_integers() {
            format!("int(({}) % {MODULUS}u)", sum(Scalar::UINT))
        } else {
            let scale = if basic.scalar.is_integer() { 1.0 } else { scale_for(seen) };
            let (sum, scale) = (sum(Scalar::FLOAT), literal(Scalar::FLOAT, scale));
            // The offset keeps a value that should be round away from a step.
            format!("int(clamp(({sum}) * {scale}, -1000.0, 1000.0) + 1000.4375)")
        };
        self.declare(&format!("{int} {name}({ty} value) {{ return {digest}; }}"));
        name
    }
}

/// A power of two that makes the floats about 16, or less if they are not that precise.
fn scale_for(seen: &[Value]) -> f64 {
    let (mut size, mut width) = (0.0_f64, 0.0_f64);
    for value in seen {
        if let Value::Float(float) = value {
            let (low, high) = float.bounds();
            (size, width) = (size.max(high.abs()), width.max(high - low));
        }
    }
    let scales = (0..48).map(|halvings| 256.0 / (1_u64 << halvings) as f64);
    let mut fitting = scales.filter(|scale| size * scale <= 32.0 && width * scale <= 1.0 / 512.0);
    fitting.next().filter(|_| size > 0.0).unwrap_or(USUAL_SCALE)
}
