//! Indexing, member selection, swizzles and `length()`.

use shakedown_syntax::tree::{self as syntax, Ident};
use shakedown_syntax::{Span, Stage, Symbol};
use shakedown_typed_tree::{
    Basic, Expr, ExprId, ExprKind, Modifiers, Precision, Storage, StructId, Swizzle, Type, TypeId,
};

use crate::checker::{Checked, Checker};
use crate::features::Feature;
use crate::types::facts::Contents;

const COMPONENT_SETS: [&[u8; 4]; 3] = [b"xyzw", b"rgba", b"stpq"];

/// Reads a swizzle of a vector with `size` components, or says what is wrong with it.
fn parse_swizzle(text: &[u8], size: u8) -> Result<Swizzle, &'static str> {
    let set = COMPONENT_SETS.into_iter().find(|set| set.contains(&text[0])).unwrap_or(b"xyzw");
    let mut swizzle = Swizzle { components: [0; 4], count: 0 };
    for letter in text {
        let component = set.iter().position(|known| known == letter);
        let component =
            component.ok_or("its letters must all come from `xyzw`, `rgba` or `stpq`")? as u8;
        if component >= size {
            return Err("it names a component that is not there");
        }
        let slot = swizzle.components.get_mut(usize::from(swizzle.count));
        *slot.ok_or("it has more than four components")? = component;
        swizzle.count += 1;
    }
    Ok(swizzle)
}

