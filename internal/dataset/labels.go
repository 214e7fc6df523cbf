package dataset

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/format/sheet"
	"github.com/lrrlab/lrrlab/internal/numeric/array"
	"github.com/lrrlab/lrrlab/param"
)

// labelList holds labels in order and, if they came with IDs, those too.
type labelList struct {
	// checked has that column of a list of corrections, in lower case.
	checked []string
	// A list of corrections has verdicts and, if they are of a matrix, its file.
	verdicts, matrices []string
	labels, ids        []string
	// origin names the variable or file; file is set for a file.
	origin, file string
}

// IsLabelFile tells whether a choice of labels was meant as a file.
func IsLabelFile(choice string) bool {
	info, err := os.Stat(choice)
	return err == nil && !info.IsDir() || isArrayFile(choice) || sheet.HasExtension(choice)
}

// labelsOf reads a vector of strings or whole numbers, or a one-hot matrix
// with one of sides as its number of samples.
func labelsOf(a *array.Array, sides []int) (*labelList, error) {
	list := &labelList{origin: a.Name}
	name := strings.TrimSpace(a.Name + " as labels")
	if err := checkSamples(slices.Max(append([]int{0}, a.Shape...))); err != nil {
		return nil, err
	}
	if a.Text != nil && a.IsVector() {
		var err error
		list.labels, err = a.Text()
		return list, err
	}
	if err := a.CheckNumbers(); err != nil {
		return nil, err
	}
	if !a.IsVector() {
		if list.labels = fromOneHot(a, sides); list.labels == nil {
			return nil, param.Usagef("cannot use %s: it is %s, neither a vector nor one-hot with a row or column for each sample", name, array.Describe(a.Shape))
		}
		return list, nil
	}
	values, err := a.Floats()
	if err != nil {
		return nil, err
	}
	for i, v := range values {
		switch {
		case math.IsNaN(v):
			list.labels = append(list.labels, "")
		case v != math.Trunc(v):
			return nil, param.Usagef("cannot use %s: value %d is %v, and classes are whole numbers or text", name, i+1, v)
		default:
			list.labels = append(list.labels, wholeNumber(v))
		}
	}
	return list, nil
}

func wholeNumber(v float64) string {
	if v == 0 {
		return "0" // not -0
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}

// fromOneHot numbers the classes from 1, or returns nil. The other classes may
// be marked 0 or -1.
func fromOneHot(a *array.Array, sides []int) []string {
	if len(a.Shape) != 2 {
		return nil
	}
	for axis, n := range a.Shape {
		if !slices.Contains(sides, n) {
			continue
		}
		marks, err := a.Columns(context.Background(), axis, 0, n)
		if err != nil {
			return nil
		}
		var labels []string
		column := make([]float64, a.Len()/n)
		for j := range n {
			mat.Col(column, j, marks)
			hot := floats.MaxIdx(column)
			if column[hot] != 1 || floats.Count(func(v float64) bool { return v != 0 && v != -1 }, column) != 1 {
				break
			}
			labels = append(labels, strconv.Itoa(hot+1))
		}
		if len(labels) == n {
			return labels
		}
	}
	return nil
}

// normalizeLabel makes one class of 1, 1.0 and 1.000e+00, or of texts that look the
// same, and none of NaN.
func normalizeLabel(cell string) string {
	if cell == "NaN" || cell == "#N/A" {
		return ""
	}
	if strings.ContainsAny(cell, ".,") {
		if v, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); err == nil && v == math.Trunc(v) {
			return wholeNumber(v)
		}
	}
	// The clone lets the block of text around the cell be freed.
	return strings.Clone(norm.NFC.String(strings.Join(strings.Fields(cell), " ")))
}

// isNA matches how R and NumPy write a missing value. Both can also be names.
func isNA(label string) bool { return label == "NA" || label == "nan" }

// clearNA empties those labels, unless they stand among names that a run is to learn.
func (p Purpose) clearNA(labels []string) {
	if p == Known && slices.ContainsFunc(labels, isText) {
		return
	}
	for i, label := range labels {
		if isNA(label) {
			labels[i] = ""
		}
	}
}

// labelWarnings returns a warning if some labels look mistyped.
func labelWarnings(labels []string) []string {
	if len(labels) >= minEvidence && distinct(labels) == len(labels) {
		return []string{fmt.Sprintf("no two samples share a label, such as %q, so the labels cannot score groups: check that they are classes, not IDs", labels[0])}
	}
	if a, b := SpeltAlike(labels); a != "" {
		return []string{fmt.Sprintf("the labels %q and %q count as two classes: spell them alike if they are one", a, b)}
	}
	return nil
}

// SpeltAlike returns two labels that differ only in case or a final stop, if there are any.
func SpeltAlike(labels []string) (a, b string) {
	spellings := map[string]string{}
	for _, label := range slices.Compact(slices.Sorted(slices.Values(labels))) {
		key := strings.TrimRight(strings.ToLower(norm.NFKC.String(label)), ".,;")
		// Single letters are often classes in both cases.
		if other, seen := spellings[key]; seen && utf8.RuneCountInString(key) > 1 {
			return other, label
		}
		spellings[key] = label
	}
	return "", ""
}

// attach labels all n samples of a set, whose Names are nil if it has no IDs.
// Labels with IDs join by them; the others go by position.
func (l *labelList) attach(set *Set, n int) error {
	set.LabelFile = l.file
	set.Notes = append(set.Notes, "labels from "+l.origin)
	names := set.Names
	if names == nil && l.ids != nil && !slices.ContainsFunc(l.ids, func(id string) bool { return !isDigits(id) }) {
		if names = numbered(0, n); slices.Contains(l.ids, "0") {
			names = numbered(-1, n-1)
		}
	}
	if len(l.ids) == n && countsUp(l.ids) && countsUp(names) { // row numbers, though one may start at 0 and one at 1
		names = l.ids
	}
	if names != nil && l.ids != nil {
		labels, warnings, err := l.join(names)
		set.Labels, set.Warnings = labels, append(set.Warnings, warnings...)
		return err
	}
	if len(l.labels) != n {
		return param.Usagef("there are %d samples but %s has %d labels: give one for each sample, or --labels none", n, l.origin, len(l.labels))
	}
	if set.Labels = l.labels; l.ids != nil {
		set.Names = l.ids
		set.Warnings = append(set.Warnings, fmt.Sprintf("the samples have no IDs, so they take the names and labels of %s in order", l.origin))
	}
	return nil
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func isText(cell string) bool { return !sheet.IsMissing(cell) && !sheet.LooksNumeric(cell) }
