package vm

import (
	"fmt"
	"reflect"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/plugins/vm/internal/codegen"
)

// frameAt returns the call at a level of the stack and its function, if that is Lua.
func frameAt(L *lua.LState, level int) (*lua.Debug, *lua.FunctionProto) {
	if frame, ok := L.GetStack(level); ok {
		if fn, _ := L.GetInfo("Slnf", frame, nil); frame.CurrentLine > 0 {
			return frame, fn.(*lua.LFunction).Proto
		}
	}
	return nil, nil
}

// position returns "file:line: " for a level of the stack, or nothing if that is not Lua.
func position(L *lua.LState, level int) string {
	if frame, _ := frameAt(L, level); frame != nil {
		return fmt.Sprintf("%s:%d: ", frame.Source, frame.CurrentLine)
	}
	return ""
}

const shownLevels = 20

// where returns the position of the innermost Lua function.
func where(L *lua.LState) string {
	for level := range shownLevels {
		if at := position(L, level); at != "" {
			return at
		}
	}
	return ""
}

// message puts an uncaught error into words, whatever value it is.
func (s *State) message(failed *failure) string {
	message, ok := toText(failed.value)
	if ok {
		return message
	}
	message = fmt.Sprintf("the error is a %s value, not a message", failed.value.Type())
	if describe := s.GetMetaField(failed.value, "__tostring"); describe != lua.LNil {
		if results, _ := s.protect(describe, []lua.LValue{failed.value}); len(results) > 0 {
			message = results[0].String()
		}
	}
	return where(failed.thread) + message
}

// operations maps the start of gopher-lua's messages to Lua's verbs.
var operations = [][2]string{
	{"attempt to index a non-table object", "index"},
	{"attempt to call a non-function object", "call"},
	{"cannot perform ", "perform arithmetic on"},
	{"__unm undefined", "perform arithmetic on"},
}

// reword turns an error of gopher-lua's into Lua's, which names the variable
// that has the wrong type.
func reword(L *lua.LState, raised lua.LValue) lua.LValue {
	if _, ok := raised.(lua.LString); !ok {
		return raised
	}
	at := where(L)
	cause := strings.TrimLeft(strings.TrimPrefix(raised.String(), at), " ")
	for _, operation := range operations {
		if strings.HasPrefix(cause, operation[0]) {
			if message, found := wrongOperand(L, operation[1]); found {
				return lua.LString(at + message)
			}
		}
	}
	if number, rest, ok := strings.Cut(cause, " to "); ok && strings.HasPrefix(number, "bad argument #") {
		name, reason, _ := strings.Cut(rest, " (")
		if name == "main chunk" { // called by pcall, so it has none
			name = "?"
		}
		return lua.LString(fmt.Sprintf("%s%s to '%s' (%s", at, number, name, reason))
	}
	if cause == "registry overflow" {
		return lua.LString(at + stackOverflow)
	}
	if compared, ok := strings.CutPrefix(cause, "attempt to compare "); ok && strings.Contains(compared, "userdata") {
		return lua.LString(at + cause + ": compare a matrix with :gt or :lt, or take a number from it with :get")
	}
	if at == "" && strings.HasPrefix(raised.String(), " ") { // gopher-lua's blank for no position
		return lua.LString(raised.String()[1:])
	}
	return raised
}

func wrongOperand(L *lua.LState, verb string) (string, bool) {
	frame, operands := operandsAt(L, 0)
	for _, operand := range operands {
		if operand.Register < 0 {
			continue
		}
		_, value := L.GetLocal(frame, operand.Register+1)
		_, numeric := toNumber(value)
		switch {
		case verb == "index" && value.Type() == lua.LTTable: // the fault lies in its __index
		case numeric && len(operands) > 1:
		default:
			return attempt(verb, operand.Name, value), true
		}
	}
	return "", false
}

// operandsAt returns the inputs of the instruction that a level is running.
func operandsAt(L *lua.LState, level int) (*lua.Debug, []codegen.Operand) {
	frame, proto := frameAt(L, level)
	if frame == nil {
		return nil, nil
	}
	// gopher-lua does not export the program counter.
	next := reflect.ValueOf(frame).Elem().FieldByName("frame").Elem().FieldByName("Pc").Int()
	return frame, codegen.Operands(proto, int(next)-1)
}

func attempt(verb, name string, value lua.LValue) string {
	if name == "" {
		return fmt.Sprintf("attempt to %s a %s value", verb, value.Type())
	}
	return fmt.Sprintf("attempt to %s %s (a %s value)", verb, name, value.Type())
}
