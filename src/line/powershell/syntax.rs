//! Parsing. PowerShell reads a command's arguments by other rules than an expression, and the parser
//! mixes the two up: it takes `"origin" -f` for formatting. So it is handed each command as one word,
//! which [`words`] splits afterwards.

use poshtree::v2::{Node, Token, TokenKind as Kind, lex, parse_tokens};

use crate::text::Words;

/// The keywords that a name follows.
const NAMING: Words = Words("function filter class enum using");

pub fn parse(text: &str) -> Option<Node> {
    let lexed = lex(text);
    // `<` is reserved, and a line that has it does not run at all.
    let is_reserved = |token: &Token| {
        matches!(token.kind, Kind::Redirect | Kind::Operator) && token.value.starts_with('<')
    };
    if !lexed.errors.is_empty() || lexed.tokens.iter().any(is_reserved) {
        return None;
    }
    let parsed = parse_tokens(text, fold_commands(text, &lexed.tokens));
    parsed.errors.is_empty().then_some(parsed.script)
}

fn fold_commands(text: &str, tokens: &[Token]) -> Vec<Token> {
    let (mut folded, mut open, mut at) = (Vec::new(), Vec::new(), 0);
    let sign = |kind, place: &Token| Token {
        kind,
        value: String::new(),
        span: place.span,
        leading: Vec::new(),
        trailing: Vec::new(),
    };
    while let Some(token) = tokens.get(at) {
        if !starts_command(tokens, at, open.last().copied()) {
            match depth_change(token) {
                1 => open.push(token.kind),
                -1 => drop(open.pop()),
                _ if token.kind == Kind::LBracket => open.push(token.kind),
                _ if token.kind == Kind::RBracket => drop(open.pop()),
                _ => {}
            }
            folded.push(token.clone());
            at += 1;
            continue;
        }
        let end = end_of_command(tokens, at);
        let (last, span) = (&tokens[end - 1], token.span.join(tokens[end - 1].span));
        // An expression that is redirected is piped into a command which has no name.
        folded.extend((token.kind == Kind::Redirect).then(|| sign(Kind::Pipe, token)));
        folded.push(Token {
            kind: Kind::Generic,
            value: span.slice(text).into(),
            span,
            leading: token.leading.clone(),
            trailing: last.trailing.clone(),
        });
        folded.extend((last.kind == Kind::Amp).then(|| sign(Kind::Semicolon, last)));
        at = end;
    }
    folded
}

fn depth_change(token: &Token) -> isize {
    match token.kind {
        Kind::LParen | Kind::LBrace | Kind::DollarParen | Kind::AtParen | Kind::AtBrace => 1,
        Kind::RParen | Kind::RBrace => -1,
        _ => 0,
    }
}

fn starts_line(tokens: &[Token], at: usize) -> bool {
    at == 0 || tokens[at].starts_line() || tokens[at - 1].ends_line()
}

fn joins_commands(token: &Token) -> bool {
    token.kind == Kind::Pipe
        || (token.kind == Kind::Operator && matches!(token.value.as_str(), "&&" | "||"))
}

/// `inside` is the bracket that was opened last.
fn starts_command(tokens: &[Token], at: usize, inside: Option<Kind>) -> bool {
    let (token, previous) = (&tokens[at], &tokens[at.saturating_sub(1)]);
    let starts_statement = starts_line(tokens, at)
        || depth_change(previous) == 1
        || matches!(previous.kind, Kind::Semicolon | Kind::Amp);
    let is_key = inside == Some(Kind::AtBrace) && starts_statement;
    let is_joined = joins_commands(previous);
    match token.kind {
        _ if is_key || inside == Some(Kind::LBracket) => false,
        Kind::Amp | Kind::Redirect => true,
        Kind::Keyword => is_joined,
        Kind::Dot if previous.kind == Kind::Keyword => previous.span.end < token.span.start,
        Kind::Dot => starts_statement || is_joined || previous.value == "=",
        Kind::Operator => (starts_statement || is_joined) && Words("% ? ..").has(&token.value),
        Kind::Generic if starts_statement => !token.value.eq_ignore_ascii_case("default"),
        Kind::Generic => match previous.kind {
            Kind::Keyword => !NAMING.has(&previous.value.to_lowercase()),
            Kind::RParen | Kind::RBrace => {
                previous.span.end < token.span.start && !token.value.eq_ignore_ascii_case("default")
            }
            _ => is_joined || previous.value.ends_with('='),
        },
        _ => false,
    }
}

/// The first token after the command. An `&` that sends it to the background is part of it.
fn end_of_command(tokens: &[Token], start: usize) -> usize {
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().skip(start + 1) {
        let ends = starts_line(tokens, at)
            || joins_commands(token)
            || token.kind == Kind::Semicolon
            || depth_change(token) < 0;
        if token.kind == Kind::Eof || (depth == 0 && ends) {
            return at;
        } else if depth == 0 && token.kind == Kind::Amp {
            return at + 1;
        }
        depth += depth_change(token);
    }
    tokens.len()
}

#[derive(Debug, PartialEq)]
pub enum Word<'a> {
    /// As typed: one piece, or several with commas between them.
    Pieces(Vec<&'a str>),
    Redirect(&'a str),
    /// `&`, which calls at the front and sends to the background at the end.
    Ampersand,
}

pub fn words(command: &str) -> Vec<Word<'_>> {
    let (mut words, mut depth, mut start, mut end) = (Vec::new(), 0, 0, usize::MAX);
    let mut follows_comma = false;
    for token in lex(command).tokens {
        let (is_attached, is_inside) = (token.span.start == end, depth > 0);
        let text = token.span.slice(command);
        (depth, end) = (depth + depth_change(&token), token.span.end);
        match (token.kind, words.last_mut()) {
            (Kind::Eof, _) => {}
            (Kind::Comma, _) if !is_inside => follows_comma = true,
            (Kind::Amp, _) if !is_inside => words.push(Word::Ampersand),
            (Kind::VerbatimArgs, _) => {
                words.extend(text.split_whitespace().map(|it| Word::Pieces(vec![it])))
            }
            (_, Some(Word::Pieces(pieces))) if follows_comma => {
                pieces.push(text);
                (start, follows_comma) = (token.span.start, false);
            }
            (_, Some(Word::Pieces(pieces))) if is_attached || is_inside => {
                pieces.pop();
                pieces.push(&command[start..end]);
            }
            (Kind::Redirect, _) => words.push(Word::Redirect(text)),
            _ => {
                words.push(Word::Pieces(vec![text]));
                (start, follows_comma) = (token.span.start, false);
            }
        }
    }
    words
}
