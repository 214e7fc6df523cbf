package vm

import (
	"io"
	"runtime"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func (s *State) openBase() {
	rawset, setmetatable := s.stock("_G", "rawset"), s.stock("_G", "setmetatable")
	globals := s.library("_G", functions{
		"print": s.print, "tonumber": tonumber, "collectgarbage": collectGarbage,
		"error": raiseValue, "assert": assert, "pcall": s.pcall, "xpcall": s.xpcall,
		"tostring":     func(L *lua.LState) int { return push(L, lua.LString(tostring(L, L.CheckAny(1)))) },
		"rawset":       func(L *lua.LState) int { return rawset(L) + push(L, L.Get(1)) },
		"setmetatable": func(L *lua.LState) int { L.CheckTable(1); return setmetatable(L) },
	})
	globals.RawSetString("_printregs", lua.LNil)
	globals.RawSetString("_GOPHER_LUA_VERSION", lua.LNil)
}

func (s *State) print(L *lua.LState) int {
	words := make([]string, L.GetTop())
	for i := range words {
		words[i] = tostring(L, L.Get(i+1))
	}
	_, err := io.WriteString(s.options.Stdout, strings.Join(words, "\t")+"\n")
	return must(L, 0, err)
}

func tonumber(L *lua.LState) int {
	value, ok := toNumber(L.CheckAny(1))
	if base := optionalInteger(L, 2, 10); base < 2 || base > 36 {
		L.ArgError(2, "base out of range")
	} else if base != 10 {
		digits := strings.ToLower(strings.Trim(text(L, 1), spaces))
		if base == 16 {
			digits = strings.TrimPrefix(digits, "0x")
		}
		whole, err := strconv.ParseInt(digits, base, 64)
		value, ok = float64(whole), err == nil
	}
	return push(L, nilUnless(ok, lua.LNumber(value)))
}

func collectGarbage(L *lua.LState) int {
	var stats runtime.MemStats
	switch optionalText(L, 1, "collect") {
	case "count":
		runtime.ReadMemStats(&stats)
	case "collect":
		runtime.GC()
	}
	return push(L, lua.LNumber(stats.HeapAlloc)/1024)
}
