//! Valid programs with a few lines added, one of which breaks one rule of the language.

mod rules;

use arbitrary::Unstructured;

use crate::ast::{Program, Statement, Storage, Variable};
use crate::choices::Choices;
use crate::types::Type;
use crate::{Config, Feature, Language, Version, generate};
use rules::{Enclosure, Place, Rule, TABLE};

/// Stands for the added text. No generated program has this character.
const HOLE: &str = "@";
/// How many bytes of the input the valid program gets. Most are small, as it is only scenery.
const PROGRAM_BYTES: [usize; 6] = [0, 300, 500, 700, 1000, 2000];
/// The bytes of the input that place the broken rule.
const OWN_BYTES: usize = 48;

/// Expressions that take an operand of any type, and often do not evaluate it.
const OPERATIONS: [&str; 6] = [
    "(@)",
    "(0, @)",
    "(true ? 1 : (@, 2))",
    "(false && (@, true))",
    "vec2((@, 1.0), 2.0).y",
    "max(1, (@, 2))",
];
const EXPRESSION_STATEMENTS: [&str; 6] = [
    "@;",
    "@;",
    "int unused = (@, 1);",
    "if ((@, false)) {}",
    "for (; false; @) {}",
    "switch ((@, 1)) { default: break; }",
];
const ENCLOSURES: [(Enclosure, &str); 7] = [
    (Enclosure::Other, "{\n@\n}"),
    (Enclosure::Other, "if (false) {\n@\n}"),
    (Enclosure::Other, "if (true) {} else {\n@\n}"),
    (Enclosure::Loop, "for (int pass = 0; pass < 2; pass++) {\n@\n}"),
    (Enclosure::Loop, "do {\nbreak;\n@\n} while (false);"),
    (Enclosure::Loop, "while (false) {\n@\n}"),
    (Enclosure::Switch, "switch (2) {\ncase 0:\n@\nbreak;\n}"),
];

/// A compute shader that must not compile, because of one line.
#[derive(Clone, Debug)]
pub struct BrokenShader {
    /// The name of the rule that it breaks.
    pub rule: &'static str,
    pub version: Version,
    /// Whether it is in Vulkan's GLSL.
    pub is_for_vulkan: bool,
    /// The lines before the broken one.
    pub before: String,
    pub broken_line: String,
    /// What makes the shader valid in its place.
    pub mended_line: String,
    /// The lines after it.
    pub after: String,
}

impl BrokenShader {
    /// The names of all rules.
    pub fn rules() -> impl Iterator<Item = &'static str> {
        TABLE.rules.iter().map(|rule| rule.name)
    }

    /// A program of `config`, and a rule to break in it, as `input` says.
    pub fn new(input: &mut Unstructured, config: Config) -> Self {
        let config = Config { language: config.language.settled(&mut Choices(input)), ..config };
        let mut take = |count: usize| {
            Unstructured::new(input.bytes(count.min(input.len())).unwrap_or_default())
        };
        let mut own = take(OWN_BYTES);
        let mut choices = Choices(&mut own);
        let bytes = choices.pick(&PROGRAM_BYTES);
        let is_for_vulkan = choices.one_in(4) && config.language == Language::Desktop;
        let config = if is_for_vulkan { config.without(Feature::LooseUniforms) } else { config };
        let mut program = generate(&mut take(bytes), config);
        let version = program.version;
        let rules = TABLE.rules.iter().filter(|rule| rule.is_for_vulkan == is_for_vulkan);
        let rules = rules.filter(|rule| rule.holds_in(version.is_es()));
        let rule = choices.pick(&rules.collect::<Vec<_>>());
        let text = inject(&mut program, rule, &mut choices);

        let [head, forms, tail] = text.splitn(3, '`').collect::<Vec<_>>()[..] else {
            unreachable!("every rule has a pair of backticks")
        };
        let (before, start) = head.split_at(head.rfind('\n').map_or(0, |end| end + 1));
        let (end, after) = tail.split_once('\n').expect("every line is ended");
        let forms: Vec<_> = forms.split(" @ ").collect();
        let (mended, broken) = forms.split_last().expect("splitting gives something");
        Self {
            rule: rule.name,
            version,
            is_for_vulkan,
            before: before.to_owned(),
            broken_line: format!("{start}{}{end}", choices.pick(broken)),
            mended_line: format!("{start}{mended}{end}"),
            after: after.to_owned(),
        }
    }
}

