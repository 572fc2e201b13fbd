name: Test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  everything:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      # The client drivers need a network namespace of their own.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: |
          sudo apt-get update -qq
          sudo apt-get install -qq -y --no-install-recommends wine wine64 wine64-preloader gcc-mingw-w64-x86-64-win32
      - uses: mamba-org/setup-micromamba@v3
      - run: .ci/run
        shell: bash -el {0}
  portable:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - if: runner.os == 'macOS'
        run: brew install gnu-sed && echo "$(brew --prefix gnu-sed)/libexec/gnubin" >> "$GITHUB_PATH"
      - run: cargo test --locked
      - run: cargo run --locked -- demo
  # This job runs the action on a real event, and makes actionlint read `action.yml`.
  action:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - run: cargo build --locked
      - uses: ./
        with:
          binary: target/debug/rulebind
