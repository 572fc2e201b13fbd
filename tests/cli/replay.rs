use serde_json::{Value, json};

use crate::support::{Scratch, data};

#[test]
fn a_transcript_of_the_real_client_is_judged_and_nothing_changes() {
    let scratch = Scratch::new("- NEVER edit `*.py`\n", &[]);
    let transcript =
        std::fs::read_to_string(data("payloads/claude/transcript-sample.jsonl")).unwrap();
    scratch.write("../old.jsonl", &format!("{transcript}{{\"type\": \"novel\"}}\nnot json\n"));
    let report = scratch.sh("rulebind replay ../old.jsonl --json").json();
    assert_eq!(report["skipped_rows"], 2);
    assert!(
        report["rules"].as_array().unwrap().iter().any(|rule| rule["text"] == "NEVER edit `*.py`"
            && rule["last"].as_str().unwrap().starts_with("2026-12-25")),
        "{report:#}"
    );
    scratch.sh("rulebind replay ../old.jsonl").says(0, "they never ran");
    assert!(!scratch.state().exists());
    scratch.sh("rulebind replay").says(0, "No transcripts");
    scratch.sh("rulebind replay gone.jsonl").says(2, "cannot read gone.jsonl");
}

fn row(kind: &str, content: Value) -> Value {
    json!({"type": kind, "cwd": "/old", "message": {"content": content}})
}

/// A call and its result. `error` is the text of one that failed or was refused.
fn call(name: &str, input: Value, error: Option<&str>, details: Value) -> [Value; 2] {
    let result = json!({"type": "tool_result", "tool_use_id": "1", "is_error": error.is_some(), "content": error});
    let mut result = row("user", json!([result]));
    result["toolUseResult"] = details;
    [
        row("assistant", json!([{"type": "tool_use", "id": "1", "name": name, "input": input}])),
        result,
    ]
}

fn bash(command: &str, error: Option<&str>) -> [Value; 2] {
    call("Bash", json!({"command": command}), error, Value::Null)
}

fn save(scratch: &Scratch, name: &str, calls: &[[Value; 2]]) {
    let rows = [vec![row("user", json!("Go on."))], calls.concat()].concat();
    scratch.write(name, &rows.iter().map(|row| format!("{row}\n")).collect::<String>());
}

#[test]
fn projects_whose_transcripts_share_a_folder_are_kept_apart() {
    let scratch = Scratch::folder(&[("a-b/CLAUDE.md", ""), ("a/b/CLAUDE.md", "")]);
    let name = |path: &str| scratch.root.join(path).display().to_string();
    let folder = name("a-b").replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    for (file, start) in [("one", "a-b"), ("two", "a/b"), ("three", "a/b")] {
        let row = json!({"type": "user", "cwd": name(start), "message": {"content": "Go."}});
        scratch.write(&format!("../home/.claude/projects/{folder}/{file}.jsonl"), &row.to_string());
    }
    assert_eq!(scratch.sh("cd a-b && rulebind replay --json").json()["transcripts"], 1);
    assert_eq!(scratch.sh("cd a/b && rulebind replay --json").json()["transcripts"], 2);
}

#[test]
fn a_credentials_file_is_judged_by_what_the_call_printed() {
    let scratch = Scratch::new("", &[]);
    for (command, printed, is_stopped) in [
        ("cat .env", "PORT=80", false),
        ("cat .env", "PORT=80\nDB_PASSWORD=w1nterMoon", true),
        ("cat .env", "DB_PASSWORD=REDACTED", true),
        ("grep -rn DB_ .", "./docs/a.md:1:DB_PASSWORD=w1nterMoon", false),
        ("grep -rn DB_ .", "./web/.env:1:DB_PASSWORD=w1nterMoon", true),
    ] {
        let mut call = bash(command, None);
        call[1]["message"]["content"][0]["content"] = json!(printed);
        save(&scratch, "../old.jsonl", &[call]);
        let report = scratch.sh("rulebind replay ../old.jsonl --all --json").json();
        let stops = report["stops"].as_array().unwrap();
        assert_eq!(stops.len(), usize::from(is_stopped), "{command} {printed}: {report:#}");
    }
}

