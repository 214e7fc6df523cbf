package picture

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/image/tiff/lzw"
)

// pattern is what testdata/make.py draws in channel c.
func pattern(c, x, y int) float64 {
	return 0.5 + 0.4*math.Sin(0.11*float64(x)+0.04*float64((c+1)*y)+float64(c))
}

func fixtures(t testing.TB, glob string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("testdata", glob))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no fixtures match %s: %v", glob, err)
	}
	return paths
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// decodeBytes is Read for a file in memory.
func decodeBytes(data []byte, want Want) (*Picture, error) {
	r := io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	f, err := identify(r, "")
	if err != nil {
		return nil, err
	}
	return f.read(r, "", want)
}

func checkPlanes(t *testing.T, planes []Plane, tolerance float64, want func(c, x, y int) float64) {
	t.Helper()
	for c, plane := range planes {
		if plane.Width != 21 || plane.Height != 19 {
			t.Fatalf("got %d × %d pixels, want 21 × 19", plane.Width, plane.Height)
		}
		for i, got := range plane.Pix {
			if want := want(c, i%21, i/21); !(math.Abs(float64(got)-want) <= tolerance) {
				t.Fatalf("channel %d at (%d, %d) is %v, want %v", c, i%21, i/21, got, want)
			}
		}
	}
}

func TestEveryEncodingGivesThePattern(t *testing.T) {
	shows := map[string]func(c, x, y int) float64{
		"gray":    func(_, x, y int) float64 { return pattern(0, x, y) },
		"bilevel": func(_, x, y int) float64 { return math.Ceil(pattern(0, x, y) - 0.5) },
		"rgb":     pattern,
		"alpha":   func(c, x, y int) float64 { return 1 - pattern(3, x, y)*(1-pattern(c, x, y)) },
	}
	for kind, want := range shows {
		for _, path := range fixtures(t, kind+"-*") {
			t.Run(filepath.Base(path), func(t *testing.T) {
				p, err := Read(path, Want{})
				if err != nil {
					t.Fatal(err)
				}
				bits, _ := strconv.Atoi(strings.Split(path, "-")[1])
				checkPlanes(t, Fold(p.Planes()), math.Ldexp(1, -bits), want)
			})
		}
	}
}

func TestAStacksChannelsMakeOnePicture(t *testing.T) {
	for _, path := range fixtures(t, "stack-*") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			parts, err := Parts(path)
			if len(parts) != 3 {
				t.Fatalf("got %d pictures and error %v, want 3", len(parts), err)
			}
			for i, part := range parts {
				all, err := Read(path, Want{Part: part})
				if err != nil || len(all.Planes()) != 2 {
					t.Fatalf("got %v, %v; want two channels", all, err)
				}
				checkPlanes(t, all.Planes(), 1.0/255, func(c, x, y int) float64 { return pattern(2*i+c, x, y) })
				checkPlanes(t, []Plane{all.Gray()}, 1.0/255, func(_, x, y int) float64 { return (pattern(2*i, x, y) + pattern(2*i+1, x, y)) / 2 })
				second, err := Read(path, Want{Part: part, Channel: 2})
				if err != nil {
					t.Fatal(err)
				}
				checkPlanes(t, second.Planes(), 1.0/255, func(_, x, y int) float64 { return pattern(2*i+1, x, y) })
			}
			if _, err := Read(path, Want{Channel: 3}); !strings.Contains(fmt.Sprint(err), "no channel 3") {
				t.Errorf("channel 3 of 2 gave %v", err)
			}
		})
	}
}

func TestEachFrameOfAStackIsAPicture(t *testing.T) {
	for _, path := range fixtures(t, "pages-*") {
		parts, err := Parts(path)
		if len(parts) != 3 {
			t.Fatalf("%s has %d pictures and the error %v, want 3", path, len(parts), err)
		}
		for i, part := range parts {
			p, err := Read(path, Want{Part: part})
			if err != nil {
				t.Fatal(path, err)
			}
			checkPlanes(t, p.Planes(), 1.0/255, func(_, x, y int) float64 { return pattern(2*i, x, y) })
		}
	}
}

