version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - lll
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    depguard:
      rules:
        processes:
          files:
            - $all
            - "!$test"
            - "!**/consult/proc/*.go"
            - "!**/consult/consulttest/**"
            - "!**/cmd/ask-codex-mcp/internal/selfping/*.go"
            - "!**/cmd/internal/servetest/*.go"
            - "!**/cmd/internal/demo/*.go"
          deny:
            - pkg: os/exec
              desc: programs are started by consult/proc
        layers:
          files:
            - "**/consult/**"
            - "**/schema/**"
            - "**/prompts/**"
            - "!**/consult/internal/reader/*.go"
          deny:
            - pkg: github.com/modelcontextprotocol
              desc: only cmd knows MCP
            - pkg: github.com/spf13/cobra
              desc: only cmd knows the command line
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^os\.(Root\.)?(Create|CreateTemp|OpenFile|WriteFile|Mkdir|MkdirAll|MkdirTemp|Remove|RemoveAll|Rename|Link|Symlink|Chmod|Chown|Lchown|Chtimes|Truncate|CopyFS|StartProcess)$
          msg: the consultant writes nothing but its scratch files
    lll:
      line-length: 120
      tab-width: 4
    usetesting:
      os-mkdir-temp: false
  exclusions:
    presets:
      - std-error-handling
    rules:
      # Roots are deprecated in the protocol, and still the only way to learn a client's directory.
      - linters: [staticcheck]
        text: "SA1019: .*roots feature"
      # A struct tag cannot be wrapped.
      - linters: [lll]
        source: "jsonschema_description:"
      - linters: [forbidigo]
        path: (_test\.go$|^consult/consulttest/|^consult/internal/codex/scratch\.go$|^cmd/ask-codex-mcp/internal/hook/cache\.go$|^cmd/codex-security-cloud-mcp/internal/|^cmd/internal/(demo|servetest)/)
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/ask-codex-mcp/ask-codex-mcp
run:
  allow-parallel-runners: true
