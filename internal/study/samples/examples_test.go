package samples

import (
	"fmt"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/dataset"
)

func TestListedFindsNamesAsASpreadsheetSavesThem(t *testing.T) {
	table := OfMatrix(&dataset.Set{X: mat.NewDense(1, 5, []float64{1, 2, 3, 4, 5}), Names: []string{"007", "a", "caf\xe9", "b", "b"}})
	for names, want := range map[string]string{"caf%E9 7": "[007 caf\xe9] [1 0] [1 3]", "c": "not among the samples", "b": "several samples"} {
		var entries []dataset.Entry
		for i, name := range strings.Fields(names) {
			entries = append(entries, dataset.Entry{Path: name, Label: fmt.Sprint(i)})
		}
		listed, err := table.Listed("list.csv", entries)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(listed.Names(), listed.Labels(), listed.X().RawRowView(0))
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %s", names, got)
		}
	}
}
