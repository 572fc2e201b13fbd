//! The examples in `docs/grammar.md` are the grammar's tests.

use crate::support::Scratch;

/// Each example's Markdown, and the rules that follow it after `=>`.
fn examples() -> Vec<(String, Vec<String>)> {
    let blocks = include_str!("../../docs/grammar.md")
        .split("````example\n")
        .skip(1)
        .map(|block| block.split_once("````").unwrap().0);
    let mut examples = Vec::new();
    for block in blocks {
        let lines: Vec<_> = block.lines().collect();
        for example in lines.chunk_by(|one, next| !one.starts_with("=>") || next.starts_with("=>"))
        {
            let (rules, text): (Vec<&str>, Vec<_>) =
                example.iter().partition(|line| line.starts_with("=>"));
            examples
                .push((text.join("\n"), rules.iter().map(|rule| rule[3..].to_owned()).collect()));
        }
    }
    examples
}

/// The rules, or else "listed" if the text is named as not enforced, or else "nothing".
fn compiled(scratch: &Scratch, text: &str) -> Vec<String> {
    scratch.write("CLAUDE.md", text);
    let report = scratch.run(&[crate::support::BINARY, "compile", "-n", "--json"], &[], b"").json();
    let rules = report["rules"].as_array().unwrap().iter();
    let mut rules: Vec<_> =
        rules.map(|rule| rule["canonical"].as_str().unwrap().to_owned()).collect();
    rules.sort();
    if rules.is_empty() {
        rules.push(if report["unenforced"][0].is_null() { "nothing" } else { "listed" }.into());
    }
    rules
}

#[test]
fn each_example_compiles_as_shown_however_it_is_saved() {
    let (scratch, mut wrong) = (Scratch::folder(&[]), Vec::new());
    assert!(examples().len() > 40);
    for (text, mut rules) in examples() {
        rules.sort();
        let from_windows = format!(
            "\u{feff}{}",
            text.replace("\n- ", "\n• ").replace('\n', "\r\n").replace('\'', "’")
        );
        let is_rule = !matches!(rules[0].as_str(), "listed" | "nothing");
        let as_comments = is_rule
            .then(|| rules.iter().map(|rule| format!("<!-- rulebind: {rule} -->\n")).collect());
        for text in [text, from_windows].into_iter().chain(as_comments) {
            let found = compiled(&scratch, &text);
            if found != rules {
                wrong.push(format!("{text:?} gave {found:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
