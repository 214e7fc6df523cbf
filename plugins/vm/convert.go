package vm

import (
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/plugins/vm/internal/codegen"
)

const spaces = " \t\n\v\f\r"

// formatNumber writes a number as Lua does: 14 significant digits, "inf" or "nan".
func formatNumber(number float64) string {
	return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(number, 'g', 14, 64), "+"))
}

// toNumber converts a number, or a string that spells one.
func toNumber(value lua.LValue) (float64, bool) {
	if text, ok := value.(lua.LString); ok {
		return codegen.ParseNumber(strings.Trim(string(text), spaces))
	}
	number, ok := value.(lua.LNumber)
	return float64(number), ok
}

// toText converts a string or a number.
func toText(value lua.LValue) (string, bool) {
	if number, ok := value.(lua.LNumber); ok {
		return formatNumber(float64(number)), true
	}
	return value.String(), value.Type() == lua.LTString
}

func tostring(L *lua.LState, value lua.LValue) string {
	if own := L.GetMetaField(value, "__tostring"); own != lua.LNil {
		value = callOne(L, own, value)
	}
	text, _ := toText(value)
	return text
}

// number returns argument n as a number, or raises an error.
func number(L *lua.LState, n int) float64 {
	value, ok := toNumber(L.Get(n))
	if !ok {
		L.TypeError(n, lua.LTNumber)
	}
	return value
}

// integer drops any fraction, as the standard functions of Lua 5.1 do.
func integer(L *lua.LState, n int) int {
	const exact = 1 << 53
	value := number(L, n)
	if math.IsNaN(value) {
		L.ArgError(n, "number expected, got nan")
	}
	return int(max(-exact, min(value, exact)))
}

func text(L *lua.LState, n int) string {
	value, ok := toText(L.Get(n))
	if !ok {
		L.TypeError(n, lua.LTString)
	}
	return value
}

func optionalInteger(L *lua.LState, n, otherwise int) int {
	if L.Get(n) == lua.LNil {
		return otherwise
	}
	return integer(L, n)
}

func optionalText(L *lua.LState, n int, otherwise string) string {
	if L.Get(n) == lua.LNil {
		return otherwise
	}
	return text(L, n)
}