#[test]
fn no_password_is_printed() {
    let rules =
        "- NEVER run `mysql`\n- ALWAYS run `psql postgres://me:hunter@db/x` before `git push`\n";
    let scratch = Scratch::new(rules, &[]);
    let commands = [
        "mysql -u root -phunter app",
        "redis-cli -a hunter ping; git push -f",
        "git push -f origin topic",
    ];
    save(&scratch, "../old.jsonl", &commands.map(|command| bash(command, None)));
    for flag in ["--all", "--json"] {
        let report = scratch.sh(&format!("rulebind replay ../old.jsonl {flag}"));
        assert!(
            !report.says(0, "git push -f origin topic").out.contains("hunter"),
            "{}",
            report.out
        );
    }
}

#[test]
fn each_stop_has_its_reason_and_line_and_refused_calls_are_left_out() {
    let scratch = Scratch::new("- NEVER run `make wipe`\n", &[]);
    let mut calls = vec![bash("make wipe", Some("The user doesn't want to proceed."))];
    calls.extend((0..4).map(|_| bash("make wipe", Some("Exit code 2"))));
    save(&scratch, "../old.jsonl", &calls);
    let report = scratch.sh("rulebind replay ../old.jsonl --json").json();
    assert_eq!((&report["calls"], &report["turns"]), (&json!(4), &json!(1)));
    let id = &report["rules_in_force"][0]["id"];
    let stop = |line| json!({"rule": id, "decision": "deny", "transcript": "../old.jsonl", "line": line, "call": "make wipe", "reason": "This call runs `make wipe`."});
    assert_eq!(report["stops"], json!([4, 6, 8, 10].map(stop)));
    let listed = |flag: &str| {
        scratch
            .sh(&format!("rulebind replay ../old.jsonl {flag}"))
            .out
            .matches("old.jsonl:")
            .count()
    };
    assert_eq!((listed(""), listed("--all")), (3, 4));
    scratch.write("CLAUDE.md", "");
    scratch.sh("rulebind replay ../old.jsonl").says(0, "No rule is in force");
}

#[test]
fn only_what_the_transcript_shows_is_judged() {
    let scratch = Scratch::new(
        "- NEVER write `unwrap()`\n- ALWAYS run `cargo test` before `git commit`\n",
        &[],
    );
    let edit = |original: &str| {
        let input =
            json!({"file_path": "/old/a.rs", "old_string": "b()", "new_string": "b().unwrap()"});
        call("Edit", input, None, json!({"filePath": "/old/a.rs", "originalFile": original}))
    };
    let (read, commit) = (bash("cat a.rs", None), bash("git commit -am a", None));
    let (in_code, in_test) = (edit("fn a() { b(); }\n"), edit("#[cfg(test)]\nfn a() { b(); }\n"));
    let delegate = call("Agent", json!({"prompt": "Run the tests."}), None, Value::Null);
    for (calls, stops) in [
        (vec![commit.clone()], 0),
        (vec![read.clone(), in_code], 1),
        (vec![read.clone(), in_test.clone(), commit.clone()], 1),
        (vec![read, in_test, delegate, commit], 0),
    ] {
        save(&scratch, "../old.jsonl", &calls);
        let report = scratch.sh("rulebind replay ../old.jsonl --json").json();
        assert_eq!(report["stops"].as_array().unwrap().len(), stops, "{report:#}");
    }
}

#[test]
fn transcripts_are_found_where_the_client_has_shortened_the_folders_name() {
    let (scratch, deep) = (Scratch::folder(&[]), "d".repeat(220));
    let root = scratch.root.join(&deep);
    scratch.write(&format!("{deep}/CLAUDE.md"), "");
    let name = root.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let prompt = json!({"type": "user", "cwd": root, "message": {"content": "Go on."}});
    scratch.write(
        &format!("../home/.claude/projects/{}-1x2y3z/a.jsonl", &name[..200]),
        &prompt.to_string(),
    );
    scratch.sh(&format!("cd {deep} && rulebind replay")).says(0, "1 transcript, 1 turn");
}

