package changes

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/skip"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

// version is the content of one side of a changed file. The zero value is no file.
type version struct {
	skip.Content
	text snapshot.Text
	// converted means that git changes the file's encoding as it stores it.
	converted bool
	digest    string
	stamp     stamp // of a working file
}

func newVersion(file snapshot.File, cut bool) version {
	v := version{Content: skip.Content{Data: file.Data, Cut: cut}, text: file.Text(), converted: file.Encoding != ""}
	v.Declared = (v.converted || v.isUTF16()) && !v.text.Binary()
	// The digest is of the text, since another checkout may have other line endings.
	if v.digest = Digest(v.text.Body); v.text.Garbled {
		v.digest = Digest(strings.ReplaceAll(string(v.Data), "\r\n", "\n"))
	}
	return v
}

// Digest returns a short hash of some texts.
func Digest(texts ...string) string {
	hash := sha256.New()
	for _, text := range texts {
		_, _ = io.WriteString(hash, strconv.Itoa(len(text))+":")
		_, _ = io.WriteString(hash, text)
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// read returns one side of an entry whose paths have passed the policy. blob is what git has under its ID.
func (c *Change) read(ctx context.Context, v *git.Version, blob git.Object) (version, error) {
	switch {
	case !v.Exists():
		return version{}, nil
	case v.Mode == git.Submodule:
		return newVersion(snapshot.File{Data: []byte("Subproject commit " + v.ID + "\n")}, false), nil
	case v.OnDisk():
		return c.readWorking(ctx, v)
	case blob.ID == "":
		return version{}, errNoObject
	}
	return newVersion(snapshot.File{Data: blob.Data}, blob.Cut), nil
}

// readWorking reads v from the disk, a link as its target's name. It marks v if
// it is a link, which git does not say of an untracked file.
func (c *Change) readWorking(ctx context.Context, v *git.Version) (read version, _ error) {
	disk, path := c.Reviewed.At(snapshot.Disk), c.Path(v.Path)
	info, err := disk.Lstat(path)
	switch {
	case err != nil:
	case info.Mode().Type() == fs.ModeSymlink:
		var target string
		target, err = disk.ReadLink(path)
		v.Mode, read = git.Symlink, newVersion(snapshot.File{Data: []byte(target)}, false)
	default:
		read, err = readFrom(ctx, disk, path)
	}
	read.stamp = stampOf(info, err)
	return read, err
}

func readFrom(ctx context.Context, files *snapshot.Snapshot, path string) (version, error) {
	file, err := files.Read(ctx, path, maxFileBytes)
	if errors.Is(err, snapshot.ErrTooLarge) {
		return newVersion(file, true), nil
	}
	return newVersion(file, false), err
}

// asStored returns a working file as git would store it after before.
func (v version) asStored(before version, normalizes bool) version {
	crlf := []byte("\r\n")
	normalizes = normalizes && !bytes.Contains(before.Data, crlf)
	switch {
	case v.converted && !v.text.Garbled && !normalizes && bytes.Contains(before.Data, crlf):
		v.Data = []byte(strings.ReplaceAll(v.text.Body, "\n", "\r\n"))
	case v.converted && !v.text.Garbled:
		v.Data = []byte(v.text.Body)
	case normalizes && bytes.IndexByte(v.Data, 0) < 0:
		v.Data = bytes.ReplaceAll(v.Data, crlf, crlf[1:])
	}
	return v
}

func (v version) same(stored version) bool {
	return !v.Cut && !stored.Cut && bytes.Equal(v.Data, stored.Data) || skip.PointsTo(stored.Data, v.Data)
}

func (v version) isUTF16() bool {
	return bytes.HasPrefix(v.Data, []byte("\xFF\xFE")) || bytes.HasPrefix(v.Data, []byte("\xFE\xFF"))
}

// garbled reports whether the model cannot read all of v. That includes a script
// that starts with the mark of UTF-16, and so reads as one line of nonsense.
func (v version) garbled() bool {
	return v.text.Garbled || v.isUTF16() && bytes.Contains(v.Data, []byte("\n")) && !strings.Contains(v.text.Body, "\n")
}

// comparableLines returns the lines to compare. In a garbled text they are the
// file's own bytes, since different bytes decode to the same replacement character.
func (v version) comparableLines() []string {
	lines := v.text.Lines()
	if v.text.Garbled && !v.Declared {
		if raw := Lines(strings.ReplaceAll(string(v.Data), "\r\n", "\n")); len(raw) == len(lines) {
			return raw
		}
	}
	return lines
}

// Lines returns the lines of a decoded text.
func Lines(text string) []string { return snapshot.Text{Body: text}.Lines() }

const plainForm = "UTF-8, LF"

// form describes what decoding takes away, such as "UTF-8, CRLF".
func (v version) form() string {
	encoding, data := "UTF-8", v.Data
	switch {
	case v.isUTF16():
		encoding, data = "UTF-16 with BOM", bytes.ReplaceAll(data, []byte{0}, nil)
	case bytes.HasPrefix(data, []byte("\uFEFF")):
		encoding = "UTF-8 with BOM"
	case v.text.Garbled:
		encoding = "not UTF-8"
	}
	endings := "LF"
	switch crlf, lines := bytes.Count(data, []byte("\r\n")), strings.Count(v.text.Body, "\n"); {
	case crlf > 0 && crlf >= lines:
		endings = "CRLF"
	case crlf > 0:
		endings = "mixed LF and CRLF"
	case lines > 0 && !bytes.Contains(data, []byte("\n")):
		endings = "CR"
	}
	if !strings.HasSuffix(v.text.Body, "\n") {
		endings += ", no final newline"
	}
	return encoding + ", " + endings
}

// formNotes says how the versions differ in what their lines do not show.
func formNotes(before, after version, linesDiffer bool) []string {
	switch old, now := before.text.Body, after.text.Body; {
	case now == "":
	case old == "" && after.form() != plainForm:
		return []string{after.form()}
	case old != "" && before.form() != after.form():
		return []string{"was " + before.form(), "now " + after.form()}
	case !linesDiffer && !bytes.Equal(before.Data, after.Data):
		return []string{"only line endings or encoding differ"}
	}
	return nil
}
