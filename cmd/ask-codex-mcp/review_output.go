package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/program"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

type reviewFormat string

const (
	textFormat     reviewFormat = "text"
	jsonFormat     reviewFormat = "json"
	patchFormat    reviewFormat = "patch"
	markdownFormat reviewFormat = "markdown"
	githubFormat   reviewFormat = "github"
	gitlabFormat   reviewFormat = "gitlab"
	sarifFormat    reviewFormat = "sarif"
)

var reviewFormats = []reviewFormat{
	textFormat, jsonFormat, patchFormat, markdownFormat, githubFormat, gitlabFormat, sarifFormat,
}

func (f reviewFormat) render(r schema.ReviewResponse) string {
	switch f {
	case jsonFormat:
		return render.JSON(r)
	case patchFormat:
		if isTerminal(os.Stdout) {
			return render.Log(r.Patch)
		}
		return render.Patch(r.Patch)
	case markdownFormat:
		return render.Markdown(r)
	case githubFormat:
		return render.GitHub(r)
	case gitlabFormat:
		return render.GitLab(r)
	case sarifFormat:
		return render.SARIF(r, program.Version())
	}
	return stdoutStyle().Review(r)
}

// showReview prints a review. It also goes to stderr as text where a person would otherwise miss the findings:
// beside a patch, which has none, and when a gate fails on output that is meant for a program.
func showReview(r schema.ReviewResponse, format reviewFormat, gateFailed bool) error {
	if err := output(format.render(r)); err != nil {
		return err
	}
	if format == patchFormat || gateFailed && format != textFormat {
		note("%s", strings.TrimSuffix(render.Terminal{}.Review(r), "\n"))
	}
	if format == patchFormat {
		notePatch(r)
	}
	noteFacts(r.AskResponse)
	return nil
}

// notePatch explains the two ways in which git apply surprises: it fails on an empty patch, and in a subdirectory it
// silently passes over the files outside it.
func notePatch(r schema.ReviewResponse) {
	if r.Patch == "" {
		note("The patch is empty, since no finding has a replacement. git apply takes that only with --allow-empty.")
		return
	}
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	subdirectory, err := filepath.Rel(r.Cwd, here)
	if err != nil || subdirectory == "." || !filepath.IsLocal(subdirectory) {
		return
	}
	for _, f := range r.Findings {
		if f.Replacement != nil && !strings.HasPrefix(f.File, filepath.ToSlash(subdirectory)+"/") {
			note("warning: git apply leaves out %q here, since it is outside this directory. "+
				"Apply the patch at the repository's top, as with git -C %q apply", f.File, r.Cwd)
			return
		}
	}
}
