// Package pipeline takes one run from request to committed results. Sweeps,
// reruns and shards build on it.
package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"runtime/debug"
	"sync"
	"time"

	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/system/stage"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins"
	"github.com/lrrlab/lrrlab/plugins/bind"
	"github.com/lrrlab/lrrlab/plugins/vm"
)

// Request asks for one run. Only Recipe is required.
type Request struct {
	// Recipe is a name in the registry, or the path of a .lua file.
	Recipe string
	Input  string
	Params param.Values
	// Out is the folder for the results; by default a new one under runs/.
	Out  string
	Seed uint64
	// Trust lets scripts write outside Out and start programs.
	Trust bool
	// Save names formats for the results beside CSV: "npy", "mat".
	Save []string
	// Sweep, if it has axes, repeats the recipe over their grid.
	Sweep Sweep
	Shard bind.Shard
	// Registry defaults to the built-ins.
	Registry *plugins.Registry
	// PluginPaths and Command are only recorded.
	PluginPaths, Command []string
	// Stdout gets what scripts print, and Stderr the warnings; nil discards.
	Stdout, Stderr io.Writer
}

// Finished is a run whose results are in place.
type Finished struct {
	result.Result
	Out    string
	Record *Record
}

// Run runs a recipe and writes its results. If it fails or is cancelled, the
// output folder stays as it was.
func Run(ctx context.Context, request Request) (*Finished, error) {
	r, err := newRun(request)
	if err != nil {
		return nil, err
	}
	if len(r.Sweep.Axes) > 0 {
		return r.execute(ctx, r.sweep)
	}
	return r.execute(ctx, r.single)
}

// A run is a request under way.
type run struct {
	Request
	recipe  plugins.Recipe
	host    *bind.Host
	stage   *stage.Stage
	inputs  inputs
	started time.Time
	// merged are the records of the shards that the run joins, if any.
	merged []*Record
}

func newRun(request Request) (r *run, err error) {
	r = &run{Request: request, started: time.Now(), inputs: inputs{hashes: Hashes{}}}
	if r.Registry == nil {
		r.Registry = plugins.NewRegistry()
	}
	r.Params = param.Values{}
	maps.Copy(r.Params, request.Params)
	if r.Input = cmp.Or(r.Input, r.Params[bind.Input]); r.Input != "" {
		r.Params[bind.Input] = r.Input
	}
	r.host = bind.NewHost(r.Registry)
	r.host.Seed, r.host.Shard = r.Seed, r.Shard
	r.host.Stdout, r.host.Stderr = serialized(r.Stdout), serialized(r.Stderr)
	if r.recipe, err = r.Registry.Recipe(r.Recipe); err != nil {
		return nil, err
	}
	return r, checkFormats(r.Save)
}

func (r *run) single(ctx context.Context) (*bind.Outcome, error) {
	if !r.Shard.Whole() {
		described, err := r.host.Describe(ctx, r.recipe)
		if err != nil {
			return nil, err
		}
		if !described.Shardable {
			return nil, param.Usagef("%s needs all its samples at once, so it cannot run in shards: fit with --sample N, then shard `lrrlab apply`", r.recipe.Name)
		}
	}
	return r.host.Run(ctx, r.recipe, r.Params)
}

// execute gives job a staging folder, and commits what it returns.
func (r *run) execute(ctx context.Context, job func(context.Context) (*bind.Outcome, error)) (*Finished, error) {
	closeStage, err := r.openStage()
	if err != nil {
		return nil, err
	}
	defer closeStage()
	r.host.Access = vm.Access{Out: r.stage.Dir, Final: r.Out, Trust: r.Trust, OnRead: r.inputs.add, Resume: r.stage.Resume}
	outcome, err := runCancellable(ctx, job)
	if err != nil {
		return nil, r.withFinalPath(err)
	}
	refusal := r.checkFolder()
	record, err := r.write(outcome)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	if err := r.commit(refusal); err != nil {
		return nil, err
	}
	return &Finished{Result: outcome.Result, Out: r.Out, Record: record}, nil
}

// runCancellable returns soon after ctx is cancelled, even if job is inside a
// factorisation that cannot be stopped. It turns a panic into an error.
func runCancellable(ctx context.Context, job func(context.Context) (*bind.Outcome, error)) (*bind.Outcome, error) {
	const grace = 400 * time.Millisecond
	var (
		outcome *bind.Outcome
		done    = make(chan error, 1)
	)
	go func() {
		var err error
		defer func() {
			if cause := recover(); cause != nil {
				err = &vm.Bug{Panic: fmt.Sprint(cause), Stack: string(debug.Stack())}
			}
			done <- err
		}()
		if outcome, err = job(ctx); err == nil {
			err = outcome.BuildSections(ctx)
		}
	}()
	select {
	case err := <-done:
		return outcome, cmp.Or(ctx.Err(), err)
	case <-ctx.Done():
	}
	select {
	case <-done:
	case <-time.After(grace):
	}
	return nil, ctx.Err()
}

type serialWriter struct {
	mu sync.Mutex
	to io.Writer
}

func serialized(w io.Writer) io.Writer {
	if w == nil {
		return io.Discard
	}
	return &serialWriter{to: w}
}

func (w *serialWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(p)
}
