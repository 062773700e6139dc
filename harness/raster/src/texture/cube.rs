//! Cube maps: the face that a direction meets, and the texels beyond the edges of a face.

use crate::Number;
use crate::bounds::Bounds;

/// For each face, the axis and the sign of its s and of its t. Its own axis is half its number.
const FACES: [[(usize, f64); 2]; 6] = [
    [(2, -1.0), (1, -1.0)],
    [(2, 1.0), (1, -1.0)],
    [(0, 1.0), (2, 1.0)],
    [(0, 1.0), (2, -1.0)],
    [(0, 1.0), (1, -1.0)],
    [(0, -1.0), (1, -1.0)],
];
/// Axes whose lengths differ by less than this part count as tied, and either may win.
const TIE: f64 = 1.0 / 1024.0;

/// A direction, as one face sees it.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub(super) index: u32,
    /// The length along the face's own axis, which is positive.
    major: Bounds,
    /// The lengths along s and t, divided by that.
    slopes: [Bounds; 2],
}

fn sign(face: usize) -> f64 {
    if face.is_multiple_of(2) { 1.0 } else { -1.0 }
}

/// The preferred choice, in which z wins over y, and y over x.
fn choose(direction: [f64; 3]) -> Face {
    let longer = |best: usize, axis: usize| {
        if direction[axis].abs() >= direction[best].abs() { axis } else { best }
    };
    let axis = (1..3).fold(0, longer);
    let (index, major) = (2 * axis + usize::from(direction[axis] < 0.0), direction[axis].abs());
    let slopes = FACES[index].map(|(axis, sign)| Bounds::exact(sign * direction[axis] / major));
    Face { index: index as u32, major: Bounds::exact(major), slopes }
}

/// The faces that a direction may meet. None if it may have no length.
pub(super) fn faces<N: Number>(direction: [Bounds; 3]) -> Option<[Option<Face>; 6]> {
    let mut faces = [None; 6];
    if !N::IS_RANGE {
        faces[0] = Some(choose(direction.map(Bounds::middle)));
        return Some(faces);
    }
    let least_major = direction.map(Bounds::least_magnitude).into_iter().fold(0.0, f64::max);
    let least_major = least_major * (1.0 - TIE);
    let longest = direction.map(Bounds::magnitude).into_iter().fold(0.0, f64::max);
    // The reciprocal of the length has to be a normal number too.
    if least_major < f32::MIN_POSITIVE.into() || longest > f64::from(f32::MIN_POSITIVE).recip() {
        return None;
    }
    for (index, face) in faces.iter_mut().enumerate() {
        let along = direction[index / 2] * sign(index);
        let major = Bounds { low: along.low.max(least_major), high: along.high };
        let slope = |(axis, sign): (usize, f64)| {
            (direction[axis] * sign).over(major).map(|it| it.clamp(-1.0, 1.0))
        };
        *face = (major.low <= major.high).then(|| Face {
            index: index as u32,
            major,
            slopes: FACES[index].map(slope),
        });
    }
    Some(faces)
}

impl Face {
    /// The position on it, from 0 to 1.
    pub(super) fn position(&self) -> [Bounds; 3] {
        let [s, t] = self.slopes.map(|slope| slope * 0.5 + Bounds::exact(0.5));
        [s, t, Bounds::ZERO]
    }

    /// How fast that position changes if the direction changes by `gradient`. A range has room for
    /// an implementation that bounds or leaves out the share of the major axis.
    pub(super) fn speeds<N: Number>(&self, gradient: [Bounds; 3]) -> [Bounds; 3] {
        let index = self.index as usize;
        let outward = gradient[index / 2] * sign(index);
        let [s, t] = [0, 1].map(|at| {
            let (axis, sign) = FACES[index][at];
            let own = gradient[axis] * sign;
            let change = match N::IS_RANGE {
                true => own.widened::<N>(outward.magnitude()),
                false => own - outward * self.slopes[at].middle(),
            };
            change.over(self.major) * 0.5
        });
        [s, t, Bounds::ZERO]
    }
}

/// The column, the row and the face of a texel that lies at most one step beyond one edge of `face`.
pub(super) fn across_edge(face: u32, texel: [i64; 2], size: u32) -> [u32; 3] {
    let (index, size) = (face as usize, f64::from(size));
    let mut direction = [sign(index); 3];
    for ((axis, sign), at) in FACES[index].into_iter().zip(texel) {
        direction[axis] = sign * ((2 * at + 1) as f64 / size - 1.0);
    }
    let face = choose(direction);
    let [s, t, _] = face.position().map(|at| (at.middle() * size).min(size - 1.0) as u32);
    [s, t, face.index]
}
