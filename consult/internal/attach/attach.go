// Package attach prepares what goes into a call's first request beside the
// prompt: the files that the caller names, and the project's instructions.
package attach

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/codex"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const (
	// maxEntries limits the entries in one call.
	maxEntries = 1000
	// maxEntryBytes is the length of the longest path that systems open.
	maxEntryBytes = 4096
	// maxFileBytes limits a file that is named, even when only a range of it is attached.
	maxFileBytes = 16 << 20
	// maxTextBytes limits the text attached to one call, line numbers included.
	maxTextBytes = 768 << 10
)

// Why an entry cannot be attached. Each is worded to follow the entry.
var (
	errNoPath     = errors.New("is too long for a path")
	errEmptyRange = errors.New("has an empty range")
	errNoLines    = errors.New("has a range, which only a text file can have")
	errBinary     = errors.New("is binary")
	errGarbled    = errors.New("is not UTF-8 text")
	errTooMuch    = fmt.Errorf("takes the attached text over the limit of %d KiB", maxTextBytes>>10)
)

// Attached is what a call's entries come to.
type Attached struct {
	// Text holds each text file with line numbers, and the name of each image.
	Text   string
	Images []codex.Image
	// Named holds the absolute paths of the files that the caller named one by one.
	// Only those may be read although they look like secrets.
	Named []string
	// Sent holds the bytes of each text file, by its absolute path with links resolved.
	Sent map[string][]byte
	// Warnings name what directories and globs left out.
	Warnings []schema.Text
}

// loader gathers one call's attachments.
type loader struct {
	Attached
	env    config.Env
	files  *snapshot.Snapshot
	policy *access.Policy
	text   strings.Builder
	// done holds what is attached already.
	done       map[excerpt]bool
	leftOut    []snapshot.Omission
	imageBytes int
}

// excerpt is some lines of the file at an absolute path. With no lines, it is the whole file.
type excerpt struct {
	path        string
	first, last int
}

// Load reads a call's entries. Each is a text file with an optional range such as
// :10-40, an image, a directory or a glob. An entry that yields nothing is a failure.
func Load(ctx context.Context, env config.Env, files *snapshot.Snapshot, entries []string) (Attached, error) {
	if len(entries) > maxEntries {
		return Attached{}, schema.Invalidf(schema.FieldFiles, "there are %d entries, and the limit is %d",
			len(entries), maxEntries).WithFix("Name fewer; Codex can read the rest itself")
	}
	l := loader{env: env, files: files, policy: files.Policy(), done: map[excerpt]bool{}}
	l.Sent = map[string][]byte{}
	for _, entry := range entries {
		if err := l.add(ctx, entry); ctx.Err() != nil {
			return Attached{}, context.Cause(ctx)
		} else if err != nil {
			return Attached{}, l.refusal(entry, err)
		}
	}
	if names := l.describe(l.leftOut); names != "" {
		l.Warnings = []schema.Text{schema.Textf("Left out of %s: %s.", schema.FieldFiles, names)}
	}
	l.Text = l.text.String()
	return l.Attached, nil
}

