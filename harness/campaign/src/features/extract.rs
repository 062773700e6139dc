//! Finds the features of a test. It runs the front end, and so belongs in a worker.

use std::collections::BTreeSet;

use shakedown_cases::TestFile;
use shakedown_ir_fuzz::PlanChoice;
use shakedown_syntax::{Environment, Options};
use shakedown_test_files::{Section, ShaderTest, Stage};
use shakedown_typed_tree::{
    BinaryOp, BuiltinVariable, Callee, Expr, ExprId, ExprKind, MatrixOrder, Packing, Passing,
    Precision, Qualifiers, Scalar, StmtId, StmtKind, Storage, TextureArgument, TextureOperation,
    Type, TypeId, Unit, Variable,
};

use super::pipeline::draws;
use super::{Features, PREPROCESSING};

/// Builtins that compilers treat as one: the start of their names, and their feature.
const FAMILIES: [(&str, &str); 19] = [
    ("atomicCounter", "atomicCounter()"),
    ("atomic", "atomic()"),
    ("imageAtomic", "imageAtomic()"),
    ("memoryBarrier", "memoryBarrier()"),
    ("lessThan", "comparison"),
    ("greaterThan", "comparison"),
    ("equal", "comparison"),
    ("notEqual", "comparison"),
    ("floatBitsTo", "floatBitsToUint()"),
    ("subgroupMemoryBarrier", "memoryBarrier()"),
    ("subgroupInclusive", "subgroup scan()"),
    ("subgroupExclusive", "subgroup scan()"),
    ("subgroupClusteredRotate", "subgroupRotate()"),
    ("subgroupClustered", "clustered reduction()"),
    ("subgroupQuad", "quad operation()"),
    ("subgroupShuffle", "subgroupShuffle()"),
    ("dotPacked", "dotEXT()"),
    ("dotAcc", "dotEXT()"),
    ("subgroupBallotBit", "ballot bits()"),
];

impl Features {
    pub(crate) fn of(test: &TestFile) -> Self {
        let mut found = Self::default();
        let whole = match test {
            TestFile::Shader(test) => Some(test),
            TestFile::Cfg(test) => {
                test.steps.iter().for_each(|step| found.add(step.name()));
                for line in &test.plan.lines {
                    if let PlanChoice::Form(form, _) = line.choice {
                        found.add(form.name());
                    }
                }
                None
            }
            TestFile::Compile(_) | TestFile::Source(_) => None,
        };
        let (shaders, passthrough) = (test.shaders(), Section::passthrough());
        for (index, shader) in shaders.iter().enumerate() {
            found.add_if(shaders[..index].iter().any(|it| it.stage == shader.stage), "objects");
            if shader.source != passthrough.source {
                found.add_shader(shader, whole);
            }
        }
        whole.into_iter().for_each(|test| found.add_script(test));
        found
    }

    pub(super) fn add(&mut self, name: &str) {
        if !self.0.contains(name) {
            self.0.insert(name.to_owned());
        }
    }

    pub(super) fn add_if(&mut self, holds: bool, name: &str) {
        if holds {
            self.add(name);
        }
    }

    fn add_shader(&mut self, shader: &Section, test: Option<&ShaderTest>) {
        let (version, draws) = (test.and_then(ShaderTest::glsl_version), test.is_some_and(draws));
        self.add_if(shader.stage != Stage::Compute, &format!("{} shader", shader.stage));
        let unspaced = shader.source.replace([' ', '\t', '\r'], "");
        let joined = unspaced.replace("\\\n", "");
        for (text, name) in PREPROCESSING {
            self.add_if(unspaced.contains(text) || joined.contains(text), name);
        }
        let mut options = Options::new(shader.stage);
        options.default_version = version.unwrap_or(options.default_version);
        if let Some(pipeline) = test.and_then(|test| test.pipeline.as_ref()) {
            (options.environment, options.vulkan) = (Environment::Vulkan, pipeline.version);
        }
        let (unit, _) = shakedown_check::analyze(&shader.source, &options);
        // In a fragment shader of GLSL ES, every `int` is `mediump` by default.
        let counts_precision = shader.stage != Stage::Fragment
            || ["lowp", "mediump"].iter().any(|it| joined.contains(it));
        Walk {
            unit: &unit,
            found: self,
            draws,
            counts_precision,
            loops: 0,
            whole: BTreeSet::new(),
        }
        .all();
    }
}

