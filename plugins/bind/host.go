package bind

import (
	"context"
	"io"
	"io/fs"
	"reflect"
	"slices"
	"sync"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins"
	"github.com/lrrlab/lrrlab/plugins/vm"
	"github.com/lrrlab/lrrlab/scripts"
)

// Host is all that a script sees of the world. Copies of a Host share its
// journal and its cache.
type Host struct {
	Registry *plugins.Registry
	Access   vm.Access
	Seed     uint64
	Shard    Shard
	// Stdout and Stderr may be written by several goroutines at once.
	Stdout, Stderr io.Writer
	// Cache, if set, keeps loaded input from one run to the next.
	Cache *Cache

	// following tells that inputs come one by one, and get no files.
	following bool
	journal   *journal
	subjects  func() []subject
}

// NewHost returns a host that prints nothing and lets scripts write nowhere.
func NewHost(registry *plugins.Registry) *Host {
	return &Host{
		Registry: registry,
		Stdout:   io.Discard,
		Stderr:   io.Discard,
		journal:  newJournal(),
		subjects: sync.OnceValue(subjects),
	}
}

// An interpreter is one Lua state with the module in it. It serves one goroutine.
type interpreter struct {
	*vm.State
	host *Host
	// folders hold the script and the modules that it may require.
	folders []fs.FS
	// directory is that of the script or its plugin.
	directory string
	// depth counts the recipes that called this one.
	depth int
	// running is the recipe, as it was called.
	running invocation
	// declared tells that the script has called lab.recipe.
	declared bool
	workers  *workers
	lab      *lua.LTable
	classes  map[reflect.Type]*members
	bindings map[*lua.LFunction]*binding
	// builtIns and strictTables let a copier rebuild what Go made.
	builtIns     map[string]lua.LValue
	strictTables map[*lua.LTable]knownKeys
}

type invocation struct {
	// name is the recipe's, or the path of its script.
	name  string
	specs param.Specs
	given param.Values
}

// newInterpreter returns an interpreter that the caller must close.
func (h *Host) newInterpreter(ctx context.Context, folders ...fs.FS) *interpreter {
	s := &interpreter{
		host:         h,
		folders:      folders,
		workers:      &workers{host: h},
		bindings:     map[*lua.LFunction]*binding{},
		builtIns:     map[string]lua.LValue{},
		strictTables: map[*lua.LTable]knownKeys{},
	}
	var modules []fs.FS
	for _, folder := range slices.Concat(folders, []fs.FS{scripts.FS}) {
		modules = append(modules, watchedFolder{folder, h.journal})
	}
	s.State = vm.New(s.workers.within(ctx), vm.Options{
		Stdout:  h.Stdout,
		Stderr:  h.Stderr,
		Access:  h.Access,
		Modules: modules,
		Seed:    h.Seed,
	})
	s.buildModule()
	s.SetGlobal("lab", s.lab)
	s.SetGlobal("help", s.lab.RawGetString("help"))
	s.PreloadModule("lrrlab", func(L *lua.LState) int {
		L.Push(s.lab)
		return 1
	})
	seen := map[lua.LValue]bool{}
	s.noteBuiltIns("lab", s.lab, seen)
	s.noteBuiltIns("_G", s.G.Global, seen)
	return s
}

// inspect lets Go read a value that a script returned, with the checks of a
// call. The first of them to fail is the error, which blames who and name.
func (s *interpreter) inspect(who, name string, returned lua.LValue, read func(value)) error {
	b := &binding{name: who, args: []slot{{name: name}}, run: func(c *call) (lua.LValue, error) {
		read(c.arg(1))
		return nil, nil
	}}
	_, err := s.Call(s.NewFunction(func(L *lua.LState) int { return s.invoke(L, b, 0) }), returned)
	return err
}

// first returns the first of the results of a Lua call, or nil.
func first(results []lua.LValue, err error) (lua.LValue, error) {
	if len(results) == 0 {
		return lua.LNil, err
	}
	return results[0], err
}
