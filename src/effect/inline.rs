//! Literal paths that an inline Python, Node, Ruby, Perl or PHP script opens.

use std::collections::HashMap;
use std::path::Path;

use super::Text;
use super::tracer::Tracer;
use crate::repo::source::{self, Region};
use crate::shell::{Args, Invocation, Response};
use crate::text::listed;

/// Programs, the flags that carry a script, and a file name in that language.
const INTERPRETERS: &[(&str, &str, &str)] = &[
    ("python", "-c", "a.py"),
    ("node bun tsx", "-e -p --eval --print", "a.js"),
    ("ruby perl", "-e -E", "a.rb"),
    ("php", "-r", "a.php"),
];
const READS: &str = "readFileSync readFile createReadStream read_text read_bytes read readlines file_get_contents load_dotenv dotenv_values";
const WRITES: &str = "writeFileSync writeFile appendFileSync appendFile createWriteStream write_text write_bytes write file_put_contents";
const DELETES: &str = "unlink unlinkSync rmSync rmtree";

pub fn run(tracer: &mut Tracer, invocation: &Invocation, stdin: Option<&str>) -> Option<Response> {
    let (_, flags, name) =
        INTERPRETERS.iter().find(|(programs, ..)| listed(programs, invocation.program()))?;
    let (args, operands) = Args::leading(invocation.args(), flags);
    let script =
        args.value(flags).or(stdin.filter(|_| operands.first().is_none_or(|word| word == "-")))?;
    let mut regions = source::syntax(Path::new(name))?.regions(script);
    regions.retain(|(region, _)| *region != Region::Comment);

    // A literal is followed through one variable: `p = "a.txt"` … `open(p, "w")`.
    let mut variables = HashMap::new();
    for (at, &(region, text)) in regions.iter().enumerate() {
        let following =
            || regions[at + 1..].iter().take(3).map(|(_, text)| *text).collect::<String>();
        if region == Region::Text && at > 0 {
            let (before, literal) =
                (regions[at - 1].1.trim_end(), text.trim_matches(['"', '\'', '`']));
            let assigned = before
                .trim_end_matches("Path(")
                .trim_end_matches("pathlib.")
                .trim_end()
                .strip_suffix('=');
            let stands_alone = following().trim_start_matches([')', ' ']).starts_with(['\n', ';']);
            if let Some(target) = assigned.filter(|_| stands_alone) {
                variables.insert(last_name(target.trim_end()), literal);
            }
            apply(tracer, literal, before, &following());
        } else if region == Region::Code {
            for (variable, literal) in
                variables.iter().take(16).filter(|(variable, _)| !variable.is_empty())
            {
                for start in crate::text::find_words(text, variable).take(16) {
                    let after = text[start + variable.len()..].to_owned() + &following();
                    apply(tracer, literal, &text[..start], &after);
                }
            }
        }
    }
    Some(Response::default())
}

fn last_name(code: &str) -> &str {
    code.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
}

/// Works out from the code around a path what is done to it.
fn apply(tracer: &mut Tracer, name: &str, before: &str, after: &str) {
    let call = before.strip_suffix('(').filter(|_| after.trim_start().starts_with([',', ')']));
    let function = call.map(last_name).unwrap_or_default();
    let method =
        if function == "Path" { after.strip_prefix(").") } else { after.strip_prefix('.') };
    let (verb, arguments) = match method.and_then(|method| method.split_once('(')) {
        Some((method, arguments)) => (method, arguments),
        // `f.write("text")` names no file; `File.write("path", …)` does.
        None if listed("read write", function)
            && !before.contains("File.")
            && !before.contains("Bun.") =>
        {
            return;
        }
        None => (function, after),
    };
    let arguments = arguments.split(')').next().unwrap_or_default();
    let mode = arguments.split(['"', '\'']).nth(1).filter(|mode| mode.len() <= 3).unwrap_or("r");
    let path = tracer.path(name);
    if name.is_empty() || name.contains(['\n', '{', '$']) {
        return;
    }
    if listed(WRITES, verb) || (verb == "open" && mode.contains(['w', 'a', 'x', '+'])) {
        tracer.write(&path, Text::Unknown);
    } else if listed(READS, verb) || verb == "open" {
        tracer.read(&path, false);
    } else if listed(DELETES, verb) || before.ends_with("os.remove(") {
        tracer.delete(&path);
    }
}
