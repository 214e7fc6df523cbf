package result_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/testenv"
)

func markedUp(t *testing.T, names ...string) (markdown, latex string) {
	t.Helper()
	table := result.NewTable("my_name", "auc", "mean")
	for _, name := range names {
		table.Add(result.Text(name), result.Number(0.98765), result.Text(" 98.6 ± 0.4"))
	}
	var md, tex strings.Builder
	if err := table.WriteMarkdown(&md); err != nil {
		t.Fatal(err)
	}
	if err := table.WriteLaTeX(&tex); err != nil {
		t.Fatal(err)
	}
	return md.String(), tex.String()
}

func TestTextStaysTextInMarkdownAndLaTeX(t *testing.T) {
	markdown, latex := markedUp(t, "*a|b* <i>&\n5%")
	if want := "| my\\_name | auc | mean |\n| --- | --: | --: |\n| \\*a\\|b\\* \\<i\\>\\&�5% | 0.9877 | 98.6 ± 0.4 |\n"; markdown != want {
		t.Errorf("got\n%s", markdown)
	}
	if want := `\begin{tabular}{lrr}
\hline
my\_name & auc & mean \\
\hline
{*}a\textbar{}b{*} \textless{}i\textgreater{}\&�5\% & 0.9877 & 98.6 $\pm$ 0.4 \\
\hline
\end{tabular}
`; latex != want {
		t.Errorf("got\n%s", latex)
	}
}

func TestLaTeXPrintsWhatWasWritten(t *testing.T) {
	testenv.Full(t)
	pdflatex, pdftotext := testenv.Program(t, "pdflatex"), testenv.Program(t, "pdftotext")
	names := []string{"first", "[1]a--b", `*\input{x}`, "50%&#$", `<a|b>"c"`}
	_, latex := markedUp(t, names...)
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "t.tex"), []byte(`\documentclass{article}\begin{document}`+latex+`\end{document}`), 0o666); err != nil {
		t.Fatal(err)
	}
	if log, err := exec.Command(pdflatex, "-interaction=nonstopmode", "-output-directory", folder, filepath.Join(folder, "t.tex")).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	printed, err := exec.Command(pdftotext, filepath.Join(folder, "t.pdf"), "-").Output()
	for _, name := range names {
		if err != nil || !strings.Contains(strings.ReplaceAll(string(printed), " ", ""), name) {
			t.Errorf("%s is not in\n%s\n%v", name, printed, err)
		}
	}
}
