package consulttest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// Page returns a page of the manual, for a test that keeps it in step with the code.
func Page(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(ModuleDir(), "docs", name))
	Must(t, err)
	return string(text)
}

// Thousands writes a number as the manual does, with commas.
func Thousands(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", Thousands(n/1000), n%1000)
}
