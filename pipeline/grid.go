package pipeline

import (
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/param"
)

// maxPoints is the most runs that one sweep makes.
const maxPoints = 100_000

// Sweep is a grid of parameters. The last axis varies fastest.
type Sweep struct {
	Axes []Axis `json:"axes"`
	// Metric is the one to plot; by default accuracy, AUC or the first to vary.
	Metric string `json:"metric,omitempty"`
}

// Axis has the values to try for a parameter of the recipe, for "seed", or for an
// option of a method or step that a parameter names, such as "ssc.alpha".
type Axis struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
}

// ParseAxis reads "lambda=0.1,0.2". A value may carry options of its own, as in
// "method=lrr,ssc:lambda=20,tol=1e-3".
func ParseAxis(text string) (Axis, error) {
	name, list, found := strings.Cut(text, "=")
	if !found {
		return Axis{}, param.Usagef("write a grid as name=value,value,..., not %q", text)
	}
	axis := Axis{Name: strings.ReplaceAll(strings.TrimSpace(name), "_", "-")}
	for piece := range strings.SplitSeq(list, ",") {
		key, _, hasValue := strings.Cut(piece, "=")
		if last := len(axis.Values) - 1; last >= 0 && hasValue && !strings.Contains(key, ":") {
			axis.Values[last] += "," + piece
		} else {
			axis.Values = append(axis.Values, strings.TrimSpace(piece))
		}
	}
	return axis, nil
}

var seedSpec = param.Spec{Name: "seed", Type: param.Integer, Min: new(0.0)}

// index returns the place of the axis of that name, or -1.
func (s Sweep) index(name string) int {
	return slices.IndexFunc(s.Axes, func(a Axis) bool { return a.Name == name })
}

// size checks every value before the first run, and counts the points.
func (s Sweep) size(specs param.Specs) (int, error) {
	points := 1
	for i, axis := range s.Axes {
		spec, err := specs.Find(axis.Name)
		if err != nil {
			return 0, err
		}
		for _, value := range axis.Values {
			if _, err := spec.Parse(value); err != nil {
				return 0, err
			}
		}
		if s.index(axis.Name) < i {
			return 0, param.Usagef("%s is swept twice: give all its values at once", axis.Name)
		}
		if points *= len(axis.Values); points == 0 || points > maxPoints {
			return 0, param.Usagef("a grid must have from 1 to %d points: change the values of %s", maxPoints, axis.Name)
		}
	}
	return points, nil
}

// point returns the values of the axes at one point, counted from 0.
func (s Sweep) point(index int) param.Values {
	values := param.Values{}
	for _, axis := range slices.Backward(s.Axes) {
		values[axis.Name] = axis.Values[index%len(axis.Values)]
		index /= len(axis.Values)
	}
	return values
}

// order lists some points, first those that use each value once, so that a
// misspelt one ends the sweep before much work is lost.
func (s Sweep) order(from, to int) []int {
	var early, late []int
	for index := from; index < to; index++ {
		moved, rest := 0, index
		for _, axis := range slices.Backward(s.Axes) {
			moved, rest = moved+min(1, rest%len(axis.Values)), rest/len(axis.Values)
		}
		if moved <= 1 {
			early = append(early, index)
		} else {
			late = append(late, index)
		}
	}
	return append(early, late...)
}
