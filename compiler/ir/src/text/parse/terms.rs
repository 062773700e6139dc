//! Reads types and constants.

use super::Names;
use crate::text::lex::{Parsed, Token, Tokens};
use crate::text::names::{PLAIN_OPAQUES, numeric_named, parse_literal};
use crate::{
    Aggregate, ConstantId, Constants, Dimension, GlobalId, ImageShape, Lane, Lanes, Numeric,
    Opaque, Scalar, SpecId, Type, Types,
};

/// How deep types and constants may nest. Code that takes them apart is recursive.
const MAX_DEPTH: u32 = 512;

/// The types and named constants read so far.
#[derive(Default)]
pub(super) struct TypeScope<'a> {
    pub(super) types: Types,
    pub(super) structs: Names<'a, Type>,
    pub(super) globals: Names<'a, GlobalId>,
    specs: Names<'a, SpecId>,
    /// By aggregate: how deep it nests.
    depths: Vec<u32>,
    /// By specialisation constant: how deep the types in its expression nest.
    spec_depths: Vec<u32>,
    constants: Names<'a, Nested>,
}

/// A constant, and how deep it nests.
type Nested = (ConstantId, u32);

fn within_limit(depth: u32, at: Token<'_>) -> Parsed<u32> {
    if depth > MAX_DEPTH {
        return Err(at.error(format!("types and constants nest at most {MAX_DEPTH} deep")));
    }
    Ok(depth)
}

impl<'a> TypeScope<'a> {
    pub(super) fn intern(&mut self, aggregate: Aggregate, at: Token<'_>) -> Parsed<Type> {
        let depth_of = |ty| if let Type::Aggregate(id) = ty { self.depths[id.index()] } else { 0 };
        let depth_of_spec = |spec: SpecId| self.spec_depths[spec.index()];
        let inner = match &aggregate {
            Aggregate::Array { element, .. } => depth_of(*element),
            &Aggregate::SpecializedArray { element, length } => {
                depth_of(element).max(depth_of_spec(length))
            }
            Aggregate::Reference { .. } => 0,
            &Aggregate::CooperativeMatrix { scope, rows, columns, usage, .. } => {
                [scope, rows, columns, usage].map(depth_of_spec).into_iter().max().unwrap_or(0)
            }
            Aggregate::Struct { members, .. } => {
                members.iter().map(|member| depth_of(member.ty)).max().unwrap_or(0)
            }
        };
        let depth = within_limit(inner + 1, at)?;
        let id = self.types.intern(aggregate);
        self.depths.resize(self.types.aggregates().slot_count(), depth);
        Ok(Type::Aggregate(id))
    }

    pub(super) fn define_spec(&mut self, spelling: Token<'a>, spec: SpecId) -> Parsed {
        // One definition may have added several.
        let specs = self.types.specs();
        let mut added: Vec<_> =
            specs.iter().rev().take(specs.len() - self.spec_depths.len()).collect();
        while let Some((_, spec)) = added.pop() {
            let own = if let Type::Aggregate(id) = spec.ty { self.depths[id.index()] } else { 0 };
            let operands = spec.operands().iter().map(|it| self.spec_depths[it.index()]);
            self.spec_depths.push(operands.fold(own, u32::max));
        }
        self.specs.define(spelling, spec)
    }

    pub(super) fn spec(&self, tokens: &mut Tokens<'a>) -> Parsed<SpecId> {
        self.specs.get(tokens.take(), "a specialisation constant defined above")
    }

    /// What follows `ref`.
    fn reference(&self, tokens: &mut Tokens<'a>) -> Parsed<Aggregate> {
        tokens.expect("<")?;
        let block = self.globals.get(tokens.take(), "a global")?;
        tokens.expect(">").map(|()| Aggregate::Reference { block })
    }

    /// What follows `coopmat`.
    fn cooperative_matrix(&self, tokens: &mut Tokens<'a>) -> Parsed<Aggregate> {
        tokens.expect("<")?;
        let component = scalar(tokens)?;
        let mut next = || tokens.expect(",").and_then(|()| self.spec(tokens));
        let (scope, rows, columns, usage) = (next()?, next()?, next()?, next()?);
        tokens.expect(">")?;
        Ok(Aggregate::CooperativeMatrix { component, scope, rows, columns, usage })
    }

    /// A colon and a type.
    pub(super) fn annotation(&mut self, tokens: &mut Tokens<'a>) -> Parsed<Type> {
        tokens.expect(":")?;
        self.ty(tokens)
    }

