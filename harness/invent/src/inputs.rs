//! The numbers of one input.

use shakedown_test_files::Scalar;
use shakedown_test_making::numbers::script_number;
use shakedown_typed_tree::Basic;

/// One input: a number for whatever is asked for by name. Asking again gives the same.
pub(crate) struct Inputs;

impl Inputs {
    /// The components, column by column, of the variable or member `name`, such as `light[1].color`.
    /// `element` tells apart the vertices, pixels or texels that have one each.
    pub(crate) fn numbers(&mut self, _name: &str, ty: Basic, _element: u32) -> Vec<Scalar> {
        vec![script_number(1.0, ty.scalar); ty.components()]
    }

    /// A number below `count`. The first inputs that are tried get 0.
    pub(crate) fn choice(&mut self, _name: &str, _count: u32) -> u32 {
        0
    }
}
