package edits_test

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/edits"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

type list = []schema.Edit

// The limits, as the manual gives them.
const (
	maxEdits     = 5000
	maxFileBytes = 8 << 20
)

func noneRejected(t testing.TB, result edits.Result) {
	t.Helper()
	assert.Equal(t, []schema.RejectedEdit{}, result.Rejected, "rejected")
}

// onlyRejected checks that exactly one edit was rejected, and why.
func onlyRejected(t *testing.T, result edits.Result, edit schema.Edit, reason string) {
	t.Helper()
	assert.Equal(t, 1, len(result.Rejected), "the number rejected")
	assert.Equal(t, edit, result.Rejected[0].Edit)
	assert.Contains(t, result.Rejected[0].Reason, reason)
}

func needsUnix(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix file names, modes and links")
	}
}

func TestReplace(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("«", 400)
	for name, c := range map[string]struct {
		before   string
		proposed list
		after    string
	}{
		"wrong startLine":           {"a\nb\n", list{replace("f", 9, "b", "c")}, "a\nc\n"},
		"startLine settles":         {"x\nx\nx\n", list{replace("f", 2, "x", "y")}, "x\ny\nx\n"},
		"startLine settles overlap": {"x\nx\nx\n", list{replace("f", 2, "x\nx", "y")}, "x\ny\n"},
		"lines are the disk's": {"a\nx\nx\n",
			list{replace("f", 1, "a", "b\nx\nx"), replace("f", 3, "x", "y")}, "b\nx\nx\nx\ny\n"},
		"swap":     {"a\nb\n", list{replace("f", 0, "b", "a"), replace("f", 0, "a", "b")}, "b\na\n"},
		"adjacent": {"a(\n", list{replace("f", 0, "a", "1"), replace("f", 0, "(", "2")}, "12\n"},
		"long lines": {long + "x" + long + "\n" + long + "x" + long,
			list{replace("f", 2, "x", "y")}, long + "x" + long + "\n" + long + "y" + long},
		"CRLF":                     {"a\r\nb\r\n", list{replace("f", 1, "a\nb", "a\nx\nb")}, "a\r\nx\r\nb\r\n"},
		"CRLF quoted":              {"a\r\nb\r\n", list{replace("f", 1, "a\r\nb", "x\r\ny")}, "x\r\ny\r\n"},
		"CRLF offered to LF":       {"a\n", list{replace("f", 1, "a", "x\r\ny")}, "x\ny\n"},
		"CRLF after the last line": {"a\r\nb", list{replace("f", 2, "b", "b\nc")}, "a\r\nb\r\nc"},
		"mixed lines keep their own": {"a\r\nb\nc\r\nd\n",
			list{replace("f", 1, "a\nb\nc\nd\n", "new\na\nb\nC\nd\n")}, "new\r\na\r\nb\nC\r\nd\n"},
		"lone CR":                   {"a\rb\n", list{replace("f", 1, "b", "c")}, "a\rc\n"},
		"CR only":                   {"a\rb\rb\r", list{replace("f", 3, "b\n", "c\nd")}, "a\rb\rc\rd\r"},
		"BOM":                       {bom + "a\n", list{replace("f", 1, "a\n", "b\n")}, bom + "b\n"},
		"BOM quoted":                {bom + "a\n", list{replace("f", 1, bom+"a", bom+"b")}, bom + "b\n"},
		"BOM alone":                 {bom, list{replace("f", 0, "", "a\n")}, bom + "a\n"},
		"final newline stays":       {"a\r\n", list{replace("f", 1, "a\n", "b")}, "b\r\n"},
		"final newline stays, cut":  {"a;\n", list{replace("f", 1, ";\n", "")}, "a\n"},
		"final newline stays, pair": {"a\nb\n", list{replace("f", 1, "a\n", "c"), replace("f", 2, "b\n", "")}, "c\n"},
		"none is added":             {"a", list{replace("f", 1, "a", "b\n")}, "b"},
		"none is laid bare":         {"a\r\nb", list{replace("f", 2, "b", "")}, "a"},
		"none is laid bare, pair":   {"a\nb", list{replace("f", 1, "a\n", "c\n"), replace("f", 2, "b", "")}, "c"},
		"absent newline quoted":     {"a\nb", list{replace("f", 2, "b\n", "c\n")}, "a\nc"},
		"exact match preferred":     {"x\nx", list{replace("f", 0, "x\n", "y\n")}, "y\nx"},
		"fill an empty file":        {"", list{replace("f", 0, "", "a\r\n")}, "a\r\n"},
		"empty a file":              {"a\n", list{replace("f", 1, "a\n", "")}, ""},
		"text like a patch": {"-- a/f\n",
			list{replace("f", 1, "-- a/f", "++ b/f\n\\ No newline")}, "++ b/f\n\\ No newline\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, after := newWorkspace(t, top, files{"f": c.before}).check(t, c.proposed...)
			noneRejected(t, result)
			assert.Equal(t, c.after, after["f"], "the file")
			assert.Equal(t, len(c.proposed), len(result.Edits), "the number of edits")
		})
	}
}

