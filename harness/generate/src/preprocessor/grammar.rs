//! The expressions that probes, conditions and macro bodies are made of.

use crate::choices::Choices;

/// Macros with a fixed meaning. A shader defines those that it mentions. Each may use later ones.
pub(super) const HELPERS: [&str; 12] = [
    "ID ( x ) x",
    "FIRST ( x , y ) x",
    "SECOND ( x , y ) y",
    "APPLY ( f , x ) f ( x )",
    "CALL ( f , list ) f list",
    "INFIX ( x , op , y ) ( x op y )",
    "SIGNED ( sign , x ) ( sign x )",
    "DEFER ( f ) f EMPTY",
    "XCAT ( x , y ) CAT ( x , y )",
    "CAT ( x , y ) x ## y",
    "JOIN ( x , y , z ) x ## y ## z",
    "EMPTY",
];

/// The forms of each symbol, between ` ; `. The first never recurs, and a form may be repeated to
/// make it likelier. One that starts with `?` is in few shaders: common compilers get it wrong, which
/// would hide their other faults. `$parameter` is one of the macro that is being defined.
const RULES: [(&str, &str); 19] = [
    ("$sum", "$term ; $term ; $term $operator $sum ; $term $operator $term"),
    (
        "$term",
        "$leaf ; $leaf ; $leaf ; $leaf ; $call ; $call ; $call ; $trick ; $trick ; $paste ; \
         ( $sum ) ; $sign $term",
    ),
    ("$leaf", "$number ; $object ; $object ; $parameter ; $parameter ; $parameter ; $predefined"),
    ("$number", "1 ; 0 ; 2 ; 3 ; 5 ; 7 ; 12 ; 100 ; 010 ; 0x1F ; 0Xe"),
    ("$digit", "1 ; 2 ; 3"),
    ("$object", "m0 ; m1 ; m2 ; m3 ; md"),
    ("$predefined", "__VERSION__ ; __LINE__ ; __LINE__ ; __LINE__ ; __FILE__"),
    ("$operator", "+ ; + ; - ; - ; * ; * ; & ; | ; ^ ; / ; % ; << ; >>"),
    ("$sign", "- ; - ; + ; ~"),
    ("$unary", "f1 ; g1 ; alias"),
    (
        "$call",
        "f0 ( ) ; $unary ( $sum ) ; $unary ( $sum ) ; f2 ( $sum , $sum ) ; f3 ( $sum , $leaf , $sum )",
    ),
    (
        "$trick",
        "ID ( $leaf ) ; ID ( $unary ) ( $sum ) ; $unary EMPTY ( $sum ) ; EMPTY $term EMPTY ; \
         DEFER ( $unary ) ( $sum ) ; ID ( DEFER ( $unary ) ( $sum ) ) ; FIRST ( $sum , $unused ) ; \
         SECOND ( $unused , $sum ) ; APPLY ( $unary , $sum ) ; APPLY ( ID , $sum ) ; \
         CALL ( f2 , ( $sum , $sum ) ) ; CALL ( $object , EMPTY ) ; INFIX ( $sum , $operator , $sum ) ; \
         SIGNED ( $sign , $term ) ; SIGNED ( EMPTY , $term ) ; ID ( EMPTY ) $term",
    ),
    ("$unused", "0 ; EMPTY ; ( , ) ; ( $sum , ( 1 , 2 ) ) ; + * ; ?f2 ; { undeclared }"),
    (
        "$paste",
        "CAT ( m , $digit ) ; CAT ( m , d ) ; XCAT ( m , d ) ; CAT ( f , 1 ) ( $sum ) ; \
         ?CAT ( $digit , 0 ) ; ?XCAT ( d , d ) ; CAT ( $term + m , 1 * $term ) ; ?JOIN ( 1 , 0 , $digit ) ; \
         JOIN ( FI , R , ST ) ( $sum , FIRST ( 0 , 1 ) ) ; INFIX ( $leaf , CAT ( < , < ) , $digit ) ; m ## $digit ; ?$digit ## 7",
    ),
    (
        "$test",
        "$fact ; $fact ; $fact && $test ; $fact || $test ; $fact $relation $test ; \
         $fact $operator $fact",
    ),
    (
        "$fact",
        "$number ; $term ; $term ; defined $name ; defined ( $name ) ; ! $fact ; ( $test ) ; \
         ( $sum $relation $sum ) ; ?( $fact && 1 / 0 ) ; ?( $fact || 1 % 0 )",
    ),
    ("$relation", "== ; != ; < ; > ; <= ; >="),
    ("$name", "m0 ; $object ; $unary ; f2 ; d ; EMPTY ; ?$predefined ; GL_ES ; GL_core_profile"),
    ("$line", "40 ; 1 ; 1000 ; 65536 ; ID ( 77 ) ; 9 3 ; 200 $digit"),
];

/// A space-separated list as tokens.
pub(super) fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

/// The forms that one shader uses: each leaves out some, so that the others come up in strength.
pub(super) struct Grammar(Vec<(&'static str, Vec<&'static str>)>);

/// Where a phrase stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Setting<'a> {
    /// The parameters, if it is the body of a macro.
    pub(super) parameters: Option<&'a [String]>,
    /// How many more symbols may nest before each takes its first form.
    pub(super) depth: u8,
}

impl Grammar {
    pub(super) fn draw(choices: &mut Choices, has_pasting: bool) -> Self {
        let rules = RULES.map(|(symbol, forms)| {
            let forms = forms.split(" ; ").enumerate().filter(|&(index, form)| match form {
                "$paste" if !has_pasting => false,
                _ if form.starts_with('?') => choices.one_in(16),
                _ => index == 0 || !choices.one_in(4),
            });
            (symbol, forms.map(|(_, form)| form.trim_start_matches('?')).collect())
        });
        Self(rules.into())
    }

    /// The tokens of `form`, with a choice for each of its symbols.
    pub(super) fn phrase(&self, choices: &mut Choices, form: &str, at: Setting) -> Vec<String> {
        let fits = |form: &&str| match at.parameters {
            Some(parameters) => !parameters.is_empty() || *form != "$parameter",
            None => *form != "$parameter" && !form.contains("##"),
        };
        let mut tokens = Vec::new();
        for word in form.split_whitespace() {
            if let ("$parameter", Some(parameters)) = (word, at.parameters) {
                tokens.push(parameters[choices.below(parameters.len() as u32) as usize].clone());
            } else if let Some((_, forms)) = self.0.iter().find(|rule| rule.0 == word) {
                let recurs = !matches!(word, "$leaf" | "$predefined" | "$name")
                    && forms.iter().any(|form| form.contains('$'));
                let count = if recurs && at.depth == 0 { 1 } else { forms.len() };
                let forms: Vec<_> = forms[..count].iter().copied().filter(fits).collect();
                let (form, depth) = (choices.pick(&forms), at.depth.saturating_sub(1));
                tokens.extend(self.phrase(choices, form, Setting { depth, ..at }));
            } else {
                tokens.push(word.to_owned());
            }
        }
        tokens
    }
}
