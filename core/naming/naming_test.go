package naming

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// blobs has so many samples of each name in turn, around a corner of a simplex.
func blobs(names, each int, seed uint64) (x *mat.Dense, labels []string) {
	x = linalg.Gaussian(12, names*each, seed)
	for j := range names * each {
		x.Set(j%names, j, x.At(j%names, j)+8)
		labels = append(labels, fmt.Sprint("name ", j%names+8))
	}
	return x, labels
}

func learn(t *testing.T, x *mat.Dense, labels []string) (*Classifier, HeldOut) {
	t.Helper()
	c, held, err := Learn(t.Context(), x, labels, kernels[1])
	if err != nil {
		t.Fatal(err)
	}
	return c, held
}

// refit solves the ridge system without some samples, by gonum, and judges one of them.
func refit(t *testing.T, c *Classifier, without func(j int) bool, i int) (Verdict, []float64) {
	t.Helper()
	distance := func(a, b int) float64 {
		var difference mat.VecDense
		difference.SubVec(linalg.Dense(c.Known.Matrix).RowView(a), linalg.Dense(c.Known.Matrix).RowView(b))
		return mat.Dot(&difference, &difference)
	}
	kept := slices.DeleteFunc(linalg.Span(0, len(c.NameOf)), without)
	system, values := mat.NewDense(len(kept), len(kept), nil), mat.NewVecDense(len(kept), nil)
	distances := slices.Repeat([]float64{math.Inf(1)}, len(c.NameOf))
	for a, j := range kept {
		distances[j] = distance(i, j)
		values.SetVec(a, math.Exp(-c.Gamma*distances[j]))
		for b, k := range kept {
			system.Set(a, b, math.Exp(-c.Gamma*distance(j, k)))
		}
		system.Set(a, a, 1+c.Gamma*c.Ridge)
	}
	if err := values.SolveVec(system, values); err != nil {
		t.Fatal(err)
	}
	shares := make([]float64, len(c.Names))
	for a, j := range kept {
		shares[c.NameOf[j]] += values.AtVec(a)
	}
	return c.judge(shares, distances), shares
}

func TestLeavingOutEqualsFittingAgain(t *testing.T) {
	const names, each = 4, 7
	x, labels := blobs(names, each, 1)
	labels[5] = labels[6]
	c, held := learn(t, x, labels)
	if !slices.Contains(held.Misnamed, 5) || len(held.Misnamed) > 3 {
		t.Errorf("misnamed %v, want the sample with the wrong label", held.Misnamed)
	}
	var strangers []float64
	for i, score := range held.Members {
		if want, _ := refit(t, c, func(j int) bool { return j == i }, i); math.Abs(score-want.Score) > 1e-8 {
			t.Errorf("sample %d scores %v, want %v", i, score, want.Score)
		}
		want, _ := refit(t, c, func(j int) bool { return labels[j] == labels[i] }, i)
		strangers = append(strangers, want.Score)
	}
	near := func(a, b float64) bool { return math.Abs(a-b) < 1e-8 }
	if slices.Sort(strangers); len(strangers) != names*each || !slices.EqualFunc(slices.Sorted(slices.Values(held.Strangers)), strangers, near) {
		t.Errorf("strangers score %v, want %v", held.Strangers, strangers)
	}

	rating, err := Rate(t.Context(), x, labels)
	c.Kernel = rating.Kernel
	var want float64
	for i, name := range c.NameOf {
		_, shares := refit(t, c, func(j int) bool { return j == i }, i)
		shares[name]--
		want += math.Pow(linalg.Norm(shares), 2) / (names * each)
	}
	if err != nil || !near(rating.Error, want) {
		t.Errorf("the error is %v (%v), want %v", rating.Error, err, want)
	}
}

func TestLatin1NamesSurviveJSON(t *testing.T) {
	var read Names
	names := Names{"caf\xe8", "caf\xe9", "café", "50%"}
	if text, err := json.Marshal(names); err != nil || json.Unmarshal(text, &read) != nil || !slices.Equal(read, names) {
		t.Errorf("%q became %q: %v", names, read, err)
	}
}

func TestVerdictsIgnoreUnitsAndSurviveJSON(t *testing.T) {
	x, labels := blobs(3, 6, 1)
	fresh, wanted := blobs(3, 100, 2)
	c, _ := learn(t, x, labels)
	if want := []string{"name 8", "name 9", "name 10"}; !slices.Equal(c.Names, want) {
		t.Errorf("the names are %q, want %q", c.Names, want)
	}
	verdicts := c.Classify(fresh)
	text, err := json.Marshal(c)
	var read Classifier
	if err != nil || json.Unmarshal(text, &read) != nil || !read.Fits(12) || read.Fits(11) || !slices.Equal(read.Classify(fresh), verdicts) {
		t.Errorf("the stored classifier differs (%v)", err)
	}
	for _, m := range []*mat.Dense{x, fresh} {
		m.Apply(func(_, _ int, v float64) float64 { return 1e150 * (v + 1e4) }, m)
	}
	c, _ = learn(t, x, labels)
	for i, v := range c.Classify(fresh) {
		if c.Names[v.Name] != wanted[i] || math.Abs(v.Score-verdicts[i].Score) > 1e-6 {
			t.Fatalf("sample %d of %s gets %v, and in other units %v", i, wanted[i], verdicts[i], v)
		}
	}
}

func TestKnownSamplesKeepTheirNames(t *testing.T) {
	x, labels := blobs(2, 10, 1)
	labels[2] = labels[3]
	x.SetCol(1, mat.Col(nil, 0, x))
	c, _ := learn(t, x, labels)
	for i, v := range c.Classify(x) {
		// The first two are one sample under two names.
		if isKnown := v == (Verdict{Name: c.NameOf[i], Nearest: i, Confidence: 1}); isKnown != (i > 1) {
			t.Errorf("sample %d gets %v", i, v)
		}
	}
}

func TestInvertAtTheWorstCondition(t *testing.T) {
	const n = 700
	x, labels := linalg.Gaussian(1, n, 1), slices.Repeat([]string{"a"}, n)
	p := newProblem(x, labels)
	if err := p.solve(t.Context(), kernels[1]); err != nil {
		t.Fatal(err)
	}
	system := p.values(p.distances)
	linalg.AddProduct(system, p.Gamma*p.Ridge, linalg.Identity(n), linalg.Identity(n))
	if !mat.EqualApprox(linalg.Product(system, p.inverse), linalg.Identity(n), 1e-6) {
		t.Error("the inverse is wrong")
	}
}
