package cloud

import (
	"cmp"
	"errors"
	"net/netip"
	"net/url"
	"strings"
)

// DefaultBaseURL is where the service lives.
const DefaultBaseURL = "https://chatgpt.com/backend-api/aardvark"

// BaseURL is an address that a token may be sent to. Make one with [ParseBaseURL].
type BaseURL struct {
	text string
	// path is the part of text after the host.
	path string
}

// ParseBaseURL accepts https, and http on loopback. Empty means
// [DefaultBaseURL]. Its errors do not quote raw, which may hold a password.
func ParseBaseURL(raw string) (BaseURL, error) {
	raw = cmp.Or(raw, DefaultBaseURL)
	u, err := url.Parse(raw)
	switch {
	case err != nil || u.Hostname() == "":
		return BaseURL{}, errors.New("not a URL; give one such as " + DefaultBaseURL)
	case u.User != nil || strings.ContainsAny(raw, "?#"):
		return BaseURL{}, errors.New("must have no user name, query or fragment")
	case u.Scheme == "https", u.Scheme == "http" && isLoopback(u.Hostname()):
		return BaseURL{text: strings.TrimRight(u.String(), "/"), path: strings.TrimRight(u.EscapedPath(), "/")}, nil
	}
	return BaseURL{}, errors.New("must be https, or http on loopback, since every request carries your login")
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}
