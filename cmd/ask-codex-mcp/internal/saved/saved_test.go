package saved

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

// sample returns what `review --format json` printed before a review had a record.
func sample(t testing.TB) string {
	data, err := os.ReadFile(filepath.Join(ct.ModuleDir(), "testdata", "reviews", "without-record.json"))
	assert.NoError(t, err)
	return string(data)
}

func write(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "my réview.json")
	assert.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestAReviewOpensHoweverAShellSavedIt(t *testing.T) {
	want, err := Read(write(t, sample(t)))
	assert.NoError(t, err)
	assert.Equal(t, []string{"café.py", "ghost.py"}, []string{want.Findings[0].File, want.Unverified[0].File})

	crlf := strings.ReplaceAll(sample(t), "\n", "\r\n")
	forms := []string{crlf, "\uFEFF" + crlf, render.JSON(want)}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		utf16, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		assert.NoError(t, err)
		forms = append(forms, utf16)
	}
	for _, form := range forms {
		path := write(t, form)
		got, err := Read(path)
		assert.NoError(t, err)
		assert.Equal(t, want, got)
		assert.True(t, Is(path))
	}
}

func TestWhatIsNoReviewIsRefusedWithTheCause(t *testing.T) {
	for cause, contents := range map[string][]string{
		"it is empty":      {"", "\uFEFF\r\n"},
		"not valid JSON":   {sample(t)[:200], sample(t) + sample(t), "HIGH A bug"},
		"but not a review": {"null", "[]", "{}", `{"provider": "codex", "response": "Hi"}`, `{"verdict": 1}`},
		"unknown severity": {strings.Replace(sample(t), `"low"`, `"mild"`, 1)},
		"over 32 MiB":      {sample(t) + strings.Repeat(" ", maxBytes)},
	} {
		for _, content := range contents {
			path := write(t, content)
			_, err := Read(path)
			assert.Error(t, err, cause)
			ct.Contains(t, err.Error(), cause)
			assert.False(t, Is(path))
		}
	}
	_, err := Read(filepath.Join(t.TempDir(), "missing"))
	assert.IsError(t, err, os.ErrNotExist)
}

// Whatever is accepted must render in every format, and open again once it is saved.
func FuzzParse(f *testing.F) {
	f.Add([]byte(sample(f)))
	f.Add([]byte(`{"verdict":"approve","findings":[],"coverage":{},"resolved":[{}],"record":{"files":{"a":"b"}}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := parse(data)
		if err != nil {
			return
		}
		ct.Lacks(t, render.Terminal{}.Review(*r)+render.Markdown(*r)+render.GitLab(*r)+render.SARIF(*r, ""), "##[")
		_, err = parse([]byte(render.JSON(r)))
		assert.NoError(t, err)
	})
}
