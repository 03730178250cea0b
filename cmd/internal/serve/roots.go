package serve

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	rootsTimeout = 2 * time.Second
	rootsKey     = "roots"
	// statelessProtocol is the first version in which a server cannot call its
	// client, and must ask in a result instead.
	statelessProtocol = "2026-07-28"
)

var errNeedRoots = errors.New("the client's roots are needed")

// ErrRootsUnanswered reports a client that offers roots and did not list them.
var ErrRootsUnanswered = errors.New("the client did not list its roots")

// Root asks the client for its first root that is a local path, and returns ""
// if it has none. It asks on every call, since clients move without notice.
//
// Call it before doing any work, and return any error but [ErrRootsUnanswered]
// as it is: the client may answer by making the same call again.
func (c *Call) Root(ctx context.Context) (string, error) {
	if !c.offersRoots() {
		return "", nil
	}
	var listed *mcp.ListRootsResult
	switch {
	case c.mustRepeatForRoots():
		return "", errNeedRoots
	case c.request.ProtocolVersion() >= statelessProtocol:
		listed, _ = c.request.Params.InputResponses[rootsKey].(*mcp.ListRootsResult)
	default:
		ctx, cancel := context.WithTimeout(ctx, rootsTimeout)
		defer cancel()
		listed, _ = c.request.Session.ListRoots(ctx, nil)
	}
	if listed == nil {
		return "", ErrRootsUnanswered
	}
	for _, root := range listed.Roots {
		if root == nil {
			continue
		}
		if path := localPath(root.URI); path != "" {
			return path, nil
		}
	}
	return "", nil
}

func (c *Call) offersRoots() bool {
	offered := c.request.ClientCapabilities()
	return offered != nil && offered.RootsV2 != nil
}

// mustRepeatForRoots reports whether the client has roots that it can send only
// by making this call a second time.
func (c *Call) mustRepeatForRoots() bool {
	params := c.request.Params
	isFirstTime := params.RequestState == "" && params.InputResponses == nil
	return c.offersRoots() && c.request.ProtocolVersion() >= statelessProtocol && isFirstTime
}

// askForRoots is the result that makes a client repeat its call with its roots.
func askForRoots() *mcp.CallToolResult {
	return &mcp.CallToolResult{
		InputRequests: mcp.InputRequestMap{rootsKey: &mcp.ListRootsParams{}},
		RequestState:  rootsKey,
	}
}

// localPath returns the path of a file URI, or "". Some clients do not escape
// the path, so # and ? are read as a part of it, and so is a stray %. Others
// send the bare path in place of a URI.
func localPath(uri string) string {
	if filepath.IsAbs(uri) {
		return filepath.Clean(uri)
	}
	path, isFile := strings.CutPrefix(uri, "file://")
	if !isFile {
		return ""
	}
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = unescaped
	}
	path = strings.TrimPrefix(path, "localhost")
	// On Windows the path is /C:/dir, or host/share for a network drive.
	for _, spelling := range []string{path, strings.TrimPrefix(path, "/"), `\\` + path} {
		if filepath.IsAbs(spelling) {
			return filepath.Clean(spelling)
		}
	}
	return ""
}