func TestResult(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, top, files{"f": "one\nx\n3\n4\n5\n6\n7\n8\n9\nten\nx\n", "old": "gone\r\n"})
	first := replace(w.path("f"), 7, "one", "one\nmore")
	first.Description = "Add a line."
	result, _ := w.check(t, replace("./f", 11, "x", "y"), remove("old", "gone"), first, create("d/new", "hi"))
	first.File, first.StartLine = "f", 1
	assert.Equal(t, edits.Result{
		Edits: list{first, replace("f", 9, "8\n9\nten\nx\n", "8\n9\nten\ny\n"),
			remove("old", ""), create("d/new", "hi")},
		Rejected: []schema.RejectedEdit{},
		Accepted: map[int]string{0: "y", 1: "", 2: "one\nmore", 3: ""},
		Patch: "diff --git a/f b/f\n--- a/f\n+++ b/f\n" +
			"@@ -1,4 +1,5 @@\n one\n+more\n x\n 3\n 4\n" +
			"@@ -8,4 +9,4 @@\n 8\n 9\n ten\n-x\n+y\n" +
			"diff --git a/old b/old\ndeleted file mode 100644\n--- a/old\n+++ /dev/null\n@@ -1 +0,0 @@\n-gone\r\n" +
			"diff --git a/d/new b/d/new\nnew file mode 100644\n--- /dev/null\n+++ b/d/new\n" +
			"@@ -0,0 +1 @@\n+hi\n\\ No newline at end of file\n",
	}, result, "the result")

}

func TestNoEdits(t *testing.T) {
	t.Parallel()
	want := edits.Result{Edits: list{}, Rejected: []schema.RejectedEdit{}}
	assert.Equal(t, want, newWorkspace(t, top, nil).verify(t))
}

func TestNamesAndPlaces(t *testing.T) {
	t.Parallel()
	names := []string{"plain", "two words", "café", "-dash", ".gitignore", "a/b/c", "dev/null", "x b/y"}
	if runtime.GOOS != "windows" {
		names = append(names, `"quoted"`, "tab\there", "new\nline", `back\slash`, "trailing ")
	}
	before, want := files{}, files{}
	var proposed list
	for _, name := range names {
		before["edit/"+name], before["delete/"+name], before["delete empty/"+name] = "a\n", "a\n", ""
		want["edit/"+name], want[name], want["empty/"+name] = "b\n", "c\n", ""
		proposed = append(proposed, replace("edit/"+name, 1, "a", "b"), create("./"+name, "c\n"),
			create("empty/"+name, ""),
			remove("delete/"+name, ""), remove("delete empty/"+name, ""))
	}
	for _, at := range places {
		t.Run(at.name, func(t *testing.T) {
			t.Parallel()
			result, after := newWorkspace(t, at, before).check(t, proposed...)
			noneRejected(t, result)
			assert.Equal(t, want, after, "the files")
		})
	}
}

