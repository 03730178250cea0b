# `make dist` runs this, and sets VERSION and LDFLAGS. The release workflow publishes the result.
version: 2
project_name: ask-codex-mcp
dist: dist/work

builds:
  - &program
    id: ask-codex-mcp
    binary: ask-codex-mcp
    main: ./cmd/ask-codex-mcp
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["{{ .Env.LDFLAGS }}"]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
  - <<: *program
    id: codex-security-cloud-mcp
    binary: codex-security-cloud-mcp
    main: ./cmd/codex-security-cloud-mcp

archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [README.md, CHANGELOG.md, LICENSE, docs]
    format_overrides:
      - goos: windows
        formats: [zip]

checksum:
  name_template: checksums.txt

# A snapshot needs no tag, no clean tree and no token, and publishes nothing.
snapshot:
  version_template: "{{ .Env.VERSION }}"

release:
  disable: true
