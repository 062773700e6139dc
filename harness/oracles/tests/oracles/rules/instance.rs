//! A rule's pattern with a type for each operand, as IR and as GLSL.

use std::collections::BTreeMap;

use shakedown_ir::scalars::BOOL;
use shakedown_ir::{
    Builder, Function, FunctionId, Jump, Lane, Lanes, Numeric, Op, Operand, Scalar, Shader, Stage,
    Version, interp,
};
use shakedown_opt::{Rule, Term};

/// The operations that GLSL does not name as the IR does, with the form for scalars first.
const SPELLINGS: &[(Op, &str, &str)] = &[
    (Op::Neg, "-$0", "-$0"),
    (Op::Add, "$0 + $1", "$0 + $1"),
    (Op::Sub, "$0 - $1", "$0 - $1"),
    (Op::Mul, "$0 * $1", "$0 * $1"),
    (Op::Div, "$0 / $1", "$0 / $1"),
    (Op::Rem, "$0 % $1", "$0 % $1"),
    (Op::BitNot, "~$0", "~$0"),
    (Op::BitAnd, "$0 & $1", "$0 & $1"),
    (Op::BitOr, "$0 | $1", "$0 | $1"),
    (Op::BitXor, "$0 ^ $1", "$0 ^ $1"),
    (Op::ShiftLeft, "$0 << $1", "$0 << $1"),
    (Op::ShiftRight, "$0 >> $1", "$0 >> $1"),
    (Op::BitReverse, "bitfieldReverse($0)", "bitfieldReverse($0)"),
    (Op::Equal, "$0 == $1", "equal($0, $1)"),
    (Op::NotEqual, "$0 != $1", "notEqual($0, $1)"),
    (Op::Less, "$0 < $1", "lessThan($0, $1)"),
    (Op::LessEqual, "$0 <= $1", "lessThanEqual($0, $1)"),
    (Op::Greater, "$0 > $1", "greaterThan($0, $1)"),
    (Op::GreaterEqual, "$0 >= $1", "greaterThanEqual($0, $1)"),
    (Op::LogicalNot, "!$0", "not($0)"),
    (Op::LogicalAnd, "$0 && $1", "mix($0, $1, $0)"),
    (Op::LogicalOr, "$0 || $1", "mix($1, $0, $0)"),
    (Op::LogicalXor, "$0 ^^ $1", "notEqual($0, $1)"),
    (Op::Select, "$0 ? $1 : $2", "mix($2, $1, $0)"),
];

pub(super) struct Instance<'a> {
    rule: &'a Rule,
    /// By slot: its type, and whether it is a constant.
    operands: BTreeMap<usize, (Numeric, bool)>,
    pub(super) result: Numeric,
}

/// A pattern with the type of each term.
struct Typed {
    term: Term,
    ty: Numeric,
    operands: Vec<Typed>,
}

impl<'a> Instance<'a> {
    /// Every typing in the rule's domain over scalars, vectors of two, and matrices of two by two.
    pub(super) fn all(rule: &'a Rule) -> Vec<Self> {
        let mut slots = BTreeMap::new();
        find_slots(&rule.pattern, &mut slots);
        let mut instances = Vec::new();
        for (columns, rows) in [(1, 1), (1, 2), (2, 2)] {
            let shaped = Scalar::ALL.map(|kind| Numeric::matrix(kind, columns, rows));
            let shaped = || shaped.into_iter().filter(|ty| ty.is_valid());
            let scalars = || Scalar::ALL.map(Numeric::scalar).into_iter().filter(|_| rows > 1);
            let mut typings = vec![BTreeMap::new()];
            for (&slot, &is_constant) in &slots {
                // A scalar `bool` can choose between values of any shape.
                let types = || shaped().chain(scalars().filter(|ty| ty.kind == BOOL));
                let extend = |typing: &BTreeMap<_, _>| {
                    let with = |ty| typing.clone().into_iter().chain([(slot, (ty, is_constant))]);
                    types().map(|ty| with(ty).collect()).collect::<Vec<_>>()
                };
                typings = typings.iter().flat_map(extend).collect();
                let kinds = [rule.domain.exact, rule.domain.loose].concat();
                typings.retain(|typing| kinds.contains(&typing[&0].0.kind));
            }
            for operands in typings {
                let results = shaped().chain(scalars());
                let candidates =
                    results.map(|result| Self { rule, operands: operands.clone(), result });
                instances.extend(candidates.filter(|it| {
                    (rows == 1 || it.operand_types().chain([it.result]).any(|ty| ty.rows > 1))
                        && it.typed(&rule.pattern, it.result).is_some_and(|top| top.ty == it.result)
                }));
            }
        }
        instances
    }

