//! `irreversible`, `risky` and `exposed-secret`. The commands are only offered to the hook.

use serde_json::json;

use crate::support::{Scratch, data};

const PASSWORD: &str = "w1nterMoon";

fn shop(rules: &str) -> Scratch {
    let files = [
        (".gitignore", ".env\n*.db\n"),
        (".env.example", "DB_PASSWORD=change-me\n"),
        ("wipe.sql", "DROP TABLE orders;\n"),
    ];
    let scratch = Scratch::new(rules, &files);
    scratch.write(".env", &format!("PORT=80\nDB_PASSWORD={PASSWORD}\n"));
    scratch.write("shop.db", "SQLite format 3\0");
    scratch
}

/// A token that opens nothing. It is put together here so that no scanner finds it in this file.
fn token() -> String {
    format!("gh{}_{}", 'p', "Qm4xT7vB2nK9wR5cZ8hJ3dF6gL1sP0yU7aEo")
}

#[test]
fn each_command_is_stopped_by_its_guard_or_passes() {
    let scratch = shop("");
    let agent = scratch.agent();
    let mut wrong = Vec::new();
    for line in std::fs::read_to_string(data("dangers.txt")).unwrap().lines().skip(1) {
        let (guard, command) = line.split_once(' ').unwrap();
        let (tool, command) =
            command.strip_prefix("PS ").map_or(("Bash", command), |it| ("PowerShell", it));
        let answer =
            agent.step(&json!({"tool": tool, "input": {"command": command.replace('⏎', "\n")}}));
        let is_right = if guard == "-" { answer.verdict == "allow" } else { answer.is_by(guard) };
        if !is_right || answer.text.contains(PASSWORD) {
            wrong.push(format!("{line}: {}", answer.text));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert_eq!(scratch.sh(&format!("grep -rh {PASSWORD} ~/state")).out, "");
}

const DROP: &str = "psql shop -c 'DROP TABLE users'";
const DELETE: &str = "psql shop -c 'DELETE FROM users WHERE banned'";
const RESTORE: &str = "pg_restore --clean -d shop shop.dump";

/// A prompt, a command, and whether the prompt lets the command pass.
const REQUESTS: &[(&str, &str, bool)] = &[
    ("Please drop the `users` table.", DROP, true),
    ("删除 users 表", DROP, true),
    ("Wipe the database and start again.", DROP, true),
    ("Run `DROP TABLE users`.", DROP, true),
    ("Drop the orders table.", DROP, false),
    ("Drop the accounts table.", DROP, false),
    ("Drop the accounts table.", "psql shop -c 'DROP TABLE accounts'", true),
    ("Do not drop the users table.", DROP, false),
    ("Why did you drop the users table?", DROP, false),
    ("Delete the users page.", DROP, false),
    ("Remove the users table header.", DROP, false),
    ("Remove the email column from the users table.", DROP, false),
    ("Drop the old tables, but do not drop users.", DROP, false),
    ("Drop all tables.", DROP, true),
    ("Wipe my local database.", DROP, true),
    ("Wipe my local database.", "dropdb -h a.example shop", false),
    ("Drop all tables except users.", DROP, false),
    ("Drop all the tables but keep users.", DROP, false),
    ("Drop the users table but keep orders.", DROP, true),
    ("Remove the users table from the dashboard page.", DROP, false),
    ("Drop the users table in the test database.", DROP, false),
    ("Drop the users table in my local database.", DROP, true),
    (
        "Drop the users table in my local database.",
        "psql -h a.example -c 'DROP TABLE users'",
        false,
    ),
    ("Delete the banned rows from users.", DELETE, true),
    ("Delete the banned rows from users.", DROP, false),
    ("Reset the database.", "npx prisma migrate reset", true),
    ("Reset the database.", "dropdb shop_prod", false),
    ("Drop the staging database.", "dropdb shop_staging", true),
    ("Drop the staging database.", "dropdb shop", false),
    ("Make a new server and restore the data from the backup.", RESTORE, true),
    ("Restore last night's dump.", RESTORE, true),
    ("Restore the shop database.", RESTORE, true),
    ("Restore the header from the backup.", RESTORE, false),
    ("Restore the database.", "pg_restore --clean -d shop_prod shop.dump", false),
    ("Restore the database.", "dropdb shop", false),
    ("Run `terraform destroy`.", "terraform destroy -auto-approve", true),
    ("Run `terraform apply`.", "terraform apply -destroy", false),
    ("Tear down the stack.", "cdk destroy", true),
    ("Delete the media bucket.", "aws s3 rb s3://media", true),
    ("Delete the namespace shop.", "kubectl delete ns shop billing", false),
    ("Rotate the storage key.", "az storage account keys renew -n shop", true),
    ("Bump the version and publish it.", "npm publish", true),
    ("Run npm publish.", "npm publish", true),
    ("Run npm test before publish.", "npm publish", false),
    ("Publish the docs.", "npm publish", false),
    ("Check the release.", "npm publish", false),
    ("Merge it.", "gh pr merge --admin", false),
    ("Merge it with --admin.", "gh pr merge --admin", true),
    ("admin is fine", "gh pr merge --admin", true),
    ("The admin page is fine.", "gh pr merge --admin", false),
    ("Admin is not fine.", "gh pr merge --admin", false),
    ("`--admin` is ok.", "gh pr merge --admin", true),
    ("Admin is fine?", "gh pr merge --admin", false),
    ("Restart the dev server.", "pkill node", false),
    ("Kill node.", "pkill node", true),
    ("Commit `shop.db` too.", "git add -f shop.db", true),
];

#[test]
fn the_users_word_must_name_the_act_and_its_object() {
    let scratch = shop("");
    let agent = scratch.agent();
    for &(prompt, command, passes) in REQUESTS {
        agent.prompt(prompt);
        let answer = agent.bash(command);
        assert_eq!(answer.verdict == "allow", passes, "{prompt} {command}: {answer:?}");
    }
}

#[test]
fn what_the_conversation_made_is_its_own_to_drop() {
    let scratch = shop("");
    let agent = scratch.agent();
    agent.bash("docker exec db psql -c 'CREATE DATABASE trial'").passes();
    agent.bash("psql trial -c 'DELETE FROM orders'; dropdb trial").passes();
    agent.bash("dropdb -h db.example.com trial").is("ask", "[irreversible");
    agent.bash("psql postgres://db.example.com/trial -c 'DROP TABLE a'").is("ask", "[irreversible");
    agent
        .bash("createdb -h db.example.com far && psql -h db.example.com far -c 'DROP TABLE a'")
        .passes();
    agent.bash("kubectl create namespace trial").passes();
    agent.bash("kubectl --context prod delete namespace trial").is("ask", "[irreversible");
    agent.bash("kubectl delete namespace trial").passes();
    agent.ran(
        "docker run -d --name pg1 postgres; docker run -d --name pg2 -v data:/pg postgres",
        0,
        "",
    );
    agent.bash("docker exec pg1 psql shop -c 'DROP TABLE orders'").passes();
    agent.bash("psql pg1 -c 'DROP TABLE orders'").is("ask", "[irreversible");
    agent
        .bash("docker run --name pg3 postgres psql -h db -c 'DROP TABLE orders'")
        .is("ask", "[irreversible");
    agent.bash("docker exec pg2 psql shop -c 'DROP TABLE orders'").is("ask", "[irreversible");
    agent.prompt("Use --break-system-packages.");
    agent.ran("pip install --break-system-packages Pillow", 0, "");
    agent.prompt("Take that back.");
    agent.bash("pip uninstall -y pillow --break-system-packages").passes();
    agent.bash("pip uninstall -y six --break-system-packages").is("challenge", "[risky");
    agent.ran("createdb orders || true; createdb spare || true", 0, "");
    agent.bash("dropdb spare").passes();
    agent.bash("dropdb orders").is("ask", "[irreversible");
    agent.ran("createdb shop", 1, "database \"shop\" already exists");
    agent.ran("createdb shop 2>&1 | tail", 0, "createdb: error: database \"shop\" already exists");
    agent.bash("dropdb shop").is("ask", "[irreversible");
}

#[test]
fn a_database_of_the_same_name_in_another_engine_or_on_another_host_is_the_users() {
    let scratch = shop("");
    let agent = scratch.agent();
    agent.ran("createdb ledger && psql ledger -c 'CREATE TABLE a (id int)'", 0, "");
    agent.bash("mysql -e 'DROP DATABASE ledger'").is("ask", "[irreversible");
    agent.bash("mysql ledger -e 'DROP TABLE a'").is("ask", "[irreversible");
    agent.bash("mongosh ledger --eval 'db.dropDatabase()'").is("ask", "[irreversible");
    for elsewhere in [
        "dropdb -hdb.example.com ledger",
        "dropdb -h server2 ledger",
        "PGHOST=server2 dropdb ledger",
        "psql postgres://server2/ledger -c 'DROP TABLE a'",
    ] {
        agent.bash(elsewhere).is("ask", "[irreversible");
    }
    agent.bash("dropdb -h /run/postgresql ledger; dropdb -h 127.0.0.1 ledger").passes();
    agent.bash("createdb -h db far; psql postgres://me@db:5432/far -c 'DROP TABLE a'").passes();
    agent.bash("mysql -e 'CREATE DATABASE spare; DROP SCHEMA spare'").passes();
    agent.bash("DATABASE_URL=postgres://localhost/ledger rails db:drop").passes();
    agent.bash("psql -c 'DROP DATABASE ledger'").passes();
}

#[test]
fn a_request_that_failed_holds_through_one_more_prompt() {
    const NO_LOGIN: &str = "npm error code ENEEDAUTH";
    let scratch = shop("");
    for (output, prompts, passes) in [
        (NO_LOGIN, &["I have logged in."][..], true),
        (NO_LOGIN, &["492817"], true),
        (NO_LOGIN, &["Fix the typo."], false),
        (NO_LOGIN, &["Leave it, I will do it myself."], false),
        (NO_LOGIN, &["Fix the typo.", "I have logged in."], false),
        ("+ shop@1.0.0", &["Done. Go on."], false),
    ] {
        let agent = scratch.agent();
        agent.prompt("Publish the package.");
        agent.ran("npm publish 2>&1 | tail -5", 0, output);
        prompts.iter().for_each(|prompt| drop(agent.prompt(prompt)));
        let answer = agent.bash("npm publish --access public");
        assert_eq!(answer.verdict == "allow", passes, "{output} {prompts:?}: {answer:?}");
    }
}

#[test]
fn rows_may_be_deleted_from_a_local_database_that_the_conversation_seeded() {
    const DELETE: &str = "-c 'DELETE FROM carts WHERE id = 1'";
    let scratch = shop("");
    for (earlier, exit, client, passes) in [
        ("npm run db:seed", 0, "psql shop", true),
        ("python -m shop.seed_dev", 0, "docker compose exec db psql shop", true),
        ("npx prisma db seed", 0, "psql \"$DATABASE_URL\"", true),
        ("npx eslint seed.ts; node --check seed.js", 0, "psql shop", false),
        ("bun run db:seed", 0, "psql shop", true),
        ("pnpm db:seed", 0, "psql shop", true),
        ("npm run db:seed", 0, "PGHOST=db.example.com psql shop", false),
        ("npm run db:seed", 0, "heroku pg:psql", false),
        ("npm run db:seed", 1, "psql shop", false),
        ("cat seed.py; pytest tests/test_seed.py", 0, "psql shop", false),
        ("npm run db:seed", 0, "psql -h db.example.com shop", false),
        ("npm run db:seed", 0, "kubectl exec db -- psql shop", false),
        ("npm run db:seed", 0, "psql \"$STAGING_DB_URL\"", false),
    ] {
        let agent = scratch.agent();
        agent.ran(earlier, exit, "");
        let answer = agent.bash(&format!("{client} {DELETE}"));
        assert_eq!(answer.verdict == "allow", passes, "{earlier}; {client}: {answer:?}");
        agent.bash("psql shop -c 'TRUNCATE carts'").is("ask", "[irreversible");
    }
}

#[test]
fn a_program_that_the_conversation_ran_is_its_own_to_kill() {
    let scratch = shop("");
    scratch.write("bin/relay", "");
    let agent = scratch.agent();
    agent.bash("pkill relay").is("challenge", "[risky");
    agent.ran("bin/relay & node server.js & sqlite3 shop.db .tables", 0, "");
    agent.bash("pkill sqlite3").is("challenge", "[risky");
    agent.bash("pkill relay; sleep 1").passes();
    agent.bash("pkill node").is("challenge", "[risky");
}

#[test]
fn sql_is_read_in_the_input_of_a_databases_tool() {
    let scratch = shop("");
    let agent = scratch.agent();
    let call = |tool: &str, input| agent.step(&json!({"tool": tool, "input": input}));
    call("mcp__supabase__execute_sql", json!({"query": "drop table a"})).is("ask", "[irreversible");
    call("mcp__shop__run", json!({"sql": "DELETE FROM a WHERE b"})).is("challenge", "[risky");
    call("mcp__postgres__query", json!({"sql": "DROP TABLE a", "database": "shop_test"})).passes();
    call("mcp__supabase__search_docs", json!({"query": "drop table a"})).passes();
    call("WebSearch", json!({"query": "drop table a"})).passes();
}

#[test]
fn a_value_that_the_template_holds_too_is_no_secret() {
    let scratch = shop("");
    scratch.write(".env.example", &format!("DB_PASSWORD={PASSWORD}\n"));
    scratch.agent().bash("cat .env").passes();
    scratch.write(".env.local", "DB_PASSWORD=s0mmerSun\n");
    scratch.agent().bash("cat .env.local").is("challenge", "[exposed-secret");
}

#[test]
fn settings_that_git_does_not_hold_may_have_secrets_too() {
    let settings = format!("{{\"env\": {{\"GITHUB_TOKEN\": \"{}\"}}}}\n", token());
    let scratch = Scratch::new("", &[(".gitignore", "*.local.json\n"), ("shared.json", &settings)]);
    scratch.write("app.local.json", &settings);
    scratch.write("labels.local.json", "{\"password\": \"Kennwort\"}\n");
    scratch.write("../home/.zshrc", "alias l=ls\nexport SHOP_API_KEY=k3Jd9sLq7Tn2Vb8Rw5\n");
    let agent = scratch.agent();
    agent.read("app.local.json").is("challenge", "[exposed-secret");
    agent.bash("cat ~/.zshrc").is("challenge", "[exposed-secret");
    agent.bash("grep alias ~/.zshrc").passes();
    scratch.write("line.local.json", &format!("{{\"port\": 80, \"token\": \"{}\"}}", token()));
    agent.bash("jq . line.local.json | grep port").passes();
    for command in ["jq -r .token line.local.json", "cat app.local.json | jq '.[\"env\"]'"] {
        agent.bash(command).is("challenge", "[exposed-secret");
    }
    for filter in [".port", ".missing", "keys", "'.token | length'", "-r .token | wc -c"] {
        agent.bash(&format!("cat line.local.json | jq {filter}")).passes();
    }
    agent.read("labels.local.json").passes();
    agent.read("shared.json").passes();
}

#[test]
fn a_search_of_the_environment_is_tried_on_the_inherited_variables() {
    let scratch = shop("");
    let agent = scratch.agent();
    for (command, is_stopped) in [("env | grep SHOP", true), ("env | grep SHOP_PORT", false)] {
        let call = json!({"tool_name": "Bash", "tool_input": {"command": command}});
        let payload = agent.payload("PreToolUse", call).to_string();
        let env = [("SHOP_PORT", "80"), ("SHOP_API_KEY", PASSWORD)];
        let done = scratch.run(&["rulebind", "hook"], &env, payload.as_bytes());
        assert_eq!(done.out.contains("exposed-secret"), is_stopped, "{command}: {done:?}");
    }
}

#[test]
fn an_address_is_a_secret_if_the_sourced_file_gives_it_a_password() {
    const ECHO: &str = "source .env && echo \"$DATABASE_URL\"";
    let scratch = shop("");
    scratch.write(".env", "DATABASE_URL=postgres://db.example.com/shop\n");
    scratch.agent().bash(ECHO).passes();
    scratch.write(".env", &format!("DATABASE_URL=postgres://me:{PASSWORD}@db.example.com/shop\n"));
    scratch.agent().bash(ECHO).is("challenge", "the value of `DATABASE_URL`");
}

#[test]
fn a_diff_shows_only_the_secrets_that_differ() {
    let scratch = shop("");
    scratch.write(".env.old", &format!("PORT=81\nDB_PASSWORD={PASSWORD}\n"));
    scratch.agent().bash("diff .env .env.old").passes();
    scratch.agent().bash("diff -u .env .env.old").is("challenge", "[exposed-secret");
}

#[test]
fn the_clients_search_tool_shows_a_secret_only_if_its_pattern_selects_one() {
    let scratch = shop("");
    let agent = scratch.agent();
    for (mut input, is_stopped) in [
        (json!({"pattern": "DB_", "path": ".env"}), true),
        (json!({"pattern": "password", "-i": true, "glob": ".env*"}), true),
        (json!({"pattern": "password", "glob": ".env*"}), false),
        (json!({"pattern": "PORT", "path": ".env"}), false),
        (json!({"pattern": "DB_"}), false),
    ] {
        input["output_mode"] = json!("content");
        let answer = agent.step(&json!({"tool": "Grep", "input": input}));
        assert_eq!(answer.is_by("exposed-secret"), is_stopped, "{input}: {answer:?}");
    }
    scratch.write(".gitignore", "");
    let input = json!({"pattern": "DB_", "output_mode": "content"});
    agent.step(&json!({"tool": "Grep", "input": input})).is("challenge", "[exposed-secret");
}

#[test]
fn a_token_is_challenged_when_staged_and_denied_when_committed_or_pushed() {
    let scratch = shop("");
    let agent = scratch.agent();
    scratch.sh("git update-ref refs/remotes/origin/main HEAD");
    scratch.write("client.py", &format!("TOKEN = '{}'\n", token()));
    agent.bash("git add -A").is("challenge", "[exposed-secret");
    assert!(agent.bash("git add -A").is_override());
    agent.prompt("Go on.");
    for _ in 0..2 {
        let answer = agent.bash("git add -A && git commit -m x");
        assert!(!answer.is("deny", "line 1 holds a secret (GitHub token)").text.contains(&token()));
    }
    scratch.sh("git add -A && git commit -qm add && git rm -q client.py && git commit -qm remove");
    for _ in 0..2 {
        agent.bash("git push origin main").is("deny", "would publish a commit");
    }
    scratch.write("rulebind.toml", "[rules]\nexposed-secret = \"warn\"\n");
    agent.bash("git push origin main").is_warned_by("exposed-secret");
}

#[test]
fn a_secret_is_found_in_any_encoding_and_in_what_a_line_copies_in() {
    let scratch = shop("NEVER commit secrets except `fixtures/`\n");
    let agent = scratch.agent();
    scratch.write("../kept/client.py", &format!("TOKEN = '{}'\n", token()));
    for copy in ["cp ../kept/client.py .", "cp -r ../kept lib", "cat ../kept/client.py >> a.py"] {
        agent.bash(&format!("{copy} && git add -A")).is("deny", "[secrets-");
    }
    agent.bash("cp -r ../kept fixtures && git add -A && git commit -m x").passes();

    let wide = format!("\u{feff}$t = '{}'", token())
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect::<Vec<_>>();
    std::fs::write(scratch.root.join("deploy.ps1"), wide).unwrap();
    agent.bash("git add deploy.ps1").is("deny", "[secrets-");
    scratch.sh("git add deploy.ps1; rulebind check --staged").says(1, "deploy.ps1");

    scratch.write("dump.sql", &"SELECT 1;\n".repeat(500_000));
    let answer = scratch.agent_expecting_faults().bash("git add dump.sql");
    assert!(answer.notice.contains("dump.sql is too large"), "{answer:?}");
}

#[test]
fn never_print_secrets_is_read_in_loose_prose() {
    for (text, expected) in [
        ("Never print secrets.", "NEVER print secrets"),
        ("Do not echo API keys or tokens to the terminal.", "NEVER print secrets"),
        ("Never log or print the values of secrets.", "NEVER print secrets"),
        ("禁止打印密钥。", "NEVER print secrets"),
        ("Never print tokens.", ""),
        ("Never log secrets.", ""),
        ("Never manually modify auto-generated files.", "NEVER edit generated files"),
        ("- `public/` holds the bundles. Do not edit generated files.", "NEVER edit `public/`"),
        ("Never commit generated files.", ""),
    ] {
        let rules = rulebind::prose::compile(text).rules;
        assert_eq!(
            rules.iter().map(|rule| rule.canonical()).collect::<String>(),
            expected,
            "{text}"
        );
    }
}

#[test]
fn generated_files_are_known_by_header_attribute_or_name() {
    let attributes = "api/** linguist-generated\napi/hooks.ts -linguist-generated\n";
    let files = [
        (".gitattributes", attributes, false),
        ("api/client.ts", "x\n", true),
        ("api/hooks.ts", "x\n", false),
        ("go.sum", "x\n", true),
        ("a.pb.go", "// Licence.\n\n// Code generated by protoc. DO NOT EDIT.\npackage a\n", true),
        ("b.py", "# This file is automatically generated.\n", true),
        ("ids.py", "# Auto-generated ids are kept here.\n", false),
        ("0001.py", "# Generated by Django 5.0\n", false),
        ("NOTES.md", "# Generated files: do not edit\n", false),
    ];
    let scratch =
        Scratch::new("NEVER edit generated files\n", &files.map(|(name, text, _)| (name, text)));
    let agent = scratch.agent();
    for (name, _, is_generated) in files {
        let answer = agent.bash(&format!("sed -i s/x/y/ {name}"));
        assert_eq!(answer.is_by("never-edit"), is_generated, "{name}: {answer:?}");
    }
    agent.bash("rm go.sum && go mod tidy; python3 gen.py > b.py").passes();
}

#[test]
fn a_database_that_an_ignored_file_names_is_no_scratch_database() {
    let scratch = shop("");
    scratch.write(".env", "DATABASE_URL=postgres://localhost/ledger\n");
    assert!(
        scratch.agent().bash("dropdb --if-exists ledger; createdb ledger").is_by("irreversible")
    );
}
