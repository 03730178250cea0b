package review_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/skip"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const maxFileBytes = 8 << 20

func TestSkips(t *testing.T) {
	t.Parallel()
	tests := map[string]struct {
		before, after string // "" is no file
		want          skip.Reason
	}{
		"go.sum":          {"1\n", "2\n", skip.LockFile},
		"web/yarn.lock":   {"", "1\n", skip.LockFile},
		"own.lock":        {"", "1\n", skip.None},
		"logo.png":        {image, image + "2", skip.Binary},
		"new.png":         {"", image + "3", skip.Binary},
		"gone.png":        {image + "4", "", skip.Binary},
		"unnamed":         {"", "\x00\x01\x02\x03", skip.Binary},
		"old.min.js":      {"1", "2", skip.Generated},
		"marked.go":       {mark + "1\n", mark + "2\n", skip.Generated},
		"gen/by-rule.go":  {"1\n", "2\n", skip.Generated},
		"gen/new.go":      {"", "new\n", skip.Generated},
		"gen/except.go":   {"1\n", "2\n", skip.None},
		"data/table.dat":  {"1\n", "2\n", skip.Binary},
		"vault/passwords": {"\x00GITCRYPT\x00\x01", "plain\n", skip.Encrypted},

		// Marks that the change itself brings.
		"claimed.go":          {"1\n", mark + "2\n", skip.None},
		"claimed-new.go":      {"", mark, skip.None},
		"unmarked.go":         {mark + "1\n", "1\n", skip.None},
		"mentions.go":         {"x := `" + mark, "y := `" + mark, skip.None},
		"new.min.js":          {"", "evil()", skip.None},
		"nul":                 {"text\n", "\x00\x00\x00\x00text\n", skip.None},
		"nul-new.py":          {"", "#" + strings.Repeat("\x00", 99) + "\nevil()\n", skip.None},
		"nul-script":          {"", "#!/bin/sh\n" + strings.Repeat("\x00", 99), skip.None},
		"nul-notes":           {"", "one stray \x00\n", skip.None},
		"text.png":            {"", "evil()\n", skip.None},
		"was-binary":          {"\x00\x01\x02", "text\n", skip.None},
		"own/.gitattributes":  {"", "* binary linguist-generated\n", skip.None},
		"own/hidden.go":       {"1\n", "2\n", skip.None},
		"data/.gitattributes": {"*.dat binary\n", "# none\n", skip.None},
	}
	base := files{
		".gitattributes": "/gen/** linguist-generated\nexcept.go -linguist-generated\nvault/* filter=git-crypt\n",
	}
	want := map[string]skip.Reason{}
	for name, test := range tests {
		if want[name] = test.want; test.before != "" {
			base[name] = test.before
		}
	}
	repo := ct.NewRepo(t, base)
	for name, test := range tests {
		if repo.Write(name, test.after); test.after == "" {
			remove(repo, name)
		}
	}
	assert.Equal(t, want, prepare(repo, ask{}).fates())
	repo.Git("add", ".")
	assert.Equal(t, want, prepare(repo, ask{Staged: true}).fates())
	repo.Commit("Change")
	assert.Equal(t, want, prepare(repo, ask{Base: "HEAD^"}).fates())
	c := prepare(repo, ask{Commit: "HEAD"})
	assert.Equal(t, want, c.fates())
	assert.Equal(t, schema.Approve, c.finds().Verdict)
}

func TestRenameDoesNotExempt(t *testing.T) {
	t.Parallel()
	moves := files{
		"a.js": "go.sum", "b.js": "b.min.js", "c.js": "gen/c.js", "d.js": "d.png",
		"yarn.lock": "e.js", "private": "public",
	}
	base := files{".gitattributes": "gen/* linguist-generated\n"}
	for name := range moves {
		base[name] = numbered(name+" %d", 9)
	}
	repo := ct.NewRepo(t, base)
	repo.Write("gen/.keep", "")
	repo.Commit("Make room")
	for from, to := range moves {
		assert.NoError(t, os.Rename(repo.Path(from), repo.Path(to)))
	}
	spec := ask{Deny: "private"}
	want := map[string]skip.Reason{
		"go.sum": skip.None, "b.min.js": skip.None, "gen/c.js": skip.None, "d.png": skip.None, "e.js": skip.None,
		"public": skip.Denied,
	}
	assert.Equal(t, want, prepare(repo, spec).fates())
	for from, to := range moves {
		repo.Write(to, base[from]+"evil()\x00\n")
	}
	repo.Git("add", ".")
	assert.Equal(t, want, prepare(repo, spec).fates())
	spec.Paths = []string{"public"}
	assert.Equal(t, map[string]skip.Reason{"public": skip.Denied}, prepare(repo, spec).fates())
}

func TestHugeFiles(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{"blob": image})
	grow := func(name string, size int64) {
		repo.Write(name, "")
		assert.NoError(t, os.Truncate(repo.Path(name), size))
	}
	grow("blob", maxFileBytes+1)
	repo.Git("add", "blob")
	grow("film.mp4", 8*maxFileBytes)
	grow("yarn.lock", 8*maxFileBytes)
	c := prepare(repo, ask{})
	assert.Equal(t, map[string]skip.Reason{
		"blob": skip.Binary, "film.mp4": skip.Binary, "yarn.lock": skip.LockFile,
	}, c.fates())
	assert.Equal(t, schema.Skipped, c.finds().Verdict)
	grow("dump.sql", 8*maxFileBytes)
	assert.Equal(t, skip.TooLarge, prepare(repo, ask{}).fates()["dump.sql"])
}

