package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// verdicts returns each sample's flag, group, name and whether it was checked, as "false 2 Ann true".
func (r *reader) verdicts(out string) map[string]string {
	r.t.Helper()
	text, _ := os.ReadFile(filepath.Join(out, "results.csv"))
	heading, _ := csv.NewReader(strings.NewReader(strings.TrimPrefix(string(text), "\ufeff"))).Read()
	verdicts := map[string]string{}
	for _, row := range r.rows(filepath.Join(out, "results.csv")) {
		var cells []string
		for _, column := range []string{"outlier", "cluster", "group_name", "checked"} {
			if j := slices.Index(heading, column); j >= 0 {
				cells = append(cells, row[j])
			}
		}
		verdicts[row[0]] = strings.Join(cells, " ")
	}
	return verdicts
}

// again exports the corrections, and runs the command that the page shows for them.
func (r *reader) again() string {
	r.t.Helper()
	saved := r.Download("[name=export-corrections]", "corrections.csv")
	return r.run(strings.Replace(r.Eval(`$("code.again").innerText`), "corrections.csv", saved, 1))
}

func TestSecondRunObeysEachKindOfCorrection(t *testing.T) {
	r := newReader(t)
	first := r.run("lrrlab run faces " + quotedFolder + " --k 3 --features pixels --save-model")
	r.Open(filepath.Join(first, "report.html"))
	want := r.verdicts(first)
	group := func(sample string) string { return strings.Fields(want[sample])[1] }
	one, two, three := group("person1/02.png"), group("person2/02.png"), group("person3/02.png")
	for sample, verdict := range want {
		if want[sample] = verdict + "  false"; verdict == "false "+two {
			want[sample] = verdict + " Ann false"
		}
	}
	want["broken.png"] = "   "

	r.Type(fmt.Sprintf("[name='name %s']", two), "Ann")
	for sample, mark := range map[string]string{"person1/05.png": "bad", "person3/07.png": "bad", "outlier/12.png": "good", "outlier/13.png": "bad"} {
		r.Type("[name=search]", sample)
		r.Click(".status [name=" + mark + "]")
	}
	r.moveFound("outlier/13.png", "ann")
	r.moveFound("person3/09.png", "Group "+one)
	r.moveFound("outlier/15.png", three)
	want["person1/05.png"], want["person3/07.png"] = "true 0  true", "true 0  true"
	want["outlier/13.png"], want["person3/09.png"], want["outlier/15.png"] = "false "+two+" Ann true", "false "+one+"  true", "false 4 "+three+" true"

	expect := func(out string, change func(string) string) {
		t.Helper()
		got := r.verdicts(out)
		if kept := got["outlier/12.png"]; !strings.HasPrefix(kept, "false") || strings.HasPrefix(kept, "false 0") {
			t.Errorf("%s: the outlier that is good is %q", filepath.Base(out), kept)
		}
		for sample, verdict := range want {
			if sample != "outlier/12.png" && got[sample] != change(verdict) {
				t.Errorf("%s: %s is %q, not %q", filepath.Base(out), sample, got[sample], change(verdict))
			}
		}
	}
	second := r.again()
	expect(second, strings.Clone)
	expect(r.run("lrrlab apply "+second+" "+quotedFolder), strings.NewReplacer(" true", " false").Replace)

	// The second page shows the marks and names, and hands them on.
	r.Open(filepath.Join(second, "report.html"))
	r.expectFlagged(second)
	r.Expect(`[$$(".list .tiles .badge.bad").length, $$(".list .tiles .badge.good").length, $("[name='name `+two+`']").value]`, "2,4,Ann")
	r.Eval(`$("[name=with-rest]").checked = false`)
	expect(r.again(), strings.Clone)
}
