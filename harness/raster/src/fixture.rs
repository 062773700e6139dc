//! The pipeline as a canvas.

use std::rc::Rc;

use shakedown_test_files::{
    Canvas, DrawCall, DrawState, Observed, Rect, Scalar, Stop, Surface, SurfaceFormat, Visit,
};

use crate::bounds::Bounds;
use crate::painter::Painter;
use crate::surface::{Pixels, pixel_of, stored};
use crate::{Context, Number, Stages};

/// The work that all draws of a script may take, in pixels that are painted one by one.
const MAX_WORK: usize = 1 << 23;

/// Draws with the stages of one program.
pub struct Fixture<S> {
    pub stages: S,
    surfaces: Vec<Pixels>,
    work_left: usize,
}

impl<S> Fixture<S> {
    pub fn new(stages: S) -> Self {
        Self { stages, surfaces: Vec::new(), work_left: MAX_WORK }
    }
}

impl<S: Stages> Canvas for Fixture<S> {
    fn create_surface(&mut self, size: [u32; 2], format: SurfaceFormat) -> Result<(), Stop> {
        let contents = match S::Number::IS_RANGE {
            true => Observed::Unknown("the pixel was never cleared or drawn".into()),
            false => stored::<S::Number>(format, Bounds::exact(format == SurfaceFormat::Depth)),
        };
        self.surfaces.push(Pixels::new(size, format, pixel_of(contents)));
        Ok(())
    }

    fn fill(&mut self, surface: Surface, area: Rect, value: [Scalar; 4]) -> Result<(), Stop> {
        let pixels = &mut self.surfaces[surface.0];
        let channel = |it: Scalar| stored::<S::Number>(pixels.format, Bounds::exact(it.to_f64()));
        pixels.fill(area, Rc::new(value.map(channel)));
        Ok(())
    }

    fn draw(&mut self, call: &DrawCall) -> Result<(), Stop> {
        let Self { stages, surfaces, work_left } = self;
        let context = Context { state: call.state, size: call.size };
        let layout = stages.begin(&context)?;
        let DrawState { textures, overwritten_units, .. } = call.state;
        // piglit enables each texture that it creates for the fixed function.
        if layout.fragment.is_none()
            && textures.keys().any(|(unit, _)| !overwritten_units.contains(unit))
        {
            return Err(Stop::Unsupported("texturing with no fragment shader".into()));
        }
        Painter::new(stages, call, &context, &layout, surfaces, work_left)?.draw()
    }

    fn read(&mut self, surface: Surface, area: Rect, visit: &mut Visit) -> Result<(), Stop> {
        self.surfaces[surface.0].read(area, visit)
    }
}
