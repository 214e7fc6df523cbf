package dataset

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestColumnsJoinByName(t *testing.T) {
	first, err := Read(t.Context(), save(t, "a.csv", "id,a,b,a,label\np,.1,.2,.3,x\nq,.4,.5,.6,y\n"), Options{})
	if err != nil || fmt.Sprint(first.Features) != "[a b a.1]" {
		t.Fatalf("got %+v, %v", first, err)
	}
	for name, c := range map[string]struct{ text, samples, labels string }{
		"swapped":      {"id,b,a,a\np,.2,.1,.3\nq,.5,.4,.6\n", "", "[]"},
		"more columns": {"a,extra,B,a,name,Befund,class\n.1,,.2,.3,p,1,x\n.4,7,.5,.6,q,2,y\n", "", "[x y]"},
		"two labels":   {"id,a,b,a,class,group\np,.1,.2,.3,x,u\nq,.4,.5,.6,y,v\n", "", "[]"},
		"no header":    {"p,.1,.2,.3\nq,.4,.5,.6\n", "", "[]"},
		"transposed":   {"gene,p,q\nb,.2,.5\nc,0,0\na,.1,.4\na,.3,.6\n", Columns, "[]"},
	} {
		err := Each(t.Context(), save(t, "a.csv", c.text), Options{Columns: first.Features, Samples: c.samples}, func(set *Set) error {
			if got := show(set, nil); got != "[[0.1 0.2 0.3] [0.4 0.5 0.6]] [p q] "+c.labels {
				return errors.New(got)
			}
			return nil
		})
		if err != nil {
			t.Errorf("%s: got %v", name, err)
		}
	}
	for text, want := range map[string]string{"c,a\n1,2\n": `missing: "b", "a.1"`, ".5,2\n": "2 features without headings, and the model has 3"} {
		_, err := Read(t.Context(), save(t, "a.csv", text), Options{Columns: first.Features})
		wantError(t, err, true, want)
	}
}

func TestDropAndKeep(t *testing.T) {
	table := save(t, "a.csv", "id,a,b,group\n7,.1,,1\n9,.4,.5,2\n")
	for _, c := range []struct {
		file    string
		options Options
		want    string
	}{
		{table, Options{Drop: "b"}, "[[0.1] [0.4]] [7 9] [1 2]"},
		{table, Options{Drop: "2, B", Keep: "group,1"}, "[[7 1] [9 2]] [1 2] []"},
		{table, Options{Drop: "b", Keep: "3"}, "in both --drop and --keep"},
		{table, Options{Drop: "grup"}, `did you mean "group"`},
		{save(t, "a.csv", "gene,length,p,q\na,9,1,2\nb,8,3,4\n"), Options{Samples: Columns, Drop: "a,length"}, "[[3] [4]] [p q] []"},
		{"testdata/types.npz", Options{Var: "gap", Samples: Rows, Drop: "1"}, "[[2] [4]] [1 2] []"},
		{"testdata/version3.npy", Options{Samples: Rows, Drop: "1,2"}, "leaves no features"},
	} {
		if got := show(Read(t.Context(), c.file, c.options)); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s, want %s", c.options, got, c.want)
		}
	}
}
