package cloud_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/cloud"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/cloudtest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/login"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

var reply = cloudtest.Reply

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// onFakeClock runs f against a service that holds the finding f1.
func onFakeClock(t *testing.T, name string, f func(*testing.T, *cloudtest.Service, *cloud.Client)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			service := cloudtest.New(cloudtest.Sample("f1"))
			f(t, service, service.DirectClient(t))
		})
	})
}

func wantFailure(t *testing.T, err error, kind schema.Kind, text string) {
	t.Helper()
	assert.Equal(t, kind, schema.KindOf(err), "the kind of %v", err)
	assert.Contains(t, err.Error(), text)
	assert.NotContains(t, err.Error(), cloudtest.Token)
}

func wantRequests(t *testing.T, service *cloudtest.Service, want int) {
	t.Helper()
	if got := service.Requests(); len(got) != want {
		t.Errorf("got %d requests, want %d: %v", len(got), want, got)
	}
}

func TestParseBaseURL(t *testing.T) {
	for raw, valid := range map[string]bool{
		"": true, "https://example.com/api/": true, "http://127.0.0.1:1": true,
		"http://[::1]:1/a": true, "http://localhost": true,
		"http://example.com": false, "http://localhost.example.com": false, "http://127.0.0.1.example.com": false,
		"ftp://localhost": false, "example.com": false, "https://": false, "https://u:SECRET@example.com": false,
		"https://example.com?a": false, "https://example.com#a": false, "https://u:SECRET@%": false,
	} {
		_, err := cloud.ParseBaseURL(raw)
		if (err == nil) != valid || err != nil && strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q: got %v, want valid=%t", raw, err, valid)
		}
	}
}

func TestFailedReads(t *testing.T) {
	const echoesToken = `{"detail":"bad ` + cloudtest.Token + `"}`
	for name, test := range map[string]struct {
		answer http.HandlerFunc
		kind   schema.Kind
		text   string
	}{
		"rejected login":  {reply(401, echoesToken), schema.Auth, `"bad [token]"). Run ` + "`codex login`"},
		"no access":       {reply(403, `{"error":{"code":"plan"}}`), cloud.Forbidden, "plan"},
		"not found":       {reply(404, ``), cloud.NotFound, "list_findings"},
		"bad request":     {reply(422, `{"detail":[{"msg":"bad cursor"}]}`), schema.InvalidInput, "bad cursor"},
		"bot check":       {reply(403, `<!DOCTYPE html>`), cloud.BadReply, "HTML page (HTTP 403)"},
		"sign-in page":    {reply(200, "\n<html>"), cloud.BadReply, "HTML page (HTTP 200)"},
		"no body":         {reply(200, ``), cloud.BadReply, "not a JSON object"},
		"null":            {reply(200, `null`), cloud.BadReply, "not a JSON object"},
		"array":           {reply(200, `[]`), cloud.BadReply, "not a JSON object"},
		"cut short":       {reply(200, `{"items":[`), cloud.BadReply, "not valid JSON"},
		"renamed list":    {reply(200, `{"data":[{"hid":"a"}],"total":1}`), cloud.BadReply, "no list named items"},
		"retyped list":    {reply(200, `{"items":{}}`), cloud.BadReply, "no list named items"},
		"renamed fields":  {reply(200, `{"items":[{"node":{}}]}`), cloud.BadReply, "none of the expected fields"},
		"retyped items":   {reply(200, `{"items":["f1",{"version":"v"}]}`), cloud.BadReply, "none of the expected"},
		"too large":       {reply(200, strings.Repeat(" ", 32<<20+1)), cloud.BadReply, "over 32 MiB"},
		"no answer":       {hang, schema.Timeout, "within 30s"},
		"long rate limit": {reply(429, ``, "Retry-After", "120"), cloud.RateLimited, "Try again in 2m0s"},
		"endless limit":   {reply(429, ``, "Retry-After", "99999999999999999999"), cloud.RateLimited, "Try again in"},
	} {
		onFakeClock(t, name, func(t *testing.T, service *cloudtest.Service, client *cloud.Client) {
			service.Intercept(test.answer)
			_, err := client.Findings(t.Context(), cloud.Filter{})
			wantFailure(t, err, test.kind, test.text)
			wantRequests(t, service, 1)
		})
	}
}

