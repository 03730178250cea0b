package snapshot

import (
	"context"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/pattern"
)

// Having git hand over every file of a commit takes up to twice as long as git grep. So where a pattern requires one
// of a few literals, git grep first rules out the files without them. That never changes a search's result.
const (
	// maxGitLiterals is about where git grep, which looks for each literal in turn, stops being faster.
	maxGitLiterals = 8
	// maxCandidates is where a literal proves too common to help, since a file that holds it is read twice.
	maxCandidates = 4 * batchFiles
)

// literalsForGit returns texts of which the stored bytes of every file with a match hold one, or nil.
func literalsForGit(p *pattern.Pattern) []string {
	// Masking and decoding put text in a file that its bytes do not hold.
	mask := access.Redacted
	mayBeAdded := func(text string) bool {
		return strings.Contains(mask, text) || strings.ContainsAny(text, "[]\uFFFD\x00\n")
	}
	literals := p.Literals()
	if len(literals) == 0 || len(literals) > maxGitLiterals || slices.ContainsFunc(literals, mayBeAdded) {
		return nil
	}
	const utf16LittleEndian, utf16BigEndian = "\xff\xfe", "\xfe\xff"
	return slices.Concat(literals, []string{utf16LittleEndian, utf16BigEndian})
}

// candidates drops from the files at a path those that git finds none of the lister's literals in.
func (l *lister) candidates(ctx context.Context, from source, path string, files []git.File) []git.File {
	if l.literals == nil || from.version == Index || len(files) <= maxCandidates {
		return files
	}
	repo, _ := from.checkout.open(ctx) // it has listed the files
	if repo == nil {
		return files
	}
	holding, err := repo.Holding(ctx, string(from.version), paths.Rel(repo.Top, path), l.literals, maxCandidates)
	if err != nil {
		return files // as in a partial clone, where the search will say what is missing
	}
	return slices.DeleteFunc(files, func(file git.File) bool {
		// Git lists names in the order of their bytes.
		at, holds := slices.BinarySearch(holding, file.Path)
		return !holds && at < maxCandidates && file.Mode != git.Submodule
	})
}
