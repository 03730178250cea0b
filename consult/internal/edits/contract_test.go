package edits_test

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/edits"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const (
	bom      = "\ufeff"
	codexKey = "sk-made-up-0123456789abcdef"
)

// files maps slash-separated names to contents.
type files map[string]string

// place is where the working directory is, as git sees it.
type place struct {
	name       string
	repository bool
	prefix     string
}

var (
	top          = place{"top", true, ""}
	subdirectory = place{"subdirectory", true, "sub/dir é/"}
	noRepository = place{"no repository", false, ""}
	places       = []place{top, subdirectory, noRepository}
)

// workspace is a working directory in which any file named "secret" is denied.
type workspace struct {
	place
	root, dir string
	before    files
	named     []string
	options   edits.Options
}

func newWorkspace(t testing.TB, at place, before files) workspace {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	assert.NoError(t, err)
	w := workspace{place: at, root: root, before: before}
	w.dir = filepath.Join(w.root, at.prefix)
	assert.NoError(t, os.MkdirAll(w.dir, 0o755))
	if at.repository {
		// The least that git takes for a repository, and much quicker than git init.
		assert.NoError(t, os.MkdirAll(filepath.Join(w.root, ".git", "objects"), 0o755))
		assert.NoError(t, os.MkdirAll(filepath.Join(w.root, ".git", "refs"), 0o755))
		assert.NoError(t, os.WriteFile(filepath.Join(w.root, ".git", "HEAD"), []byte("ref: refs/heads/x\n"), 0o644))
	}
	for name, text := range before {
		assert.NoError(t, os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
		assert.NoError(t, os.WriteFile(w.path(name), []byte(text), 0o644))
	}
	return w
}

func (w workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w workspace) verify(t testing.TB, proposed ...schema.Edit) edits.Result {
	t.Helper()
	policy := access.New(access.Spec{
		Dir: w.dir, Roots: []string{w.root}, Keys: access.Keys{codexKey},
		Profiles: []access.Profile{{Rules: []access.Rule{{Path: w.root, Pattern: "**/secret"}}}},
	})
	view := snapshot.Open(policy.Naming(w.named...), ct.GitEnv())
	defer view.Close()
	return edits.Verify(t.Context(), view, proposed, w.options)
}

// check verifies proposed, holds the result to the package's contract, and
// returns it with the files as git apply left them.
func (w workspace) check(t testing.TB, proposed ...schema.Edit) (edits.Result, files) {
	t.Helper()
	result := w.verify(t, proposed...)
	if result.Edits == nil || result.Rejected == nil || (result.Patch == "") != (len(result.Edits) == 0) {
		t.Fatalf("malformed result: %#v", result)
	}
	dropped := rejectedIndexes(result, proposed)
	assert.Equal(t, len(result.Rejected), len(dropped))
	others := slices.Clone(proposed)
	for i, r := range slices.Backward(result.Rejected) {
		given := proposed[dropped[i]]
		given.NewCode = access.Keys{codexKey}.Hide(given.NewCode)
		assert.Equal(t, given, r.Edit, "a rejected edit")
		assert.NotZero(t, r.Reason)
		others = slices.Delete(others, dropped[i], dropped[i]+1)
	}
	if len(result.Rejected) > 0 {
		assert.Equal(t, result.Patch, w.verify(t, others...).Patch, "the patch without the rejected edits")
	}
	assert.Equal(t, w.before, w.read(t), "the files after Verify")
	want := applyInOrder(t, w.before, result.Edits)
	if result.Patch != "" {
		w.gitApply(t, result.Patch)
		assert.Equal(t, want, w.read(t), "git apply against the edits in order")
	}
	return result, want
}

func rejectedIndexes(result edits.Result, proposed []schema.Edit) (indexes []int) {
	for i := range proposed {
		if _, accepted := result.Accepted[i]; !accepted {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (w workspace) gitApply(t testing.TB, patch string) {
	t.Helper()
	git := exec.CommandContext(t.Context(), "git", "apply", "--whitespace=nowarn")
	git.Dir, git.Stdin = w.dir, strings.NewReader(patch)
	git.Env = append(ct.GitEnv(), "GIT_CEILING_DIRECTORIES="+filepath.Dir(w.root))
	if out, err := git.CombinedOutput(); err != nil || len(out) > 0 {
		t.Fatalf("git apply: %v: %s\npatch: %.2000q", err, out, patch)
	}
}

// read returns the regular files in the working directory.
func (w workspace) read(t testing.TB) files {
	t.Helper()
	found := files{}
	assert.NoError(t, filepath.WalkDir(w.dir, func(path string, entry fs.DirEntry, err error) error {
		if path == filepath.Join(w.root, ".git") {
			return fs.SkipDir
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		found[filepath.ToSlash(path[len(w.dir)+1:])] = string(data)
		return err
	}))

	return found
}

// applyInOrder is a client's edit tool, which insists on exactly one match.
func applyInOrder(t testing.TB, before files, steps []schema.Edit) files {
	t.Helper()
	state := files{}
	maps.Copy(state, before)
	for _, e := range steps {
		text, exists := state[e.File]
		if exists == (e.Action == schema.Create) || !utf8.ValidString(e.OldCode) || !utf8.ValidString(e.NewCode) {
			t.Fatalf("cannot apply %#v; the file exists: %t", e, exists)
		}
		switch e.Action {
		case schema.Create:
			state[e.File] = e.NewCode
		case schema.Delete:
			delete(state, e.File)
		case schema.Replace:
			at := strings.Index(text, e.OldCode)
			if at < 0 || at < len(text) && strings.Contains(text[at+1:], e.OldCode) || e.OldCode == e.NewCode {
				t.Fatalf("%.500q to %.500q is not one change in %.500q", e.OldCode, e.NewCode, text)
			}
			assert.Equal(t, strings.Count(text[:at], newlineOf(before[e.File]))+1, e.StartLine, "startLine")
			state[e.File] = text[:at] + e.NewCode + text[at+len(e.OldCode):]
		}
	}
	return state
}

// newlineOf returns the last byte of a file's lines.
func newlineOf(text string) string {
	if strings.Contains(text, "\r") && !strings.Contains(text, "\n") {
		return "\r"
	}
	return "\n"
}

func replace(file string, line int, oldCode, newCode string) schema.Edit {
	return schema.Edit{Action: schema.Replace, File: file, StartLine: line, OldCode: oldCode, NewCode: newCode}
}

func create(file, text string) schema.Edit {
	return schema.Edit{Action: schema.Create, File: file, NewCode: text}
}

func remove(file, oldCode string) schema.Edit {
	return schema.Edit{Action: schema.Delete, File: file, OldCode: oldCode}
}
