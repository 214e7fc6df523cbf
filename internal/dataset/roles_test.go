package dataset

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/format/matfile"
	"github.com/lrrlab/lrrlab/internal/format/npy"
)

// tableOf saves a header and 24 rows that follow a pattern, and returns their eight features.
func tableOf(t *testing.T, header, pattern string) (file string, x *mat.Dense) {
	t.Helper()
	rng, x := rand.New(rand.NewPCG(3, 4)), mat.NewDense(8, 24, nil)
	text := header + "\n"
	for j, id := range rng.Perm(24) {
		var features []string
		for i := range 8 {
			x.Set(i, j, rng.NormFloat64())
			features = append(features, fmt.Sprint(x.At(i, j)))
		}
		text += strings.NewReplacer(
			"{x}", strings.Join(features, ","), "{spaced}", strings.Join(features, " "), "{row}", fmt.Sprint(j+1), "{id}", fmt.Sprint(1000+7*id),
			"{pair}", fmt.Sprint(1000+j/2), "{plate}", fmt.Sprint(5+3*(id/2)),
			"{class}", fmt.Sprint(j%3), "{name}", []string{"cat", "dog", "eel"}[j%3], "{hot}", []string{"1,0,0", "0,1,0", "0,0,1"}[j%3],
		).Replace(pattern) + "\n"
	}
	return save(t, "a.csv", text), x
}

const eight = "a,b,c,d,e,f,g,h"

func TestOnlyFeaturesAreFeatures(t *testing.T) {
	for _, c := range []struct{ name, header, pattern, sample, label string }{
		{"IDs without a header", "", "{id},{name},{x}", "", "cat"},
		{"IDs under any name", "Probe," + eight, "{id},{x}", "", ""},
		{"an index that repeats", "," + eight, "{class},{x}", "0", ""},
		{"saved twice by R", ",X," + eight, "{row},{row},{x}", "1", ""},
		{"R's write.table", `"a" "b" "c" "d" "e" "f" "g" "h" "kind"`, `"s {row}" {spaced} "a {name}"`, "s 1", "a cat"},
		{"one-hot labels", eight + ",class_0,class_1,label_eel", "{x},{hot}", "1", ""},
		{"a code beside its name", eight + ",kind,kind_name", "{x},{class},{name}", "1", "cat"},
		{"ImageJ", " ,Label," + eight, "{row},cell{id}.tif,{x}", "1", ""},
		{"years", "country,2001,2002,2003,2004,2005,2006,2007,2010", "c{row},{x}", "c1", ""},
		{"dotted dates", "day," + eight, "{row}.03.2024,{x}", "1.03.2024", ""},
	} {
		file, x := tableOf(t, c.header, c.pattern)
		set, err := Read(t.Context(), file, Options{})
		if err != nil || !mat.Equal(set.X, x) || !strings.HasPrefix(set.Names[0], c.sample) || append(set.Labels, "")[0] != c.label {
			t.Errorf("%s: got %s", c.name, show(set, err))
		}
	}
}

func TestAColumnLikeLabelsIsNeverGuessed(t *testing.T) {
	for _, header := range []string{"", eight + ",Befund"} {
		file, x := tableOf(t, header, "{x},{class}")
		_, err := Read(t.Context(), file, Options{})
		wantError(t, err, true, "give --labels 9")
		if set, err := Read(t.Context(), file, Options{Labels: "9"}); err != nil || !mat.Equal(set.X, x) {
			t.Errorf("got %s", show(set, err))
		}
		if set, err := Read(t.Context(), file, Options{Labels: NoLabels}); err != nil || set.X.RawMatrix().Rows != 9 {
			t.Errorf("got %s", show(set, err))
		}
	}
}

func TestLabelsAreNoticedAmongPixelsAndInSortedFiles(t *testing.T) {
	var pixels, border, sorted strings.Builder
	for i := range 1200 {
		fmt.Fprintf(&pixels, "%d,%d,%d,%d\n", i%17, i%16, i%15, i%10)
		fmt.Fprintf(&border, "0,%d,%d,%d\n", i%17, i%16, i%10/9)
		fmt.Fprintf(&sorted, "%d.5,.25,.75,%d\n", i, i/1100)
	}
	for _, text := range []string{pixels.String(), sorted.String()} {
		_, err := Read(t.Context(), save(t, "a.csv", text), Options{})
		wantError(t, err, true, "give --labels 4")
	}
	if _, err := Read(t.Context(), save(t, "a.csv", border.String()), Options{}); err != nil {
		t.Error(err)
	}
}

func TestADominantColumnIsNamed(t *testing.T) {
	for _, c := range []struct {
		header, pattern, drop string
		isID                  bool
	}{
		{"name,barcode," + eight, "s{row},{id}{id},{x}", "barcode", true},
		{"patient," + eight, "{pair},{x}", "patient", true},
		{"year," + eight, "2024,{x}", "year", false},
		{eight + ",year,when", "{x},202{class},17{id}{id}.5", "year,when", false},
		{eight + ",plate no", "{x},{plate}", "9", false},
		{"", "{x},{row}.25", "9", true},
	} {
		file, x := tableOf(t, c.header, c.pattern)
		_, err := Read(t.Context(), file, Options{Labels: NoLabels})
		wantError(t, err, true, "--drop "+c.drop+" ")
		if set, err := Read(t.Context(), file, Options{Drop: c.drop}); err != nil || !mat.Equal(set.X, x) || set.Warnings != nil {
			t.Errorf("%s: got %s", c.pattern, show(set, err))
		}
		for _, keep := range []string{c.drop, KeepAll} {
			if set, err := Read(t.Context(), file, Options{Keep: keep, Labels: NoLabels}); err != nil || set.X.RawMatrix().Rows <= 8 {
				t.Errorf("%s: got %s", c.pattern, show(set, err))
			}
		}
		if _, err := Read(t.Context(), file, Options{Standardized: true, Labels: NoLabels}); (err != nil) != c.isID {
			t.Errorf("%s, standardized: got %v", c.pattern, err)
		}
	}
}

