package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/param"
)

// wholeAmongFractions returns the features of whole numbers if they are at most two,
// among many more of fractions.
func (l *layout) wholeAmongFractions() []*column {
	whole := filter(l.features, (*column).isWhole)
	if len(whole) > 2 || 4*len(whole) > len(l.features) {
		return nil
	}
	return whole
}

// likeLabels returns a feature that stands out from the others as labels would.
func (l *layout) likeLabels() *column {
	if odd := filter(l.wholeAmongFractions(), (*column).varies); len(odd) == 1 && odd[0].hasClasses() {
		return odd[0]
	}
	mostValues := 0
	for _, c := range l.features {
		mostValues = max(mostValues, distinct(c.cells))
	}
	for _, c := range []*column{l.features[len(l.features)-1], l.features[0]} {
		values, rows := distinct(c.cells), len(c.cells)
		// In a file sorted by class, the first rows may all have one label.
		if values == 1 && l.partial && slices.Contains(l.wholeAmongFractions(), c) {
			return c
		}
		// Unlike a border pixel, labels are not nearly all zero.
		spread := c.varies() && 4*count(c.cells, func(text string) bool { return text == "0" }) <= 3*rows
		if l.header.Cells == nil && c.isWhole() && spread && values*values <= rows && 3*values < 2*mostValues && rows >= minEvidence {
			return c
		}
	}
	return nil
}

// checkUnnamedLabels looks for a feature that may be labels, if no column gives
// them. It asks if one is clearly like labels and they are wanted; else it warns.
func (l *layout) checkUnnamedLabels(wanted bool) error {
	if len(l.features) < 3 || l.label != nil {
		return nil
	}
	if c := l.likeLabels(); wanted && c != nil && !c.kept {
		return param.Usagef("%v holds a few whole numbers, as labels do: give --labels %d if it is the labels, or --labels none to use it as a feature", c, c.index+1)
	}
	mostlyFractions := 2*len(filter(l.features, (*column).isWhole)) <= len(l.features)
	for _, c := range []*column{l.features[0], l.features[len(l.features)-1]} {
		if !c.kept && c.isWhole() && c.hasClasses() && distinct(c.cells)*distinct(c.cells) <= len(c.cells) && (mostlyFractions || c == l.likeLabels()) {
			l.warnings = append(l.warnings, fmt.Sprintf("%v is used as a feature but holds a few whole numbers, as labels do: give --labels %s, --drop %[2]s or --keep %[2]s", c, c.argument()))
		}
	}
	return nil
}

func (c *column) varies() bool { return distinct(c.cells) > 1 }

func (c *column) hasClasses() bool { return c.varies() && 3*distinct(c.cells) <= len(c.cells) }

// hasClassesOf tells whether two columns are one labelling, as a code and a name are.
func (c *column) hasClassesOf(other *column) bool {
	pairs := make([]string, len(c.cells))
	for i, text := range c.cells {
		pairs[i] = text + " " + other.cells[i]
	}
	return c.hasClasses() && distinct(pairs) == distinct(c.cells) && distinct(pairs) == distinct(other.cells)
}

// isOneHotPart knows columns such as label_cat and class_2, of zeros and ones.
func (c *column) isOneHotPart() bool {
	prefix, _, found := strings.Cut(c.name, "_")
	return found && isStrictLabelName(prefix) && !isLabelName(c.name) &&
		!slices.ContainsFunc(c.cells, func(text string) bool { return !isOneOf(normalizeLabel(text), "0 1 True False") })
}
