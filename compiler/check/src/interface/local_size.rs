//! The size of a work group.

use shakedown_syntax::{Extension, Span};
use shakedown_typed_tree::{
    ExprId, Layout, Literal, Modes, Modifiers, Qualifiers, Scalar, Storage, TypeId, Variable,
};

use crate::checker::{Checked, Checker};
use crate::declarations::qualifier::WrittenQualifiers;
use crate::features::Feature;
use crate::interface::stage_layout::set_or_agree;
use crate::limits::{MAX_LOCAL_INVOCATIONS, MAX_LOCAL_SIZE};

/// What the declarations so far say of each dimension.
#[derive(Default)]
pub(crate) struct LocalSize {
    sizes: [Option<u32>; 3],
    ids: [Option<u32>; 3],
    /// Where the last of them is.
    span: Option<Span>,
    /// Whether the components are made, after which nothing may change.
    is_settled: bool,
}

fn filled(sizes: [Option<u32>; 3]) -> [u32; 3] {
    sizes.map(|size| size.unwrap_or(1))
}

impl Checker<'_> {
    /// `layout(local_size_x = 8, local_size_y_id = 0) in;`
    pub(super) fn local_size(&mut self, written: &WrittenQualifiers, span: Span) -> Checked<()> {
        let known = &mut self.interface.local_size;
        let (sizes, ids) = (known.sizes, known.ids);
        let mut agrees = true;
        for axis in 0..3 {
            agrees &= set_or_agree(&mut known.sizes[axis], written.local_size[axis]);
            agrees &= set_or_agree(&mut known.ids[axis], written.local_size_ids[axis]);
        }
        known.span = Some(span);
        let size = filled(known.sizes);
        let is_late = known.is_settled && (size, known.ids) != (filled(sizes), ids);
        if !known.is_settled {
            // Set even if it is wrong, so that uses of `gl_WorkGroupSize` are not blamed too.
            self.unit.local_size = Some(size);
        }
        if !self.is_vulkan() && size.iter().product::<u32>() > MAX_LOCAL_INVOCATIONS {
            let limit = MAX_LOCAL_INVOCATIONS;
            return self.fail(span, format!("a work group may have at most {limit} invocations"));
        }
        let message = "this local size differs from the one declared before";
        self.ensure(agrees && !is_late, span, message)?;
        // Each declaration with a number should give the whole size, but glslang adds them up.
        let is_split = [sizes, written.local_size].iter().all(|it| *it != [None; 3])
            && filled(sizes) != filled(written.local_size);
        self.expect(!is_split, span, message)
    }

    /// Makes the specialisation constants of the local size, once.
    fn settle_local_size(&mut self) -> Checked<()> {
        let LocalSize { ids, sizes, span: Some(span), is_settled: false } =
            self.interface.local_size
        else {
            return Ok(());
        };
        self.interface.local_size.is_settled = true;
        let mut sizes = filled(sizes);
        for (axis, id) in ids.into_iter().enumerate() {
            let Some(id) = id else { continue };
            if let Some(Literal::Uint(size)) = self.new_default(id, Scalar::UINT, span)? {
                let most = MAX_LOCAL_SIZE[axis];
                if !(1..=most).contains(&size) {
                    return self.fail(
                        span,
                        format!("specialisation constant {id} must be from 1 to {most} here"),
                    );
                }
                sizes[axis] = size;
            }
            let qualifiers = Qualifiers {
                modifiers: Modifiers::CONST | Modifiers::SPECIALIZED,
                layout: Layout { constant_id: Some(id), ..Layout::default() },
                ..Qualifiers::default()
            };
            let initializer = Some(self.literal(Literal::Uint(sizes[axis]), span));
            let constant = self.add_variable(Variable {
                name: None,
                span,
                ty: TypeId::UINT,
                storage: Storage::Const,
                qualifiers,
                initializer,
                builtin: None,
            });
            self.unit.globals.push(constant);
            self.unit.local_size_ids[axis] = Some(constant);
        }
        self.unit.local_size = Some(sizes);
        Ok(())
    }

    /// The components of `gl_WorkGroupSize`.
    pub(crate) fn local_size_components(&mut self, span: Span) -> Checked<[ExprId; 3]> {
        self.settle_local_size()?;
        let Some(sizes) = self.unit.local_size else {
            return self.fail(span, "`gl_WorkGroupSize` needs the local size to be declared first");
        };
        Ok([0, 1, 2].map(|axis| match self.unit.local_size_ids[axis] {
            Some(constant) => self.variable_use(constant, span),
            None => self.literal(Literal::Uint(sizes[axis]), span),
        }))
    }

    pub(crate) fn finish_local_size(&mut self) {
        if !self.unit.stage.has_work_groups() || self.settle_local_size().is_err() {
            return;
        }
        if let Some(size) = self.unit.local_size {
            self.check_derivative_group(size);
        } else if let Some(main) = self.unit.main.filter(|_| self.is_lenient()) {
            // Otherwise it is for the linker to refuse, since another object may have the size.
            self.unit.layout.modes |= Modes::DEFAULT_LOCAL_SIZE;
            let message =
                "this shader declares no local size; unless another does, it is 1 by 1 by 1";
            self.diagnostics.warning(self.unit[main].span, message);
        }
    }

    /// Derivatives need whole groups of four invocations.
    fn check_derivative_group(&mut self, [x, y, z]: [u32; 3]) {
        let (modes, known) = (self.unit.layout.modes, &self.interface.local_size);
        let Some(span) = known.span else { return };
        let groups = Modes::DERIVATIVE_GROUP_QUADS | Modes::DERIVATIVE_GROUP_LINEAR;
        // `#extension all : warn` turns the extension on without asking for derivatives.
        let is_named = (self.parsed.extensions.iter())
            .any(|directive| directive.extension == Some(Extension::KhrComputeShaderDerivatives));
        if is_named && self.has(Feature::ComputeDerivatives) && !modes.intersects(groups) {
            let message =
                "derivatives need `derivative_group_quadsKHR` or `derivative_group_linearKHR`";
            self.diagnostics.error(span, message);
        } else if known.ids != [None; 3] {
            // The size is not known until the pipeline is made.
        } else if modes.contains(Modes::DERIVATIVE_GROUP_QUADS) && (x % 2, y % 2) != (0, 0) {
            self.diagnostics.error(span, "derivatives in quads need an even width and height");
        } else if modes.contains(Modes::DERIVATIVE_GROUP_LINEAR) && (x * y * z) % 4 != 0 {
            self.diagnostics.error(span, "linear derivatives need a multiple of 4 invocations");
        }
    }
}
