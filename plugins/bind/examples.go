package bind

import (
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/study/samples"
	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/param"
)

var exampleOptions = param.Specs{
	{Name: "only", Type: param.String, Choices: []string{string(dataset.Good), string(dataset.Known)},
		Help: "of a list with a column verdict, such as corrections.csv, read only the good samples, or those with a label"},
	{Name: "among", Type: param.String, Help: "a list of pictures: keep those of the input that it names, with its labels"},
}

// sources splits the value of a repeatable parameter, unless it names a file as it is.
func (v value) sources() (parts []value) {
	if disk.Exists(v.text()) {
		return []value{v}
	}
	for line := range strings.SplitSeq(v.text(), "\n") {
		v.LValue = lua.LString(line)
		parts = append(parts, v)
	}
	return parts
}

// joined reads each line of a value, and makes one table of them.
func (c *call) joined(v value, read func(value) *samples.Table) *samples.Table {
	var names []string
	var tables []*samples.Table
	for _, source := range v.sources() {
		names, tables = append(names, source.text()), append(tables, read(source))
	}
	t, err := samples.Join(names, tables)
	c.check(err)
	return t
}

func (c *call) readSamples(input value) *samples.Table {
	switch {
	case c.options.Has("only") && dataset.IsMatrixCorrections(input.text()):
		examples := c.readExamples(input)
		matrix := value{LValue: lua.LString(examples.Matrix), call: c, name: "matrix"}
		return c.listed(samples.OfMatrix(c.loadSet(matrix, dataset.Read)), input, examples)
	case dataset.IsMatrixFile(input.text()):
		return samples.OfMatrix(c.loadSet(input, dataset.Read))
	}
	t := samples.OfPictures(c.findPictures(input, samples.Learned{}, false), c.options.Int("channel"))
	if t.Len() == 0 && t.Empty() > 0 {
		c.check(fmt.Errorf("found no objects in %s with --objects %s", input.text(), c.options["objects"]))
	}
	t = c.embedded(t, nil)
	if lists := c.option("among"); lists.given() {
		return c.joined(lists, func(list value) *samples.Table { return c.listed(t, list, c.readExamples(list)) })
	}
	return t
}

func (c *call) readExamples(list value) dataset.Examples {
	purpose, labels := dataset.Purpose(c.options["only"]), ""
	if purpose == dataset.Good {
		labels = dataset.NoLabels
	}
	examples, err := dataset.ReadExamples(list.inputPath(), labels, purpose)
	c.check(err)
	return examples
}

func (c *call) listed(t *samples.Table, list value, examples dataset.Examples) *samples.Table {
	t, err := t.Listed(list.text(), examples.Entries)
	c.check(err)
	return t
}
