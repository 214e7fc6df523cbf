package bind

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins/vm"
)

// A value is something that a script passed, with the name to blame it by.
// Its conversions raise a Lua error when the type is wrong.
type value struct {
	lua.LValue
	call *call
	name string
	// position is the index in a list, or 0. It is formatted only on failure.
	position int
}

func (v value) given() bool { return v.LValue != lua.LNil }

func (v value) label() string {
	if v.position > 0 {
		return fmt.Sprintf("%s[%d]", v.name, v.position)
	}
	return v.name
}

// reject raises the error that the value must be something else.
func (v value) reject(want string) {
	got := v.Type().String()
	switch held := v.LValue.(type) {
	case lua.LNumber:
		got = held.String()
	case lua.LString:
		got = fmt.Sprintf("%.40q", string(held))
	case *lua.LUserData:
		if name := v.call.L.GetMetaField(held, "__name"); name != lua.LNil {
			got = name.String()
		}
	}
	v.call.check(fmt.Errorf("%s: %s must be %s, not %s", v.call.binding.name, v.label(), want, got))
}

func as[T lua.LValue](v value, want string) T {
	held, ok := v.LValue.(T)
	if !ok {
		v.reject(want)
	}
	return held
}

func (v value) number() float64          { return float64(as[lua.LNumber](v, "a number")) }
func (v value) boolean() bool            { return bool(as[lua.LBool](v, "true or false")) }
func (v value) table() *lua.LTable       { return as[*lua.LTable](v, "a table") }
func (v value) function() *lua.LFunction { return as[*lua.LFunction](v, "a function") }
func (v value) matrix() *mat.Dense       { return object[*mat.Dense](v) }

func (v value) integer() int {
	number := v.number()
	if number != math.Trunc(number) || math.Abs(number) > 1<<53 {
		v.reject("a whole number")
	}
	return int(number)
}

// text takes a number too, as Lua's own functions do.
func (v value) text() string {
	if v.Type() == lua.LTNumber {
		return v.scalar()
	}
	return string(as[lua.LString](v, "a string"))
}

// scalar returns a number, boolean or string as a user would type it.
func (v value) scalar() string {
	switch held := v.LValue.(type) {
	case lua.LNumber:
		if held == lua.LNumber(int64(held)) {
			return strconv.FormatInt(int64(held), 10)
		}
		return strconv.FormatFloat(float64(held), 'g', -1, 64)
	case lua.LBool:
		return held.String()
	}
	return string(as[lua.LString](v, "a number, string or boolean"))
}

// holding returns the Go value of an object, if it is a T.
func holding[T any](v value) (held T, ok bool) {
	if data, isObject := v.LValue.(*lua.LUserData); isObject {
		held, ok = data.Value.(T)
	}
	return held, ok
}

// object returns the Go value of an object of the class that holds T.
func object[T any](v value) T {
	held, ok := holding[T](v)
	if !ok {
		class, article := v.call.classes[reflect.TypeFor[T]()].metatable.RawGetString("__name").String(), "a "
		if strings.ContainsAny(class[:1], "AEIOU") {
			article = "an "
		}
		v.reject(article + class)
	}
	return held
}

// each converts the items of a list.
func each[T any](v value, convert func(value) T) []T {
	table, name := as[*lua.LTable](v, "a list"), v.label()
	items := make([]T, vm.Length(table))
	for i := range items {
		items[i] = convert(value{LValue: vm.Item(table, i+1), call: v.call, name: name, position: i + 1})
	}
	return items
}

// numbers takes a list, or a matrix with one row or one column.
func (v value) numbers() []float64 {
	m, isMatrix := holding[*mat.Dense](v)
	if !isMatrix {
		return each(v, value.number)
	}
	rows, cols := m.Dims()
	if rows == 1 {
		return mat.Row(nil, 0, m)
	}
	if cols != 1 {
		v.reject("a list, or a matrix with one row or column")
	}
	return mat.Col(nil, 0, m)
}

func (v value) integers() []int  { return each(v, value.integer) }
func (v value) booleans() []bool { return each(v, value.boolean) }
func (v value) texts() []string  { return each(v, value.text) }

// field returns a member of a table.
func (v value) field(key string) value {
	return value{LValue: v.table().RawGetString(key), call: v.call, name: v.label() + "." + key}
}

// keys returns the sorted names in a table. If any are allowed, the rest are
// errors that suggest the right name.
func (v value) keys(allowed ...string) []string {
	keys := stringKeys(v.table())
	for _, key := range keys {
		if len(allowed) > 0 && !slices.Contains(allowed, luaName(key)) {
			v.call.check(fmt.Errorf("%s: %w", v.call.binding.name, param.Unknown("option", key, allowed)))
		}
	}
	if len(allowed) > 0 && v.table().Len() > 0 {
		v.reject("a table of name = value pairs")
	}
	return keys
}

// values reads an optional table of options whose specs are not known yet.
func (v value) values() param.Values {
	values := param.Values{}
	if v.given() {
		for _, key := range v.keys() {
			if field := v.field(key); key == luaName(MoreInputs) {
				values[key] = param.ListText(append([]string{}, field.texts()...))
			} else {
				values[key] = field.scalar()
			}
		}
	}
	return values
}

func stringKeys(table *lua.LTable) []string {
	var keys []string
	table.ForEach(func(key, _ lua.LValue) {
		if name, isName := key.(lua.LString); isName {
			keys = append(keys, string(name))
		}
	})
	slices.Sort(keys)
	return keys
}
