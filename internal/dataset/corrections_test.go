package dataset

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestCorrectionsServeEachPurpose(t *testing.T) {
	t.Chdir(t.TempDir())
	const pictures = "\ufeffpath,label,verdict,checked\n/in/a.png,'=Ann,good,yes\n/in/b,,Good,no\n/in/c,Bo,bad,yes\n/in/d,Bo,,no\n"
	for _, c := range []struct {
		text    string
		purpose Purpose
		want    string
	}{
		{pictures, Good, "{[{/in/a.png =Ann} {/in/b }] }"},
		{pictures, Known, "{[{/in/a.png =Ann} {/in/d Bo}] }"},
		{"path,label,verdict,checked\n/in/a.png,caf%E9,good,no\n", Known, "a.png caf\xe9}"},
		{"sample,label,verdict,checked,matrix\n7,,good,no,list.csv\n8,,bad,yes,list.csv\n", Good, "{[{7 }] list.csv}"},
		{"path,label,verdict,checked\n/in/a.png,,good,no\n", Known, "has a label"},
		{"path,label,verdict,checked\n/in/a.png,,fine,no\n", Good, `the verdict "fine"`},
		{"sample,label,verdict,matrix\n7,,good,gone.npy\n", Good, "gone.npy, which is not there"},
		{"sample,label,verdict,matrix\n7,,good,a.npy\n8,,good,b.npy\n", Good, "both a.npy and b.npy"},
	} {
		const file = "list.csv"
		if err := os.WriteFile(file, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		examples, err := ReadExamples(file, "", c.purpose)
		if got := fmt.Sprint(examples, err); !strings.Contains(got, c.want) {
			t.Errorf("%q for %s gives %s", c.text, c.purpose, got)
		}
		if ofMatrix := strings.Contains(c.text, "matrix"); IsMatrixFile(file) != ofMatrix || IsMatrixCorrections(file) != ofMatrix {
			t.Errorf("%q is taken for the other kind", c.text)
		}
	}
}

func TestReadCorrections(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, want := range map[string]string{
		"\ufeffpath,label,verdict,checked\n/a.png,'=Ann,good,yes\n/b.png,,bad,no\n": "[{{/a.png =Ann} false true} {{/b.png } true false}] <nil>",
		"Verdict;Sample\nBad;7\n;8\nBad;7\n":                                        "[{{7 } true true} {{8 } false false}] <nil>",
		"path,label,checked\na.png,Nan,TRUE\n":                                      "[{{a.png Nan} false true}] <nil>",
		"path,verdict\na.png,good\na.png,bad\n":                                     "lists a.png twice",
		"path,verdict\na.png,fine\n":                                                `the verdict "fine"`,
		"path,verdict,checked\na.png,bad,perhaps\n":                                 `"perhaps" under checked`,
		"path,verdict\na.png,good\n,bad\n":                                          "has no path or ID",
		"a.png,bad\n":                                                               "head its columns",
	} {
		if err := os.WriteFile("c.csv", []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintln(ReadCorrections("c.csv")); !strings.Contains(got, want) {
			t.Errorf("%q gives %s", text, got)
		}
	}
}
