// Package findings checks a model's claims against the reviewed code: it finds
// each quote, names each finding, and keeps the replacements that apply.
package findings

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/changes"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/page"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Why a claim is not located, besides the errors of [changes.Change.Text].
var (
	errNoQuote = errors.New("the finding quotes no code")
	errNoMatch = errors.New("the quoted code is not in the reviewed version of the file")
	errOutside = errors.New("the file is outside the repository")
	errSeveral = errors.New("the quoted code fits several places, and the finding does not say which")
)

// maxQuoteBytes limits a quote in a result, and maxLineBytes the lines that it is widened to.
const (
	maxQuoteBytes = 8 << 10
	maxLineBytes  = 500
)

// Item is a finding, located or not.
type Item struct {
	schema.Finding
	// Problem says why it is not located, or is empty.
	Problem string
	// Neighbors are digests of the lines above and below a located finding.
	Neighbors [2]string
}

// Locator finds quotes in one change. It is not safe for concurrent use.
type Locator struct {
	change  *changes.Change
	sources map[string]*source
	listed  *snapshot.Listing // nil until it is needed
}

// NewLocator returns a locator that has read nothing yet.
func NewLocator(change *changes.Change) *Locator {
	return &Locator{change: change, sources: map[string]*source{}}
}

// Locate finds a claim's quote in the version that was reviewed, and corrects its file, line and quote.
func (l *Locator) Locate(ctx context.Context, claim schema.Claim) Item {
	claim = l.clean(claim)
	spelling, line := cutLine(claim.File)
	located := claim
	located.Line = cmp.Or(claim.Line, line)
	names := l.spellings(claim.File, spelling)
	problem := changes.ErrMissing
	switch {
	case strings.TrimSpace(claim.Quote) == "":
		return unlocated(claim, errNoQuote)
	case len(names) == 0:
		problem = errOutside
	}
	// find keeps the most telling of the reasons for which it fails.
	find := func(name string) (Item, bool) {
		item, err := l.source(ctx, name).find(located, nil)
		if err != nil && errors.Is(problem, changes.ErrMissing) {
			problem = err
		}
		return item, err == nil
	}
	for _, name := range names {
		if item, ok := find(name); ok {
			return item
		}
	}
	// A model may give only the end of a path. Changed files come first, since it saw those.
	for _, candidates := range []func(context.Context, string) []string{l.changedEndingIn, l.anyEndingIn} {
		var fits []Item
		for _, name := range candidates(ctx, path.Clean(strings.ReplaceAll(spelling, `\`, "/"))) {
			if item, ok := find(name); ok {
				fits = append(fits, item)
			}
		}
		if len(fits) == 1 {
			return fits[0]
		} else if len(fits) > 1 {
			return unlocated(claim, errSeveral)
		}
	}
	return unlocated(claim, problem)
}

// Follow finds where an earlier finding is now. neighbors are those that it had.
func (l *Locator) Follow(ctx context.Context, earlier schema.Finding, neighbors [2]string) Item {
	earlier.Claim = l.clean(earlier.Claim)
	var item Item
	err := errOutside
	if filepath.IsLocal(earlier.File) {
		item, err = l.source(ctx, earlier.File).find(earlier.Claim, &past{earlier.Removed, earlier.InDiff, neighbors})
	}
	if err != nil {
		item = unlocated(earlier.Claim, err)
	}
	item.ID = earlier.ID
	return item
}

// clean takes Codex's keys out of a claim, and settles its severity.
func (l *Locator) clean(claim schema.Claim) schema.Claim {
	policy := l.change.Reviewed.Policy()
	for _, text := range []*string{&claim.Title, &claim.File, &claim.Quote, &claim.Explanation, &claim.Suggestion} {
		*text = policy.Mask(*text)
	}
	claim.Severity = schema.ParseSeverity(string(claim.Severity))
	if r := claim.Replacement; r != nil && strings.Contains(policy.Mask(*r), access.Redacted) {
		claim.Replacement = nil
	}
	return claim
}

func unlocated(claim schema.Claim, problem error) Item {
	claim.Quote, claim.Replacement = page.Clip(claim.Quote, maxQuoteBytes), nil
	return Item{Finding: schema.Finding{Claim: claim}, Problem: problem.Error()}
}

var lineSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?::|#L)(\d+)(?:[-:]L?\d+)?$`) })

// cutLine takes what a model puts around a file's name, such as backticks or ":16", off it.
func cutLine(file string) (name string, line int) {
	name = strings.Trim(file, " \t\n`")
	if suffix := lineSuffix().FindStringSubmatch(name); suffix != nil {
		line, _ = strconv.Atoi(suffix[1])
		name = strings.TrimSuffix(name, suffix[0])
	}
	return name, line
}

// spellings lists the files that a model may mean, likeliest first.
func (l *Locator) spellings(given, trimmed string) (names []string) {
	if l.change.File(given) != nil {
		return []string{given}
	}
	spellings := []string{trimmed}
	for _, quoted := range []string{trimmed, `"` + trimmed + `"`} {
		if plain, err := strconv.Unquote(quoted); err == nil {
			spellings = append(spellings, plain)
		}
	}
	if strings.HasPrefix(trimmed, "a/") || strings.HasPrefix(trimmed, "b/") {
		spellings = append(spellings, trimmed[2:])
	}
	for _, dir := range []string{l.change.Top, l.change.Dir()} {
		for _, s := range spellings {
			// As written comes first: the reviewed version's links may not be the disk's.
			if filepath.IsLocal(s) && dir == l.change.Top {
				names = append(names, path.Clean(filepath.ToSlash(s)))
			}
			if name, inside := l.change.Name(dir, s); inside {
				names = append(names, name)
			}
		}
	}
	return names
}

func (l *Locator) changedEndingIn(_ context.Context, end string) (names []string) {
	for _, f := range l.change.Files {
		if strings.HasSuffix("/"+f.Path, "/"+end) {
			names = append(names, f.Path)
		}
	}
	return names
}

func (l *Locator) anyEndingIn(ctx context.Context, end string) (names []string) {
	if l.listed == nil {
		listing, _ := l.change.Reviewed.List(ctx, snapshot.Selection{Paths: []string{l.change.Top}})
		l.listed = &listing
	}
	for _, file := range l.listed.Files {
		if strings.HasSuffix(filepath.ToSlash(file.Path), "/"+end) {
			names = append(names, paths.Rel(l.change.Top, file.Path))
		}
	}
	// A name as common as index.js says nothing, and is not worth reading every such file for.
	const most = 50
	if len(names) > most {
		return nil
	}
	return names
}
