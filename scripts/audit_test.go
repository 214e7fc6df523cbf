package scripts_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/disintegration/imaging"

	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/pipeline"
	"github.com/lrrlab/lrrlab/plugins/bind"
)

func savePictures(t *testing.T, pictures map[string]image.Image) string {
	folder := t.TempDir()
	for name, picture := range pictures {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := imaging.Save(picture, path, imaging.JPEGQuality(30)); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// snapshots are the photographs of the sample data, by name.
func snapshots(t *testing.T) map[string]image.Image {
	pictures := map[string]image.Image{}
	for _, name := range strings.Fields("brick camera cat clock coffee coins rocket text") {
		picture, err := imaging.Open("../internal/study/sample/photos/" + name + ".jpg")
		if err != nil {
			t.Fatal(err)
		}
		pictures[name] = imaging.Clone(picture)
	}
	return pictures
}

// lines reads a table that a run wrote, with the cells of some columns joined by spaces.
func (g grouped) lines(file string, columns ...string) (lines []string) {
	table, err := dataset.ReadTable(filepath.Join(g.Out, file))
	if err != nil {
		g.t.Fatal(err)
	}
	for i := range table.Rows {
		var cells []string
		for _, name := range columns {
			cells = append(cells, table.Column(name)[i].String())
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return lines
}

func (g grouped) cell(sample, column string) string {
	return g.column(column)[slices.Index(g.column("sample"), sample)]
}

func TestAuditFindsEachKindOfCopy(t *testing.T) {
	pictures, photographs := map[string]image.Image{}, snapshots(t)
	for name, picture := range photographs {
		pictures["train/"+name+"/1.png"] = picture
	}
	// All the copies of one picture must not pass for look-alikes.
	cat := photographs["cat"]
	size := cat.Bounds().Size()
	copies := map[string]image.Image{
		"exact.png": cat, "recompressed.jpg": cat, "resized.png": imaging.Resize(cat, size.X/2, 0, imaging.Linear),
		"recoloured.png": imaging.Grayscale(cat), "mirrored.png": imaging.FlipH(cat), "turned.png": imaging.Rotate90(cat),
		"cropped.png": imaging.Crop(cat, image.Rect(size.X/5, 0, size.X, size.Y*3/4)),
	}
	for name, picture := range copies {
		pictures["test/cat/"+name] = picture
	}
	pictures["train/coins/small.png"] = imaging.Resize(photographs["rocket"], 100, 0, imaging.Linear)
	run := runGrouping(t, "audit", savePictures(t, pictures), nil)
	pairs := run.lines("pairs.csv", "a", "b", "kind", "across_splits", "two_labels")
	want := []string{"train/coins/small.png train/rocket/1.png resized false true"}
	for name := range copies {
		want = append(want, fmt.Sprintf("test/cat/%s train/cat/1.png %s true false", name, strings.TrimSuffix(name, filepath.Ext(name))))
	}
	for _, pair := range want {
		if !slices.Contains(pairs, pair) {
			t.Errorf("%q is not among %q", pair, pairs)
		}
	}
	run.within("pairs", 8*7/2+1, 8*7/2+1)
	if split, label := run.cell("train/cat/1.png", "split"), run.cell("train/cat/1.png", "label"); split != "train" || label != "cat" {
		t.Errorf("train/cat/1.png has the split %q and the label %q", split, label)
	}
	if note := run.cell("train/coins/small.png", "note"); note != "copy of train/rocket/1.png" {
		t.Errorf("the smaller copy has the note %q", note)
	}
	runGrouping(t, "audit", filepath.Join(run.Out, "clean.csv"), nil).within("pairs", 0, 0)
}

func TestAuditNamesBadPictures(t *testing.T) {
	pictures, random := map[string]image.Image{}, work.Rand(1, "crops", 0)
	photographs := snapshots(t)
	for _, name := range strings.Fields("brick camera cat coffee coins rocket") {
		for k := range 4 {
			size := photographs[name].Bounds().Size().Div(2)
			corner := image.Pt(k%2*size.X, k/2*size.Y)
			pictures[fmt.Sprint(name, k, ".png")] = imaging.Resize(imaging.Crop(photographs[name], image.Rectangle{corner, corner.Add(size)}), 64+random.IntN(8), 64, imaging.Linear)
		}
	}
	scaled := func(name string, gain float64) image.Image {
		return imaging.AdjustFunc(photographs[name], func(c color.NRGBA) color.NRGBA {
			level := uint8(min(255, gain*float64(c.G)))
			return color.NRGBA{level, level, level, 255}
		})
	}
	faults := map[string]image.Image{
		"blank": imaging.New(50, 50, color.Gray{90}), "blurred": imaging.Blur(photographs["cat"], 12),
		"too dark": scaled("camera", 0.08), "too bright": scaled("coins", 5),
	}
	for fault, picture := range faults {
		pictures[fault+".png"] = picture
	}
	pictures["product.png"] = imaging.PasteCenter(imaging.New(200, 200, color.White), imaging.Resize(photographs["camera"], 40, 150, imaging.Linear))
	folder := savePictures(t, pictures)
	if err := os.WriteFile(filepath.Join(folder, "broken.png"), []byte("\x89PNG"), 0o666); err != nil {
		t.Fatal(err)
	}
	run := runGrouping(t, "audit", folder, nil)
	for fault := range faults {
		if note := run.cell(fault+".png", "note"); note != fault {
			t.Errorf("a picture that is %s has the note %q", fault, note)
		}
	}
	if note := run.cell("product.png", "note"); note != "" {
		t.Errorf("a product on a white ground has the note %q", note)
	}
	run.within("outliers", 5, 6)
	run.says("left out: the search for off-topic pictures")
	runGrouping(t, "outliers", folder, nil).says("add --features dino")
}

// saveTable has samples around five centres, of which the last two are the same. Every
// twentieth label of the first three is wrong, and the last sample lies far away.
// The plates shift the samples by so much.
func saveTable(t *testing.T, n int, shift float64, plate func(i int) int) (path string, wrong map[string]string) {
	random, text := work.Rand(2, "table", 0), &strings.Builder{}
	wrong = map[string]string{}
	text.WriteString("id,label,split,plate")
	for j := range 16 {
		fmt.Fprint(text, ",f", j)
	}
	for i := range n {
		class, label := i%5, i%5
		if class < 3 && i/5%20 == 0 {
			label, wrong[fmt.Sprint("s", i)] = (class+1)%3, fmt.Sprint("c", class)
		}
		fmt.Fprintf(text, "\ns%d,c%d,%s,p%d", i, label, []string{"train", "test"}[i/5%2], plate(i))
		for j := range 16 {
			value := random.NormFloat64() + 6*result.Bool(j == min(class, 3)).Float() + shift*result.Bool(j == 8+plate(i)).Float()
			fmt.Fprintf(text, ",%.3f", value+9*result.Bool(i == n-1 && j > 12).Float())
		}
	}
	return saveText(t, "table.csv", text.String()), wrong
}

func TestAuditFindsWrongLabels(t *testing.T) {
	// The larger is judged in cells.
	for _, n := range []int{300, 3000} {
		path, wrong := saveTable(t, n, 0, func(i int) int { return i % 3 })
		run := runGrouping(t, "audit", path, nil)
		for i, sample := range run.column("sample") {
			if suggested := run.Table.Column("suggested")[i].String(); i%5 < 3 && suggested != wrong[sample] {
				t.Errorf("%s of %d has the suggestion %q, not %q", sample, n, suggested, wrong[sample])
			}
		}
		run.says("1 pair of classes confused throughout; c3 and c4")
		if note, split := run.cell(fmt.Sprint("s", n-1), "note"), run.cell("s5", "split"); note != "off-topic" || split != "test" {
			t.Errorf("the far sample has the note %q, and s5 the split %q", note, split)
		}
		if _, found := run.Metric("batch_effect"); found {
			t.Errorf("a plate is blamed: %q", run.Summary)
		}
	}
}

func TestAuditFollowsDecisions(t *testing.T) {
	path, _ := saveTable(t, 100, 0, func(int) int { return 0 })
	decisions := saveText(t, "corrections.csv", "sample,label,verdict,checked\ns0,c0,good,yes\ns1,c2,good,yes\ns5,,bad,yes\ns99,,good,yes\n")
	run := runGrouping(t, "audit", path, param.Values{"corrections": decisions})
	kept := run.lines("clean.csv", "sample", "label")
	for line, want := range map[string]bool{"s0 c0": true, "s1 c2": true, "s5 c0": false, "s99 c4": true} {
		if slices.Contains(kept, line) != want {
			t.Errorf("clean.csv has %q: %v", line, !want)
		}
	}
	if checked, other := run.cell("s1", "suggested"), run.cell("s2", "suggested"); checked != "" || other != "c2" {
		t.Errorf("a checked label has the suggestion %q, and an unchecked one %q", checked, other)
	}
}

func TestBatchEffectsAreStated(t *testing.T) {
	confounded, _ := saveTable(t, 200, 0, func(i int) int { return i % 5 })
	runGrouping(t, "audit", confounded, nil).says("the column plate explains the labels better than the content does")
	shifted, _ := saveTable(t, 200, 20, func(i int) int { return i % 3 })
	runGrouping(t, "audit", shifted, nil).says("the column plate explains which samples are alike better than the labels do")
	runGrouping(t, "cluster", shifted, param.Values{"k": "3"}).says("the column plate explains the groups better than the labels do")
	runGrouping(t, "cluster", shifted, param.Values{"k": "3", "batch": "split"}).says("the column split does not explain the groups")
	list := "id,batch,remarks"
	for i := range 200 {
		list += fmt.Sprintf("\ns%d,b%d,seen", i, i%3)
	}
	runGrouping(t, "cluster", shifted, param.Values{"k": "3", "batch": saveText(t, "b.csv", list)}).says("the batch explains the groups better")
}

func TestEmbeddingsOfShardsServeASearch(t *testing.T) {
	const faces = "../testdata/faces"
	params, parts := param.Values{"features": "hog | pca:dims=20"}, t.TempDir()
	for index := 1; index <= 3; index++ {
		request := pipeline.Request{Recipe: "embed", Input: faces, Params: params, Shard: bind.Shard{Index: index, Count: 3}, Out: filepath.Join(parts, fmt.Sprint(index))}
		if _, err := pipeline.Run(t.Context(), request); err != nil {
			t.Fatal(err)
		}
	}
	shards, err := pipeline.FindShards(parts)
	if err != nil {
		t.Fatal(err)
	}
	merged, err := pipeline.Merge(t.Context(), shards, pipeline.Request{Recipe: "embed", Input: faces, Params: params, Out: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(merged.Out, "embeddings.npz")
	joined, _ := os.ReadFile(file)
	whole, _ := os.ReadFile(filepath.Join(runGrouping(t, "embed", faces, params).Out, "embeddings.npz"))
	if len(whole) == 0 || !bytes.Equal(joined, whole) {
		t.Error("the merged embeddings differ from those of one run")
	}
	name := runGrouping(t, "similar", faces, param.Values{"to": faces + "/person2"}).column("sample")[0]
	read := runGrouping(t, "similar", faces, param.Values{"features": file, "to": name})
	direct := runGrouping(t, "similar", faces, param.Values{"features": params["features"], "to": filepath.Join(faces, name)})
	if first := read.column("sample")[:5]; !slices.Equal(first, direct.column("sample")[:5]) || first[0] != name || !strings.HasPrefix(first[1], "person2/") {
		t.Errorf("nearest to %s are %q by the file, and %q by the pictures", name, first, direct.column("sample")[:5])
	}
}

func TestLookAlikesAreNoCopies(t *testing.T) {
	testenv.Full(t)
	for _, part := range []string{"bottle", "screw"} {
		runGrouping(t, "audit", testenv.Data(t, "defects/"+part+"/good"), nil).within("pairs", 0, 0)
	}
}

func TestEmbedLeavesOutAPictureWithNoObject(t *testing.T) {
	ground, part := imaging.New(64, 64, color.Gray{20}), imaging.New(12, 12, color.Gray{220})
	folder := savePictures(t, map[string]image.Image{"empty.png": ground, "one.png": imaging.PasteCenter(ground, part)})
	runGrouping(t, "embed", folder, param.Values{"objects": "blobs"}).within("samples", 1, 1)
}

func TestAPatternServesAsInput(t *testing.T) {
	for _, recipe := range []string{"audit", "cluster"} {
		if rows := len(runGrouping(t, recipe, "../testdata/faces/person[12]/*", nil).column("sample")); rows != 60 {
			t.Errorf("%s has %d rows for two people of 30 pictures", recipe, rows)
		}
	}
}
