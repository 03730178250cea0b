package change

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Why a claim is not located.
const (
	noQuote    = "the finding quotes no code"
	noFile     = "the file is not in the reviewed version of the repository"
	noMatch    = "the quoted code is not in the reviewed version of the file"
	outside    = "the file is outside the repository"
	withheld   = "the file is denied or may hold a secret, so it was not searched"
	unsearched = "the file is binary or too large, so it was not searched"
)

// source is a file to search, or the reason why it cannot be searched.
type source struct {
	path          string
	before, after *haystack // before is nil outside the change
	problem       string
}

// Locate finds each claim's quote in the version that was reviewed. Both
// results are worst first, then by file and line, with no exact duplicates.
//
// A file that was not sent is searched as git has it. Only if it also has
// unstaged edits is it read from the working tree, as it is now.
func (c *Change) Locate(ctx context.Context, claims []schema.Claim) ([]schema.Finding, []schema.UnverifiedFinding) {
	candidates := make([][]string, len(claims))
	for i, claim := range claims {
		candidates[i] = c.candidates(claim.File)
	}
	sources := c.sources(ctx, slices.Concat(candidates...))

	findings, unverified := []schema.Finding{}, []schema.UnverifiedFinding{}
	for i, claim := range claims {
		if finding, problem := locate(claim, candidates[i], sources); problem == "" {
			findings = append(findings, finding)
		} else {
			unverified = append(unverified, schema.UnverifiedFinding{Claim: claim, Reason: problem})
		}
	}
	return arrange(findings, func(f schema.Finding) schema.Claim { return f.Claim }),
		arrange(unverified, func(f schema.UnverifiedFinding) schema.Claim { return f.Claim })
}

func locate(claim schema.Claim, names []string, sources map[string]source) (_ schema.Finding, problem string) {
	if strings.TrimSpace(claim.Quote) == "" {
		return schema.Finding{}, noQuote
	}
	if len(names) == 0 {
		return schema.Finding{}, outside
	}
	problem = noFile
	for _, name := range names {
		s := sources[name]
		if s.problem == "" {
			if finding, ok := s.find(claim); ok {
				return finding, ""
			}
		}
		if problem == noFile {
			problem = cmp.Or(s.problem, noMatch)
		}
	}
	return schema.Finding{}, problem
}

// candidates lists the files that a model may mean, likeliest first.
func (c *Change) candidates(spelling string) []string {
	if c.reviewed[spelling] != nil {
		return []string{spelling}
	}
	spelling = strings.TrimSpace(spelling)
	spellings := []string{spelling}
	for _, quoted := range []string{spelling, `"` + spelling + `"`} {
		if plain, err := strconv.Unquote(quoted); err == nil {
			spellings = append(spellings, plain)
		}
	}
	if strings.HasPrefix(spelling, "a/") || strings.HasPrefix(spelling, "b/") {
		spellings = append(spellings, spelling[2:])
	}
	var names []string
	for _, dir := range []string{c.Top, c.dir} {
		for _, s := range spellings {
			// As written comes first: the reviewed version's links may not be the disk's.
			if name, err := c.tree.Rel(s); err == nil && dir == c.Top {
				names = append(names, name)
			}
			if name, err := c.name(dir, s); err == nil {
				names = append(names, name)
			}
		}
	}
	return distinct(names)
}

// sources prepares each named file for search, with at most one git process.
func (c *Change) sources(ctx context.Context, names []string) map[string]source {
	sources := map[string]source{}
	var asked, blobs []string
	for _, name := range distinct(names) {
		e, changed := c.entries[name]
		switch f := c.reviewed[name]; {
		case f != nil:
			sources[name] = f.source()
		case secretName(name), c.tree.Denies(name), changed && slices.ContainsFunc(touched(e), c.tree.Denies), c.withheld[name]:
			sources[name] = source{problem: withheld}
		case !changed:
			asked, blobs = append(asked, name), append(blobs, c.from+":"+name)
		case e.New.Path != name || e.New.Mode == git.Submodule:
			sources[name] = source{problem: noFile}
		case stored(e.New):
			asked, blobs = append(asked, name), append(blobs, e.New.ID)
		default:
			content, err := c.readWorking(&e.New)
			sources[name] = unsent(name, content, err)
		}
	}
	objects, err := c.repo.Lookup(ctx, blobs, MaxFileBytes)
	for i, name := range asked {
		if err == nil && objects[i].Type != "blob" {
			sources[name] = source{problem: noFile}
		} else {
			sources[name] = unsent(name, content{objects[i].Data, objects[i].Cut}, err)
		}
	}
	return sources
}

func (f *file) source() source {
	return source{
		path:   f.Path,
		before: newHaystack(f.before, f.edits, func(e edit) span { return e.removed }),
		after:  newHaystack(f.after, f.edits, func(e edit) span { return e.added }),
	}
}

// unsent is the source for a file that is in no part.
func unsent(name string, c content, err error) source {
	switch {
	case err != nil:
		return source{problem: fmt.Sprintf("the file could not be searched: %v", err)}
	case secretContent(c.data):
		return source{problem: withheld}
	case c.cut || isBinary(name, c):
		return source{problem: unsearched}
	}
	return source{path: name, after: newHaystack(decode(c.data), nil, nil)}
}

func arrange[F comparable](findings []F, claim func(F) schema.Claim) []F {
	slices.SortStableFunc(findings, func(x, y F) int {
		a, b := claim(x), claim(y)
		// As unsigned, the rank of an unknown severity comes last.
		return cmp.Or(cmp.Compare(uint(a.Severity.Rank()), uint(b.Severity.Rank())), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return distinct(findings)
}

// distinct keeps the first of equal values, in place.
func distinct[T comparable](values []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(values, func(v T) bool {
		again := seen[v]
		seen[v] = true
		return again
	})
}
