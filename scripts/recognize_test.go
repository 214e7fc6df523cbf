package scripts_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/param"
)

func saveText(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// drawKnown lists so many random pictures of the first people in one file, and all other faces in another.
func drawKnown(t *testing.T, folder string, people, each, draw int) (known, rest string) {
	t.Helper()
	set, err := features.Find(t.Context(), folder, features.FindOptions{})
	if err != nil {
		t.Fatal(err)
	}
	known, rest = "path,label\n", "path,label\n"
	counts := map[string]int{}
	for _, i := range work.Rand(1, "known", draw).Perm(len(set.Entries)) {
		label := set.Entries[i].Label
		switch row := fmt.Sprintf("%s,%s\n", set.Entries[i].FullPath(), label); {
		case label == "outlier":
		case counts[label] < each && (counts[label] > 0 || len(counts) < people):
			known += row
			counts[label]++
		default:
			rest += row
		}
	}
	return saveText(t, "known.csv", known), saveText(t, "rest.csv", rest)
}

func (g grouped) says(text string) {
	g.t.Helper()
	if summary := strings.Join(g.Summary, "\n"); !strings.Contains(summary, text) {
		g.t.Errorf("no %q in\n%s", text, summary)
	}
}

// membersFlagged is the share of the samples with a known name that were flagged.
func (g grouped) membersFlagged() float64 {
	names, flags := g.column("predicted"), g.column("outlier")
	var members, flagged float64
	for i, label := range g.column("label") {
		if slices.Contains(names, label) {
			if members++; flags[i] == "true" {
				flagged++
			}
		}
	}
	return flagged / members
}

func TestRecognizeOnTheSample(t *testing.T) {
	t.Parallel()
	run := runGrouping(t, "recognize", "../testdata/faces", param.Values{"known": "../testdata/known.csv"})
	run.within("accuracy", 0.98, 1)
	run.within("auc", 0.98, 1)
	run.within("recall", 0.7, 1)
	run.says("features chosen as (illumination | pixels:size=32)")
	run.says("without the 36 known ones")
	if flagged := run.membersFlagged(); flagged > 0.1 { // the rate for 6 known pictures a name
		t.Errorf("%.3f of the members are flagged", flagged)
	}
	unlabelled := runGrouping(t, "recognize", "../testdata/faces", param.Values{"known": "../testdata/known.csv", "labels": "none"})
	for _, name := range []string{"predicted", "confidence", "score", "outlier"} {
		if !slices.Equal(run.column(name), unlabelled.column(name)) {
			t.Errorf("labels changed the %s column", name)
		}
	}
}

func TestRecognizeFromFewNamesOrPictures(t *testing.T) {
	t.Parallel()
	known, rest := drawKnown(t, "../testdata/faces", 8, 1, 0)
	run := runGrouping(t, "recognize", rest, param.Values{"known": known})
	run.within("accuracy", 0.4, 1)
	run.within("outliers", 0, 0)
	run.says("strangers are not sought")

	known, rest = drawKnown(t, "../testdata/faces", 1, 20, 0)
	run = runGrouping(t, "recognize", rest, param.Values{"known": known})
	run.within("auc", 0.8, 1)
	run.within("recall", 0.5, 1)
}

// The classes are rings, which no subspace holds. The third column is noise in large units.
func TestRecognizeATableInMixedUnits(t *testing.T) {
	t.Parallel()
	random := work.Rand(1, "rings", 0)
	rings := func(count int, radii ...float64) string {
		text := "x,y,noise,label\n"
		for i := range count {
			radius, x, y := radii[i%len(radii)], random.NormFloat64(), random.NormFloat64()
			scale := (radius + random.NormFloat64()/10) / math.Hypot(x, y)
			text += fmt.Sprintf("%g,%g,%g,r%g\n", scale*x, scale*y, 30*random.NormFloat64(), radius)
		}
		return saveText(t, "rings.csv", text)
	}
	run := runGrouping(t, "recognize", rings(600, 1, 3, 9), param.Values{"known": rings(300, 1, 3), "keep": "noise"})
	run.says("features chosen as standardize")
	run.within("accuracy", 0.98, 1)
	run.within("recall", 0.98, 1)
	if flagged := run.membersFlagged(); flagged > 0.1 {
		t.Errorf("%.3f of the members are flagged", flagged)
	}
}

func TestRecognizeYaleFromFourPictures(t *testing.T) {
	for _, set := range []struct {
		folder        string
		people, draws int
		accuracy      float64
	}{{"groups/yale", 15, 4, 0.97}, {"yale-caltech", 38, 1, 0.95}} {
		folder, means := testenv.Data(t, set.folder), map[string]float64{}
		for draw := range set.draws {
			known, rest := drawKnown(t, folder, set.people*2/3, 4, draw)
			run := runGrouping(t, "recognize", rest, param.Values{"known": known})
			for _, name := range []string{"accuracy", "auc", "recall"} {
				value, _ := run.Metric(name)
				means[name] += value / float64(set.draws)
			}
			means["members flagged"] += run.membersFlagged() / float64(set.draws)
		}
		if t.Log(set.folder, means); means["accuracy"] < set.accuracy || means["auc"] < 0.95 || means["recall"] < 0.6 || means["members flagged"] > 0.1 {
			t.Errorf("%s gives %v", set.folder, means)
		}
	}
}