    pub(super) fn operand_types(&self) -> impl Iterator<Item = Numeric> {
        self.operands.values().map(|&(ty, _)| ty)
    }

    pub(super) fn is_exact(&self) -> bool {
        self.rule.domain.exact.contains(&self.operands[&0].0.kind)
    }

    fn typed(&self, &term: &Term, number_type: Numeric) -> Option<Typed> {
        let (ty, operands) = match term {
            Term::Variable(slot) | Term::Constant(slot) => (self.operands[&slot].0, Vec::new()),
            Term::Number(_) => (number_type, Vec::new()),
            Term::Apply(op, terms) => {
                let peer = terms[Term::peers(op)].iter().find(|it| !matches!(it, Term::Number(_)));
                let peer =
                    peer.map_or(Some(self.result), |it| Some(self.typed(it, self.result)?.ty));
                let operands = terms.iter().map(|it| self.typed(it, peer?));
                let operands: Vec<Typed> = operands.collect::<Option<_>>()?;
                let types: Vec<Numeric> = operands.iter().map(|it| it.ty).collect();
                let chooses = op == Op::Select && types[0] == Numeric::BOOL && types[1] == types[2];
                (if chooses { types[1] } else { op.result_type(&types)? }, operands)
            }
        };
        Some(Typed { term, ty, operands })
    }

    fn pattern(&self) -> Typed {
        self.typed(&self.rule.pattern, self.result).unwrap()
    }

    /// A function that returns the pattern. Its constants, and the variables that `is_known`
    /// picks, are `inputs`.
    pub(super) fn shader(
        &self,
        inputs: &[Vec<Lane>],
        negative_zero: bool,
        mut is_known: impl FnMut() -> bool,
    ) -> (Shader, FunctionId) {
        let mut shader = Shader::new(Stage::Compute, Version { number: 450, es: false });
        let parameters = self.operand_types().map(Into::into).collect();
        let id = shader.functions.add(Function::new("f", parameters, self.result.into()));
        let mut builder = Builder::new(&mut shader, id);
        let mut operands = BTreeMap::new();
        for (index, (&slot, &(ty, is_constant))) in self.operands.iter().enumerate() {
            let lanes = Lanes::new(ty, &inputs[index]).unwrap();
            let constant = builder.shader_mut().constants.numeric(lanes).into();
            let parameter = builder.parameters()[index];
            operands.insert(slot, if is_constant || is_known() { constant } else { parameter });
        }
        let result = self.pattern().emit(&mut builder, &operands, negative_zero);
        builder.jump(Jump::Return, Some(result));
        builder.finish().unwrap();
        (shader, id)
    }

    /// The pattern's value before and after the rule, if that fires.
    pub(super) fn run(&self, inputs: &[Vec<Lane>], negative_zero: bool) -> Option<[Vec<Lane>; 2]> {
        let (mut shader, id) = self.shader(inputs, negative_zero, || false);
        let call = |shader: &Shader| interp::call(shader, id, &inputs.concat(), 1000).unwrap();
        let before = call(&shader);
        self.rule.apply(&mut shader).then(|| [before, call(&shader)])
    }

