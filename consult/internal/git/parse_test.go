package git

import (
	"bufio"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestMalformedOutputIsAnError(t *testing.T) {
	t.Parallel()
	for _, output := range []string{
		"garbage\x00", "\x00", ":100644 100644 a b M\x00", ":100644 100644 a b R90\x00old\x00",
		"1 .M\x00", "2 R. x\x00",
	} {
		if entries, err := parseRaw(output); err == nil {
			t.Errorf("parseRaw(%q) = %v", output, entries)
		}
		if entries, err := parseStatus(output); err == nil {
			t.Errorf("parseStatus(%q) = %v", output, entries)
		}
	}
	for _, output := range []string{"", "garbage\n", "ab blob 5\nab", "ab blob 2\nab", "ab blob -1\n"} {
		if object, err := readObject(bufio.NewReader(strings.NewReader(output)), 9, nil); err == nil {
			t.Errorf("readObject(%q) = %v", output, object)
		}
	}
}

// FuzzParse gives each parser any text, first as git's whole output and then as
// a file's name or content within sound output.
func FuzzParse(f *testing.F) {
	f.Add(":100644 100644 a b R90\x00old\x00new\x00:100644 000000 a 0 U\x00c\x00")
	f.Add("# stash 1\x001 .M N... 100644 100644 100755 a a x y\x00? d/\x00u UU N... 1 2 3 4 a b c z\x00")
	f.Add("ab blob 3\nabc\nHEAD:x missing\n")
	f.Add(" a\n:b ")
	f.Fuzz(func(t *testing.T, text string) {
		equal := func(want, got any, err error) {
			t.Helper()
			if diff := cmp.Diff(want, got); diff != "" || err != nil {
				t.Fatalf("%v, -want +got:\n%s", err, diff)
			}
		}
		const limit = 16
		staged, _ := parseRaw(text)
		unstaged, _ := parseStatus(text)
		for _, e := range compose(staged, unstaged) {
			if e.Path == "" {
				t.Fatalf("%+v has no path", e)
			}
		}
		if object, _ := readObject(bufio.NewReader(strings.NewReader(text)), limit, nil); len(object.Data) > limit {
			t.Fatalf("%+v is over the limit", object)
		}

		r := bufio.NewReader(strings.NewReader(fmt.Sprintf("ab blob %d\n%s\nx missing\n", len(text), text)))
		object, err := readObject(r, limit, nil)
		equal(Object{ID: "ab", Type: "blob", Data: []byte(text[:min(limit, len(text))]), Cut: len(text) > limit},
			object, err)
		object, err = readObject(r, limit, nil)
		equal(Object{}, object, err)

		if text == "" || strings.Contains(text, "\x00") {
			return
		}
		entries, err := parseRaw(":100644 100755 a b R90\x00old\x00" + text + "\x00")
		equal([]Entry{{Path: text, Old: Version{"old", Regular, "a"}, New: Version{text, Executable, "b"}}},
			entries, err)
		entries, err = parseStatus("1 MT N... 100644 100644 120000 a b " + text + "\x00")
		equal([]Entry{{Path: text, Old: Version{text, Regular, "b"}, New: Version{text, Symlink, ""}}}, entries, err)
	})
}
