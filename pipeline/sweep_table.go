package pipeline

import (
	"math"
	"path"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/param"
)

const meansFile = "means.csv"

// metricColumns names the columns of a sweep's table that hold metrics.
func (s Sweep) metricColumns(table *result.Table) []string {
	return slices.DeleteFunc(slices.Clone(table.Columns[1+len(s.Axes):]), func(name string) bool { return name == noteColumn })
}

// columnsOf returns the columns of a metric: its own, or one for each thing
// that it measures, as "lrr/accuracy" and "ssc/accuracy".
func columnsOf(metric string, columns []string) (found []string) {
	if slices.Contains(columns, metric) {
		return []string{metric}
	}
	for _, name := range columns {
		if strings.HasSuffix(name, "/"+metric) {
			found = append(found, name)
		}
	}
	return found
}

// metricNames lists the columns' names without what they measure.
func metricNames(columns []string) (names []string) {
	for _, column := range columns {
		if name := path.Base(column); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// plottedMetric only warns of a wrong name, as the points have run by now.
func (r *run) plottedMetric(table *result.Table) string {
	columns := r.Sweep.metricColumns(table)
	if asked := r.Sweep.Metric; asked != "" && columnsOf(asked, columns) == nil {
		r.host.Warn(param.Unknown("metric", asked, metricNames(columns)).Error())
	}
	varying := slices.DeleteFunc(slices.Clone(columns), func(name string) bool { return len(slices.Compact(table.Column(name))) == 1 })
	for _, name := range slices.Concat([]string{r.Sweep.Metric, "accuracy", "auc"}, varying, columns) {
		if columnsOf(name, columns) != nil {
			return name
		}
	}
	return ""
}

// brief returns the table to print: without the other metrics of things that
// the plotted one measures, which would make it too wide.
func (s Sweep) brief(table *result.Table, metric string) *result.Table {
	columns := s.metricColumns(table)
	plotted := columnsOf(metric, columns)
	var kept []int
	for j, name := range table.Columns {
		if len(plotted) < 2 || slices.Contains(plotted, name) || !slices.Contains(columns, name) {
			kept = append(kept, j)
		}
	}
	brief := result.NewTable(linalg.Pick(table.Columns, kept)...)
	for _, row := range table.Rows {
		brief.Add(linalg.Pick(row, kept)...)
	}
	return brief
}

// averagesSeeds tells whether each setting of other axes is run under several seeds.
func (s Sweep) averagesSeeds() bool {
	seed := s.index(seedSpec.Name)
	return seed >= 0 && len(s.Axes[seed].Values) > 1 && len(s.Axes) > 1
}

// repeats returns, for each setting, its points: one, or one for each seed.
func (s Sweep) repeats(points int) (settings [][]int) {
	stride, seeds := 1, 1
	if seed := s.index(seedSpec.Name); s.averagesSeeds() {
		seeds = len(s.Axes[seed].Values)
		for _, axis := range s.Axes[seed+1:] {
			stride *= len(axis.Values)
		}
	}
	settings = make([][]int, points/seeds)
	for point := range points {
		setting := point/(stride*seeds)*stride + point%stride
		settings[setting] = append(settings[setting], point)
	}
	return settings
}

// spread returns the mean and standard deviation of the cells that hold a number.
func spread(cells []result.Cell) (mean, deviation float64) {
	var values []float64
	for _, cell := range cells {
		if cell.Kind() == result.NumberKind {
			values = append(values, cell.Float())
		}
	}
	switch {
	case len(values) == 0:
		return math.NaN(), math.NaN()
	case len(values) > 1 && floats.Min(values) == floats.Max(values):
		return values[0], 0
	}
	return stat.MeanStdDev(values, nil)
}

// means returns a row for each setting, with each metric's mean and deviation over the seeds.
func (s Sweep) means(table *result.Table) *result.Table {
	settings, means := s.repeats(len(table.Rows)), result.NewTable()
	means.Rows = make([][]result.Cell, len(settings))
	for _, name := range table.Columns[1:] {
		if name == seedSpec.Name || name == noteColumn {
			continue
		}
		isMetric, column := s.index(name) < 0, table.Column(name)
		if means.Columns = append(means.Columns, name); isMetric {
			means.Columns = append(means.Columns, name+"_sd")
		}
		for i, points := range settings {
			cells := column[points[0] : points[0]+1]
			if isMetric {
				mean, deviation := spread(linalg.Pick(column, points))
				cells = []result.Cell{result.Number(mean), result.Number(deviation)}
			}
			means.Rows[i] = append(means.Rows[i], cells...)
		}
	}
	return means
}
