//! Puts a value together in one instruction where several extracts, inserts, shuffles and
//! constructs did.

use shakedown_ir::{
    Editor, Instruction, Lane, Lanes, Numeric, Opcode, Operand, Shader, Swizzle, Use, User, Value,
};
use smallvec::{SmallVec, smallvec};

use crate::Fired;
use crate::fired::rules;
use crate::origin::{Origin, origin_of_part};
use crate::rewrite::{construct_before, each_function, insert_before, replace_each};

/// Inserts into a value of more parts are left alone.
const MAX_PARTS: u32 = 64;

rules! {
    /// A vector whose components come from two vectors, or from one and constants.
    ToShuffle = "to-shuffle",
    /// A vector whose components all exist as scalars.
    ToConstruct = "to-construct",
    /// Inserts that leave nothing of an array, struct or matrix, or that start at a construct.
    InsertsToConstruct = "inserts-to-construct",
    /// An insert whose part a later one replaces.
    OverwrittenInsert = "overwritten-insert",
    /// A dynamic extract from a vector of equal components.
    IndexOfSplat = "index-of-splat",
    /// A dynamic extract of what was inserted at that index.
    IndexOfInsert = "index-of-insert",
}

pub(crate) fn run(shader: &mut Shader, fired: &mut Fired) -> bool {
    let mut rewrite = |editor: &mut Editor<'_>, value: Value| {
        let (rule, replacement) = simplify(editor, value)?;
        fired.rule(rule);
        Some(replacement)
    };
    each_function(shader, |editor| replace_each(editor, &mut rewrite))
}

type Rewritten = Option<(Rule, Operand)>;

fn simplify(editor: &mut Editor<'_>, value: Value) -> Rewritten {
    let instruction = &editor.function()[value];
    let vector = instruction.ty().numeric().filter(|ty| ty.is_vector());
    match (instruction.opcode(), vector) {
        (Opcode::Construct | Opcode::Shuffle(_), Some(ty)) => gather(editor, value, ty),
        (Opcode::Insert(_), Some(ty)) => {
            gather(editor, value, ty).or_else(|| merge_inserts(editor, value))
        }
        (Opcode::Insert(_), None) => merge_inserts(editor, value),
        (Opcode::ExtractDynamic, _) => extract_dynamic(editor, instruction),
        _ => None,
    }
}

fn definition<'a>(editor: &'a Editor<'_>, operand: Operand) -> Option<&'a Instruction> {
    Some(&editor.function()[operand.value()?])
}

fn extract_dynamic(editor: &Editor<'_>, extract: &Instruction) -> Rewritten {
    let &[vector, index] = extract.operands() else { return None };
    let source = definition(editor, vector)?;
    match (source.opcode(), source.operands()) {
        (Opcode::InsertDynamic, &[_, component, at]) if at == index => {
            Some((Rule::IndexOfInsert, component))
        }
        (Opcode::Construct, &[first, ref rest @ ..])
            if editor.type_of(first) == extract.ty() && rest.iter().all(|&it| it == first) =>
        {
            Some((Rule::IndexOfSplat, first))
        }
        _ => None,
    }
}

/// The vector and the index from which a scalar was extracted.
fn extracted(editor: &Editor<'_>, scalar: Operand) -> Option<(Operand, u32)> {
    let instruction = definition(editor, scalar)?;
    let &Opcode::Extract(index) = instruction.opcode() else { return None };
    let vector = instruction.operands()[0];
    editor.type_of(vector).numeric()?.is_vector().then_some((vector, index))
}

/// Whether it is a vector that only holds the components of others.
fn is_assembled(editor: &Editor<'_>, operand: Operand) -> bool {
    definition(editor, operand).is_some_and(|it| {
        matches!(it.opcode(), Opcode::Construct | Opcode::Insert(_) | Opcode::Shuffle(_))
    })
}

/// Where a component comes from.
#[derive(Clone, Copy)]
enum Component {
    Constant(Lane),
    /// A scalar, and the vector and index that it was extracted from, if it was.
    Scalar(Operand, Option<(Operand, u32)>),
    Of(Operand, u32),
}

fn component(editor: &Editor<'_>, vector: Value, index: u32) -> Option<Component> {
    let lane = |id, index: u32| Some(editor.shader().constants[id].lanes()?[index as usize]);
    Some(match origin_of_part(editor, vector.into(), index)? {
        Origin::Whole(Operand::Constant(id)) => Component::Constant(lane(id, 0)?),
        Origin::PartOf(Operand::Constant(id), at) => Component::Constant(lane(id, at)?),
        Origin::Whole(scalar) => {
            let source = extracted(editor, scalar).filter(|it| !is_assembled(editor, it.0));
            Component::Scalar(scalar, source)
        }
        Origin::PartOf(source, at) => Component::Of(source, at),
    })
}

