//! Reads one type or one constant into a shader. It is first read into another and validated there,
//! since nothing ever takes a malformed one out of a shader again.

use super::Parser;
use crate::text::lex::{ParseError, Parsed, Token, Tokens};
use crate::text::print::type_definitions;
use crate::{
    Aggregate, CloneError, Cloner, ConstantId, Decorations, Global, GlobalId, InterfaceBlock,
    Member, Packing, Remap, Shader, Storage, Type, validate,
};

/// The type with this spelling, which may name the shader's structs, referenced blocks and
/// specialisation constants.
pub fn parse_type(shader: &mut Shader, text: &str) -> Result<Type, ParseError> {
    import(shader, text, |parser, tokens| parser.scope.ty(tokens), |cloner, ty| cloner.ty(ty))
}

/// The constant with this spelling, which may name what a type may.
pub fn parse_constant(shader: &mut Shader, text: &str) -> Result<ConstantId, ParseError> {
    import(
        shader,
        text,
        |parser, tokens| parser.scope.constant(tokens, &mut parser.shader.constants),
        |cloner, constant| cloner.constant(constant),
    )
}

fn import<T>(
    shader: &mut Shader,
    text: &str,
    read: impl for<'a> FnOnce(&mut Parser<'a>, &mut Tokens<'a>) -> Parsed<T>,
    copy: impl FnOnce(&mut Cloner<'_>, T) -> Result<T, CloneError>,
) -> Parsed<T> {
    let names_something = text.contains(['#', '@', '^']);
    let (definitions, globals) =
        if names_something { type_definitions(shader) } else { Default::default() };
    let (mut parser, mut remap) = (Parser::new(shader.empty_like()), Remap::default());
    for (id, _) in shader.globals.iter().filter(|it| it.1.storage == Storage::Referenced) {
        if let Some(text) = globals.get(&id) {
            let stand_in = parser.stand_in_for_block(Token { text, line: 1 })?;
            remap.globals.insert(stand_in, id);
        }
    }
    parser.items(&mut Tokens::new(&definitions))?;
    let tokens = &mut Tokens::new(text);
    let (first, item) = (tokens.peek(), read(&mut parser, tokens)?);
    if !tokens.peek().text.is_empty() {
        return Err(tokens.peek().unexpected("the end of the text"));
    }
    let scratch = parser.finish();
    validate(&scratch).map_err(|error| first.error(error.violation.to_string()))?;
    copy(&mut Cloner::new(&scratch, shader, &mut remap), item)
        .map_err(|error| first.error(error.to_string()))
}

impl<'a> Parser<'a> {
    /// A valid block for references to name, whose contents do not matter.
    fn stand_in_for_block(&mut self, spelling: Token<'a>) -> Parsed<GlobalId> {
        let members = vec![Member { name: String::new(), ty: Type::INT }];
        let ty = self.scope.intern(Aggregate::Struct { name: String::new(), members }, spelling)?;
        let members = vec![Decorations::default()];
        let block = Some(InterfaceBlock { name: String::new(), packing: Packing::Std430, members });
        let id =
            self.shader.globals.add(Global { block, ..Global::new("", ty, Storage::Referenced) });
        self.scope.globals.define(spelling, id).map(|()| id)
    }
}
