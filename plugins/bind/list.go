package bind

import (
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/param"
)

// listOf makes a Lua list; a nil slice stays nil.
func listOf[T any](s *interpreter, items []T, convert func(T) lua.LValue) lua.LValue {
	if items == nil {
		return lua.LNil
	}
	list := s.CreateTable(len(items), 0)
	for i, item := range items {
		list.RawSetInt(i+1, convert(item))
	}
	return list
}

func (s *interpreter) numberList(items []float64) lua.LValue {
	return listOf(s, items, func(v float64) lua.LValue { return lua.LNumber(v) })
}

func (s *interpreter) integerList(items []int) lua.LValue {
	return listOf(s, items, func(v int) lua.LValue { return lua.LNumber(v) })
}

// placeList turns indices into numbers from 1.
func (s *interpreter) placeList(indices []int) lua.LValue {
	return listOf(s, append([]int{}, indices...), func(i int) lua.LValue { return lua.LNumber(i + 1) })
}

func (s *interpreter) booleanList(items []bool) lua.LValue {
	return listOf(s, items, func(v bool) lua.LValue { return lua.LBool(v) })
}

func (s *interpreter) textList(items []string) lua.LValue {
	return listOf(s, items, func(v string) lua.LValue { return lua.LString(v) })
}

// fields are the named members of a Lua table.
type fields map[string]lua.LValue

// record makes a table whose pairs() come in a fixed order.
func (s *interpreter) record(members fields) *lua.LTable {
	table := s.CreateTable(0, len(members))
	for _, key := range slices.Sorted(maps.Keys(members)) {
		table.RawSetString(key, members[key])
	}
	return table
}

// paramTable gives a script its resolved parameters, each in its own type.
// Reading one that was not declared is an error.
func (s *interpreter) paramTable(specs param.Specs, values param.Values) *lua.LTable {
	members := fields{}
	for _, spec := range specs {
		switch key := luaName(spec.Name); {
		case !values.Has(spec.Name):
		case spec.Type == param.Boolean:
			members[key] = lua.LBool(values.Bool(spec.Name))
		case spec.Type == param.List:
			members[key] = s.textList(values.List(spec.Name))
		case spec.Type == param.String:
			members[key] = lua.LString(values[spec.Name])
		default:
			members[key] = lua.LNumber(values.Float(spec.Name))
		}
	}
	names := luaNames(specs)
	return s.strict(s.record(members), "parameter", func() []string { return names })
}
