package scripts_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/core/metrics"
	"github.com/lrrlab/lrrlab/core/synth"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/pipeline"
)

const threePeople = "../testdata/faces/person[123]/*.png"

// correcting returns some parameters, a model to save, and the corrections that a run's report would
// export. Edits hold a label and a verdict, as "Ann,good", by sample; renamed holds the groups' new names.
func (g grouped) correcting(params param.Values, edits, renamed map[string]string) param.Values {
	text, flags := "sample,label,verdict,checked\n", g.column("outlier")
	labels := g.column("cluster")
	if slices.Contains(g.Table.Columns, "predicted") {
		labels = g.column("predicted")
	}
	for i, sample := range g.column("sample") {
		label := labels[i]
		if g.Table.Column("predicted") == nil && label != "" {
			label = "Group " + label
		}
		row := cmp.Or(renamed[label], label) + ",good,no"
		if edit, found := edits[sample]; found {
			row = edit + ",yes"
		} else if flags[i] == "true" || label == "Group 0" {
			row = ",bad,no"
		}
		text += sample + "," + row + "\n"
	}
	all := param.Values{"corrections": saveText(g.t, "corrections.csv", text), "save-model": "true"}
	maps.Copy(all, params)
	return all
}

// having counts the samples whose names start with a prefix, and that have a value in a column.
func (g grouped) having(prefix, column, value string) (count int) {
	for i, cell := range g.column(column) {
		if cell == value && strings.HasPrefix(g.Table.Rows[i][0].String(), prefix) {
			count++
		}
	}
	return count
}

// andItsModel returns a run, and that of its model on the same input.
func (g grouped) andItsModel(input string) []grouped {
	return []grouped{g, runGrouping(g.t, "apply", input, param.Values{"model": g.Out})}
}

func TestOneMoveSplitsAGroup(t *testing.T) {
	for _, params := range []param.Values{{"k": "2", "features": "pixels"}, {"k": "2", "features": "pixels", "sample": "70"}} {
		first := runGrouping(t, "cluster", threePeople, params)
		groups := first.column("cluster")
		// One of the two people who share a group gets a name.
		person := map[bool]string{true: "person1/", false: "person3/"}[groups[10] == groups[40] || groups[10] == groups[70]]
		edits := map[string]string{person + "11.png": "Cy,good", "person2/03.png": ",bad"}
		second := runGrouping(t, "cluster", threePeople, first.correcting(params, edits, nil))
		second.within("checked", 2, 2)
		if got := strings.Join(second.Table.Columns[6:], " "); got != "confidence checked group_name" {
			t.Errorf("the last columns are %s", got)
		}
		for _, run := range second.andItsModel(threePeople) {
			run.within("accuracy", 0.95, 1)
			if named, bad := run.having(person, "group_name", "Cy"), run.having("", "outlier", "true"); named < 28 || bad != 1 || run.having("person2/03", "cluster", "0") != 1 {
				t.Errorf("%v: %d are named, and %d flagged", params, named, bad)
			}
		}
	}
}

func TestMarksReachOthersOnlyIfTheyLieTogether(t *testing.T) {
	for _, params := range []param.Values{{}, {"good": threePeople, "labels": "none"}} {
		first := runGrouping(t, "outliers", threePeople, params)
		for marked, want := range map[int][2]int{2: {2, 2}, 15: {22, 30}} {
			edits := map[string]string{}
			for k := range marked {
				edits[fmt.Sprintf("person3/%02d.png", 2*k+1)] = ",bad"
			}
			for _, run := range runGrouping(t, "outliers", threePeople, first.correcting(params, edits, nil)).andItsModel(threePeople) {
				own := run.having("person3", "outlier", "true")
				if others := run.having("", "outlier", "true") - own - first.having("", "outlier", "true"); own < want[0] || own > want[1] || others > 2 {
					t.Errorf("%v: after %d marks, %d of that person are flagged, and %d others", params, marked, own, others)
				}
			}
		}
	}
}

func TestCheckedGoodSamplesJoinTheGood(t *testing.T) {
	params, edits := param.Values{"good": "../testdata/faces/person[12]/*.png", "labels": "none"}, map[string]string{}
	for k := range 10 {
		edits[fmt.Sprintf("person3/%02d.png", 3*k+1)] = ",good"
	}
	first := runGrouping(t, "outliers", threePeople, params)
	second := runGrouping(t, "outliers", threePeople, first.correcting(params, edits, nil))
	if before, after := first.having("person3", "outlier", "true"), second.having("person3", "outlier", "true"); before < 25 || after > 8 {
		t.Errorf("of the third person, %d were flagged and now %d are", before, after)
	}
}

