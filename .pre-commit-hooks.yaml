- id: ask-codex-review
  name: Codex review
  description: Have Codex review the staged changes, and stop the commit for a serious finding.
  language: system
  entry: ask-codex-mcp review --staged
  args: [--fail-on, high]
  # File names would split one commit into several reviews, and leave out the deleted files.
  pass_filenames: false
  # Without this, a commit that only deletes files is not reviewed.
  always_run: true