impl Checker<'_> {
    pub(crate) fn index(
        &mut self,
        base: syntax::ExprId,
        index: syntax::ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        let (base, index) = (self.expression(base), self.integer_value(index, "an index"));
        self.element(base?, index?, span)
    }

    pub(crate) fn element(&mut self, base: ExprId, index: ExprId, span: Span) -> Checked<ExprId> {
        let Expr { ty: base_type, precision, .. } = self.unit[base];
        match self.unit[base_type] {
            Type::Basic(_) => self.require_arithmetic(base_type, span)?,
            Type::Reference(_) => {
                self.check_readable(base)?;
                return self.binary(syntax::BinaryOp::Add, base, index, span);
            }
            Type::CooperativeMatrix(id) => {
                let is_negative = self.evaluate(index).is_ok_and(|value| value < 0);
                self.ensure(!is_negative, self.unit[index].span, "an index cannot be negative")?;
                let ty = Basic::scalar(self.unit[id].component).id();
                return Ok(self.add_dynamic(
                    ExprKind::Index { base, index },
                    ty,
                    span,
                    Some(Precision::High),
                ));
            }
            _ => {}
        }
        let (ty, length) = self.require_elements(base_type, "can be indexed", span)?;
        let is_implicit = length.is_none() && !self.is_run_time_array(base);
        let (index_span, is_fixed) = (self.unit[index].span, self.unit[index].is_fixed());
        let is_past = |checker: &Self, value: i128| {
            length.is_some_and(|length| value >= length.into()) && checker.bounds_indices(base_type)
        };
        match self.evaluate(index) {
            Ok(value) if value < 0 || is_past(self, value) => {
                let name = self.unit.type_name(base_type);
                return self
                    .fail(index_span, format!("index {value} is out of range for `{name}`"));
            }
            Ok(value) if is_implicit => self.note_index(base, value as u32),
            Err(_) if is_implicit => {
                self.index_unsized(base, index_span)?;
                self.check_variable_index(base, index_span)?;
            }
            Err(_) if !is_fixed => self.check_variable_index(base, index_span)?,
            // A constant whose value is undefined is a hazard at run time, like any other index.
            _ => {}
        }
        let kind = ExprKind::Index { base, index };
        let (is_constant, is_specialized) = self.constancy([base, index]);
        Ok(self.add_expr(Expr { kind, ty, span, precision, is_constant, is_specialized }))
    }

    /// The type and number of the elements, columns or components of `ty`.
    pub(crate) fn elements(&self, ty: TypeId) -> Option<(TypeId, Option<u32>)> {
        match self.unit[ty] {
            Type::Array { element, length } => Some((element, length)),
            Type::Basic(Basic { rows: 1, .. }) => None,
            Type::Basic(Basic { scalar, columns: 1, rows }) => {
                Some((Basic::scalar(scalar).id(), Some(rows.into())))
            }
            Type::Basic(Basic { scalar, columns, rows }) => {
                Some((Basic::vector(scalar, rows).id(), Some(columns.into())))
            }
            _ => None,
        }
    }

    fn require_elements(
        &mut self,
        ty: TypeId,
        predicate: &str,
        span: Span,
    ) -> Checked<(TypeId, Option<u32>)> {
        if let Some(elements) = self.elements(ty) {
            return Ok(elements);
        }
        let name = self.unit.type_name(ty);
        self.fail(span, format!("only arrays, vectors and matrices {predicate}, not `{name}`"))
    }

    fn check_variable_index(&mut self, base: ExprId, span: Span) -> Checked<()> {
        let ty = self.unit[base].ty;
        if !self.holds(ty, Contents::ARRAY) {
            return Ok(());
        }
        if self.holds(ty, Contents::OPAQUE) {
            return self.check_opaque_index(ty, span);
        }
        let Some(place) = self.place(base) else { return Ok(()) };
        let Some(root) = place.root.map(|root| &self.unit[root]) else { return Ok(()) };
        let is_resource = root.storage == Storage::Buffer && self.holds(ty, Contents::BLOCK);
        let is_color = self.unit.stage == Stage::Fragment && root.storage == Storage::Out;
        if root.storage == Storage::Uniform && self.holds(ty, Contents::BLOCK) {
            self.require(Feature::UniformBlockIndexing, span)
        } else if is_resource || (is_color && root.builtin.is_none()) {
            self.require(Feature::ResourceIndexing, span)
        } else {
            Ok(())
        }
    }

    /// `base.name`
    pub(crate) fn member_or_swizzle(
        &mut self,
        base: syntax::ExprId,
        name: Ident,
        span: Span,
    ) -> Checked<ExprId> {
        let base = self.expression(base)?;
        let ty = self.unit[base].ty;
        match self.unit[ty] {
            Type::Basic(basic) if !basic.is_matrix() => {
                return self.swizzle(base, basic, name, span);
            }
            Type::Struct(id) | Type::Reference(id) => {
                if self.is_reference(base) {
                    self.check_readable(base)?;
                }
                if let Some(&field) = self.field_positions.get(&(id, name.symbol)) {
                    self.require_builtin_member(name)?;
                    return Ok(self.field(base, id, field, span));
                }
            }
            _ => {}
        }
        let (owner, member) = (self.unit.type_name(ty), self.unit.name(name.symbol));
        self.fail(name.span, format!("`{owner}` has no member `{member}`"))
    }

    pub(crate) fn field(
        &mut self,
        base: ExprId,
        owner: StructId,
        field: u32,
        span: Span,
    ) -> ExprId {
        self.mark_member(owner, field, Modifiers::USED);
        let member = &self.unit[owner].fields[field as usize];
        self.add_expr(Expr {
            kind: ExprKind::Field { base, field },
            ty: member.ty,
            span,
            precision: member.qualifiers.precision,
            is_constant: self.unit[base].is_constant,
            is_specialized: self.unit[base].is_specialized,
        })
    }

    fn swizzle(&mut self, base: ExprId, basic: Basic, name: Ident, span: Span) -> Checked<ExprId> {
        let text = self.unit.name(name.symbol);
        let swizzle = match parse_swizzle(text.as_bytes(), basic.rows) {
            Ok(swizzle) => swizzle,
            Err(problem) => {
                return self
                    .fail(name.span, format!("`{text}` is not a swizzle of `{basic}`: {problem}"));
            }
        };
        if basic.is_scalar() {
            self.require(Feature::ScalarSwizzle, span)?;
        }
        let ty = Basic::vector(basic.scalar, swizzle.count).id();
        if swizzle.count > 1 {
            self.require_arithmetic(ty, span)?;
        }
        Ok(self.add_operation(ExprKind::Swizzle { base, swizzle }, ty, span, &[base]))
    }

    /// `base.name()`
    pub(crate) fn method(
        &mut self,
        base: syntax::ExprId,
        name: Ident,
        span: Span,
    ) -> Checked<ExprId> {
        let base = self.expression(base)?;
        self.ensure(name.symbol == Symbol::LENGTH, name.span, "the only method is `length()`")?;
        let ty = self.unit[base].ty;
        let kind = ExprKind::Length(base);
        if self.cooperative_matrix_of(base).is_some() {
            return Ok(self.add_dynamic(kind, TypeId::INT, span, None));
        }
        let (_, length) = self.require_elements(ty, "have a length", span)?;
        let feature =
            if ty.basic().is_some() { Feature::VectorLength } else { Feature::ArrayValues };
        self.require(feature, span)?;
        // A per-vertex array gets its size from a layout, which must come first.
        let is_known_later = || {
            self.is_run_time_array(base)
                || (self.has(Feature::ImplicitLength) && !self.is_whole_vertex_array(base))
        };
        self.ensure(length.is_some() || is_known_later(), span, "this array has no size yet")?;
        let is_unbounded = length.is_none() && self.place(base).is_some_and(|it| it.root.is_none());
        self.ensure(!is_unbounded, span, "the length of an array behind a reference is not known")?;
        let is_specialized = self.unit.types.specialized_length(ty).is_some();
        let is_constant = length.is_some() && !is_specialized;
        Ok(self.add_expr(Expr {
            kind,
            ty: TypeId::INT,
            span,
            precision: None,
            is_constant,
            is_specialized,
        }))
    }
}
