//! Makes new inputs: from nothing, or from one that came near to what is wanted.

use std::collections::BTreeMap;

use shakedown_typed_tree::{Basic, BinaryOp, ExprKind};

use crate::flow::{Keys, constant};
use crate::goals::{Approach, Goal, Relation, Side};
use crate::inputs::{Floats, Gene, Inputs, Integers};
use crate::random::Random;
use crate::stages::OWN_PREFIX;
use crate::subject::Subject;
use crate::trial::Trial;

/// The styles of the first inputs, and whether they make other choices than the first.
const OPENINGS: [(Floats, Integers, bool); 6] = [
    (Floats::Fractions, Integers::Counts, false),
    (Floats::Signed, Integers::Indices, false),
    (Floats::Fractions, Integers::Flags, true),
    (Floats::Directions, Integers::Counts, true),
    (Floats::Large, Integers::Sizes, false),
    (Floats::Spread, Integers::Serial, true),
];

pub(super) struct Breeder<'a> {
    subject: &'a Subject<'a>,
    pub(super) random: Random,
    fresh_count: usize,
    /// The keys that any input was asked for, and that can change a result.
    keys: BTreeMap<String, Option<Basic>>,
    /// Numbers that the code compares or masks something with, and the inputs which that comes from.
    landmarks: Vec<(Keys, f64)>,
}

impl<'a> Breeder<'a> {
    pub(super) fn new(subject: &'a Subject<'a>, seed: u64) -> Self {
        let landmark = |goal: &Goal| match [goal.left, goal.right] {
            _ if goal.relation == Relation::Weighs => None,
            [Side::Number(number), _] | [_, Side::Number(number)] => {
                Some((subject.keys_of(goal), number))
            }
            _ => None,
        };
        let mut landmarks: Vec<_> = subject.goals.iter().filter_map(landmark).collect();
        for (position, unit) in subject.units.iter().enumerate() {
            for (id, expr) in unit.exprs.iter() {
                if let ExprKind::Binary { op: BinaryOp::BitAnd, left, right } = expr.kind {
                    let mask = constant(unit, right).or(constant(unit, left));
                    landmarks.extend(mask.map(|it| (subject.flow.of(position, id), it)));
                }
            }
        }
        Self { subject, random: Random(seed), fresh_count: 0, keys: BTreeMap::new(), landmarks }
    }

    pub(super) fn learn(&mut self, inputs: &Inputs) {
        for (key, &ty) in &inputs.asked {
            let is_supplied = ty.is_none() || key.starts_with("gl_") || key.starts_with(OWN_PREFIX);
            if (is_supplied || self.subject.flow.is_named(key)) && !self.keys.contains_key(key) {
                self.keys.insert(key.clone(), ty);
            }
        }
    }

    pub(super) fn is_opening(&self) -> bool {
        self.fresh_count < OPENINGS.len()
    }

    pub(super) fn fresh(&mut self) -> Inputs {
        let (opening, random) = (OPENINGS.get(self.fresh_count).copied(), &mut self.random);
        self.fresh_count += 1;
        let (floats, integers, chooses) = opening.unwrap_or_else(|| {
            let (floats, integers, _) = OPENINGS[random.below(4) as usize];
            (floats, integers, random.percent(60))
        });
        let choices = if chooses { random.bits() } else { 0 };
        let mut inputs =
            Inputs::new(Gene { seed: random.bits(), choices, floats, integers, ..Gene::default() });
        inputs.are_alike = opening.is_none() && self.random.percent(15);
        for (key, ty) in self.keys.clone().into_iter().filter(|_| opening.is_none()) {
            let is_integer = ty.is_some_and(|it| it.scalar.is_integer());
            if self.random.percent(if is_integer { 60 } else { 25 }) {
                self.vary(inputs.gene_mut(&key), &key, ty);
            }
        }
        inputs
    }

    /// One of `wanted` if there is any.
    fn key_among(&mut self, wanted: Keys) -> Option<(String, Option<Basic>)> {
        let all: Vec<_> = self.keys.iter().collect();
        let fitting = all.iter().copied().filter(|it| self.subject.flow.key(it.0).meets(wanted));
        let fitting: Vec<_> = fitting.collect();
        let (key, ty) = self.random.pick(if fitting.is_empty() { &all } else { &fitting })?;
        Some(((*key).clone(), **ty))
    }

    /// Changes the inputs that a hazard, a doubt or a wide result of `parent` comes from.
    pub(super) fn repair(&mut self, parent: &Trial) -> Inputs {
        let mut inputs = parent.inputs.child();
        if parent.lacks_room() && self.random.percent(20) {
            inputs.room += 1;
            return inputs;
        }
        // All pixels must take one way to a derivative, and one open branch ends the run.
        if self.subject.staging.is_some() && self.random.percent(15) {
            inputs.are_alike = !parent.is_clean();
        }
        let suspect = self.random.pick(&parent.suspects).copied().unwrap_or_default();
        for _ in 0..=self.random.below(3) {
            let wanted = match self.random.below(10) {
                0 => Keys::NONE,
                1 => Keys::PIPELINE,
                _ if suspect == Keys::NONE => self.subject.flow.deciding,
                2 | 3 => self.subject.flow.deciding,
                _ => suspect,
            };
            if let Some((key, ty)) = self.key_among(wanted) {
                self.vary(inputs.gene_mut(&key), &key, ty);
            }
        }
        inputs
    }

