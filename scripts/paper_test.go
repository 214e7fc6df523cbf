package scripts_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/pipeline"
)

// reproduce runs a recipe, checks that it wrote the files, and returns its table.
func reproduce(t *testing.T, recipe, input string, params param.Values, files ...string) *result.Table {
	t.Helper()
	out := t.TempDir()
	finished, err := pipeline.Run(t.Context(), pipeline.Request{Recipe: recipe, Input: input, Params: params, Out: out, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range files {
		if _, err := os.Stat(filepath.Join(out, name)); err != nil {
			t.Error(err)
		}
	}
	return finished.Table
}

func figuresIn(table *result.Table, column string) (values []float64) {
	for _, cell := range table.Column(column) {
		values = append(values, cell.Float())
	}
	return values
}

func TestFigure1ClustersWell(t *testing.T) {
	table := reproduce(t, "paper/figure1", "", param.Values{"trials": "2"}, "figure1.png", "figure1.svg")
	if plain := figuresIn(table, "abs"); len(plain) != 2 || slices.Min(plain) < 0.6 || slices.Min(figuresIn(table, "neighbours")) < 0.7 {
		t.Errorf("got\n%v", table)
	}
}

func TestFigure2Falls(t *testing.T) {
	table := reproduce(t, "paper/figure2", "", param.Values{"trials": "1"}, "figure2.png")
	betas, bounds := figuresIn(table, "beta"), figuresIn(table, "bound")
	for i, beta := range betas {
		if beta < bounds[i] || i > 0 && beta >= betas[i-1] {
			t.Fatalf("got\n%v", table)
		}
	}
}

func TestFigure3HasAWindowOfLambda(t *testing.T) {
	testenv.Full(t)
	table := reproduce(t, "paper/figure3", "", param.Values{"trials": "2"}, "figure3a.png", "figure3b.png")
	exact := map[[2]float64]float64{}
	for i, share := range figuresIn(table, "exact") {
		exact[[2]float64{figuresIn(table, "gamma")[i], figuresIn(table, "lambda")[i]}] = share
	}
	for setting, want := range map[[2]float64]float64{{0.1, 0.25}: 1, {0.5, 0.1}: 0, {0.5, 0.3}: 1, {0.6, 0.3}: 1, {0.6, 0.4}: 0, {0.7, 0.2}: 0} {
		if got, ran := exact[setting]; !ran || got != want {
			t.Errorf("at γ and λ = %v, %v of the trials are exact, want %v", setting, got, want)
		}
	}
}

func TestTable1ReachesThePublishedLRR(t *testing.T) {
	testenv.Full(t)
	table := reproduce(t, "paper/table1", testenv.Data(t, "yale-caltech"), param.Values{"seeds": "1"}, "roc.svg")
	const lrr = 3
	if figuresIn(table, "acc_abs")[lrr] < 86.13 || figuresIn(table, "acc_neighbours")[lrr] < 86.13 || figuresIn(table, "auc")[lrr] < 0.992 {
		t.Errorf("got\n%v", table)
	}
}

func TestExtendedYaleBIsNearThePublishedTable(t *testing.T) {
	table := reproduce(t, "paper/eyb", testenv.Data(t, "matrices/yaleb10.mat"), nil)
	const lrr, psd = 3, 4
	if plain := figuresIn(table, "abs"); math.Abs(plain[lrr]-59.53) > 3 || math.Abs(plain[psd]-60) > 3 {
		t.Errorf("got\n%v", table)
	}
}
