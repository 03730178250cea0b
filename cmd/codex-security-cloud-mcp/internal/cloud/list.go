package cloud

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const (
	defaultLimit = 20
	maxAuthors   = 100
)

// Filter selects a page of findings. Its zero value is the first page of the open ones.
type Filter struct {
	Section     Section     `json:"section,omitempty" jsonschema_description:"Default: open."`
	Repos       []string    `json:"repos,omitempty" jsonschema_description:"Repository URLs from list_security_metadata. Default: all."`
	Criticality Criticality `json:"criticality,omitempty"`
	HasPatch    bool        `json:"hasPatch,omitempty" jsonschema_description:"True keeps only findings with a generated patch; false filters nothing."`
	Author      string      `json:"author,omitempty" jsonschema_description:"A commit author from list_security_metadata."`
	Sort        Sort        `json:"sort,omitempty"`
	Cursor      string      `json:"cursor,omitempty" jsonschema_description:"The previous page's nextCursor. Keep the other arguments the same."`
	Limit       int         `json:"limit,omitempty" jsonschema:"minimum=1,maximum=100" jsonschema_description:"Default: 20."`
}

// Page is one page of a list.
type Page[T item] struct {
	Items []T `json:"items"`
	// Total counts all pages.
	Total Optional[int] `json:"total"`
	// NextCursor is empty on the last page.
	NextCursor Text `json:"next_cursor"`
}

// item is something in a list. It is recognised if it has any of its expected fields.
type item interface{ recognised() bool }

// Author is someone whose commits were scanned.
type Author struct {
	Name  string `json:"name,omitempty"`
	Email string `json:"email,omitempty"`
}

func (a Author) recognised() bool { return a != Author{} }

type repo struct {
	URL string `json:"canonical_url"`
}

func (r repo) recognised() bool { return r.URL != "" }

// Findings returns one page of findings.
func (c *Client) Findings(ctx context.Context, f Filter) (Page[Finding], error) {
	for _, repo := range f.Repos {
		if strings.TrimSpace(repo) == "" || strings.Contains(repo, ",") {
			return Page[Finding]{}, schema.Failf(schema.InvalidInput,
				"repos: %.200q is not one repository; give each URL from list_security_metadata as its own item", repo)
		}
	}
	query := url.Values{
		"limit":       {strconv.Itoa(cmp.Or(f.Limit, defaultLimit))},
		"cursor":      {cmp.Or(f.Cursor, "0")},
		"status":      {strings.Join(f.Section.statuses(), ",")},
		"repo":        {strings.Join(f.Repos, ",")},
		"criticality": {string(f.Criticality)},
		"author":      {f.Author},
		"sort":        {string(f.Sort)},
	}
	if f.HasPatch {
		query.Set("has_patch", "true")
	}
	return list[Finding](ctx, c, findingsRoute, query)
}

// Repos returns the URLs of the repositories that the user can see.
func (c *Client) Repos(ctx context.Context, forceRefresh bool) ([]string, error) {
	page, err := list[repo](ctx, c, reposRoute, url.Values{"force_refresh": {strconv.FormatBool(forceRefresh)}})
	urls := make([]string, len(page.Items))
	for i, r := range page.Items {
		urls[i] = r.URL
	}
	return urls, err
}

// Authors returns commit authors, of one repository if repo is not empty.
func (c *Client) Authors(ctx context.Context, repo string) ([]Author, error) {
	page, err := list[Author](ctx, c, authorsRoute, url.Values{"limit": {strconv.Itoa(maxAuthors)}, "repo": {repo}})
	return page.Items, err
}

// list reads a page, leaving empty parameters out. On success Items is not nil.
// A blank item among good ones is dropped; a page of only blank ones is an error.
func list[T item](ctx context.Context, c *Client, pattern string, query url.Values) (Page[T], error) {
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	var page Page[T]
	if err := c.read(ctx, route{pattern: pattern, query: query}, &page); err != nil {
		return Page[T]{}, err
	}
	if page.Items == nil && page.Total.Value != nil && *page.Total.Value == 0 {
		page.Items = []T{}
	}
	if page.Items == nil {
		return Page[T]{}, changedShape("it has no list named items")
	}
	sent := len(page.Items)
	page.Items = slices.DeleteFunc(page.Items, func(it T) bool { return !it.recognised() })
	if sent > 0 && len(page.Items) == 0 {
		return Page[T]{}, changedShape("its items have none of the expected fields")
	}
	return page, nil
}
