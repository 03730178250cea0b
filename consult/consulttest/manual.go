package consulttest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/alecthomas/assert/v2"
)

// Page returns a page of the manual, for a test that keeps it in step with the code.
func Page(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(ModuleDir(), "docs", name))
	assert.NoError(t, err)
	return string(text)
}
