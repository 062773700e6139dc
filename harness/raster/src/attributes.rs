//! The inputs of one vertex.

use std::cell::Cell;

use shakedown_language::BuiltinVariable;
use shakedown_test_files::{DrawCall, Scalar};

/// The builtin attributes that the columns of `draw rect` also feed.
const RECT_BUILTINS: [BuiltinVariable; 2] =
    [BuiltinVariable::Vertex, BuiltinVariable::MultiTexCoord0];

/// What an attribute holds if nothing feeds it, and what fills its missing components.
const DEFAULT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// What a vertex shader reads.
pub struct Attributes<'a> {
    pub(crate) call: &'a DrawCall<'a>,
    pub vertex_id: u32,
    pub instance_id: u32,
    /// A location that was asked for and that nothing feeds, which Vulkan forbids.
    pub(crate) unfed: Cell<Option<u32>>,
}

impl Attributes<'_> {
    /// A builtin attribute. The values have the type of the data, which may not be `float`.
    pub fn builtin(&self, variable: BuiltinVariable) -> [Scalar; 4] {
        let of_rect = RECT_BUILTINS.iter().position(|&it| it == variable);
        self.fed(variable.name(), 0, of_rect).unwrap_or_else(|| {
            let current = match variable {
                BuiltinVariable::Color => self.call.state.color.unwrap_or([1.0; 4]),
                BuiltinVariable::Normal => [0.0, 0.0, 1.0, 1.0],
                _ => DEFAULT,
            };
            current.map(Scalar::Float)
        })
    }

    /// An attribute that the shader declares, such as `weights[1]`, or one column of a matrix.
    /// The values have the type of the data, which may not be that of the variable.
    ///
    /// As in piglit, `draw rect` feeds locations 0 and 1 whatever their names. So give the
    /// `location` of the column, if it is known.
    pub fn declared(&self, name: &str, matrix_column: u8, location: Option<u32>) -> [Scalar; 4] {
        let mut columns = self.call.vertices.columns.iter();
        if let Some(column) = columns.position(|it| location.is_some() && it.location == location) {
            return self.of_column(column);
        }
        if self.call.state.is_vulkan && !(self.call.is_rect && location == Some(0)) {
            self.unfed.set(self.unfed.get().or(location));
        }
        let of_rect = location.filter(|_| !name.starts_with("piglit_")).map(|it| it as usize);
        self.fed(name, matrix_column, of_rect).unwrap_or(DEFAULT.map(Scalar::Float))
    }

    /// The data in the column with this name, or else in the column `of_rect` of a rectangle.
    fn fed(&self, name: &str, matrix_column: u8, of_rect: Option<usize>) -> Option<[Scalar; 4]> {
        let DrawCall { vertices, is_rect, .. } = self.call;
        let mut columns = vertices.columns.iter();
        let named = columns.position(|it| it.name == name && it.matrix_column == matrix_column);
        let column = named.or(of_rect.filter(|&it| *is_rect && it < vertices.columns.len()))?;
        Some(self.of_column(column))
    }

    fn of_column(&self, column: usize) -> [Scalar; 4] {
        let values = self.call.vertices.values(self.vertex_id as usize, column);
        let mut filled = DEFAULT.map(|it| Scalar::from_f64(values[0].kind(), it.into()));
        filled[..values.len()].copy_from_slice(values);
        filled
    }
}
