package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/format/npy"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/param"
)

func save(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// show prints a set's samples, names and labels, or the error.
func show(set *Set, err error) string {
	if err != nil {
		return err.Error()
	}
	d, _ := set.X.Dims()
	return fmt.Sprint(slices.Collect(slices.Chunk(linalg.Transposed(set.X).RawMatrix().Data, d)), set.Names, set.Labels)
}

func wantError(t *testing.T, err error, usage bool, part string) {
	t.Helper()
	if _, isUsage := errors.AsType[param.UsageError](err); err == nil || isUsage != usage || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got error %q (usage %v), want one line with %q (usage %v)", err, isUsage, part, usage)
	}
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	const clean = "id,a,b,label\np,1.5,-2,x\nq,1200.25,4,y\nr,0,6,x\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	for name, text := range map[string]string{
		"clean":            clean,
		"Windows":          "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"old Mac":          strings.ReplaceAll(clean, "\n", "\r"),
		"Unicode text":     utf16,
		"no header":        "p,1.5,-2,x\nq,1200.25,4,y\nr,0,6,x",
		"decimal commas":   "id;a;b;label\np;1,5;-2;x\nq;1.200,25;4;y\nr;0;6;x\n",
		"quoted commas":    "id,a,b,label\np,\"1,5\",-2,x\nq,\"1200,25\",4,y\nr,0,6,x\n",
		"thousands":        "id,a,b,label\np,1.5,−2,x\nq,\"1,200.25\",4,y\nr,0,6,x\n",
		"declared":         "sep=|\n" + strings.ReplaceAll(clean, ",", "|"),
		"title":            "Run 7,,,\nExported: 2020-01-02\n,,,\n" + clean,
		"margin":           ",Run 7,,,\n," + strings.ReplaceAll(clean, "\n", "\n,"),
		"blank rows":       "\n" + strings.ReplaceAll(clean, "\n", "\n,,,\n\n"),
		"spaces":           strings.ReplaceAll(clean, ",", " , "),
		"trailing commas":  strings.ReplaceAll(clean, "\n", ",,\n"),
		"comments":         "# made by hand\n" + clean + "# end\n",
		"joined files":     strings.Replace(clean, "q,", "id,a,b,label\nq,", 1),
		"R":                "\"a\",\"b\",\"label\"\n\"p\",1.5,-2,\"x\"\n\"q\",1200.25,4,\"y\"\n\"r\",0,6,\"x\"\n",
		"pandas":           ",Sample ID,0,1,Class\n0,p,1.5,-2,x\n1,q,1200.25,4,y\n2,r,0,6,x\n",
		"remarks":          "name,a,b,class,remark\np,1.5,-2,x,5\" disk\nq,1200.25,4,y,\"two\nlines, \"\"quoted\"\"\"\nr,0,6,x\n",
		"other name order": "true_label,a,b,file\nx,1.5,-2,p\ny,1200.25,4,q\nx,0,6,r\n",
	} {
		set, err := Read(t.Context(), save(t, "a.csv", text), Options{})
		if got := show(set, err); got != "[[1.5 -2] [1200.25 4] [0 6]] [p q r] [x y x]" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestLabelsAndIDsStayOutOfTheFeatures(t *testing.T) {
	for _, c := range []struct{ text, labels, want string }{
		{"a,b,y\n.5,2,1\n.25,4,0\n", "", "[[0.5 2] [0.25 4]] [1 2] [1 0]"},
		{"a,b,y\n.5,2,1\n.25,4,0\n", "none", "[[0.5 2] [0.25 4]] [1 2] []"},
		{"x,y\n.5,2\n.25,4\n", "", "[[0.5 2] [0.25 4]] [1 2] []"},
		{"a,site,label\n.5,7,1\n.25,8,0\n", "SITE", "[[0.5] [0.25]] [1 2] [7 8]"},
		{"# a b label\n5e-01 2e+00 1.0e+00\n.25  4 0.0e+00\n", "", "[[0.5 2] [0.25 4]] [1 2] [1 0]"},
		{".5,2,1\n.25,4,0\n", "3", "[[0.5 2] [0.25 4]] [1 2] [1 0]"},
		{"patientID,a\n17,.5\n12,.25\n", "", "[[0.5] [0.25]] [17 12] []"},
		{",0,1\n0,.5,2\n1,.25,4\n", "", "[[0.5 2] [0.25 4]] [0 1] []"},
		{"0,1,2\n.5,2,7\n.25,4,3\n", "", "[[0.5 2 7] [0.25 4 3]] [1 2] []"},
		{"1,2,3\n4,5,6\n7,8,9\n", "", "[[1 2 3] [4 5 6] [7 8 9]] [1 2 3] []"},
		{"id,a\n'=1+1.png,-3\nb,2\n", "", "[[-3] [2]] [=1+1.png b] []"},
	} {
		if got := show(Read(t.Context(), save(t, "a.csv", c.text), Options{Labels: c.labels})); got != c.want {
			t.Errorf("%q: got %s, want %s", c.text, got, c.want)
		}
	}
}

func TestDoubtfulLabelsAreNoticed(t *testing.T) {
	set, err := Read(t.Context(), save(t, "a.csv", "a,label\n1,Zoë L\n2,Zoe\u0308\u00a0L\n3,\n4,zoë l.\n"), Options{})
	if err != nil || set.Labels[0] != set.Labels[1] || len(set.Warnings) != 2 {
		t.Errorf("got %+v, %v", set, err)
	}
}

func TestFaultyTablesNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\n1,2\n\n3,\n":                   `row 4, column 2 ("b") has no value`,
		"a,b\n1,2\n3\n4,5\n":                 `row 3, column 2 ("b") has no value`,
		"1,2\n3,NaN\n":                       `row 2, column 2 has no value ("NaN")`,
		"1,2,oops\n4,5,6\n7,8,9\n":           `row 1, column 3 is "oops"`,
		"a,b\n1,2\n3,inf\n":                  `row 3, column 2 ("b") is "inf"`,
		"a,b\n1,2\n3,0x1p4\n":                `is "0x1p4"`,
		"a,b\n1,2.5 mm\n3,4 mm\n":            `is "2.5 mm", not a finite number: correct it or remove the row, or give --drop b`,
		"a,b\n1,2%\n3,4%\n":                  `row 2, column 2 ("b") is "2%"`,
		"a,b\n1,\"1,234\"\n3,4\n":            "could be 1234 or 1.234",
		"a,b\n1,2\n3,4,5\n6,7\n":             "row 3 has 3 cells",
		"a,label\n1,\"x\n2,y\n":              "line 2 has a quote",
		"a,label\n1,caf\xe9\n2,y\n":          "row 2, column 2",
		"id,a\np,1\nq,2\nTotal,3\n":          `row 4 ("Total")`,
		"a;b\n1.234;5\n345;6\n":              "could be 1.234 or 1234",
		"a;b\n1,234;5\n345;6\n":              "could be 1234 or 1.234",
		"a;b\n1\xa0234,5;5\n1,5;6\n":         "not UTF-8",
		"a,b\n":                              "no rows",
		" \n":                                "no rows",
		"name,kind\np,x\nq,y\n":              "no column holds numbers",
		"PK\x03\x04\x00\x00not really a csv": "not a text table",
	} {
		_, err := Read(t.Context(), save(t, "a.csv", text), Options{})
		wantError(t, err, false, want)
	}
	_, err := Read(t.Context(), save(t, "a.csv", strings.Repeat("1,", 3_000_000)), Options{})
	wantError(t, err, false, "limit of 2000000 columns")
	file := save(t, "a.csv", "a,class,group\n1,2,3\n4,5,6\n")
	for want, options := range map[string]Options{
		"say which column": {}, `did you mean "class"`: {Labels: "klass"}, "leave out --var": {Var: "X"}, "does not exist": {Labels: "lost.csv"},
	} {
		_, err := Read(t.Context(), file, options)
		wantError(t, err, true, want)
	}
}

