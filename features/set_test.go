package features

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/testenv"
)

func mustFind(t testing.TB, input string, options FindOptions) *Set {
	t.Helper()
	set, err := Find(context.Background(), input, options)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestAPageThatIsNotThereIsNotReadAsTheFirst(t *testing.T) {
	dir := folderOf(t, "1.pgm=P2 1 1 4 1", "list.csv=path\n1.pgm\n1.pgm#2\n")
	_, err := mustFind(t, filepath.Join(dir, "list.csv"), FindOptions{}).Image(t.Context(), 1, Need{})
	if fmt.Sprint(err) != "1.pgm#2: the file's last page is 1" {
		t.Errorf("got %v", err)
	}
}

func TestDeepPicturesAreVisibleInThumbnailsOfAnySize(t *testing.T) {
	for pixels, want := range map[string][]byte{"0 4095": {0, 255}, "32768 33000": {0, 255}, "0 0": {0, 0}, "65535 65535": {255, 255}} {
		set := mustFind(t, folderOf(t, "1.pgm=P2 2 1 65535 "+pixels), FindOptions{})
		for _, side := range []int{ThumbnailSize, 240} {
			if got, err := set.Thumbnail(t.Context(), 0, side); err != nil || !slices.Equal(got.(*image.Gray).Pix, want) {
				t.Errorf("%s at %d looks like %v, %v", pixels, side, got, err)
			}
		}
	}
}

func TestADamagedPictureKeepsItsPlace(t *testing.T) {
	dir := folderOf(t, "1.pgm=P2 1 1 4 1", "2.pgm=P2 1 1 4", "3.pgm=P2 1 1 4 3")
	var warnings []string
	set := mustFind(t, dir, FindOptions{Warn: func(message string) { warnings = append(warnings, message) }})
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			got := make([]float32, 3)
			err := set.Each(context.Background(), Need{}, func(i int, img *Image) error {
				got[i] = img.Planes[0][0]
				return nil
			})
			if err != nil || !slices.Equal(got, []float32{0.25, 0, 0.75}) || !slices.Equal(set.Readable(), []int{0, 2}) {
				t.Errorf("got %v of %v, and %v", got, set.Readable(), err)
			}
		})
	}
	readers.Wait()
	if !slices.Equal(warnings, []string{"skipped 2.pgm: damaged Netpbm: the file is cut short"}) {
		t.Errorf("got the warnings %q", warnings)
	}
	if first, damaged := set.Pixels(0), set.Pixels(1); first.Type != "8-bit" || first.High != 255.0/4 || damaged != (Pixels{}) {
		t.Errorf("got the pixels %v and %v", first, damaged)
	}
	if err := set.Subset([]int{1}).Check(context.Background()); err != nil {
		t.Errorf("a subset with nothing readable gave %v", err)
	}
	if err := mustFind(t, dir, FindOptions{Strict: true}).Check(context.Background()); !strings.HasPrefix(fmt.Sprint(err), "2.pgm: damaged") {
		t.Errorf("strict gave %v", err)
	}
	if err := mustFind(t, dir, FindOptions{Channel: 2}).Check(context.Background()); !strings.Contains(fmt.Sprint(err), "none of the 3") {
		t.Errorf("a channel that no picture has gave %v", err)
	}
}

func TestThumbnailsOutliveTheFilesButCountedPicturesMayNotVanish(t *testing.T) {
	dir := folderOf(t, "1.jpg="+fixture(t, "rgb-4-422.jpg"), "2.pgm")
	set := mustFind(t, dir, FindOptions{})
	set.KeepThumbnails = true
	if err := errors.Join(set.Check(context.Background()), os.Remove(filepath.Join(dir, "1.jpg"))); err != nil {
		t.Fatal(err)
	}
	if thumbnail, err := set.Thumbnail(t.Context(), 0, ThumbnailSize); err != nil || thumbnail.Bounds() != image.Rect(0, 0, 21, 19) {
		t.Errorf("got %v, %v", thumbnail, err)
	}
	if err := set.Each(context.Background(), Need{}, func(int, *Image) error { return nil }); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestEachStopsWhenCancelled(t *testing.T) {
	set := mustFind(t, "../testdata/faces", FindOptions{})
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if err := set.Each(ctx, Need{}, func(int, *Image) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestImageOperations(t *testing.T) {
	red := mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, 6})
	img, err := ImageFromMatrix(red, mat.NewDense(2, 3, nil), red)
	if err != nil {
		t.Fatal(err)
	}
	got := img.Crop(image.Rect(1, 1, 9, 9)).Gray().Matrix(0)
	if want := mat.NewDense(1, 2, []float64{5 * 0.413, 6 * 0.413}); !mat.EqualApprox(got, want, 1e-6) {
		t.Errorf("got %v, want %v", mat.Formatted(got), mat.Formatted(want))
	}
	if _, err := ImageFromMatrix(mat.NewDense(1, 2, []float64{0, math.NaN()})); !strings.Contains(fmt.Sprint(err), "column 2 is NaN") {
		t.Errorf("NaN gave %v", err)
	}
	shrunk, err := mustFind(t, "../testdata/scenes/coffee.jpg", FindOptions{}).Image(t.Context(), 0, Need{Width: 16, Height: 16})
	if width, height := shrunk.FullSize(); err != nil || shrunk.Width != 80 || width != 320 || height != 213 {
		t.Errorf("got %d wide of %d × %d, and %v", shrunk.Width, width, height, err)
	}
}

// The matrix was made with Pillow, which rounds to 8 bits, and has outliers last.
func TestYaleCaltechMatchesPillow(t *testing.T) {
	want, err := dataset.ReadMatrix(context.Background(), testenv.Data(t, "matrices/yale-caltech-X.npy"), "")
	if err != nil {
		t.Fatal(err)
	}
	set := mustFind(t, testenv.Data(t, "yale-caltech"), FindOptions{Strict: true})
	rank := func(e Entry) string { return strings.Replace(e.Name, "outlier/", "z", 1) }
	slices.SortFunc(set.Entries, func(a, b Entry) int { return strings.Compare(rank(a), rank(b)) })
	levels := make([]float64, len(set.Entries))
	err = set.Each(context.Background(), Need{Width: 20, Height: 20}, func(i int, img *Image) error {
		levels[i] = 255 * floats.Distance(img.Resize(20, 20).Matrix(0).RawMatrix().Data, mat.Col(nil, i, want), 1) / 400
		return nil
	})
	if mean := floats.Sum(levels) / 1813; err != nil || len(levels) != 1813 || mean > 0.3 || floats.Max(levels) > 1.5 {
		t.Errorf("%d pictures are off by %.2f levels, the worst by %.2f; error %v", len(levels), mean, floats.Max(levels), err)
	}
}

func ExampleFind() {
	set, err := Find(context.Background(), "../testdata/faces", FindOptions{})
	if err != nil {
		fmt.Println(err)
		return
	}
	x := mat.NewDense(len(set.Entries), 20*20, nil)
	err = set.Each(context.Background(), Need{Width: 20, Height: 20}, func(i int, img *Image) error {
		x.SetRow(i, img.Resize(20, 20).Matrix(0).RawMatrix().Data)
		return nil
	})
	last := set.Entries[len(set.Entries)-1]
	fmt.Println(len(set.Readable()), last.Name, last.Label, err)
	// Output: 280 person8/30.png person8 <nil>
}

func BenchmarkFindAndRead(b *testing.B) {
	for b.Loop() {
		if err := mustFind(b, "../testdata/faces", FindOptions{}).Check(context.Background()); err != nil {
			b.Fatal(err)
		}
	}
}
