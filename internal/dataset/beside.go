package dataset

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/internal/format/sheet"
)

func isSplitName(name string) bool { return isOneOf(baseName(name), "split subset set partition") }

func isBatchName(name string) bool {
	return slices.ContainsFunc(words(name), func(word string) bool {
		return isOneOf(word, "batch batche plate site lot run session experiment camera scanner instrument device hospital source")
	}) && (len(words(name)) == 1 || len(words(baseName(name))) == 1 && len(words(name)) == 2)
}

// Splits returns the first folder of each name that is called as a split is, such as train, or "".
func Splits(names []string) []string {
	splits := make([]string, len(names))
	for i, name := range names {
		if folder, _, below := strings.Cut(name, "/"); below && slices.ContainsFunc(words(folder), func(word string) bool {
			return isOneOf(word, "train training test testing val valid validation dev eval")
		}) {
			splits[i] = folder
		}
	}
	return splits
}

// Beside names the columns or variables of a file that say where its samples come from.
type Beside struct {
	Split   string
	Batches []string
	// All has every heading.
	All []string
}

// FindBeside goes by the headings of a table, or the names of variables. Any other file has none.
func FindBeside(path string) (b Beside) {
	_ = withFile(path, func(file *io.SectionReader) error { // reading the samples reports any error
		if isArrayFile(path) {
			variables, err := readVariables(path, file)
			for _, a := range variables {
				if a.IsVector() || a.Text != nil {
					b.All = append(b.All, a.Name)
				}
			}
			return err
		}
		if !sheet.HasExtension(path) {
			return nil
		}
		reader, err := sheet.NewReader(file)
		if err == nil {
			if at := slices.IndexFunc(reader.Head, func(row sheet.Row) bool { return !isComment(row) }); at >= 0 {
				b.All = reader.Head[at].Cells
			}
		}
		return err
	})
	for _, name := range b.All {
		if isSplitName(name) && b.Split == "" {
			b.Split = name
		} else if isBatchName(name) {
			b.Batches = append(b.Batches, name)
		}
	}
	return b
}

// ReadBeside returns the labels that a file of samples would have under options.Labels.
func ReadBeside(ctx context.Context, path string, options Options) (cells []string, err error) {
	err = Each(ctx, path, options, func(batch *Set) error {
		cells = append(cells, batch.Labels...)
		return nil
	})
	return cells, err
}

// JoinBeside returns what a column of a list gives each of the named samples, or "".
func JoinBeside(file, column string, names []string) ([]string, error) {
	list, err := readList(file, column)
	if err != nil || list.labels == nil {
		return nil, err
	}
	cells, _, err := list.join(names)
	return cells, err
}
