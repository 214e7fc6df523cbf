package vm

import (
	"slices"
	"sort"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// gopher-lua fills a table's array up to any whole key below this, so with its
// own limit t[20240131] = 1 takes a gigabyte. Longer lists go on in the hash
// part, where its Len and RawGetInt do not look, but Length and Item do.
func init() { lua.MaxArrayIndex = 1 << 22 }

// Item returns t[i], in a list of any length.
func Item(t *lua.LTable, i int) lua.LValue {
	if i < 1 || i >= lua.MaxArrayIndex {
		return t.RawGetH(lua.LNumber(i))
	}
	return t.RawGetInt(i)
}

// Length returns #t, for a list of any length.
func Length(t *lua.LTable) int {
	n := t.Len()
	t.Remove(n + 1) // drops an emptied slot, which Len would scan again each time
	if n < lua.MaxArrayIndex-1 {
		return n
	}
	beyond := 1
	for Item(t, n+beyond) != lua.LNil {
		beyond *= 2
	}
	return n + sort.Search(beyond, func(i int) bool { return Item(t, n+i+1) == lua.LNil })
}

func (s *State) openTable() {
	s.library("table", functions{
		"concat": tableConcat, "insert": tableInsert, "remove": tableRemove, "sort": tableSort, "maxn": tableMaxN,
		"foreach": visitor(false), "foreachi": visitor(true),
		"getn": func(L *lua.LState) int { return push(L, lua.LNumber(Length(L.CheckTable(1)))) },
	})
	nextPair, nextItem := s.NewFunction(next), s.NewFunction(func(L *lua.LState) int {
		i := L.CheckInt(2) + 1
		if value := Item(L.CheckTable(1), i); value != lua.LNil {
			return push(L, lua.LNumber(i), value)
		}
		return 0
	})
	s.library("_G", functions{
		"unpack": unpack,
		"pairs":  func(L *lua.LState) int { return push(L, nextPair, L.CheckTable(1), lua.LNil) },
		"ipairs": func(L *lua.LState) int { return push(L, nextItem, L.CheckTable(1), lua.LNumber(0)) },
	}).RawSetString("next", nextPair)
}

func unpack(L *lua.LState) int {
	t := L.CheckTable(1)
	first, last := optionalInteger(L, 2, 1), optionalInteger(L, 3, Length(t))
	if last-first >= L.Options.RegistryMaxSize/2 {
		L.RaiseError("too many results to unpack")
	}
	for i := first; i <= last; i++ {
		L.Push(Item(t, i))
	}
	return max(0, last-first+1)
}

func tableConcat(L *lua.LState) int {
	t, separator := L.CheckTable(1), optionalText(L, 2, "")
	first, last := optionalInteger(L, 3, 1), optionalInteger(L, 4, Length(t))
	var joined strings.Builder
	for i := first; i <= last; i++ {
		part, ok := toText(Item(t, i))
		if !ok {
			L.RaiseError("invalid value (%s) at index %d in table for 'concat'", Item(t, i).Type(), i)
		}
		if i > first {
			joined.WriteString(separator)
		}
		checkLength(L, float64(joined.Len()+len(part)))
		joined.WriteString(part)
	}
	return push(L, lua.LString(joined.String()))
}

func tableInsert(L *lua.LState) int {
	t := L.CheckTable(1)
	at := Length(t) + 1
	switch L.GetTop() {
	case 2:
	case 3:
		end := at
		if at = integer(L, 2); at < 1 {
			L.ArgError(2, "position out of bounds")
		}
		for ; end > at; end-- {
			t.RawSetInt(end, Item(t, end-1))
		}
	default:
		L.RaiseError("wrong number of arguments to 'insert'")
	}
	t.RawSetInt(at, L.Get(-1))
	return 0
}

func tableRemove(L *lua.LState) int {
	t := L.CheckTable(1)
	n := Length(t)
	at := optionalInteger(L, 2, n)
	if at < 1 || at > n {
		return 0
	}
	if n < lua.MaxArrayIndex {
		return push(L, t.Remove(at))
	}
	removed := Item(t, at)
	for ; at <= n; at++ {
		t.RawSetInt(at, Item(t, at+1))
	}
	return push(L, removed)
}

func tableSort(L *lua.LState) int {
	t, less := L.CheckTable(1), L.LessThan
	if own := L.OptFunction(2, nil); own != nil {
		less = func(a, b lua.LValue) bool { return lua.LVAsBool(callOne(L, own, a, b)) }
	}
	items := make([]lua.LValue, Length(t))
	for i := range items {
		items[i] = Item(t, i+1)
	}
	// The sort asks only whether the answer is negative.
	slices.SortFunc(items, func(a, b lua.LValue) int {
		if less(a, b) {
			return -1
		}
		return 1
	})
	for i, value := range items {
		t.RawSetInt(i+1, value)
	}
	return 0
}

func tableMaxN(L *lua.LState) int {
	var largest lua.LNumber
	L.CheckTable(1).ForEach(func(key, _ lua.LValue) {
		if n, ok := key.(lua.LNumber); ok {
			largest = max(largest, n)
		}
	})
	return push(L, largest)
}

// visitor makes the old table.foreach, or table.foreachi.
func visitor(listOnly bool) lua.LGFunction {
	return func(L *lua.LState) int {
		t, visit := L.CheckTable(1), L.CheckFunction(2)
		for key, value := t.Next(lua.LNil); key != lua.LNil; key, value = t.Next(key) {
			if i, _ := key.(lua.LNumber); listOnly && (i < 1 || Item(t, int(i)) != value) {
				continue
			}
			if result := callOne(L, visit, key, value); result != lua.LNil {
				return push(L, result)
			}
		}
		return 0
	}
}
