//! The vertex streams and transform feedback buffers that outputs go to.

use shakedown_language::XFB_BUFFERS;
use shakedown_syntax::Span;
use shakedown_typed_tree::{Field, Layout, Storage, TypeId};

use crate::checker::{Checked, Checker};
use crate::declarations::qualifier::{QualifierSet, WrittenQualifiers};
use crate::features::Feature;
use crate::interface::stage_layout::set_or_agree;
use crate::types::facts::Contents;

impl Checker<'_> {
    /// `layout(stream = 1, xfb_buffer = 2, xfb_stride = 16) out;`
    pub(crate) fn default_output_layout(
        &mut self,
        written: &WrittenQualifiers,
        span: Span,
    ) -> Checked<()> {
        let mut layout = written.qualifiers.layout;
        self.inherit_output_layout(written, &mut layout, span)?;
        self.interface.output_defaults = layout;
        Ok(())
    }

    /// Fills in the default stream and buffer, and records the stride of that buffer.
    pub(crate) fn inherit_output_layout(
        &mut self,
        written: &WrittenQualifiers,
        layout: &mut Layout,
        span: Span,
    ) -> Checked<()> {
        let defaults = self.interface.output_defaults;
        layout.stream = layout.stream.or(defaults.stream);
        layout.xfb_buffer = layout.xfb_buffer.or(defaults.xfb_buffer);
        self.record_stride(written, layout.xfb_buffer, span)
    }

    /// Checks the qualifiers of a builtin block, or of one of its members.
    pub(crate) fn require_first_stream(&mut self, written: &WrittenQualifiers) -> Checked<()> {
        let Some(item) = written.find(QualifierSet::STREAM) else { return Ok(()) };
        let is_first = written.qualifiers.layout.stream == Some(0);
        self.ensure(is_first, item.span, "builtin outputs are always in stream 0")
    }

    fn record_stride(
        &mut self,
        written: &WrittenQualifiers,
        buffer: Option<u32>,
        span: Span,
    ) -> Checked<()> {
        let Some(stride) = written.xfb_stride else { return Ok(()) };
        // The linker knows the widths that the buffer captures.
        let least = if self.has(Feature::Float16) || self.has(Feature::Int16) { 2 } else { 4 };
        if !stride.is_multiple_of(least) {
            return self.fail(span, format!("`xfb_stride` must be a multiple of {least}"));
        }
        let known = &mut self.unit.layout.xfb_strides[buffer.unwrap_or(0) as usize];
        let agrees = set_or_agree(known, Some(stride));
        self.ensure(agrees, span, "this `xfb_stride` differs from an earlier one for its buffer")
    }

    /// Completes the layout of a variable, if it is an output.
    pub(crate) fn place_output(
        &mut self,
        written: &WrittenQualifiers,
        storage: Storage,
        layout: &mut Layout,
        ty: TypeId,
        span: Span,
    ) -> Checked<()> {
        if storage != Storage::Out {
            return Ok(());
        }
        self.inherit_output_layout(written, layout, span)?;
        self.check_captured(layout, ty, span)
    }

    fn check_captured(&mut self, layout: &mut Layout, ty: TypeId, span: Span) -> Checked<()> {
        let Some(offset) = layout.xfb_offset else { return Ok(()) };
        layout.xfb_buffer.get_or_insert(0);
        let is_sized = !self.holds(ty, Contents::UNSIZED);
        self.ensure(is_sized, span, "an array with no size cannot have an `xfb_offset`")?;
        self.check_capture_alignment(offset, self.facts(ty).packed_alignment, span)
    }

    fn check_capture_alignment(&mut self, offset: u32, alignment: u64, span: Span) -> Checked<()> {
        if u64::from(offset).is_multiple_of(alignment) {
            return Ok(());
        }
        self.fail(span, format!("this `xfb_offset` must be a multiple of {alignment}"))
    }

    /// The layout of a member of an output block whose own layout is `block`.
    pub(crate) fn member_output_layout(
        &mut self,
        written: &WrittenQualifiers,
        block: Layout,
        span: Span,
    ) -> Checked<Layout> {
        let own = written.qualifiers.layout;
        for (name, own, outer) in
            [("stream", own.stream, block.stream), ("xfb_buffer", own.xfb_buffer, block.xfb_buffer)]
        {
            if own.is_some_and(|own| own != outer.unwrap_or(0)) {
                return self.fail(span, format!("a member must have the `{name}` of its block"));
            }
        }
        self.record_stride(written, block.xfb_buffer, span)?;
        Ok(Layout { stream: block.stream, xfb_buffer: block.xfb_buffer, ..own })
    }

    /// Moves the `xfb_offset` of a block to its members.
    pub(crate) fn place_captured_members(
        &mut self,
        block: &mut Layout,
        fields: &mut [Field],
        span: Span,
    ) -> Checked<()> {
        let first = block.xfb_offset.take();
        if let Some(offset) = first {
            let alignments = fields.iter().map(|field| self.facts(field.ty).packed_alignment);
            self.check_capture_alignment(offset, alignments.max().unwrap_or(1), span)?;
        }
        let mut next = first.map(u64::from);
        for Field { ty, span, qualifiers, .. } in fields {
            let (layout, facts) = (&mut qualifiers.layout, self.facts(*ty));
            if let Some(end) = &mut next {
                let aligned = end.next_multiple_of(facts.packed_alignment);
                // The linker refuses an offset long before it is this large.
                let start = *layout.xfb_offset.get_or_insert(aligned.min(1 << 31) as u32);
                *end = u64::from(start) + facts.packed_bytes;
            }
            self.check_captured(layout, *ty, *span)?;
            block.xfb_buffer = block.xfb_buffer.or(layout.xfb_buffer);
        }
        Ok(())
    }

    /// Each element of an array of `count` blocks is captured in the next buffer.
    pub(crate) fn limit_feedback_buffers(
        &mut self,
        fields: &[Field],
        count: u64,
        span: Span,
    ) -> Checked<()> {
        let mut layouts = fields.iter().map(|field| field.qualifiers.layout);
        let first = layouts.find_map(|layout| layout.xfb_offset.and(layout.xfb_buffer));
        let fits = first.is_none_or(|first| u64::from(first) + count <= XFB_BUFFERS as u64);
        self.ensure(fits, span, "this array of blocks goes past the last feedback buffer")
    }
}
