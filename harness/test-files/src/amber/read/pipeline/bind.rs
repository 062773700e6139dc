//! `BIND`.

use super::DeclaredPipeline;
use crate::amber::lexer::Parsed;
use crate::amber::names::{USES, meaning};
use crate::amber::read::{Reader, push};
use crate::{Descriptor, DescriptorKind, TextureTarget};

impl Reader<'_> {
    pub(super) fn bind(&mut self, it: &mut DeclaredPipeline) -> Parsed {
        let (is_sampler, is_array) = self.lexer.choice(&[
            ((false, false), "BUFFER"),
            ((false, true), "BUFFER_ARRAY"),
            ((true, false), "SAMPLER"),
            ((true, true), "SAMPLER_ARRAY"),
        ])?;
        let mut elements = Vec::new();
        let is_name = |word: &str| !matches!(word, "AS" | "KERNEL" | "DESCRIPTOR_SET");
        while elements.is_empty() || (is_array && self.lexer.peek().is_some_and(is_name)) {
            let index = match is_sampler {
                true => self.script.samplers.find(&mut self.lexer)?,
                false => self.script.buffers.find(&mut self.lexer)?,
            };
            push(&mut elements, index as u32, self.lexer.line)?;
        }
        if is_array && elements.len() < 2 {
            return Err(self.lexer.error("an array has at least two elements"));
        }
        if is_sampler || self.lexer.peek() == Some("KERNEL") {
            return self.descriptor(it, DescriptorKind::Sampler, elements, false);
        }
        self.lexer.keyword("AS")?;
        let buffer = elements[0] as usize;
        match self.lexer.name("a use such as storage")? {
            "color" => {
                let location = self.lexer.labelled("LOCATION")?;
                if it.colors.values().any(|&other| other == buffer)
                    || it.colors.insert(location, buffer).is_some()
                {
                    return Err(self.lexer.error("this buffer or location is bound already"));
                }
                self.idle_option(it, "BASE_MIP_LEVEL", 1, "0")?;
            }
            "depth_stencil" => it.depths = Some(buffer),
            "push_constant" => it.push_constants = Some(buffer),
            "resolve" => self.lack_in(it, "BIND AS resolve"),
            word => {
                let kind = meaning(USES, word)
                    .ok_or_else(|| self.lexer.unknown("use of a buffer", word))?;
                for &index in elements.iter().filter(|_| kind.is_texel_buffer()) {
                    let buffer = &mut self.script.buffers[index as usize];
                    let count = buffer.bytes.len() as u32 / buffer.ty.size();
                    (buffer.target, buffer.size) = (TextureTarget::Buffer, [count, 1, 1]);
                }
                self.descriptor(it, kind, elements, word.ends_with("_dynamic"))?;
            }
        }
        Ok(())
    }

    /// `# shakedown INPUT_ATTACHMENT PIPELINE IMAGES DESCRIPTOR_SET SET BINDING BINDING`.
    pub(in crate::amber::read) fn input_attachment(&mut self) -> Parsed {
        let (pipeline, mut elements) = (self.script.pipelines.find(&mut self.lexer)?, Vec::new());
        while elements.is_empty() || self.lexer.peek() != Some("DESCRIPTOR_SET") {
            let index = self.script.buffers.find(&mut self.lexer)?;
            push(&mut elements, index as u32, self.lexer.line)?;
        }
        let mut it = std::mem::take(&mut self.script.pipelines[pipeline]);
        let outcome = self.descriptor(&mut it, DescriptorKind::InputAttachment, elements, false);
        self.script.pipelines[pipeline] = it;
        outcome
    }

    fn descriptor(
        &mut self,
        it: &mut DeclaredPipeline,
        kind: DescriptorKind,
        elements: Vec<u32>,
        is_dynamic: bool,
    ) -> Parsed {
        let mut sampler = None;
        if kind == DescriptorKind::CombinedImageSampler {
            self.lexer.keyword("SAMPLER")?;
            sampler = Some(self.script.samplers.find(&mut self.lexer)? as u32);
        }
        if self.lexer.take("KERNEL") {
            self.lack_in(it, "BIND KERNEL");
            return Ok(());
        }
        let (set, binding) =
            (self.lexer.labelled("DESCRIPTOR_SET")?, self.lexer.labelled("BINDING")?);
        self.idle_option(it, "BASE_MIP_LEVEL", 1, "0")?;
        if is_dynamic {
            self.idle_option(it, "OFFSET", elements.len(), "0")?;
        }
        self.idle_option(it, "DESCRIPTOR_OFFSET", elements.len(), "0")?;
        self.idle_option(it, "DESCRIPTOR_RANGE", elements.len(), "-1")?;
        it.descriptors.retain(|other| (other.set, other.binding) != (set, binding));
        let descriptor = Descriptor { set, binding, kind, elements, sampler };
        push(&mut it.descriptors, descriptor, self.lexer.line)
    }

    /// Reads an option, if it is there. We lack all its values but the one that changes nothing.
    fn idle_option(
        &mut self,
        it: &mut DeclaredPipeline,
        option: &str,
        count: usize,
        usual: &str,
    ) -> Parsed {
        if self.lexer.take(option) {
            for _ in 0..count {
                if !self.lexer.take(usual) {
                    self.lexer.number()?;
                    it.lack.get_or_insert(self.lack(&format!("BIND {option}")));
                }
            }
        }
        Ok(())
    }
}
