package sample

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

func TestTestdataIsWhatWriteWrites(t *testing.T) {
	dir := t.TempDir()
	for range 2 {
		if err := Write(dir); err != nil {
			t.Fatal(err)
		}
	}
	var faces, subspaces []*mat.Dense
	for _, root := range []string{dir, "../../../testdata"} {
		set, err := features.Find(context.Background(), filepath.Join(root, "faces"), features.FindOptions{Strict: true})
		if err != nil {
			t.Fatal(err)
		}
		pixels, err := features.Builtins().Extract(context.Background(), features.Chain{}, set)
		if err != nil {
			t.Fatal(err)
		}
		x, err := dataset.ReadMatrix(context.Background(), filepath.Join(root, "subspaces.mat"), "X")
		if err != nil {
			t.Fatal(err)
		}
		faces, subspaces = append(faces, pixels.X), append(subspaces, x)
	}
	// Processors may round a pixel differently.
	if !mat.EqualApprox(faces[0], faces[1], 1.0/255) || !mat.EqualApprox(subspaces[0], subspaces[1], 1e-9) {
		t.Error("testdata is stale: delete it and run go generate ./dataset/sample")
	}
}

func TestWriteSparesAUsersFile(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "digits.csv"), []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	err := Write(dir)
	if left, _ := os.ReadDir(dir); len(left) != 1 || !strings.Contains(fmt.Sprint(err), "digits.csv exists") {
		t.Errorf("got %v and the files %v", err, left)
	}
}

// Basri and Jacobs (2003) show that nine dimensions hold over 98% of the energy
// of a matte object's pictures under any distant light.
func TestOneHeadSpansAboutNineDimensions(t *testing.T) {
	rng := work.Rand(seed, "test", 0)
	facets := newHead(rng).facets()
	pictures := mat.NewDense(facesOfPerson, len(facets), nil)
	for i := range facesOfPerson {
		pictures.SetRow(i, photograph(facets, rng).Matrix(0).RawMatrix().Data)
	}
	var svd mat.SVD
	svd.Factorize(pictures, mat.SVDNone)
	values := mat.NewVecDense(facesOfPerson, svd.Values(nil))
	share := func(k int) float64 {
		return mat.Dot(values.SliceVec(0, k), values.SliceVec(0, k)) / mat.Dot(values, values)
	}
	if share(1) > 0.95 || share(9) < 0.98 {
		t.Errorf("one dimension holds %.3f of the energy, and nine hold %.3f", share(1), share(9))
	}
}
