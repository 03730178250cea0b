package cloud

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// The kinds of failure that this package adds to those in [schema].
const (
	Forbidden   schema.Kind = "forbidden"
	NotFound    schema.Kind = "not_found"
	Conflict    schema.Kind = "conflict"
	RateLimited schema.Kind = "rate_limited"
	Unavailable schema.Kind = "unavailable"
	BadReply    schema.Kind = "bad_reply"
)

// reply is an HTTP response, read whole.
type reply struct {
	status int
	header http.Header
	body   []byte
}

func (r reply) ok() bool { return r.status/100 == 2 }

func (r reply) isHTML() bool { return bytes.HasPrefix(r.body, []byte("<")) }

// retryAfter is the wait that the service asked for, or 0.
func (r reply) retryAfter() time.Duration {
	value := r.header.Get("Retry-After")
	// A number out of range parses as the largest one, which is what it means.
	if seconds, _ := strconv.ParseUint(value, 10, 32); seconds > 0 {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(date))
	}
	return 0
}

// decode reads a successful reply's JSON object into out.
func (r reply) decode(out any) error {
	switch {
	case !r.ok():
		return r.refusal()
	case r.isHTML():
		return r.webPage()
	case !bytes.HasPrefix(r.body, []byte("{")):
		return changedShape("it is not a JSON object")
	}
	// The decoder skips a field of the wrong type, and reads all the others.
	err := json.Unmarshal(r.body, out)
	if _, skipped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !skipped {
		return changedShape("it is not valid JSON")
	}
	return nil
}

func changedShape(how string) error {
	return schema.Failf(BadReply, "the service's reply has an unknown shape: %s", how).
		WithFix("Its API is undocumented and may have changed; look for a newer version of this server")
}

// webPage explains a reply that is HTML.
func (r reply) webPage() error {
	return schema.Failf(BadReply,
		"got an HTML page (HTTP %d) instead of JSON, such as a sign-in page or a bot check", r.status,
	).WithFix("Check any proxy or VPN and CODEX_SECURITY_BASE_URL, or run `codex login`")
}

// refusal explains a reply that is not a success.
func (r reply) refusal() error {
	fail := func(kind schema.Kind, cause, fix string) error {
		return schema.Failf(kind, "%s (HTTP %d%s)", cause, r.status, r.detail()).WithFix("%s", fix)
	}
	later := "Try again later"
	if wait := r.retryAfter(); wait > 0 {
		later = "Try again in " + wait.Round(time.Second).String()
	}
	switch {
	case r.status < http.StatusBadRequest:
		return fail(BadReply, "the service sent a redirect that is not safe to follow with your login",
			"Check CODEX_SECURITY_BASE_URL, or run `codex login`")
	case r.status == http.StatusTooManyRequests:
		return fail(RateLimited, "the service is limiting requests", later)
	case r.status >= http.StatusInternalServerError:
		return fail(Unavailable, "the service failed", later)
	case r.status == http.StatusUnauthorized:
		return fail(schema.Auth, "the service rejected the Codex login", "Run `codex login`")
	case r.isHTML():
		return r.webPage()
	case r.status == http.StatusForbidden:
		return fail(Forbidden, "the service denied access",
			"Check that the account and workspace of `codex login` can use Codex Security for this repository")
	case r.status == http.StatusNotFound:
		return fail(NotFound, "the service has no such finding or route",
			"If you gave a findingId, use one from list_findings; "+
				"if not, check CODEX_SECURITY_BASE_URL, or the API may have changed")
	case r.status == http.StatusConflict, r.status == http.StatusPreconditionFailed:
		return fail(Conflict, "the finding has changed since it was read",
			"Fetch the finding again with get_finding, and use its current version if the change is still wanted")
	}
	return fail(schema.InvalidInput, "the service refused the request", "Check the arguments")
}

// detail is the service's own short explanation, ready to follow the status.
func (r reply) detail() string {
	var body struct{ Detail, Message, Error Text }
	_ = json.Unmarshal(r.body, &body) // Any other body explains nothing.
	if said := cmp.Or(body.Detail, body.Message, body.Error); said != "" {
		return fmt.Sprintf(": %.300q", said)
	}
	return ""
}
