package gallery

import (
	"cmp"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/report/chart"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

func TestDetailsGoToWhatIsListedFirst(t *testing.T) {
	const n = 50_000
	table := result.NewTable("score", "cluster", "confidence")
	for i := range n {
		table.Add(result.Number(float64(n-i)), result.Number(float64(1+i%10)), result.Number(float64((i+n/4)%n)))
	}
	v := OfResults(table)
	v.SetThreshold(n/2, nil)
	first := v.mostWanted(mostThumbnails)
	for what, row := range map[string]int{"a top score": 300, "just flagged": n/2 - 100, "just kept": n/2 + 100, "unsure": 3*n/4 + 500, "sure": 3*n/4 - 100} {
		if !slices.Contains(first, row) {
			t.Errorf("row %d, %s, is left out", row, what)
		}
	}
}

func TestNeighboursAreTheNearest(t *testing.T) {
	const n = 150
	for _, d := range []int{3, mostDimensions + 200} {
		// Sets of 7 lie far from the origin and, in many features, from one another.
		random, x := work.Rand(1, "test", d), mat.NewDense(d, n, nil)
		var centre float64
		x.Apply(func(_, j int, _ float64) float64 {
			if j%7 == 0 {
				centre = random.NormFloat64()
			}
			return 1e200 * (1e5 + centre + random.NormFloat64()/2)
		}, x)
		found, err := Columns{x, linalg.Span(10, 10+n)}.nearest(t.Context(), linalg.Span(0, 150))
		if err != nil || len(found) != 140 {
			t.Fatal(len(found), err)
		}
		points := linalg.Transposed(x)
		for row, got := range found {
			distances := make([]float64, 10+n)
			for other := 10; other < 10+n; other++ {
				distances[other] = floats.Distance(points.RawRowView(row-10), points.RawRowView(other-10), 2)
			}
			want := slices.SortedFunc(slices.Values(linalg.Span(10, 10+n)), func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })[1 : 1+neighbourCount]
			if d > mostDimensions {
				slices.Sort(got)
				slices.Sort(want)
			}
			if !slices.Equal(got, want) {
				t.Fatalf("in %d features, row %d has %v, not %v", d, row, got, want)
			}
		}
	}
}

func TestRegionsKeepTheirOwnColours(t *testing.T) {
	folder, regions := t.TempDir(), image.NewGray(image.Rect(0, 0, 999, 300))
	for i := range regions.Pix {
		regions.Pix[i] = []uint8{1, 9}[i%999/501]
	}
	file, err := os.Create(filepath.Join(folder, "a.png"))
	if err != nil {
		t.Fatal(err)
	}
	if err := cmp.Or(png.Encode(file, regions), file.Close()); err != nil {
		t.Fatal(err)
	}
	layer, err := Maps{"regions", result.RegionLayer, folder, 0}.load(t.Context(), []result.Cell{result.Text("lost.jpg"), result.Text("a.jpg")}, []int{0, 1}, 100)
	if err != nil || len(layer.Pictures) != 1 || layer.Pictures[1].Bounds().Size() != image.Pt(100, 30) {
		t.Fatal(layer, err)
	}
	for x := range 100 {
		if want := []color.Color{chart.Palette(1), chart.Palette(9)}[x/50]; layer.Pictures[1].At(x, 5) != want {
			t.Fatalf("pixel %d is %v, not %v", x, layer.Pictures[1].At(x, 5), want)
		}
	}
}

func TestHighestScoresAndPeaksGetPictures(t *testing.T) {
	table := result.NewTable("score")
	for i := range 1000 {
		// A broad peak at 300, a small one at 777, and a frame that could not be read.
		table.Add(result.Number(max(0, 100-math.Abs(float64(i)-300.1), 3-math.Abs(float64(i)-777))))
	}
	table.Rows[0][0] = result.Cell{}
	v := OfResults(table)
	v.SetTimeline()
	if got := v.mostWanted(4); !slices.Equal(got[:5], []int{300, 301, 299, 302, 777}) || len(v.Timeline) != 200 || !slices.Contains(v.Timeline, 777) {
		t.Errorf("pictures go to %v, and the bars are %v", got, v.Timeline)
	}
}

func TestLargestGroupsOfALongTailGetPictures(t *testing.T) {
	// 20,000 groups of one come before 100 groups of 30 to 129.
	table, starts := result.NewTable("cluster"), map[int]int{}
	for g := range 20_100 {
		starts[g] = len(table.Rows)
		for range map[bool]int{false: 1, true: g - 19_970}[g >= 20_000] {
			table.Add(result.Number(float64(1 + g)))
		}
	}
	rows := OfResults(table).mostWanted(mostThumbnails)
	for what, row := range map[string]int{"the 24th of one": 23, "of the largest": len(table.Rows) - 24, "of the 50th": starts[20_051] - 24} {
		if !slices.Contains(rows, row) {
			t.Errorf("row %d, %s, is left out", row, what)
		}
	}
}
