package bind

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/study/samples"
	"github.com/lrrlab/lrrlab/param"
)

var exampleOptions = param.Specs{
	{Name: "only", Type: param.String, Choices: []string{string(dataset.Good), string(dataset.Known)},
		Help: "of a list with a column verdict, such as corrections.csv, read only the good samples, or those with a label"},
	{Name: "among", Type: param.String, Help: "a list of pictures: keep those of the input that it names, with its labels"},
}

func (c *call) readSamples() *samples.Table {
	input := c.arg(1)
	switch {
	case c.options.Has("only") && dataset.IsMatrixCorrections(input.text()):
		examples := c.readExamples(input)
		matrix := value{LValue: lua.LString(examples.Matrix), call: c, name: "matrix"}
		return c.listed(samples.OfMatrix(c.loadSet(matrix, dataset.Read)), input, examples)
	case dataset.IsMatrixFile(input.text()):
		return samples.OfMatrix(c.loadSet(input, dataset.Read))
	}
	channel := c.options.Int("channel")
	t := c.embedded(samples.OfPictures(c.findPictures(channel), channel), nil)
	if list := c.option("among"); list.given() {
		return c.listed(t, list, c.readExamples(list))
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
