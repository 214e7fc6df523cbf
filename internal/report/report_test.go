package report

import (
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"io"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/internal/testenv"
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
	var pictures []image.Image
	for range 300 {
		corner := image.Pt(random.IntN(5), random.IntN(5))
		bounds := image.Rectangle{Min: corner, Max: corner.Add(image.Pt(1+random.IntN(150), 1+random.IntN(150)))}
		picture := []draw.Image{image.NewGray(bounds), image.NewRGBA(bounds)}[random.IntN(2)]
		draw.Draw(picture, bounds, image.NewUniform(color.RGBA{uint8(random.IntN(256)), uint8(random.IntN(256)), 90, 255}), image.Point{}, draw.Src)
		pictures = append(pictures, picture)
	}
	packed, err := pack(showing(pictures))
	if err != nil {
		t.Fatal(err)
	}
	sheets := map[string]image.Image{}
	for _, cssRule := range regexp.MustCompile(`\.(s\d+)\{.*base64,(.*)\)`).FindAllStringSubmatch(packed.style, -1) {
		if sheets[cssRule[1]], err = jpeg.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(cssRule[2]))); err != nil {
			t.Fatal(err)
		}
	}
	if len(sheets) < 3 || len(packed.places) != len(pictures) {
		t.Fatalf("%d pictures on %d sheets", len(packed.places), len(sheets))
	}
	for picture, place := range packed.places {
		x, y, w, h := place[1], place[2], place[3], place[4]
		sheet := sheets[fmt.Sprint("s", place[0])]
		if size := packed.sizes[place[0]]; image.Pt(w, h) != picture.Bounds().Size() || sheet.Bounds().Size() != image.Pt(size[0], size[1]) {
			t.Fatalf("%v is placed at %v", picture.Bounds(), place)
		}
		for _, got := range []color.Color{sheet.At(x, y), sheet.At(x+w-1, y+h-1)} {
			r, g, _, _ := got.RGBA()
			wantR, wantG, _, _ := picture.At(picture.Bounds().Min.X, picture.Bounds().Min.Y).RGBA()
			if max(r, wantR)-min(r, wantR) > 5<<8 || max(g, wantG)-min(g, wantG) > 5<<8 {
				t.Fatalf("%v shows %v", place, got)
			}
		}
	}
}

func showing(pictures []image.Image) []result.Section {
	return []result.Section{{Samples: &result.Samples{Layers: []result.Layer{{Pictures: maps.Collect(slices.All(pictures))}}}}}
}

// largePage is the report of n samples in 40 groups, the first 3000 with a thumbnail of noise.
func largePage(n int) Page {
	random, layer := work.Rand(1, "crowd", n), result.Layer{Name: "picture", Kind: result.PictureLayer, Pictures: map[int]image.Image{}}
	table := result.NewTable("sample", "cluster", "score", "confidence")
	for i := range n {
		if i < 3000 {
			picture := image.NewGray(image.Rect(0, 0, 56, 64))
			for k := range picture.Pix {
				picture.Pix[k] = uint8(k/20 + random.IntN(16))
			}
			layer.Pictures[i] = picture
		}
		table.Add(result.Text(fmt.Sprintf("folder%d/picture%d.png", i%40, i)), result.Number(float64(1+i%40)),
			result.Number(1-(float64(i)+0.5)/float64(n)), result.Number(float64(random.IntN(1000))/1000))
	}
	samples := &result.Samples{Table: table, Groups: "cluster", Threshold: &result.Threshold{At: 0.9}, Layers: []result.Layer{layer}}
	return Page{Result: &result.Result{Sections: []result.Section{{Samples: samples}}}}
}

func TestEqualPicturesAreStoredOnce(t *testing.T) {
	box := image.Rect(0, 0, 8, 4)
	pictures := []image.Image{image.NewGray(box), image.NewGray(box), image.NewGray(image.Rect(0, 0, 4, 8))}
	packed, err := pack(showing(pictures))
	if at := packed.places; err != nil || at[pictures[0]] != at[pictures[1]] || at[pictures[0]] == at[pictures[2]] {
		t.Errorf("they are placed at %v: %v", at, err)
	}
}

func TestLatin1StaysUTF8(t *testing.T) {
	const name = "caf\xe9.png"
	table := result.NewTable("sample")
	table.Add(result.Text(name))
	page := render(t, Page{Title: name, Warnings: []string{name}, Command: []string{name}, Result: &result.Result{Summary: []string{name}, Table: table}})
	if !utf8.ValidString(page) || !strings.Contains(page, `["caf%E9.png"]`) || !strings.Contains(page, "<h1>caf%E9.png") {
		t.Error("the name is not escaped")
	}
}

func TestShellGetsEveryWordBack(t *testing.T) {
	words := []string{"plain/a.png", "", "a b", "it's", `$(echo no)`, "`echo no`", "#x", "~", "*", "{a,b}", "a;b", "!1", `\`, "=x", "é", "caf\xe9 '1", "a\r\nb"}
	line := shellLine(append([]string{"printf", `%s\0`}, words...))
	out, err := exec.Command(testenv.Program(t, "bash"), "-c", line).Output()
	if string(out) != strings.Join(words, "\x00")+"\x00" || err != nil || !utf8.ValidString(line) || strings.ContainsAny(line, "\r\n") {
		t.Errorf("%s prints %q: %v", line, out, err)
	}
}

func TestAGuessLeadsAndGivenValuesStandApart(t *testing.T) {
	page := render(t, Page{Settings: []Setting{{"k", "3", true}, {"method", "lrr", false}}, Result: &result.Result{
		Findings: []result.Finding{{Text: "3 groups"}, {Text: "No clear groups", Trust: result.Guess}}, Chosen: []result.Choice{{Name: "λ", Value: "0.2"}},
	}})
	_, header, _ := strings.Cut(page, "<header")
	header, _, _ = strings.Cut(header, "</header>")
	if !regexp.MustCompile(`(?s)No clear groups.*3 groups.*You gave.*--k 3.*Chosen from the data.*0\.2`).MatchString(header) || strings.Contains(header, "lrr") {
		t.Error(header)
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