    pub(super) fn ty(&mut self, tokens: &mut Tokens<'a>) -> Parsed<Type> {
        let mut open_arrays = 0;
        while tokens.eat("[") {
            open_arrays += 1;
        }
        let word = tokens.take();
        let mut ty = match word.text {
            "void" => Type::Void,
            "image" => Type::Opaque(Opaque::Image(image_shape(tokens)?)),
            "sampler" => Type::Opaque(Opaque::Sampler(image_shape(tokens)?)),
            "texture" => Type::Opaque(Opaque::Texture(image_shape(tokens)?)),
            "ref" => self.intern(self.reference(tokens)?, word)?,
            "coopmat" => self.intern(self.cooperative_matrix(tokens)?, word)?,
            text if let Some(plain) = PLAIN_OPAQUES.iter().find(|it| it.0 == text) => {
                Type::Opaque(plain.1)
            }
            text => match numeric_named(text) {
                Some(numeric) => numeric.into(),
                None => self.structs.get(word, "a type")?,
            },
        };
        for _ in 0..open_arrays {
            let array = match tokens.eat(";") {
                true if tokens.peek().text.starts_with('^') => {
                    Aggregate::SpecializedArray { element: ty, length: self.spec(tokens)? }
                }
                is_sized => Aggregate::Array {
                    element: ty,
                    length: is_sized.then(|| tokens.number()).transpose()?,
                },
            };
            tokens.expect("]")?;
            ty = self.intern(array, word)?;
        }
        Ok(ty)
    }

    pub(super) fn constant(
        &mut self,
        tokens: &mut Tokens<'a>,
        constants: &mut Constants,
    ) -> Parsed<ConstantId> {
        Ok(self.nested_constant(tokens, constants, 0)?.0)
    }

    /// `&name = constant`
    pub(super) fn define_constant(
        &mut self,
        tokens: &mut Tokens<'a>,
        constants: &mut Constants,
    ) -> Parsed {
        let spelling = tokens.peek();
        tokens.name('&')?;
        tokens.expect("=")?;
        let constant = self.nested_constant(tokens, constants, 0)?;
        self.constants.define(spelling, constant)
    }

    fn nested_constant(
        &mut self,
        tokens: &mut Tokens<'a>,
        constants: &mut Constants,
        depth: u32,
    ) -> Parsed<Nested> {
        let first = tokens.peek();
        if first.text.starts_with('&') {
            return self.constants.get(tokens.take(), "a constant defined above");
        }
        if let Some((kind, lane)) = parse_literal(first.text) {
            tokens.take();
            return Ok((constants.splat(Numeric::scalar(kind), lane), 0));
        }
        if first.text.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
            return Err(first.unexpected("a literal in range"));
        }
        let ty = self.ty(tokens)?;
        tokens.expect("(")?;
        if tokens.look_ahead(1).text == ")" && tokens.eat("poison") {
            tokens.take();
            return Ok((constants.poison(ty), 0));
        }
        if tokens.eat("null") {
            return tokens.expect(")").map(|()| (constants.null(ty), 0));
        }
        if ty == Type::Opaque(Opaque::String) {
            let text = tokens.name('.')?;
            return tokens.expect(")").map(|()| (constants.string(&text), 0));
        }
        if let Type::Numeric(ty) = ty {
            return Ok((numeric_constant(tokens, constants, ty)?, 0));
        }
        let depth = within_limit(depth + 1, first)?;
        let parts = tokens.list(")", |tokens| self.nested_constant(tokens, constants, depth))?;
        let (parts, depths): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        let own_depth = within_limit(depths.into_iter().max().unwrap_or(0) + 1, first)?;
        Ok((constants.aggregate(ty, parts), own_depth))
    }
}

fn numeric_constant(
    tokens: &mut Tokens<'_>,
    constants: &mut Constants,
    ty: Numeric,
) -> Parsed<ConstantId> {
    let first = tokens.peek();
    let lanes = tokens.list(")", |tokens| {
        tokens.read("a component of the constant's kind", |text| component(ty.kind, text))
    })?;
    let lanes = Lanes::new(ty, &lanes);
    let wrong_count = || first.error(format!("the constant needs {} components", ty.components()));
    Ok(constants.numeric(lanes.ok_or_else(wrong_count)?))
}

fn component(kind: Scalar, text: &str) -> Option<Lane> {
    if let Some(digits) = text.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).ok().map(Lane::from_bits);
    }
    match text {
        "poison" => Some(Lane::POISON),
        _ => parse_literal(text).filter(|literal| literal.0 == kind).map(|(_, lane)| lane),
    }
}

fn scalar(tokens: &mut Tokens<'_>) -> Parsed<Scalar> {
    tokens.read("a scalar type", |text| Scalar::ALL.into_iter().find(|kind| kind.name() == text))
}

fn image_shape(tokens: &mut Tokens<'_>) -> Parsed<ImageShape> {
    tokens.expect("<")?;
    let shape = ImageShape {
        kind: scalar(tokens)?,
        dimension: tokens.read("a dimension", Dimension::from_name)?,
        arrayed: tokens.eat("arrayed"),
        multisampled: tokens.eat("multisampled"),
        shadow: tokens.eat("shadow"),
    };
    tokens.expect(">")?;
    Ok(shape)
}
