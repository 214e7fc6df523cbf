// Package vm is a correct, limited Lua 5.1, built on gopher-lua.
//
// Every chunk is compiled by this package's code generator, and the standard
// functions that differ from Lua 5.1 are replaced. Every file is opened through
// an [Access], which by default lets a script read anywhere but write only in
// its output folder. That guards against accidents, not against hostile code.
//
// A [State] serves one goroutine at a time; a [Chunk] can be shared.
package vm

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"syscall"

	lua "github.com/yuin/gopher-lua"
)

// Options says what a state may see of its host.
type Options struct {
	// Stdout and Stderr receive print and io.write; nil discards.
	Stdout, Stderr io.Writer
	Access         Access
	// Modules are where require looks, in this order. It looks nowhere else
	// unless the script sets package.path.
	Modules []fs.FS
	// Seed starts math.random.
	Seed uint64
}

// State is one Lua interpreter. Run Lua only through [State.Run] and
// [State.Call]: the loaders and protected calls of LState are faulty.
type State struct {
	*lua.LState
	options Options
	idle    []*lua.LState // threads kept for the next protected call
	depth   int           // of nested protected calls and coroutines
	raised  *Error        // the latest Go error raised into Lua
	exited  bool
	random  *rand.Rand
	files   files
	threads coroutines
}

const stateKey = "lrrlab.vm"

// New returns a state whose code stops when ctx is done. SetContext changes
// the context between calls.
func New(ctx context.Context, options Options) *State {
	options.Stdout = cmp.Or(options.Stdout, io.Discard)
	options.Stderr = cmp.Or(options.Stderr, io.Discard)
	s := &State{options: options, LState: lua.NewState(lua.Options{
		SkipOpenLibs:        true,
		CallStackSize:       20000,
		MinimizeStackMemory: true,
		RegistrySize:        1 << 9,
		RegistryGrowStep:    1 << 15,
		RegistryMaxSize:     1 << 21,
	})}
	for _, open := range []lua.LGFunction{lua.OpenPackage, lua.OpenBase, lua.OpenString, lua.OpenMath, lua.OpenOs, lua.OpenDebug} {
		s.Push(s.NewFunction(open))
		s.LState.Call(0, 0)
	}
	s.G.Registry.RawSetString(stateKey, &lua.LUserData{Value: s, Metatable: lua.LNil})
	s.openBase()
	s.openDebug()
	s.openLoaders()
	s.openCoroutine()
	s.openString()
	s.openTable()
	s.openMath()
	s.openIO()
	s.openOS()
	s.SetContext(ctx)
	return s
}

// stateOf returns the state that a running function belongs to.
func stateOf(L *lua.LState) *State {
	return L.G.Registry.RawGetString(stateKey).(*lua.LUserData).Value.(*State)
}

// Run runs a chunk with args as its "..." and returns what it returns.
func (s *State) Run(chunk *Chunk, args ...lua.LValue) ([]lua.LValue, error) {
	return s.Call(s.NewFunctionFromProto(chunk.proto), args...)
}

// Close ends unfinished coroutines and closes the files that scripts left
// open. An error means that such a file is incomplete.
func (s *State) Close() error {
	for _, unfinished := range s.threads.live {
		unfinished.stop()
	}
	var errs []error
	for open := range s.files.open {
		errs = append(errs, s.files.close(open))
	}
	for _, name := range s.files.temporary {
		_ = s.options.Access.remove(name) // the script may never have made it
	}
	return errors.Join(errs...)
}

type functions = map[string]lua.LGFunction

// library sets functions in a standard table such as "string", made if need be.
func (s *State) library(name string, members functions) *lua.LTable {
	return s.SetFuncs(s.RegisterModule(name, nil).(*lua.LTable), members)
}

// stock returns gopher-lua's own version of a function that is about to be replaced.
func (s *State) stock(library, name string) lua.LGFunction {
	return s.library(library, nil).RawGetString(name).(*lua.LFunction).GFunction
}

// push returns values from a Go function to Lua.
func push(L *lua.LState, values ...lua.LValue) int {
	for _, value := range values {
		L.Push(value)
	}
	return len(values)
}

// arguments returns the values on the stack from the given index on.
func arguments(L *lua.LState, from int) []lua.LValue {
	values := make([]lua.LValue, max(0, L.GetTop()-from+1))
	for i := range values {
		values[i] = L.Get(from + i)
	}
	return values
}

// callOne calls fn, unprotected, for its first result.
func callOne(L *lua.LState, fn lua.LValue, args ...lua.LValue) lua.LValue {
	L.Push(fn)
	L.Call(push(L, args...), 1)
	result := L.Get(-1)
	L.Pop(1)
	return result
}

// result returns a value to Lua or, as its library does, nil, a message and any errno.
func result(L *lua.LState, value lua.LValue, err error) int {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return push(L, lua.LNil, lua.LString(err.Error()), lua.LNumber(errno))
	} else if err != nil {
		return push(L, lua.LNil, lua.LString(err.Error()))
	}
	return push(L, value)
}

func nilUnless(ok bool, value lua.LValue) lua.LValue {
	if ok {
		return value
	}
	return lua.LNil
}

// check raises err, if there is one.
func check(L *lua.LState, err error) {
	if err != nil {
		Raise(L, err)
	}
}

func must[T any](L *lua.LState, value T, err error) T {
	check(L, err)
	return value
}
