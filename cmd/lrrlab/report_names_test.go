package main

import (
	"path"
	"path/filepath"
	"strings"
	"testing"
)

// namedRightly counts the faces that a run gave their folder's name, and did not flag.
func (r *reader) namedRightly(out string, names map[string]string) (right int) {
	r.t.Helper()
	for _, row := range r.rows(filepath.Join(out, "results.csv")) {
		if row[4] == "false" && strings.TrimPrefix(row[6], "'") == names[path.Dir(row[0])] {
			right++
		}
	}
	return right
}

// moveFound moves all that a search finds to a name.
func (r *reader) moveFound(search, name string) {
	r.t.Helper()
	r.Type("[name=search]", search)
	r.Type(".status [name=move]", name)
	r.Click(".status [name=do-move]")
}

// knownCommand exports the corrections, and returns the command that names samples after them.
func (r *reader) knownCommand() string {
	r.t.Helper()
	saved := r.Download("[name=export-corrections]", "corrections.csv")
	return strings.Replace(r.Eval(`$("code.known").innerText`), "corrections.csv", saved, 1)
}

func TestCorrectionsMakeBetterNames(t *testing.T) {
	r := newReader(t)
	names := map[string]string{"person1": "0", "person2": `=Ann, "A"`, "person3": "Cy"}

	// Two groups are too few for three people. The reader names some faces of two, and exports only those.
	r.Open(filepath.Join(r.run("lrrlab run faces "+quotedFolder+" --k 2 --features pixels"), "report.html"))
	r.moveFound("person1/1", names["person1"])
	r.moveFound("person2/1", names["person2"])
	r.Eval(`$("[name=with-rest]").checked = false`)
	first := r.run(r.knownCommand())

	// On that run's page, the reader names some faces of the third.
	r.Open(filepath.Join(first, "report.html"))
	r.Type("[name=search]", "person2/2")
	r.Press("Enter")
	r.Expect(`$$(".stage figcaption")[1].textContent + "; " + $("dialog .text").textContent.replace(/ is .*(person\d).*png/, " $1")`,
		"nearest known picture; The nearest known sample person2, named "+names["person2"]+".")
	r.Press("Escape")
	r.moveFound("person3/1", names["person3"])
	for _, search := range []string{"person3/0", "person3/2", "person3/30", "outlier/"} {
		r.Type("[name=search]", search)
		r.Click(".status [name=bad]")
	}
	second := r.run(r.knownCommand())
	if before, after := r.namedRightly(first, names), r.namedRightly(second, names); before < 50 || before > 60 || after < 82 {
		t.Errorf("of 90 faces, %d had the right name and now %d have", before, after)
	}
	r.Open(filepath.Join(second, "report.html"))
	r.expectFlagged(second)
	r.Type("[name=threshold]", "0.2")
	r.expectFlagged(r.run(r.Eval(`$("code.keep").textContent`)))
}
