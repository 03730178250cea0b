package cloud

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const (
	pollEvery = time.Second
	// pollFor leaves the fifth poll time to be answered.
	pollFor = 5*pollEvery + pollEvery*9/10
)

// Finding fetches one finding.
func (c *Client) Finding(ctx context.Context, id string) (Finding, error) {
	at, err := routeTo(findingRoute, id)
	if err != nil {
		return Finding{}, err
	}
	var f Finding
	if err := c.read(ctx, at, &f); err != nil {
		return Finding{}, err
	}
	if !f.recognised() {
		return Finding{}, changedShape("it has none of a finding's fields")
	}
	return f.fetchedAs(id), nil
}

// Close closes a finding that is still at the given version, and returns it.
func (c *Client) Close(ctx context.Context, id string, version int64, as Resolution, reason string) (Finding, error) {
	if strings.TrimSpace(reason) == "" {
		return Finding{}, schema.Failf(schema.InvalidInput, "reason is empty; say why the finding is being closed")
	}
	return c.update(ctx, id, change{Version: version, Status: string(as), Reason: reason})
}

// Reopen reopens a finding that is still at the given version, and returns it.
func (c *Client) Reopen(ctx context.Context, id string, version int64) (Finding, error) {
	return c.update(ctx, id, change{Version: version, Status: statusNew})
}

type change struct {
	Version int64  `json:"version"`
	Status  string `json:"status"`
	Reason  string `json:"resolution_reason,omitempty"`
}

// update changes a finding, and returns it as it is afterwards.
func (c *Client) update(ctx context.Context, id string, to change) (Finding, error) {
	at, err := routeTo(findingRoute, id)
	if err != nil {
		return Finding{}, err
	}
	var f Finding
	if err := c.write(ctx, http.MethodPatch, at, to, &f); err != nil {
		return Finding{}, err
	}
	if f.isAcknowledgement() {
		if f, err = c.Finding(ctx, id); err != nil {
			return Finding{}, fmt.Errorf("%w. The service accepted the change, but its outcome could not be read: "+
				"check with get_finding", err)
		}
	}
	if f.Status != "" && f.Status != to.Status {
		return Finding{}, schema.Failf(BadReply,
			"the service accepted the change, but the finding's status is %.80q, not %q", f.Status, to.Status,
		).WithFix("Check with get_finding")
	}
	return f.fetchedAs(id), nil
}

// PullRequestOutcome is what is known shortly after a request was accepted.
type PullRequestOutcome struct {
	// Finding is the latest state seen, which may be no more than its id.
	Finding Finding
	// RequestStatus is the status that the service gave the request itself, such as queued.
	RequestStatus string
	// PollErr is why the finding could not be watched, if so.
	PollErr error
}

// RequestPullRequest asks the service to open a pull request, and watches the
// finding for a few seconds until it appears. Once the request is accepted
// there is no error, so that nobody is led to send it twice.
func (c *Client) RequestPullRequest(ctx context.Context, id string) (PullRequestOutcome, error) {
	at, err := routeTo(pullRequestRoute, id)
	if err != nil {
		return PullRequestOutcome{}, err
	}
	var answer Finding
	if err := c.write(ctx, http.MethodPost, at, struct{}{}, &answer); err != nil {
		return PullRequestOutcome{}, err
	}
	outcome := PullRequestOutcome{Finding: answer.fetchedAs(id)}
	if answer.isAcknowledgement() {
		outcome.RequestStatus, outcome.Finding.Status = answer.Status, ""
	}
	ctx, cancel := context.WithTimeout(ctx, pollFor)
	defer cancel()
	for outcome.Finding.PullRequest() == nil && outcome.PollErr == nil {
		select {
		case <-ctx.Done():
			return outcome, nil
		case <-time.After(pollEvery):
		}
		if f, err := c.Finding(ctx, id); err == nil {
			outcome.Finding = f
		} else if ctx.Err() == nil {
			outcome.PollErr = err
		}
	}
	return outcome, nil
}

// fetchedAs gives a finding without a hid the id that is known to work.
func (f Finding) fetchedAs(id string) Finding {
	f.HID = cmp.Or(f.HID, id)
	return f
}