/// The loops and switches around a statement.
#[derive(Clone, Copy, Default)]
struct Nesting {
    in_loop: bool,
    /// A switch inside the innermost loop.
    in_switch: bool,
}

struct Walk<'a> {
    unit: &'a Unit,
    found: &'a mut Features,
    /// Whether the test draws.
    draws: bool,
    counts_precision: bool,
    loops: usize,
    /// The expressions whose value is not used.
    whole: BTreeSet<ExprId>,
}

impl Walk<'_> {
    fn all(mut self) {
        let unit = self.unit;
        let is_parallel = unit.local_size.is_some_and(|size| size != [1; 3]);
        self.found.add_if(is_parallel, "invocations");
        for body in unit.functions.iter().filter_map(|(_, function)| function.body) {
            self.statement(body, Nesting::default());
        }
        self.found.add_if(self.loops > 1, "loops");
        self.found.add_if(has_swap(unit), "swap");
        unit.variables.iter().for_each(|(_, variable)| self.variable(variable));
        unit.exprs.iter().for_each(|(id, expr)| self.expression(id, expr));
    }

    fn statement(&mut self, id: StmtId, around: Nesting) {
        let unit = self.unit;
        match unit[id].kind {
            StmtKind::Block(list) => unit[list].iter().for_each(|&it| self.statement(it, around)),
            StmtKind::Declare(_) => {}
            StmtKind::Expr(expr) => _ = self.whole.insert(expr),
            StmtKind::If { arms, otherwise } => {
                self.found.add("if");
                let bodies = unit[arms].iter().map(|arm| arm.body).chain(otherwise);
                bodies.for_each(|body| self.statement(body, around));
            }
            StmtKind::Loop { test_first, body, step, .. } => {
                self.loops += 1;
                self.whole.extend(step);
                self.found.add("loop");
                self.found.add_if(!test_first, "do-while");
                self.found.add_if(around.in_loop, "loop in loop");
                self.statement(body, Nesting { in_loop: true, in_switch: false });
            }
            StmtKind::Switch { cases, .. } => {
                self.found.add("switch");
                self.found.add_if(around.in_switch, "switch in switch");
                for (index, case) in unit[cases].iter().enumerate() {
                    let (body, is_last) = (&unit[case.body], index + 1 == unit[cases].len());
                    let falls = body.last().is_some_and(|&last| !is_jump(unit[last].kind));
                    self.found.add_if(falls && !is_last, "fall-through");
                    let inside = Nesting { in_switch: true, ..around };
                    body.iter().for_each(|&it| self.statement(it, inside));
                }
            }
            StmtKind::Break => self.found.add("break"),
            StmtKind::Continue => {
                self.found.add("continue");
                self.found.add_if(around.in_switch, "continue in switch");
            }
            StmtKind::Return(_) if around.in_loop || around.in_switch => {
                self.found.add("nested return");
            }
            StmtKind::Return(value) => self.found.add_if(value.is_none(), "return"),
            StmtKind::Discard => {
                self.found.add("discard");
                self.found.add_if(around.in_loop, "discard in loop");
            }
        }
    }

    fn variable(&mut self, variable: &Variable) {
        use BuiltinVariable::{
            GlobalInvocationId, LocalInvocationId, LocalInvocationIndex, SubgroupId,
            SubgroupInvocationId, SubgroupSize,
        };
        match variable.builtin {
            Some(
                GlobalInvocationId | LocalInvocationId | LocalInvocationIndex | SubgroupId
                | SubgroupInvocationId | SubgroupSize,
            ) => {
                return self.found.add("invocation index");
            }
            Some(builtin) => return self.found.add(builtin.name()),
            None => {}
        }
        let is_block = self.unit.types.block(variable.ty).is_some();
        let layout = &variable.qualifiers.layout;
        self.found.add_if(layout.constant_id.is_some(), "specialization constant");
        self.found.add_if(layout.packing == Some(Packing::Scalar), "scalar layout");
        match variable.storage {
            Storage::Uniform if layout.is_push_constant => self.found.add("push constant"),
            Storage::Uniform if is_block => self.found.add("uniform block"),
            Storage::Uniform if variable.initializer.is_some() => {
                self.found.add("uniform initializer");
            }
            Storage::Uniform => self.found.add("uniform"),
            Storage::Shared => self.found.add("shared"),
            Storage::Global => self.found.add("global"),
            Storage::In | Storage::Out => self.found.add_port(self.unit, variable, self.draws),
            Storage::Parameter(Passing::Out | Passing::InOut) => self.found.add("out parameter"),
            Storage::Const | Storage::Local | Storage::Parameter(Passing::In) | Storage::Buffer => {
            }
            // No test has the stages that have the other storages.
            _ => {}
        }
        self.declaration(variable.ty, &variable.qualifiers);
    }

    fn declaration(&mut self, ty: TypeId, qualifiers: &Qualifiers) {
        let Qualifiers { precision, layout, .. } = qualifiers;
        let is_low = precision.is_some_and(|precision| precision != Precision::High);
        self.found.add_if(is_low && self.counts_precision, "low precision");
        self.found.add_if(layout.offset.or(layout.align).is_some(), "explicit offset");
        let is_matrix = self.unit.types.innermost(ty).basic().is_some_and(|it| it.is_matrix());
        let is_row_major = layout.matrix_order == Some(MatrixOrder::RowMajor);
        self.found.add_if(is_matrix && is_row_major, "row_major");
        self.ty(ty);
        if let Type::Struct(id) = self.unit[self.unit.types.innermost(ty)] {
            let unit = self.unit;
            unit[id].fields.iter().for_each(|field| self.declaration(field.ty, &field.qualifiers));
        }
    }

    fn ty(&mut self, ty: TypeId) {
        match self.unit[ty] {
            Type::Basic(basic) => {
                self.found.add_if(basic.is_vector(), "vector");
                self.found.add_if(basic.is_matrix(), "matrix");
                // Every program has these two.
                let is_notable = ![Scalar::BOOL, Scalar::INT].contains(&basic.scalar);
                let name = match basic.scalar {
                    Scalar::INT8 | Scalar::UINT8 => "8-bit integer",
                    Scalar::INT16 | Scalar::UINT16 => "16-bit integer",
                    Scalar::INT64 | Scalar::UINT64 => "64-bit integer",
                    other => other.name(),
                };
                self.found.add_if(is_notable, name);
            }
            Type::Array { element, length } => {
                self.found.add(match self.unit[element] {
                    Type::Struct(id) if self.unit[id].is_block => "array of blocks",
                    Type::Array { .. } => "array of arrays",
                    _ if length.is_none() => "run-time array",
                    _ => "array",
                });
                self.ty(element);
            }
            Type::Struct(id) => self.found.add_if(!self.unit[id].is_block, "struct"),
            // The builtins that use these say more.
            Type::Sampler(_) | Type::Image(_) | Type::Texture(_) | Type::AtomicCounter => {}
            Type::Void | Type::SamplerState { .. } | Type::Subroutine(_) => {}
            Type::Reference(_) => self.found.add("buffer reference"),
            Type::CooperativeMatrix(_) => self.found.add("cooperative matrix"),
            Type::AccelerationStructure | Type::RayQuery => {}
        }
    }

    fn expression(&mut self, id: ExprId, expr: &Expr) {
        self.ty(expr.ty);
        let is_effect = matches!(expr.kind, ExprKind::Assign { .. } | ExprKind::Increment { .. });
        self.found.add_if(is_effect && !self.whole.contains(&id), "nested side effect");
        let is_scalar = |id: ExprId| self.unit[id].ty.basic().is_some_and(|it| it.is_scalar());
        let name = match expr.kind {
            ExprKind::Literal(_) | ExprKind::Variable(_) | ExprKind::Field { .. } => return,
            ExprKind::String(_) | ExprKind::Null | ExprKind::Assign { op: None, .. } => return,
            ExprKind::Index { base, index } => return self.index(base, index),
            ExprKind::Call { callee, .. } => return self.call(callee, expr.is_constant),
            ExprKind::Swizzle { base, .. } if is_scalar(base) => "swizzle of scalar",
            ExprKind::Swizzle { .. } => "swizzle",
            ExprKind::Length(_) => "length method",
            ExprKind::Convert(_) | ExprKind::Construct(_) => "conversion",
            // The sign of a literal is an accident.
            ExprKind::Unary { operand, .. } => match self.unit[operand].kind {
                ExprKind::Literal(_) => return,
                _ => "prefix operator",
            },
            ExprKind::Binary { op, left, .. }
            | ExprKind::Assign { op: Some(op), target: left, .. } => {
                operator(op, self.unit[left].ty.basic().is_none())
            }
            ExprKind::Increment { .. } => "add",
            ExprKind::Logical { .. } => "logical",
            ExprKind::Conditional { .. } => "?:",
            ExprKind::Sequence(_) => "comma",
        };
        self.found.add(name);
    }

    fn index(&mut self, base: ExprId, index: ExprId) {
        let base = &self.unit[base];
        self.found.add_if(!self.unit[index].is_constant, "dynamic index");
        self.found.add_if(base.ty.basic().is_some_and(|it| it.is_vector()), "vector index");
        self.found.add(match base.kind {
            ExprKind::Variable(_) | ExprKind::Field { .. } | ExprKind::Index { .. } => return,
            ExprKind::Swizzle { .. } => "index of swizzle",
            // Compilers turn a constructor of one scalar or vector into a swizzle.
            ExprKind::Construct(parts) => match self.unit[parts] {
                [part] if self.unit[part].ty.basic().is_some_and(|it| !it.is_matrix()) => {
                    "index of constructor"
                }
                _ => "index of value",
            },
            _ => "index of value",
        });
    }

    fn call(&mut self, callee: Callee, is_constant: bool) {
        self.found.add_if(is_constant, "constant call");
        match callee {
            Callee::User(_) => self.found.add("function"),
            Callee::Subroutine(_) => self.found.add("subroutine"),
            Callee::Texture(function) => {
                self.found.add(match function.operation {
                    TextureOperation::Sample => "texture()",
                    TextureOperation::Fetch => "texelFetch()",
                    TextureOperation::Gather => "textureGather()",
                    _ => "texture query()",
                });
                self.found.add_if(function.offset.is_some(), "texel offset");
                self.found.add_if(function.detail == Some(TextureArgument::Gradient), "gradient");
            }
            Callee::Device(function) => self.builtin(function.name()),
            Callee::Builtin(builtin) => self.builtin(builtin.name()),
        }
    }

    fn builtin(&mut self, name: &str) {
        match FAMILIES.iter().find(|family| name.starts_with(family.0)) {
            Some((_, family)) => self.found.add(family),
            None => self.found.add(&format!("{name}()")),
        }
    }
}

