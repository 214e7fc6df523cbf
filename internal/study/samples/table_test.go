package samples_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/study/samples"
)

func numbers(values ...float64) (cells []result.Cell) {
	for _, v := range values {
		cells = append(cells, result.Number(v))
	}
	return cells
}

func csvOf(t *testing.T, table *result.Table) string {
	t.Helper()
	var text strings.Builder
	if err := table.WriteCSV(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// untidy lists a picture, a damaged file, a copy of the first, a black frame and two more pictures.
func untidy(t *testing.T) *features.Set {
	t.Helper()
	folder := t.TempDir()
	for name, pixels := range map[string]string{
		"a": "9 8 1 7 9 2 3 9 8", "b": "9", "c": "9 8 1 7 9 2 3 9 8", "d": "0 0 0 0 0 0 0 0 0", "e": "1 9 9 9 1 9 9 9 1", "f": "9 1 9 1 9 1 9 1 9",
	} {
		if err := os.WriteFile(filepath.Join(folder, name+".pgm"), []byte("P2 3 3 9 "+pixels+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	set, err := features.Find(t.Context(), folder, features.FindOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func prepared(t *testing.T, table *samples.Table) *samples.Table {
	t.Helper()
	extraction, err := table.Extract(t.Context(), features.Builtins(), features.Chain{})
	if err == nil {
		table, err = table.WithFeatures(extraction).Prepare(t.Context(), features.Builtins(), nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestResultsOfASubsetReachEveryInput(t *testing.T) {
	set := untidy(t)
	all := prepared(t, samples.OfPictures(set, 0))
	part := all.Subset([]int{0, 3, 4})
	if !slices.Equal(part.Names(), []string{"a.pgm", "e.pgm", "f.pgm"}) || !mat.Equal(part.X().ColView(1), all.X().ColView(3)) {
		t.Fatalf("the subset is of %q", part.Names())
	}
	results := part.With(map[string][]result.Cell{
		samples.Cluster: numbers(1, 2, 2), samples.Confidence: numbers(0.123456, 1, 1), samples.Note: {result.Text("late")},
	}, map[string]result.Cell{samples.Cluster: result.Number(0), samples.Confidence: result.Number(0)}).Results()

	want := "sample,label,cluster,score,outlier,note,confidence\na.pgm,,1,,,late,0.1235\nb.pgm,,,,,CAUSE,\n" +
		"c.pgm,,1,,,duplicate of a.pgm,0.1235\nd.pgm,,0,,,blank,\ne.pgm,,2,,,,1\nf.pgm,,2,,,,1\n"
	cause := results.Rows[1][5]
	results.Rows[1][5] = result.Text("CAUSE")
	if got := csvOf(t, results); got != want || cause.String() != set.Entries[1].Skipped || all.Column(samples.Cluster) != nil {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	again, err := samples.OfResults(results, set)
	if err != nil || again.Len() != 5 || csvOf(t, again.Results()) != want {
		t.Errorf("the results do not come back: %v", err)
	}
}

func TestShardsOfAStreamEqualTheWhole(t *testing.T) {
	learned := prepared(t, samples.OfPictures(untidy(t), 0)).Learned
	results := func(from, to int) *result.Table {
		stream := samples.Stream{From: from, To: to, Step: func(ctx context.Context, batch *samples.Table) (*samples.Table, error) {
			return learned.Apply(ctx, features.Builtins(), batch)
		}}
		if err := stream.AddPictures(t.Context(), samples.OfPictures(untidy(t), 0)); err != nil {
			t.Fatal(err)
		}
		return stream.Results()
	}
	whole := csvOf(t, results(0, 6))
	if !strings.Contains(whole, "duplicate of a.pgm") {
		t.Errorf("no repeat is noted in\n%s", whole)
	}
	for cut := range 7 {
		if joined := csvOf(t, result.Join([]*result.Table{results(0, cut), results(cut, 6)})); joined != whole {
			t.Errorf("cut at %d, the shards give\n%s", cut, joined)
		}
	}
}

func TestAStreamOfLongColumnsTakesSmallerBatches(t *testing.T) {
	largest := 0
	stream := samples.Stream{To: 100, Steps: samples.Learned{Length: 1 << 22}, Step: func(_ context.Context, batch *samples.Table) (*samples.Table, error) {
		largest = max(largest, batch.Total())
		return batch, nil
	}}
	whole := samples.OfPictures(untidy(t), 0)
	if err := stream.AddPictures(t.Context(), whole); err != nil || largest != 2 || len(stream.Results().Rows) != whole.Total() {
		t.Errorf("the largest batch had %d of %d pictures: %v", largest, whole.Total(), err)
	}
}
