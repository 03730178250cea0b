package attach_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"
	"golang.org/x/text/encoding/unicode"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/attach"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const codexKey = "sk-made-up-0123456789abcdef"

type files = map[string]string

// project is a repository of untracked files, in which "private" is denied.
type project struct{ *ct.Repo }

func newProject(t testing.TB, content files) project {
	t.Helper()
	p := project{ct.NewRepo(t, nil)}
	for name, text := range content {
		p.Write(name, text)
	}
	return p
}

func (p project) try(entries ...string) (attach.Attached, error) {
	disk := snapshot.Open(access.New(access.Spec{
		Dir: p.Dir, Roots: []string{p.Dir}, Keys: access.Keys{codexKey},
		Profiles: []access.Profile{{Rules: []access.Rule{{Path: p.Path("private")}}}},
	}), ct.GitEnv())
	defer disk.Close()
	return attach.Load(p.T.Context(), nil, disk, entries)
}

func (p project) load(entries ...string) attach.Attached {
	p.T.Helper()
	attached, err := p.try(entries...)
	assert.NoError(p.T, err)
	return attached
}

func (p project) refuses(entries []string, wants ...string) {
	p.T.Helper()
	_, err := p.try(entries...)
	assert.Equal(p.T, schema.InvalidInput, schema.KindOf(err), "%.100q", entries)
	ct.Contains(p.T, err.Error(), wants...)
}

func names(attached attach.Attached) (all []string) {
	for _, m := range regexp.MustCompile(`(?m)^<file path="(.*)">`).FindAllStringSubmatch(attached.Text, -1) {
		all = append(all, m[1])
	}
	return all
}

func TestTextAsEditorsSaveIt(t *testing.T) {
	t.Parallel()
	wide := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String("café\r\n日本\r\n")
		return text
	}
	p := newProject(t, nil)
	for _, text := range []string{
		"café\n日本", "\ufeffcafé\r\n日本\r\n", "café\r日本\r", wide(unicode.LittleEndian), wide(unicode.BigEndian),
	} {
		p.Write("f", text)
		got := p.load("f", "./f", "f:2-9")
		assert.Equal(t, attach.Attached{
			Text:  "<file path=\"f\">\n1\tcafé\n2\t日本\n</file>\n<file path=\"f\">\n2\t日本\n</file>\n",
			Named: []string{p.Path("f"), p.Path("f")}, Sent: map[string][]byte{p.Path("f"): []byte(text)},
		}, got)
	}
}

func TestDirectoriesAndGlobs(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		".gitignore": "deps/\n*.log\n", "a.go": "", "deps/d.go": "", "private/p.go": "", "src/b.go": "", "src/c.ts": "",
		"src/deep/e.go": "", "src/run.log": "", "src/.env": "A=1", "src/blob": "\x00", "src/old.txt": "caf\xe9",
		"src/shot.png": pictures(t)["png"], "app/[id]/page.tsx": "", "app/i/page.tsx": "",
	})
	const atTop = `"private" is denied by a Codex permission profile; "deps" is ignored by git`
	const inSrc = `"src/.env" looks like a secret, and is neither staged nor committed; "src/blob" is binary; ` +
		`"src/old.txt" is not UTF-8 text; "src/shot.png" is an image, which is attached only if it is named; ` +
		`"src/run.log" is ignored by git`
	for entry, want := range map[string]struct {
		names   []string
		leftOut string
	}{
		"src":               {[]string{"src/b.go", "src/c.ts", "src/deep/e.go"}, inSrc},
		"src/*":             {[]string{"src/b.go", "src/c.ts"}, inSrc},
		"*.go":              {[]string{"a.go"}, ""},
		"s*/*.{go,ts}":      {[]string{"src/b.go", "src/c.ts"}, ""},
		"{a.go,src/b.go}":   {[]string{"a.go", "src/b.go"}, atTop},
		"**/*.go":           {[]string{"a.go", "src/b.go", "src/deep/e.go"}, atTop},
		"deps/":             {[]string{"deps/d.go"}, ""},
		"app/[id]/page.tsx": {[]string{"app/[id]/page.tsx"}, ""},
		"app/[id]/*.tsx":    {[]string{"app/[id]/page.tsx"}, ""},
		"app/[h-j]/*":       {[]string{"app/i/page.tsx"}, ""},
	} {
		got := p.load(entry)
		assert.Equal(t, want.names, names(got), entry)
		if want.leftOut == "" {
			assert.Zero(t, got.Warnings, entry)
		} else {
			assert.Equal(t, "Left out of files: "+want.leftOut+".", got.Warnings[0].String(), entry)
		}
	}

	got := p.load("src/b.go", "src", "src/.env", "src/**")
	assert.Equal(t, []string{"src/b.go", "src/c.ts", "src/deep/e.go", "src/.env"}, names(got))
	assert.Equal(t, []string{p.Path("src/b.go"), p.Path("src/.env")}, got.Named)
	ct.Lacks(t, got.Warnings[0].String(), ".env")

	for entry, want := range map[string]string{
		"*.rs": "matches no file", "src/[": "not a valid glob", "src/*.png": `"src/shot.png" is an image`,
		"src/.en?": "looks like a secret", "private/*": "denied", "private": "denied", "../*": "outside",
		".git": ".git", "src:1-2": "only a text file", "app/[id]/gone.tsx": "does not exist", "": "does not exist",
	} {
		p.refuses([]string{entry}, want)
	}
}