func TestReadsRetry(t *testing.T) {
	// The fake clock starts at midnight on 1 January 2000.
	for name, test := range map[string]struct {
		answer      http.HandlerFunc
		least, most time.Duration
	}{
		"backoff": {reply(502, "<html>"), 400 * time.Millisecond, 600 * time.Millisecond},
		"seconds": {reply(429, "", "Retry-After", "7"), 7 * time.Second, 7 * time.Second},
		"date":    {reply(503, "", "Retry-After", "Sat, 01 Jan 2000 00:00:09 GMT"), 9 * time.Second, 9 * time.Second},
		"garbage": {reply(429, "", "Retry-After", "-1"), 400 * time.Millisecond, 600 * time.Millisecond},
	} {
		onFakeClock(t, name, func(t *testing.T, service *cloudtest.Service, client *cloud.Client) {
			service.Intercept(test.answer)
			start := time.Now()
			f, err := client.Finding(t.Context(), "f1")
			if took := time.Since(start); err != nil || f.ID() != "f1" || took < test.least || took > test.most {
				t.Errorf("got %q, %v after %s", f.ID(), err, took)
			}
		})
	}
	onFakeClock(t, "gives up", func(t *testing.T, service *cloudtest.Service, client *cloud.Client) {
		down := reply(500, "")
		service.Intercept(down, down, down, down, down)
		_, err := client.Finding(t.Context(), "f1")
		wantFailure(t, err, cloud.Unavailable, "HTTP 500")
		wantRequests(t, service, 4)
	})
	onFakeClock(t, "cancelled", func(t *testing.T, service *cloudtest.Service, client *cloud.Client) {
		service.Intercept(reply(429, "", "Retry-After", "10"))
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		if _, err := client.Finding(ctx, "f1"); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		wantRequests(t, service, 1)
	})
}

func TestWritesAreSentOnce(t *testing.T) {
	const unsure = "may still have been made"
	for name, test := range map[string]struct {
		answer http.HandlerFunc
		kind   schema.Kind
		text   string
	}{
		"server error":    {reply(503, ""), cloud.Unavailable, unsure},
		"no answer":       {hang, schema.Timeout, unsure},
		"web page":        {reply(200, "<html>"), cloud.BadReply, unsure},
		"rate limit":      {reply(429, "", "Retry-After", "1"), cloud.RateLimited, "Try again in 1s"},
		"stale version":   {nil, cloud.Conflict, "Fetch the finding again"},
		"turned to a GET": {reply(302, "", "Location", "f1"), cloud.BadReply, "redirect"},
		"ignored":         {reply(200, `{"hid":"f1","status":"new"}`), cloud.BadReply, `status is "new", not "fixed"`},
	} {
		onFakeClock(t, name, func(t *testing.T, service *cloudtest.Service, client *cloud.Client) {
			service.Intercept(test.answer)
			_, err := client.Close(t.Context(), "f1", 2, cloud.Fixed, "Done.")
			wantFailure(t, err, test.kind, test.text)
			wantRequests(t, service, 1)
		})
	}
}

func TestAWriteThatIsOnlyAcknowledgedIsReadAgain(t *testing.T) {
	for _, body := range []string{
		``, `{"status":"ok"}`, `{"id":"f1","status":"success"}`, `{"hid":"f1","version":4}`, `{"id":"f1","status":200}`,
	} {
		onFakeClock(t, body, func(t *testing.T, service *cloudtest.Service, client *cloud.Client) {
			service.Intercept(reply(200, body), nil, reply(200, body))
			f, err := client.Reopen(t.Context(), "f1", 3)
			assert.NoError(t, err)
			assert.Equal(t, "new", f.Status)
			assert.Equal(t, new(int64(3)), f.Version.Value)

			_, err = client.Close(t.Context(), "f1", 3, cloud.Fixed, "Done.")
			wantFailure(t, err, cloud.BadReply, `status is "new", not "fixed"`)
			wantRequests(t, service, 4)
		})
	}
}

func TestEveryRequestNamesItsRoute(t *testing.T) {
	const id, list = "a b", "/backend-api/aardvark/scan-findings"
	service := cloudtest.New(cloudtest.Sample(id))
	client, ctx := service.Client(t), t.Context()
	_, _ = client.Repos(ctx, false)
	_, _ = client.Authors(ctx, "")
	_, _ = client.Findings(ctx, cloud.Filter{})
	_, _ = client.Finding(ctx, id)
	_, _ = client.Reopen(ctx, id, 3)
	_, _ = client.RequestPullRequest(ctx, id)

	type target struct{ Route, Path string }
	var got []target
	for _, request := range service.Requests() {
		header := request.Header
		got = append(got, target{header.Get("x-openai-target-route"), header.Get("x-openai-target-path")})
		assert.Equal(t, "", header.Get("originator")+header.Get("referer")+header.Get("origin"), "posing as a browser")
	}
	assert.Equal(t, []target{
		{list + "/list-accessible-repos", list + "/list-accessible-repos"},
		{list + "/list-authors", list + "/list-authors"},
		{list, list},
		{list + "/{id}", list + "/a%20b"},
		{list + "/{id}", list + "/a%20b"},
		{list + "/{id}/pr", list + "/a%20b/pr"},
	}, got)
}

