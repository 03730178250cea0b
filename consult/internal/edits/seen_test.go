package edits_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/edits"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func TestFileThatChangedDuringTheCall(t *testing.T) {
	t.Parallel()
	const now = "x\nonce\nx\n"
	began := time.Now().Add(-time.Hour)
	for name, c := range map[string]struct {
		modified time.Time
		attached string
		changed  bool
	}{
		"written before":      {modified: began.Add(-time.Second)},
		"written since":       {modified: began.Add(time.Second), changed: true},
		"by a wrong clock":    {modified: began.Add(48 * time.Hour)},
		"saved as it was":     {modified: began.Add(time.Second), attached: now},
		"an old one moved in": {modified: began.Add(-time.Second), attached: "once\nx\nx\n", changed: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, top, files{"f": now})
			assert.NoError(t, os.Chtimes(w.path("f"), c.modified, c.modified))
			if w.options.Began = began; c.attached != "" {
				w.options.Attached = map[string][]byte{w.path("f"): []byte(c.attached)}
			}
			noneRejected(t, w.verify(t, replace("f", 2, "once", "y")))
			for _, edit := range (list{replace("f", 3, "x", "y"), remove("f", "")}) {
				if c.changed {
					onlyRejected(t, w.verify(t, edit), edit, "changed during the call")
				} else {
					noneRejected(t, w.verify(t, edit))
				}
			}
		})
	}

	// The user has edited the very line that the model meant, and only its twin is left.
	w := newWorkspace(t, top, files{"f": "x\nmine\n"})
	w.options.Attached = map[string][]byte{w.path("f"): []byte("x\nx\n")}
	edit := replace("f", 2, "x", "y")
	onlyRejected(t, w.verify(t, edit), edit, "changed during the call")
}

func TestKeysStayOutOfTheResult(t *testing.T) {
	t.Parallel()
	const body = "TUFERSBVUCBLRVkgQk9EWQ=="
	for name, secret := range map[string]string{
		"Codex's key":   "key = " + codexKey + "\n",
		"a private key": "-----BEGIN PRIVATE KEY-----\n" + body + "\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text := "one;\ntwo;\n" + secret + "f(three)\nfour;\n"
			result, after := newWorkspace(t, top, files{"f": text}).
				check(t, replace("f", 1, "one", "1"), replace("f", 0, "three", "3"))
			noneRejected(t, result)
			assert.Equal(t, strings.NewReplacer("one", "1", "three", "3").Replace(text), after["f"])
			ct.Lacks(t, ct.JSON(result), codexKey, body, access.Redacted)

			w := newWorkspace(t, top, files{"f": text})
			onlyRejected(t, w.verify(t, remove("f", "")), remove("f", ""), "near a key")
		})
	}

	w := newWorkspace(t, top, files{"f": "x\nabove\n" + codexKey + "\nx\n", "plain": "a\n"})
	for edit, reason := range map[schema.Edit]string{
		replace("f", 2, "above", "y"):                     "near a key", // git apply needs the next line
		replace("f", 4, "x", "y"):                         "near a key", // the line before makes it unique
		replace("f", 3, access.Redacted, "env()"):         "stand for a key",
		replace("plain", 1, "a", "a = "+access.Redacted):  "stand for a key",
		create("copy", "key = "+access.Redacted+"\n"):     "stand for a key",
		replace("plain", 1, "a", "key = "+codexKey):       "own keys",
		create("copy", "the key is "+codexKey+", see?\n"): "own keys",
	} {
		result := w.verify(t, edit)
		ct.Lacks(t, ct.JSON(result), codexKey)
		edit.NewCode = strings.ReplaceAll(edit.NewCode, codexKey, access.Redacted)
		onlyRejected(t, result, edit, reason)
	}

	w.options.NothingMasked = true
	noneRejected(t, w.verify(t, replace("plain", 1, "a", "log("+access.Redacted+")")))
	edit := replace("f", 1, "x", access.Redacted)
	onlyRejected(t, w.verify(t, edit), edit, "stand for a key")
}

func TestSecretIsEditedOnlyIfNamed(t *testing.T) {
	t.Parallel()
	w, edit := newWorkspace(t, noRepository, files{".env": "A=1\nB=2\n"}), replace(".env", 1, "A=1", "A=2")
	onlyRejected(t, w.verify(t, edit), edit, "looks like a secret")
	w.named = []string{".env"}
	noneRejected(t, w.verify(t, edit))
}

func TestOtherVersions(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{"sub/f": "committed\n", "gone": "a\n"})
	repo.Write("sub/f", "staged\n")
	repo.Git("add", ".")
	repo.Write("sub/f", "working\n")
	assert.NoError(t, os.Remove(repo.Path("gone")))
	disk := snapshot.Open(access.New(access.Spec{Dir: repo.Path("sub"), Roots: []string{repo.Dir}}), ct.GitEnv())
	defer disk.Close()
	proposed := list{
		replace("sub/f", 1, "committed", "x"), replace("sub/f", 1, "staged", "x"),
		replace(repo.Path("sub/f"), 1, "working", "x"), replace("gone", 1, "a", "b"),
	}
	for version, dropped := range map[snapshot.Version][]int{
		snapshot.Version(repo.Head()): {1, 2}, snapshot.Index: {0, 2}, snapshot.Disk: {0, 1, 3},
	} {
		result := edits.Verify(t.Context(), disk.At(version), proposed, edits.Options{Dir: repo.Dir})
		assert.Equal(t, dropped, rejectedIndexes(result, proposed))
		assert.Contains(t, result.Patch, "+++ b/sub/f\n")
	}
}