func TestExecutables(t *testing.T) {
	t.Parallel()
	needsUnix(t)
	w := newWorkspace(t, top, files{"kept": "a\n", "gone": "a\n"})
	assert.NoError(t, os.Chmod(w.path("kept"), 0o755))
	assert.NoError(t, os.Chmod(w.path("gone"), 0o755))
	_, after := w.check(t, replace("kept", 1, "a", "b"), remove("gone", ""))
	assert.Equal(t, files{"kept": "b\n"}, after, "the files")
	info, err := os.Stat(w.path("kept"))
	assert.NoError(t, err)
	assert.Equal(t, 0o100, info.Mode()&0o100, "the owner's execute bit")
}

func TestRejections(t *testing.T) {
	t.Parallel()
	before := files{
		"f": "one\nx x\ntwo\ntwo\n)))\n", "open": "a", "empty": "", "dir/f": "a\n",
		"latin1": "caf\xe9\n", "binary": "a\x00\n", "secret": "a\n",
	}
	good := list{replace("f", 1, "one", "1"), create("new/f", "a\n"), replace("empty", 0, "", "a")}
	for name, c := range map[string]struct {
		edit   schema.Edit
		reason string
	}{
		"absent":                 {replace("f", 1, "three", "3"), "not found"},
		"inserted by another":    {replace("f", 1, "1", "2"), "not found"},
		"ambiguous":              {replace("f", 0, "two", "2"), "ambiguous"},
		"ambiguous, wrong line":  {replace("f", 2, "two\n", "2\n"), "ambiguous"},
		"ambiguous, past end":    {replace("f", 99, "two", "2"), "ambiguous"},
		"twice on the line":      {replace("f", 2, "x", "y"), "ambiguous"},
		"overlapping itself":     {replace("f", 5, "))", "b"), "ambiguous"},
		"empty oldCode":          {replace("f", 1, "", "a"), "oldCode is empty"},
		"no-op":                  {replace("f", 5, ")))", ")))"), "changes nothing"},
		"only a line ending":     {replace("f", 5, ")))\n", ")))\r\n"), "changes nothing"},
		"only the final newline": {replace("open", 1, "a", "a\n"), "changes nothing"},
		"overlap":                {replace("f", 1, "one\nx", "a"), "overlaps an earlier one that starts on line 1"},
		"filled twice":           {replace("empty", 0, "", "b"), "conflicts"},
		"replace missing":        {replace("nope", 1, "a", "b"), "does not exist"},
		"delete missing":         {remove("nope", ""), "does not exist"},
		"replace in a new file":  {replace("new/f", 1, "a", "b"), "does not exist"},
		"create existing":        {create("f", "a"), "already exists"},
		"create over directory":  {create("dir", "a"), "already exists"},
		"create under a file":    {create("f/g", "a"), "is a file"},
		"create twice":           {create("new/f", "b"), "conflicts"},
		"create in other case":   {create("NEW/F", "b"), "conflicts"},
		"create under new file":  {create("new/f/g", "b"), "conflicts"},
		"create over new dir":    {create("new", "b"), "conflicts"},
		"delete edited":          {remove("f", ""), "conflicts"},
		"delete a part":          {remove("dir/f", "b"), "removes the whole file"},
		"delete with newCode": {schema.Edit{Action: schema.Delete, File: "open", NewCode: "b"},
			"removes the whole file"},
		"delete a directory": {remove("dir", ""), "is a directory"},
		"not UTF-8":          {replace("latin1", 1, "caf", "b"), "not UTF-8"},
		"binary":             {remove("binary", ""), "binary"},
		"NUL in newCode":     {create("n", "a\x00"), "NUL"},
		"newCode too large":  {create("n", strings.Repeat("a", maxFileBytes+1)), "larger than"},
		"unknown action": {schema.Edit{Action: "rename", File: "f", Description: "kept"},
			`"rename" is unknown`},
		"outside":              {create("../n", "a"), "outside"},
		"denied":               {replace("secret", 1, "a", "b"), "denied"},
		"denied and missing":   {create("dir/secret", "a"), "denied"},
		"no name":              {create("", "a"), "does not name a file"},
		"the directory itself": {create("dir/..", "a"), "does not name a file"},
		"trailing slash":       {create("n/", "a"), "does not name a file"},
		"NUL in the name":      {create("n/a\x00", "a"), "does not name a file"},
		"long name":            {create("n/"+strings.Repeat("a", 256), "a"), "longer than"},
		"long path":            {create(strings.Repeat("a/", 600)+"a", "a"), "longer than"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, _ := newWorkspace(t, subdirectory, before).check(t, append(slices.Clone(good), c.edit)...)
			onlyRejected(t, result, c.edit, c.reason)
		})
	}
}

