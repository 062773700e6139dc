//! Stored pixels. Those that one run of a shader has painted share its result.

use std::array::from_fn;
use std::ops::Range;
use std::rc::Rc;

use shakedown_test_files::{Observed, Rect, Scalar, Stop, SurfaceFormat, Visit};

use crate::Number;
use crate::bounds::Bounds;

pub(crate) type Pixel = Rc<[Observed; 4]>;

pub(crate) fn pixel_of(each: Observed) -> Pixel {
    Rc::new(from_fn(|_| each.clone()))
}

/// A pixel that could be anything.
pub(crate) fn open_pixel() -> Pixel {
    pixel_of(Observed::Unknown("OpenGL leaves open which primitive covers the pixel".into()))
}

pub(crate) fn bounds_of(channel: &Observed) -> Option<Bounds> {
    match *channel {
        Observed::Exact(value) => Some(Bounds::exact(value.to_f64())),
        Observed::Range(low, high) => Some(Bounds { low, high }),
        Observed::Undefined(_) | Observed::Unknown(_) => None,
    }
}

fn observed(value: Bounds) -> Observed {
    match value.low < value.high {
        true => Observed::Range(value.low, value.high),
        false => Observed::Exact(Scalar::Float(value.low as f32)),
    }
}

/// What a format makes of a value.
pub(crate) fn stored<N: Number>(format: SurfaceFormat, value: Bounds) -> Observed {
    observed(match format {
        SurfaceFormat::Rgba32i | SurfaceFormat::Rgba32ui => {
            return Observed::Exact(Scalar::from_f64(format.kind(), value.low));
        }
        SurfaceFormat::Rgba8 => value.quantized::<N>(8),
        SurfaceFormat::Rgba32f => value,
        // Every depth of more than 16 bits lies between two of 16 bits, or nearly.
        SurfaceFormat::Depth => value.quantized::<N>(if N::IS_RANGE { 16 } else { 24 }),
    })
}

/// A pixel that is one of these two.
pub(crate) fn either(first: &Pixel, second: &Pixel) -> Pixel {
    if first == second {
        return Rc::clone(first);
    }
    Rc::new(from_fn(|channel| match (&first[channel], &second[channel]) {
        (Observed::Undefined(_), Observed::Undefined(_)) => first[channel].clone(),
        (open @ Observed::Unknown(_), _) | (_, open @ Observed::Unknown(_)) => open.clone(),
        (first, second) if first == second => first.clone(),
        (Observed::Exact(Scalar::Int(_) | Scalar::Uint(_)), _) => open_pixel()[0].clone(),
        (first, second) => match bounds_of(first).zip(bounds_of(second)) {
            Some((first, second)) => observed(first.hull(second)),
            None => open_pixel()[0].clone(),
        },
    }))
}

pub(crate) struct Pixels {
    pub(crate) format: SurfaceFormat,
    width: u32,
    background: Pixel,
    /// A row is empty until something is painted on it. None is the background.
    rows: Vec<Vec<Option<Pixel>>>,
}

impl Pixels {
    pub(crate) fn new([width, height]: [u32; 2], format: SurfaceFormat, background: Pixel) -> Self {
        Self { format, width, background, rows: vec![Vec::new(); height as usize] }
    }

    pub(crate) fn get(&self, [x, y]: [u32; 2]) -> &Pixel {
        let painted = self.rows[y as usize].get(x as usize).and_then(Option::as_ref);
        painted.unwrap_or(&self.background)
    }

    pub(crate) fn set(&mut self, columns: Range<u32>, y: u32, pixel: &Pixel) {
        let row = &mut self.rows[y as usize];
        row.resize(row.len().max(columns.end as usize), None);
        row[columns.start as usize..columns.end as usize].fill(Some(Rc::clone(pixel)));
    }

    pub(crate) fn fill(&mut self, area: Rect, pixel: Pixel) {
        if area == Rect::whole([self.width, self.rows.len() as u32]) {
            self.rows.iter_mut().for_each(Vec::clear);
            self.background = pixel;
        } else {
            (area.y..area.y + area.height)
                .for_each(|y| self.set(area.x..area.x + area.width, y, &pixel));
        }
    }

    pub(crate) fn read(&self, area: Rect, visit: &mut Visit) -> Result<(), Stop> {
        let end = area.x + area.width;
        for y in area.y..area.y + area.height {
            let mut x = area.x;
            while x < end {
                let pixel = self.get([x, y]);
                let run = (x..end).take_while(|&next| Rc::ptr_eq(self.get([next, y]), pixel));
                let width = run.count() as u32;
                visit(Rect { x, y, width, height: 1 }, pixel)?;
                x += width;
            }
        }
        Ok(())
    }
}
