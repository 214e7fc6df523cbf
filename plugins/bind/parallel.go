package bind

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// parallelBatches is the most states that one lab.parallel starts. Batches
// depend only on the number of items, so the state that one job leaves for the
// next does not depend on the number of threads.
const parallelBatches = 64

// A parallelJob is one call of lab.parallel. Its caller's state runs no Lua
// until the job ends, and is accessed only under mu.
type parallelJob struct {
	*call
	ctx     context.Context
	task    string
	job     *lua.LFunction
	items   []lua.LValue
	mu      sync.Mutex
	results []lua.LValue
	done    int
}

func parallel(c *call) (lua.LValue, error) {
	p := &parallelJob{call: c, ctx: c.L.Context(), task: c.options["task"], job: c.arg(2).function()}
	if items := c.arg(1); items.Type() == lua.LTNumber {
		for i := range items.integer() {
			p.items = append(p.items, lua.LNumber(i+1))
		}
	} else {
		p.items = each(items, func(item value) lua.LValue { return item.LValue })
	}
	n := len(p.items)
	p.results = make([]lua.LValue, n)
	batches := min(n, parallelBatches)
	err := work.Each(p.ctx, batches, func(batch int) error {
		worker := c.host.newInterpreter(core.WithProgress(p.ctx, nil), c.folders...)
		worker.depth, worker.directory = c.depth, c.directory
		return cmp.Or(p.runBatch(worker, n*batch/batches, n*(batch+1)/batches), worker.Close())
	})
	if err != nil {
		return nil, err
	}
	return listOf(c.interpreter, p.results, func(v lua.LValue) lua.LValue { return v }), nil
}

func (p *parallelJob) runBatch(worker *interpreter, from, to int) error {
	p.mu.Lock()
	in, out := newCopier(p.interpreter, worker), newCopier(worker, p.interpreter)
	copies, err := in.copyWithGlobals(append([]lua.LValue{p.job}, p.items[from:to]...))
	p.mu.Unlock()
	if err != nil {
		return err
	}
	job := copies[0].(*lua.LFunction)
	captured := capturedState(job)
	randomseed := worker.GetField(worker.GetGlobal("math"), "randomseed")
	for i := from; i < to; i++ {
		if _, err := worker.Call(randomseed, lua.LNumber(work.Rand(p.host.Seed, "parallel", i).Uint32())); err != nil {
			return err
		}
		returned, err := first(worker.Call(job, copies[1+i-from], lua.LNumber(i+1)))
		if err != nil {
			return err
		}
		if err := p.deliver(out, i, returned); err != nil {
			return err
		}
	}
	for i, now := range capturedState(job) {
		if now != captured[i] {
			return fmt.Errorf("lab.parallel: the job changes %s, which is only its own copy: return the value instead",
				job.Proto.DbgUpvalues[i])
		}
	}
	return nil
}

func (p *parallelJob) deliver(out *copier, i int, returned lua.LValue) (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	// A job may return one table again and again, changed each time.
	clear(out.copies)
	p.results[i], err = out.copy(returned)
	p.done++
	core.ReportProgress(p.ctx, p.task, float64(p.done)/float64(len(p.items)))
	return err
}

// A variableState records enough of a variable to catch the usual mistakes:
// adding to an outer total, or appending to an outer list.
type variableState struct {
	printed string
	entries int
}

func capturedState(job *lua.LFunction) []variableState {
	if job.IsG {
		return nil
	}
	states := make([]variableState, len(job.Upvalues))
	for i, upvalue := range job.Upvalues {
		states[i].printed = upvalue.Value().String()
		if table, isTable := upvalue.Value().(*lua.LTable); isTable {
			table.ForEach(func(_, _ lua.LValue) { states[i].entries++ })
		}
	}
	return states
}
