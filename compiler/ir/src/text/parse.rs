//! Reads the text form: the shader's header, structs, globals and function signatures.

mod body;
mod fragment;
mod marks;
mod spec;
mod terms;

pub use fragment::{parse_constant, parse_type};

use rustc_hash::FxHashMap;

use super::lex::{ParseError, Parsed, Token, Tokens};
use super::names::{LOCAL_SIZES, numbered, unescaped};
use crate::{
    Aggregate, BuiltinFunction, Decorations, Environment, Flags, Function, FunctionId, Global,
    ImageFormat, InterfaceBlock, Member, Packing, Passing, Precision, Qualifiers, Shader, Stage,
    Storage, Type, Usage, Version, VulkanVersion,
};
use terms::TypeScope;

/// Reads a shader from its text form. Edges follow from the structure; nothing is validated.
pub fn parse(text: &str) -> Result<Shader, ParseError> {
    let tokens = &mut Tokens::new(text);
    let mut parser = header(tokens)?;
    parser.announce(tokens)?;
    parser.items(tokens)?;
    Ok(parser.finish())
}

/// What the spellings of one namespace stand for.
struct Names<'a, T>(FxHashMap<&'a str, T>);

impl<T> Default for Names<'_, T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<'a, T: Copy> Names<'a, T> {
    fn define(&mut self, name: Token<'a>, meaning: T) -> Parsed {
        match self.0.insert(name.text, meaning) {
            None => Ok(()),
            Some(_) => Err(name.error(format!("`{}` is defined twice", name.text))),
        }
    }

    fn get(&self, name: Token<'_>, wanted: &str) -> Parsed<T> {
        self.0.get(name.text).copied().ok_or_else(|| name.unexpected(wanted))
    }
}

struct Parser<'a> {
    /// Its types are in `scope` until the end.
    shader: Shader,
    scope: TypeScope<'a>,
    functions: Names<'a, FunctionId>,
    /// What all arithmetic gets, beside its own flags.
    common_flags: Flags,
}

fn header<'a>(tokens: &mut Tokens<'a>) -> Parsed<Parser<'a>> {
    tokens.expect("shader")?;
    let stage = tokens.read("a stage", Stage::from_name)?;
    let mut shader = Shader::new(stage, Version { number: tokens.number()?, es: tokens.eat("es") });
    let word = tokens.peek().text;
    if let Some(version) =
        VulkanVersion::from_name(word).or((word == "vulkan").then_some(VulkanVersion::V1_0))
    {
        tokens.take();
        (shader.environment, shader.vulkan) = (Environment::Vulkan, version);
    }
    let is_precise;
    (shader.layout, is_precise) = super::stage_layout::read(tokens)?;
    let common_flags = if is_precise { Flags::PRECISE } else { Flags::empty() };
    Ok(Parser { common_flags, ..Parser::new(shader) })
}

impl<'a> Parser<'a> {
    fn new(shader: Shader) -> Self {
        Self {
            shader,
            scope: TypeScope::default(),
            functions: Names::default(),
            common_flags: Flags::empty(),
        }
    }

    /// Reads up to the end of the text.
    fn items(&mut self, tokens: &mut Tokens<'a>) -> Parsed {
        loop {
            let keyword = tokens.take();
            match keyword.text {
                "file" => self.shader.files.push(tokens.name('.')?),
                "spec" => self.spec(tokens)?,
                "struct" => self.structure(tokens)?,
                "const" => self.scope.define_constant(tokens, &mut self.shader.constants)?,
                "global" => self.global(tokens)?,
                "fn" => self.function(tokens)?,
                "" => return Ok(()),
                text => {
                    let axis = LOCAL_SIZES.iter().position(|&word| word == text);
                    let axis = axis
                        .ok_or_else(|| keyword.unexpected("`struct`, `const`, `global` or `fn`"))?;
                    self.shader.layout.local_size_ids[axis] = Some(self.scope.spec(tokens)?);
                }
            }
        }
    }

    fn finish(self) -> Shader {
        Shader { types: self.scope.types, ..self.shader }
    }

