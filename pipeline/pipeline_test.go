package pipeline

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/system/stage"
)

func TestEveryValueIsTriedEarly(t *testing.T) {
	sweep := Sweep{Axes: []Axis{{"method", []string{"a", "b", "c"}}, {"lambda", []string{"1", "2", "3"}}}}
	if got, want := sweep.order(0, 9), []int{0, 1, 2, 3, 6, 4, 5, 7, 8}; !slices.Equal(got, want) {
		t.Errorf("the order is %v, want %v", got, want)
	}
	if point := sweep.point(6); point["method"] != "c" || point["lambda"] != "1" {
		t.Errorf("point 6 is %v", point)
	}
}

func TestHashesKeepAnyFileName(t *testing.T) {
	hashes := Hashes{"plain.png": "1", "latin\xe9.png": "2", `"quoted"`: "3"}
	var read Hashes
	text, err := json.Marshal(hashes)
	if err := errors.Join(err, json.Unmarshal(text, &read)); err != nil || !maps.Equal(read, hashes) {
		t.Errorf("%s came back as %q, %v", text, read, err)
	}
}

func TestChangesNameInputsAndSettings(t *testing.T) {
	then := &Record{Seed: 1, Inputs: Hashes{"a": "1", "b": "2"}, Outputs: Hashes{reportFile: "1"}}
	now := &Record{Seed: 2, Inputs: Hashes{"a": "9", "c": "3"}, Outputs: Hashes{reportFile: "2"}}
	want := []string{"the seed was 1 and is 2", "inputs changed: a", "inputs new: c", "inputs gone: b"}
	if got := then.Changes(now); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTablesJoinByColumnName(t *testing.T) {
	var csv strings.Builder
	err := result.Join([]*result.Table{
		oneRow([]string{"a", "b"}, []result.Cell{result.Number(1), result.Number(2)}),
		oneRow([]string{"c", "a"}, []result.Cell{result.Number(3), result.Number(4)}),
	}).WriteCSV(&csv)
	if want := "a,b,c\n1,2,\n4,,3\n"; err != nil || csv.String() != want {
		t.Errorf("got %q, %v; want %q", csv.String(), err, want)
	}
}

func TestAFullDiskErrorNamesTheOutputFolder(t *testing.T) {
	r := &run{Request: Request{Out: "out"}, stage: &stage.Stage{Dir: filepath.Join("out", ".hidden")}}
	err := r.withFinalPath(&fs.PathError{Op: "write", Path: filepath.Join(r.stage.Dir, "Z.npy"), Err: syscall.ENOSPC})
	if !errors.Is(err, syscall.ENOSPC) || !strings.HasPrefix(err.Error(), "cannot write Z.npy in out: ") {
		t.Errorf("got %v", err)
	}
}
