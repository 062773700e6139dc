//! The image builtins. Outside an image, or without one, loads give zero and stores do nothing.
//! Vulkan promises only the latter.

use shakedown_syntax::Span;
use shakedown_typed_tree::Dimension;

use super::cell::Cell;
use super::races::Touch;
use super::{Flow, Machine};
use crate::code::{Atomic, ImageUse};
use crate::hazard::{Fault, HazardCause, Reason};
use crate::image::ImageShape;
use crate::value::Value;

/// A texel, by the positions of its image in the machine and of itself in the image.
#[derive(Clone, Copy)]
struct Texel {
    image: usize,
    index: usize,
}

impl Texel {
    fn cell(self) -> Cell {
        Cell::Texel { image: self.image as u16, index: self.index as u32 }
    }
}

impl Machine<'_> {
    /// Pops a unit, and finds the image that is bound to it.
    fn pop_image(&mut self) -> Flow<Option<usize>> {
        let unit = self.pop_word()?;
        Ok(self.images.iter().position(|&(bound, _)| bound == unit))
    }

    /// Pops a unit and coordinates. A negative coordinate reads as a large one.
    fn pop_texel(
        &mut self,
        declared: ImageUse,
        span: Span,
    ) -> Flow<(Option<usize>, Option<Texel>)> {
        let mut position = [0; 3];
        for &axis in declared.shape.axes().iter().rev() {
            position[axis] = self.pop_word()?;
        }
        let Some(image) = self.pop_image()? else { return Ok((None, None)) };
        let bound = &self.images[image].1;
        if bound.format.kind() != declared.kind
            || bound.shape != declared.shape
            || declared.format.is_some_and(|format| format != bound.format)
        {
            self.journal.damage(HazardCause::ImageFormatMismatch, span)?;
            return Ok((None, None));
        }
        let index = bound.index(position);
        // Vulkan guards a buffer only with robust access.
        if index.is_none()
            && self.program.is_vulkan()
            && declared.shape.dimension == Dimension::Buffer
        {
            self.journal.damage(HazardCause::OutsideImage, span)?;
        }
        Ok((Some(image), index.map(|index| Texel { image, index })))
    }

    pub(super) fn image_size(&mut self, shape: ImageShape) -> Flow {
        let size = self.pop_image()?.map_or([0; 3], |image| self.images[image].1.size);
        self.current.stack.extend(shape.lengths(size).map(Value::from_uint));
        Ok(())
    }

    pub(super) fn image_load(&mut self, declared: ImageUse, span: Span) -> Flow {
        let (image, texel) = self.pop_texel(declared, span)?;
        let mut loaded = [Value::zero_or_one(false, declared.kind); 4];
        if let Some(texel) = texel {
            self.touch(texel.cell(), Touch::Read, declared.coherent, span)?;
            loaded = self.images[texel.image].1.texels[texel.index];
        } else if self.program.is_vulkan() {
            loaded
                .fill(self.journal.settle(Err(Fault::Undefined(HazardCause::OutsideImage)), span));
        } else if self.program.is_es()
            || !image.is_some_and(|image| self.images[image].1.format.has_alpha())
        {
            loaded[3] = self.journal.settle(Err(Fault::Open(Reason::MissingTexel)), span);
        }
        self.current.stack.extend(loaded);
        Ok(())
    }

    pub(super) fn image_store(&mut self, declared: ImageUse, span: Span) -> Flow {
        let mut channels = [(); 4].map(|()| self.pop());
        channels.reverse();
        let (_, Some(texel)) = self.pop_texel(declared, span)? else { return Ok(()) };
        if self.current.is_helper {
            return Ok(());
        }
        self.touch(texel.cell(), Touch::Write, declared.coherent, span)?;
        let channels = channels.map(|value| self.journal.expose(value));
        let image = &mut *self.images[texel.image].1;
        for (channel, value) in channels.into_iter().enumerate() {
            let stored = self.journal.settle(image.format.stored(channel, value), span);
            image.texels[texel.index][channel] = stored;
        }
        Ok(())
    }

    pub(super) fn image_atomic(
        &mut self,
        declared: ImageUse,
        atomic: Atomic,
        used: bool,
        span: Span,
    ) -> Flow {
        let operands = self.pop_atomic_operands(atomic, span)?;
        if let (_, Some(texel)) = self.pop_texel(declared, span)? {
            self.touch(texel.cell(), operands.touch, true, span)?;
            return self.update(texel.cell(), atomic, operands, used, span);
        }
        if self.program.is_vulkan() {
            self.journal.damage(HazardCause::OutsideImage, span)?;
        }
        self.current.stack.push(Value::zero_or_one(false, declared.kind));
        Ok(())
    }
}
