package dataset

import (
	"bytes"
	"encoding/binary"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zlib"

	"github.com/lrrlab/lrrlab/internal/numeric/array"
	"github.com/lrrlab/lrrlab/internal/testenv"
)

// The files in testdata were saved by NumPy, SciPy and Octave: see testdata/make.py.
func TestArraysSavedByPeers(t *testing.T) {
	const samples = "[[1 2] [3 4] [5 6]] "
	for _, c := range []struct {
		file    string
		options Options
		want    string
	}{
		{"types.npz", Options{Var: "half", Samples: Rows}, "[[5.960464477539063e-08 -2.5] [65504 0]] [1 2] []"},
		{"types.npz", Options{Var: "big", Labels: "words"}, samples + "[1 2 3] [é bb é]"},
		{"types.npz", Options{Var: "fortran", Labels: "flags"}, samples + "[1 2 3] [1 0 1]"},
		{"types.npz", Options{Var: "stack", Samples: Rows}, "[[0 1 2 3 4 5] [6 7 8 9 10 11]] [1 2] []"},
		{"types.npz", Options{Var: "stack", Samples: Columns}, "[[0 3 6 9] [1 4 7 10] [2 5 8 11]] [1 2 3] []"},
		{"version3.npy", Options{Samples: Rows}, samples + "[1 2 3] []"},
		{"struct.mat", Options{}, samples + "[p q r] [cat döner cat]"},
		{"struct.mat", Options{Labels: NoLabels}, samples + "[p q r] []"},
		{"sparse.mat", Options{}, "[[0 2] [0 0] [5 0]] [1 2 3] [2 1 2]"},
		{"version4.mat", Options{}, samples + "[1 2 3] [ab c ab]"},
		{"version3.npy", Options{Labels: "testdata/version4.mat"}, samples + "[1 2 3] [ab c ab]"},
	} {
		if got := show(Read(t.Context(), filepath.Join("testdata", c.file), c.options)); got != c.want {
			t.Errorf("%s %+v: got %s, want %s", c.file, c.options, got, c.want)
		}
	}
}

func TestArraysThatNeedAChoiceOrACure(t *testing.T) {
	for _, c := range []struct {
		file    string
		options Options
		usage   bool
		want    string
	}{
		{"version3.npy", Options{}, true, "--samples rows (3 samples) or --samples columns (2 samples)"},
		{"struct.mat", Options{Var: "obj"}, true, "obj.X (2 × 3)"},
		{"struct.mat", Options{Var: "obj.x"}, true, `did you mean "obj.X"`},
		{"struct.mat", Options{Labels: "obj.labels", Samples: Rows}, true, "there are 2 samples but obj.labels has 3"},
		{"types.npz", Options{}, true, "--var"},
		{"types.npz", Options{Var: "square", Labels: "flags"}, true, "either side"},
		{"types.npz", Options{Var: "big", Labels: "square"}, true, "nor one-hot"},
		{"types.npz", Options{Var: "gap", Samples: Columns}, false, "row 2, column 1 is NaN"},
		{"types.npz", Options{Var: "complex"}, false, "complex numbers"},
		{"types.npz", Options{Var: "objects"}, false, "pickled"},
		{"types.npz", Options{Var: "words"}, false, "holds text"},
	} {
		_, err := Read(t.Context(), filepath.Join("testdata", c.file), c.options)
		wantError(t, err, c.usage, c.want)
	}
}

func npyHeader(shape string) string {
	header := "{'descr': '<f8', 'fortran_order': False, 'shape': " + shape + ", }\n"
	return "\x93NUMPY\x01\x00" + string([]byte{byte(len(header)), 0}) + header
}

func matHeader(version string) string { return strings.Repeat(" ", 124) + version + "IM" }

func words32(values ...uint32) string {
	packed, _ := binary.Append(nil, binary.LittleEndian, values)
	return string(packed)
}

// deflated is a MAT-file of one compressed matrix, whose tag declares size.
func deflated(size uint32, content string, zeros int64) string {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = io.WriteString(w, words32(14, size)+content)
	_, _ = w.Write(make([]byte, zeros))
	_ = w.Close()
	return matHeader("\x00\x01") + words32(15, uint32(packed.Len())) + packed.String()
}