func TestSecrets(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{".env": "A=hunter2", ".aws/config": "hunter2", "docs/a": "key=" + codexKey + "\nnext\n"})
	assert.NoError(t, os.Symlink("../.env", p.Path("docs/notes")))
	assert.NoError(t, os.Symlink(".aws", p.Path("manual")))
	assert.NoError(t, os.Symlink("docs/a", p.Path("harmless")))
	p.refuses([]string{"docs/notes"}, `is a link to ".env"`, "its own path")
	p.refuses([]string{"manual/config"}, `is a link to ".aws/config"`)
	p.refuses([]string{"manual"}, "looks like a secret")

	got := p.load(".", "harmless")
	ct.Lacks(t, got.Text, "hunter2", codexKey)
	ct.Contains(t, got.Text, "1\tkey=[redacted]\n2\tnext\n")
	assert.Zero(t, got.Named)
	ct.Contains(t, p.load(".env").Text, "hunter2")
}

// pictures returns a small image in each format.
func pictures(t testing.TB) files {
	t.Helper()
	picture := image.NewGray(image.Rect(0, 0, 40, 40))
	for i := range picture.Pix {
		picture.Pix[i] = byte(i * i)
	}
	var asPNG, asJPEG, asGIF bytes.Buffer
	assert.NoError(t, png.Encode(&asPNG, picture))
	assert.NoError(t, jpeg.Encode(&asJPEG, picture, nil))
	assert.NoError(t, gif.Encode(&asGIF, picture, nil))
	asWebP, _ := base64.StdEncoding.DecodeString("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==")
	return files{"png": asPNG.String(), "jpeg": asJPEG.String(), "gif": asGIF.String(), "webp": string(asWebP)}
}

func TestImagesAreKnownByTheirContent(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"text.png": "GIF89a is a format\n"})
	for format, data := range pictures(t) {
		p.Write("shot.txt", data)
		got := p.load("shot.txt", "text.png", "shot.txt")
		assert.Equal(t, 1, len(got.Images))
		assert.Equal(t, [2]string{"." + format, data}, [2]string{got.Images[0].Extension, string(got.Images[0].Data)})
		ct.Contains(t, got.Text, `<file path="shot.txt">[Image #1]</file>`, "1\tGIF89a")

		p.refuses([]string{"shot.txt:1"}, "only a text file")
		p.Write("private/shot", data)
		p.refuses([]string{"private/shot"}, "denied")
		p.Write("cut", data[:len(data)*2/3])
		p.refuses([]string{"cut"}, "damaged image")
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		"many/a": strings.Repeat("line\n", 40_000), "many/b": strings.Repeat("line\n", 40_000),
		"one/large": strings.Repeat("x", 2<<20), "huge": "", "mixed/text": "", "mixed/video": "",
		"vast.gif": "GIF89a\xff\xff\xff\xff\x00\x00\x00",
	})
	assert.NoError(t, os.Truncate(p.Path("huge"), 16<<20+1))
	assert.NoError(t, os.Truncate(p.Path("mixed/video"), 1<<30))
	var shots, heavy []string
	for i := range 21 {
		shots = append(shots, fmt.Sprint("mixed/", i, ".png"))
		p.Write(shots[i], pictures(t)["png"])
	}
	for i := range 3 {
		heavy = append(heavy, fmt.Sprint(i, ".png"))
		p.Write(heavy[i], pictures(t)["png"])
		assert.NoError(t, os.Truncate(p.Path(heavy[i]), 11<<20))
	}
	p.refuses([]string{"many"}, "768 KiB", `"many/b"`, "Codex can read them itself")
	p.refuses([]string{"one/*"}, "768 KiB", `"one/large"`)
	p.refuses([]string{"huge:1"}, "too large")
	p.refuses(make([]string, 1001), "limit is 1000")
	p.refuses([]string{strings.Repeat("a/", 3000)}, "too long for a path")
	p.refuses(shots, "20 files")
	p.refuses(heavy, "32 MiB")
	p.refuses([]string{"vast.gif"}, "50 megapixels")
	assert.Equal(t, 20, len(p.load(shots[:20]...).Images))
	assert.HasSuffix(t, p.load("mixed").Warnings[0].String(), "; and 2 more.")
}

// FuzzLoad checks that no entry and no content gets a secret or a denied file attached without its name.
func FuzzLoad(f *testing.F) {
	f.Add("**/{f,.env}:1-2", "a\rb")
	f.Add("f", pictures(f)["webp"])
	f.Add("p[r]ivate/../.e*", "\xff\xfea\x00")
	p := newProject(f, files{".env": "hunter2", "private/k": "hunter3"})
	f.Fuzz(func(t *testing.T, entry, content string) {
		p := project{&ct.Repo{Dir: p.Dir, T: t}}
		p.Write("f", strings.ReplaceAll(content, "hunter", ""))
		got, err := p.try(entry)
		assert.True(t, err == nil || schema.KindOf(err) == schema.InvalidInput)
		ct.Lacks(t, got.Text, "hunter3")
		assert.True(t, strings.Contains(entry, ".env") && len(got.Named) == 1 || !strings.Contains(got.Text, "hunter2"))
	})
}
