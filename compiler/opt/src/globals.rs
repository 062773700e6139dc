//! Removes private and shared variables that nothing reads, and turns private ones into constants
//! or into locals of the entry point. The interface stays as it is, used or not.

use shakedown_ir::{
    ConstantId, Cursor, Editor, FunctionId, GlobalId, Memory, Opcode, Operand, Precision, Root,
    Shader, Storage, Value,
};
use smallvec::SmallVec;

use crate::Fired;
use crate::fired::rules;
use crate::rewrite::{add_local, allowed, insert_before};

rules! {
    /// A variable that nothing reads goes, with its stores.
    Unread = "unread",
    /// A load at constant indices from a variable that nothing writes is part of its initialiser.
    Constant = "constant",
    /// A private variable that only the entry point names becomes its local.
    Localize = "localize",
}

/// The instructions that name one global.
#[derive(Clone, Default)]
struct Accesses {
    all: Vec<(FunctionId, Value)>,
    load_count: usize,
    store_count: usize,
}

pub(crate) fn run(shader: &mut Shader, fired: &mut Fired) -> bool {
    let is_internal = |id: &GlobalId| {
        let global = &shader.globals[*id];
        matches!(global.storage, Storage::Private | Storage::Shared) && !global.may_alias()
    };
    let globals: Vec<GlobalId> = shader.globals.handles().filter(is_internal).collect();
    // A function that another object defines may name any global.
    let is_whole = shader.functions.iter().all(|(_, function)| function.defined);
    let Some(main) = shader.entry_point.filter(|_| is_whole && !globals.is_empty()) else {
        return false;
    };
    let (accesses, mut changed) = (accesses(shader), false);
    for id in globals {
        let Accesses { ref all, load_count, store_count } = accesses[id.index()];
        let is_plain = shader.memory_of(Root::Global(id)) == Memory::PRIVATE
            && load_count + store_count == all.len();
        let rule = if store_count == all.len() {
            all.iter().for_each(|&(at, store)| allowed(Editor::new(shader, at).remove(store)));
            shader.globals.remove(id).expect("each is listed once");
            Rule::Unread
        } else if is_plain && store_count == 0 {
            let folded = all.iter().filter(|&&(at, load)| fold_load(shader, id, at, load)).count();
            if folded == 0 {
                continue;
            }
            if folded == all.len() {
                shader.globals.remove(id).expect("each is listed once");
            }
            Rule::Constant
        } else if is_plain && all.iter().all(|&(function, _)| function == main) {
            localize(&mut Editor::new(shader, main), id, all);
            Rule::Localize
        } else {
            continue;
        };
        fired.rule(rule);
        changed = true;
    }
    changed
}

/// By the index of each private or shared global.
fn accesses(shader: &Shader) -> Vec<Accesses> {
    let mut accesses = vec![Accesses::default(); shader.globals.slot_count()];
    for (id, function) in shader.functions.iter() {
        for value in function.values() {
            let opcode = function[value].opcode();
            if let Some(Root::Global(global)) = opcode.root()
                && matches!(shader.globals[global].storage, Storage::Private | Storage::Shared)
            {
                let accesses = &mut accesses[global.index()];
                accesses.all.push((id, value));
                accesses.load_count += usize::from(matches!(opcode, Opcode::Load(_)));
                accesses.store_count += usize::from(matches!(opcode, Opcode::Store(_)));
            }
        }
    }
    accesses
}

/// Replaces a load from a global that keeps its first value, if it is known what it reads.
fn fold_load(shader: &mut Shader, global: GlobalId, function: FunctionId, load: Value) -> bool {
    let instruction = &shader.functions[function][load];
    let index =
        |operand: &Operand| u32::try_from(shader.constants[operand.constant()?].integer()?).ok();
    let path: Option<SmallVec<[u32; 4]>> = instruction.operands().iter().map(index).collect();
    let ty = instruction.ty();
    let value: Option<ConstantId> = match shader.globals[global].initializer {
        None => Some(shader.constants.poison(ty)),
        Some(whole) => path.and_then(|path| {
            path.into_iter().try_fold(whole, |whole, index| shader.constant_part(whole, index))
        }),
    };
    value.map(|value| allowed(Editor::new(shader, function).replace(load, value.into()))).is_some()
}

fn localize(editor: &mut Editor<'_>, id: GlobalId, accesses: &[(FunctionId, Value)]) {
    let global = editor.shader_mut().globals.remove(id).expect("each is listed once");
    let relaxed = global.decorations.precision.is_some_and(|it| it < Precision::High);
    let local = Root::Local(add_local(editor, global.name, global.ty, relaxed));
    if let Some(initializer) = global.initializer {
        let start = Cursor::Start(editor.function().entry());
        allowed(editor.insert(start, Opcode::Store(local), &[initializer.into()]));
    }
    for &(_, access) in accesses {
        let instruction = &editor.function()[access];
        let operands = SmallVec::<[Operand; 4]>::from_slice(instruction.operands());
        if let Opcode::Load(_) = instruction.opcode() {
            let load = insert_before(editor, access, Opcode::Load(local), &operands);
            allowed(editor.replace(access, load));
        } else {
            insert_before(editor, access, Opcode::Store(local), &operands);
            allowed(editor.remove(access));
        }
    }
}
