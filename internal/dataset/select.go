package dataset

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/internal/system/memory"
	"github.com/lrrlab/lrrlab/param"
)

// findColumn finds a column by its name, or else by its number from 1.
func findColumn(columns []*column, choice string) (*column, error) {
	named := filter(columns, func(c *column) bool { return c.name == choice })
	if len(named) == 0 {
		named = filter(columns, func(c *column) bool { return strings.EqualFold(c.name, choice) })
	}
	switch number, err := strconv.Atoi(choice); {
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return nil, param.Usagef("%d columns are named %q: give the number of one", len(named), choice)
	case err == nil && number >= 1 && number <= len(columns):
		return columns[number-1], nil
	}
	var names []string
	for _, c := range filter(columns, func(c *column) bool { return c.name != "" }) {
		names = append(names, c.name)
	}
	if names == nil {
		return nil, param.Usagef("there is no header to name a column %q: give a column's number, from 1 to %d", choice, len(columns))
	}
	return nil, param.Unknown("column", choice, names)
}

// argument returns what to type after a flag to choose the column.
func (c *column) argument() string {
	if plain, _ := regexp.MatchString(`^[\pL\w][\pL\w.-]*$`, c.name); plain && c.name == c.key && c.name != KeepAll {
		return c.name
	}
	return strconv.Itoa(c.index + 1)
}

func splitList(list string) []string {
	items := strings.Split(list, ",")
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}

// markColumns applies options.Drop and options.Keep.
func markColumns(columns []*column, options Options) error {
	if options.Keep == KeepAll {
		options.Keep = ""
	}
	drop := splitList(options.Drop)
	for i, choice := range append(drop, splitList(options.Keep)...) {
		c, err := findColumn(columns, choice)
		if err != nil {
			return err
		}
		c.dropped, c.kept = c.dropped || i < len(drop), i >= len(drop)
		if c.dropped && c.kept {
			return param.Usagef("%v is in both --drop and --keep: remove it from one", c)
		}
	}
	return nil
}

// setKeys gives every column a different key: its heading, or column3 for a third
// without one. A repeated heading a becomes a.1, a.2 and so on, as in pandas.
func setKeys(columns []*column) {
	seen := map[string]int{}
	for i, c := range columns {
		name := strings.ToValidUTF8(c.name, "\ufffd")
		if name == "" {
			name = fmt.Sprint("column", i+1)
		}
		for c.key = name; seen[c.key] > 0; seen[name]++ {
			c.key = fmt.Sprint(name, ".", seen[name])
		}
		seen[c.key] = 1
	}
}

func keysOf(columns []*column) []string {
	keys := make([]string, len(columns))
	for i, c := range columns {
		keys[i] = c.key
	}
	return keys
}

// joinColumns returns the columns with the wanted keys, and marks them
// as kept. Failing an exact match, it ignores case, and takes 400.0 for 400.
func joinColumns(columns []*column, wanted []string) ([]*column, error) {
	joined := make([]*column, len(wanted))
	for _, c := range columns {
		c.kept = false
	}
	for _, key := range []func(string) string{strings.Clone, func(name string) string { return strings.ToLower(normalizeLabel(name)) }} {
		byKey := map[string]*column{}
		for _, c := range columns {
			byKey[key(c.key)] = c
		}
		for i, name := range wanted {
			if c := byKey[key(name)]; joined[i] == nil && c != nil && !c.kept {
				joined[i], c.kept = c, true
			}
		}
	}
	var missing []string
	for i, name := range wanted {
		if joined[i] == nil {
			missing = append(missing, strconv.Quote(name))
		}
	}
	if missing != nil {
		return nil, param.Usagef("%d of the model's %d features are missing: %s; add them, or correct the headings", len(missing), len(wanted), disk.SomeOf(missing))
	}
	return joined, nil
}

// checkCount checks features that are read by position against options.Columns.
func checkCount(d int, options Options) error {
	if options.Columns != nil && d != len(options.Columns) {
		return param.Usagef("there are %d features without headings, and the model has %d: add a header, or leave out the extra ones with --drop", d, len(options.Columns))
	}
	return nil
}

// selectFeatures applies the options to the d features of an array or a
// transposed table, whose names may be nil. It may return nil for all of them.
func selectFeatures(d int, names []string, options Options) ([]*column, error) {
	if names == nil && options.Drop == "" && options.Keep == "" {
		return nil, checkCount(d, options)
	}
	if err := memory.Check(128*float64(d), fmt.Sprintf("choosing among %d features", d), "leave out --drop and --keep"); err != nil {
		return nil, err
	}
	features := make([]*column, d)
	for i := range features {
		if features[i] = (&column{index: i, ofMatrix: true}); names != nil {
			features[i].name = names[i]
		}
	}
	setKeys(features)
	if err := markColumns(features, options); err != nil {
		return nil, err
	}
	if names != nil && options.Columns != nil {
		return joinColumns(features, options.Columns)
	}
	if features = filter(features, func(c *column) bool { return !c.dropped }); len(features) == 0 {
		return nil, param.Usagef("--drop leaves no features: name fewer")
	}
	return features, checkCount(len(features), options)
}

// selectRows returns the rows of x that hold the features, or x if those are nil.
func selectRows(x *mat.Dense, features []*column) *mat.Dense {
	if features == nil {
		return x
	}
	_, n := x.Dims()
	selected := mat.NewDense(len(features), n, nil)
	for i, c := range features {
		selected.SetRow(i, x.RawRowView(c.index))
	}
	return selected
}