func TestSparseEntriesAsStored(t *testing.T) {
	// A 2 × 2 logical matrix with entries true, false and true, as bytes under the tag of doubles or of bytes.
	logical := func(tag uint32) string {
		content := words32(6, 8, 0x205, 3, 5, 8, 2, 2, 1<<16|1, 'X', 5, 12, 0, 1, 1, 0, 5, 12, 0, 2, 3, 0, tag, 3, 0x010001, 0)
		return matHeader("\x00\x01") + words32(14, uint32(len(content))) + content
	}
	// Version 4 lists rows, columns and values, here row by row, and ends with the shape.
	triples, _ := binary.Append(nil, binary.LittleEndian, []float64{1, 2, 2, 2, 2, 1, 2, 2, 7, 8, 9, 0})
	for content, want := range map[string]string{
		logical(9): "[[1 0] [0 1]]", logical(2): "[[1 0] [0 1]]", words32(2, 4, 3, 0, 2) + "X\x00" + string(triples): "[[0 7] [8 9]]",
	} {
		if got := show(Read(t.Context(), save(t, "a.mat", content), Options{Samples: Rows})); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestHeadersAreCheckedBeforeAllocating(t *testing.T) {
	const side = 4000
	bytesOfX := words32(6, 8, 9, 0, 5, 8, side, side, 1<<16|1, 'X', 2, side*side)
	bomb := deflated(48+side*side, bytesOfX, side*side)
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(100 << 20))
	for _, c := range [][3]string{
		{"a.npy", npyHeader("(100000, 100000)"), "cut short"},
		{"a.npy", npyHeader("(4294967296, 4294967296)"), "the limit is"},
		{"a.npy", "\x93NUMPY\x02\x00\xff\xff\xff\xff", "header is damaged"},
		{"a.npz", "PK\x03\x04", "not an .npz"},
		{"a.mat", "# Created by Octave\n", "-v7"},
		{"it's.mat", matHeader("\x00\x02"), "s = load('it''s.mat'); save('it''s-v7.mat', '-struct', 's', '-v7')"},
		{"a.mat", deflated(1<<31, bytesOfX, 0), "cut short"},
		{"a.mat", bomb, "needs about 122 MiB"},
		{"a.mat", bomb[:len(bomb)/2], "cut short"},
		{"a.xlsx", "PK", "save the data as .csv"},
	} {
		_, err := Read(t.Context(), save(t, c[0], c[1]), Options{Samples: Rows})
		wantError(t, err, false, c[2])
	}
}

func inMemory(content []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
}

// readEveryWay reads damaged arrays in every way. That may fail, but not panic.
func readEveryWay(t *testing.T, name string, content []byte) {
	vs, err := readVariables(name, inMemory(content))
	if err != nil || slices.ContainsFunc(vs, func(a *array.Array) bool { return a.Len() > 1<<16 }) {
		return // a sparse matrix can be huge and valid, and would only be slow
	}
	for _, a := range vs {
		_, _ = labelsOf(a, a.Shape)
	}
	for _, options := range []Options{{}, {Samples: Columns}} {
		if s, err := openArrays(name, inMemory(content), options); err == nil {
			if set, err := s.all(t.Context()); err == nil {
				checkSet(t, set)
			}
		}
	}
	_, _ = arrayTracks(t.Context(), name, inMemory(content), Options{})
}

func arraySeeds(t testing.TB, pattern string) map[string][]byte {
	names, _ := filepath.Glob(pattern)
	seeds := map[string][]byte{}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return !isArrayFile(name) }) {
		var err error
		if seeds[name], err = os.ReadFile(name); err != nil {
			t.Fatal(err)
		}
	}
	return seeds
}

func TestDamageToAnyByteIsSurvived(t *testing.T) {
	seeds := arraySeeds(t, "testdata/*.[mn][ap][ty]")
	if testenv.IsFull() {
		maps.Copy(seeds, arraySeeds(t, filepath.Join(testenv.Data(t, "formats/mat-scipy"), "*_[46].[25]*")))
	}
	for name, content := range seeds {
		for i, original := range content {
			readEveryWay(t, name, content[:i])
			for _, content[i] = range []byte{0, 1, 2, 4, 5, 14, 0x7f, 0xff, original + 1} {
				readEveryWay(t, name, content)
			}
			content[i] = original
		}
	}
}

func FuzzArrays(f *testing.F) {
	for _, content := range arraySeeds(f, "testdata/*.*") {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		for _, name := range []string{"a.npy", "a.npz", "a.mat"} {
			readEveryWay(t, name, content)
		}
	})
}
