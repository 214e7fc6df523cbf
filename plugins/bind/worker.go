package bind

import (
	"context"
	"errors"
	"fmt"
	"sync"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/param"
)

// A worker is a state in which one file of a plugin has been run.
type worker struct {
	*interpreter
	entries []*entry
}

// workers are those that serve one interpreter. They are kept in its context, so
// that a plugin, however it is reached, prints and writes as its caller does.
type workers struct {
	host *Host
	// depth counts the interpreters that wait for this one.
	depth int
	mu    sync.Mutex
	idle  map[*pluginFile][]*worker
}

type workersKey struct{}

// within returns ctx with these workers in it.
func (all *workers) within(ctx context.Context) context.Context {
	if outer, ok := ctx.Value(workersKey{}).(*workers); ok {
		all.depth = outer.depth + 1
	}
	return context.WithValue(ctx, workersKey{}, all)
}

func (all *workers) take(ctx context.Context, file *pluginFile) (*worker, error) {
	all.mu.Lock()
	idle := all.idle[file]
	if len(idle) == 0 {
		all.mu.Unlock()
		return file.instantiate(ctx, all.host)
	}
	defer all.mu.Unlock()
	w := idle[len(idle)-1]
	all.idle[file] = idle[:len(idle)-1]
	w.SetContext(w.workers.within(ctx))
	return w, nil
}

func (all *workers) give(file *pluginFile, w *worker) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.idle == nil {
		all.idle = map[*pluginFile][]*worker{}
	}
	all.idle[file] = append(all.idle[file], w)
}

// Close closes the interpreter's state, and those of the plugins that it called.
func (s *interpreter) Close() error {
	errs := []error{s.State.Close()}
	for _, idle := range s.workers.idle {
		for _, w := range idle {
			errs = append(errs, w.Close())
		}
	}
	s.workers.idle = nil
	return errors.Join(errs...)
}

// An entryPoint is the registry's reference to one function of a plugin.
type entryPoint struct {
	file  *pluginFile
	index int
	// title reads "method lsr".
	title string
	// function is the key under which the function was declared.
	function string
}

// An argument makes a value in the interpreter that will use it.
type argument func(*interpreter) lua.LValue

// invoke calls the function on a subject, its parameters and any more arguments,
// in a worker that nothing else is using, and passes the result to read.
func (at entryPoint) invoke(ctx context.Context, subject argument, p param.Values, read func(value), more ...argument) error {
	const deepest = 64
	all, ok := ctx.Value(workersKey{}).(*workers)
	if !ok {
		all = at.file.outside
	}
	if all.depth > deepest {
		return fmt.Errorf("plugins call one another more than %d deep: does %s call itself?", deepest, at.title)
	}
	w, err := all.take(ctx, at.file)
	if err != nil {
		return err
	}
	defer all.give(at.file, w)
	if at.index >= len(w.entries) || w.entries[at.index].functions[at.function] == nil {
		return fmt.Errorf("%s no longer declares %s: it must return the same list each time", at.file.path(), at.title)
	}
	// A call's random numbers must not depend on which worker serves it.
	w.Reseed(all.host.Seed)
	e := w.entries[at.index]
	args := []lua.LValue{subject(w.interpreter), w.paramTable(e.params, p)}
	for _, extra := range more {
		args = append(args, extra(w.interpreter))
	}
	returned, err := first(w.Call(e.functions[at.function], args...))
	if err != nil {
		return err
	}
	return w.inspect(at.title, "result", returned, read)
}
