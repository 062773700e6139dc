//! OpenGL's state as a shader sees it: the builtin uniforms.

use std::array::from_fn;

use shakedown_test_files::{DrawState, LightVector, Projection};

use crate::Number;
use crate::bounds::Bounds;

/// Row by row.
pub(crate) type Matrix = [[f64; 4]; 4];

const IDENTITY: Matrix =
    [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];
const BLACK: [f64; 4] = [0.0, 0.0, 0.0, 1.0];
const MATERIAL_AMBIENT: [f64; 4] = [0.2, 0.2, 0.2, 1.0];
const MATERIAL_DIFFUSE: [f64; 4] = [0.8, 0.8, 0.8, 1.0];
/// The relative error of a value that a driver works out in a few operations on floats.
pub(crate) const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;

/// The state of one draw or dispatch.
pub struct Context<'a> {
    pub(crate) state: &'a DrawState,
    /// That of the framebuffer, in a draw.
    pub(crate) size: [u32; 2],
}

impl<'a> Context<'a> {
    pub fn new(state: &'a DrawState) -> Self {
        Self { state, size: [0; 2] }
    }

    /// The floats of a builtin uniform that is no array and no struct, such as
    /// `gl_TextureMatrix[0]` or `gl_LightSource[1].diffuse`. A matrix comes column by column.
    pub fn uniform<N: Number>(&self, name: &str) -> Option<Vec<N>> {
        let name = name.strip_prefix("gl_")?;
        let (name, member) = name.split_once('.').unwrap_or((name, ""));
        let (name, index) = match name.split_once('[') {
            Some((name, index)) => (name, index.strip_suffix(']')?.parse().ok()?),
            None => (name, 0),
        };
        let values = self.matrix(name).or_else(|| self.state_vector(name, index, member))?;
        let number = |value: f64| {
            let is_float = f64::from(value as f32) == value;
            let error = if is_float { 0.0 } else { value.abs() * ROUNDING };
            Bounds::exact(value).widened::<N>(error).to_number()
        };
        Some(values.into_iter().map(number).collect())
    }

    fn matrix(&self, name: &str) -> Option<Vec<f64>> {
        let (name, form) = name.split_once("Matrix")?;
        let [matrix, inverse] = match name {
            "Projection" | "ModelViewProjection" => self.projection(),
            "ModelView" | "Texture" | "Normal" => [IDENTITY; 2],
            _ => return None,
        };
        let matrix = if form.starts_with("Inverse") { inverse } else { matrix };
        let size = if name == "Normal" { 3 } else { 4 };
        let element = |index: usize| match (index / size, index % size) {
            (column, row) if form.ends_with("Transpose") => matrix[column][row],
            (column, row) => matrix[row][column],
        };
        Some((0..size * size).map(element).collect())
    }

    /// The projection matrix and its inverse.
    pub(crate) fn projection(&self) -> [Matrix; 2] {
        let [mut matrix, mut inverse] = [IDENTITY; 2];
        match self.state.projection {
            None => {}
            Some(Projection::Ortho(sides)) => {
                for axis in 0..2 {
                    let [low, high] = [0, 1].map(|side| f64::from(sides[2 * axis + side]));
                    let (half, centre) = ((high - low) / 2.0, high.midpoint(low));
                    (matrix[axis][axis], matrix[axis][3]) = (1.0 / half, -centre / half);
                    (inverse[axis][axis], inverse[axis][3]) = (half, centre);
                }
                (matrix[2][2], inverse[2][2]) = (-1.0, -1.0);
            }
            Some(Projection::Frustum(sides)) => {
                let [.., near, far] = sides.map(f64::from);
                for axis in 0..2 {
                    let [low, high] = [0, 1].map(|side| f64::from(sides[2 * axis + side]));
                    let (half, centre) = ((high - low) / 2.0, high.midpoint(low));
                    (matrix[axis][axis], matrix[axis][2]) = (near / half, centre / half);
                    (inverse[axis][axis], inverse[axis][3]) = (half / near, centre / near);
                }
                let (scale, shift) = ((far + near) / (near - far), 2.0 * far * near / (near - far));
                (matrix[2], matrix[3]) = ([0.0, 0.0, scale, shift], [0.0, 0.0, -1.0, 0.0]);
                inverse[2] = [0.0, 0.0, 0.0, -1.0];
                inverse[3] = [0.0, 0.0, 1.0 / shift, scale / shift];
            }
        }
        [matrix, inverse]
    }

