// Package cloudtest is a stateful mock of Codex Security Cloud, for tests.
// It shares no types with the client, so that a wrong field name shows.
package cloudtest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const basePath = "/backend-api/aardvark"

// Request is one that the service received.
type Request struct {
	// Line is the method, then the path below the base with its query.
	Line   string
	Header http.Header
	Body   string
}

// Service is the mock. It is an [http.Handler] for a loopback server, and an
// [http.RoundTripper] for tests on a fake clock.
type Service struct {
	routes *http.ServeMux

	mu         sync.Mutex
	findings   []Finding
	requests   []Request
	intercepts []http.HandlerFunc
}

// New returns a service that holds the given findings.
func New(findings ...Finding) *Service {
	s := &Service{routes: http.NewServeMux(), findings: slices.Clone(findings)}
	const list = basePath + "/scan-findings"
	s.routes.HandleFunc("GET "+list, s.list)
	s.routes.HandleFunc("GET "+list+"/list-accessible-repos", s.repos)
	s.routes.HandleFunc("GET "+list+"/list-authors", s.authors)
	s.routes.HandleFunc("GET "+list+"/{hid}", s.about(get))
	s.routes.HandleFunc("PATCH "+list+"/{hid}", s.about(update))
	s.routes.HandleFunc("POST "+list+"/{hid}/pr", s.about(requestPR))
	return s
}

// Intercept has the next requests answered by handlers, one each. A nil handler
// lets its request through.
func (s *Service) Intercept(handlers ...http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercepts = append(s.intercepts, handlers...)
}

// Reply is a handler with a fixed answer. Its headers are pairs of name and value.
func Reply(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Requests returns what the service has received, in order.
func (s *Service) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Finding returns the current state of a finding that the service holds.
func (s *Service) Finding(hid string) Finding {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.findings[s.indexOf(hid)]
}

// RoundTrip answers a request without a network.
func (s *Service) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	s.ServeHTTP(recorder, r.Clone(r.Context()))
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}

func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if intercept := s.record(r); intercept != nil {
		intercept(w, r)
		return
	}
	if r.Header.Get("Authorization") != "Bearer "+Token || r.Header.Get("ChatGPT-Account-Id") != Account {
		refuse(w, http.StatusUnauthorized, "Unauthorized")
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.routes.ServeHTTP(w, r)
}

// record notes a request, and returns the handler that intercepts it, if any.
func (s *Service) record(r *http.Request) (intercept http.HandlerFunc) {
	var body []byte
	if r.Body != nil {
		body, _ = io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	line := r.Method + " " + strings.TrimPrefix(r.URL.RequestURI(), basePath)
	s.requests = append(s.requests, Request{Line: line, Header: r.Header, Body: string(body)})
	if len(s.intercepts) > 0 {
		intercept, s.intercepts = s.intercepts[0], s.intercepts[1:]
	}
	return intercept
}

func (s *Service) list(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	start, badCursor := strconv.Atoi(query.Get("cursor"))
	limit, badLimit := strconv.Atoi(query.Get("limit"))
	if badCursor != nil || badLimit != nil || start < 0 || limit < 1 {
		refuse(w, http.StatusUnprocessableEntity, "Invalid cursor or limit")
		return
	}
	allows := func(name, value string) bool {
		return !query.Has(name) || slices.Contains(strings.Split(query.Get(name), ","), value)
	}
	items := []object{}
	for _, f := range s.findings {
		if allows("status", f.Status) && allows("repo", f.Repo) && allows("criticality", f.Criticality) &&
			allows("author", f.Author) && allows("has_patch", strconv.FormatBool(f.Diff != "")) {
			items = append(items, f.wire())
		}
	}
	end := min(start+limit, len(items))
	page := object{"items": items[min(start, end):end], "total": len(items), "next_cursor": nil}
	if end < len(items) {
		page["next_cursor"] = strconv.Itoa(end)
	}
	answer(w, page)
}

func (s *Service) repos(w http.ResponseWriter, _ *http.Request) {
	s.distinct(w, func(f Finding) string { return f.Repo }, func(url string) object {
		return object{"id": "backend-repo", "canonical_url": url}
	})
}

func (s *Service) authors(w http.ResponseWriter, r *http.Request) {
	s.distinct(w, func(f Finding) string {
		if repo := r.URL.Query().Get("repo"); repo != "" && repo != f.Repo {
			return ""
		}
		return f.Author
	}, func(name string) object {
		return object{"id": "backend-author", "name": name, "email": name + "@example.com"}
	})
}

// distinct answers with one item for each key that is not empty.
func (s *Service) distinct(w http.ResponseWriter, key func(Finding) string, item func(string) object) {
	items, seen := []object{}, map[string]bool{"": true}
	for _, f := range s.findings {
		if k := key(f); !seen[k] {
			items, seen[k] = append(items, item(k)), true
		}
	}
	answer(w, object{"items": items})
}

func (s *Service) indexOf(hid string) int {
	return slices.IndexFunc(s.findings, func(f Finding) bool { return f.HID == hid })
}

// about gives handle the finding that a request names.
func (s *Service) about(handle func(http.ResponseWriter, *http.Request, *Finding)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if i := s.indexOf(r.PathValue("hid")); i >= 0 {
			handle(w, r, &s.findings[i])
			return
		}
		refuse(w, http.StatusNotFound, "Finding not found")
	}
}

func get(w http.ResponseWriter, _ *http.Request, f *Finding) {
	if f.prRequested {
		f.ReadsUntilPR--
	}
	answer(w, f.wire())
}

func update(w http.ResponseWriter, r *http.Request, f *Finding) {
	var change struct {
		Version int    `json:"version"`
		Status  string `json:"status"`
		Reason  string `json:"resolution_reason"`
	}
	switch {
	case json.NewDecoder(r.Body).Decode(&change) != nil || r.Header.Get("Content-Type") != "application/json":
		refuse(w, http.StatusUnprocessableEntity, "Invalid body")
	case change.Version != f.Version:
		refuse(w, http.StatusConflict, "Version mismatch")
	default:
		f.Version, f.Status, f.Reason = f.Version+1, change.Status, change.Reason
		answer(w, f.wire())
	}
}

func requestPR(w http.ResponseWriter, _ *http.Request, f *Finding) {
	f.prRequested = true
	if f.ReadsUntilPR > 0 {
		answer(w, object{"status": "queued"})
		return
	}
	answer(w, f.wire())
}

func refuse(w http.ResponseWriter, status int, detail string) {
	w.WriteHeader(status)
	answer(w, object{"detail": detail})
}

func answer(w http.ResponseWriter, body object) { _ = json.NewEncoder(w).Encode(body) }
