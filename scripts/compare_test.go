package scripts_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/core/synth"
	"github.com/lrrlab/lrrlab/internal/format/matfile"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/pipeline"
	"github.com/lrrlab/lrrlab/plugins"
)

// labelledFile holds three subspaces and their outliers, with a perfect Z and
// scores that rank the outliers last.
func labelledFile(t *testing.T) string {
	t.Helper()
	data, err := synth.Subspaces(synth.Settings{Features: 40, Subspaces: 3, Dimension: 3, PerSubspace: 30, Outliers: 6, Noise: 0.05, Shuffle: true})
	if err != nil {
		t.Fatal(err)
	}
	n := len(data.Labels)
	labels, z := mat.NewDense(1, n, nil), mat.NewDense(n, n, nil)
	for i, label := range data.Labels {
		labels.Set(0, i, float64(label))
		for j, other := range data.Labels {
			if label == other {
				z.Set(i, j, -1)
			}
		}
	}
	file, err := os.Create(filepath.Join(t.TempDir(), "sets.mat"))
	if err != nil {
		t.Fatal(err)
	}
	err = matfile.Write(file, matfile.Variable{Name: "X", Matrix: data.X}, matfile.Variable{Name: "y", Matrix: labels}, matfile.Variable{Name: "Z", Matrix: z})
	if err := errors.Join(err, file.Close()); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

func compareRequest(t *testing.T, input string, params param.Values) pipeline.Request {
	t.Helper()
	params["var"], params["labels"] = "X", "y"
	return pipeline.Request{Recipe: "compare", Input: input, Params: params, Out: t.TempDir(), Seed: 1}
}

func TestCompareScoresEveryMethod(t *testing.T) {
	input := labelledFile(t)
	request := compareRequest(t, input, param.Values{
		"methods": "lrr, ssc:alpha=9,lambda=30 sim pca:rank=40 broken", "z": input + ":Z", "scores": input + ":y", "outlier-label": "0", "affinity": "abs",
	})
	request.Registry = plugins.NewRegistry()
	err := request.Registry.Methods.Add(plugins.Method{Name: "broken", Fit: func(context.Context, *mat.Dense, param.Values) (*core.Fit, error) {
		return nil, errors.New("out of order")
	}})
	if err != nil {
		t.Fatal(err)
	}
	finished, err := pipeline.Run(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	cell := func(method, column string) string {
		row := slices.Index(finished.Table.Column("method"), result.Text(method))
		if row < 0 {
			t.Fatalf("no row for %s in\n%v", method, finished.Table)
		}
		return finished.Table.Column(column)[row].String()
	}
	for _, want := range [][3]string{
		{"lrr", "nmi", "1"}, {"lrr", "ari", "1"}, {"lrr", "own_ari", "1"}, {"lrr", "own_affinity", "abs"}, {"lrr", "input", "sets.mat"},
		{"lrr", "accuracy", "1"}, {"lrr", "accuracy_sd", "0"}, {"lrr", "auc", "1"},
		{"ssc:alpha=9,lambda=30", "parameters", "alpha=9,candidates=1024,lambda=30"}, {"sim", "auc", ""},
		{"pca:rank=40", "auc", ""}, {"pca:rank=40", "note", "E is zero, so it ranks nothing"},
		{"broken", "note", "out of order"}, {"broken", "accuracy", ""},
		{"sets.mat:Z", "accuracy", "1"}, {"sets.mat:Z", "auc", "0"}, {"sets.mat:Z", "note", "the outliers score lowest"},
		{"sets.mat:Z", "seconds", ""},
	} {
		if got := cell(want[0], want[1]); got != want[2] {
			t.Errorf("%s has %s %q, want %q", want[0], want[1], got, want[2])
		}
	}
}

func TestCompareRefusesWrongCalls(t *testing.T) {
	input := labelledFile(t)
	for want, params := range map[string]param.Values{
		`did you mean "ssc"`:           {"methods": "lrr scc"},
		`no sample has the label "x`:   {"outlier-label": "x"},
		"--scores must be 96 × 1":      {"scores": input + ":Z"},
		"--z must be 96 × 96":          {"z": input + ":X"},
		`did you mean "abs"`:           {"affinity": "abz"},
		"at most the 96 samples":       {"k": "97"},
		"has 3 classes":                {"classes": "4", "outlier-label": "0"},
		"whole numbers from 2":         {"classes": "2,x"},
		"give their size as --classes": {"trials": "3"},
		"for one whole input":          {"classes": "2", "z": input + ":Z"},
		"name the features":            {"features": "auto"},
		"nothing was scored":           {"methods": "", "scores": input + ":y"},
	} {
		if _, err := pipeline.Run(t.Context(), compareRequest(t, input, params)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func runCompare(t *testing.T, request pipeline.Request) *pipeline.Finished {
	t.Helper()
	finished, err := pipeline.Run(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return finished
}

func TestCompareShowsEachMethodsOwnAffinity(t *testing.T) {
	request := compareRequest(t, labelledFile(t), param.Values{"methods": "declared lrr", "outlier-label": "0", "seeds": "1"})
	request.Registry = plugins.NewRegistry()
	declared, _ := request.Registry.Methods.Find("lrr")
	declared.Name, declared.Affinity = "declared", "by-position"
	err := errors.Join(request.Registry.Methods.Add(declared), request.Registry.Affinities.Add(plugins.Affinity{
		Name: "by-position",
		Build: func(ctx context.Context, _ *core.Fit, _ param.Values) (affinity.Operator, error) {
			w := mat.NewDense(96, 96, nil)
			w.Apply(func(i, j int, _ float64) float64 { return 1 / float64(1+(i-j)*(i-j)) }, w)
			return affinity.Abs(ctx, w)
		},
	}))
	if err != nil {
		t.Fatal(err)
	}
	finished := runCompare(t, request)
	metrics := finished.Record.Metrics
	if metrics["declared/accuracy"] != 1 || metrics["lrr/own_accuracy"] != 1 || metrics["declared/own_accuracy"] > 0.6 || math.Abs(metrics["declared/own_ari"]) > 0.1 {
		t.Errorf("got %v", metrics)
	}
	if got := finished.Table.Column("own_affinity"); !slices.Equal(got, []result.Cell{result.Text("by-position"), result.Text("abs")}) {
		t.Errorf("got %v", got)
	}
}

func TestCompareAveragesSubsetsOfSeveralInputs(t *testing.T) {
	first, second := labelledFile(t), labelledFile(t)
	request := compareRequest(t, first, param.Values{
		"more-inputs": param.ListText([]string{second}), "methods": "linear pca:rank=2", "outlier-label": "0", "classes": "2,3", "trials": "5", "seeds": "1",
	})
	finished := runCompare(t, request)
	table := finished.Table
	// Three classes have only three pairs.
	if !slices.Equal(figuresIn(table, "trials"), []float64{3, 3, 1, 1, 3, 3, 1, 1}) || table.Column("input")[4].String() != second {
		t.Fatalf("got\n%v", table)
	}
	file, err := os.ReadFile(filepath.Join(request.Out, "trials.csv"))
	if err != nil {
		t.Fatal(err)
	}
	trials, err := csv.NewReader(bytes.NewReader(file)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	subsets, accuracies := map[string]bool{}, []float64{}
	for _, row := range trials {
		if row[0] == first && row[1] == "2" && row[4] == "pca:rank=2" {
			accuracy, _ := strconv.ParseFloat(row[slices.Index(trials[0], "accuracy")], 64)
			subsets[row[3]], accuracies = true, append(accuracies, accuracy)
		}
	}
	mean, deviation := stat.MeanStdDev(accuracies, nil)
	accuracy, spread := figuresIn(table, "accuracy"), figuresIn(table, "accuracy_sd")
	if len(subsets) != 3 || deviation == 0 || math.Abs(accuracy[1]-mean)+math.Abs(spread[1]-deviation) > 1e-12 || !slices.Equal(accuracy[:4], accuracy[4:]) {
		t.Errorf("got\n%v\nfrom\n%s", table, file)
	}
	markdown, _ := os.ReadFile(filepath.Join(request.Out, "table.md"))
	if want := fmt.Sprintf("| %.1f ± %.1f |", 100*mean, 100*deviation); !strings.Contains(string(markdown), want) {
		t.Errorf("%s is not in\n%s", want, markdown)
	}
	for _, name := range []string{"table.tex", "accuracy-1.pdf", "own_accuracy-2.pdf"} {
		if finished.Record.Outputs[name] == "" {
			t.Errorf("there is no %s", name)
		}
	}
}

func TestLRRsLeadOnYaleBIsTheAffinitys(t *testing.T) {
	input := testenv.Data(t, "matrices/yaleb10.mat")
	metrics := runCompare(t, pipeline.Request{Recipe: "compare", Input: input, Params: param.Values{"methods": "lrr ssc", "seeds": "1"}, Out: t.TempDir(), Seed: 1}).Record.Metrics
	if metrics["lrr/accuracy"] < metrics["ssc/accuracy"]+0.15 || metrics["lrr/own_accuracy"] > metrics["ssc/own_accuracy"]+0.05 {
		t.Errorf("got %v", metrics)
	}
}

func TestCompareNotesNoSourcePosition(t *testing.T) {
	input := labelledFile(t)
	request := compareRequest(t, input, param.Values{"methods": "linear alone", "seeds": "2"})
	request.Registry = plugins.NewRegistry()
	err := request.Registry.Methods.Add(plugins.Method{Name: "alone", Fit: func(_ context.Context, x *mat.Dense, _ param.Values) (*core.Fit, error) {
		return &core.Fit{Data: x, Coefficients: mat.DenseCopyOf(mat.NewDiagDense(96, slices.Repeat([]float64{1}, 96)))}, nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	if note := runCompare(t, request).Table.Column("note")[1].String(); !strings.HasPrefix(note, "no sample is linked") {
		t.Errorf("got %q", note)
	}
}
