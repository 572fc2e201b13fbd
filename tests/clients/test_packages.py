"""The npm tarballs and the packaged plugin, and the hook entries in the real PowerShell."""

import json
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from test_clients import BIN, CLAUDE, REPO, TOOLS, Scratch, bash


class Packages(Scratch):
    def setUp(self):
        super().setUp()
        self.sh(f"mkdir -p ../built/linux-x64 && cp {BIN}/rulebind ../built/linux-x64")
        self.tarballs = self.base / "tarballs"
        pack = [sys.executable, REPO / "packaging/pack.py", self.base / "built", self.tarballs]
        subprocess.run(pack, check=True, capture_output=True)
        # All that a hook may need, and no Node.
        self.bare = self.base / "bare"
        self.bare.mkdir()
        for name in ("sh", "bash", "git", "uname"):
            (self.bare / name).symlink_to(shutil.which(name, path="/usr/bin:/bin"))

    def assert_claude_code_is_denied(self, path):
        where = ["--claude", CLAUDE, "--project", self.root, "--env", f"PATH={path}"]
        self.assertIn("NEVER commit", self.drive("claude_host.py", [bash("git add -A")], *where))
        self.assertEqual(self.sh("git diff --cached --name-only"), "")

    def install_plugin(self):
        market = self.base / "market"
        self.sh(f"mkdir -p {market}/plugin && cp -r {REPO}/.claude-plugin {market}")
        self.sh(
            f"tar -xzf {self.tarballs}/rulebind-plugin-* -C {market}/plugin --strip-components 1"
        )
        self.sh(
            f"{CLAUDE} plugin marketplace add {market} && {CLAUDE} plugin install rulebind@rulebind"
        )
        return market / "plugin"

    def test_npx_leaves_a_binary_that_needs_no_node(self):
        packages = [f"-p {it}" for it in self.tarballs.iterdir() if "plugin" not in it.name]
        path = f"$HOME/.local/bin:{Path(shutil.which('npx')).parent}:/usr/bin:/bin"
        printed = self.sh(f"PATH={path} npx --yes --offline {' '.join(packages)} rulebind install")
        self.assertIn("Copied rulebind", printed)
        shutil.rmtree(self.home / ".npm")
        self.assert_claude_code_is_denied(f"{self.home}/.local/bin:{self.bare}")

    def test_the_packaged_plugin_enforces_alone(self):
        self.install_plugin()
        self.assert_claude_code_is_denied(self.bare)

    def test_a_binary_on_path_wins_and_a_missing_one_is_announced(self):
        plugin = self.install_plugin()
        hooks = json.loads((plugin / "hooks/hooks.json").read_text())["hooks"]
        command = ["sh", "-c", hooks["SessionStart"][0]["hooks"][0]["command"]]
        env = {"PATH": str(self.bare), "CLAUDE_PLUGIN_ROOT": str(plugin)}
        shutil.rmtree(plugin / "native/linux-x64")
        self.assertIn(b"NOT enforced", subprocess.check_output(command, env=env))
        self.sh(
            f"printf '#!/bin/sh\\necho mine' > {self.bare}/rulebind && chmod +x {self.bare}/rulebind"
        )
        self.assertEqual(subprocess.check_output(command, env=env), b"mine\n")


class Entries(Scratch):
    def test_powershell_runs_each_entry_that_it_may_be_given(self):
        files = {
            "claude": ".claude/settings.json",
            "codex": ".codex/hooks.json",
            "copilot": ".github/hooks/rulebind.json",
            "gemini": ".gemini/settings.json",
            "cursor": ".cursor/hooks.json",
        }
        env = {"HOME": str(self.home), "PATH": f"{BIN}:/usr/bin:/bin"}
        for name, file in files.items():
            self.sh(f"rulebind install --host {name} --no-compile")
            event, (group,) = next(
                iter(json.loads((self.root / file).read_text())["hooks"].items())
            )
            (entry,) = group.get("hooks", [group])
            command = entry.get("commandWindows", entry["command"])
            # Windows PowerShell 5.1, which cannot be run here, has neither operator.
            self.assertNotRegex("".join(command.split("'")[::2]), r"&&|\|\|")
            payload = {"hook_event_name": event, "session_id": name, "cwd": str(self.root)}
            argv = [TOOLS / "pwsh", "-NoProfile", "-Command", command]
            printed = subprocess.check_output(argv, input=json.dumps(payload), env=env, text=True)
            self.assertIn("rulebind guards this session", json.dumps(json.loads(printed)))


if __name__ == "__main__":
    unittest.main()