func TestSamplesInColumns(t *testing.T) {
	options := Options{Samples: Columns, Labels: save(t, "labels.csv", "sample,label\nq,y\np,x\n")}
	if got := show(Read(t.Context(), save(t, "a.tsv", "gene\tp\tq\nabc\t1\t2\ndef\t3\t4\n"), options)); got != "[[1 3] [2 4]] [p q] [x y]" {
		t.Errorf("got %s", got)
	}
}

func TestARowOfLabelsIsNoFeature(t *testing.T) {
	file := save(t, "a.tsv", "gene\tp\tq\nclass\t7\t8\nabc\t1\t2\ndef\t3\t4\n")
	for labels, want := range map[string]string{"": "[[1 3] [2 4]] [p q] [7 8]", NoLabels: "[[1 3] [2 4]] [p q] []"} {
		if got := show(Read(t.Context(), file, Options{Samples: Columns, Labels: labels})); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestReadMatrixKeepsTheShape(t *testing.T) {
	m, err := ReadMatrix(t.Context(), save(t, "a.csv", "0,1,2\n5,4,9\n1,1,1\n2,0,0\n"), "")
	if err != nil || !mat.Equal(m, mat.NewDense(4, 3, []float64{0, 1, 2, 5, 4, 9, 1, 1, 1, 2, 0, 0})) {
		t.Errorf("got %v, %v", m, err)
	}
}

func TestReadTableTypesItsColumns(t *testing.T) {
	table, err := ReadTable(save(t, "a.csv", "id;size;ok;\n007;1,5;TRUE;a\n008;;false;b\n"))
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(table.Columns, table.Rows); got != "[id size ok column4] [[007 1.5 true a] [008  false b]]" {
		t.Errorf("got %s", got)
	}
}

// randomFiles saves n samples of d features as rows of a CSV and of an .npy file.
func randomFiles(t testing.TB, n, d int) (x *mat.Dense, csvFile, npyFile string) {
	rng, x := rand.New(rand.NewPCG(1, 2)), mat.NewDense(n, d, nil)
	var text []byte
	for i := range n {
		text = fmt.Appendf(text, "\"s\n%d\"", i)
		for j := range d {
			x.Set(i, j, rng.NormFloat64())
			text = strconv.AppendFloat(append(text, ','), x.At(i, j), 'g', -1, 64)
		}
		text = append(text, '\n')
	}
	var packed bytes.Buffer
	if err := npy.Write(&packed, x); err != nil {
		t.Fatal(err)
	}
	return x, save(t, "x.csv", string(text)), save(t, "x.npy", packed.String())
}

func TestBatchesAddUpToTheWhole(t *testing.T) {
	const n = 70_000
	x, csvFile, npyFile := randomFiles(t, n, 13)
	options := Options{Samples: Rows, Labels: save(t, "labels.txt", strings.Join(numbered(0, n), "\n"))}
	for _, file := range []string{csvFile, npyFile} {
		whole, err := Read(t.Context(), file, options)
		if err != nil || !mat.Equal(whole.X, x.T()) {
			t.Fatalf("%s was misread: %v", file, err)
		}
		done, batches := 0, 0
		err = Each(t.Context(), file, options, func(batch *Set) error {
			d, size := batch.X.Dims()
			if !mat.Equal(batch.X, whole.X.Slice(0, d, done, done+size)) ||
				!slices.Equal(batch.Names, whole.Names[done:][:size]) || !slices.Equal(batch.Labels, numbered(done, done+size)) {
				t.Errorf("%s: the batch from %d differs", file, done)
			}
			done, batches = done+size, batches+1
			return nil
		})
		if err != nil || done != n || batches < 2 {
			t.Errorf("%s: %d samples in %d batches, %v", file, done, batches, err)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for name, shape := range map[string][2]int{"small": {100, 20}, "tall": {20_000, 400}, "wide": {100, 50_000}} {
		_, csvFile, npyFile := randomFiles(b, shape[0], shape[1])
		for _, file := range []string{csvFile, npyFile} {
			b.Run(name+extension(file), func(b *testing.B) {
				b.ReportAllocs()
				b.SetBytes(int64(8 * shape[0] * shape[1]))
				for b.Loop() {
					if _, err := Read(b.Context(), file, Options{Samples: Rows}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func FuzzTables(f *testing.F) {
	f.Add("id,a,b,label\np,1.5,-2,x\nq,3,4,y\n")
	f.Add("Title;;\n\"a\";b;y\n1,5;1.200,5;1\n2;3;0\n")
	f.Add("track,frame,x,y\n1,1,2,3\n1,2,,\n")
	f.Add("a,b\n0")
	f.Add("# a b\n1 2\n3 4\n")
	f.Add("sep=,\n,0,1\n0,a.png,2\n1,b.png,3\n")
	path := filepath.Join(f.TempDir(), "a.csv")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		for _, options := range []Options{{}, {Samples: Columns}, {Labels: path}} {
			if set, err := Read(t.Context(), path, options); err == nil {
				checkSet(t, set)
			}
		}
		// These may fail, but not panic.
		_, _ = ReadMatrix(t.Context(), path, "")
		_, _ = ReadTracks(t.Context(), path, Options{})
		_, _ = ReadTable(path)
		_, _, _ = JoinLabels(path, []string{"a.png"}, "")
		IsMatrixFile(path)
	})
}

func checkSet(t *testing.T, set *Set) {
	if _, n := set.X.Dims(); len(set.Names) != n || set.Labels != nil && len(set.Labels) != n || !linalg.IsFinite(set.X) {
		t.Errorf("inconsistent set %s", show(set, nil))
	}
}
