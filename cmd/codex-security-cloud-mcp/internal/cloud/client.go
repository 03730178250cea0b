// Package cloud is a client for Codex Security Cloud. The service has no public
// specification, so a reply that does not look as expected is an error, never
// an empty result. One field of an unexpected type is only left out. Errors are
// [schema.Failure] values that name the fix.
package cloud

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/sethvargo/go-retry"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/login"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const (
	requestTimeout = 30 * time.Second
	maxReplyBytes  = 32 << 20
	maxRedirects   = 5

	maxRetries   = 3
	firstBackoff = 500 * time.Millisecond
	// retryWindow is how long after its start a read may still try again. With
	// requestTimeout it stays under the minute after which some clients give up.
	retryWindow = 20 * time.Second

	// minSecretLength keeps a placeholder token from matching ordinary JSON.
	minSecretLength = 12
	redacted        = "[token]"
)

// Client calls the service as the logged-in user. It is safe for concurrent use.
type Client struct {
	Base BaseURL
	// Login is called for each request.
	Login     func() (login.Login, error)
	UserAgent string
	// Transport is nil for [http.DefaultTransport].
	Transport http.RoundTripper
}

// read decodes the reply to a GET into out. It retries on 429 and 5xx, and never
// sooner than Retry-After asks.
func (c *Client) read(ctx context.Context, to route, out any) error {
	var last reply
	giveUp := time.Now().Add(retryWindow)
	steps := retry.WithMaxRetries(maxRetries, retry.WithJitterPercent(20, retry.NewExponential(firstBackoff)))
	backoff := retry.BackoffFunc(func() (time.Duration, bool) {
		wait, stop := steps.Next()
		wait = max(wait, last.retryAfter())
		return wait, stop || wait > time.Until(giveUp)
	})
	return retry.Do(ctx, backoff, func(ctx context.Context) (err error) {
		if last, err = c.send(ctx, http.MethodGet, to, nil); err != nil {
			return err
		}
		if last.status == http.StatusTooManyRequests || last.status >= http.StatusInternalServerError {
			return retry.RetryableError(last.refusal())
		}
		return last.decode(out)
	})
}

// write sends body once, since a write whose reply was lost may have happened.
// An empty reply leaves out as it is.
func (c *Client) write(ctx context.Context, method string, to route, body, out any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	r, err := c.send(ctx, method, to, encoded)
	if err == nil && (!r.ok() || len(r.body) > 0) {
		err = r.decode(out)
	}
	switch schema.KindOf(err) {
	case schema.Network, schema.Timeout, Unavailable, BadReply:
		return fmt.Errorf("%w. The change may still have been made: check with get_finding before you repeat it", err)
	}
	return err
}

// send makes one request. Neither its reply nor its error holds the token, even
// if the other side echoes it.
func (c *Client) send(ctx context.Context, method string, to route, body []byte) (reply, error) {
	user, err := c.Login()
	if err != nil {
		return reply{}, err
	}
	limited, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	r, err := c.exchange(limited, user, method, to, body)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return reply{}, ctx.Err()
	case limited.Err() != nil:
		return reply{}, schema.Failf(schema.Timeout, "the service did not answer within %s", requestTimeout).
			WithFix("Try again later")
	default:
		return reply{}, schema.Failf(schema.Network, "cannot reach the service: %s",
			strings.ReplaceAll(err.Error(), user.AccessToken, redacted),
		).WithFix("Check the network and any proxy settings")
	}
	if len(r.body) > maxReplyBytes {
		return reply{}, schema.Failf(BadReply, "the service's reply is over %d MiB", maxReplyBytes>>20).
			WithFix("For a list, use a smaller limit")
	}
	if !r.ok() || len(user.AccessToken) >= minSecretLength {
		r.body = bytes.ReplaceAll(r.body, []byte(user.AccessToken), []byte(redacted))
	}
	r.body = bytes.TrimSpace(r.body)
	return r, nil
}

// exchange sends a request as user, and reads its reply.
func (c *Client) exchange(ctx context.Context, user login.Login, method string, to route, body []byte) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.Base.text+to.pathAndQuery(), bytes.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.Header.Set("Authorization", "Bearer "+user.AccessToken)
	request.Header.Set("ChatGPT-Account-Id", user.AccountID)
	request.Header.Set("User-Agent", c.UserAgent)
	request.Header.Set("Accept", "application/json")
	// The published client sends these two, and the service's gateway may route by them.
	request.Header.Set("X-Openai-Target-Route", c.Base.path+to.pattern)
	request.Header.Set("X-Openai-Target-Path", c.Base.path+to.path())
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := (&http.Client{Transport: c.Transport, CheckRedirect: stayOnOrigin}).Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return reply{}, failed.Err
	} else if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	return reply{status: response.StatusCode, header: response.Header, body: data}, err
}

// stayOnOrigin follows a redirect only to the same scheme, host and port, and
// only with the same method: a write turned into a GET would look like success.
func stayOnOrigin(next *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > maxRedirects || next.Method != first.Method ||
		next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
		return http.ErrUseLastResponse
	}
	return nil
}
