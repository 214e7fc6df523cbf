package dataset

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/format/matfile"
	"github.com/lrrlab/lrrlab/internal/format/npy"
	"github.com/lrrlab/lrrlab/internal/numeric/array"
	"github.com/lrrlab/lrrlab/internal/testenv"
)

func peer(t *testing.T, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), testenv.Program(t, program), args...)
	command.Env = append(os.Environ(), "LC_ALL=C.UTF-8")
	var complaints bytes.Buffer
	command.Stderr = &complaints
	printed, err := command.Output()
	if err != nil && strings.Contains(complaints.String(), "ModuleNotFoundError") && !testenv.IsFull() {
		t.Skip(complaints.String())
	}
	if err != nil {
		t.Fatal(err, complaints.String())
	}
	return strings.TrimSpace(string(printed))
}

func writtenFiles(t *testing.T) (npyFile, matFile string) {
	m := mat.NewDense(2, 3, []float64{1, 2, 3, 4, 0.5, -6})
	var asNPY, asMAT bytes.Buffer
	if err := npy.Write(&asNPY, m); err != nil {
		t.Fatal(err)
	}
	if err := matfile.Write(&asMAT, matfile.Variable{Name: "X", Matrix: m}, matfile.Variable{Name: "labels", Text: []string{"é日", "", "=1"}}); err != nil {
		t.Fatal(err)
	}
	return save(t, "x.npy", asNPY.String()), save(t, "x.mat", asMAT.String())
}

func TestWrittenFilesReadBack(t *testing.T) {
	npyFile, matFile := writtenFiles(t)
	for file, options := range map[string]Options{npyFile: {Labels: matFile}, matFile: {}} {
		if got := show(Read(t.Context(), file, options)); got != "[[1 4] [2 0.5] [3 -6]] [1 2 3] [é日  =1]" {
			t.Errorf("%s: got %s", file, got)
		}
	}
}

func TestWrittenFilesOpenInPython(t *testing.T) {
	npyFile, matFile := writtenFiles(t)
	got := peer(t, "python3", "-W", "ignore", "-c", `import sys, numpy, scipy.io
m = scipy.io.loadmat(sys.argv[2])
print(numpy.load(sys.argv[1]).tolist(), m["X"].tolist(), ["".join(s) for s in m["labels"].flat])`, npyFile, matFile)
	if want := strings.Repeat("[[1.0, 2.0, 3.0], [4.0, 0.5, -6.0]] ", 2) + "['é日', '', '=1']"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestWrittenFilesOpenInOctave(t *testing.T) {
	_, matFile := writtenFiles(t)
	if got := peer(t, "octave-cli", "--eval", "load('"+matFile+"'); disp([mat2str(X) strjoin(labels', '|')])"); got != "[1 2 3;4 0.5 -6]é日||=1" {
		t.Errorf("got %s", got)
	}
}

// expected is an array as testdata/describe.py prints it: its values in
// row-major order, or neither kind if it must be refused.
type expected struct {
	Shape   []int
	Numbers []json.Number
	Text    []string
}

func TestEveryFormatSampleReadsAsInNumPyAndSciPy(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testenv.Data(t, "formats"), "*", "*.*"))
	files = slices.DeleteFunc(files, func(file string) bool { return !isArrayFile(file) })
	var described []map[string]expected
	if err := json.Unmarshal([]byte(peer(t, "python3", append([]string{"-W", "ignore", "testdata/describe.py"}, files...)...)), &described); err != nil {
		t.Fatal(err)
	}
	compared := 0
	for i, path := range files {
		err := withFile(path, func(file *io.SectionReader) error {
			vs, err := readVariables(path, file)
			for name, want := range described[i] {
				compared++
				if a := vs.named(name); a == nil || !agrees(t, a, want) {
					t.Errorf("%s: %s is %+v, want %+v", path, name, a, want)
				}
			}
			return err
		})
		if (err != nil) != (described[i] == nil) {
			t.Errorf("%s: got error %v", path, err)
		}
	}
	if t.Logf("compared %d arrays in %d files", compared, len(files)); compared < len(files) {
		t.Error("too few")
	}
}

func agrees(t *testing.T, a *array.Array, want expected) bool {
	switch {
	case want.Text != nil:
		got, err := a.Text()
		return err == nil && strings.Join(got, "|") == strings.Join(want.Text, "|")
	case want.Numbers == nil:
		return a.Unsupported != ""
	case !slices.Equal(a.Shape, want.Shape):
		return false
	case a.Len() == 0:
		return true
	}
	if len(a.Shape) < 2 {
		a.Shape = []int{a.Len(), 1}
	}
	last := len(a.Shape) - 1
	got, err := a.Columns(t.Context(), last, 0, a.Shape[last])
	return err == nil && slices.EqualFunc(got.RawMatrix().Data, want.Numbers, func(v float64, text json.Number) bool {
		number, _ := text.Float64() // infinities are written as out of range
		return v == number || math.IsNaN(v) && text == ""
	})
}
