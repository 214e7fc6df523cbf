package vm

import (
	"errors"
	"fmt"
	"iter"

	lua "github.com/yuin/gopher-lua"
)

// coroutine runs on a Go coroutine. Those of gopher-lua hide Go panics and
// mishandle errors and the number of values passed.
type coroutine struct {
	thread *lua.LState
	status string
	next   func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool
	passed []lua.LValue // the values of the latest resume or yield
	failed *failure
	depth  int // of its own protected calls, while it is suspended
}

type coroutines struct {
	live    map[*lua.LState]*coroutine
	running *coroutine
}

// maxCoroutines bounds the unfinished coroutines, each of which holds its
// stacks until the state closes.
const maxCoroutines = 50000

func (s *State) openCoroutine() {
	s.threads.live = map[*lua.LState]*coroutine{}
	s.library("coroutine", functions{
		"create": func(L *lua.LState) int { return push(L, s.create(L)) },
		"yield":  s.yield,
		"resume": func(L *lua.LState) int {
			results, failed := s.resume(L.CheckThread(1), arguments(L, 2))
			return report(L, results, failed)
		},
		"wrap": func(L *lua.LState) int {
			thread := s.create(L)
			return push(L, L.NewFunction(func(L *lua.LState) int {
				results, failed := s.resume(thread, arguments(L, 1))
				if failed != nil {
					raised := failed.caught()
					if message, ok := toText(raised); ok {
						raised = lua.LString(position(L, 1) + message)
					}
					throw(raised)
				}
				return push(L, results...)
			}))
		},
		"status": func(L *lua.LState) int { return push(L, lua.LString(s.status(L.CheckThread(1)))) },
		"running": func(L *lua.LState) int {
			if s.threads.running == nil {
				return push(L, lua.LNil)
			}
			return push(L, s.threads.running.thread)
		},
	})
}

func (s *State) create(L *lua.LState) *lua.LState {
	body := L.CheckFunction(1)
	if len(s.threads.live) >= maxCoroutines {
		L.RaiseError("more than %d coroutines are unfinished; let them run to their end", maxCoroutines)
	}
	c := &coroutine{thread: s.thread(), status: "suspended"}
	c.next, c.stop = iter.Pull(func(yield func(struct{}) bool) {
		c.yield = yield
		c.passed, c.failed = s.protectOn(c.thread, body, c.passed)
	})
	s.threads.live[c.thread] = c
	return c.thread
}

func (s *State) status(thread *lua.LState) string {
	if c := s.threads.live[thread]; c != nil {
		return c.status
	}
	return "dead"
}

func (s *State) resume(thread *lua.LState, args []lua.LValue) ([]lua.LValue, *failure) {
	if status := s.status(thread); status != "suspended" {
		return nil, &failure{value: lua.LString(fmt.Sprintf("cannot resume %s coroutine", status))}
	}
	c, caller, depth := s.threads.live[thread], s.threads.running, s.depth
	if caller != nil {
		caller.status = "normal"
	}
	thread.SetContext(s.Context())
	s.threads.running, s.depth = c, depth+c.depth
	c.status, c.passed = "running", args

	_, unfinished := c.next()

	c.status, c.depth = "suspended", s.depth-depth
	s.threads.running, s.depth = caller, depth
	if caller != nil {
		caller.status = "running"
	}
	if !unfinished {
		delete(s.threads.live, thread)
	}
	return c.passed, c.failed
}

func (s *State) yield(L *lua.LState) int {
	c := s.threads.running
	if c == nil {
		L.RaiseError("attempt to yield from outside a coroutine")
		return 0
	}
	c.passed = arguments(L, 1)
	if !c.yield(struct{}{}) {
		panic(fatal{errors.New("the state is closed")})
	}
	return push(L, c.passed...)
}
