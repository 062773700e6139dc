//! Declarations, types and qualifiers.

use super::Writer;
use super::expression::{ASSIGNMENT, CONDITIONAL};

const QUALIFIERS: &str = "const in out inout attribute varying uniform buffer shared centroid \
    sample patch smooth flat noperspective invariant precise coherent volatile restrict readonly \
    writeonly lowp mediump highp subroutine";
const DIMENSIONS: &str = "1D 2D 3D Cube 2DRect 1DArray 2DArray CubeArray Buffer 2DMS 2DMSArray";
const SHADOW_DIMENSIONS: &str = "1D 2D Cube 2DRect 1DArray 2DArray CubeArray";

impl Writer<'_, '_> {
    pub(super) fn global(&mut self) {
        match self.below(8) {
            0..=3 => {
                self.prototype();
                self.block();
            }
            4 if self.one_in(4) => self.put(";"),
            4 => self.qualifiers_alone(),
            _ => self.declaration(),
        }
    }

    pub(super) fn declaration(&mut self) {
        match self.below(10) {
            0..=3 => return self.variables(),
            4 => self.prototype(),
            5 => {
                self.put("precision");
                self.put_one_of("lowp mediump highp");
                self.specifier();
            }
            6 => {
                self.qualifiers();
                self.name();
                self.members();
                self.sometimes(2, Self::sized_name);
            }
            7 => {
                self.qualifiers();
                self.list(",", Self::name);
            }
            // Inside a function, `glsl` takes the `;` after these for a statement of its own.
            8 if !self.is_compared => return self.qualifiers_alone(),
            _ => {
                // A type's name alone would be a variable's name to a parser with no symbol table.
                self.sometimes(3, Self::qualifiers);
                if self.one_in(2) {
                    self.structure()
                } else {
                    self.builtin_type()
                }
                self.array_sizes();
                self.sometimes(4, |this| this.between(",", Self::declarator, ""));
            }
        }
        self.put(";");
    }

    fn qualifiers_alone(&mut self) {
        self.qualifiers();
        self.put(";");
    }

    pub(super) fn variables(&mut self) {
        self.full_type();
        self.list(",", Self::declarator);
        self.put(";");
    }

    fn declarator(&mut self) {
        self.sized_name();
        if self.one_in(2) {
            self.put("=");
            self.initializer();
        }
    }

    pub(super) fn initializer(&mut self) {
        if self.has_room() && self.one_in(4) {
            let close = if self.one_in(3) { ", }" } else { "}" };
            self.between("{", |this| this.list(",", Self::initializer), close);
        } else {
            self.expression(ASSIGNMENT);
        }
    }

    fn prototype(&mut self) {
        let parameter = |this: &mut Self| {
            this.full_type();
            this.sometimes(2, Self::sized_name);
        };
        self.full_type();
        self.name();
        match self.below(4) {
            0 | 1 => self.put("( )"),
            2 => self.put("( void )"),
            _ => self.between("(", |this| this.list(",", parameter), ")"),
        }
    }

    fn structure(&mut self) {
        self.put("struct");
        self.sometimes(2, Self::name);
        self.members();
    }

    fn members(&mut self) {
        let member = |this: &mut Self| {
            this.full_type();
            this.list(",", Self::sized_name);
            this.put(";");
        };
        self.between("{", |this| this.list("", member), "}");
    }

    fn sized_name(&mut self) {
        self.name();
        self.array_sizes();
    }

    pub(super) fn array_sizes(&mut self) {
        while self.has_room() && self.one_in(6) {
            self.between("[", |this| this.sometimes(2, |this| this.expression(CONDITIONAL)), "]");
        }
    }

    pub(super) fn full_type(&mut self) {
        self.sometimes(3, Self::qualifiers);
        self.specifier();
    }

    fn specifier(&mut self) {
        match self.below(8) {
            7 if self.has_room() => self.structure(),
            5 | 6 => self.name(),
            _ => self.builtin_type(),
        }
        self.array_sizes();
    }

    pub(super) fn builtin_type(&mut self) {
        let parts: &[&str] = match self.below(8) {
            0..=2 => &["void float int uint bool double atomic_uint"],
            3 | 4 => &["vec ivec uvec bvec dvec", "2 3 4"],
            5 => &["mat dmat", "2 3 4 2x2 2x3 2x4 3x2 3x3 3x4 4x2 4x3 4x4"],
            6 if self.one_in(2) => &["sampler", SHADOW_DIMENSIONS, "Shadow"],
            _ => &["sampler isampler usampler image iimage uimage", DIMENSIONS],
        };
        let keyword: String = parts.iter().map(|part| self.pick(part)).collect();
        self.put(&keyword);
    }

    fn qualifiers(&mut self) {
        self.list("", |this| match if this.has_room() { this.below(8) } else { 0 } {
            7 => this.between("subroutine (", |this| this.list(",", Self::name), ")"),
            5 | 6 => this.between("layout (", |this| this.list(",", Self::layout_item), ")"),
            _ => this.put_one_of(QUALIFIERS),
        });
    }

    fn layout_item(&mut self) {
        match self.below(4) {
            0 => self.put_one_of("std140 shared packed row_major shared_"),
            1 => self.name(),
            _ => {
                self.put_one_of("location binding local_size_x");
                self.put("=");
                self.expression(CONDITIONAL);
            }
        }
    }
}
