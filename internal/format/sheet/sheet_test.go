package sheet

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTextStaysTextAndNumbersStayNumbers(t *testing.T) {
	var out bytes.Buffer
	if err := Write(&out, [][]string{{"=1+1.png", "+a", "-b", "@c", "\t=d", "'=e", "-3", "-1e-05", "it's", ""}}); err != nil {
		t.Fatal(err)
	}
	if want := "'=1+1.png,'+a,'-b,'@c,'\t=d,''=e,-3,-1e-05,it's,\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestEscapingCanBeUndone(t *testing.T) {
	cells := rapid.StringOfN(rapid.RuneFrom([]rune("=+-@' \t\n\",1aé")), 0, 5, -1)
	rapid.Check(t, func(t *rapid.T) {
		cell := cells.Draw(t, "cell")
		var out bytes.Buffer
		if err := Write(&out, [][]string{{cell, "end"}}); err != nil {
			t.Fatal(err)
		}
		if got, err := csv.NewReader(&out).Read(); err != nil || unescape(got[0]) != cell {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func TestLinesAreCountedAcrossBlocksAndQuotes(t *testing.T) {
	const n = 30_000
	row := "\"two\nlines\",5\" disk," + strings.Repeat("x", 60) + "\n\n"
	rows, err := Read(strings.NewReader(strings.Repeat(row, n)))
	if err != nil || len(rows) != n {
		t.Fatalf("got %d rows, %v", len(rows), err)
	}
	for i, row := range rows {
		if row.Line != 3*i+1 || row.Cells[0] != "two\nlines" || row.Cells[1] != `5" disk` {
			t.Fatalf("row %d is %v", i, row)
		}
	}
}

func TestQuotedRowsSplitAsInEncodingCSV(t *testing.T) {
	cells := rapid.StringOfN(rapid.RuneFrom([]rune(" \n\",a")), 0, 5, -1)
	rapid.Check(t, func(t *rapid.T) {
		row := rapid.SliceOfN(cells, 2, 4).Draw(t, "row")
		var out bytes.Buffer
		if err := csv.NewWriter(&out).WriteAll([][]string{row, {"next"}}); err != nil {
			t.Fatal(err)
		}
		if got, rest, closed := quoted(nil, out.String(), ','); !closed || rest != "next\n" || !slices.Equal(got, row) {
			t.Errorf("got %q before %q", got, rest)
		}
	})
}

func TestNotations(t *testing.T) {
	// The results with no known mark, with a decimal point and with a decimal comma.
	for cell, want := range map[string]string{
		"1.5":       "1.5 1.5 1.5",
		"-1,5e2":    "-150 -150 -150",
		"1,234":     "? 1234 1.234",
		"1.234":     "1.234 1.234 1234",
		"0,234":     "0.234 0.234 0.234",
		"1.234,5":   "1234.5 1234.5 1234.5",
		"1,234,567": "1.234567e+06 1.234567e+06 1.234567e+06",
		"1 234":     "1234 1234 1234",
		"12 34":     "? ? ?",
		"1,,234":    "? ? ?",
		"1_000":     "? ? ?",
		"1e999":     "? ? ?",
	} {
		var got []string
		for _, notation := range []Notation{0, '.', ','} {
			v, err := notation.Parse(cell)
			if got = append(got, fmt.Sprint(v)); err != nil {
				got[len(got)-1] = "?"
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", cell, got, want)
		}
	}
}
