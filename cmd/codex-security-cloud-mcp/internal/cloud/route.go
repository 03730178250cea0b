package cloud

import (
	"net/url"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// The patterns of the service's routes, below the base URL.
const (
	findingsRoute    = "/scan-findings"
	reposRoute       = findingsRoute + "/list-accessible-repos"
	authorsRoute     = findingsRoute + "/list-authors"
	findingRoute     = findingsRoute + "/{id}"
	pullRequestRoute = findingRoute + "/pr"
)

// route says where a request goes.
type route struct {
	pattern string
	// id takes the place of {id} in the pattern.
	id    string
	query url.Values
}

// routeTo returns a route about one finding. It refuses an id that could name
// another route, and one with a colon, which the service rejects.
func routeTo(pattern, id string) (route, error) {
	if strings.Trim(id, ". \t\r\n") == "" || strings.ContainsAny(id, `:/\`) {
		return route{}, schema.Failf(schema.InvalidInput,
			"findingId: %.200q is not an id that the service accepts", id,
		).WithFix("Use a findingId from list_findings, or the last part of the finding's web address")
	}
	return route{pattern: pattern, id: id}, nil
}

func (r route) path() string { return strings.Replace(r.pattern, "{id}", url.PathEscape(r.id), 1) }

func (r route) pathAndQuery() string {
	if len(r.query) == 0 {
		return r.path()
	}
	return r.path() + "?" + r.query.Encode()
}
