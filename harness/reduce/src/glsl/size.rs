//! What it means for one version of a case to be smaller than another.

use shakedown_glsl_edit::{Kind, Node};
use shakedown_test_files::{Command, Pipeline, Sampling};

use crate::glsl::analyzed::AnalyzedCase;
use crate::glsl::case::{POSITIONS, is_passthrough};

/// The measure that every step lowers, so that the search ends. Earlier fields count first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Size {
    verbatim_objects: usize,
    /// In a program that draws: its inputs, with more for a vector and for a matrix.
    inputs: usize,
    /// Those of the shaders, and the words of the script and of the vertex data.
    pub(crate) tokens: usize,
    /// How often a variable is named.
    mentions: usize,
    bytes: usize,
    /// Of the same length, smaller numbers are simpler.
    digit_sum: usize,
}

impl AnalyzedCase {
    /// Probes count by place and not by value or form, which follow from the shader. A shader that
    /// only passes the position through takes no room in a test.
    pub(crate) fn size(&self) -> Size {
        const PROBE: &str = "probe ssbo type binding offset == value";
        const PIXEL_PROBE: &str = "probe channels x y color";
        let (mut places, mut texels) = (Vec::new(), 0);
        let mut lines = vec![self.vertices.to_string()];
        for command in &self.script {
            match *command {
                Command::ProbeBuffer { binding, offset, .. } => places.push((binding, offset)),
                Command::ProbePixels { .. }
                | Command::ProbeDepth { .. }
                | Command::ProbeTexel { .. } => {
                    lines.push(PIXEL_PROBE.to_owned());
                }
                // AmberScript lists every texel.
                Command::CreateTexture { ref texture, .. }
                    if self.pipeline.is_some() || texture.is_explicit() =>
                {
                    let levels = 0..texture.level_count();
                    texels += levels.map(|level| texture.texel_count(level)).sum::<usize>();
                }
                _ => lines.push(command.to_string()),
            }
        }
        places.dedup();
        let lines = || lines.iter().map(String::as_str).chain(places.iter().map(|_| PROBE));
        let texts = || self.objects().iter().map(|object| object.text.as_str()).chain(lines());
        let objects = || self.tree().root().children();
        let digits = texts().flat_map(str::bytes).filter(u8::is_ascii_digit);
        let is_written_out = |&node: &Node| {
            let object = self.object(node);
            !is_passthrough(object.stage, &object.text)
        };
        Size {
            verbatim_objects: objects().filter(|&object| object.is_verbatim_object()).count(),
            inputs: if self.draws() {
                self.all(Kind::Declarator).map(input_weight).sum()
            } else {
                0
            },
            tokens: self.objects().len()
                + self.pipeline.as_ref().map_or(0, words)
                + 4 * texels
                + objects().filter(is_written_out).map(|it| self.tokens(it)).sum::<usize>()
                + lines().map(|line| line.split_whitespace().count()).sum::<usize>(),
            mentions: self.nodes().filter(|node| node.is(Kind::Name)).count(),
            bytes: texts().map(str::len).sum(),
            digit_sum: digits.map(|digit| usize::from(digit - b'0')).sum(),
        }
    }
}

/// About as many as its script has for it.
fn words(pipeline: &Pipeline) -> usize {
    let usual = Sampling::VULKAN;
    let sampler = |it: &Sampling| {
        let options = [
            it.minify.is_linear(),
            it.minify.between_levels() != usual.minify.between_levels(),
            it.magnify != usual.magnify,
            it.border != usual.border,
            it.level_bias != usual.level_bias,
            it.detail_range != usual.detail_range,
        ];
        let wraps = it.wrap.into_iter().zip(usual.wrap).map(|(own, usual)| own != usual);
        2 + 2 * options.into_iter().chain(wraps).filter(|&is_said| is_said).count()
    };
    pipeline.descriptors.iter().map(|it| 8 + it.elements.len()).sum::<usize>()
        + pipeline.samplers.iter().map(sampler).sum::<usize>()
        + 5 * (pipeline.specializations.len() + pipeline.push_constants.iter().len())
        + 2 * pipeline.needs.len()
}

fn input_weight(declarator: Node) -> usize {
    if !declarator.is_port()
        || !declarator.global().is_input()
        || POSITIONS.contains(&declarator.text())
    {
        return 0;
    }
    let ty = declarator.parent().child(1).text();
    1 + usize::from(ty.contains("vec")) + 2 * usize::from(ty.contains("mat"))
}
