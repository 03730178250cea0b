package consult

import (
	"cmp"
	"log/slog"
	"os"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/codex"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// The defaults of [Options].
const (
	DefaultTimeout       = 800 * time.Second
	DefaultMaxConcurrent = 8
)

// NoFallback is the [Options.FallbackModel] that turns the retry off.
const NoFallback schema.Model = "none"

// Options configure a [Consultant]. The zero value is ready to use.
type Options struct {
	// Bin is the Codex CLI's name or path. Empty means codex, looked for on PATH
	// and then in the usual install folders.
	Bin string
	// Model is for requests that name none. Empty means the one that Codex itself
	// would use: the model in its config, else the first in its catalog.
	Model schema.Model
	// FallbackModel is tried once after a quota failure. Empty means the catalog's
	// best model of the next lighter tier, or with a custom provider [NoFallback].
	FallbackModel schema.Model
	// Effort is for requests that name none. Empty means the one in Codex's config,
	// else medium, and high for reviews.
	Effort schema.Effort
	// Timeout limits one run of Codex, not counting its wait in the queue.
	// Zero means [DefaultTimeout].
	Timeout time.Duration
	// MaxConcurrent limits the runs at one time; more queue. Zero means [DefaultMaxConcurrent].
	MaxConcurrent int
	// IncludeDirs are directories that every call may read, besides its project.
	IncludeDirs []string
	// Commands lets Codex run commands, in a sandbox with no write and no network.
	Commands bool
	// Env is the environment of Codex and git. Nil means this process's.
	Env []string
	// Keys are masked in every call as Codex's own are. They are for keys that only some calls use.
	Keys []string
	// Logger never gets a prompt, an answer or a key. Nil means no log.
	Logger *slog.Logger
}

// Consultant runs consultations. It is safe for concurrent use.
type Consultant struct {
	options Options
	codex   *codex.Client
	ledger  ledger
}

// New returns a consultant. It does not look for Codex until it is needed.
func New(options Options) *Consultant {
	if options.Env == nil {
		options.Env = os.Environ()
	}
	options.Timeout = cmp.Or(max(options.Timeout, 0), DefaultTimeout)
	options.MaxConcurrent = cmp.Or(max(options.MaxConcurrent, 0), DefaultMaxConcurrent)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	return &Consultant{options: options, codex: codex.NewClient(options.Bin, options.MaxConcurrent, options.Logger)}
}

// Locate returns the absolute path of the Codex CLI that calls would use.
func (c *Consultant) Locate() (string, error) { return codex.Locate(c.options.Env, c.options.Bin) }

// Close waits for Codex to exit, since a call returns as soon as it has its
// answer. Call it after the last call has returned. A second call does nothing.
func (c *Consultant) Close() { c.codex.Close() }
