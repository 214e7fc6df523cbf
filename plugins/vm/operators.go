package vm

import (
	"math"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/plugins/vm/internal/codegen"
)

// operators are those that gopher-lua's machine gets wrong.
var operators = codegen.Runtime{
	Concat: &lua.LFunction{IsG: true, GFunction: concat},
	Length: &lua.LFunction{IsG: true, GFunction: length},
	// The conversion keeps the product from being fused with the subtraction.
	Modulo: &lua.LFunction{IsG: true, GFunction: arithmetic("__mod", func(a, b float64) float64 { return a - float64(math.Floor(a/b)*b) })},
}

// stringArithmetic are metamethods of strings, without which gopher-lua reads "010" + 1 in octal.
var stringArithmetic = functions{
	"__add": arithmetic("__add", func(a, b float64) float64 { return a + b }),
	"__sub": arithmetic("__sub", func(a, b float64) float64 { return a - b }),
	"__mul": arithmetic("__mul", func(a, b float64) float64 { return a * b }),
	"__div": arithmetic("__div", func(a, b float64) float64 { return a / b }),
	"__unm": arithmetic("__unm", func(a, _ float64) float64 { return -a }),
	"__pow": arithmetic("__pow", math.Pow),
}

func arithmetic(event string, operate func(a, b float64) float64) lua.LGFunction {
	return func(L *lua.LState) int {
		a, firstOK := toNumber(L.Get(1))
		b, lastOK := toNumber(L.Get(-1))
		if firstOK && lastOK {
			return push(L, lua.LNumber(operate(a, b)))
		} else if firstOK {
			return push(L, overloaded(L, event, "perform arithmetic on", 2, L.Get(1), L.Get(2)))
		}
		return push(L, overloaded(L, event, "perform arithmetic on", 1, L.Get(1), L.Get(2)))
	}
}

// overloaded calls the metamethod of an operand other than a string. If there
// is none, the error names the argument at the index wrong.
func overloaded(L *lua.LState, event, verb string, wrong int, operands ...lua.LValue) lua.LValue {
	for _, operand := range operands {
		if own := L.GetMetaField(operand, event); own != lua.LNil && operand.Type() != lua.LTString {
			return callOne(L, own, operands...)
		}
	}
	var name string
	if _, named := operandsAt(L, 1); wrong <= len(named) {
		name = named[wrong-1].Name
	}
	throw(lua.LString(where(L) + attempt(verb, name, L.Get(wrong))))
	return nil
}

// concat is "..", for a whole chain of operands. It works from the right, and
// joins each run of strings and numbers at once.
func concat(L *lua.LState) int {
	for last := L.GetTop(); last > 1; last = L.GetTop() {
		parts, first, size := make([]string, last+1), last, 0
		for ; first > 0 && lua.LVCanConvToString(L.Get(first)); first-- {
			parts[first] = text(L, first)
			size += len(parts[first])
		}
		checkLength(L, float64(size))
		result := lua.LValue(lua.LString(strings.Join(parts, "")))
		if first >= last-1 {
			if !lua.LVCanConvToString(L.Get(last - 1)) {
				first = last - 1
			}
			result, first = overloaded(L, "__concat", "concatenate", first, L.Get(last-1), L.Get(last)), last-2
		}
		L.SetTop(first)
		L.Push(result)
	}
	return 1
}

// length is "#".
func length(L *lua.LState) int {
	switch value := L.Get(1).(type) {
	case *lua.LTable:
		return push(L, lua.LNumber(Length(value)))
	case lua.LString:
		return push(L, lua.LNumber(len(value)))
	}
	return push(L, overloaded(L, "__len", "get length of", 1, L.Get(1)))
}
