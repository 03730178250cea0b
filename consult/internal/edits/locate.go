package edits

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/match"
)

// rivalLines is how near startLine a looser match must be to cast doubt on a stricter one further away.
const rivalLines = 3

var (
	errAbsent = errors.New("oldCode was not found in the file, or only inside a longer word, number or operator; " +
		"quote whole lines exactly as they are")
	errAmbiguous = errors.New("oldCode is ambiguous: it occurs more than once, and startLine does not single one " +
		"out; give the line where it starts, or quote more")
	errChanged = errors.New("the file changed during the call, and oldCode is ambiguous without its line numbers; " +
		"ask again")
)

// located is the one reading of an oldCode that fits, and the one place where it does.
type located struct {
	reading match.Reading
	match.Place
}

// locate finds the most literal reading of a quote that is in the file.
func (s *source) locate(quote string, startLine int) (located, error) {
	for reading := range match.Readings(quote) {
		blank := strings.TrimSpace(reading.Text) == ""
		if reading.Loose || blank && reading.Text != quote {
			break
		}
		loosest := match.Indentation
		if blank {
			loosest = match.Exact
		}
		for tier := match.Exact; tier <= loosest; tier++ {
			line := min(max(cmp.Or(startLine, reading.Line), 0), MaxFileBytes)
			places, all := s.find(reading, tier, line)
			if len(places) > 0 || !all {
				place, err := s.choose(reading, places, all, line)
				return located{reading, place}, err
			}
		}
	}
	if len(s.keys) > 0 && strings.Contains(quote, access.Redacted) {
		return located{}, errMask
	}
	return located{}, errAbsent
}

// find is [match.Text.Find], less the places that disagree with the quote about where a line starts.
func (s *source) find(reading match.Reading, tier match.Tier, line int) (places []match.Place, all bool) {
	places, all = s.view.Find(reading.Text, tier, line)
	first, _, ended := strings.Cut(reading.Text, "\n")
	startsLine := reading.Line > 0 || tier > match.Exact && ended && first != "" && isBlank(first)
	return slices.DeleteFunc(places, func(p match.Place) bool { return startsLine && !isBlank(s.before(p)) }), all
}

// choose picks the one place that the model can have meant, of those at the strictest tier that has any.
func (s *source) choose(reading match.Reading, places []match.Place, all bool, line int) (match.Place, error) {
	within := func(places []match.Place, line, lines int) []match.Place {
		return slices.DeleteFunc(slices.Clone(places), func(p match.Place) bool {
			return line == 0 || max(p.Line-line, line-p.Line) > lines
		})
	}
	if s.changed {
		// If the quote was repeated before, the change may have taken away the place that was meant.
		var before []match.Place
		if s.sent != nil && all {
			before, all = s.sent.Find(reading.Text, places[0].Tier, 0)
		}
		if !all || len(places) > 1 || len(before) > 1 {
			return match.Place{}, errChanged
		}
	} else if on := within(places, line, 0); len(on) == 1 {
		return on[0], nil
	}
	if len(places) > 1 && !s.hasFinalNewline() {
		// A match that needs the newline that the file lacks yields to an exact one.
		places = slices.DeleteFunc(places, func(p match.Place) bool { return p.End == len(s.view.String()) })
	}
	if !all || len(places) > 1 {
		// A line number may be off by one, unless the text also fits on the line after that.
		near := within(places, line, 1)
		if len(near) != 1 || len(within(places, near[0].Line, 1)) > 1 {
			return match.Place{}, errAmbiguous
		}
		places = near
	}
	// A quote that the model damaged can fit another place better than the one that it meant.
	chosen := places[0]
	loose, _ := s.find(reading, match.Indentation, line)
	rivals := within(loose, line, min(rivalLines, max(chosen.Line-line, line-chosen.Line)))
	if slices.ContainsFunc(rivals, func(p match.Place) bool { return p.Line != chosen.Line }) {
		return match.Place{}, errAmbiguous
	}
	return chosen, nil
}

// before returns the text between the start of a place's first line and the place.
func (s *source) before(p match.Place) string {
	return s.view.String()[s.view.LineStart(p.Line):p.Start]
}

func isBlank(text string) bool { return strings.TrimLeftFunc(text, match.IsBlank) == "" }
