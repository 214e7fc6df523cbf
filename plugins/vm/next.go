package vm

import (
	"slices"
	"unsafe"

	lua "github.com/yuin/gopher-lua"
)

// tableFields is the layout of an LTable, which a test checks. gopher-lua never
// takes a deleted key out of keys, so its own Next visits every key ever set.
type tableFields struct {
	Metatable lua.LValue
	array     []lua.LValue
	dict      map[lua.LValue]lua.LValue
	strdict   map[string]lua.LValue
	keys      []lua.LValue
	k2i       map[lua.LValue]int // each key's index in keys
}

// A table's k2i holds two numbers of ours under these keys: where its keys
// start, and how many it had when it was last traversed.
var firstKey, keyCount = &lua.LUserData{}, &lua.LUserData{}

// fewDeleted is how many deleted keys may stay. While one does, setting it again
// keeps its place, on which backtracking inside a traversal relies.
const fewDeleted = 256

func next(L *lua.LState) int {
	t, key := L.CheckTable(1), L.Get(2)
	f := (*tableFields)(unsafe.Pointer(t))
	if key == lua.LNil && len(f.keys) > fewDeleted {
		f.dropDeleted(t)
	}
	from, listed := f.k2i[key]
	if from++; !listed {
		from = f.k2i[firstKey]
		// Only nil and list indexes lead into the list; any other key was dropped.
		if n, isNumber := key.(lua.LNumber); key == lua.LNil || isNumber && n == lua.LNumber(int(n)) && n > 0 {
			for i := int(n); i < len(f.array); i++ {
				if _, empty := f.array[i].(*lua.LNilType); !empty {
					return push(L, lua.LNumber(i+1), f.array[i])
				}
			}
		}
	}
	for _, key := range f.keys[from:] {
		if value := t.RawGetH(key); value != lua.LNil {
			return push(L, key, value)
		}
	}
	return push(L, lua.LNil)
}

// dropDeleted drops deleted keys where no traversal in progress can lose its
// place: at the start of keys, or anywhere once a key has been added, which in
// Lua ends all traversals.
func (f *tableFields) dropDeleted(t *lua.LTable) {
	deleted := func(key lua.LValue) bool { return t.RawGetH(key) == lua.LNil }
	if len(f.keys) > max(f.k2i[keyCount], fewDeleted+2*(len(f.dict)+len(f.strdict))) {
		f.keys, f.k2i = slices.DeleteFunc(f.keys, deleted), map[lua.LValue]int{}
		for i, key := range f.keys {
			f.k2i[key] = i
		}
	}
	f.k2i[keyCount] = len(f.keys)
	rest := f.keys[f.k2i[firstKey]:]
	if len(rest) > fewDeleted && !slices.ContainsFunc(rest[:fewDeleted], func(key lua.LValue) bool { return !deleted(key) }) {
		for ; len(rest) > 0 && deleted(rest[0]); rest = rest[1:] {
			delete(f.k2i, rest[0])
			rest[0] = lua.LNil
		}
		f.k2i[firstKey] = len(f.keys) - len(rest)
	}
}
