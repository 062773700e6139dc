//! Reads the definition of a specialisation constant.

use super::Parser;
use crate::text::lex::{Parsed, Tokens};
use crate::{Opcode, Shader, SpecId, Type};

impl<'a> Parser<'a> {
    /// `^name: type = ...`
    pub(super) fn spec(&mut self, tokens: &mut Tokens<'a>) -> Parsed {
        let spelling = tokens.peek();
        tokens.name('^')?;
        let ty = self.scope.annotation(tokens)?;
        tokens.expect("=")?;
        let spec = self.spec_value(tokens, ty)?;
        if self.scope.types.specs()[spec].ty != ty {
            return Err(spelling.error("its value has another type"));
        }
        self.scope.define_spec(spelling, spec)
    }

    fn spec_value(&mut self, tokens: &mut Tokens<'a>, ty: Type) -> Parsed<SpecId> {
        let word = tokens.take();
        match word.text {
            "id" => {
                let (id, name) = (tokens.number()?, tokens.name('.')?);
                let default = self.scope.constant(tokens, &mut self.shader.constants)?;
                Ok(self.with_types(|shader| shader.spec_leaf(id, name, default)))
            }
            "constant" => {
                let value = self.scope.constant(tokens, &mut self.shader.constants)?;
                Ok(self.with_types(|shader| shader.spec_constant(value)))
            }
            text => {
                let opcode = Opcode::named(text).ok_or_else(|| word.unexpected("an operation"))?;
                let mut operands = vec![self.scope.spec(tokens)?];
                while tokens.eat(",") {
                    operands.push(self.scope.spec(tokens)?);
                }
                self.with_types(|shader| shader.spec_operation(opcode, &operands, ty))
                    .map_err(|error| word.error(error.to_string()))
            }
        }
    }

    /// Lends the types read so far to the shader.
    fn with_types<T>(&mut self, change: impl FnOnce(&mut Shader) -> T) -> T {
        std::mem::swap(&mut self.shader.types, &mut self.scope.types);
        let result = change(&mut self.shader);
        std::mem::swap(&mut self.shader.types, &mut self.scope.types);
        result
    }
}
