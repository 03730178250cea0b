package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/cloud"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/patch"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

type applyArgs struct {
	findingArg
	RepoPath  string `json:"repoPath" jsonschema_description:"The local checkout, or a directory in it. Prefer an absolute path."`
	AutoClose bool   `json:"autoClose,omitempty" jsonschema_description:"After the commit, close the finding as fixed."`
}

type applied struct {
	PreApplyHead       string   `json:"preApplyHead"`
	CommitSha          string   `json:"commitSha"`
	ChangedFiles       []string `json:"changedFiles"`
	CommitMessage      string   `json:"commitMessage"`
	ExpectedBaseCommit string   `json:"expectedBaseCommit,omitempty" jsonschema_description:"The commit that the patch was made for."`
	Close              closing  `json:"close"`
}

type closing struct {
	Attempted bool   `json:"attempted" jsonschema_description:"False without autoClose, or if the finding was already closed."`
	Finding   *state `json:"finding,omitempty"`
}

func applyPatch(client *cloud.Client) serve.Tool {
	return serve.Spec[applyArgs, applied]{
		Name: "apply_generated_patch",
		Description: "Apply a finding's generated patch to a local git checkout and commit " +
			"exactly the files it touches, running the repository's hooks. Pushes nothing. Refuses staged changes, " +
			"local changes to those files, and a merge or rebase in progress. " +
			"If the commit fails, the patch is undone; the error names the phase and what you need to take over.",
		Annotations: mcp.ToolAnnotations{
			Title: "Commit a generated patch", DestructiveHint: new(true), OpenWorldHint: new(true),
		},
		Run: func(ctx context.Context, call *serve.Call, in applyArgs) (applied, error) {
			dir, err := checkoutPath(ctx, call, in.RepoPath)
			if err != nil {
				return applied{}, err
			}
			return commitAndClose(ctx, call, client, in, dir)
		},
	}.Tool()
}

// checkoutPath reads a relative path from the client's root if it has one, since
// the server's own directory goes stale when the user moves.
func checkoutPath(ctx context.Context, call *serve.Call, path string) (string, error) {
	if strings.TrimSpace(path) == "" {
		return "", schema.Failf(schema.InvalidInput, "repoPath is empty; give the absolute path of the checkout")
	}
	if filepath.IsAbs(path) {
		return path, nil
	}
	root, err := call.Root(ctx)
	if errors.Is(err, serve.ErrRootsUnanswered) {
		return "", schema.Failf(schema.InvalidInput, "repoPath is relative and %v; give an absolute path", err)
	} else if err != nil {
		return "", err
	}
	return filepath.Abs(filepath.Join(root, path))
}

func commitAndClose(
	ctx context.Context, call *serve.Call, client *cloud.Client, in applyArgs, dir string,
) (applied, error) {
	failure := applyFailure{Finding: heading{FindingID: in.FindingID}}
	f, err := client.Finding(ctx, in.FindingID)
	if err != nil {
		return applied{}, failure.in(fetchPhase, err)
	}
	failure.Finding = headingOf(f)
	fix := f.Patch()
	if fix == nil {
		return applied{}, failure.in(fetchPhase, errors.New("the finding has no generated patch; "+
			"generate one in Codex Security Cloud, or write the fix by hand"))
	}

	call.Progress("Applying and committing the patch")
	message := commitMessage(f, fix)
	report, err := patch.Commit(ctx, dir, fix.Diff, message)
	failure.ExpectedBaseCommit, failure.SuggestedCommitMessage = fix.BaseCommit, message
	failure.CurrentHead, failure.CommitSha = cmp.Or(report.Commit, report.Head), report.Commit
	failure.TouchedFiles, failure.Stderr = report.Touched, report.Stderr
	if err != nil {
		return applied{}, failure.in(report.Phase, err)
	}

	out := applied{
		PreApplyHead: report.Head, CommitSha: report.Commit, ChangedFiles: report.Changed,
		CommitMessage: message, ExpectedBaseCommit: fix.BaseCommit,
	}
	if in.AutoClose {
		call.Progress("Closing the finding")
		if out.Close, err = closeAsFixed(ctx, client, in.FindingID, report.Commit); err != nil {
			return applied{}, failure.in(closePhase, fmt.Errorf(
				"the patch is committed as %s, so do not apply it again; "+
					"use close_finding, since closing failed: %w", report.Commit, err))
		}
	}
	return out, nil
}

// commitMessage drops NUL, which git refuses in a message.
func commitMessage(f cloud.Finding, fix *cloud.Patch) string {
	clean := func(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\x00", "")) }
	return cmp.Or(clean(fix.CommitMessage), "Fix security finding: "+cmp.Or(oneLine(clean(f.Analysis.Title)), f.ID()))
}

// closeAsFixed reads the finding again, since hooks can take minutes, and keeps
// any resolution that someone else has given it.
func closeAsFixed(ctx context.Context, client *cloud.Client, id, commit string) (closing, error) {
	f, err := client.Finding(ctx, id)
	switch {
	case err != nil:
		return closing{}, err
	case cloud.Closed.Holds(f.Status):
		return closing{Finding: new(stateOf(f))}, nil
	case f.Version.Value == nil:
		return closing{}, errors.New("the service gave no version for the finding")
	}
	reason := fmt.Sprintf("Generated patch applied at %s in commit %s.", time.Now().UTC().Format(time.RFC3339), commit)
	f, err = client.Close(ctx, id, *f.Version.Value, cloud.Fixed, reason)
	return closing{Attempted: true, Finding: new(stateOf(f))}, err
}
