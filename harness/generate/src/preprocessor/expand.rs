//! Macro replacement as the C++ standard words it. It gives up wherever the standard does not fix
//! the result, or the text is in error.

/// No expansion handles more tokens than this.
const MAX_TOKENS: u32 = 600;

#[derive(Clone)]
pub(super) struct Macro {
    pub(super) name: String,
    /// `None` for an object-like macro.
    pub(super) parameters: Option<Vec<String>>,
    pub(super) body: Vec<String>,
}

/// Sets of macros, by their positions in the table.
#[derive(Clone, Copy, Default)]
struct Context {
    /// Those being replaced, whose names are left alone.
    active: u64,
    /// Those whose replacement ended inside a call. Whether they still count is unspecified.
    doubtful: u64,
}

#[derive(Clone)]
struct Token {
    text: String,
    context: Context,
    /// It was once left alone, and so is for ever.
    is_painted: bool,
}

impl Token {
    fn new(text: &str) -> Self {
        Self { text: text.to_owned(), context: Context::default(), is_painted: false }
    }
}

/// The tokens that `text` turns into, with `defined` worked out.
pub(super) fn expand(macros: &[Macro], text: &[String]) -> Option<Vec<String>> {
    let tokens = text.iter().map(|text| Token::new(text)).collect();
    let expanded = Expansion { macros, fuel: MAX_TOKENS }.scan(tokens)?;
    Some(expanded.into_iter().map(|token| token.text).collect())
}

struct Expansion<'a> {
    macros: &'a [Macro],
    fuel: u32,
}

impl Expansion<'_> {
    fn position(&self, name: &str) -> Option<usize> {
        self.macros.iter().position(|known| known.name == name)
    }

    fn scan(&mut self, mut unread: Vec<Token>) -> Option<Vec<Token>> {
        unread.reverse();
        let mut output = Vec::new();
        while let Some(mut token) = unread.pop() {
            self.fuel = self.fuel.checked_sub(1)?;
            if token.text == "defined" {
                let is_defined = self.position(&operand_of_defined(&mut unread)?).is_some();
                token = Token::new(if is_defined { "1" } else { "0" });
            }
            let Some(position) = self.position(&token.text).filter(|_| !token.is_painted) else {
                output.push(token);
                continue;
            };
            let (definition, own) = (&self.macros[position], 1 << position);
            let mut context = token.context;
            if context.doubtful & own != 0 {
                return None;
            }
            token.is_painted = context.active & own != 0;
            let is_called = unread.last().is_some_and(|next| next.text == "(");
            if token.is_painted || definition.parameters.is_some() && !is_called {
                output.push(token);
                continue;
            }
            let mut arguments = Vec::new();
            if definition.parameters.is_some() {
                let at_end;
                (arguments, at_end) = collect_arguments(&mut unread)?;
                context.doubtful |= context.active & !at_end.active;
                context.active = at_end.active;
                arguments
                    .iter_mut()
                    .flatten()
                    .for_each(|it| it.context.doubtful |= context.doubtful);
            }
            context.active |= own;
            let replacement = self.substitute(definition, &arguments)?;
            unread.extend(replacement.into_iter().rev().map(|token| Token { context, ..token }));
        }
        Some(output)
    }

    /// The body with its parameters replaced and `##` carried out.
    fn substitute(&mut self, definition: &Macro, arguments: &[Vec<Token>]) -> Option<Vec<Token>> {
        let (parameters, body) = (definition.parameters.as_deref(), &definition.body);
        let parameters = parameters.unwrap_or_default();
        let has_none = parameters.is_empty() && arguments.iter().all(Vec::is_empty);
        let fits = match arguments {
            [] | [_] if has_none => true,
            // GLSL refers to C++ of 1998, where an argument without tokens is undefined.
            _ => arguments.len() == parameters.len() && !arguments.iter().any(Vec::is_empty),
        };
        if !fits {
            return None;
        }
        let is_paste = |at: usize| body.get(at).is_some_and(|text| text == "##");
        let mut output: Vec<Token> = Vec::new();
        for (at, text) in body.iter().enumerate().filter(|&(at, _)| !is_paste(at)) {
            let follows_paste = at > 0 && is_paste(at - 1);
            let mut tokens = match parameters.iter().position(|parameter| parameter == text) {
                Some(index) if follows_paste || is_paste(at + 1) => arguments[index].clone(),
                Some(index) => self.scan(arguments[index].clone())?,
                None => vec![Token::new(text)],
            };
            if follows_paste {
                tokens[0] = paste(&output.pop()?, &tokens[0])?;
            }
            output.extend(tokens);
        }
        Some(output)
    }
}

/// The result must be one token: a name, a decimal number or a shift.
fn paste(left: &Token, right: &Token) -> Option<Token> {
    let text = format!("{}{}", left.text, right.text);
    let is_name = text.starts_with(char::is_alphabetic) && text.chars().all(char::is_alphanumeric);
    let is_number = !text.starts_with('0') && text.chars().all(|it| it.is_ascii_digit());
    (is_name || is_number || text == "<<" || text == ">>").then(|| Token::new(&text))
}

fn operand_of_defined(unread: &mut Vec<Token>) -> Option<String> {
    let first = unread.pop()?.text;
    if first != "(" {
        return Some(first);
    }
    let name = unread.pop()?.text;
    unread.pop().map(|_| name)
}

/// Takes a list in parentheses. Also gives the context of the closing one.
fn collect_arguments(unread: &mut Vec<Token>) -> Option<(Vec<Vec<Token>>, Context)> {
    unread.pop();
    let (mut arguments, mut depth) = (vec![Vec::new()], 0);
    loop {
        let token = unread.pop()?;
        match (token.text.as_str(), depth) {
            (")", 0) => return Some((arguments, token.context)),
            (",", 0) => {
                arguments.push(Vec::new());
                continue;
            }
            ("(", _) => depth += 1,
            (")", _) => depth -= 1,
            _ => {}
        }
        arguments.last_mut()?.push(token);
    }
}
