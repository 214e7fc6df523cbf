package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/internal/testenv/browser"
)

// A reader runs commands in a folder, and uses their reports.
type reader struct {
	*browser.Tab
	t      *testing.T
	folder string
	runs   int
}

// The input's name needs quoting.
const oddFolder, quotedFolder = "my $faces", "'my $faces'"

// newReader has three people's faces, ten other pictures, a blank and an unreadable file.
func newReader(t *testing.T) *reader {
	t.Helper()
	t.Parallel()
	r := &reader{Tab: browser.New(t), t: t, folder: t.TempDir()}
	faces, err := filepath.Abs("../../testdata/faces")
	if err != nil {
		t.Fatal(err)
	}
	r.shell(fmt.Sprintf(`mkdir -p %[1]s/outlier && cd %[1]s && cp -R %[2]q/person[123] . && cp %[2]q/outlier/1*.png outlier && mv person1/01.png 'person1/=a, "b".png'`, quotedFolder, faces))
	r.write(oddFolder+"/blank.pgm", "P5 8 8 255 "+strings.Repeat("\x80", 64))
	r.write(oddFolder+"/broken.png", "no picture")
	if runtime.GOOS == "linux" {
		r.shell("cd " + quotedFolder + ` && mv person2/01.png $'person2/caf\351.png' && mv outlier/10.png $'outlier/\374.png'`)
	}
	return r
}

func (r *reader) write(name, text string) {
	r.t.Helper()
	if err := os.WriteFile(filepath.Join(r.folder, name), []byte(text), 0o600); err != nil {
		r.t.Fatal(err)
	}
}

func (r *reader) shell(line string) {
	r.t.Helper()
	cmd := exec.Command(testenv.Program(r.t, "bash"), "-c", line)
	cmd.Dir, cmd.Env = r.folder, append(os.Environ(), "XDG_CONFIG_HOME="+r.folder)
	if out, err := cmd.CombinedOutput(); err != nil {
		r.t.Fatalf("%s: %v\n%s", line, err, out)
	}
}

// run runs a command line, and returns the folder of its results.
func (r *reader) run(line string) string {
	r.t.Helper()
	r.runs++
	out := fmt.Sprint("out", r.runs)
	r.shell(line + " --out " + out)
	return filepath.Join(r.folder, out)
}

func (r *reader) rows(file string) [][]string {
	r.t.Helper()
	text, err := disk.ReadText(file)
	if err != nil {
		r.t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(disk.Escape(string(text)))).ReadAll()
	if err != nil {
		r.t.Fatal(err)
	}
	return rows[1:]
}

// flagged lists the samples that a run flagged.
func (r *reader) flagged(out string) (names []string) {
	r.t.Helper()
	for _, row := range r.rows(filepath.Join(out, "results.csv")) {
		if row[4] == "true" {
			names = append(names, row[0])
		}
	}
	return slices.Sorted(slices.Values(names))
}

// expectFlagged compares the page's count and export with the results of a run.
func (r *reader) expectFlagged(out string) {
	r.t.Helper()
	var exported []string
	for _, row := range r.rows(r.Download("[name=export-flagged]", "flagged.csv")) {
		exported = append(exported, row[0])
	}
	want := r.flagged(out)
	if slices.Sort(exported); !slices.Equal(exported, want) {
		r.t.Errorf("%s flags %q, but the page exports %q", r.Eval(`$("code.keep").textContent`), want, exported)
	}
	r.Expect(`$("output.flagged b").textContent`, fmt.Sprint(len(want), " of 101 flagged"))
}

func TestPageFlagsWhatItsCommandDoes(t *testing.T) {
	r := newReader(t)
	for _, line := range []string{
		"lrrlab run faces " + quotedFolder + " --k 3 --features pixels --save-model",
		"lrrlab apply out1 " + quotedFolder,
		"lrrlab run outliers " + quotedFolder + " --sample 60 --seed 2",
		"lrrlab run outliers " + quotedFolder + " --good " + quotedFolder + "/person1 --false-alarms 0.1",
	} {
		out := r.run(line)
		r.Open(filepath.Join(out, "report.html"))
		r.expectFlagged(out)
		r.Click(".edge .last .tile")
		r.Expect(`$$(".stage figcaption").map((caption) => caption.textContent) + " " + $$("dialog .tile").length`, "picture,reconstruction,error 6")
		r.Press("Escape")

		// Between two near scores, and then above the blank's.
		r.Eval(`$("[name=threshold]").focus()`)
		r.Press(strings.Repeat("ArrowDown ", 12))
		r.Open(filepath.Join(r.folder, oddFolder, "person3", "02.png"))
		r.Navigate("history.back()")
		r.expectFlagged(r.run(r.Eval(`$("code.keep").textContent`)))
		r.Type("[name=threshold]", "50")
		r.expectFlagged(r.run(r.Eval(`$("code.keep").textContent`)))
	}
}

// markBad marks all that a search finds, and returns the command that learns from the saved corrections.
func (r *reader) markBad(out, search string) string {
	r.t.Helper()
	r.Open(filepath.Join(out, "report.html"))
	r.Type("[name=search]", search)
	r.Click(".status [name=bad]")
	saved := r.Download("[name=export-corrections]", "corrections.csv")
	return strings.Replace(r.Eval(`$("code.good").innerText`), "corrections.csv", saved, 1)
}

// expectFound fails unless a first run missed most of 30 samples, and a second flags them and few others.
func (r *reader) expectFound(prefix string, others int, first, second string) {
	r.t.Helper()
	count := func(out string) (found, rest int) {
		all := r.flagged(out)
		rest = len(slices.DeleteFunc(slices.Clone(all), func(name string) bool { return strings.HasPrefix(name, prefix) }))
		return len(all) - rest, rest
	}
	before, _ := count(first)
	if after, rest := count(second); before > 5 || after < 28 || rest > others {
		r.t.Errorf("of %s, %d were flagged and now %d are, with %d others", prefix, before, after, rest)
	}
}

func TestCorrectionsMakeABetterSecondRun(t *testing.T) {
	r := newReader(t)
	// Bad samples that are many and alike explain one another, until the reader marks them.
	first := r.run("lrrlab run outliers " + quotedFolder)
	r.expectFound("person3", 12, first, r.run(r.markBad(first, "person3/")+" --labels none"))

	random, table, named := work.Rand(1, "corrections", 0), "id,a,b,c,d,e,f\n", "picture,a,b,c,d,e,f\n"
	pictures, _ := filepath.Glob(filepath.Join(r.folder, oddFolder, "person[13]", "*[0-9].png"))
	list := "path\n"
	for i := range 90 {
		name, values := fmt.Sprint("-part ", i), ""
		if i >= 60 {
			name = fmt.Sprint("odd", i)
		}
		for j := range 6 {
			value := random.NormFloat64() / 100
			if j/3 == i/60 {
				value += random.NormFloat64()
			}
			values += fmt.Sprint(",", value)
		}
		if table += name + values + "\n"; i >= 31 {
			name, _ = filepath.Rel(filepath.Join(r.folder, oddFolder), pictures[i-31])
			named, list = named+name+values+"\n", list+name+"\n"
		}
	}
	r.write("parts.csv", table)
	first = r.run("lrrlab run cluster parts.csv --k 2")
	r.expectFound("odd", 1, first, r.run(r.markBad(first, "odd")))

	r.write("embeddings.csv", named)
	r.write(oddFolder+"/list.csv", list)
	first = r.run("lrrlab run outliers " + quotedFolder + "/list.csv --features embeddings.csv")
	r.expectFound("person3", 1, first, r.run(r.markBad(first, "person3/")))
}
