name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  draft:
    runs-on: ubuntu-latest
    steps:
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
  binaries:
    needs: draft
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu, flags: -C target-feature=+crt-static }
          - { os: macos-latest, target: aarch64-apple-darwin, flags: "" }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, flags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.os }}
    env:
      GH_TOKEN: ${{ github.token }}
      RUSTFLAGS: ${{ matrix.flags }}
      TARGET: ${{ matrix.target }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: cargo install --locked --path . --target "$TARGET" --root dist
      - run: dist/bin/rulebind demo
      - run: tar -czf "rulebind-$TARGET.tar.gz" LICENSE -C dist/bin .
      - run: gh release upload "$GITHUB_REF_NAME" "rulebind-$TARGET.tar.gz"
