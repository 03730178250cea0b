// Package attach renders the files that a caller names, with line numbers, for
// the first request.
package attach

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// The limits on attachments.
const (
	// MaxFileBytes limits a file, even when only a range of it is attached.
	MaxFileBytes = 16 << 20
	// MaxTotalBytes limits the text attached to one call, line numbers included.
	MaxTotalBytes = 768 << 10
	// MaxFiles limits the entries in one call.
	MaxFiles = 1000
)

// Render returns the text of files, each a path with an optional range such as
// :10-40. A path must lie in cfg's directory or one of the absolute includeDirs.
func Render(ctx context.Context, env config.Env, disk *snapshot.Snapshot, files []string) (string, error) {
	if len(files) == 0 {
		return "", nil
	}
	if len(files) > MaxFiles {
		return "", schema.Failf(schema.InvalidInput, "files has %d entries, and the limit is %d. Name fewer; Codex can read the rest itself", len(files), MaxFiles)
	}
	a := attacher{ctx: ctx, env: env, disk: disk}
	seen := map[string]bool{}
	for _, entry := range files {
		if seen[entry] {
			continue
		}
		seen[entry] = true
		if err := a.add(entry); err != nil {
			return "", schema.Failf(schema.InvalidInput, "files: %q %v", entry, err)
		}
	}
	return a.text.String(), nil
}

type attacher struct {
	ctx  context.Context
	env  config.Env
	disk *snapshot.Snapshot
	text strings.Builder
}

var rangeSuffix = regexp.MustCompile(`^(.+):(\d{1,9})(?:-(\d{1,9}))?$`)

func (a *attacher) add(entry string) error {
	name, data, err := a.read(entry)
	first, last := 1, MaxFileBytes
	// A file whose real name ends like a range was found above.
	if m := rangeSuffix.FindStringSubmatch(entry); m != nil && err != nil {
		first, _ = strconv.Atoi(m[2])
		if last, _ = strconv.Atoi(m[3]); m[3] == "" {
			last = first
		}
		if first < 1 || last < first {
			return errors.New("has an empty range. Lines count from 1, as in path:10-40")
		}
		name, data, err = a.read(m[1])
	}
	if err != nil {
		return err
	}
	return a.write(name, data, first, last)
}

// read returns a text file, and the name by which Codex's shell can open it.
func (a *attacher) read(path string) (name string, data []byte, err error) {
	path = a.env.Abs(a.disk.Policy().Dir(), path)
	file, err := a.disk.Naming(path).Read(a.ctx, path, MaxFileBytes)
	name, data = a.disk.Policy().Name(path), file.Data
	switch {
	case err != nil:
	case bytes.HasPrefix(data, []byte("\xFF\xFE")), bytes.HasPrefix(data, []byte("\xFE\xFF")):
		err = errors.New("is UTF-16. Save it as UTF-8")
	case bytes.IndexByte(data, 0) >= 0:
		err = errors.New("is binary. Attach only text")
	case !utf8.Valid(data):
		err = errors.New("is not UTF-8 text. Save it as UTF-8")
	}
	return name, bytes.TrimPrefix(data, []byte("\uFEFF")), err
}

// write numbers every line, so that no text in a file can pass for its end.
func (a *attacher) write(name string, data []byte, first, last int) error {
	fmt.Fprintf(&a.text, "<file path=%q>\n", name)
	number := 0
	for line := range bytes.Lines(data) {
		if number++; number < first {
			continue
		} else if number > last {
			break
		}
		a.text.WriteString(strconv.Itoa(number) + "\t")
		a.text.Write(bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r")))
		a.text.WriteByte('\n')
		if a.text.Len() > MaxTotalBytes {
			return fmt.Errorf("takes the attached text over the limit of %d KiB. Give a range, as in path:10-40, or let Codex read it", MaxTotalBytes>>10)
		}
	}
	if first > max(number, 1) {
		return fmt.Errorf("starts past the end of the file, which has %d lines", number)
	}
	a.text.WriteString("</file>\n")
	return nil
}
