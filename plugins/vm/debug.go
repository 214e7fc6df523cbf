package vm

import (
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func (s *State) openDebug() {
	getinfo := s.stock("debug", "getinfo")
	// gopher-lua lets a local's number reach below the stack.
	positiveLocal := func(access lua.LGFunction) lua.LGFunction {
		return func(L *lua.LState) int {
			if L.CheckInt(2) < 1 {
				return push(L, lua.LNil)
			}
			return access(L)
		}
	}
	s.library("debug", functions{
		"traceback": traceback,
		"getlocal":  positiveLocal(s.stock("debug", "getlocal")),
		"setlocal":  positiveLocal(s.stock("debug", "setlocal")),
		"getinfo": func(L *lua.LState) int {
			L.SetTop(1) // asks for every field
			count := getinfo(L)
			if info, found := L.Get(-1).(*lua.LTable); found {
				what, name, source := "C", "[C]", "=[C]"
				if proto := info.RawGetString("func").(*lua.LFunction).Proto; proto != nil {
					if what, name, source = "Lua", proto.SourceName, "@"+proto.SourceName; proto.LineDefined == 0 {
						what = "main"
					}
				}
				info.RawSetString("what", lua.LString(what))
				info.RawSetString("short_src", lua.LString(name))
				info.RawSetString("source", lua.LString(source))
			}
			return count
		},
	})
}

func traceback(L *lua.LState) int {
	thread, first, from := L, 1, 1
	if other, ok := L.Get(1).(*lua.LState); ok {
		thread, first, from = other, 2, 0
	}
	trace := "stack traceback:"
	if message, ok := toText(L.Get(first)); ok {
		trace = message + "\n" + trace
	} else if L.Get(first) != lua.LNil {
		return push(L, L.Get(first))
	}
	from = optionalInteger(L, first+1, from)
	for level := from; level < from+shownLevels; level++ {
		switch frame, _ := frameAt(thread, level); {
		case frame == nil:
		case frame.LineDefined == 0:
			trace += "\n\t" + position(thread, level) + "in main chunk"
		case frame.What == "Lua" && !strings.HasPrefix(frame.Name, "<"):
			trace += fmt.Sprintf("\n\t%sin function '%s'", position(thread, level), frame.Name)
		default:
			trace += fmt.Sprintf("\n\t%sin function <%s:%d>", position(thread, level), frame.Source, frame.LineDefined)
		}
	}
	return push(L, lua.LString(trace))
}
