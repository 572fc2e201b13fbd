- id: rulebind
  name: rulebind
  description: Check what is staged against the rules in CLAUDE.md and AGENTS.md
  entry: rulebind check --git-hook pre-commit
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
- id: rulebind-message
  name: rulebind (commit message)
  description: Check the commit message against the rules in CLAUDE.md and AGENTS.md
  entry: rulebind check --git-hook commit-msg
  language: rust
  stages: [commit-msg]
