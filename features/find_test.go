package features

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/param"
)

const onePixel = "P2 1 1 255 7"

// folderOf makes files, which hold a picture unless "name=content" says otherwise.
func folderOf(t testing.TB, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, file := range files {
		name, content, given := strings.Cut(file, "=")
		if !given {
			content = onePixel
		}
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("../internal/format/picture/testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// checkListing compares name:label of every entry, with "!" after a skipped one.
func checkListing(t *testing.T, input string, options FindOptions, want string) {
	t.Helper()
	set, err := Find(context.Background(), input, options)
	if err == nil {
		err = set.Check(context.Background())
	}
	if err != nil {
		t.Fatal(err)
	}
	var listing []string
	for _, entry := range set.Entries {
		listing = append(listing, entry.Name+":"+entry.Label+strings.Repeat("!", min(1, len(entry.Skipped))))
	}
	if got := strings.Join(listing, " "); got != want {
		t.Errorf("%s\ngave %s\nwant %s", input, got, want)
	}
}

func TestFindTakesAFolderAsItIs(t *testing.T) {
	dir := folderOf(t,
		"s10/1.pgm", "s2/10.PGM", "s2/9.pgm", "s2/deep/1.pgm", "s2-b/subject01.happy", "顔/é.pgm", "top.pgm",
		"s2/cut.pgm=P5 9 9 255 ", "s2/phone.HEIC=",
		".DS_Store=x", "s2/._9.pgm=x", "s2/Thumbs.db=x", "s2/notes.txt", "s2/README=BM is a name", "s2/9.pgm.bak",
		".ipynb_checkpoints/1.pgm", "__MACOSX/s2/9.pgm", ".lrrlab-123/maps/1.pgm",
		`out/run.json={"program": "lrrlab", "outputs": {"maps/1.pgm": ""}}`, "out/maps/1.pgm", "out/mine.pgm",
		`scan/run.json={"outputs": {"1.pgm": ""}}`, "scan/1.pgm",
	)
	checkListing(t, dir, FindOptions{}, "out/mine.pgm:out s2/9.pgm:s2 s2/10.PGM:s2 s2/cut.pgm:s2! s2/deep/1.pgm:s2 s2/phone.HEIC:s2! "+
		"s2-b/subject01.happy:s2-b s10/1.pgm:s10 scan/1.pgm:scan top.pgm: 顔/é.pgm:顔")
	checkListing(t, filepath.Join(dir, "s*", "?.pgm"), FindOptions{}, "s2/9.pgm:s2 s10/1.pgm:s10 scan/1.pgm:scan")
	checkListing(t, filepath.Join(dir, "s2", "**", "1.pgm"), FindOptions{}, "deep/1.pgm:deep")
	checkListing(t, filepath.Join(dir, "{s10,scan}"), FindOptions{Labels: "none"}, "s10/1.pgm: scan/1.pgm:")
	checkListing(t, filepath.Join(dir, "top.pgm"), FindOptions{}, "top.pgm:")
	checkListing(t, folderOf(t, "all/a/x/1.pgm", "all/b/1.pgm"), FindOptions{}, "all/a/x/1.pgm:a all/b/1.pgm:b")
}

func TestFindFollowsLinksButNotLoops(t *testing.T) {
	dir := folderOf(t, "in/b/1.pgm", "elsewhere/2.pgm", "unrelated/3.pgm")
	for link, target := range map[string]string{
		"in/a": "b", "in/b/up": "..", "in/above": "..", "in/c": "../elsewhere", "elsewhere/back": "../in",
		"in/b/linked.pgm": "1.pgm", "in/b/gone.pgm": "nothing", "in/b/self.pgm": "self.pgm",
	} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip(err)
		}
	}
	checkListing(t, filepath.Join(dir, "in"), FindOptions{}, "b/1.pgm:b b/gone.pgm:b! b/linked.pgm:b b/self.pgm:b! c/2.pgm:c")
}

func TestFindSplitsPages(t *testing.T) {
	stack := fixture(t, "stack-8-samples.tif")
	dir := folderOf(t, "a/s.tif="+stack, "b/cut.tif="+stack[:len(stack)-150], "b/one.tif="+fixture(t, "gray-8-preview-first.tif"),
		"list.csv=path,label\na/s.tif#3,x\na/s.tif#4,y\n")
	checkListing(t, dir, FindOptions{}, "a/s.tif#1:a a/s.tif#2:a a/s.tif#3:a b/cut.tif#1:b b/cut.tif#2:b b/cut.tif#3:b! b/one.tif:b")
	checkListing(t, filepath.Join(dir, "list.csv"), FindOptions{}, "a/s.tif#3:x a/s.tif#4:y!")
	checkListing(t, filepath.Join(dir, "a", "s.tif#2"), FindOptions{}, "s.tif#2:")
	if _, err := ReadImage(filepath.Join(dir, "a", "s.tif")); !strings.Contains(fmt.Sprint(err), "has 3 pages") {
		t.Errorf("reading a stack as one picture gave %v", err)
	}
}

func TestFindNamesEveryFileThatMayBeAPicture(t *testing.T) {
	var warnings []string
	dir := folderOf(t, "1.pgm", "IM000001="+strings.Repeat(" ", 128)+"DICM", "a.nrrd=", "1.pgm.ovr", "notes.md=", "a.xyz=?", "b.zip=PK")
	checkListing(t, dir, FindOptions{Warn: func(message string) { warnings = append(warnings, message) }}, "1.pgm: IM000001:! a.nrrd:!")
	if len(warnings) != 3 || warnings[0] != "left out 2 files in no known format of pictures: a.xyz, b.zip" {
		t.Errorf("got %q", warnings)
	}
}

func TestFindFollowsAnOMESetAcrossFiles(t *testing.T) {
	const sets = "../internal/format/picture/testdata/"
	stack, err := Find(t.Context(), sets+"stack-8-ome.tif", FindOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"set-of-frames", "set-of-channels", "set-of-channels/0.ome.tif"} {
		set, err := Find(t.Context(), sets+name, FindOptions{Strict: true})
		if err != nil || len(set.Entries) != 3 {
			t.Fatalf("%s gave %v, %v", name, set, err)
		}
		for i := range 3 {
			got, err := set.Image(t.Context(), i, Need{Color: true})
			if want, _ := stack.Image(t.Context(), i, Need{Color: true}); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: picture %d differs, or has the error %v", name, i, err)
			}
		}
	}
	part := func(name string) string { return name + "=" + fixture(t, "set-of-channels/"+name) }
	checkListing(t, folderOf(t, "a.pgm", part("1.ome.tif")), FindOptions{}, "1.ome.tif:! a.pgm:")
	checkListing(t, folderOf(t, part("0.ome.tif"), part("2.ome.tif"), part("a.companion.ome")), FindOptions{}, "0.ome.tif#1:! 0.ome.tif#2:! 2.ome.tif:")
}

