package scripts_test

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/synth"
	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/format/npy"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/pipeline"
)

// grouped is a finished run of faces, outliers or cluster.
type grouped struct {
	*pipeline.Finished
	t        *testing.T
	warnings string
}

func runGrouping(t *testing.T, recipe, input string, params param.Values) grouped {
	t.Helper()
	var warnings strings.Builder
	finished, err := pipeline.Run(t.Context(), pipeline.Request{
		Recipe: recipe, Input: input, Params: params, Out: t.TempDir(), Seed: 1, Stderr: &warnings,
	})
	if err != nil {
		t.Fatal(err)
	}
	return grouped{finished, t, warnings.String()}
}

func (g grouped) within(metric string, low, high float64) {
	g.t.Helper()
	if got, found := g.Metric(metric); !found || got < low || got > high {
		g.t.Errorf("%s is %g, want %g to %g:\n%s", metric, got, low, high, strings.Join(g.Summary, "\n"))
	}
}

func (g grouped) column(name string) []string {
	var texts []string
	for _, row := range g.Table.Rows {
		texts = append(texts, row[slices.Index(g.Table.Columns, name)].String())
	}
	return texts
}

func saveNPY(t *testing.T, x *mat.Dense) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "x.npy"))
	if err == nil {
		err = errors.Join(npy.Write(file, x), file.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

// saveSubspaces writes a synthetic set, and returns the parameters that label it.
func saveSubspaces(t *testing.T, settings synth.Settings) (string, param.Values) {
	t.Helper()
	data, err := synth.Subspaces(settings)
	if err != nil {
		t.Fatal(err)
	}
	labels := mat.NewDense(len(data.Labels), 1, nil)
	for i, label := range data.Labels {
		labels.Set(i, 0, float64(label))
	}
	return saveNPY(t, data.X), param.Values{"labels": saveNPY(t, labels), "outlier-label": "0"}
}

func TestFacesOnTheSample(t *testing.T) {
	run := runGrouping(t, "faces", "../testdata/faces", param.Values{"outlier-label": "outlier"})
	run.within("k", 8, 8)
	run.within("f1", 0.95, 1)
	run.within("accuracy", 0.95, 1)
	if want := "sample,label,cluster,score,outlier,note,confidence"; strings.Join(run.Table.Columns, ",") != want {
		t.Errorf("columns %v, want %s", run.Table.Columns, want)
	}
	if summary := runGrouping(t, "outliers", "../testdata/faces", nil).Summary; !strings.Contains(summary[len(summary)-1], `labelled "outlier"`) {
		t.Errorf("no hint at --outlier-label in %q", summary)
	}
	unlabelled := runGrouping(t, "faces", "../testdata/faces", param.Values{"labels": "none"})
	for _, name := range []string{"cluster", "score", "outlier", "confidence"} {
		if !slices.Equal(run.column(name), unlabelled.column(name)) {
			t.Errorf("labels changed the %s column", name)
		}
	}
}

// brightSamples holds three groups of 30 picture-like samples, then 5 outliers,
// with values from about 0 to top.
func brightSamples(t *testing.T, top float64) *mat.Dense {
	t.Helper()
	data, err := synth.Subspaces(synth.Settings{Features: 80, Subspaces: 3, Dimension: 5, PerSubspace: 30, Outliers: 5, Noise: 0.05})
	if err != nil {
		t.Fatal(err)
	}
	highest := linalg.MaxAbs(data.X)
	data.X.Apply(func(_, _ int, v float64) float64 { return top * (1 + v/highest) / 2 }, data.X)
	return data.X
}

func TestUnitsCopiesAndBlanksChangeNothingElse(t *testing.T) {
	columns := param.Values{"samples": "columns"}
	plain := runGrouping(t, "faces", saveNPY(t, brightSamples(t, 1)), columns)
	plain.within("outliers", 5, 5)
	plain.within("k", 3, 3)

	x := brightSamples(t, 255)
	d, n := x.Dims()
	messy := x.Grow(0, 15).(*mat.Dense) // The last column stays black.
	for i := range d {
		for j := range 12 {
			messy.Set(i, n+j, x.At(i, n-1)+0.01*math.Sin(float64(i*j)))
		}
		messy.Set(i, n+12, x.At(i, 0))
		messy.Set(i, n+13, 200+0.01*float64(i%3))
	}
	run := runGrouping(t, "faces", saveNPY(t, messy), columns)
	if got, want := run.column("cluster"), slices.Concat(plain.column("cluster"), slices.Repeat([]string{"0"}, 12), []string{"1", "0", "0"}); !slices.Equal(got, want) {
		t.Errorf("groups %v, want %v", got, want)
	}
	want := slices.Concat([]string{"duplicate of 95"}, slices.Repeat([]string{"nearly the same as 95"}, 11), []string{"duplicate of 1", "nearly blank", "blank"})
	if got := run.column("note")[n:]; !slices.Equal(got, want) {
		t.Errorf("notes %q, want %q", got, want)
	}
	if black := run.column("score")[n+14]; black != "1" {
		t.Errorf("a black frame scores %s", black)
	}
}

func TestClusterScoresOutliersHighest(t *testing.T) {
	input, params := saveSubspaces(t, synth.Settings{Features: 120, Subspaces: 3, Dimension: 3, PerSubspace: 30, Outliers: 4, Noise: 0.02})
	runGrouping(t, "cluster", input, params).within("auc", 1, 1)
}

func TestNoStructureOpensTheSummary(t *testing.T) {
	noise := saveNPY(t, linalg.Gaussian(100, 50, 1))
	for _, recipe := range []string{"faces", "cluster", "outliers"} {
		for input, want := range map[string]bool{noise: true, saveNPY(t, brightSamples(t, 1)): false} {
			first := runGrouping(t, recipe, input, param.Values{"samples": "columns"}).Summary[0]
			if strings.HasPrefix(first, "no clear groups") != want {
				t.Errorf("%s opens with %q; the input is noise: %v", recipe, first, want)
			}
		}
	}
}

// saveStripes writes three classes of 20 pictures of noisy stripes. A class has
// a direction and no phase, so its pixels have no mean pattern.
func saveStripes(t *testing.T) string {
	t.Helper()
	const side = 48
	folder, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	for i := range 60 {
		sine, cosine := math.Sincos(float64(i%3) + 0.1*random.NormFloat64())
		phase, frequency := 7*random.Float64(), 1.2+0.4*random.Float64()
		picture := image.NewGray(image.Rect(0, 0, side, side))
		for p := range picture.Pix {
			wave := math.Sin(phase + frequency*(sine*float64(p%side)+cosine*float64(p/side)))
			picture.Pix[p] = uint8(68 + 30*wave + 120*random.Float64())
		}
		var encoded bytes.Buffer
		class := filepath.Join(folder, strconv.Itoa(i%3))
		err := errors.Join(png.Encode(&encoded, picture), os.MkdirAll(class, 0o777))
		if err = errors.Join(err, os.WriteFile(filepath.Join(class, strconv.Itoa(i)+".png"), encoded.Bytes(), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestFeaturesAreChosenAndKeptInTheModel(t *testing.T) {
	folder := saveStripes(t)
	runGrouping(t, "cluster", folder, param.Values{"features": "pixels"}).within("accuracy", 0, 0.7)
	run := runGrouping(t, "cluster", folder, param.Values{"save-model": "true"})
	run.within("accuracy", 1, 1)
	if said := run.Summary[1]; !strings.HasPrefix(said, "features for groups chosen as ") || strings.Contains(said, "as pixels") {
		t.Errorf("the summary says %q", said)
	}
	runGrouping(t, "apply", folder, param.Values{"model": filepath.Join(run.Out, "model.json")}).within("accuracy", 1, 1)
	runGrouping(t, "cluster", folder, param.Values{"sample": "36"}).within("accuracy", 1, 1)
	for name, value := range map[string]string{"size": "20", "lambda": "1", "normalize": "none"} {
		if first := runGrouping(t, "cluster", folder, param.Values{name: value, "k": "3"}).Summary; !slices.Contains(first, "60 samples × 400 features") {
			t.Errorf("--%s does not keep the pixels: %q", name, first)
		}
	}
}

// saveBlobs writes samples of 64 features around the centres of their groups, and
// returns the parameters that label them.
func saveBlobs(t *testing.T, seed uint64, groups []int) (string, param.Values) {
	t.Helper()
	x, centres, labels := linalg.Gaussian(len(groups), 64, seed), linalg.Gaussian(1000, 64, 0), mat.NewDense(len(groups), 1, nil)
	x.Apply(func(i, j int, v float64) float64 {
		labels.Set(i, 0, float64(groups[i]))
		return centres.At(groups[i], j) + v/2
	}, x)
	return saveNPY(t, x), param.Values{"labels": saveNPY(t, labels), "samples": "rows"}
}

// longTail has 100 groups, more than features, of which half have one sample.
func longTail() (groups []int) {
	for g := range 100 {
		groups = append(groups, slices.Repeat([]int{g}, 100/(g+1))...)
	}
	return groups
}

func TestALongTailAndItsLevels(t *testing.T) {
	input, params := saveBlobs(t, 1, longTail())
	run := runGrouping(t, "cluster", input, params)
	run.within("accuracy", 1, 1)
	aside := runGrouping(t, "faces", input, params)
	aside.within("k", 50, 50)
	aside.within("pair_f1", 1, 1)

	levels, err := dataset.ReadTable(filepath.Join(run.Out, "levels.csv"))
	if err != nil || len(levels.Columns) != 13 {
		t.Fatal(levels, err)
	}
	params["level"] = "2"
	for i, group := range runGrouping(t, "cluster", input, params).column("cluster") {
		if want := levels.Rows[i][2].String(); group != want {
			t.Fatalf("with --level 2, sample %d is in group %s, not %s", i+1, group, want)
		}
	}
}

// The embeddings also fall into a few stable groups, which are not the people.
func TestDrawsOfPeopleKeepTheirLongTail(t *testing.T) {
	all, err := dataset.Read(t.Context(), testenv.Data(t, "people/embeddings.npz"), dataset.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for seed := uint64(28); seed < 32; seed++ {
		random, isDrawn, labels := work.Rand(seed, "people", 0), map[string]bool{}, "label"
		for _, label := range all.Labels {
			isDrawn[label] = random.IntN(2) == 0
		}
		var drawn []int
		for i, label := range all.Labels {
			if isDrawn[label] && random.Float64() < 0.6 {
				drawn, labels = append(drawn, i), labels+"\n"+label
			}
		}
		params := param.Values{"samples": "columns", "labels": saveText(t, "labels.csv", labels)}
		runGrouping(t, "cluster", saveNPY(t, linalg.SelectColumns(all.X, drawn)), params).within("pair_f1", 0.88, 1)
	}
}

func TestNewSamplesFormNewGroupsAfterTheOld(t *testing.T) {
	input, params := saveBlobs(t, 1, longTail())
	params["save-model"] = "true"
	model := runGrouping(t, "cluster", input, params).Out
	for seed, test := range []struct {
		groups []int
		want   string
	}{{[]int{500, 0, 99, 600, 500, 7}, "101 1 100 102 101 8"}, {[]int{700, 600, 0}, "103 102 1"}} {
		input, params = saveBlobs(t, uint64(2+seed), test.groups)
		params["model"], params["save-model"] = model, "true"
		run := runGrouping(t, "apply", input, params)
		if got := strings.Join(run.column("cluster"), " "); got != test.want {
			t.Errorf("groups %s, want %s", got, test.want)
		}
		model = run.Out
	}
}

func TestASampleNearAnOldGroupJoinsANearerNewOne(t *testing.T) {
	input, params := saveBlobs(t, 1, longTail())
	params["save-model"] = "true"
	model := runGrouping(t, "cluster", input, params).Out
	// Each sample lies this far along the way from an old centre to a new one.
	ways, centres := []float64{1, 1, 1, 1, 0.52}, linalg.Gaussian(1000, 64, 0)
	x := mat.NewDense(len(ways), 64, nil)
	x.Apply(func(i, j int, _ float64) float64 { return (1-ways[i])*centres.At(0, j) + ways[i]*centres.At(500, j) }, x)
	run := runGrouping(t, "apply", saveNPY(t, x), param.Values{"model": model, "samples": "rows"})
	if got := strings.Join(run.column("cluster"), " "); got != "101 101 101 101 101" {
		t.Errorf("groups %s, want all in the new one", got)
	}
}

func TestANewPersonGetsANewGroup(t *testing.T) {
	model := runGrouping(t, "cluster", "../testdata/faces/person[1-7]/[01]*.png", param.Values{"save-model": "true"})
	run := runGrouping(t, "apply", "../testdata/faces/person*/[23]*.png", param.Values{"model": model.Out})
	run.within("k", 8, 8)
	run.within("accuracy", 0.97, 1)
}

func TestSizesTellGroupsApart(t *testing.T) {
	x, labels := linalg.Gaussian(120, 10, 1), mat.NewDense(120, 1, nil)
	x.Apply(func(i, j int, v float64) float64 {
		labels.Set(i, 0, float64(i%3))
		return float64((1+j%4)*(2+i%3)) + v/5
	}, x)
	params := param.Values{"labels": saveNPY(t, labels), "save-model": "true"}
	run := runGrouping(t, "cluster", saveNPY(t, x), params)
	run.within("accuracy", 1, 1)
	runGrouping(t, "apply", saveNPY(t, x), param.Values{"labels": params["labels"], "model": run.Out}).within("accuracy", 1, 1)
}

func TestColourTellsGroupsApart(t *testing.T) {
	folder := t.TempDir()
	for i := range 40 {
		// Each shape comes in both colours, at one brightness.
		picture, random := image.NewRGBA(image.Rect(0, 0, 16, 16)), rand.New(rand.NewPCG(1, uint64(i/2)))
		for p := 0; p < len(picture.Pix); p += 4 {
			level := 40 + random.IntN(80)
			picture.Pix[p+i%2], picture.Pix[p+3] = uint8(level*(2-i%2)), 255
		}
		var encoded bytes.Buffer
		class := filepath.Join(folder, strconv.Itoa(i%2))
		err := errors.Join(png.Encode(&encoded, picture), os.MkdirAll(class, 0o777))
		if err = errors.Join(err, os.WriteFile(filepath.Join(class, strconv.Itoa(i)+".png"), encoded.Bytes(), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	runGrouping(t, "cluster", folder, param.Values{"k": "2"}).within("accuracy", 1, 1)
}

func TestMergedPeopleAreNotCalledClear(t *testing.T) {
	for lambda, want := range map[string]bool{"0.4": false, "2": true} {
		run := runGrouping(t, "faces", "../testdata/faces", param.Values{"lambda": lambda, "threshold": "top:fraction=0.15", "outlier-label": "outlier"})
		if accuracy, _ := run.Metric("accuracy"); strings.Contains(strings.Join(run.Summary, "\n"), "(clear)") != want || accuracy > 0.8 != want {
			t.Errorf("λ = %s: %q", lambda, run.Summary)
		}
	}
}

func TestAFewFacesOfEachPersonAreNotOneGroup(t *testing.T) {
	runGrouping(t, "cluster", "../testdata/faces/person*/0*.png", nil).within("k", 8, 8)
}

func TestEachMethodGetsWhatSuitsIt(t *testing.T) {
	const n = 300
	rings, labels := linalg.Gaussian(n, 2, 1), mat.NewDense(n, 1, nil)
	rings.Apply(func(i, j int, noise float64) float64 {
		labels.Set(i, 0, float64(i%2))
		return float64(2+3*(i%2))*math.Cos(2*math.Pi*float64(i)/n+float64(j)*math.Pi/2) + 0.1*noise
	}, rings)
	input, params := saveNPY(t, rings), param.Values{"labels": saveNPY(t, labels), "k": "2"}
	if said := runGrouping(t, "cluster", input, params).Summary; !strings.HasPrefix(said[0], "no clear groups") || !strings.Contains(said[0], "gaussian") {
		t.Errorf("LRR on two rings says %q", said)
	}
	params["method"] = "gaussian"
	runGrouping(t, "cluster", input, params).within("accuracy", 1, 1)

	input, params = saveSubspaces(t, synth.Settings{Features: 120, Subspaces: 3, Dimension: 3, PerSubspace: 30, Noise: 0.02})
	params["method"] = "sim"
	// One sample is so short that it is mostly noise, and stays alone.
	runGrouping(t, "cluster", input, params).within("accuracy", 0.98, 1)
}

func TestAnEmptyZOrEIsSaid(t *testing.T) {
	input := saveNPY(t, brightSamples(t, 1))
	for lambda, want := range map[string]string{"1e-5": "Z is all zero", "1e5": "E is all zero"} {
		run := runGrouping(t, "outliers", input, param.Values{"samples": "columns", "lambda": lambda})
		run.within("outliers", 0, 0)
		if !strings.Contains(run.warnings, want) {
			t.Errorf("λ = %s warned %q", lambda, run.warnings)
		}
	}
}

func TestEveryChoiceWorksInTheRecipes(t *testing.T) {
	input, params := saveSubspaces(t, synth.Settings{Features: 120, Subspaces: 3, Dimension: 3, PerSubspace: 30, Outliers: 10})
	params["k"] = "3"
	for name, choices := range map[string][]string{
		"method":    {"lrr-psd", "lrr:lambda=0.4", "rpca21", "ssc"},
		"affinity":  {"abs", "angular", "neighbours:count=6"},
		"threshold": {"otsu", "support", "top:fraction=0.1", "0.5"},
	} {
		for _, choice := range choices {
			params[name] = choice
			run := runGrouping(t, "faces", input, params)
			run.within("accuracy", 0.95, 1)
			run.within("f1", 0.9, 1)
		}
		delete(params, name)
	}
}

func TestGroupingRefusals(t *testing.T) {
	input := saveNPY(t, brightSamples(t, 1))
	for _, test := range []struct{ recipe, input, name, value, want string }{
		{"cluster", input, "k", "96", "choose k from 1 to 95"},
		{"cluster", input, "lambda", "1e-6", "raise lambda"},
		{"faces", input, "threshold", "otzu", `did you mean "otsu"`},
		{"outliers", input, "method", "sim", "gives no outlier scores"},
		{"cluster", saveNPY(t, mat.NewDense(2, 3, []float64{1, 1, 1, 2, 2, 2})), "k", "2", "setting aside 2 repeated leaves 1 of the 3 samples"},
		{"faces", input, "threshold", "0", "raise --threshold"},
		{"faces", input, "k", "95", "setting aside 5 flagged leaves 90"},
	} {
		params := param.Values{"samples": "columns", test.name: test.value}
		_, err := pipeline.Run(t.Context(), pipeline.Request{Recipe: test.recipe, Input: test.input, Params: params, Out: t.TempDir()})
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s --%s %s: %v", test.recipe, test.name, test.value, err)
		}
	}
}

func TestFacesOnYaleCaltech(t *testing.T) {
	folder := testenv.Data(t, "yale-caltech")
	run := runGrouping(t, "faces", folder, param.Values{"k": "38", "outlier-label": "outlier"})
	run.within("auc", 0.998, 1)
	run.within("f1", 0.95, 1)
	run.within("accuracy", 0.97, 1)
	runGrouping(t, "faces", folder, nil).within("k", 38*0.85, 38*1.15)
}

func TestFewOrNoOutliersAmongYaleFaces(t *testing.T) {
	set, err := dataset.Read(t.Context(), testenv.Data(t, "matrices/yale-caltech-X.npy"),
		dataset.Options{Labels: testenv.Data(t, "matrices/yale-caltech-labels.npy")})
	if err != nil {
		t.Fatal(err)
	}
	var faces, others []int
	for i, label := range set.Labels {
		if label == "0" {
			others = append(others, i)
		} else {
			faces = append(faces, i)
		}
	}
	for _, planted := range []int{0, 12} {
		chosen := slices.Clone(faces)
		for i := range planted {
			chosen = append(chosen, others[i*len(others)/planted])
		}
		input := saveNPY(t, linalg.SelectRows(linalg.Transposed(set.X), chosen))
		flags := runGrouping(t, "outliers", input, param.Values{"samples": "rows"}).column("outlier")
		count := func(flags []string) int { return strings.Count(strings.Join(flags, " "), "true") }
		if wrong, found := count(flags[:len(faces)]), count(flags[len(faces):]); wrong > len(faces)/50 || found < planted-2 {
			t.Errorf("found %d of %d outliers, and flagged %d faces", found, planted, wrong)
		}
	}
}

func TestClusterOnExtendedYaleB(t *testing.T) {
	ten := testenv.Data(t, "matrices/yaleb10.mat")
	runGrouping(t, "cluster", ten, param.Values{"k": "10"}).within("accuracy", 0.97, 1)
	runGrouping(t, "cluster", ten, nil).within("accuracy", 0.95, 1)
	published := param.Values{"k": "10", "normalize": "none", "lambda": "0.18", "affinity": "abs"}
	runGrouping(t, "cluster", ten, published).within("accuracy", 0.5953-0.03, 0.5953+0.03)
}

func TestClusterOnAllOfExtendedYaleB(t *testing.T) {
	testenv.Full(t)
	all := testenv.Data(t, "matrices/YaleB_32x32_ori.mat")
	runGrouping(t, "cluster", all, param.Values{"k": "38"}).within("accuracy", 0.94, 1)
	runGrouping(t, "cluster", all, nil).within("k", 38*0.85, 38*1.15)
}

func TestUnalignedPhotographsHaveNoClearGroups(t *testing.T) {
	for _, folder := range []string{"pascal-s/images", "groups/photos"} {
		if first := runGrouping(t, "cluster", testenv.Data(t, folder), nil).Summary[0]; !strings.HasPrefix(first, "no clear groups") {
			t.Errorf("%s: the summary opens with %q", folder, first)
		}
	}
}

func TestUnrelatedPhotographsAreNotShifted(t *testing.T) {
	if notes := runGrouping(t, "outliers", testenv.Data(t, "groups/photos"), nil).column("note"); slices.Contains(notes, "shifted") {
		t.Error("a photograph is noted as shifted")
	}
}

func TestClusterOnObjectsFacesAndDigits(t *testing.T) {
	testenv.Full(t)
	for folder, least := range map[string]float64{"coil": 0.98, "yale": 0.85, "mnist": 0.94} {
		runGrouping(t, "cluster", testenv.Data(t, "groups/"+folder), nil).within("accuracy", least, 1)
	}
}

func TestOnePersonOfYaleIsMostlyOneGroup(t *testing.T) {
	testenv.Full(t)
	people, _ := filepath.Glob(filepath.Join(testenv.Data(t, "yale-caltech"), "yale*"))
	whole := slices.DeleteFunc(slices.Clone(people), func(folder string) bool {
		k, _ := runGrouping(t, "cluster", folder, nil).Metric("k")
		return k != 1
	})
	if 3*len(whole) <= 2*len(people) {
		t.Errorf("%d of %d people are one group", len(whole), len(people))
	}
}

func TestAFewUnrelatedPicturesAreAGuess(t *testing.T) {
	for k, params := range map[float64]param.Values{4: nil, 2: {"k": "2"}} {
		run := runGrouping(t, "cluster", "../testdata/scenes", params)
		run.within("k", k, k)
		run.within("unclear", 1, 1)
	}
}
