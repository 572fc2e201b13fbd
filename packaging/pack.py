#!/usr/bin/env python3
"""Make the npm tarballs: the launcher, one for each platform, and the Claude Code plugin.

    packaging/pack.py BINARIES OUT

BINARIES holds a folder for each platform that was built, such as `linux-x64/rulebind`.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

REPO = Path(__file__).resolve().parents[1]
CRATE = tomllib.loads((REPO / "Cargo.toml").read_text())["package"]
PLATFORMS = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64", "win32-x64"]


def pack(name: str, out: Path, files: dict[str, Path], **fields: object) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for inside, source in (files | {"LICENSE": REPO / "LICENSE"}).items():
            (folder / inside).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / inside)
            # An artifact that was downloaded has lost its mode.
            (folder / inside).chmod(0o755 if source.stem == "rulebind" else 0o644)
        common = {key: CRATE[key] for key in ("version", "description", "license")}
        manifest = {"name": name} | common | fields
        (folder / "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
        subprocess.run(
            ["npm", "pack", "--silent", "--pack-destination", out], cwd=folder, check=True
        )


def main(binaries: Path, out: Path) -> None:
    built = {it: binary for it in PLATFORMS for binary in (binaries / it).glob("rulebind*")}
    if not built:
        sys.exit(f"{binaries} holds no binary for any of {', '.join(PLATFORMS)}")
    out.mkdir(parents=True, exist_ok=True)
    for platform, binary in built.items():
        system, processor = platform.split("-")
        pack(f"rulebind-{platform}", out, {binary.name: binary}, os=[system], cpu=[processor])

    launcher = {"rulebind.js": REPO / "packaging/npm/rulebind.js", "README.md": REPO / "README.md"}
    natives = {f"rulebind-{platform}": CRATE["version"] for platform in built}
    pack("rulebind", out, launcher, bin={"rulebind": "rulebind.js"}, optionalDependencies=natives)

    # Claude Code runs no install script and may have no npm, so the plugin holds every binary.
    sources = (file for file in (REPO / "plugin").rglob("*") if file.is_file())
    plugin = {str(file.relative_to(REPO / "plugin")): file for file in sources}
    plugin |= {f"native/{platform}/{binary.name}": binary for platform, binary in built.items()}
    pack("rulebind-plugin", out, plugin | {"bin/rulebind": REPO / "packaging/plugin/rulebind"})


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]).resolve())
