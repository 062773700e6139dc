//! Runs the fragment stage, as seldom as it can.

use std::rc::Rc;

use shakedown_test_files::{Observed, Scalar, ScalarType, Scope, Stop, SurfaceFormat};

use crate::bounds::Bounds;
use crate::inputs::{Primitive, Source};
use crate::surface::{Pixel, pixel_of, stored};
use crate::{
    Builtin, Context, Fragment, FragmentLayout, Interpolation, Layout, MAX_COLORS, Number, Stages,
};

/// What a fragment that is not discarded writes.
pub(crate) struct Shaded {
    /// For each colour surface.
    pub(crate) colors: Vec<Pixel>,
    /// If the shader writes one.
    pub(crate) depth: Option<Pixel>,
}

/// None for a discarded fragment.
pub(crate) type Outcome = Option<Rc<Shaded>>;

/// The fragment stage during one draw.
pub(crate) struct Shader<'a, S: Stages> {
    pub(crate) stages: &'a mut S,
    pub(crate) layout: FragmentLayout,
    is_fixed_function: bool,
    /// Whether only the fragments that a probe sees have to run.
    pub(crate) is_lazy: bool,
    formats: Vec<SurfaceFormat>,
    /// The invocations of the latest run, and their outcomes.
    fragments: Vec<Fragment<S::Number>>,
    outcomes: Vec<Outcome>,
}

fn unwritten<N: Number>(inputs: Vec<N>, position: [u32; 2], is_helper: bool) -> Fragment<N> {
    let colors = [[N::undefined(); 4]; MAX_COLORS];
    Fragment {
        inputs,
        position,
        is_helper,
        colors,
        depth: None,
        sample_mask: None,
        is_discarded: false,
    }
}

impl<'a, S: Stages> Shader<'a, S> {
    /// `formats` are those of the colour surfaces.
    pub(crate) fn new(
        stages: &'a mut S,
        program: &Layout,
        formats: Vec<SurfaceFormat>,
        scope: Scope,
    ) -> Self {
        let layout = program.fragment.clone().unwrap_or_else(|| FragmentLayout {
            inputs: Builtin::Color.slots().map(|slot| (slot, Interpolation::ShadeModel)).collect(),
            ..FragmentLayout::default()
        });
        let fragment = unwritten(vec![S::Number::undefined(); program.slots()], [0; 2], false);
        Self {
            stages,
            is_fixed_function: program.fragment.is_none(),
            is_lazy: scope == Scope::Probed
                && !layout.has_side_effects
                && !layout.compares_invocations,
            formats,
            fragments: vec![fragment; if layout.needs_quads { 4 } else { 1 }],
            outcomes: Vec::new(),
            layout,
        }
    }

    /// Whether helper invocations differ from others.
    pub(crate) fn tells_helpers(&self) -> bool {
        let helper = Builtin::HelperInvocation.slots().start;
        self.layout.has_side_effects
            || self.layout.asks_if_helper
            || self.layout.inputs.iter().any(|input| input.0 == helper)
    }

    /// Shades the pixel at `[x, y]`, or the quad that starts there. Equal inputs are shaded once.
    pub(crate) fn run(
        &mut self,
        context: &Context,
        primitive: &Primitive<S::Number>,
        sources: &[Source<S::Number>],
        [x, y]: [u32; 2],
        is_helper: impl Fn([u32; 2]) -> bool,
    ) -> Result<&[Outcome], Stop> {
        let mut is_new = self.outcomes.is_empty()
            || self.layout.has_side_effects
            || context.state.has_input_attachments;
        for (index, fragment) in (0..).zip(&mut self.fragments) {
            let position = [x + index % 2, y + index / 2];
            fragment.position = position;
            let was_helper = std::mem::replace(&mut fragment.is_helper, is_helper(position));
            is_new |= was_helper != fragment.is_helper;
            for (&(slot, _), &source) in self.layout.inputs.iter().zip(sources) {
                let number = match Builtin::HelperInvocation.slots().contains(&slot) {
                    true => S::Number::integer(fragment.is_helper.into()),
                    false => primitive.evaluate(source, position.map(|at| f64::from(at) + 0.5)),
                };
                is_new |= std::mem::replace(&mut fragment.inputs[slot], number) != number;
            }
        }
        if is_new {
            self.outcomes = self.shade(context)?;
        }
        Ok(&self.outcomes)
    }