func TestNoChannelIsDroppedOrTakenForOpacity(t *testing.T) {
	for _, path := range fixtures(t, "channels-*") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			channels, _ := strconv.Atoi(strings.Split(path, "-")[1])
			p, err := Read(path, Want{})
			if err != nil || len(p.Planes()) != channels || p.IsColor() {
				t.Fatalf("got the error %v, or not %d separate channels", err, channels)
			}
			checkPlanes(t, p.Planes(), 1.0/255, pattern)
		})
	}
}

func TestLevelsLabelsAndMasksAreNoPictures(t *testing.T) {
	for _, path := range fixtures(t, "only-*") {
		channels, _ := strconv.Atoi(strings.Split(path, "-")[1])
		parts, _ := Parts(path)
		p, err := Read(path, Want{})
		if err != nil || len(parts) != 1 || len(p.Planes()) != channels {
			t.Fatalf("%s has %d pictures, other channels, or the error %v", path, len(parts), err)
		}
		checkPlanes(t, p.Planes(), 1.0/255, pattern)
	}
}

func TestOneChannelAtTheNoDataValueIsData(t *testing.T) {
	if p, err := Read("testdata/no-data-in-blue.tif", Want{}); err != nil || len(p.Planes()) != 4 {
		t.Errorf("got %v, %v", p, err)
	}
}

// Phones store a photograph as tiles, with subsampled chroma.
func TestTiledAndSubsampledHEIC(t *testing.T) {
	for name, c := range map[string]struct{ repeats, levels int }{"tiles.heic": {4, 2}, "subsampled.heic": {1, 6}} {
		var want []Plane
		for channel := range 3 {
			plane := newPlane(21*c.repeats, 19*c.repeats)
			for i := range plane.Pix {
				plane.Pix[i] = float32(pattern(channel, i%21, i/plane.Width%19))
			}
			want = append(want, plane)
		}
		if d := meanDistance(mustDecode(t, readFile(t, "testdata/"+name), Want{}).Planes(), want); d > float64(c.levels) {
			t.Errorf("%s is off by %.1f levels", name, d)
		}
	}
}