func TestCorrectionsTeachNames(t *testing.T) {
	known, _ := drawKnown(t, "../testdata/faces/person[12]/*.png", 2, 8, 0)
	params := param.Values{"known": known, "features": "pixels"}
	edits := map[string]string{"person2/03.png": ",bad"}
	for k := range 8 {
		edits[fmt.Sprintf("person3/%02d.png", 4*k+1)] = "Cy,good"
	}
	first := runGrouping(t, "recognize", threePeople, params)
	for _, run := range runGrouping(t, "recognize", threePeople, first.correcting(params, edits, map[string]string{"person1": "Ann"})).andItsModel(threePeople) {
		ann, cy, kept := run.having("person1", "predicted", "Ann"), run.having("person3", "predicted", "Cy"), run.having("person3", "outlier", "false")
		if ann < 28 || cy < 28 || kept < 24 || run.having("person2/03", "outlier", "true") != 1 {
			t.Errorf("%d are Ann and %d Cy, of whom %d are kept", ann, cy, kept)
		}
	}
}

func TestCorrectionsTeachDefects(t *testing.T) {
	const input = "../testdata/washers/test"
	params := param.Values{"good": "../testdata/washers/good"}
	first := runGrouping(t, "defects", input, params)
	for _, run := range runGrouping(t, "defects", input, first.correcting(params, map[string]string{"21.jpg": ",bad", "27.jpg": ",good"}, nil)).andItsModel(input) {
		if run.having("21.jpg", "outlier", "true")+run.having("27.jpg", "outlier", "false")+run.having("22.jpg", "outlier", "false") != 3 {
			t.Error(run.Table)
		}
	}
}

func TestCorrectionsOfAnotherInput(t *testing.T) {
	input, _ := saveSubspaces(t, synth.Settings{Features: 10, Subspaces: 2, Dimension: 2, PerSubspace: 20})
	run := runGrouping(t, "cluster", input, param.Values{"samples": "columns", "corrections": saveText(t, "some.csv", "sample,verdict\n3,bad\ngone,bad\n")})
	if run.column("outlier")[2] != "true" || !strings.Contains(run.warnings, "1 of the 2 rows") {
		t.Error(run.warnings, run.Table)
	}
	_, err := pipeline.Run(t.Context(), pipeline.Request{Recipe: "cluster", Input: input, Params: param.Values{"samples": "columns", "corrections": saveText(t, "none.csv", "path,verdict\na.png,bad\n")}})
	if err == nil || !strings.Contains(err.Error(), "names none of the samples") {
		t.Error(err)
	}
}

// TestFiveCorrectionsImproveTheRest puts five wrong samples right, and scores all the others.
func TestFiveCorrectionsImproveTheRest(t *testing.T) {
	testenv.Full(t)
	dino := `dino:model="` + testenv.Dino(t) + `"`
	for _, set := range [][2]string{{"letters", dino}, {"steel", dino}, {"things", dino}, {"aerial", dino}, {"signs", dino}, {"mnist", "pixels"}, {"coil", "pixels"}} {
		input, params := testenv.Data(t, "groups/"+set[0]), param.Values{"features": set[1]}
		first := runGrouping(t, "cluster", input, params)
		labels, found := first.column("label"), first.groups()
		confusion, _ := metrics.Confusion(labels, found)
		// A label that no group stands for gets a new group.
		names := map[string]string{}
		for class, j := range confusion.Match() {
			if names[confusion.Classes[class]] = "new " + confusion.Classes[class]; j >= 0 {
				names[confusion.Classes[class]] = fmt.Sprint("Group ", confusion.Groups[j])
			}
		}
		wrong := slices.DeleteFunc(linalg.Span(0, len(labels)), func(i int) bool { return names[labels[i]] == fmt.Sprint("Group ", found[i]) })
		gains := make([]float64, 10)
		for draw := range gains {
			chosen, edits := linalg.Pick(wrong, work.Rand(1, set[0], draw).Perm(len(wrong))[:min(5, len(wrong))]), map[string]string{}
			for _, i := range chosen {
				edits[first.Table.Rows[i][0].String()] = names[labels[i]] + ",good"
			}
			rest := slices.DeleteFunc(linalg.Span(0, len(labels)), func(i int) bool { return slices.Contains(chosen, i) })
			before, _ := metrics.Accuracy(linalg.Pick(labels, rest), linalg.Pick(found, rest))
			after, _ := metrics.Accuracy(linalg.Pick(labels, rest), linalg.Pick(runGrouping(t, "cluster", input, first.correcting(params, edits, nil)).groups(), rest))
			gains[draw] = 100 * (after - before)
		}
		mean := floats.Sum(gains) / float64(len(gains))
		t.Logf("%s: from %.1f%%, the others gain %.1f points: %.1f", set[0], 100*confusion.Accuracy(), mean, gains)
		if mean < 0 || set[0] == "letters" && mean < 1 {
			t.Errorf("%s gains too little", set[0])
		}
	}
}

func (g grouped) groups() (groups []int) {
	for _, cell := range g.Table.Column("cluster") {
		groups = append(groups, int(cell.Float()))
	}
	return groups
}