    /// Changes one of the inputs that the sides of `goal` come from.
    pub(super) fn steer(&mut self, parent: &Trial, goal: &Goal, approach: Approach) -> Inputs {
        let mut inputs = parent.inputs.child();
        let Some((key, ty)) = self.key_among(self.subject.keys_of(goal)) else { return inputs };
        let gene = inputs.gene_mut(&key);
        let is_aimed = match goal.relation {
            Relation::Weighs => false,
            Relation::Unequal => self.random.percent(20),
            _ => self.random.percent(60),
        };
        let Some(ty) = ty.filter(|_| is_aimed) else {
            match ty.filter(|it| it.scalar.is_integer() && self.random.percent(30)) {
                Some(ty) => (gene.among, gene.shifts) = (self.landmarks_of(&key, ty), [0.0; 16]),
                None => self.vary(gene, &key, ty),
            }
            return inputs;
        };
        // It takes the side that this key feeds to be the key itself, which often is near enough.
        let flow = &self.subject.flow;
        let is_left =
            matches!(goal.left, Side::Expr(id) if flow.of(goal.position, id).meets(flow.key(&key)));
        let [own, other] =
            if is_left { approach.sides } else { [approach.sides[1], approach.sides[0]] };
        let step = match ty.scalar.is_floating() {
            true => f64::from(1 + 2 * self.random.below(8)) / 64.0 * other.abs().max(1.0).ceil(),
            false => (1 + self.random.below(2)).into(),
        };
        let aim = match goal.relation {
            Relation::Equal => other,
            _ if !ty.scalar.is_floating() && other.fract() != 0.0 => {
                other.floor() + f64::from(own < other)
            }
            Relation::Inside(_) => other + step,
            Relation::Above | Relation::Below if (goal.relation == Relation::Above) == is_left => {
                other + step
            }
            _ => other - step,
        };
        let is_exact = goal.relation == Relation::Equal;
        let short = |number: f64| match is_exact {
            true => number.clamp(-1e19, 1e19),
            false => ((number * 1024.0).round() / 1024.0).clamp(-4e9, 4e9),
        };
        if self.random.percent(if ty.is_scalar() { 60 } else { 15 }) {
            (gene.among, gene.shifts) = (vec![short(aim)], [0.0; 16]);
        } else {
            let sign = if self.random.percent(25) { -1.0 } else { 1.0 };
            self.shift(gene, ty, sign * short(aim - own));
        }
        // A specialisation constant only counts if it is chosen.
        if ty.is_scalar() && self.random.percent(if gene.choices == 0 { 80 } else { 25 }) {
            gene.choices = self.random.bits();
        }
        inputs
    }

    fn shift(&mut self, gene: &mut Gene, ty: Basic, distance: f64) {
        let at = self.random.below(ty.components() as u32) as usize;
        let moved = if !ty.is_matrix() && self.random.percent(35) {
            0..ty.components()
        } else {
            at..at + 1
        };
        gene.shifts[moved].iter_mut().for_each(|it| *it += distance as f32);
    }

    fn vary(&mut self, gene: &mut Gene, key: &str, ty: Option<Basic>) {
        let Some(ty) = ty else {
            gene.choices = if self.random.percent(20) { 0 } else { self.random.bits() };
            return;
        };
        let is_floating = ty.scalar.is_floating();
        match self.random.below(10) {
            0 | 1 => (gene.seed, gene.choices) = (self.random.bits(), self.random.bits()),
            2 => gene.seed = self.random.bits(),
            3 | 4 if is_floating => {
                let distance = f64::from(1_u32 << self.random.below(6)) / 8.0 * self.random.sign();
                self.shift(gene, ty, distance);
            }
            3 => {
                let distance = self.random.sign();
                self.shift(gene, ty, distance);
            }
            4..=6 if !is_floating || self.random.percent(30) => {
                (gene.among, gene.shifts) = (self.landmarks_of(key, ty), [0.0; 16]);
            }
            _ => {
                let random = &mut self.random;
                *gene = Gene {
                    seed: random.bits(),
                    choices: gene.choices,
                    floats: random.pick(&Floats::ALL).copied().unwrap_or_default(),
                    integers: random.pick(&Integers::ALL).copied().unwrap_or_default(),
                    ..Gene::default()
                };
            }
        }
    }

    /// One or two numbers that mean something to the code: what it compares this key with, or the
    /// size of a workgroup.
    fn landmarks_of(&mut self, key: &str, ty: Basic) -> Vec<f64> {
        let own = self.subject.flow.key(key);
        let compared = self.landmarks.iter().filter(|it| it.0.meets(own)).map(|it| it.1);
        let mut all: Vec<f64> = compared.filter(|&it| it != 0.0).collect();
        if all.is_empty() || self.random.percent(25) {
            all = vec![0.0, 1.0];
        }
        all.sort_by(f64::total_cmp);
        all.dedup();
        if ty.scalar.is_integer() {
            let sizes = self.subject.units.iter().filter_map(|unit| unit.local_size);
            let sizes = sizes
                .map(|it| it.map(f64::from))
                .flat_map(|[x, y, z]| [x, x, y, x * y * z, 2.0 * x]);
            let sizes: Vec<_> = sizes.collect();
            all = if !sizes.is_empty() && self.random.percent(60) { sizes } else { all };
        }
        let step = if ty.scalar.is_floating() { 3.0 / 64.0 } else { 1.0 };
        let landmark = |_| {
            let number = self.random.pick(&all).copied().unwrap_or_default();
            number + if self.random.percent(30) { step * self.random.sign() } else { 0.0 }
        };
        let mut found: Vec<_> = (0..2).map(landmark).collect();
        found.truncate(if self.random.percent(70) { 1 } else { 2 });
        found
    }
}
