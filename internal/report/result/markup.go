package result

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	markdownSigns = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("[\\\\`*_\\[\\]<>|~&$]") })
	// Braces keep [ and * from the \\ of the row above, and other signs from forming ligatures.
	latexSigns = sync.OnceValue(func() *strings.Replacer {
		return strings.NewReplacer(`\`, `\textbackslash{}`, "~", `\textasciitilde{}`, "^", `\textasciicircum{}`,
			"<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`, "`", `\textasciigrave{}`, `"`, `\texttt{"}`,
			"&", `\&`, "%", `\%`, "$", `\$`, "#", `\#`, "_", `\_`, "{", `\{`, "}", `\}`,
			"[", "{[}", "*", "{*}", "--", "-{}-{}", "''", "'{}'{}", "±", `$\pm$`)
	})
	figures = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+.\d ±]*$`) })
)

// WriteMarkdown writes a GitHub Flavored Markdown table of the cells' brief forms.
func (t *Table) WriteMarkdown(w io.Writer) error {
	lines := t.markedUp(" | ", func(text string) string { return markdownSigns().ReplaceAllString(text, `\$0`) })
	lines = slices.Insert(lines, 1, strings.Join(t.alignments("---", "--:"), " | "))
	_, err := io.WriteString(w, "| "+strings.Join(lines, " |\n| ")+" |\n")
	return err
}

// WriteLaTeX writes a tabular of the cells' brief forms, which needs no package.
func (t *Table) WriteLaTeX(w io.Writer) error {
	const rule = `\hline`
	lines := t.markedUp(" & ", latexSigns().Replace)
	for i := range lines {
		lines[i] += ` \\`
	}
	begin := `\begin{tabular}{` + strings.Join(t.alignments("l", "r"), "") + "}"
	lines = slices.Concat([]string{begin, rule, lines[0], rule}, lines[1:], []string{rule, `\end{tabular}`, ""})
	_, err := io.WriteString(w, strings.Join(lines, "\n"))
	return err
}

// markedUp returns a line for the header and one for each row.
func (t *Table) markedUp(separator string, escape func(string) string) (lines []string) {
	header := make([]Cell, len(t.Columns))
	for j, name := range t.Columns {
		header[j] = Text(name)
	}
	for _, row := range slices.Concat([][]Cell{header}, t.Rows) {
		texts := make([]string, len(row))
		for j, cell := range row {
			texts[j] = escape(strings.TrimSpace(cell.Brief()))
		}
		lines = append(lines, strings.Join(texts, separator))
	}
	return lines
}

// alignments gives right for a column of numbers, also if they are text such as "98.6 ± 0.4".
func (t *Table) alignments(left, right string) []string {
	sides := make([]string, len(t.Columns))
	for j := range sides {
		sides[j] = right
		if slices.ContainsFunc(t.Rows, func(row []Cell) bool { return !figures().MatchString(row[j].text) }) {
			sides[j] = left
		}
	}
	return sides
}