/// Either result reads no assembled vector, and a shuffle reads no scalar, so rewriting ends.
fn gather(editor: &mut Editor<'_>, value: Value, ty: Numeric) -> Rewritten {
    let operands = editor.function()[value].operands();
    let reads_assembled = operands.iter().any(|&it| is_assembled(editor, it));
    if !reads_assembled && operands.iter().all(|&it| extracted(editor, it).is_none()) {
        return None;
    }
    let components = (0..ty.rows.into()).map(|index| component(editor, value, index));
    let components: SmallVec<[Component; 4]> = components.collect::<Option<_>>()?;
    if let Some(shuffle) = to_shuffle(editor, value, ty, &components) {
        return Some((Rule::ToShuffle, shuffle));
    }
    if !reads_assembled {
        return None;
    }
    let scalars = components.iter().map(|&component| match component {
        Component::Constant(lane) => {
            Some(editor.shader_mut().constants.splat(Numeric::scalar(ty.kind), lane).into())
        }
        Component::Scalar(scalar, _) => Some(scalar),
        Component::Of(..) => None,
    });
    let scalars: SmallVec<[Operand; 4]> = scalars.collect::<Option<_>>()?;
    Some((Rule::ToConstruct, construct_before(editor, value, &scalars)))
}

fn to_shuffle(
    editor: &mut Editor<'_>,
    value: Value,
    ty: Numeric,
    components: &[Component],
) -> Option<Operand> {
    // `None` stands for a vector with each constant in its place.
    let mut sources = SmallVec::<[Option<Operand>; 4]>::new();
    let mut constants: SmallVec<[Lane; 4]> = smallvec![Lane::ZERO; components.len()];
    let mut picked = SmallVec::<[u8; 4]>::new();
    for (position, &component) in components.iter().enumerate() {
        let (source, index) = match component {
            Component::Constant(lane) => {
                constants[position] = lane;
                (None, position as u8)
            }
            Component::Scalar(_, source) => source.map(|(it, index)| (Some(it), index as u8))?,
            Component::Of(source, index) => (Some(source), index as u8),
        };
        if !sources.contains(&source) {
            sources.push(source);
        }
        let first = sources[0].map_or(Some(ty), |it| editor.type_of(it).numeric())?;
        picked.push(if source == sources[0] { index } else { first.rows + index });
    }
    if sources.len() > 2 || sources[..] == [None] {
        return None;
    }
    let constants = Lanes::new(ty, &constants)?;
    let mut operand = |source: &Option<Operand>| {
        source.unwrap_or_else(|| editor.shader_mut().constants.numeric(constants).into())
    };
    let operands: SmallVec<[Operand; 2]> = sources.iter().map(&mut operand).collect();
    Some(insert_before(editor, value, Opcode::Shuffle(Swizzle::new(&picked)?), &operands))
}

/// Works on the last insert of a chain in which each has no other user than the next.
fn merge_inserts(editor: &mut Editor<'_>, last: Value) -> Rewritten {
    let function = editor.function();
    let ty = function[last].ty();
    let is_continued = matches!(function[last].uses().only(), Some(Use { user: User::Instruction(user), index: 0 })
        if matches!(function[user].opcode(), Opcode::Insert(_)));
    if is_continued || !is_assembled(editor, function[last].operands()[0]) {
        return None;
    }
    let count = editor.shader().types.part_count(ty).filter(|&count| count <= MAX_PARTS)?;
    let mut parts: SmallVec<[Option<Operand>; 4]> = smallvec![None; count as usize];
    let (mut base, mut length) = (Operand::Value(last), 0);
    let unshared = |operand: Operand| {
        definition(editor, operand).filter(|it| operand == last.into() || it.uses().len() == 1)
    };
    while let Some(insert) = unshared(base)
        && let &Opcode::Insert(index) = insert.opcode()
    {
        parts[index as usize].get_or_insert(insert.operands()[1]);
        (base, length) = (insert.operands()[0], length + 1);
    }
    let is_overwritten = parts.iter().flatten().count() < length;
    let construct = unshared(base)
        .filter(|it| *it.opcode() == Opcode::Construct && it.operands().len() == parts.len());
    for (part, &old) in parts.iter_mut().zip(construct.map_or(&[][..], Instruction::operands)) {
        part.get_or_insert(old);
    }
    if let Some(constant) = base.constant() {
        for (index, part) in (0..).zip(&mut parts).filter(|(_, part)| part.is_none()) {
            *part = editor.shader_mut().constant_part(constant, index).map(Operand::Constant);
        }
    }
    if let Some(parts) = parts.iter().copied().collect::<Option<SmallVec<[Operand; 4]>>>() {
        return Some((Rule::InsertsToConstruct, construct_before(editor, last, &parts)));
    }
    is_overwritten.then(|| {
        let inserted = (0..).zip(parts).filter_map(|(index, part)| Some((index, part?)));
        let whole = inserted.fold(base, |whole, (index, part)| {
            insert_before(editor, last, Opcode::Insert(index), &[whole, part])
        });
        (Rule::OverwrittenInsert, whole)
    })
}