func TestRedirects(t *testing.T) {
	service, elsewhere := cloudtest.New(cloudtest.Sample("f1")), cloudtest.New()
	client := service.Client(t)

	service.Intercept(reply(307, "", "Location", elsewhere.Listen(t)))
	_, err := client.Finding(t.Context(), "f1")
	wantFailure(t, err, cloud.BadReply, "redirect")
	wantRequests(t, elsewhere, 0)

	service.Intercept(reply(307, "", "Location", "f1"))
	if f, err := client.Finding(t.Context(), "moved"); err != nil || f.ID() != "f1" {
		t.Errorf("on the same origin: got %q, %v", f.ID(), err)
	}
}

func TestRedirectsKeepTheirSchemeAndEnd(t *testing.T) {
	onFakeClock(t, "another scheme", func(t *testing.T, service *cloudtest.Service, client *cloud.Client) {
		service.Intercept(reply(307, "", "Location", "https://127.0.0.1/backend-api/aardvark/scan-findings/f1"))
		_, err := client.Finding(t.Context(), "f1")
		wantFailure(t, err, cloud.BadReply, "redirect")
	})
	onFakeClock(t, "a loop", func(t *testing.T, service *cloudtest.Service, client *cloud.Client) {
		service.Intercept(slices.Repeat([]http.HandlerFunc{reply(307, "", "Location", "f1")}, 20)...)
		_, err := client.Finding(t.Context(), "f1")
		wantFailure(t, err, cloud.BadReply, "redirect")
		wantRequests(t, service, 6)
	})
}

func TestAnAcknowledgedPullRequestIsNotTheFindingsStatus(t *testing.T) {
	onFakeClock(t, "with an id", func(t *testing.T, service *cloudtest.Service, client *cloud.Client) {
		service.Intercept(reply(200, `{"id":"f1","status":"queued"}`), reply(404, ""))
		outcome, err := client.RequestPullRequest(t.Context(), "f1")
		assert.NoError(t, err)
		assert.Equal(t, "queued", outcome.RequestStatus)
		assert.Equal(t, "", outcome.Finding.Status)
	})
}

func TestAPlaceholderTokenDoesNotGarbleAReply(t *testing.T) {
	service := cloudtest.New()
	service.Intercept(reply(200, `{"hid":"f1","status":"new"}`))
	client := service.DirectClient(t)
	client.Login = func() (login.Login, error) { return login.Login{AccessToken: "new"}, nil }
	f, err := client.Finding(t.Context(), "f1")
	assert.NoError(t, err)
	assert.Equal(t, "new", f.Status)
}

func TestAnEchoedTokenIsHidden(t *testing.T) {
	service := cloudtest.New()
	client := service.Client(t)
	service.Intercept(func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = conn.Write([]byte(cloudtest.Token + "\r\n\r\n"))
			_ = conn.Close()
		}
	}, reply(200, `{"hid":"f1","resolution_reason":"`+cloudtest.Token+`"}`))

	_, err := client.Finding(t.Context(), "f1")
	wantFailure(t, err, schema.Network, "[token]")
	if f, err := client.Finding(t.Context(), "f1"); f.ResolutionReason != "[token]" {
		t.Errorf("got %q, %v", f.ResolutionReason, err)
	}
}

func TestFindingIDsStayInTheirRoute(t *testing.T) {
	service := cloudtest.New()
	client := service.DirectClient(t)
	for _, id := range []string{"", " ", "..", "../other", "a:b", `a\b`} {
		_, err := client.Finding(t.Context(), id)
		wantFailure(t, err, schema.InvalidInput, "findingId")
	}
	_, err := client.Finding(t.Context(), "a b?c#d%")
	wantFailure(t, err, cloud.NotFound, "Finding not found")
	if got := service.Requests(); len(got) != 1 || got[0].Line != "GET /scan-findings/a%20b%3Fc%23d%25" {
		t.Errorf("got %v", got)
	}
	_, err = client.Finding(t.Context(), "list-authors")
	wantFailure(t, err, cloud.BadReply, "none of a finding's fields")
}
