package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/proc"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const supportedFix = "Update ask-codex-mcp, or install a Codex from " + OldestVersion + " to " + NewestTested

// maxStarts bounds the starts that it takes to agree with Codex on its command line.
const maxStarts = 10

// errStartAgain says that the command line was corrected before the model saw anything.
var errStartAgain = errors.New("start again")

func lockFailure(format string, args ...any) *schema.Failure {
	return schema.Failf(schema.CodexFailed, "cannot keep Codex read-only, so nothing was sent: "+format, args...)
}

// untilAgreed calls attempt for as long as it returns [errStartAgain], within a bound.
func untilAgreed(attempt func() error) error {
	for range maxStarts {
		if err := attempt(); !errors.Is(err, errStartAgain) {
			return err
		}
	}
	return lockFailure("an MCP server stays enabled").WithFix("Find it with `codex mcp list`, and remove or disable it")
}

// checkFiles refuses the config files that outrank the lock.
func checkFiles(cfg *config.Config) error {
	if key := cfg.Managed.Unsafe; key != "" {
		return lockFailure("%s sets %s, and outranks our settings", cfg.Managed.Path, key).
			WithFix("Ask its administrator to remove that setting")
	}
	if refusal := checkEnvironments(cfg.Env); refusal != nil {
		return refusal
	}
	return nil
}

// confirmLock asks Codex what it made of the lock, since an administrator's requirements can replace any setting
// without a word. If another MCP server is on, it adds that to others and returns [errStartAgain].
// disabled is Codex's reason for dropping our own server, if it does.
//
// It returns once Codex has answered, which is well before Codex exits. The caller waits for that through exits.
func (b *binary) confirmLock(
	ctx context.Context, cfg *config.Config, dir string, others map[string]config.Server, ours *toolServer,
	exits *sync.WaitGroup,
) (disabled string, err error) {
	locked := flags(lockSettings(cfg, others, ours))
	var features errgroup.Group
	features.Go(func() error { return b.confirmFeatures(ctx, cfg, dir, locked) })
	list := b.command(cfg, dir, append([]string{"mcp", "list", "--json"}, locked...)...)
	servers, err := listServers(ctx, list, exits)
	if err := cmp.Or(err, features.Wait()); err != nil {
		return "", err
	}
	for _, server := range servers {
		switch enabled := server.Enabled == nil || *server.Enabled; {
		case server.Name == ours.name && !enabled:
			disabled = cmp.Or(server.Reason, "Codex's config")
		case server.Name != ours.name && enabled:
			others[server.Name], err = config.Server{}, errStartAgain
		}
	}
	return disabled, err
}

// listedServer is an entry in the output of `codex mcp list`.
type listedServer struct {
	Name    string `json:"name"`
	Enabled *bool  `json:"enabled"`
	Reason  string `json:"disabled_reason"`
}

// listServers runs `codex mcp list --json`, and returns as soon as that has printed its list.
func listServers(ctx context.Context, list proc.Command, exits *sync.WaitGroup) (servers []listedServer, _ error) {
	printed, stdout := io.Pipe()
	exits.Go(func() { stdout.CloseWithError(probeTo(ctx, list, stdout)) })
	if json.NewDecoder(printed).Decode(&servers) == nil && servers != nil {
		exits.Go(func() { _, _ = io.Copy(io.Discard, printed) })
		return servers, nil
	}
	if _, err := io.Copy(io.Discard, printed); err != nil {
		return nil, err
	}
	// The output holds the servers' secrets, so no error may quote it.
	return nil, lockFailure("`codex mcp list --json` did not print a list").WithFix(supportedFix)
}

// rejectedKey returns the setting or flag that stderr says Codex does not know.
func rejectedKey(stderr string) string {
	match := regexp.MustCompile("Unknown feature flag: (\\w+)|unknown configuration field `([\\w.-]+)` for -c|" +
		"unexpected argument '([\\w-]+)").FindStringSubmatch(stderr)
	switch {
	case match == nil:
		return ""
	case match[1] != "":
		return off(match[1]).key
	}
	return match[2] + match[3]
}

// dropRejected leaves out from now on the optional settings that stderr rejects, and reports whether there were any.
func (b *binary) dropRejected(stderr string) (dropped bool) {
	key := rejectedKey(stderr)
	if key == databaseKey || strings.Contains(stderr, noDatabase) {
		b.rejected.Store(databaseKey, true)
		return true
	}
	for _, s := range optional {
		if strings.HasPrefix(s.key+".", key+".") {
			b.rejected.Store(s.key, true)
			dropped = true
		}
	}
	return dropped
}
