package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins/bind"
	"github.com/lrrlab/lrrlab/plugins/vm"
)

// sweep runs the shard's points in turn, each of them on all cores.
func (r *run) sweep(ctx context.Context) (*bind.Outcome, error) {
	described, err := r.host.Describe(ctx, r.recipe)
	if err != nil {
		return nil, err
	}
	specs := slices.Concat(described.Params, param.Specs{seedSpec})
	options, err := r.Sweep.optionSpecs(r.Registry, specs, r.Params)
	if err != nil {
		return nil, err
	}
	specs = append(specs, options...)
	points, err := r.Sweep.size(specs)
	if err != nil {
		return nil, err
	}
	maps.Copy(r.Params, r.Sweep.point(0))
	fixed, err := specs.Resolve(r.Params)
	if err != nil {
		return nil, err
	}
	for _, axis := range r.Sweep.Axes {
		delete(fixed, axis.Name)
	}
	r.host.Cache = &bind.Cache{}
	from, to := r.Shard.Range(points)
	rows := make([]*result.Table, to-from)
	for done, index := range r.Sweep.order(from, to) {
		// One bar for all points, which moves also within a long one.
		within := core.WithProgress(ctx, func(p core.Progress) {
			core.ReportProgress(ctx, "sweeping", (float64(done)+min(0.99, p.Fraction))/float64(len(rows)))
		})
		core.ReportProgress(within, "", 0)
		if rows[index-from], err = r.runPoint(within, index, specs, options, fixed); err != nil {
			return nil, err
		}
	}
	outcome := &bind.Outcome{Specs: specs, Params: fixed, Result: result.Result{Table: result.Join(rows)}}
	if r.Shard.Whole() {
		err = r.summarizeSweep(&outcome.Result)
	}
	return outcome, err
}

// runPoint returns a table of one row. A point that fails has the cause as its
// note, so that the others are not lost; but a misspelt name fails them all.
func (r *run) runPoint(ctx context.Context, index int, specs, options param.Specs, fixed param.Values) (*result.Table, error) {
	folder := path.Join("points", strconv.Itoa(index+1))
	host, params := *r.host, r.Sweep.point(index)
	host.Shard, host.Access.Out = bind.Shard{}, filepath.Join(r.stage.Dir, folder)
	columns, cells := []string{"point"}, []result.Cell{result.Number(float64(index + 1))}
	for _, axis := range r.Sweep.Axes {
		cell := result.Text(params[axis.Name])
		if spec, _ := specs.Find(axis.Name); spec.Type == param.Number || spec.Type == param.Integer {
			cell = result.Number(params.Float(axis.Name))
		}
		columns, cells = append(columns, axis.Name), append(cells, cell)
	}
	if params.Has("seed") {
		host.Seed = uint64(params.Int("seed"))
		delete(params, "seed")
	}
	maps.Copy(params, fixed)
	for _, name := range options.Names() {
		value := params[name]
		delete(params, name)
		withOption(r.Registry, params, name, value)
	}
	outcome, failure := host.Run(ctx, r.recipe, params)
	if _, isBug := errors.AsType[*vm.Bug](failure); isBug || ctx.Err() != nil || errors.Is(failure, param.ErrUnknown) {
		return nil, cmp.Or(ctx.Err(), failure)
	}
	if failure != nil {
		return oneRow(append(columns, noteColumn), append(cells, result.Text(failure.Error()))), nil
	}
	for _, metric := range outcome.Metrics {
		if !slices.Contains(columns, metric.Name) {
			columns, cells = append(columns, metric.Name), append(cells, result.Number(metric.Value))
		}
	}
	// Another point may have a metric that this one lacks, so only a likely misspelling is refused.
	if asked := r.Sweep.Metric; asked != "" && columnsOf(asked, columns) == nil && param.Nearest(asked, metricNames(columns)) != "" {
		return nil, param.Unknown("metric", asked, metricNames(columns))
	}
	return oneRow(columns, cells), r.createAll(folder, r.dataFiles(outcome))
}

func oneRow(columns []string, cells []result.Cell) *result.Table {
	return &result.Table{Columns: columns, Rows: [][]result.Cell{cells}}
}

const noteColumn = "note"

func (r *run) summarizeSweep(swept *result.Result) error {
	table := swept.Table
	notes := table.Column(noteColumn)
	if len(notes) > 0 && !slices.Contains(notes, result.Cell{}) {
		return fmt.Errorf("every point of the sweep failed; the first: %s", notes[0])
	}
	for i, note := range notes {
		if note.Kind() != result.EmptyKind {
			r.host.Warn(fmt.Sprintf("point %d failed: %s", i+1, note))
		}
	}
	title := fmt.Sprintf("%s at %d points", r.recipe.Name, len(table.Rows))
	metric := r.plottedMetric(table)
	swept.Summary = append([]string{title}, strings.Split(r.Sweep.brief(table, metric).String(), "\n")...)
	if metric == "" {
		r.host.Warn("there is no plot, since the recipe returns no metrics")
		return nil
	}
	if r.Sweep.averagesSeeds() {
		if err := r.create(meansFile, r.Sweep.means(table).WriteCSV); err != nil {
			return err
		}
	}
	return r.plotSweep(swept, metric)
}