func TestLargeMeasurementsAreFeatures(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for name, c := range map[string]struct {
		value    func(sample, feature int) float64
		warnings int
	}{
		"mixed units": {func(_, i int) float64 {
			return math.Round([]float64{800, 100, 20, 13, 5, 2, 2, 1}[i] * (0.4 + rng.Float64()))
		}, 1},
		"a baseline":           {func(int, int) float64 { return 1000 + rng.Float64() }, 0},
		"principal components": {func(_, i int) float64 { return rng.NormFloat64() * math.Pow(1e-4, float64(min(1, i/3))) }, 0},
		"one wild cell":        {func(j, i int) float64 { return rng.NormFloat64() + 1e9*float64(1-min(1, i+j)) }, 0},
		"sparse":               {func(j, i int) float64 { return float64((1 - min(1, (i+j)%8)) * (i + 1)) }, 0},
	} {
		x := mat.NewDense(60, 8, nil)
		x.Apply(func(j, i int, _ float64) float64 { return c.value(j, i) }, x)
		var packed strings.Builder
		if err := npy.Write(&packed, x); err != nil {
			t.Fatal(err)
		}
		if set, err := Read(t.Context(), save(t, "a.npy", packed.String()), Options{Samples: Rows}); err != nil || len(set.Warnings) != c.warnings {
			t.Errorf("%s: got %+v, %v", name, set, err)
		}
	}
}

func TestANumericHeaderIsAHeader(t *testing.T) {
	const genes = "7157,672,1956,4609,3845,5290,673,5728"
	for _, c := range [][2]string{
		{"," + genes, "s{row},{x}"},
		{genes, "{x}"},
		{`gene,"7,157",672,"1,956",4609,3845,5290,673,5728`, "s{row},{x}"},
		{genes, "s{row},{x}"}, // R's write.table
		{",.3,.1,.2,.7,.5,.4,.9,.8", "{row},{x}"},
	} {
		file, x := tableOf(t, c[0], c[1])
		if set, err := Read(t.Context(), file, Options{}); err != nil || !mat.Equal(set.X, x) || len(set.Features) != 8 {
			t.Errorf("%s: got %s", c[0], show(set, err))
		}
	}
	short := save(t, "a.tsv", "1001\t1002\t1003\ng1\t.5\t.1\t.2\ng2\t.3\t.9\t.4\n")
	if got := show(Read(t.Context(), short, Options{Samples: Columns})); got != "[[0.5 0.3] [0.1 0.9] [0.2 0.4]] [1001 1002 1003] []" {
		t.Errorf("got %s", got)
	}
	counts := save(t, "a.csv", "7157,672,1956\n1,5,2\n4,0,3\n2,2,7\n0,6,1\n")
	_, err := Read(t.Context(), counts, Options{})
	wantError(t, err, true, "--header yes")
	for n, options := range map[int][]Options{4: {{Header: HasHeader}, {Columns: []string{"672", "7157"}}}, 5: {{Header: NoHeader}}} {
		for _, o := range options {
			if set, err := Read(t.Context(), counts, o); err != nil || len(set.Names) != n {
				t.Errorf("%+v: got %s", o, show(set, err))
			}
		}
	}
}

func TestAnUnnamedRowOfTotalsIsRefused(t *testing.T) {
	_, err := Read(t.Context(), save(t, "a.csv", strings.Repeat(".5,.25,1.5\n1.5,.75,.5\n", 6)+"\n12,6,12\n"), Options{})
	wantError(t, err, false, "sum of the others")
}

func TestLabelFilesAsProgramsSaveThem(t *testing.T) {
	table := save(t, "a.csv", ",a\n0,.5\n1,.25\n2,.75\n3,.5\n") // pandas counts from 0
	for name, text := range map[string]string{
		"R, which counts from 1": ",x\n1,2\n2,1\n3,1\n4,2\n",
		"one-hot":                "0,1\n1,0\n1,0\n0,1\n",
		"one-hot with a header":  "cat,dog\n0.0,1.0\n1.0,0.0\n1.0,0.0\n0.0,1.0\n",
	} {
		set, err := Read(t.Context(), table, Options{Labels: save(t, "labels.csv", text)})
		if got := show(set, err); !strings.HasSuffix(got, "[0 1 2 3] [2 1 1 2]") {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestFeatureNamesDoNotTurnAMatrix(t *testing.T) {
	var packed strings.Builder
	err := matfile.Write(&packed, matfile.Variable{Name: "X", Matrix: mat.NewDense(9, 4, nil)}, matfile.Variable{Name: "labels", Text: strings.Fields("a b c d")})
	if err != nil {
		t.Fatal(err)
	}
	_, err = Read(t.Context(), save(t, "a.mat", packed.String()), Options{})
	wantError(t, err, true, "no two values of labels are alike")
}
