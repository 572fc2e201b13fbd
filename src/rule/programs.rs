//! What is known of how programs spell their arguments.

use crate::text::listed;

pub struct Program {
    names: &'static str,
    /// Flags whose value is no subcommand or operand.
    pub valued: &'static str,
    /// Groups of flags that mean the same, separated by `|`. A group that starts with a word
    /// holds only for that subcommand.
    pub synonyms: &'static str,
    /// `short=full` spellings of the first subcommand.
    pub aliases: &'static str,
    /// Pairs of subcommands that only show something, which a ban on the first does not mean.
    pub queries: &'static str,
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Subcommands, in order.
    Ordered,
    /// Targets or files, in any order.
    Unordered,
    /// `-race` is one flag, not four.
    SingleDash,
    /// `run NAME` and `NAME` are the same.
    Scripts,
}

const fn program(
    names: &'static str,
    valued: &'static str,
    synonyms: &'static str,
    style: Style,
) -> Program {
    Program { names, valued, synonyms, aliases: "", queries: "", style }
}

const PROGRAMS: &[Program] = &[
    Program {
        queries: "stash list|stash show|worktree list|submodule status|remote show|remote get-url",
        ..program(
            "git",
            "-C -c --git-dir --work-tree -m --message --grep",
            "--force -f|add -A --all|add -u --update|commit -a --all|commit --no-verify -n|commit -m --message|branch -d --delete|tag -l --list|tag -d --delete|push -d --delete|push -u --set-upstream|rebase -i --interactive|push --dry-run -n|clean --dry-run -n|add --dry-run -n",
            Style::Ordered,
        )
    },
    program("rm", "", "-r -R --recursive|-f --force", Style::Unordered),
    program("cp chmod chown", "", "-R -r --recursive|-f --force", Style::Unordered),
    program("prettier black ruff", "", "--write -w", Style::Ordered),
    program("sed", "-e", "-i --in-place", Style::Unordered),
    program("make gmake", "-C -f", "--dry-run -n --just-print", Style::Unordered),
    program("gradle gradlew mvn mvnw", "-pl -p -f -x", "", Style::Unordered),
    program(
        "pytest",
        "-k -m -p -c -n",
        "-v --verbose|-x --exitfirst|--dry-run --collect-only --co",
        Style::Unordered,
    ),
    program(
        "docker podman",
        "-f --file -p --project-name --profile --context -H --env-file",
        "-v --volumes|-a --all|-d --detach",
        Style::Ordered,
    ),
    program(
        "kubectl helm",
        "-n --namespace --context --kubeconfig -f",
        "-A --all-namespaces",
        Style::Ordered,
    ),
    program("gh", "-R --repo -t --title -b --body", "", Style::Ordered),
    program("aws gcloud", "--profile --region --project", "", Style::Ordered),
    program("terraform tofu go find java xcodebuild", "", "", Style::SingleDash),
    program("mise", "-C", "", Style::Scripts),
    Program {
        aliases: "t=test b=build c=check r=run",
        ..program(
            "cargo",
            "-p --package --manifest-path -F --features -Z",
            "--workspace --all|-p --package|-r --release",
            Style::Ordered,
        )
    },
    Program {
        aliases: "i=install add=install t=test run-script=run rm=uninstall remove=uninstall",
        ..program(
            "npm",
            "--prefix -w --workspace",
            "-g --global|-D --save-dev|-f --force|-w --workspace",
            Style::Scripts,
        )
    },
    Program {
        aliases: "i=install t=test rm=remove",
        ..program(
            "pnpm yarn",
            "-F --filter -C --dir --cwd",
            "-g --global|-D --save-dev --dev|-F --filter|-r --recursive",
            Style::Scripts,
        )
    },
    Program {
        aliases: "i=install rm=remove",
        ..program("bun", "-F --filter --cwd", "-g --global|-F --filter", Style::Scripts)
    },
];

const OTHER: Program = program("", "", "", Style::Ordered);

pub fn lookup(name: &str) -> &'static Program {
    PROGRAMS.iter().find(|program| listed(program.names, name)).unwrap_or(&OTHER)
}

/// Names that are a command even when they stand alone in a sentence.
const WELL_KNOWN: &str = "npm npx pnpm pnpx yarn bun bunx deno node tsx ts-node tsc eslint prettier biome jest vitest mocha playwright cypress \
    vite webpack turbo nx lerna moon next expo prisma drizzle-kit wrangler vercel netlify firebase supabase oxlint \
    python python3 pip pip3 pipx uv uvx poetry pipenv pdm hatch conda pixi pytest tox nox ruff black isort flake8 pylint mypy pyright basedpyright ty alembic virtualenv \
    cargo rustc rustfmt rustup go gofmt gofumpt goimports golangci-lint staticcheck buf protoc zig \
    mvn mvnw gradle gradlew sbt java javac dotnet swift swiftlint swiftformat xcodebuild flutter dart melos mix composer php phpunit phpstan pint \
    ruby bundle rake rails rspec rubocop cabal stack ghc julia lein clj-kondo dune \
    make cmake ctest ninja meson bazel just task mage mise nix nix-shell direnv devbox gcc clang clang-format clang-tidy \
    git gh jj pre-commit prek lefthook docker docker-compose podman kubectl helm terraform tofu pulumi ansible ansible-playbook aws gcloud az cdk \
    bash sh zsh sudo rm mv cp cd cat ls sed awk grep rg fd find curl wget ssh scp rsync chmod chown kill killall pkill dd mkfs shutdown reboot \
    apt apt-get brew yum dnf psql mysql sqlite3 vim nano shellcheck shfmt markdownlint yamllint actionlint hugo mkdocs dprint stylua luacheck";

/// Of those, the ones that are also English words or common names in code.
const AMBIGUOUS: &str = "next go make just task find kill stack bundle mix black swift dart node java ruby python php julia expo moon turbo cat ty rails flutter shutdown ninja dune firebase supabase vercel prisma";

pub fn is_well_known(name: &str) -> bool {
    listed(WELL_KNOWN, name)
}

pub fn is_ambiguous(name: &str) -> bool {
    listed(AMBIGUOUS, name)
}
