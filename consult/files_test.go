package consult_test

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func TestImagesReachTheModel(t *testing.T) {
	const webp = "UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA=="
	picture := image.NewGray(image.Rect(0, 0, 8, 8))
	var asPNG, asJPEG, asGIF bytes.Buffer
	assert.NoError(t, png.Encode(&asPNG, picture))
	assert.NoError(t, jpeg.Encode(&asJPEG, picture, nil))
	assert.NoError(t, gif.Encode(&asGIF, picture, nil))
	onBothVersions(t, ct.Echo, func(t *testing.T, r *rig) {
		r.Write("broken page, 1.png", asPNG.String())
		r.Write("photo", asJPEG.String())
		r.Write("-a.gif", asGIF.String())
		r.Write("b.webp", string(must[[]byte](t)(base64.StdEncoding.DecodeString(webp))))
		first := saved()
		first.Files = []string{"broken page, 1.png", "photo"}
		next := r.resuming(r.ask(first).SessionID)
		ct.Contains(t, r.Model.Last().Body, "data:image/png;base64,"+base64.StdEncoding.EncodeToString(asPNG.Bytes()),
			"data:image/jpeg;base64,")
		ct.Contains(t, r.Model.Last().Prompt, `<file path="photo">[Image #2]</file>`, "name=[Image #2]")

		next.Files = []string{"-a.gif", "b.webp"}
		r.ask(next)
		assert.Equal(t, 4, strings.Count(r.Model.Last().Body, `"input_image"`), "images in the thread")
		ct.Contains(t, r.Model.Last().Body, "data:image/webp;base64,"+webp)

		r.Write("cut.png", asPNG.String()[:asPNG.Len()-20])
		r.fails(consult.Request{Files: []string{"cut.png"}}, schema.InvalidInput, "damaged image")
		assert.Equal(t, 2, len(r.Model.Requests()), "requests")
	})
}

func TestOnlyANamedSecretIsRead(t *testing.T) {
	r := newRig(t, ct.Steps(ct.Use("read_file", `{"path":"app/.env"}`)))
	r.Write("app/.env", "PASSWORD=hunter2\n")
	r.Write("app/main.go", "package main\n")
	got := r.ask(consult.Request{Files: []string{"app", "**/*"}})
	ct.Contains(t, r.Model.Last().Prompt, "<file path=\"app/main.go\">\n1\tpackage main\n")
	ct.Lacks(t, r.Model.Last().Body, "hunter2")
	assert.Equal(t, []string{`Left out of files: "app/.env" looks like a secret, and is neither staged nor committed.`},
		got.Warnings)

	got = r.ask(consult.Request{Files: []string{"app/.env"}})
	ct.Contains(t, r.Model.Last().Prompt, "hunter2")
	ct.Contains(t, got.Response, "hunter2")
}
