package vm

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// Error is a failure of Lua code.
type Error struct {
	// Message reads "file:line: cause".
	Message string
	// Cause is the Go error behind the message, if there is one.
	Cause error
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.Cause }

// Bug is a Go panic beneath a script. No pcall catches it.
type Bug struct {
	Panic, Stack string
}

func (b *Bug) Error() string {
	return "a bug in lrrlab, not in your script; please report it: " + b.Panic
}

// Raise raises err in Lua as a message with the file and line of the call.
// If it ends the script, errors.Is and errors.As still find err.
func Raise(L *lua.LState, err error) {
	if bug, ok := errors.AsType[*Bug](err); ok {
		panic(fatal{bug})
	}
	raised := &Error{Message: err.Error(), Cause: err}
	if _, located := errors.AsType[*Error](err); !located {
		raised.Message = where(L) + raised.Message
	}
	stateOf(L).raised = raised
	throw(lua.LString(raised.Message))
}

func throw(value lua.LValue) {
	panic(&lua.ApiError{Type: lua.ApiErrorRun, Object: value})
}

// fatal is the panic that carries an error past every pcall.
type fatal struct{ error }

// errExit ends a call early without an error.
var errExit = errors.New("os.exit")

// Exited tells whether a call has ended with os.exit(0), which is no error.
func (s *State) Exited() bool { return s.exited }

// Call calls fn and returns its results. The error is an [*Error], a [*Bug]
// or that of the context. A Go function called from Lua may use it too.
func (s *State) Call(fn lua.LValue, args ...lua.LValue) ([]lua.LValue, error) {
	// A coroutine may not yield through the Go code that called this.
	defer func(running *coroutine) { s.threads.running = running }(s.threads.running)
	s.threads.running = nil

	results, failed := s.protect(fn, args)
	switch {
	case failed == nil:
		return results, nil
	case errors.Is(failed.fatal, errExit):
		s.exited = true
		return nil, nil
	case failed.fatal != nil:
		return nil, failed.fatal
	}
	message := s.message(failed)
	return nil, &Error{Message: message, Cause: s.Cause(message)}
}

// Cause returns the Go error behind a message, if that is of the last [Raise].
func (s *State) Cause(message string) error {
	if s.raised != nil && strings.Contains(message, s.raised.Message) {
		return s.raised.Cause
	}
	return nil
}

// failure is the error of a protected call.
type failure struct {
	value  lua.LValue  // what was raised
	thread *lua.LState // its stack is as the error left it
	fatal  error       // set if scripts may not catch it
}

// caught returns what a script sees of the failure, if it may see it.
func (f *failure) caught() lua.LValue {
	if f.fatal != nil {
		panic(fatal{f.fatal})
	}
	return f.value
}

// protect calls fn on a thread of its own, since an error detaches every
// closure on its thread from its variables. A failed thread is not reused.
func (s *State) protect(fn lua.LValue, args []lua.LValue) ([]lua.LValue, *failure) {
	thread := s.thread()
	results, failed := s.protectOn(thread, fn, args)
	if failed == nil {
		s.idle = append(s.idle, thread)
	}
	return results, failed
}

const (
	maxDepth      = 200
	stackOverflow = "stack overflow"
)

func (s *State) protectOn(thread *lua.LState, fn lua.LValue, args []lua.LValue) (results []lua.LValue, failed *failure) {
	s.depth++
	defer func() {
		s.depth--
		if cause := recover(); cause != nil {
			failed = s.toFailure(thread, cause)
		}
	}()
	if s.depth > maxDepth {
		throw(lua.LString(stackOverflow))
	}
	top := thread.GetTop()
	thread.Push(fn)
	thread.Call(push(thread, args...), lua.MultRet)
	results = arguments(thread, top+1)
	thread.Pop(len(results))
	return results, nil
}

func (s *State) toFailure(thread *lua.LState, cause any) *failure {
	failed := &failure{thread: thread, fatal: s.Context().Err()}
	switch cause := cause.(type) {
	case *lua.ApiError:
		failed.value = cause.Object
	case fatal:
		failed.fatal = cause.error
	default:
		if cause == "lua callstack overflow" {
			failed.value = lua.LString(where(thread) + stackOverflow)
			break
		}
		failed.fatal = &Bug{Panic: where(thread) + fmt.Sprint(cause), Stack: string(debug.Stack())}
	}
	return failed
}

func (s *State) thread() (thread *lua.LState) {
	if last := len(s.idle) - 1; last >= 0 {
		thread, s.idle = s.idle[last], s.idle[:last]
	} else {
		var release func()
		thread, release = s.NewThread()
		release()
		thread.Panic = func(L *lua.LState) { throw(reword(L, L.Get(-1))) }
	}
	thread.SetContext(s.Context())
	return thread
}

func raiseValue(L *lua.LState) int {
	value := L.Get(1)
	if message, ok := toText(value); ok && optionalInteger(L, 2, 1) > 0 {
		value = lua.LString(position(L, optionalInteger(L, 2, 1)) + message)
	}
	throw(value)
	return 0
}

func assert(L *lua.LState) int {
	if lua.LVIsFalse(L.CheckAny(1)) {
		throw(lua.LString(position(L, 1) + optionalText(L, 2, "assertion failed!")))
	}
	return L.GetTop()
}

// report returns the outcome of a protected call to Lua, as pcall does.
func report(L *lua.LState, results []lua.LValue, failed *failure) int {
	if failed != nil {
		return push(L, lua.LFalse, failed.caught())
	}
	return push(L, lua.LTrue) + push(L, results...)
}

func (s *State) pcall(L *lua.LState) int {
	results, failed := s.protect(L.CheckAny(1), arguments(L, 2))
	return report(L, results, failed)
}

func (s *State) xpcall(L *lua.LState) int {
	handler := L.CheckAny(2)
	results, failed := s.protect(L.Get(1), arguments(L, 3))
	if failed != nil {
		// The handler runs on top of the failed calls, to see them, if there is room.
		raised, thread := failed.caught(), failed.thread
		if strings.HasSuffix(raised.String(), stackOverflow) {
			thread = s.thread()
		}
		if results, failed = s.protectOn(thread, handler, []lua.LValue{raised}); failed == nil {
			failed = &failure{value: append(results, lua.LNil)[0]}
		}
	}
	return report(L, results, failed)
}
