//! What `rulebind run --list` proposes for small invented projects, and the text that trust is bound to.

use proptest::prelude::*;
use proptest::sample::select;
use rulebind::discovery::bodies;
use rulebind::repo::World;
use rulebind::repo::declared::{self, Milestone, ProjectCheck};

use crate::any_input::seeded;
use crate::support::Scratch;

/// A project is written as its files, each after a line `== NAME`.
fn project(files: &str, encode: fn(&str) -> String) -> Scratch {
    let scratch = Scratch::folder(&[]);
    for file in format!("\n{files}").split("\n== ").skip(1) {
        let (name, text) = file.split_once('\n').unwrap_or((file, ""));
        scratch.write(name, &encode(&format!("{text}\n")));
    }
    scratch.sh("git init -q").says(0, "");
    scratch
}

fn as_written(text: &str) -> String {
    text.to_owned()
}

fn as_on_windows(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

/// The listing is TOML for `rulebind.toml`, so reading it back also shows that it is valid.
fn proposed(scratch: &Scratch) -> Vec<ProjectCheck> {
    let listing = scratch.sh("rulebind run --list");
    let checks = declared::in_settings(&listing.says(0, "").out);
    assert!(checks.is_empty() || checks.len() == listing.out.matches("\n[checks.").count());
    checks
}

fn summary(scratch: &Scratch) -> String {
    let lines: Vec<_> =
        proposed(scratch).iter().map(|it| format!("{}: {}", it.name, it.run)).collect();
    lines.join("; ")
}

#[track_caller]
fn expect_all(cases: &[(&str, &str)], encode: fn(&str) -> String) {
    let mut failures = Vec::new();
    for (files, wanted) in cases {
        let found = summary(&project(files, encode));
        if found != *wanted {
            failures.push(format!("{files}\nwanted: {wanted}\n found: {found}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

const PROJECTS: &[(&str, &str)] = &[
    (
        r#"== package.json
{ // JSONC
  "scripts": {"lint": "oxlint", "test": "mocha", "build": "vite build", "dev": "vite",}}"#,
        "lint: npm run lint; build: npm run build; test: npm run test",
    ),
    ("== bun.lock\n== package.json\n{\"scripts\": {\"test\": \"mocha\"}}", "test: bun run test"),
    (
        r#"== package.json
{"packageManager": "yarn@4.1.0", "scripts": {"format": "oxfmt", "format:check": "oxfmt --check"}}"#,
        "format: yarn run format:check",
    ),
    (
        r#"== package.json
{"scripts": {"test": "vitest"}, "devDependencies": {"vitest": "3", "typescript": "5"}}
== tsconfig.json
== a.test.ts"#,
        "types: npx --no-install tsc --noEmit; test: npx --no-install vitest run",
    ),
    (
        r#"== pnpm-workspace.yaml
packages: [apps/*]
== package.json
{"scripts": {"test": "pnpm -r test", "lint": "turbo run lint"}}
== apps/web/package.json
{"scripts": {"test": "mocha", "lint": "oxlint"}}
== apps/api/package.json
{"scripts": {"test": "mocha", "lint": "oxlint --fix"}}"#,
        "test: pnpm run test; web-lint: pnpm run lint",
    ),
    (
        "== Makefile\nPY := uv run\nlint:\n\t@$(PY) ruff check .\nfmt:\n\t$(PY) ruff format .\ntest: lint\n\t$(PY) pytest",
        "lint: make lint; test: make test",
    ),
    ("== Makefile\nci: a b\na:\n\tgo vet ./...\nb:\n\tgo test ./...", "test: make ci"),
    ("== Makefile\nfmt-check:\n\ttest -z \"$$(gofmt -l .)\"", "format: make fmt-check"),
    (
        "== justfile\ntool := 'cargo'\n[group('a')]\ntest *args:\n  {{tool}} test {{args}}\nlint file:\n  cargo clippy",
        "test: just test",
    ),
    (
        "== mise.toml\n[tasks.test]\nrun = 'go test ./...'\n== mise-tasks/lint\n#!/bin/sh\ngo vet ./...",
        "lint: mise run lint; test: mise run test",
    ),
    ("== Taskfile.yml\ntasks:\n  test:\n    cmds:\n      - go test ./...", "test: task test"),
    (
        "== tox.ini\n[testenv]\ncommands = pytest {posargs}\n[testenv:style]\ncommands =\n  flake8 src",
        "lint: tox -e style; test: tox -e py",
    ),
    ("== scripts/test\n#!/bin/sh\nset -e\nbats spec\necho done", "test: ./scripts/test"),
    (
        "== Cargo.toml\n[workspace]\n== crates/a/Cargo.toml\n[package]",
        "format: cargo fmt --all --check; lint: cargo clippy --workspace --all-targets; \
        build: cargo build --workspace; test: cargo test --workspace",
    ),
    (
        "== go.mod\n== a_test.go",
        "lint: go vet ./...; build: go build -o /dev/null ./...; test: go test ./...",
    ),
    (
        "== uv.lock\n== pyproject.toml\n[tool.ruff]\n[tool.mypy]\n[tool.pytest]\n== tests/test_a.py\n== tests/e2e/test_b.py",
        "format: uv run ruff format --check .; lint: uv run ruff check .; types: uv run mypy .; \
        test: uv run pytest --ignore=tests/e2e",
    ),
    ("== A.sln\n== A.Tests/A.Tests.csproj", "build: dotnet build; test: dotnet test"),
    (
        "== gradlew\n== settings.gradle\n== app/build.gradle",
        "build: ./gradlew assemble; test: ./gradlew test",
    ),
    ("== pom.xml", "build: mvn -B compile; test: mvn -B test"),
    ("== Package.swift\n.testTarget(name: \"A\")", "build: swift build; test: swift test"),
    (
        "== Gemfile\ngem 'rspec'\n== .rubocop.yml\n== spec/a_spec.rb",
        "lint: bundle exec rubocop; test: bundle exec rspec",
    ),
    (
        "== api/setup.py\n== .github/workflows/ci.yml\non: push\njobs:\n  a:\n    steps:\n      - run: pylint .\n        working-directory: api",
        "api-lint: pylint .",
    ),
    ("== setup.py\n== .gitlab-ci.yml\nlint:\n  script:\n    - flake8 .", "lint: flake8 ."),
    (
        "== api/setup.py\n== CLAUDE.md\nRun `npm run lint` and `make test`.\n```\ncd api && mypy . # types\n```",
        "api-types: mypy .",
    ),
    ("== pyproject.toml\n[tool.mypy]\nfiles = ['src']\n== src/a.py", "types: mypy"),
    (
        "== a.py\n== ruff.toml\n== package.json\n{\"scripts\": {\"lint\": \"oxlint\"}}",
        "format: ruff format --check .; js-lint: npm run lint; python-lint: ruff check .",
    ),
    (
        "== a/web/pom.xml\n== b/web/pom.xml",
        "web-build: mvn -B compile; web-test: mvn -B test; b-web-build: mvn -B compile; \
        b-web-test: mvn -B test",
    ),
];

#[test]
fn each_ecosystem_and_runner_is_found() {
    expect_all(PROJECTS, as_written);
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    expect_all(PROJECTS, as_on_windows);
}

#[test]
fn a_script_that_is_a_trap_is_left_out() {
    let traps = [
        "oxlint --fix",
        "oxfmt .",
        "mocha --watch",
        "mocha && vercel deploy",
        "docker compose up -d && mocha",
        "playwright test",
        "mocha test/e2e",
        "KEY=$OPENAI_API_KEY mocha",
        "echo 'no test specified' && exit 1",
        "mocha || true",
        "mocha | tee log",
        "mocha; echo done",
        "mocha > package.json",
        "npm install && mocha",
        "npm run missing",
        "npm test",
        "eslint .",
    ];
    for body in traps {
        let manifest = serde_json::json!({"scripts": {"test": body}});
        assert_eq!(
            summary(&project(&format!("== package.json\n{manifest}"), as_written)),
            "",
            "{body}"
        );
    }
}

#[test]
fn a_trap_is_seen_behind_other_tasks_and_files() {
    let traps = [
        "== package.json\n{\"scripts\": {\"pretest\": \"oxlint --fix\", \"test\": \"mocha\"}}",
        "== package.json\n{\"scripts\": {\"ci\": \"run-s x:*\", \"x:a\": \"mocha\", \"x:b\": \"oxfmt\"}}",
        "== package.json\n{\"scripts\": {\"lint\": \"next lint\"}, \"dependencies\": {\"next\": \"^16.0\"}}",
        "== Makefile\ntest: tidy\n\tgo test ./...\ntidy:\n\tgo mod tidy",
        "== Makefile\nfmt-check:\n\tgofmt -l .",
        "== Makefile\nlint:\n\t-go vet ./...",
        "== Makefile\nlint:\n\tbash a/b.sh\n== a/b.sh\n. \"$(dirname \"$0\")/c.sh\"\ngo vet\n== a/c.sh\ngofmt -w .",
        "== justfile\nlint: tidy\n  cargo clippy\ntidy:\n  cargo fmt",
        "== mise.toml\n[tasks]\ntidy = 'cargo fmt'\ncheck = {depends = ['tidy'], run = 'cargo test'}",
        "== mise-tasks/lint\n#!/bin/sh\nif [ -z \"$CI\" ]; then F=--fix; fi\ngolangci-lint run $F",
        "== pyproject.toml\ndeps = ['pytest', 'testcontainers']\n== test_a.py",
        "== Makefile\ntest:\n\tpytest\n== .gitlab-ci.yml\na:\n  services: [postgres]\n  script: make test",
        "== Makefile\ntest:\n\tpytest\n== CLAUDE.md\n- NEVER run `pytest`",
        "== CLAUDE.md\nSee `ci/test.yml`.\n== ci/test.yml\njobs: {}",
        "== scripts/test\n#!/bin/sh\nif then (",
        "== examples/a/go.mod\n== vendor/b/go.mod\n== x/test-fixtures/go.mod\n== c/go.mod\n== .gitignore\nc/",
    ];
    expect_all(&traps.map(|files| (files, "")), as_written);
}

#[test]
fn a_name_cannot_inject_shell_syntax() {
    let files = r#"== package.json
{"scripts": {"lint; touch 'x'": "oxlint", "--test": "mocha", "build\nid": "vite build"}}
== $(id)/a.py
== $(id)/ruff.toml"#;
    let wanted = r"lint: npm run 'lint; touch '\''x'\'''; id-format: ruff format --check .; id-lint: ruff check .";
    expect_all(&[(files, wanted)], as_written);
}

#[test]
fn a_slow_build_waits_and_a_check_of_one_language_has_paths() {
    let checks = proposed(&project("== Cargo.toml\n== web/ruff.toml\n== web/a.py", as_written));
    let check = |name: &str| checks.iter().find(|check| check.name == name).unwrap();
    assert_eq!((check("build").when, check("lint").when), (Milestone::Push, Milestone::Stop));
    assert!(check("lint").paths.contains(&"*.rs".to_owned()));
    assert_eq!((check("web-lint").dir.as_str(), check("web-lint").paths.len()), ("web", 0));
}

#[test]
fn an_unreadable_manifest_is_reported_and_the_others_hold() {
    let aliases: String = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    let files =
        format!("== web/package.json\n{{\n== go.mod\n== .gitlab-ci.yml\na0: &a0 x\n{aliases}");
    let listing = project(&files, as_written).sh("rulebind run --list");
    listing.says(0, "web/package.json: ").says(0, ".gitlab-ci.yml: ").says(0, "go vet");
}

#[test]
fn a_makefile_with_old_mac_line_ends_is_reported() {
    let scratch = Scratch::new("", &[("Makefile", "test:\r\tpytest\r")]);
    let listing = scratch.sh("rulebind run --list");
    assert!(listing.err.contains("Makefile: line 1 ends in a carriage return"), "{listing:?}");
}

/// A command, and a project in which `USED` bears on the command and `OTHER` does not.
const BODIES: &[(&str, &str)] = &[
    (
        "npm test",
        "== package.json\n{\"scripts\": {\"pretest\": \"USED\", \"test\": \"a\", \"b\": \"OTHER\"}}",
    ),
    (
        "yarn a",
        "== package.json\n{\"scripts\": {\"a\": \"run-p b:*\", \"b:c\": \"USED\"}, \"version\": \"OTHER\"}",
    ),
    (
        "pnpm --filter web test",
        "== pnpm-workspace.yaml\npackages: ['*']\n== a/package.json\n{\"name\": \"web\", \"scripts\": {\"test\": \"USED\"}}\n\
        == b/package.json\n{\"scripts\": {\"test\": \"OTHER\"}}",
    ),
    (
        "npx turbo run test",
        "== package.json\n{\"workspaces\": [\"a\"]}\n== turbo.json\n{\"tasks\": {\"test\": {\"dependsOn\": [\"^gen\"]}}}\n\
        == a/package.json\n{\"scripts\": {\"gen\": \"USED\", \"dev\": \"OTHER\"}}",
    ),
    (
        "nx test a",
        "== nx.json\n{}\n== package.json\n{}\n== apps/a/project.json\n{\"targets\": {\"test\": {\"command\": \"USED\"}, \"b\": \"OTHER\"}}",
    ),
    (
        "make a",
        "== Makefile\ninclude x.mk\nB = $(C)\nD = OTHER\na: b\nb:\n\t$(B)\n== x.mk\nC = USED",
    ),
    ("make -C sub", "== sub/Makefile\na:\n\t$(MAKE) b\nb:\n\tUSED\nc:\n\tOTHER"),
    ("make missing", "== Makefile\na:\n\tUSED"),
    ("just a", "== justfile\nx := 'USED'\na: (b 'c')\nb y:\n  {{x}}\nc:\n  OTHER"),
    (
        "mise run a",
        "== mise.toml\n[tools]\ngo = 'OTHER'\n[tasks.a]\ndepends = ['b:*']\n== mise-tasks/b/c\nUSED",
    ),
    ("task a", "== Taskfile.yml\ntasks:\n  a: {deps: [b]}\n  b: USED\n  c: OTHER"),
    (
        "tox -e a",
        "== tox.ini\n[testenv:a]\ndeps = OTHER\ncommands = USED\n[testenv:b]\ncommands = OTHER",
    ),
    (
        "bash a/b.sh",
        "== a/b.sh\ncd \"$(dirname \"$0\")\"\npython c.py\n== a/c.py\nUSED\n== c.py\nOTHER",
    ),
    ("node a.js && ./gradlew test", "== a.js\n== gradlew\nUSED\n== build.gradle\nOTHER"),
];

#[test]
fn bodies_change_with_what_the_command_runs_and_with_nothing_else() {
    for (run, files) in BODIES {
        let of = |files: &str, encode| {
            let check = ProjectCheck::new("a", run, &[], ".");
            bodies(&check, &project(files, encode).root, &World::live())
        };
        let original = of(files, as_written);
        assert_ne!(original, of(&files.replace("USED", "changed"), as_written), "{run}");
        assert_eq!(original, of(&files.replace("OTHER", "changed"), as_on_windows), "{run}");
    }
}

const MANIFESTS: &str = "package.json Makefile justfile mise.toml Taskfile.yml tox.ini CLAUDE.md \
    pyproject.toml pnpm-workspace.yaml turbo.json .github/workflows/ci.yml scripts/test";
const PIECES: &[&str] = &[
    "test",
    "lint",
    ":",
    ":=",
    "=",
    " ",
    "\n",
    "\n\t",
    "\n  ",
    "\\\n",
    "$",
    "$(",
    "${",
    ")",
    "{",
    "}",
    "{{",
    "}}",
    "[",
    "]",
    "\"",
    "'",
    "`",
    "#",
    "*",
    "%",
    "é",
    "\r",
    "\0",
    "- ",
    "&a ",
    "*a",
    "make ",
    "just ",
    "npm run ",
    "include ",
    "define ",
    "\ntest:",
    "\n[testenv]\ncommands=",
    "#!/bin/sh\n",
    "\n[tasks.test]\nrun=",
    "{\"scripts\":{\"test\":\"",
    "\"}}",
    "jobs:\n a:\n  steps:\n  - run: ",
];

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn no_text_in_a_manifest_causes_a_panic(
        texts in prop::collection::vec(prop::collection::vec(select(PIECES), 0..30), 12),
    ) {
        let scratch = Scratch::folder(&[]);
        for (name, pieces) in MANIFESTS.split_whitespace().zip(texts) {
            scratch.write(name, &pieces.concat());
        }
        scratch.sh("rulebind run --list --json").says(0, "checks");
    }
}
