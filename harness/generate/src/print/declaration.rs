//! Writes types, and the declarations of variables.

use super::{Part, Printer};
use crate::ast::{SizeStyle, Storage, Variable, VariableId};
use crate::precision::Holder;
use crate::types::{Base, Type};

impl Printer<'_> {
    /// The qualifier for one declaration of `holders`, unless the default says the same.
    pub(super) fn precision(&mut self, ty: Type, holders: impl IntoIterator<Item = Holder>) {
        if let Some(precision) = self.program.precisions.qualifier(ty, holders) {
            self.show(format_args!("{precision} "));
        }
    }

    pub(super) fn base(&mut self, base: Base) {
        self.show(self.program.types.base_name(base));
    }

    pub(super) fn ty(&mut self, ty: Type) {
        self.base(ty.base);
        self.sizes(ty, SizeStyle::AfterType);
    }

    pub(super) fn sizes(&mut self, ty: Type, style: SizeStyle) {
        for (dimension, size) in ty.sizes().enumerate() {
            self.text("[");
            match style {
                SizeStyle::Implicit if dimension == 0 => {}
                SizeStyle::Computed(size) | SizeStyle::Specialized(size) if dimension == 0 => {
                    self.argument(size)
                }
                _ => self.show(size),
            }
            self.text("]");
        }
    }

    pub(super) fn storage(&mut self, variable: &Variable) {
        self.text(match variable.storage {
            Storage::Input | Storage::Output => return self.port_qualifiers(variable),
            Storage::Const => "const ",
            Storage::Specialized(id) => {
                return self.show(format_args!("layout(constant_id = {id}) const "));
            }
            Storage::In => "in ",
            Storage::Out => "out ",
            Storage::InOut => "inout ",
            Storage::Uniform => "uniform ",
            Storage::Shared => "shared ",
            Storage::Member { is_row_major: Some(true), .. } => "layout(row_major) ",
            Storage::Member { is_row_major: Some(false), .. } => "layout(column_major) ",
            Storage::Member { is_row_major: None, .. } | Storage::Plain | Storage::Builtin => "",
        });
    }

    /// Variables of one type and storage, without the semicolon.
    pub(super) fn declaration(&mut self, variables: &[VariableId]) {
        let first = &self.program[variables[0]];
        self.text(if first.is_precise { "precise " } else { "" });
        self.storage(first);
        self.precision(first.ty, variables.iter().copied().map(Holder::Variable));
        let has_sized_type = first.size_style == SizeStyle::AfterType;
        match first.ty.base {
            Base::Block(_) => self.varying_block(variables[0]),
            _ if has_sized_type => self.ty(first.ty),
            base => self.base(base),
        }
        self.text(" ");
        self.separated(variables, |printer, id| {
            let variable = &printer.program[id];
            printer.part(Part::Declaration(id), |printer| printer.text(&variable.name));
            if !has_sized_type {
                printer.sizes(variable.ty, variable.size_style);
            }
            if let Some(value) = variable.initializer.filter(|_| variable.storage != Storage::Out) {
                printer.text(" = ");
                printer.argument(value);
            }
        });
    }
}