/// The text of `program` with the lines of `rule` in it.
fn inject(program: &mut Program, rule: &Rule, choices: &mut Choices) -> String {
    let anywhere = choices.pick(&[Place::Local, Place::Global]);
    let is_used = |symbol| rule.lines.iter().any(|(_, line)| line.contains(symbol));
    let symbols = TABLE.symbols.iter().filter(|(symbol, _)| is_used(symbol));
    let symbols: Vec<_> = symbols.map(|(symbol, words)| (symbol, choices.pick(words))).collect();
    let mut lines_at = |wanted: &[Place]| {
        let mut text = String::new();
        for &(place, line) in &rule.lines {
            if wanted.contains(if place == Place::Anywhere { &anywhere } else { &place }) {
                let mut line = line.to_owned();
                symbols.iter().for_each(|&(symbol, word)| line = line.replace(symbol, word));
                text +=
                    &if place == Place::Value { statement_around(&line, choices) } else { line };
                text.push('\n');
            }
        }
        text
    };
    let [version, top, global] =
        [Place::Version, Place::Top, Place::Global].map(|it| lines_at(&[it]));
    let mut local = lines_at(&[Place::Local, Place::Value]);
    if !local.is_empty() {
        local.pop();
        for _ in 0..choices.below(3) {
            let (enclosure, form) = choices.pick(&ENCLOSURES);
            if rule.may_be_in(enclosure) {
                local = form.replace(HOLE, &local);
            }
        }
        make_hole(program, rule, choices);
    }

    let listing = program.listing().text;
    let (first_line, rest) = listing.split_at(listing.find('\n').map_or(0, |end| end + 1));
    let hole = format!("{HOLE};");
    let (head, tail) = rest.split_once(&hole).unwrap_or((rest, ""));
    // An empty line is never inside a declaration.
    let mut gaps: Vec<_> = head.match_indices("\n\n").map(|(at, _)| at + 1).collect();
    gaps.extend(local.is_empty().then_some(head.len()));
    let (early, late) = head.split_at(choices.pick(&gaps));
    let indentation = &head[head.trim_end_matches(' ').len()..];
    let local = local.replace('\n', &format!("\n{indentation}"));
    let version = if version.is_empty() { first_line } else { &version };
    format!("{version}{top}{early}{global}{late}{local}{tail}")
}

fn statement_around(expression: &str, choices: &mut Choices) -> String {
    let mut text = expression.to_owned();
    for _ in 0..choices.below(3) {
        text = choices.pick(&OPERATIONS).replace(HOLE, &text);
    }
    choices.pick(&EXPRESSION_STATEMENTS).replace(HOLE, &text)
}

/// Adds the statement `@;` at a place where `rule` can be broken.
fn make_hole(program: &mut Program, rule: &Rule, choices: &mut Choices) {
    let variable = program.add_variable(Variable::new(HOLE.to_owned(), Type::INT, Storage::Plain));
    let hole = Statement::Expression(program.name(variable));
    let function = choices.below(program.functions.len() as u32) as usize;
    insert(&mut program.functions[function].body, hole, rule, choices);
}

fn insert(list: &mut Vec<Statement>, hole: Statement, rule: &Rule, choices: &mut Choices) {
    let at = choices.below(list.len() as u32 + 1) as usize;
    let mut inner = Vec::new();
    list.iter_mut().for_each(|statement| lists_in(statement, rule, &mut inner));
    if inner.is_empty() || !choices.one_in(2) {
        return list.insert(at, hole);
    }
    let chosen = inner.swap_remove(choices.below(inner.len() as u32) as usize);
    insert(chosen, hole, rule, choices);
}

/// Collects the outermost lists of statements in braces in which `rule` can be broken.
fn lists_in<'a>(
    statement: &'a mut Statement,
    rule: &Rule,
    lists: &mut Vec<&'a mut Vec<Statement>>,
) {
    match statement {
        Statement::Block(body) => lists.push(body),
        Statement::If { then, otherwise, .. } => {
            lists_in(then, rule, lists);
            otherwise.iter_mut().for_each(|arm| lists_in(arm, rule, lists));
        }
        Statement::Switch { cases, .. } if rule.may_be_in(Enclosure::Switch) => {
            lists.extend(cases.iter_mut().map(|case| &mut case.body));
        }
        Statement::Loop(the_loop) if rule.may_be_in(Enclosure::Loop) && !the_loop.is_braceless => {
            lists.push(&mut the_loop.body);
        }
        _ => {}
    }
}
