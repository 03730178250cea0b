package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The queries here give names, IDs and messages, and never a file's text. That is read through a snapshot.

// Reachable reports whether a commit is in the history of HEAD, a branch, a tag, a remote branch or one of tips.
// A stash is not, nor a note, another tool's checkpoint, or what only a reflog remembers. All are given by ID.
func (r *Repo) Reachable(ctx context.Context, commit string, tips ...string) (bool, error) {
	args := []string{
		"rev-list", "--max-count=1", "--ignore-missing", commit, "--not", "--branches", "--tags", "--remotes", "HEAD",
	}
	out, err := r.output(ctx, slices.Concat(args, tips, []string{"--"})...)
	return out == "" && err == nil, err
}

// History chooses commits.
type History struct {
	// Revisions are made of IDs alone: "ID", "^ID", "ID..ID" or "ID...ID".
	Revisions []string
	// Paths, if there are any, keeps the commits that change something at or below one of them.
	Paths []string
	// Search, if set, keeps the commits that change how often this text occurs in a file.
	Search string
}

// LogEntry describes a commit.
type LogEntry struct {
	ID      string
	Parents []string
	// Refs names the branches and tags that point at the commit.
	Refs, Author, Date, Message string
}

// Log calls visit for each commit of a history, newest first, until visit returns false.
func (r *Repo) Log(ctx context.Context, h History, visit func(LogEntry) (more bool)) error {
	args := []string{
		"log", "-z", "--format=%H%x00%P%x00%D%x00%an <%ae>%x00%ad%x00%B", "--date=iso", "--encoding=UTF-8",
		"--decorate=short",
		"--decorate-refs=refs/heads/", "--decorate-refs=refs/tags/", "--decorate-refs=refs/remotes/",
		"--no-color", "--no-show-signature", "--no-notes", "--no-use-mailmap", "--no-follow",
		"--no-ext-diff", "--no-textconv", "--no-relative", "--no-renames", "--root",
	}
	if h.Search != "" {
		args = append(args, "-S"+h.Search)
	}
	return r.stream(ctx, nil, func(out *bufio.Reader) error {
		for {
			var fields [6]string
			for i := range fields {
				field, err := out.ReadString(0)
				if errors.Is(err, io.EOF) && i == 0 && field == "" {
					return nil
				} else if err != nil {
					return malformed(field)
				}
				fields[i] = field[:len(field)-1]
			}
			if !visit(LogEntry{fields[0], strings.Fields(fields[1]), fields[2], fields[3], fields[4], fields[5]}) {
				return errEnough
			}
		}
	}, slices.Concat(args, []string{"--end-of-options"}, h.Revisions, []string{"--"}, h.Paths)...)
}

// Origin is where a line came from.
type Origin struct {
	// Commit is all zeros for a line that is not committed.
	Commit, Author string
	Time           time.Time
	// Path is the name that the file had in that commit.
	Path string
}

// Blame returns the origin of each line of a file in a commit, by the line's number. With no commit, it does so for
// content, as an edit of the file in HEAD.
func (r *Repo) Blame(ctx context.Context, commit, path string, content []byte) (map[int]Origin, error) {
	args := []string{"blame", "--incremental", "--no-textconv", "--no-ignore-revs-file", "--encoding=UTF-8", commit}
	if commit == "" {
		args[len(args)-1] = "--contents=-"
	}
	var out strings.Builder
	if err := r.run(ctx, bytes.NewReader(content), &out, append(args, "--", path)...); err != nil {
		return nil, err
	}
	return parseBlame(out.String(), bytes.Count(content, []byte("\n"))+1), nil
}

// parseBlame reads groups that start with "ID OLDLINE LINE COUNT" and end with "filename PATH". Only the first
// group of each commit describes it. Lines past the last are dropped.
func parseBlame(output string, last int) map[int]Origin {
	lines, commits := map[int]Origin{}, map[string]Origin{}
	var origin Origin
	var first, count int
	for line := range strings.Lines(output) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		switch numbers := strings.Fields(value); {
		case origin.Commit == "" && len(numbers) == 3:
			origin = commits[key]
			origin.Commit = key
			first, _ = strconv.Atoi(numbers[1])
			count, _ = strconv.Atoi(numbers[2])
		case key == "author":
			origin.Author = value
		case key == "author-time":
			seconds, _ := strconv.ParseInt(value, 10, 64)
			origin.Time = time.Unix(seconds, 0).UTC()
		case key == "author-tz":
			if zone, err := time.Parse("-0700", value); err == nil {
				origin.Time = origin.Time.In(zone.Location())
			}
		case key == "filename":
			if origin.Path = value; strings.HasPrefix(value, `"`) {
				origin.Path, _ = strconv.Unquote(value)
			}
			for n := first; n > 0 && n-first < count && n <= last; n++ {
				lines[n] = origin
			}
			commits[origin.Commit], origin = origin, Origin{}
		}
	}
	return lines
}