func TestGitDirectory(t *testing.T) {
	t.Parallel()
	needsUnix(t)
	w := newWorkspace(t, top, nil)
	for _, name := range []string{".git/config", ".GIT/x", "a/b/.Git/x", "a/.git", "a/../.git/x",
		"GIT~1/x", ".git. ./x", ".git:s/x", `a\.git\x`, ".g\u200cit/x"} {
		edit := create(name, "a")
		onlyRejected(t, w.verify(t, edit), edit, "inside .git")
	}
	edit := create("x", "a")
	w = newWorkspace(t, place{repository: true, prefix: ".git/hooks/"}, nil)
	onlyRejected(t, w.verify(t, edit), edit, "inside .git")
}

func TestLinks(t *testing.T) {
	t.Parallel()
	needsUnix(t)
	w := newWorkspace(t, top, files{"dir/f": "a\nb\n"})
	assert.NoError(t, os.Symlink("dir/f", w.path("file")))
	assert.NoError(t, os.Symlink("dir", w.path("through")))
	assert.NoError(t, os.Symlink("nowhere", w.path("dangling")))
	for _, edit := range (list{replace("file", 1, "a", "b"), remove("file", ""), replace("through/f", 1, "a", "b"),
		create("through/g", "a"), create("dangling", "a")}) {
		onlyRejected(t, w.verify(t, edit), edit, "symbolic link")
	}
	assert.NoError(t, os.Link(w.path("dir/f"), w.path("hard")))
	second := replace("hard", 2, "b", "c")
	onlyRejected(t, w.verify(t, replace("dir/f", 1, "a", "c"), second), second, "the same file")
}

func TestEditsThatFallTogether(t *testing.T) {
	t.Parallel()
	for name, proposed := range map[string]list{
		"a rewrite never becomes a bare delete": {remove("f", ""), create("f", "new\n")},
		"half a move":                           {remove("f", ""), create("../g", "a(b\n")},
		"a delete twice":                        {remove("f", ""), remove("f", "")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, _ := newWorkspace(t, top, files{"f": "a(b\n"}).check(t, proposed...)
			assert.Equal(t, 2, len(result.Rejected), "the number rejected")
		})
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, top, files{"big": "", "f": "a\n"})
	assert.NoError(t, os.Truncate(w.path("big"), maxFileBytes+1))
	edit := remove("big", "")
	onlyRejected(t, w.verify(t, edit), edit, "too large")

	result := w.verify(t, append(slices.Repeat(list{replace("f", 1, "a", "b")}, maxEdits), create("new", "a"))...)
	assert.Equal(t, list{replace("f", 1, "a", "b")}, result.Edits, "the edits")
	if reason := result.Rejected[maxEdits-1].Reason; !strings.Contains(reason, "only the first") {
		t.Errorf("the edit past the limit was rejected because %s", reason)
	}
}