func TestLFS(t *testing.T) {
	t.Parallel()
	pointer := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize 4\n",
		sha256.Sum256([]byte("data")))
	repo := ct.NewRepo(t, files{"same": pointer, "changed": pointer})
	write(repo, files{"same": "data", "changed": "other"})
	assert.Equal(t, map[string]skip.Reason{"changed": skip.LargeFile}, prepare(repo, ask{}).fates())
}

func TestSecrets(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, nil)
	want := map[string]skip.Reason{}
	for fate, names := range map[skip.Reason]string{
		skip.Secret: ".env .env~ app/.env.local prod.env id_ed25519 tls.KEY .aws/credentials .npmrc secrets.yaml",
		skip.None:   ".env.example id_rsa.pub env.go secrets.go credentials.py keys.json",
	} {
		for name := range strings.FieldsSeq(names) {
			repo.Write(name, "A="+string(fate)+"!\n")
			want[name] = fate
		}
	}
	p := prepare(repo, ask{})
	assert.Equal(t, want, p.fates())
	ct.Lacks(t, p.prompt(), string(skip.Secret)+"!")
	// A secret about to be committed is what a review should catch.
	repo.Git("add", ".")
	assert.Equal(t, slices.Sorted(maps.Keys(want)), prepare(repo, ask{}).reviewed())
	repo.Write(".env", "A=real\n")
	assert.Equal(t, skip.EditedSecret, prepare(repo, ask{}).fates()[".env"])
}

func TestKeysAreMaskedAndTheRestIsReviewed(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{"rotated": key})
	write(repo, files{
		"a.py":    "# -----BEGIN PRIVATE" + " KEY----- AAAA\nevil()\ntoken = '" + codexKey + "'\n",
		"rotated": strings.Replace(key, "bm90", "eWVz", 1),
	})
	p := prepare(repo, ask{})
	ct.Contains(t, p.prompt(), "KEY----- [redacted]\n+2|evil()\n", "-2|[redacted]\n+2|[redacted]\n")
	got := p.finds(
		schema.Claim{File: "a.py", Quote: "token =", Title: codexKey},
		schema.Claim{File: "a.py", Quote: "token = '[redacted]'", Replacement: new("token = ''")},
		schema.Claim{File: "a.py", Quote: "evil()", Replacement: new(codexKey)},
		schema.Claim{File: "ghost", Quote: codexKey})
	assert.Equal(t, 3, len(got.Findings))
	assert.Zero(t, got.Patch)
	ct.Lacks(t, p.prompt()+ct.JSON(got), codexKey, "AAAA", "IGEga2V5")
}

func TestFilteredWorkingFilesAreNotSent(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{".gitattributes": "vault filter=sops\n", "vault": "ENC[1]\n", "code": "1\n"})
	write(repo, files{"vault": "plain text\n", "code": "2\n"})
	p := prepare(repo, ask{})
	assert.Equal(t, map[string]skip.Reason{"vault": skip.Filtered, "code": skip.None}, p.fates())
	assert.Equal(t, schema.Approve, p.finds().Verdict)
	ct.Lacks(t, p.prompt(), "plain text")

	// The change can neither take the filter away, nor hide behind one of its own.
	repo.Write(".gitattributes", "code filter=sops\n")
	p = prepare(repo, ask{})
	assert.Equal(t, map[string]skip.Reason{
		"vault": skip.Filtered, "code": skip.OwnFilter, ".gitattributes": skip.None,
	}, p.fates())
	assert.Equal(t, schema.Incomplete, p.finds().Verdict)
}

func TestDenials(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, nil)
	write(repo, files{"private/a": "1\n", "b": "1\n", "go.sum": "1\n"})
	p := prepare(repo, ask{Deny: "private"})
	assert.Equal(t, schema.Approve, p.finds().Verdict)
	assert.Equal(t, "- go.sum: lock file\n- 1 not named here\n", p.section("skipped_files"))
	assert.Equal(t, schema.Incomplete, prepare(repo, ask{Deny: "**"}).finds().Verdict)
}

func TestUntrackedDependenciesAreOneEntry(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{"web/node_modules/kept.js": "1\n"})
	write(repo, files{
		"web/node_modules/kept.js": "2\n", "env/pyvenv.cfg": "1\n", "env/bin/x": "1\n", "build/own": "1\n",
	})
	for i := range 100 {
		write(repo, files{fmt.Sprint("web/node_modules/x/node_modules/", i): "1\n", fmt.Sprint("target/", i): "1\n"})
	}
	assert.Equal(t, map[string]skip.Reason{
		"web/node_modules": skip.Dependencies, "env": skip.Dependencies, "target": skip.Dependencies,
		"web/node_modules/kept.js": skip.None, "build/own": skip.None,
	}, prepare(repo, ask{}).fates())
	assert.Equal(t, []string{"env/bin/x"}, prepare(repo, ask{Paths: []string{"env/bin"}}).reviewed())
}
