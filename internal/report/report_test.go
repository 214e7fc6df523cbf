package report

import (
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/internal/work"
	"github.com/lrrlab/lrrlab/result"
)

func render(t testing.TB, page Page) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, page); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestChaptersAndTables(t *testing.T) {
	long := result.NewTable("n")
	for i := range maxRows + 1 {
		long.Add(result.Number(float64(1000 + i)))
	}
	r := &result.Result{Table: long, Sections: []result.Section{{Title: "A", Text: "one"}, {Title: "A", Text: "two"}, {Title: "B"}}}
	page := render(t, Page{Result: r})
	if got := regexp.MustCompile(`<h2>(.*)</h2>`).FindAllString(page, -1); strings.Join(got, "") != "<h2>A</h2><h2>B</h2><h2>results.csv</h2><h2>Command</h2>" {
		t.Errorf("headings are %v", got)
	}
	if !strings.Contains(page, ">1499<") || strings.Contains(page, ">1500<") || !strings.Contains(page, "first 500 of 501 rows") {
		t.Error("the long table is not cut, or does not say so")
	}
	r.Sections[2].Table = long
	if strings.Count(render(t, Page{Result: r}), "<table>") != 1 {
		t.Error("a table that a section shows is shown again")
	}
}

func TestEveryPictureIsFoundOnItsSheet(t *testing.T) {
	random := work.Rand(1, "atlas", 0)
	var tiles []result.Tile
	for range 300 {
		corner := image.Pt(random.IntN(5), random.IntN(5))
		bounds := image.Rectangle{Min: corner, Max: corner.Add(image.Pt(1+random.IntN(150), 1+random.IntN(150)))}
		picture := []draw.Image{image.NewGray(bounds), image.NewRGBA(bounds)}[random.IntN(2)]
		draw.Draw(picture, bounds, image.NewUniform(color.RGBA{uint8(random.IntN(256)), uint8(random.IntN(256)), 90, 255}), image.Point{}, draw.Src)
		tiles = append(tiles, result.Tile{Pictures: []image.Image{picture, picture}})
	}
	packed, err := pack([]result.Section{{Galleries: []result.Gallery{{Tiles: tiles}}}})
	if err != nil {
		t.Fatal(err)
	}
	sheets := map[string]image.Image{}
	for _, cssRule := range regexp.MustCompile(`\.(s\d+)\{.*base64,(.*)\)`).FindAllStringSubmatch(packed.style, -1) {
		if sheets[cssRule[1]], err = jpeg.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(cssRule[2]))); err != nil {
			t.Fatal(err)
		}
	}
	if len(sheets) < 3 || len(packed.places) != len(tiles) {
		t.Fatalf("%d pictures on %d sheets", len(packed.places), len(sheets))
	}
	for picture, place := range packed.places {
		var x, y, w, h int
		if _, err := fmt.Sscanf(string(place.Style), "--x:%d;--y:%d;--w:%d;--h:%d", &x, &y, &w, &h); err != nil || image.Pt(w, h) != picture.Bounds().Size() {
			t.Fatalf("%v is placed at %s: %v", picture.Bounds(), place.Style, err)
		}
		sheet := sheets[strings.Fields(place.Class)[0]]
		for _, got := range []color.Color{sheet.At(x, y), sheet.At(x+w-1, y+h-1)} {
			r, g, _, _ := got.RGBA()
			wantR, wantG, _, _ := picture.At(picture.Bounds().Min.X, picture.Bounds().Min.Y).RGBA()
			if max(r, wantR)-min(r, wantR) > 5<<8 || max(g, wantG)-min(g, wantG) > 5<<8 {
				t.Fatalf("%s %s shows %v", place.Class, place.Style, got)
			}
		}
	}
}

// largePage is the report of n samples, the first 3000 with a thumbnail of noise.
func largePage(n int) Page {
	random := work.Rand(1, "crowd", n)
	ranking, galleries := &result.Ranking{Threshold: 0.9}, make([]result.Gallery, 40)
	for i := range n {
		tile := result.Tile{Name: fmt.Sprintf("folder%d/picture%d.png", i%40, i)}
		if i < 3000 {
			picture := image.NewGray(image.Rect(0, 0, 56, 64))
			for k := range picture.Pix {
				picture.Pix[k] = uint8(k/20 + random.IntN(16))
			}
			tile.Pictures = []image.Image{picture}
			galleries[i%40].Size, galleries[i%40].Tiles = 56, append(galleries[i%40].Tiles, tile)
		}
		ranking.Samples = append(ranking.Samples, result.Ranked{Tile: tile, Score: 1 - (float64(i)+0.5)/float64(n)})
	}
	return Page{Result: &result.Result{Sections: []result.Section{{Galleries: galleries, Ranking: ranking}}}}
}

func TestEqualPicturesAreStoredOnce(t *testing.T) {
	box := image.Rect(0, 0, 8, 4)
	pictures := []image.Image{image.NewGray(box), image.NewGray(box), image.NewGray(image.Rect(0, 0, 4, 8))}
	packed, err := pack([]result.Section{{Galleries: []result.Gallery{{Tiles: []result.Tile{{Pictures: pictures}}}}}})
	if got := packed.sprites(pictures); err != nil || got[0] != got[1] || got[0] == got[2] {
		t.Errorf("they are placed at %v: %v", got, err)
	}
}

func TestSameResultSamePage(t *testing.T) {
	page := largePage(300)
	if first := render(t, page); first != render(t, page) {
		t.Error("two pages of one result differ")
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestWriteErrorIsReported(t *testing.T) {
	if Write(fullDisk{}, Page{Result: &result.Result{}}) == nil {
		t.Error("no error")
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, n := range []int{200, 2000, 20_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			page := largePage(n)
			for b.Loop() {
				if err := Write(io.Discard, page); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
