package reader

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

func TestATokenIsGoodForOneRun(t *testing.T) {
	repo := ct.NewRepo(t, files{"a": "x"})
	one, other := serveAt(t, repo, snapshot.Disk), serveAt(t, repo, snapshot.Disk)
	for _, token := range []string{"", other.Token, one.Token + "x", one.Token[1:]} {
		status, _, err := one.post(t.Context(), token, "tools/list", "{}")
		assert.NoError(t, err)
		assert.Equal(t, http.StatusUnauthorized, status)
	}
	assert.False(t, one.Listed())
	_, body, err := one.post(t.Context(), one.Token, "tools/list", "{}")
	assert.NoError(t, err)
	ct.Contains(t, string(body), "read_file")
	ct.Lacks(t, string(body), `"run"`)
	assert.True(t, one.Listed())

	one.Close()
	_, _, err = one.post(t.Context(), one.Token, "tools/list", "{}")
	assert.Error(t, err)
}

func TestARunningToolStops(t *testing.T) {
	for _, how := range []string{"close", "cancel", "hang up"} {
		t.Run(how, func(t *testing.T) {
			started, stopped, returned := make(chan bool), make(chan bool), make(chan bool)
			run, cancel := context.WithCancel(t.Context())
			defer cancel()
			server, err := Start(run, Options{
				Files: open(t, project(t.TempDir())),
				Run: func(ctx context.Context, _ string) (string, error) {
					close(started)
					<-ctx.Done()
					close(stopped)
					return "", nil
				},
			})
			assert.NoError(t, err)
			defer server.Close()
			request, hangUp := context.WithCancel(t.Context())
			defer hangUp()
			go func() {
				defer close(returned)
				_, _, _ = client{server, t}.post(request, server.Token, "tools/call",
					`{"name":"run","arguments":{"cmd":"x"}}`)
			}()
			<-started
			map[string]func(){"close": server.Close, "cancel": cancel, "hang up": hangUp}[how]()
			if how == "close" {
				select {
				case <-stopped:
				default:
					t.Error("Close did not wait for the tool")
				}
			}
			<-stopped
			<-returned
		})
	}
}

func TestAPanicFailsOnlyItsRequest(t *testing.T) {
	repo := ct.NewRepo(t, files{"a": "x"})
	c := serve(t, Options{
		Files: open(t, project(repo.Dir)), Run: func(context.Context, string) (string, error) { panic("broken") },
	})
	ct.Contains(t, c.use("run", `{"cmd":"x"}`), "error: run failed")
	assert.Equal(t, "1|x\n", c.use("read_file", `{"path":"a"}`))
}

func TestProgressAndLog(t *testing.T) {
	repo := ct.NewRepo(t, files{"plan.txt": "surprise"})
	var activities []string
	var log bytes.Buffer
	c := serve(t, Options{
		Files:    open(t, project(repo.Dir)),
		Progress: func(activity string) { activities = append(activities, activity) },
		Logger:   slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	})
	c.use("read_file", `{"path":"plan.txt"}`)
	c.use("read_file", `{"path":"a\u001b[2J\n`+codexKey+`"}`)
	c.Close()
	assert.Equal(t, []string{"reading plan.txt", "reading a [2J [redacted]"}, activities)
	assert.Equal(t, []string{repo.Path("plan.txt")}, c.FilesRead())
	ct.Contains(t, log.String(), "name=read_file", "bytes=11")
	ct.Lacks(t, log.String(), "plan.txt", "surprise")
}

func TestWithNoRootsEveryToolSaysSo(t *testing.T) {
	c := serve(t, Options{Files: open(t, access.Spec{Dir: t.TempDir()})})
	for _, tool := range c.tools() {
		ct.Contains(t, c.use(tool.name, `{}`), "no files can be read")
	}
}

func TestACommandsOutputIsMaskedAndKeepsItsEnd(t *testing.T) {
	c := serve(t, Options{
		Files: open(t, project(t.TempDir())),
		Run: func(_ context.Context, command string) (string, error) {
			return codexKey + "\n" + strings.Repeat(command+"\n", 1000) + "exit code 3\n", nil
		},
	})
	assert.Equal(t, "[redacted]\n"+strings.Repeat("x\n", 1000)+"exit code 3\n", c.use("run", `{"cmd":"x"}`))
	long := c.use("run", `{"cmd":"`+strings.Repeat("y", 99)+`"}`)
	ct.Contains(t, long, "[redacted]\nyyy", "lines are left out here", "yyy\nexit code 3\n")
	assert.True(t, len(long) < maxOutputBytes)
}

func BenchmarkStart(b *testing.B) {
	options := Options{Files: open(b, project(b.TempDir()))}
	for b.Loop() {
		server, err := Start(b.Context(), options)
		assert.NoError(b, err)
		b.StopTimer()
		server.Close()
		b.StartTimer()
	}
}
