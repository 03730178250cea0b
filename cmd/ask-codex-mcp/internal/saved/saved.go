// Package saved reads a review that was saved as JSON, by a user or by the hook.
package saved

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const maxBytes = 32 << 20

// ErrEmpty is the error for a file with nothing in it.
var ErrEmpty = errors.New("it is empty")

// Read returns the review in a file. Its error does not name the file.
func Read(path string) (*schema.ReviewResponse, error) {
	data, err := readText(path, maxBytes+1)
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		return nil, pathErr.Err
	}
	if err != nil {
		return nil, err
	}
	return parse(data)
}

// Is reports whether path is a regular file that holds a saved review. It reads only the start of any other file.
func Is(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	start, _ := readText(path, 64)
	if !strings.HasPrefix(strings.Join(strings.Fields(string(start)), ""), `{"provider":"codex"`) {
		return false
	}
	_, err := Read(path)
	return err == nil
}

// readText returns up to limit bytes of a file as UTF-8. PowerShell's > writes a BOM, and may write UTF-16.
func readText(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(encoding.Nop.NewDecoder())), limit))
}

func parse(data []byte) (*schema.ReviewResponse, error) {
	switch {
	case len(data) > maxBytes:
		return nil, fmt.Errorf("it is over %d MiB", maxBytes>>20)
	case len(bytes.TrimSpace(data)) == 0:
		return nil, ErrEmpty
	}
	var r schema.ReviewResponse
	err := json.Unmarshal(data, &r)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("it is not valid JSON: %w, at byte %d", err, syntax.Offset)
	}
	verdicts := []schema.Verdict{
		schema.NoChanges, schema.Incomplete, schema.NeedsAttention, schema.Skipped, schema.Approve,
	}
	if err != nil || r.Coverage == nil || r.Findings == nil || !slices.Contains(verdicts, r.Verdict) {
		return nil, errors.New("it is JSON, but not a review")
	}
	// Earlier findings go on into the next review, whose gate needs their severities.
	var claims []schema.Claim
	for _, f := range r.Findings {
		claims = append(claims, f.Claim)
	}
	for _, f := range r.Unverified {
		claims = append(claims, f.Claim)
	}
	for _, c := range claims {
		if c.Severity.Rank() < 0 {
			return nil, fmt.Errorf("a finding has the unknown severity %.40q", c.Severity)
		}
	}
	return &r, nil
}