    /// Gives each global and function its handle, since a reference may come before its block, and
    /// a call before its callee.
    fn announce(&mut self, tokens: &Tokens<'a>) -> Parsed {
        for words in tokens.all().windows(3).filter(|words| words[0].text == "global") {
            let id = self.shader.globals.add(Global::new("", Type::Void, Storage::Private));
            self.scope.globals.define(words[2], id)?;
        }
        for pair in tokens.all().windows(2).filter(|pair| pair[0].text == "fn") {
            let name = pair[1].text.strip_prefix('@').and_then(unescaped);
            let name = name.ok_or_else(|| pair[1].unexpected("a name that starts with `@`"))?;
            let id = self.shader.functions.add(Function::new(name, Vec::new(), Type::Void));
            self.functions.define(pair[1], id)?;
        }
        Ok(())
    }

    fn structure(&mut self, tokens: &mut Tokens<'a>) -> Parsed {
        let (spelling, name) = (tokens.peek(), tokens.name('#')?);
        tokens.expect("{")?;
        let members = tokens.list("}", |tokens| {
            Ok(Member { name: tokens.name('.')?, ty: self.scope.annotation(tokens)? })
        })?;
        let ty = self.scope.intern(Aggregate::Struct { name, members }, spelling)?;
        self.scope.structs.define(spelling, ty)
    }

    fn global(&mut self, tokens: &mut Tokens<'a>) -> Parsed {
        let storage = tokens.read("a storage class", Storage::from_name)?;
        let (spelling, name) = (tokens.peek(), tokens.name('@')?);
        let mut global = Global::new(name, self.scope.annotation(tokens)?, storage);
        if tokens.peek().text == "(" {
            global.decorations = decorations(tokens)?;
        }
        if tokens.eat("block") {
            let name = tokens.name('.')?;
            let packing = tokens.read("a packing", Packing::from_name)?;
            tokens.expect("{")?;
            global.block =
                Some(InterfaceBlock { name, packing, members: tokens.list("}", decorations)? });
        }
        if tokens.eat("=") {
            global.initializer = Some(self.scope.constant(tokens, &mut self.shader.constants)?);
        }
        self.shader.globals[self.scope.globals.get(spelling, "a global's name")?] = global;
        Ok(())
    }

    fn function(&mut self, tokens: &mut Tokens<'a>) -> Parsed {
        let id = self.functions.get(tokens.take(), "a function's name")?;
        let function = &mut self.shader.functions[id];
        tokens.expect("(")?;
        function.parameters = tokens.list(")", |tokens| self.scope.ty(tokens))?;
        if tokens.peek().text == ":" {
            function.result = self.scope.annotation(tokens)?;
        }
        if tokens.eat("passing") {
            tokens.expect("(")?;
            function.passing =
                tokens.list(")", |tokens| tokens.read("in, out or inout", Passing::from_name))?;
        }
        if tokens.eat("builtin") {
            let token = tokens.peek();
            let builtin = BuiltinFunction::from_name(&tokens.name('.')?);
            function.builtin = Some(builtin.ok_or_else(|| token.unexpected("a builtin function"))?);
        }
        let mark = tokens.peek();
        if tokens.eat("entry") && self.shader.entry_point.replace(id).is_some() {
            return Err(mark.error("there is already an entry point"));
        }
        function.defined = tokens.eat("{");
        if function.defined { self.body(tokens, id) } else { Ok(()) }
    }
}

fn decorations(tokens: &mut Tokens<'_>) -> Parsed<Decorations> {
    let mut decorations = Decorations::default();
    tokens.expect("(")?;
    tokens.list(")", |tokens| {
        let word = tokens.take();
        let flag = word.text.to_ascii_uppercase();
        if let Some((_, field)) =
            numbered(&mut decorations).into_iter().find(|it| it.0 == word.text)
        {
            *field = Some(tokens.number()?);
        } else if let Some(format) = ImageFormat::from_name(word.text) {
            decorations.format = Some(format);
        } else if let Some(precision) = Precision::from_name(word.text) {
            decorations.precision = Some(precision);
        } else if let Some(usage) = Usage::from_name(&flag) {
            decorations.usage |= usage;
        } else {
            let qualifier = Qualifiers::from_name(&flag);
            decorations.qualifiers |= qualifier.ok_or_else(|| word.unexpected("a decoration"))?;
        }
        Ok(())
    })?;
    Ok(decorations)
}
