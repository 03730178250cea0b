package git

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
)

// The values of an attribute that is set or unset.
const (
	Set   = "true"
	Unset = "false"
)

// Attributes answers from one version's .gitattributes files. Git before 2.40
// can read them only from the index or the working tree, where a change under
// review has had its say. It is safe for concurrent use.
type Attributes struct {
	// Read returns the attributes file at a path below the top, or "" if there is none.
	Read func(path string) (string, error)
	// User is the text of the user's own file, which has the lowest precedence,
	// and Info that of .git/info/attributes, which has the highest.
	User, Info string

	mu         sync.Mutex
	user, info []attributeRule
	byDir      map[string][]attributeRule
	macros     map[string]string
}

type attributeRule struct {
	// pattern matches a path relative to the rule's directory.
	pattern func() *regexp.Regexp
	// values holds "" where the rule takes an earlier one back.
	values map[string]string
}

// Value returns an attribute of the file at name, or "" if it is unspecified.
func (a *Attributes) Value(name, attribute string) (string, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.byDir == nil {
		// Only these three files may define macros, so they are parsed first.
		top, err := a.Read(".gitattributes")
		if err != nil {
			return "", err
		}
		a.macros = map[string]string{"binary": "-diff -merge -text"}
		for line := range strings.Lines(a.User + "\n" + top + "\n" + a.Info) {
			if macro, ok := strings.CutPrefix(strings.TrimSpace(line), "[attr]"); ok && macro != "" {
				a.macros[strings.Fields(macro)[0]] = strings.Join(strings.Fields(macro)[1:], " ")
			}
		}
		a.user, a.info, a.byDir = a.parse(a.User), a.parse(a.Info), map[string][]attributeRule{".": a.parse(top)}
	}
	if value, found := lastMatch(a.info, name, attribute); found {
		return value, nil
	}
	for dir := range paths.Ancestors(path.Dir(name)) {
		if _, loaded := a.byDir[dir]; !loaded {
			source, err := a.Read(dir + "/.gitattributes")
			if err != nil {
				return "", err
			}
			a.byDir[dir] = a.parse(source)
		}
		if value, found := lastMatch(a.byDir[dir], strings.TrimPrefix(name, dir+"/"), attribute); found {
			return value, nil
		}
	}
	value, _ := lastMatch(a.user, name, attribute)
	return value, nil
}

// lastMatch ignores case where the disk does, since any spelling opens the file there.
func lastMatch(rules []attributeRule, name, attribute string) (value string, found bool) {
	name = paths.Fold(name)
	for _, rule := range slices.Backward(rules) {
		if value, ok := rule.values[attribute]; ok && rule.pattern() != nil && rule.pattern().MatchString(name) {
			return value, true
		}
	}
	return "", false
}

func (a *Attributes) parse(source string) []attributeRule {
	var rules []attributeRule
	for line := range strings.Lines(strings.TrimPrefix(source, "\uFEFF")) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' || line[0] == '!' || strings.HasPrefix(line, "[attr]") {
			continue
		}
		glob := strings.Fields(line)[0]
		settings := line[len(glob):]
		if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
			glob, _ = strconv.Unquote(quoted)
			settings = line[len(quoted):]
		}
		pattern := sync.OnceValue(func() *regexp.Regexp { return compileGlob(paths.Fold(glob)) })
		rules = append(rules, attributeRule{pattern, a.values(settings, map[string]bool{})})
	}
	return rules
}

// values reads a rule's settings. It expands each macro once, so that macros cannot loop.
func (a *Attributes) values(settings string, expanded map[string]bool) map[string]string {
	values := map[string]string{}
	for setting := range strings.FieldsSeq(settings) {
		switch name, value, valued := strings.Cut(setting, "="); {
		case valued:
			values[name] = value
		case name[0] == '-':
			values[name[1:]] = Unset
		case name[0] == '!':
			values[name[1:]] = ""
		default:
			if values[name] = Set; !expanded[name] {
				expanded[name] = true
				maps.Copy(values, a.values(a.macros[name], expanded))
			}
		}
	}
	return values
}

var globToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\[[!^]?\]?(\[:\w+:\]|\\.|[^\]])*\]|\\?.`)
})

// compileGlob translates a pattern of gitattributes(5). It returns nil for one that is malformed.
func compileGlob(glob string) *regexp.Regexp {
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	var re strings.Builder
	segments := strings.Split(strings.TrimPrefix(glob, "/"), "/")
	for i, segment := range segments {
		last := i == len(segments)-1
		if segment == "**" {
			re.WriteString("(.*/)?")
			if !last {
				continue
			}
		}
		for _, token := range globToken().FindAllString(segment, -1) {
			switch {
			case token == "*":
				re.WriteString("[^/]*")
			case token == "?":
				re.WriteString("[^/]")
			case strings.HasPrefix(token, "[!"), strings.HasPrefix(token, "[^"):
				re.WriteString("[^" + token[2:len(token)-1] + "/]")
			case token[0] == '[':
				re.WriteString(token)
			default:
				re.WriteString(regexp.QuoteMeta(strings.TrimPrefix(token, `\`)))
			}
		}
		if !last {
			re.WriteByte('/')
		}
	}
	compiled, _ := regexp.Compile("(?s)^" + re.String() + "$")
	return compiled
}
