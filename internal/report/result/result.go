// Package result holds what a recipe returns: a summary, metrics, a table and
// the sections of its report. All of it is plain data, which the host writes.
package result

import "slices"

// Result is the outcome of one recipe. Every part is optional.
type Result struct {
	// Summary is printed a line at a time.
	Summary []string
	// Findings open the report. Without any, the summary does.
	Findings []Finding
	// Chosen are the values that the run chose from the data.
	Chosen  []Choice
	Metrics []Metric
	// Table is written as results.csv.
	Table    *Table
	Sections []Section
}

// Finding is one thing that a run found, in a few words and then in a sentence or two.
type Finding struct {
	Text, Detail string
	Trust        Trust
}

// Trust tells how far a finding can be relied on. It is empty for a plain fact.
type Trust string

// The levels of trust. A report shows a Guess before all else.
const (
	Clear    Trust = "clear"
	Doubtful Trust = "doubtful"
	Guess    Trust = "guess"
)

// Choice is a value that a run chose, such as the number of groups.
type Choice struct{ Name, Value, Reason string }

// Metric is one named figure of a run, such as its accuracy.
type Metric struct {
	Name  string
	Value float64
}

// Metric returns the value of the named metric, if the result has it.
func (r *Result) Metric(name string) (value float64, found bool) {
	i := slices.IndexFunc(r.Metrics, func(m Metric) bool { return m.Name == name })
	if i < 0 {
		return 0, false
	}
	return r.Metrics[i].Value, true
}