    fn shade(&mut self, context: &Context) -> Result<Vec<Outcome>, Stop> {
        for fragment in &mut self.fragments {
            let inputs = std::mem::take(&mut fragment.inputs);
            *fragment = unwritten(inputs, fragment.position, fragment.is_helper);
        }
        if self.is_fixed_function {
            let Fragment { inputs, colors, .. } = &mut self.fragments[0];
            colors.iter_mut().for_each(|it| it.copy_from_slice(&inputs[Builtin::Color.slots()]));
        } else {
            match self.stages.fragments(context, &mut self.fragments) {
                // It counts only if a probe sees it: something else may yet cover the pixel.
                Err(Stop::Undefined(why)) if self.is_lazy => {
                    let lost = pixel_of(Observed::Undefined(why));
                    let colors = vec![Rc::clone(&lost); self.formats.len()];
                    let shaded = Rc::new(Shaded { colors, depth: Some(lost) });
                    return Ok(vec![Some(shaded); self.fragments.len()]);
                }
                outcome => outcome?,
            }
        }
        Ok(self.fragments.iter().map(|fragment| self.outcome(context, fragment)).collect())
    }

    fn outcome(&self, context: &Context, fragment: &Fragment<S::Number>) -> Outcome {
        // OpenGL clamps a depth, and Vulkan need not.
        let is_open = |depth: S::Number| {
            let is_outside = depth.bounds().is_some_and(|(low, high)| low < 0.0 || high > 1.0);
            S::Number::IS_RANGE && context.state.is_vulkan && is_outside
        };
        let depth = fragment.depth.map(|it| if is_open(it) { S::Number::unknown() } else { it });
        // With one sample, OpenGL ignores the mask.
        let mask = fragment.sample_mask.filter(|_| context.state.is_vulkan);
        let lost = mask.filter(|it| it.word().is_none());
        let is_masked = mask.and_then(Number::word).is_some_and(|bits| bits & 1 == 0);
        (!fragment.is_discarded && !is_masked).then(|| {
            let color = |(location, &format): (usize, _)| {
                let kind = self.layout.integer_colors[location].unwrap_or(ScalarType::FLOAT);
                self.color(format, kind, lost.map_or(fragment.colors[location], |it| [it; 4]))
            };
            Rc::new(Shaded {
                colors: self.formats.iter().enumerate().map(color).collect(),
                depth: lost.or(depth).map(|depth| self.pixel(SurfaceFormat::Depth, [depth; 4])),
            })
        })
    }

    /// What a surface makes of an output of the type `kind`. If it is for another, that is undefined.
    fn color(&self, format: SurfaceFormat, kind: ScalarType, channels: [S::Number; 4]) -> Pixel {
        if kind.is_floating() && format.kind() == kind {
            return self.pixel(format, channels);
        }
        Rc::new(channels.map(|number| match (number.word(), number.bounds()) {
            (None, None) => self.stages.explain(number),
            (Some(word), _) if format.kind() == kind => {
                Observed::Exact(Scalar::from_bits(kind, word.into()))
            }
            _ => self.stages.explain(S::Number::undefined()),
        }))
    }

    pub(crate) fn pixel(&self, format: SurfaceFormat, channels: [S::Number; 4]) -> Pixel {
        Rc::new(channels.map(|number| match Bounds::of(number) {
            Ok(value) => stored::<S::Number>(format, value),
            Err(lost) => self.stages.explain(lost),
        }))
    }
}
