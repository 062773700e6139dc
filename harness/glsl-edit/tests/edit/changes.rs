//! Changes, and what is known of the tree before and after them.

use shakedown_glsl_edit::{
    AnalyzedShaders, Change, Changes, Kind, Node, Piece, Template, Tree, Validity,
};
use shakedown_syntax::Stage;

use crate::{import, in_main, on_one_line, options, parse_valid};

fn analyze(tree: Tree) -> AnalyzedShaders {
    AnalyzedShaders::new(tree, |_, _, text| {
        let (unit, diagnostics) = shakedown_check::analyze(text, &options());
        assert!(!diagnostics.has_errors(), "{}", diagnostics.render("test", text));
        (Validity::Compiles, Some(unit))
    })
}

fn shaders(statements: &str) -> AnalyzedShaders {
    let source = in_main(statements);
    let globals = import(&source, &parse_valid(&source)).unwrap();
    analyze(Tree::new([Piece::new(Kind::Object { origin: 0, stage: Stage::Compute }, globals)]))
}

/// The last node that is printed so.
fn find<'a>(shaders: &'a AnalyzedShaders, spelling: &str) -> Node<'a> {
    shaders.nodes().find(|&node| on_one_line(shaders.spelling(node)) == spelling).unwrap()
}

fn changed(shaders: &AnalyzedShaders, spelling: &str, change: Change) -> AnalyzedShaders {
    let edit = [(find(shaders, spelling).position, change)];
    let mut changes = Changes::default();
    assert!(changes.add(&edit));
    let seven = |node: Node| Some(Piece::literal(shaders.basic(node)?.scalar, 7.0));
    analyze(changes.apply(shaders, &seven).unwrap())
}

#[test]
fn the_syntax_around_a_change_is_mended() {
    let bare_if = "if (false) a++;";
    let inner = shaders(&format!("int a; {bare_if}"));
    let bare_if = Change::Replace(vec![copy(find(&inner, bare_if))]);
    for (before, spelling, change, after) in [
        ("int a; if (true) a++;", "a++;", Change::Remove, "int a; if (true) ;"),
        ("int a; if (true) a++; else a--;", "a--;", Change::Remove, "int a; if (true) a++;"),
        ("uint a, b; a = b + 1u;", "b", Change::Orphan, "uint a, b; a = 7u + 1u;"),
        ("int a, b; b = 1;", "b", Change::Orphan, "int a, b;"),
        (
            "int a; if (true) a--; else return;",
            "a--;",
            bare_if,
            "int a; if (true) { if (false) a++; } else return;",
        ),
    ] {
        let result = changed(&shaders(before), spelling, change);
        assert_eq!(on_one_line(&result.objects()[0].text), on_one_line(&in_main(after)));
    }
}

/// A node as new pieces, for another tree.
fn copy(node: Node) -> Piece {
    Piece::named(node.kind(), node.text(), node.children().map(copy))
}

#[test]
fn a_node_keeps_its_id_and_a_copy_gets_its_own() {
    let before = shaders("int a; a++; a--;");
    let statement = find(&before, "a++;");
    let after = changed(&before, "a++;", Change::Replace(vec![statement.moved(); 2]));
    let ids: Vec<_> = after.all(Kind::Statement).rev().map(Node::id).collect();
    assert_eq!([ids[0], ids[2]], [statement.id(), find(&before, "a--;").id()]);
    assert!(before.nodes().all(|node| node.id() != ids[1]));
}

#[test]
fn two_edits_may_share_a_node_only_to_take_it_away() {
    let [remove, orphan, rename] =
        [Change::Remove, Change::Orphan, Change::Rename("b".into())].map(|change| [(3, change)]);
    let mut changes = Changes::default();
    assert_eq!([&remove, &orphan, &rename].map(|edit| changes.add(edit)), [true, true, false]);
}

#[test]
fn every_link_of_a_chain_has_its_text_and_type() {
    let shaders = shaders("vec2 v = (1 + 2 - 3.0) * vec2(4) / 5; if (true) ; else if (false) v++;");
    for (spelling, ty) in
        [("1 + 2", "int"), ("1 + 2 - 3.0", "float"), ("(1 + 2 - 3.0) * vec2(4)", "vec2")]
    {
        assert_eq!(shaders.basic(find(&shaders, spelling)).unwrap().to_string(), ty);
    }
    assert_eq!(shaders.tokens(find(&shaders, "if (false) v++;")), 7);
}

#[test]
fn a_template_has_holes_for_expressions_and_statements() {
    let before = shaders("int a; a = a + 1;");
    let (statement, sum) = (find(&before, "a = a + 1;"), find(&before, "a + 1"));
    let template = Template::new(before.tree().root().child(0), options());
    let pieces = template.statements(&format!("if ({sum} * 2 > 0) {statement} a--;")).unwrap();
    let after = changed(&before, "a = a + 1;", Change::Replace(pieces));
    assert!(on_one_line(&after.objects()[0].text).contains("if ((a + 1) * 2 > 0) a = a + 1; a--;"));
    assert_eq!(template.expression("(1) - (-2)").unwrap().to_string(), "1 - -2");
    assert_eq!(template.expression("1 +"), None);
}
