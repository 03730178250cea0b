package change

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// attributes holds the rules of the base revision's .gitattributes files, by
// directory. Git before 2.40 can read them only from the index or the working
// tree, where the change has had its say. Of macros, only "binary" is known.
type attributes map[string][]rule

type rule struct {
	pattern *regexp.Regexp    // for a path relative to the rule's directory
	values  map[string]string // "" takes an earlier rule back
}

// The values of an attribute that is set or unset.
const (
	on  = "true"
	off = "false"
)

func attributeFile(dir string) string { return path.Join(dir, ".gitattributes") }

// attributeDirs lists the directories whose rules may apply to files.
func attributeDirs(files []*file) []string {
	dirs := map[string]bool{}
	for _, f := range files {
		for _, name := range touched(f.Entry) {
			for dir := range lineage(path.Dir(name)) {
				dirs[dir] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(dirs))
}

// value returns an attribute of the file name, or "" if it is unspecified.
func (a attributes) value(name, attribute string) string {
	if len(a) == 0 {
		return ""
	}
	for dir := range lineage(path.Dir(name)) {
		for _, r := range slices.Backward(a[dir]) {
			if value, ok := r.values[attribute]; ok && r.pattern.MatchString(strings.TrimPrefix(name, dir+"/")) {
				return value
			}
		}
	}
	return ""
}

// normalizes reports whether git stores the text file name with LF for CRLF.
func (a attributes) normalizes(name string, autoCRLF bool) bool {
	text := a.value(name, "text")
	return text != off && (text != "" || autoCRLF || a.value(name, "eol") != "")
}

func parseAttributes(source string) []rule {
	var rules []rule
	for line := range strings.Lines(strings.TrimPrefix(source, bom)) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' || line[0] == '!' || strings.HasPrefix(line, "[attr]") {
			continue
		}
		glob := strings.Fields(line)[0]
		rest := line[len(glob):]
		if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
			glob, _ = strconv.Unquote(quoted)
			rest = line[len(quoted):]
		}
		if pattern, err := compileGlob(glob); err == nil {
			rules = append(rules, rule{pattern, parseValues(rest)})
		}
	}
	return rules
}

func parseValues(settings string) map[string]string {
	values := map[string]string{}
	for setting := range strings.FieldsSeq(settings) {
		switch name, value, valued := strings.Cut(setting, "="); {
		case valued:
			values[name] = value
		case name == "binary":
			values["diff"], values["text"] = off, off
		case name[0] == '-':
			values[name[1:]] = off
		case name[0] == '!':
			values[name[1:]] = ""
		default:
			values[name] = on
		}
	}
	return values
}

var globToken = regexp.MustCompile(`(?s)\[[!^]?\]?(\[:\w+:\]|\\.|[^\]])*\]|\\?.`)

// compileGlob translates a pattern of gitattributes(5).
func compileGlob(glob string) (*regexp.Regexp, error) {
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
		for _, token := range globToken.FindAllString(segment, -1) {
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
	return regexp.Compile("(?s)^" + re.String() + "$")
}
