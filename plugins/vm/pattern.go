package vm

import (
	"math/bits"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// A matcher matches the patterns of section 5.4.1 of the Lua 5.1 manual.
// gopher-lua's lacks %f, misreads sets such as [%w-_], fails on a megabyte of
// text and cannot be interrupted.
type matcher struct {
	L                *lua.LState
	pattern, subject string
	tries            uint16
}

// A span is a range of bytes of the subject. The capture "()" has no end.
type span struct{ start, end int }

const noEnd = -1

// find returns the first match at or after from and then its captures, or nil.
func (m *matcher) find(from int) []span {
	pattern, anchored := strings.CutPrefix(m.pattern, "^")
	room := make([]span, 1, 4)
	for room[0].start = from; room[0].start <= len(m.subject); room[0].start++ {
		if spans := m.match(pattern, room[0].start, room, 0); spans != nil || anchored {
			return spans
		}
	}
	return nil
}

// match matches the rest p of a pattern at one place. Open has a bit for each
// of the spans whose closing bracket is still to come.
func (m *matcher) match(p string, at int, spans []span, open uint64) []span {
	if m.tries++; m.tries == 0 {
		check(m.L, m.L.Context().Err())
	}
	for p != "" && at >= 0 {
		switch {
		case strings.HasPrefix(p, "()"):
			p, spans = p[2:], append(spans, span{at, noEnd})
		case p[0] == '(':
			m.require(len(spans) < 64, "too many captures")
			p, spans, open = p[1:], append(spans, span{at, noEnd}), open|1<<len(spans)
		case p[0] == ')':
			m.require(open != 0, "invalid pattern capture")
			last := bits.Len64(open) - 1
			p, spans[last].end, open = p[1:], at, open&^(1<<last)
		case p == "$":
			p, at = "", advance(at == len(m.subject), at)
		case strings.HasPrefix(p, "%b"):
			m.require(len(p) >= 4, "unbalanced pattern")
			p, at = p[4:], m.balanced(p[2], p[3], at)
		case strings.HasPrefix(p, "%f"):
			m.require(strings.HasPrefix(p, "%f["), "missing '[' after '%f' in pattern")
			class := m.class(p[2:])
			p, at = p[2+len(class):], advance(!inClass(class, m.byteAt(at-1)) && inClass(class, m.byteAt(at)), at)
		case len(p) > 1 && p[0] == '%' && inEscape('d', p[1]):
			i := int(p[1] - '0')
			m.require(0 < i && i < len(spans) && open>>i&1 == 0 && spans[i].end != noEnd, "invalid capture index")
			captured := m.subject[spans[i].start:spans[i].end]
			p, at = p[2:], advance(strings.HasPrefix(m.subject[at:], captured), at+len(captured))
		default:
			class := m.class(p)
			if p = p[len(class):]; p != "" && strings.IndexByte("*+-?", p[0]) >= 0 {
				return m.repeat(class, p, at, spans, open)
			}
			at = advance(m.fits(class, at), at+1)
		}
	}
	if at < 0 {
		return nil
	}
	m.require(open == 0, "unfinished capture")
	spans[0].end = at
	return spans
}

// advance returns where matching goes on, which is negative after a mismatch.
func advance(matched bool, to int) int {
	if matched {
		return to
	}
	return -1
}

// repeat tries each count of a class that the quantifier p[0] allows, in its order.
func (m *matcher) repeat(class, p string, at int, spans []span, open uint64) []span {
	for ; p[0] == '-'; at++ {
		if found := m.match(p[1:], at, spans, open); found != nil || !m.fits(class, at) {
			return found
		}
	}
	end := at
	for m.fits(class, end) && (p[0] != '?' || end == at) {
		end++
	}
	for ; end > at || end == at && p[0] != '+'; end-- {
		if found := m.match(p[1:], end, spans, open); found != nil {
			return found
		}
	}
	return nil
}

func (m *matcher) balanced(left, right byte, at int) int {
	for depth, i := 1, at+1; i < len(m.subject) && m.subject[at] == left; i++ {
		switch m.subject[i] {
		case right:
			if depth--; depth == 0 {
				return i + 1
			}
		case left:
			depth++
		}
	}
	return -1
}

func (m *matcher) require(holds bool, message string) {
	if !holds {
		m.L.RaiseError("%s", message)
	}
}

// byteAt reads zero outside the subject.
func (m *matcher) byteAt(i int) byte {
	if i < 0 || i >= len(m.subject) {
		return 0
	}
	return m.subject[i]
}

func (m *matcher) fits(class string, at int) bool {
	return at < len(m.subject) && inClass(class, m.subject[at])
}

// class returns the character class that p starts with: "x", ".", "%a" or "[a-z]".
func (m *matcher) class(p string) string {
	if p[0] == '%' {
		m.require(len(p) > 1, "malformed pattern (ends with '%')")
		return p[:2]
	}
	end := 0
	for first := len(p) - len(strings.TrimPrefix(p[1:], "^")); p[0] == '[' && (end <= first || p[end] != ']'); {
		if p[end] == '%' {
			end++
		}
		end++
		m.require(end < len(p), "malformed pattern (missing ']')")
	}
	return p[:end+1]
}

func inClass(class string, b byte) bool {
	switch class[0] {
	case '%':
		return inEscape(class[1], b)
	case '[':
		set, negated := strings.CutPrefix(class[1:len(class)-1], "^")
		for found := false; set != ""; {
			switch {
			case set[0] == '%' && len(set) > 1:
				found, set = inEscape(set[1], b), set[2:]
			case len(set) > 2 && set[1] == '-':
				found, set = set[0] <= b && b <= set[2], set[3:]
			default:
				found, set = set[0] == b, set[1:]
			}
			if found {
				return !negated
			}
		}
		return negated
	}
	return class[0] == '.' || class[0] == b
}

// escapes holds the first and last byte of each range of a class such as %a.
var escapes = [256]string{
	'a': "azAZ", 'c': "\x00\x1f\x7f\x7f", 'd': "09", 'l': "az", 'p': "!/:@[`{~",
	's': "\t\r  ", 'u': "AZ", 'w': "az09AZ", 'x': "09AFaf", 'z': "\x00\x00",
}

const lowerCaseBit = 'a' - 'A'

// inEscape tells whether "%" and then letter matches b. A capital negates its class.
func inEscape(letter, b byte) bool {
	ranges := escapes[letter|lowerCaseBit]
	if ranges == "" {
		return letter == b
	}
	for ranges != "" && (b < ranges[0] || b > ranges[1]) {
		ranges = ranges[2:]
	}
	return (ranges != "") == (letter&lowerCaseBit != 0)
}
