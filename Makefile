VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LINT_VERSION := v2.12.2
LINT := .tools/golangci-lint-$(LINT_VERSION)/golangci-lint
REVIEWDOG_VERSION := v0.20.3
REVIEWDOG := .tools/reviewdog-$(REVIEWDOG_VERSION)/reviewdog
GORELEASER_VERSION := v2.17.0
GORELEASER := .tools/goreleaser-$(GORELEASER_VERSION)/goreleaser
LDFLAGS := -s -w -X github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/program.version=$(VERSION)

.PHONY: build tools try test lint bench soak fuzz dist clean

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)' -o bin/ ./cmd/ask-codex-mcp ./cmd/codex-security-cloud-mcp

# Each folder of testdata/tools pins npm packages, which are installed under .tools.
.tools/%/installed: testdata/tools/%/package.json testdata/tools/%/package-lock.json
	mkdir -p $(@D)
	cp $^ $(@D)
	cd $(@D) && npm install --ignore-scripts --no-audit --no-fund --loglevel=error
	touch $@

$(REVIEWDOG):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/reviewdog/reviewdog/cmd/reviewdog@$(REVIEWDOG_VERSION)

tools: .tools/codex/installed .tools/codex-oldest/installed .tools/clients/installed $(REVIEWDOG)

try: build $(if $(shell command -v codex),,.tools/codex/installed)
	@go run ./cmd/internal/demo bin/ask-codex-mcp

# With CI set, a test that lacks its tool fails instead of being skipped.
test: tools
	CI=true go test -timeout 20m $(TESTFLAGS) ./...

$(LINT):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

# A cache shared with another checkout would replay findings under that one's paths.
lint: $(LINT)
	for os in linux darwin windows; do GOOS=$$os go vet ./... || exit; done
	GOLANGCI_LINT_CACHE="$(CURDIR)/.tools/lint-cache" $(LINT) run

BENCH := CI=true go test -run '^$$' -benchtime 1x -timeout 1h

bench: build .tools/codex/installed .tools/peers/installed
	$(BENCH) -bench 'Peer|ReviewCost|Features|Shutdown|Limits' ./cmd/internal/bench
	go test -run '^$$' -bench Gather ./consult/internal/review
	$(BENCH) -bench Search -benchtime 5x ./consult/internal/reader

soak: build .tools/codex/installed
	$(BENCH) -bench Soak ./cmd/internal/bench

FUZZTIME ?= 3m
fuzz:
	for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$package || exit; \
		done; \
	done

$(GORELEASER):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/goreleaser/goreleaser/v2@$(GORELEASER_VERSION)

# Only the archives and their checksums are left in dist.
dist: $(GORELEASER)
	rm -rf dist
	VERSION='$(VERSION)' LDFLAGS='$(LDFLAGS)' $(GORELEASER) release --snapshot
	mv dist/work/*.tar.gz dist/work/*.zip dist/work/checksums.txt dist
	rm -r dist/work

clean:
	rm -rf bin dist .tools
