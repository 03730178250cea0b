package pattern

import (
	"context"
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxAutomatonBytes is roughly how much memory an automaton takes before it forgets its states and starts again.
const maxAutomatonBytes = 4 << 20

// The characters that stand for all of their kind, where ^, $ and \b look at their neighbours.
const (
	lineEdge    rune = -1
	wordRune    rune = 'a'
	nonWordRune rune = ' '
)

// state is a set of places in the program that the text so far can have led to.
type state struct {
	// next holds the transitions that are known on ASCII bytes, and wide those on other characters.
	next [256]*state
	wide map[rune]*state
	// places are instructions of the program, and before is the kind of the last character.
	places []uint32
	before rune
}

// automaton is a deterministic automaton for a program. It makes each state when a text first leads there.
type automaton struct {
	ctx     context.Context
	program *syntax.Prog
	states  map[string]*state
	size    int
	// start is the state at the start of a line. matched follows the end of a match, and has no transitions.
	start, matched *state
	// visited holds, for each instruction, the last round of step that reached it.
	visited []int
	round   int
}

func newAutomaton(ctx context.Context, program *syntax.Prog) *automaton {
	a := &automaton{ctx: ctx, program: program, matched: &state{}, visited: make([]int, len(program.Inst))}
	a.forget()
	return a
}

func (a *automaton) forget() {
	a.states, a.size, a.start = map[string]*state{}, 0, &state{before: lineEdge}
}

// find returns the offset in text where the first match ends, or -1.
func (a *automaton) find(text string) int {
	s, i := a.start, 0
	for {
		// Nearly all the time is spent in this loop.
		for i < len(text) && s.next[text[i]] != nil {
			s, i = s.next[text[i]], i+1
		}
		if s == a.matched {
			_, size := utf8.DecodeLastRuneInString(text[:i])
			return i - size
		}
		if i == len(text) {
			if !strings.HasSuffix(text, "\n") && a.follow(s, '\n') == a.matched {
				return i
			}
			return -1
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if s, i = a.follow(s, r), i+size; a.size > maxAutomatonBytes {
			if a.ctx.Err() != nil {
				return -1
			}
			if a.forget(); s != a.matched {
				s = &state{places: s.places, before: s.before}
			}
		}
	}
}

// follow returns the state after a character, and remembers it.
func (a *automaton) follow(s *state, r rune) *state {
	if r < utf8.RuneSelf {
		if s.next[r] == nil {
			s.next[r] = a.step(s, r)
		}
		return s.next[r]
	}
	next := s.wide[r]
	if next == nil {
		if s.wide == nil {
			s.wide = map[rune]*state{}
		}
		next = a.step(s, r)
		s.wide[r] = next
		a.size += 32
	}
	return next
}

// step works out the state after a character. A match that ends before the character is seen only now, since $ and
// \b depend on it.
func (a *automaton) step(s *state, r rune) *state {
	kind := nonWordRune
	if r == '\n' {
		kind = lineEdge
	} else if isWord(r) {
		kind = wordRune
	}
	conditions := syntax.EmptyOpContext(s.before, kind)
	var places []uint32
	a.round++
	for pending := append(slices.Clone(s.places), uint32(a.program.Start)); len(pending) > 0; {
		place := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; a.visited[place] == a.round {
			continue
		}
		a.visited[place] = a.round
		switch inst := &a.program.Inst[place]; inst.Op {
		case syntax.InstMatch:
			return a.matched
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^conditions == 0 {
				pending = append(pending, inst.Out)
			}
		default:
			if inst.MatchRune(r) {
				places = append(places, inst.Out)
			}
		}
	}
	if kind == lineEdge {
		return a.start
	}
	slices.Sort(places)
	places = slices.Compact(places)
	key := []byte{byte(kind)}
	for _, place := range places {
		key = binary.AppendUvarint(key, uint64(place))
	}
	if a.states[string(key)] == nil {
		a.states[string(key)] = &state{places: places, before: kind}
		a.size += 8*len(s.next) + 8*len(places)
	}
	return a.states[string(key)]
}
