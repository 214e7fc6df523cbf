package vm

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func (s *State) openString() {
	library := s.library("string", functions{
		"format": format, "find": find, "match": match, "gmatch": gmatch, "gfind": gmatch, "gsub": gsub,
		"lower": changeCase('u'), "upper": changeCase('l'),
		"len": func(L *lua.LState) int { return push(L, lua.LNumber(len(text(L, 1)))) },
		"sub": func(L *lua.LState) int { return push(L, lua.LString(substring(L, integer(L, 2), -1))) },
		"byte": func(L *lua.LState) int {
			first := optionalInteger(L, 2, 1)
			part := substring(L, first, first)
			for _, b := range []byte(part) {
				L.Push(lua.LNumber(b))
			}
			return len(part)
		},
		"char": func(L *lua.LState) int {
			bytes := make([]byte, L.GetTop())
			for i := range bytes {
				if bytes[i] = byte(integer(L, i+1)); int(bytes[i]) != integer(L, i+1) {
					L.ArgError(i+1, "invalid value")
				}
			}
			return push(L, lua.LString(bytes))
		},
		"rep": func(L *lua.LState) int {
			part, count := text(L, 1), max(0, integer(L, 2))
			checkLength(L, float64(len(part))*float64(count))
			return push(L, lua.LString(strings.Repeat(part, count)))
		},
	})
	library.RawSetString("__index", lua.LNil)
	meta := s.SetFuncs(s.CreateTable(0, 8), stringArithmetic)
	meta.RawSetString("__index", library)
	s.SetMetatable(lua.LString(""), meta)
}

// checkLength bounds a string that one call makes, so that a mistake in a
// script is an error and does not exhaust the memory.
func checkLength(L *lua.LState, length float64) {
	if length > maxString {
		L.RaiseError("this string would be longer than 1 GiB; write it to a file in pieces")
	}
}

const maxString = 1 << 30

// fromStart turns a position that may count from the end into one that does not.
func fromStart(position, length int) int {
	if position < 0 {
		return length + position + 1
	}
	return position
}

// substring cuts the first argument from first to the third argument, or else to last.
func substring(L *lua.LState, first, last int) string {
	s := text(L, 1)
	last = max(0, min(fromStart(optionalInteger(L, 3, last), len(s)), len(s)))
	return s[max(0, min(fromStart(first, len(s))-1, last)):last]
}

// changeCase changes the ASCII letters of a class, and leaves other bytes as they are.
func changeCase(class byte) lua.LGFunction {
	return func(L *lua.LState) int {
		bytes := []byte(text(L, 1))
		for i, b := range bytes {
			if inEscape(class, b) {
				bytes[i] ^= lowerCaseBit
			}
		}
		return push(L, lua.LString(bytes))
	}
}