var rangeSuffix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(.+):(\d{1,9})(?:-(\d{1,9}))?$`)
})

// add attaches one entry. A path that exists is taken as it is, even if it looks like a range or a glob.
func (l *loader) add(ctx context.Context, entry string) error {
	if entry == "" {
		return snapshot.ErrMissing
	} else if len(entry) > maxEntryBytes {
		return errNoPath
	}
	e := excerpt{path: l.abs(entry)}
	if m := rangeSuffix().FindStringSubmatch(entry); m != nil && !l.exists(e.path) {
		e.path = l.abs(m[1])
		e.first, _ = strconv.Atoi(m[2])
		if e.last, _ = strconv.Atoi(m[3]); m[3] == "" {
			e.last = e.first
		}
		if e.first < 1 || e.last < e.first {
			return errEmptyRange
		}
	}
	if l.done[e] {
		return nil
	}
	file, err := l.readNamed(ctx, e.path)
	dir, pattern := e.path, ""
	if err != nil && !l.exists(e.path) {
		dir, pattern = l.splitGlob(ctx, e.path)
	}
	switch many := pattern != "" || errors.Is(err, snapshot.ErrDirectory); {
	case e.first > 0 && (many || err == nil && isImage(file.Data)):
		return errNoLines
	case many:
		l.done[e] = true
		return l.expand(ctx, dir, pattern)
	case err != nil:
		return err
	case isImage(file.Data):
		return l.addImage(e, file.Data)
	}
	return l.addText(e, file)
}

func (l *loader) abs(entry string) string { return l.policy.Abs(l.env.Abs(l.policy.Dir(), entry)) }

func (l *loader) exists(path string) bool {
	_, err := l.files.Lstat(path)
	return err == nil
}

// readNamed reads a file that the caller named, even if it looks like a secret. That does not
// hold through a link, since a repository can give a link to a secret any harmless name.
func (l *loader) readNamed(ctx context.Context, path string) (snapshot.File, error) {
	target := paths.Resolve(path)
	if paths.Fold(target) == paths.Fold(path) {
		file, err := l.files.Naming(path).Read(ctx, path, maxFileBytes)
		if err == nil {
			l.Named = append(l.Named, path)
		}
		return file, err
	}
	file, err := l.files.Read(ctx, path, maxFileBytes)
	if errors.Is(err, access.ErrSecret) || errors.Is(err, access.ErrFiltered) {
		err = fmt.Errorf("is a link to %q, which %w", l.policy.Name(target), err)
	}
	return file, err
}

// addText numbers every line, so that no text in a file can pass for its end.
func (l *loader) addText(e excerpt, file snapshot.File) error {
	text := file.Text()
	if text.Binary() {
		return errBinary
	} else if text.Garbled {
		return errGarbled
	}
	body := l.policy.Mask(text.Body)
	l.done[e], l.Sent[file.Path] = true, file.Data
	fmt.Fprintf(&l.text, "<file path=%q>\n", l.policy.Name(e.path))
	number := 0
	for line := range strings.Lines(body) {
		if number++; e.last > 0 && number > e.last || l.text.Len() > maxTextBytes {
			break
		} else if number >= e.first {
			l.text.WriteString(strconv.Itoa(number) + "\t")
			l.text.WriteString(strings.TrimSuffix(line, "\n"))
			l.text.WriteByte('\n')
		}
	}
	if l.text.Len() > maxTextBytes {
		return errTooMuch
	} else if e.first > max(number, 1) {
		return fmt.Errorf("starts past the end of the file, which has %d lines", number)
	}
	l.text.WriteString("</file>\n")
	return nil
}

// refusal says why an entry cannot be attached, and what to do about it.
func (l *loader) refusal(entry string, err error) error {
	failure := schema.Invalidf(schema.FieldFiles, "%.300q %v", entry, err)
	switch {
	case errors.Is(err, errEmptyRange):
		return failure.WithFix("Lines count from 1, as in path:10-40")
	case errors.Is(err, snapshot.ErrMissing), errors.Is(err, errNoMatch):
		return failure.WithFix("A relative path starts from %s", l.policy.Dir())
	case errors.Is(err, access.ErrOutside):
		return failure.WithFix("Add its directory to %s", schema.FieldIncludeDirs)
	case errors.Is(err, access.ErrSecret), errors.Is(err, access.ErrFiltered):
		return failure.WithFix("To send that file, name it by its own path")
	case errors.Is(err, errTooMuch):
		return failure.WithFix("Name fewer files, or ranges as in path:10-40. " +
			"Or mention them in the prompt, since Codex can read them itself")
	case errors.Is(err, snapshot.ErrTooLarge):
		return failure.WithFix("Mention it in the prompt instead, since Codex can read it itself")
	case errors.Is(err, errBinary):
		return failure.WithFix("Attach text, or an image in PNG, JPEG, WebP or GIF; UTF-16 needs a byte order mark")
	case errors.Is(err, errGarbled):
		return failure.WithFix("Save it as UTF-8, or declare its working-tree-encoding in .gitattributes")
	case errors.Is(err, errDamaged):
		return failure.WithFix("Save it again as PNG or JPEG")
	case errors.Is(err, errImageLimit):
		return failure.WithFix("Attach fewer or smaller images")
	}
	return failure
}
