package vm

import (
	"math"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// newMatcher takes the subject and the pattern from the first two arguments.
func newMatcher(L *lua.LState) *matcher {
	return &matcher{L: L, subject: text(L, 1), pattern: text(L, 2)}
}

// start returns the offset that the third argument asks a search to begin at.
func (m *matcher) start() int {
	return max(0, min(fromStart(optionalInteger(m.L, 3, 1), len(m.subject))-1, len(m.subject)))
}

// captures returns the captures of a match, or the whole of one that has none.
func (m *matcher) captures(spans []span) (values []lua.LValue) {
	for _, s := range spans[min(1, len(spans)-1):] {
		if s.end == noEnd {
			values = append(values, lua.LNumber(s.start+1))
		} else {
			values = append(values, lua.LString(m.subject[s.start:s.end]))
		}
	}
	return values
}

// next returns where to search after a match, which is a byte further if it is empty.
func (s span) next() int { return max(s.end, s.start+1) }

func find(L *lua.LState) int {
	m := newMatcher(L)
	if lua.LVAsBool(L.Get(4)) || !strings.ContainsAny(m.pattern, "^$*+?.([%-") {
		if offset := strings.Index(m.subject[m.start():], m.pattern); offset >= 0 {
			return push(L, lua.LNumber(m.start()+offset+1), lua.LNumber(m.start()+offset+len(m.pattern)))
		}
	} else if spans := m.find(m.start()); spans != nil {
		return push(L, lua.LNumber(spans[0].start+1), lua.LNumber(spans[0].end)) + push(L, m.captures(spans)[:len(spans)-1]...)
	}
	return push(L, lua.LNil)
}

func match(L *lua.LState) int {
	m := newMatcher(L)
	if spans := m.find(m.start()); spans != nil {
		return push(L, m.captures(spans)...)
	}
	return push(L, lua.LNil)
}

func gmatch(L *lua.LState) int {
	m, from := newMatcher(L), 0
	if strings.HasPrefix(m.pattern, "^") { // no anchor here, but a plain character
		m.pattern = "%" + m.pattern
	}
	return push(L, L.NewFunction(func(L *lua.LState) int {
		m.L = L
		if spans := m.find(from); spans != nil {
			from = spans[0].next()
			return push(L, m.captures(spans)...)
		}
		return 0
	}))
}

func gsub(L *lua.LState) int {
	m, limit := newMatcher(L), optionalInteger(L, 4, math.MaxInt)
	L.CheckTypes(3, lua.LTString, lua.LTNumber, lua.LTTable, lua.LTFunction)
	if strings.HasPrefix(m.pattern, "^") {
		limit = min(limit, 1)
	}
	var out strings.Builder
	count, copied := 0, 0
	for from := 0; count < limit; count++ {
		spans := m.find(from)
		if spans == nil {
			break
		}
		out.WriteString(m.subject[copied:spans[0].start])
		out.WriteString(m.replacement(m.subject[spans[0].start:spans[0].end], m.captures(spans)))
		checkLength(L, float64(out.Len()))
		copied, from = spans[0].end, spans[0].next()
	}
	return push(L, lua.LString(out.String()+m.subject[copied:]), lua.LNumber(count))
}

// replacement returns what the third argument of gsub makes of one match.
func (m *matcher) replacement(whole string, captures []lua.LValue) string {
	var value lua.LValue
	switch replacer := m.L.Get(3).(type) {
	case *lua.LTable:
		value = m.L.GetTable(replacer, captures[0])
	case *lua.LFunction:
		value = callOne(m.L, replacer, captures...)
	default:
		return expand(text(m.L, 3), func(rest string) (string, string) {
			if !inEscape('d', rest[0]) {
				return rest[:1], rest[1:]
			} else if rest[0] == '0' {
				return whole, rest[1:]
			}
			m.require(int(rest[0]-'0') <= len(captures), "invalid capture index")
			return captures[rest[0]-'1'].String(), rest[1:]
		})
	}
	if replacement, ok := toText(value); ok {
		return replacement
	}
	m.require(lua.LVIsFalse(value), "invalid replacement value (a "+value.Type().String()+")")
	return whole
}