func TestFindReadsListsAndJoinsLabelsByPath(t *testing.T) {
	dir := folderOf(t, "p/a/1.pgm", "p/b/1.pgm", "p/b/2.pgm",
		"list.csv=\ufeffsite;file;label\r\nu;p\\b\\2.pgm;cat\r\nv;./p/a/1.pgm;dog\r\nv;p/lost.pgm;dog\r\n",
		"lists/up.txt=../p/b/1.pgm\n../p/a/1.pgm\n",
		"labels.csv=b/2.pgm,z\na/1.pgm,x\nb/1.pgm,y\n")
	list := filepath.Join(dir, "list.csv")
	checkListing(t, list, FindOptions{}, "p/b/2.pgm:cat p/a/1.pgm:dog p/lost.pgm:dog!")
	checkListing(t, list, FindOptions{Labels: "site"}, "p/b/2.pgm:u p/a/1.pgm:v p/lost.pgm:v!")
	checkListing(t, list, FindOptions{Labels: "none"}, "p/b/2.pgm: p/a/1.pgm: p/lost.pgm:!")
	checkListing(t, filepath.Join(dir, "lists", "up.txt"), FindOptions{}, "b/1.pgm: a/1.pgm:")
	checkListing(t, filepath.Join(dir, "p"), FindOptions{Labels: filepath.Join(dir, "labels.csv")}, "a/1.pgm:x b/1.pgm:y b/2.pgm:z")
}

func TestFindNamesWhatIsWrongWithTheCall(t *testing.T) {
	dir := folderOf(t, "empty/notes.txt", "p/1.pgm", "twice.csv=p/1.pgm\n./p/1.pgm\n", "far.csv=q/1.pgm\n")
	for input, want := range map[string]string{
		"missing": "there is no file or folder", "empty": "found no pictures", "p/*.png": "found no pictures",
		"p/[": "nor a valid pattern", "twice.csv": "lists p/1.pgm twice", "far.csv": "the list's own folder",
		"p": "there is no file class",
	} {
		options := FindOptions{}
		if input == "p" {
			options.Labels = "class"
		}
		_, err := Find(context.Background(), filepath.Join(dir, input), options)
		if _, usage := errors.AsType[param.UsageError](err); !usage || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gave %v, want %q", input, err, want)
		}
	}
}
