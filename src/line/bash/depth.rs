//! Telling, before the parser runs, that it would overflow the stack or take exponential time.

use crate::line::limits::NESTING;
use crate::text::Words;

/// The parser backtracks inside a word, so its time doubles with each open bracket.
const OPEN_IN_WORD: usize = 10;
const BEFORE_A_COMMAND: Words = Words("; ;; & && || | ( ) { ! do then else elif if while until");

/// Whether substitutions are opened so deeply that the tokenizer would exhaust the stack.
pub fn too_deep_to_tokenize(text: &str) -> bool {
    deepest_substitution(text) > NESTING
}

/// Whether parsing this word could take exponential time.
pub fn too_deep_to_expand(word: &str) -> bool {
    deepest_substitution(word) > OPEN_IN_WORD
}

/// Counts brackets from each `$(`, `${` or `$[` until it is closed.
fn deepest_substitution(text: &str) -> usize {
    let (mut open, mut deepest, mut previous) = (Vec::new(), 0, 0);
    for byte in text.bytes() {
        match byte {
            b'(' if previous == b'$' || (previous == b'(' && !open.is_empty()) => open.push(b')'),
            b'{' if previous == b'$' => open.push(b'}'),
            b'[' if previous == b'$' => open.push(b']'),
            // The parser tries an index in many more ways, so it adds two levels, not one.
            b'[' if open.last() == Some(&b'}') => open.extend([b'i'; 2]),
            b']' if open.last() == Some(&b'i') => open.truncate(open.len() - 2),
            _ if open.last() == Some(&byte) => drop(open.pop()),
            _ => {}
        }
        deepest = deepest.max(open.len());
        previous = byte;
    }
    deepest
}

/// Whether compound commands nest too deeply to be parsed quickly.
pub fn too_deep_to_parse<'a>(tokens: impl Iterator<Item = &'a str>) -> bool {
    const COSTLY: usize = NESTING / OPEN_IN_WORD;
    let mut open: Vec<(&str, usize)> = Vec::new();
    let (mut previous, mut depth) = ("", 0);
    for token in tokens {
        let starts_command = matches!(previous, "" | "\n") || BEFORE_A_COMMAND.has(previous);
        let opened = match token {
            "(" if previous == "(" => Some((")", COSTLY)),
            "(" => Some((")", 1)),
            "{" => Some(("}", 1)),
            "case" if starts_command => Some(("esac", COSTLY)),
            "if" if starts_command => Some(("fi", 1)),
            "for" | "while" | "until" if starts_command => Some(("done", 1)),
            _ => None,
        };
        if let Some(opened) = opened {
            depth += opened.1;
            open.push(opened);
        } else if let Some((_, cost)) = open.pop_if(|(closer, _)| *closer == token) {
            depth -= cost;
        }
        if depth > NESTING {
            return true;
        }
        previous = token;
    }
    false
}
