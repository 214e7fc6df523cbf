package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/param"
)

// minEvidence is how many cells it takes for a pattern, such as no repeats, not to be chance.
const minEvidence = 12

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
		// In a file sorted by class, the rows studied may all be of the first.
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

// suspectLabels looks for a feature that may be classes or IDs. If labels are
// still wanted and one column is plainly like them, it asks; else it warns.
func (l *layout) suspectLabels(wanted bool) error {
	if len(l.features) < 3 {
		return nil
	}
	if c := l.likeLabels(); wanted && l.label == nil && c != nil && !c.kept {
		return param.Usagef("%v holds a few whole numbers, as labels do: give --labels %d if it is the labels, or --labels none to use it as a feature", c, c.index+1)
	}
	inner := l.features[1 : len(l.features)-1]
	innerWhole := len(filter(inner, (*column).isWhole))
	for _, c := range []*column{l.features[0], l.features[len(l.features)-1]} {
		values, unnamed := distinct(c.cells), l.header.Cells == nil
		// A file sorted by class may start with a long run of one label.
		fewValues := 3*values <= len(c.cells) && (unnamed || values*values <= len(c.cells)) && (values > 1 || c.cells[0] != "0" || innerWhole == 0)
		switch {
		case !c.isWhole() || c.kept:
		case l.label == nil && fewValues && (unnamed || 2*innerWhole < len(inner)):
			l.warnings = append(l.warnings, fmt.Sprintf("%v is used as a feature but holds a few whole numbers, as labels do: if it is the labels, give --labels %d", c, c.index+1))
		case unnamed && innerWhole == 0, len(c.cells) >= minEvidence && isMonotonic(c.cells), c.index == 0 && c.neverRepeats() && (innerWhole == 0 || !inner[0].isUnique()):
			l.warnings = append(l.warnings, fmt.Sprintf("%v is used as a feature but holds whole numbers, as IDs or labels do: if it is either, head it \"id\" or \"label\"", c))
		}
	}
	return nil
}

func (c *column) neverRepeats() bool { return len(c.cells) >= minEvidence && c.isUnique() }

// isSerial tells IDs from measured counts, which have a heading, no order and
// any number of digits.
func (c *column) isSerial() bool {
	oneLength := !slices.ContainsFunc(c.cells, func(text string) bool { return len(text) != len(c.cells[0]) })
	return c.neverRepeats() && (c.name == "" || oneLength || isMonotonic(c.cells))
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
