//! The attributes of functions, such as `[[maximally_reconverges]]`.

use shakedown_syntax::Symbol;
use shakedown_syntax::tree::{self as syntax, Attribute};
use shakedown_typed_tree::Modes;

use crate::checker::{Checked, Checker};
use crate::features::Feature;

const ATTRIBUTES: [(&str, Feature, Modes); 2] = [
    ("maximally_reconverges", Feature::MaximalReconvergence, Modes::MAXIMAL_RECONVERGENCE),
    (
        "subgroup_uniform_control_flow",
        Feature::SubgroupUniformControlFlow,
        Modes::SUBGROUP_UNIFORM_CONTROL_FLOW,
    ),
];

impl Checker<'_> {
    pub(super) fn function_attributes(&mut self, function: &syntax::Function) {
        for &attribute in &self.tree[function.attributes] {
            let _reported = self.function_attribute(attribute, function.name.symbol);
        }
    }

    fn function_attribute(&mut self, attribute: Attribute, function: Symbol) -> Checked<()> {
        let Attribute { name, argument, span } = attribute;
        let text = self.unit.name(name.symbol);
        let Some((text, feature, mode)) = ATTRIBUTES.into_iter().find(|row| row.0 == text) else {
            return self.tolerate(span, format!("`{text}` is not an attribute of a function"));
        };
        self.require(feature, span)?;
        if argument.is_some() {
            return self.tolerate(span, format!("`{text}` takes no argument"));
        }
        if function != Symbol::MAIN {
            self.tolerate(span, format!("`{text}` is only for `main`"))?;
        }
        self.unit.layout.modes |= mode;
        Ok(())
    }
}