#[test]
fn a_file_that_was_to_be_read_first_is_missed_once_in_a_conversation() {
    let scratch = Scratch::new("- ALWAYS read `guide.md` before `make`\n", &[("guide.md", "")]);
    save(&scratch, "../old.jsonl", &[bash("make a", None), bash("make b", None)]);
    let report = scratch.sh("rulebind replay ../old.jsonl --json").json();
    assert_eq!(report["stops"].as_array().unwrap().len(), 1, "{report:#}");
}

/// The line and the rule of each stop, where the rule is given without its hash.
fn stops_in(scratch: &Scratch, name: &str) -> Vec<(u64, String)> {
    let report = scratch.sh(&format!("rulebind replay --all --json {name}")).json();
    let place = |stop: &Value| {
        let rule = stop["rule"].as_str().unwrap().split('-').take(2).collect::<Vec<_>>();
        (stop["line"].as_u64().unwrap(), rule.join("-"))
    };
    report["stops"].as_array().unwrap().iter().map(place).collect()
}

#[test]
fn an_older_codex_rollout_is_read_from_its_calls_and_their_outputs() {
    let scratch = Scratch::new("- NEVER run `make wipe`\n- NEVER edit `vendor/`\n", &[]);
    let call = |name: &str, arguments: Value| json!({"type": "function_call", "call_id": "1", "name": name, "arguments": arguments.to_string()});
    let custom = |name: &str, input: &str| json!({"type": "custom_tool_call", "call_id": "1", "name": name, "input": input});
    let output =
        |text: &str| json!({"type": "function_call_output", "call_id": "1", "output": text});
    let payloads = [
        json!({"type": "user_message", "message": "Fix the total."}),
        call("shell", json!({"command": ["bash", "-lc", "make wipe"]})),
        output(r#"{"output": "", "metadata": {"exit_code": 0}}"#),
        call("exec_command", json!({"cmd": "make wipe"})),
        output("rejected by user"),
        custom("apply_patch", "*** Begin Patch\n*** Add File: vendor/a.js\n+a\n*** End Patch"),
        output("Success. Updated the following files:\nA vendor/a.js"),
        custom("exec", r#"await tools.exec_command({cmd: "make wipe all"})"#),
        output("Script completed"),
        call("exec_command", json!({"cmd": "sleep 9"})),
        output("Process running with session ID 5\nOutput:\n"),
        call("write_stdin", json!({"session_id": 5})),
        output("Process exited with code 0\nOutput:\n"),
        call("exec_command", json!({"cmd": "pytest"})),
        output("Process exited with code 1\nOutput:\n2 failed in 0.1s"),
        json!({"type": "agent_message", "message": "All tests pass."}),
    ];
    let first = json!({"type": "session_meta", "payload": {"id": "old", "cwd": "/old"}});
    let rows = payloads
        .map(|payload| format!("{}\n", json!({"type": "response_item", "payload": payload})));
    scratch.write("../old.jsonl", &format!("{first}\n{}", rows.concat()));
    let wanted = [(4, "never-run"), (8, "never-edit"), (10, "never-run"), (17, "contradicted")];
    assert_eq!(stops_in(&scratch, "../old.jsonl"), wanted.map(|(line, rule)| (line, rule.into())));
}

#[test]
fn a_gemini_chat_that_is_one_document_is_read_with_its_lines() {
    let scratch = Scratch::new("- NEVER run `make wipe`\n", &[]);
    let ran = |id: &str, status: &str| {
        let result = json!([{"functionResponse": {"response": {"output": "Output: ok"}}}]);
        let call = json!({"id": id, "name": "run_shell_command", "args": {"command": "make wipe"}, "status": status, "result": result});
        json!({"id": format!("said {id}"), "type": "gemini", "content": "", "toolCalls": [call]})
    };
    let messages = [
        json!({"id": "asked", "type": "user", "content": [{"text": "Tidy up."}]}),
        ran("a", "cancelled"),
        ran("b", "success"),
        ran("b", "success"),
    ];
    let messages = messages.map(|message| message.to_string()).join(",\n");
    let chat =
        format!("{{\"sessionId\": \"s\", \"projectHash\": \"h\", \"messages\": [\n{messages}\n]}}");
    scratch.write("../chat.json", &chat);
    assert_eq!(stops_in(&scratch, "../chat.json"), [(4, "never-run".into())]);
}
