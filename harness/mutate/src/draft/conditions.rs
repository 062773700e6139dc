//! Numbers and conditions that are known only at run time.

use shakedown_glsl_edit::Node;
use shakedown_syntax::{Environment, Stage};
use shakedown_typed_tree::Scalar;

use super::{Draft, literal};

impl Draft<'_, '_> {
    /// An `int` that is 0.
    pub(crate) fn zero(&mut self) -> String {
        self.needs_zero = true;
        self.frame.zero_name()
    }

    /// An `int` from 0 to 3. Where it can, it differs between invocations that run side by side.
    pub(crate) fn lane(&mut self) -> String {
        let (frame, is_vulkan) = (self.frame, self.unit.environment == Environment::Vulkan);
        let is_numbered = self.has_full_integers() && frame.numbers_vertices();
        match self.stage() {
            Stage::Compute => "(int(gl_LocalInvocationIndex) & 3)".into(),
            Stage::Fragment if frame.has_few_fragments && frame.has_plain_position => {
                "int(fract(gl_FragCoord.x * 0.25 + gl_FragCoord.y * 0.5) * 4.0)".into()
            }
            // Vertices that differ give each fragment inputs of its own.
            Stage::Vertex if is_numbered && frame.has_few_fragments => {
                format!("({} & 3)", if is_vulkan { "gl_VertexIndex" } else { "gl_VertexID" })
            }
            _ => format!("({} + {})", self.zero(), self.choices.below(4)),
        }
    }

    /// A condition that always has this value. A compiler may take it to differ between invocations.
    pub(crate) fn truth(&mut self, value: bool) -> String {
        let (left, [never, always], right) = match self.choices.below(6) {
            0 => (self.zero(), ["!=", "=="], "0".into()),
            1 => (self.zero(), [">", "<="], self.choices.below(3).to_string()),
            2 => (format!("float({})", self.zero()), [">", "<"], "0.5".into()),
            3 => (format!("{} * {}", self.lane(), self.zero()), ["!=", "=="], "0".into()),
            4 => (self.lane(), ["<", ">="], self.zero()),
            _ => (self.lane(), [">", "<="], format!("{} + 3", self.zero())),
        };
        format!("({left} {} {right})", if value { always } else { never })
    }

    /// A condition at `site` that may go either way, by the invocation or by the shader's own values.
    pub(crate) fn doubtful(&mut self, site: Node) -> String {
        let variable = self
            .choices
            .one_in(2)
            .then(|| self.pick_variable(site, |it| !it.is_matrix()))
            .flatten();
        let Some((node, basic, first)) =
            variable.and_then(|(node, basic)| Some((node, basic, self.of.number(node)?)))
        else {
            let comparison = self.choices.pick(&["== 0", "== 3", "!= 1", "!= 2", "< 2", "> 0"]);
            return format!("({} {comparison})", self.lane());
        };
        let component = if basic.is_scalar() { "" } else { ".x" };
        let (comparisons, bound): (&[_], _) = match basic.scalar {
            Scalar::BOOL => (&["==", "!="], first),
            // Beside the value that it had, so that rounding decides nothing.
            scalar if scalar.is_floating() => {
                (&["<", ">", "<=", ">="], (first * 8.0).round() / 8.0 + 0.171875)
            }
            _ => (&["==", "!=", "<=", ">"], first),
        };
        format!(
            "({node}{component} {} {})",
            self.choices.pick(comparisons),
            literal(basic.scalar, bound)
        )
    }
}