func TestAStackIsListedOnceUntilItChanges(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stack.tif")
	var listed [][]Part
	for _, name := range []string{"stack-8-ome.tif", "", "pages-8-truncated.tif"} {
		if name != "" {
			if err := os.WriteFile(path, readFile(t, "testdata/"+name), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		parts, err := Parts(path)
		if err != nil {
			t.Fatal(err)
		}
		listed = append(listed, parts)
	}
	if &listed[0][0] != &listed[1][0] || len(listed[2][0].planes) != 1 {
		t.Errorf("got %v", listed)
	}
}

func TestATileThatIsLeftOutIsBlack(t *testing.T) {
	p, err := Read("testdata/sparse.tif", Want{})
	row := append(slices.Repeat([]float32{1}, 16), make([]float32, 16)...)
	if err != nil || !slices.Equal(p.Gray().Pix, slices.Repeat(row, 16)) {
		t.Errorf("got %v, %v", p, err)
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	causes := map[string]string{}
	for _, path := range fixtures(t, "refused-*") {
		causes[path] = strings.TrimSuffix(strings.TrimPrefix(filepath.Base(path), "refused-"), filepath.Ext(path))
	}
	huge := readFile(t, "testdata/gray-6-baseline.jpg")
	copy(huge[bytes.Index(huge, []byte{0xff, markBaseline})+5:], "\xff\xff\xff\xff")
	unfinished := readFile(t, "testdata/gray-6-baseline.jpg")
	unfinished = append(unfinished[:len(unfinished)-40], make([]byte, 4096)...)
	for name, file := range map[string]struct{ content, cause string }{
		"phone.jpg":    {"\x00\x00\x00\x18ftypheic\x00\x00\x00\x00", "damaged HEIF"},
		"IM000001":     {strings.Repeat("\x00", 128) + "DICM", "DICOM is not supported"},
		"scan.IMA":     {"", "DICOM"},
		"brain":        {strings.Repeat("\x00", 344) + "n+1\x00", "NIfTI"},
		"brain.nii.gz": {"\x1f\x8b", "NIfTI"},
		"volume":       {"NRRD0004\n", "NRRD"},
		"a.jxr":        {"II\xbc\x01", "JPEG XR"},
		"minolta":      {"\x00MRM", "camera raw"},
		"canon.mp4":    {"\x00\x00\x00\x18ftypcrx ", "camera raw"},
		"leica.rwl":    {string(readFile(t, "testdata/gray-8-packbits.tif")), "camera raw"},
		"slide.vsi":    {string(readFile(t, "testdata/gray-8-packbits.tif")), "microscope"},
		"camera.NEF":   {string(readFile(t, "testdata/gray-8-packbits.tif")), "camera raw is not supported"},
		"scope.czi":    {"ZISRAWFILE", "microscope"},
		"empty.png":    {"", "the file is empty"},
		"page.jpg":     {"<html>Not found</html>", "not a picture"},
		"huge.jpg":     {string(huge), "65535 × 65535 pixels is above the limit"},
		"zeros.jpg":    {string(unfinished), "cut short"},
		"huge.pgm":     {"P5 99999 99999 255 ", "above the limit"},
		"hollow.pgm":   {"P5 9999 9999 255 ", "cut short"},
		"bright.pgm":   {"P2 1 1 15 16", "above its maximum"},
		"several.pgm":  {"P5 1 1 255 aP5 1 1 255 b", "several pictures"},
	} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(file.content), 0o666); err != nil {
			t.Fatal(err)
		}
		causes[path] = file.cause
	}
	for path, cause := range causes {
		if _, err := Read(path, Want{}); !strings.Contains(fmt.Sprint(err), cause) {
			t.Errorf("%s gave %v, want %q", filepath.Base(path), err, cause)
		}
	}
}

// A truncated file is refused, unless all its pixels are there.
func TestATruncatedFileIsNeverMisread(t *testing.T) {
	for _, path := range fixtures(t, "[abgr]*-[0-9]*") {
		data := readFile(t, path)
		whole, err := decodeBytes(data, Want{})
		if err != nil {
			t.Fatal(path, err)
		}
		for length := len(data) * 3 / 4; length > 0; length -= 1 + len(data)/40 {
			if cut, err := decodeBytes(data[:length], Want{}); err == nil && distance(cut.Gray(), whole.Gray()) != 0 {
				t.Errorf("%s, cut to %d bytes, gave another picture", path, length)
			}
		}
	}
}

func TestHarmlessDamageIsRead(t *testing.T) {
	jpeg, png := readFile(t, "testdata/rgb-4-422.jpg"), readFile(t, "testdata/gray-16-deep.png")
	const afterHeader, badComment = 33, "\x00\x00\x00\x03tEXta\x00b\x00\x00\x00\x00"
	for name, files := range map[string][2][]byte{
		"no end marker":           {jpeg, jpeg[:len(jpeg)-2]},
		"a video after the end":   {jpeg, slices.Concat(jpeg, []byte("\xff\xc2ftypmp42"))},
		"a comment's checksum":    {png, slices.Concat(png[:afterHeader], []byte(badComment), png[afterHeader:])},
		"bytes after a PNG's end": {png, slices.Concat(png, []byte("\x00\x00\x00\x00CgBI\x00\x00\x00\x00"))},
	} {
		p, err := decodeBytes(files[1], Want{})
		if err != nil || distance(p.Gray(), mustDecode(t, files[0], Want{}).Gray()) != 0 {
			t.Errorf("%s gave another picture, or the error %v", name, err)
		}
	}
}

func TestPixelsAreOnTheFilesOwnScale(t *testing.T) {
	for text, want := range map[string]Pixels{
		"P5 2 1 255\n\x07\xc8":   {"8-bit", 255, 7, 200},
		"P1 2 1 01":              {"8-bit", 255, 0, 255},
		"P2 2 1 4095 100 4000":   {"12-bit", 4095, 100, 4000},
		"P3 1 1 65535 9 300 200": {"16-bit", 65535, 9, 300},
	} {
		if got := mustDecode(t, []byte(text), Want{}).Pixels(); got != want {
			t.Errorf("%q gave %v, want %v", text, got, want)
		}
	}
	for name, pixelType := range map[string]string{
		"gray-16-deep.png": "16-bit", "gray-15-signed.tif": "16-bit signed", "gray-22-float.tif": "32-bit float",
	} {
		// The pattern runs from 0.1 to 0.9, and shrinking must not narrow that.
		data := readFile(t, "testdata/"+name)
		got, whole := mustDecode(t, data, Want{Width: 1}).Pixels(), mustDecode(t, data, Want{}).Pixels()
		if got != whole || got.Type != pixelType || math.Abs(got.High/got.Scale-0.9) > 1e-3 {
			t.Errorf("%s gave %v when shrunk and %v whole", name, got, whole)
		}
	}
}

func TestNetpbmHeaders(t *testing.T) {
	for text, want := range map[string][]float32{
		"P5 2 1 255\n\n ":                      {10.0 / 255, 32.0 / 255},
		"P5\r\n2 1\r\n255\r\n\x00\xff":         {0, 1},
		"P5#a\n2 #b\r1\n255#c\n\x00\xff":       {0, 1},
		"P5 2 1 4095\n\x0f\xff\x00\x01":        {1, 1.0 / 4095},
		"P2\n# a comment\n2 1\n10\n 5\t\t10\n": {0.5, 1},
		"P1 3 1 010":                           {1, 0, 1},
		"P4 3 1\n\x40":                         {1, 0, 1},
	} {
		p, err := decodeBytes([]byte(text), Want{})
		if err != nil || distance(p.Gray(), Plane{Pix: want}) != 0 {
			t.Errorf("%q gave %v, %v; want %v", text, p, err, want)
		}
	}
}

// distance returns the largest difference between two planes' pixels.
func distance(a, b Plane) float64 {
	if len(a.Pix) != len(b.Pix) {
		return math.Inf(1)
	}
	var largest float64
	for i, v := range a.Pix {
		largest = max(largest, math.Abs(float64(v-b.Pix[i])))
	}
	return largest
}

func fuzzFormat(f *testing.F, glob string) {
	for _, path := range fixtures(f, glob) {
		f.Add(readFile(f, path), uint8(0))
		f.Add(readFile(f, path), uint8(2))
	}
	f.Fuzz(func(t *testing.T, data []byte, size uint8) {
		p, err := decodeBytes(data, Want{Width: int(size % 8), Gray: size&8 != 0})
		if err != nil || p.Width*p.Height > 1<<16 {
			return
		}
		p.Thumbnail(8)
		for _, plane := range append(p.Planes(), p.Gray()) {
			if len(plane.Pix) == 0 || len(plane.Pix) != plane.Width*plane.Height || math.IsNaN(distance(plane, plane)) {
				t.Fatalf("got the plane %v", plane)
			}
		}
	})
}

func FuzzJPEG(f *testing.F)       { fuzzFormat(f, "*.jpg") }
func FuzzTIFF(f *testing.F)       { fuzzFormat(f, "*.[tl][is][fm]") }
func FuzzNetpbm(f *testing.F)     { fuzzFormat(f, "*.p?m") }
func FuzzContainers(f *testing.F) { fuzzFormat(f, "*.[gpw][ine][fgb]*") }

// Whatever the library's LZW reader makes of a stream, unLZW must make too.
func FuzzLZW(f *testing.F) {
	// long-lzw.tif is one strip, long enough to fill the table.
	for _, path := range fixtures(f, "*lzw*.tif") {
		data := readFile(f, path)
		file, _ := openTIFF(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), "")
		page, _ := file.directoryAt(file.first)
		f.Add(data[page.integer(tagStripOffsets, 0):][:page.integer(tagStripLengths, 0)])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		const size = 1 << 20
		got, _ := unLZW(bytes.Clone(data), size)
		want, err := io.ReadAll(lzw.NewReader(bytes.NewReader(data), lzw.MSB, 8))
		if err == nil && len(want) < size && !bytes.Equal(got, want) {
			t.Errorf("got %d bytes, want %d others", len(got), len(want))
		}
	})
}