/// Whether two variables are copied into each other, directly or through a third.
fn has_swap(unit: &Unit) -> bool {
    let variable = |id: ExprId| match unit[id].kind {
        ExprKind::Variable(variable) => Some(variable),
        _ => None,
    };
    let initialized = unit.variables.iter().filter_map(|(to, it)| Some((to, it.initializer?)));
    let assigned = unit.exprs.iter().filter_map(|(_, expr)| match expr.kind {
        ExprKind::Assign { op: None, target, value } => Some((variable(target)?, value)),
        _ => None,
    });
    let copies = initialized.chain(assigned).filter_map(|(to, from)| Some((to, variable(from)?)));
    let copies: BTreeSet<_> = copies.filter(|(to, from)| to != from).collect();
    copies.iter().any(|&(first, second)| {
        let mut thirds = copies.iter().filter(|copy| copy.0 == second).map(|copy| copy.1);
        thirds.any(|third| third == first || copies.contains(&(third, first)))
    })
}

fn is_jump(kind: StmtKind) -> bool {
    matches!(kind, StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) | StmtKind::Discard)
}

fn operator(op: BinaryOp, is_on_aggregates: bool) -> &'static str {
    use BinaryOp::*;
    match op {
        Add | Subtract => "add",
        Multiply => "multiply",
        MatrixMultiply => "matrix product",
        Divide => "divide",
        Remainder => "remainder",
        ShiftLeft | ShiftRight => "shift",
        BitAnd | BitOr | BitXor => "bitwise",
        Equal | NotEqual if is_on_aggregates => "comparison of aggregates",
        Less | LessEqual | Greater | GreaterEqual | Equal | NotEqual => "comparison",
        LogicalXor => "logical",
    }
}