    fn light(&self, light: u32, vector: LightVector) -> [f64; 4] {
        let initial = match (vector, light) {
            (LightVector::Position, _) => [0.0, 0.0, 1.0, 0.0],
            (LightVector::Diffuse | LightVector::Specular, 0) => [1.0; 4],
            _ => BLACK,
        };
        self.state.lights.get(&(light, vector)).map_or(initial, |set| set.map(f64::from))
    }

    /// All but the lights and the clip planes keep their initial values.
    fn state_vector(&self, name: &str, index: u32, member: &str) -> Option<Vec<f64>> {
        let light = |vector| self.light(index, vector);
        // The alpha of a product is the material's.
        let product = |vector, material: [f64; 4]| -> [f64; 4] {
            from_fn(|at| material[at] * if at < 3 { light(vector)[at] } else { 1.0 })
        };
        let name = name.trim_start_matches("Front").trim_start_matches("Back");
        let vector = match (name, member) {
            ("ClipPlane", _) => self.state.clip_planes.get(index as usize)?.map(f64::from),
            ("LightSource", "ambient") => light(LightVector::Ambient),
            ("LightSource", "diffuse") => light(LightVector::Diffuse),
            ("LightSource", "specular") => light(LightVector::Specular),
            ("LightSource", "position") => light(LightVector::Position),
            ("LightSource", "halfVector") => {
                let [x, y, z, _] = normalized(light(LightVector::Position));
                normalized([x, y, z + 1.0, 1.0])
            }
            ("LightSource", "spotDirection") => return Some(vec![0.0, 0.0, -1.0]),
            ("LightProduct", "ambient") => product(LightVector::Ambient, MATERIAL_AMBIENT),
            ("LightProduct", "diffuse") => product(LightVector::Diffuse, MATERIAL_DIFFUSE),
            ("LightModelProduct", _) => [0.04, 0.04, 0.04, 1.0],
            ("LightModel" | "Material", "ambient") => MATERIAL_AMBIENT,
            ("Material", "diffuse") => MATERIAL_DIFFUSE,
            ("Material" | "LightProduct", "emission" | "specular") => BLACK,
            ("EyePlaneS" | "ObjectPlaneS", _) => IDENTITY[0],
            ("EyePlaneT" | "ObjectPlaneT", _) => IDENTITY[1],
            (
                "EyePlaneR" | "EyePlaneQ" | "ObjectPlaneR" | "ObjectPlaneQ" | "TextureEnvColor",
                _,
            )
            | ("Fog", "color") => [0.0; 4],
            _ => return state_scalar(name, member).map(|value| vec![value]),
        };
        Some(vector.to_vec())
    }
}

fn state_scalar(name: &str, member: &str) -> Option<f64> {
    Some(match (name, member) {
        ("NormalScale", _)
        | ("DepthRange", "far" | "diff")
        | ("Fog", "density" | "end" | "scale")
        | ("LightSource", "constantAttenuation")
        | ("Point", "size" | "fadeThresholdSize" | "distanceConstantAttenuation") => 1.0,
        ("DepthRange", "near")
        | ("Fog", "start")
        | ("Material", "shininess")
        | ("LightSource", "spotExponent" | "linearAttenuation" | "quadraticAttenuation")
        | ("Point", "sizeMin" | "distanceLinearAttenuation" | "distanceQuadraticAttenuation") => {
            0.0
        }
        ("LightSource", "spotCutoff") => 180.0,
        ("LightSource", "spotCosCutoff") => -1.0,
        ("Point", "sizeMax") => crate::shape::MAX_POINT_SIZE,
        _ => return None,
    })
}

/// Scales the first three components to length 1.
fn normalized([x, y, z, w]: [f64; 4]) -> [f64; 4] {
    let length = x.hypot(y).hypot(z).max(f64::MIN_POSITIVE);
    [x / length, y / length, z / length, w]
}
