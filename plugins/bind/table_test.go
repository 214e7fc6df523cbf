package bind

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/internal/testenv"
)

func TestTableIsTheSameHoweverItIsBuilt(t *testing.T) {
	const want = "name  score  ok\na       0.5  true\n日本         false\n"
	for _, cells := range []string{
		`{ {"a", 0.5, true}, {"日本", nil, false} }`,
		`{ {name = "a", score = 0.5, ok = true}, {"日本", score = 0/0, ok = false} }`,
		`{ name = {"a", "日本"}, score = {0.5}, ok = {true, false} }`,
	} {
		if got := runLua(t, `print(lab.table({"name", "score", "ok"}, `+cells+`))`); got != want {
			t.Errorf("%s prints\n%s", cells, got)
		}
	}
}

func TestTableReadsBack(t *testing.T) {
	runLua(t, `
		local t = lab.table({"name", "score"}, { {"a", 2}, {"b"}, {"c", 4} })
		assert(#t == 3 and t.columns[2] == "score")
		local score = t:column("score")
		assert(score[1] == 2 and score[2] == nil and score[3] == 4)
		assert(t:rows()[3].name == "c" and t:rows()[2].score == nil)
		assert(#lab.table({"a"}) == 0 and #lab.table({"a"}, {}):column("a") == 0)`)
}

func TestTableWrites(t *testing.T) {
	host := testHost(t)
	_, err := host.Run(context.Background(), scriptOf(`
		local t = lab.table({"name", "1st score", "ok"}, { {"=a", 0.5, true}, {"b", nil, false} })
		t:write("t.csv")
		t:write("t.mat")
		t:write("t.npy")
		assert(lab.table({"x", "y"}, t:matrix{"ok", "1st score"}):column("y")[1] == 0.5)`), nil)
	if err != nil {
		t.Fatal(err)
	}
	read := func(name string) string {
		data, _ := os.ReadFile(filepath.Join(host.Access.Out, name))
		return string(data)
	}
	if got := read("t.csv"); got != "name,1st score,ok\n'=a,0.5,true\nb,,false\n" {
		t.Errorf("t.csv holds %q", got)
	}
	// The first record, as numpy.array([("=a", 0.5, 1)], "<U2,<f8,<f8").tobytes() has it.
	const record = "=\x00\x00\x00a\x00\x00\x00\x00\x00\x00\x00\x00\x00\xe0?\x00\x00\x00\x00\x00\x00\xf0?"
	if got := read("t.npy"); !strings.Contains(got, `[("name", '<U2'), ("1st score", '<f8'), ("ok", '<f8')]`) || !strings.HasPrefix(got[len(got)-48:], record) {
		t.Errorf("t.npy holds %q", got)
	}
	octave := exec.Command(testenv.Program(t, "octave-cli"), "--no-history", "--eval", `load t.mat; printf("%s ", name{:}); printf("%g ", x1st_score, ok)`)
	octave.Dir = host.Access.Out
	if got, err := octave.Output(); err != nil || string(got) != "=a b 0.5 NaN 1 0 " {
		t.Errorf("Octave reads %q: %v", got, err)
	}
}

func TestTableMistakes(t *testing.T) {
	failLua(t, `lab.table({"name"}, { {"a"} }):matrix()`, "column name holds text")
	failLua(t, `lab.table({"name"}):write("t.xlsx")`, "ends in .csv, .mat, .npy, .md or .tex")
	failLua(t, `lab.table({"a", "a"})`, "names that all differ")
	failLua(t, `lab.table({"a"}, { {1, 2} })`, "cells[1] must be a row of at most 1 cells")
	failLua(t, `lab.table({"score"}, { scroe = {1} })`, `did you mean "score"`)
	failLua(t, `lab.table({"score"}, { { {} } })`, "cells[1][1] must be a number, string or boolean")
	failLua(t, `lab.table({"score"}):column("scores")`, `did you mean "score"`)
}