    /// A shader that reads the operands from bindings 1 and up, and writes the pattern to 0.
    pub(super) fn glsl(&self) -> String {
        let buffer = |binding: usize, name: &str, ty| {
            let ty = type_name(ty);
            format!("layout(std430, binding = {binding}) buffer B{binding} {{ {ty} {name}; }};\n")
        };
        let operands = (1..).zip(&self.operands);
        let buffers: String =
            operands.map(|(at, (slot, &(ty, _)))| buffer(at, &format!("v{slot}"), ty)).collect();
        format!(
            "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n\
             layout(local_size_x = 1) in;\n{}{buffers}void main() {{ result = {}; }}",
            buffer(0, "result", self.result),
            self.pattern().glsl()
        )
    }
}

fn find_slots(term: &Term, slots: &mut BTreeMap<usize, bool>) {
    match *term {
        Term::Variable(slot) => _ = slots.insert(slot, false),
        Term::Constant(slot) => _ = slots.insert(slot, true),
        Term::Number(_) => {}
        Term::Apply(_, terms) => terms.iter().for_each(|term| find_slots(term, slots)),
    }
}

impl Typed {
    fn emit(
        &self,
        builder: &mut Builder<'_>,
        slots: &BTreeMap<usize, Operand>,
        negative_zero: bool,
    ) -> Operand {
        let operands = self.operands.iter().map(|it| it.emit(builder, slots, negative_zero));
        match (self.term, &operands.collect::<Vec<_>>()[..]) {
            (Term::Variable(slot) | Term::Constant(slot), _) => slots[&slot],
            (Term::Number(number), _) => {
                let real = if number == 0 && negative_zero { -0.0 } else { f64::from(number) };
                let lane = match self.ty.kind {
                    Scalar::Bool => (number != 0).into(),
                    Scalar::Int(_) | Scalar::Uint(_) => {
                        Lane::from_number(number.into(), self.ty.kind)
                    }
                    Scalar::Float(width) => Lane::from_real(real, width),
                };
                builder.shader_mut().constants.splat(self.ty, lane).into()
            }
            (Term::Apply(Op::Select, _), &[condition, yes, no]) => {
                builder.select(condition, yes, no)
            }
            (Term::Apply(op, _), operands) => builder.op(op, operands),
        }
    }

    fn glsl(&self) -> String {
        let name = type_name(self.ty);
        let op = match self.term {
            Term::Variable(slot) | Term::Constant(slot) => return format!("v{slot}"),
            Term::Number(number) => {
                return format!(
                    "{name}({})",
                    vec![number.to_string(); self.ty.components()].join(", ")
                );
            }
            Term::Apply(op, _) => op,
        };
        let (first, arguments) = (self.operands[0].ty, ["$0", "$1", "$2"][..op.arity()].join(", "));
        let template = match (op, SPELLINGS.iter().find(|row| row.0 == op)) {
            (Op::Mul, _) if first.is_matrix() => "matrixCompMult($0, $1)".into(),
            (_, Some(row)) => if first.is_scalar() { row.1 } else { row.2 }.into(),
            (Op::BitcastToInt | Op::BitcastToUint | Op::BitcastToFloat, _) => {
                let [from, to] = [first, self.ty].map(|ty| ty.kind.name().trim_end_matches("_t"));
                format!("{from}BitsTo{}{}($0)", to[..1].to_uppercase(), &to[1..])
            }
            _ if op == Op::conversion_to(self.ty.kind) => format!("{name}($0)"),
            _ => format!("{}({arguments})", op.name()),
        };
        let fill = |text: String, (index, operand): (usize, &Self)| {
            text.replace(&format!("${index}"), &operand.glsl())
        };
        format!("({})", self.operands.iter().enumerate().fold(template, fill))
    }
}

fn type_name(ty: Numeric) -> String {
    let (scalar, prefix) = (ty.kind.name(), ty.kind.prefix());
    match (ty.columns, ty.rows) {
        (1, 1) => scalar.into(),
        (1, rows) => format!("{prefix}vec{rows}"),
        (columns, rows) => format!("{prefix}mat{columns}x{rows}"),
    }
}
