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
    scratch.sh("rulebind replay ../old.jsonl").says(0, "Left out, because the past state");
    assert!(!scratch.state().exists());
    scratch.sh("rulebind replay").says(0, "No Claude Code transcripts");
    scratch.sh("rulebind replay gone.jsonl").says(2, "cannot read gone.jsonl");
}
