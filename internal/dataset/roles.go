package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/param"
)

// chooseLabels sets the column that a user named, or returns the file.
func (l *layout) chooseLabels(choice string) (file string, err error) {
	if choice == "" || choice == NoLabels {
		return "", nil
	}
	if l.label, err = findColumn(l.columns, choice); err != nil && IsLabelFile(choice) {
		return choice, nil
	}
	return "", err
}

// assign divides the columns into names, labels and features. A column named
// like labels is no feature even under NoLabels.
func (l *layout) assign(options Options) error {
	fixed, err := l.fixedFeatures(options)
	if err != nil {
		return err
	}
	var named, repeated, ids, rest, spare []*column
	for _, c := range l.columns {
		switch {
		case c == l.label:
		case c.kept:
			l.features = append(l.features, c)
		case c.dropped:
			spare = append(spare, c)
		case c.isEmpty():
			l.blank = append(l.blank, c)
		case c.isOneHotPart():
			spare = append(spare, c)
		case l.isNamedLabel(c) && c.neverRepeats() && !c.isNumeric(): // ImageJ's Label is the picture's name
			ids = append(ids, c)
		case l.isNamedLabel(c):
			named = append(named, c)
		case l.isID(c), c.index == len(ids) && c.neverRepeats() && c.isCounter(): // saving again may add another row number
			ids = append(ids, c)
		case c.isNumeric(), c.hasUnits(): // reading reports the units
			l.features = append(l.features, c)
		case c.isUnique():
			rest = append(rest, c)
		default:
			repeated = append(repeated, c)
		}
	}
	if len(l.features) == 0 && fixed == nil {
		return l.errNoNumbers()
	}
	if first := l.columns[0]; !first.kept && first.isSerial() && slices.Contains(l.wholeAmongFractions(), first) {
		ids, l.features = append(ids, first), l.features[1:]
		l.warnings = append(l.warnings, fmt.Sprintf("%v holds whole numbers that never repeat, so it is taken for IDs: to use it as a feature, give --keep %s", first, first.argument()))
	}
	if fixed != nil {
		spare = append(spare, filter(l.features, func(c *column) bool { return !c.kept })...)
		l.features, l.blank = fixed, nil
	}
	if names := slices.Concat(ids, rest, filter(spare, (*column).isSerial)); len(names) > 0 {
		// Text is a better name than a row number.
		l.id = names[max(0, slices.IndexFunc(names, func(c *column) bool { return c.isUnique() && !c.isNumeric() && isIDName(c.name) }))]
		l.notes = append(l.notes, fmt.Sprintf("names from %v", l.id))
	}
	if options.Labels == "" {
		if err := l.findLabel(named, repeated); err != nil && options.Columns == nil {
			return err
		}
	}
	if l.label != nil {
		l.notes = append(l.notes, fmt.Sprintf("labels from %v", l.label))
	}
	for _, c := range l.wholeAmongFractions() {
		isCopy := func(other *column) bool { return other != nil && c.hasClassesOf(other) }
		if !c.kept && slices.ContainsFunc(slices.Concat(named, repeated, []*column{l.label}), isCopy) {
			spare, l.features = append(spare, c), filter(l.features, func(other *column) bool { return other != c })
		}
	}
	unused := filter(slices.Concat(named, repeated, ids, rest, spare, filter(l.blank, func(c *column) bool { return c.name != "" })),
		func(c *column) bool { return c != l.id && c != l.label })
	if len(unused) > 0 {
		l.notes = append(l.notes, "not used as features: "+describeColumns(unused))
	}
	if fixed != nil {
		return nil
	}
	return cmp.Or(l.checkUnnamedLabels(options.Labels == ""), checkCount(len(l.features), options))
}

func (l *layout) errNoNumbers() error {
	return fmt.Errorf("no column holds numbers to use as features (row %d is %.60q): check the file", max(1, l.header.Line), strings.Join(l.top(), " | "))
}

// fixedFeatures marks the columns that the options drop or keep, and returns
// the features if options.Columns determines them.
func (l *layout) fixedFeatures(options Options) ([]*column, error) {
	if err := markColumns(l.columns, options); err != nil || options.Columns == nil {
		return nil, err
	}
	if l.header.Cells != nil {
		return joinColumns(l.columns, options.Columns)
	}
	numeric := filter(l.columns, func(c *column) bool { return c != l.label && !c.dropped && c.isNumeric() })
	if len(numeric) != len(options.Columns) {
		return nil, nil // some may be names or labels
	}
	for _, c := range numeric {
		c.kept = true
	}
	return numeric, nil
}

func (l *layout) top() (cells []string) {
	if l.header.Cells != nil {
		return l.header.Cells
	}
	for _, c := range l.columns {
		cells = append(cells, c.cells[0])
	}
	return cells
}

func (l *layout) isNamedLabel(c *column) bool {
	if strings.EqualFold(c.name, "y") { // unless it is a coordinate
		return c.isWhole() && !slices.ContainsFunc(l.columns, func(c *column) bool { return strings.EqualFold(c.name, "x") })
	}
	return isLabelName(c.name)
}

func (l *layout) isID(c *column) bool {
	if isIDName(c.name) {
		return !c.isNumeric() || c.isWhole()
	}
	unnamed := l.header.Cells != nil && c.name == ""
	return c.index == 0 && (unnamed && (c.isUnique() || c.isWhole()) || c.isCounter() && len(l.columns) > 2)
}

func (l *layout) findLabel(named, repeated []*column) error {
	exact := filter(named, func(c *column) bool { return strings.EqualFold(c.name, "label") })
	for _, candidates := range [][]*column{exact, named, repeated} {
		if len(candidates) == 1 {
			l.label = candidates[0]
			return nil
		}
		if len(candidates) > 1 {
			return param.Usagef("say which column holds the labels with --labels, or give --labels none: %s", describeColumns(candidates))
		}
	}
	return nil
}
