package dataset

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLabelsJoinByPath(t *testing.T) {
	names := []string{"a/1.png", "a/café.png", "b/3.tif#1", "b/3.tif#2"}
	for name, text := range map[string]string{
		"shuffled":                   "path,label\nb/3.tif,y\na/café.png,z\na/1.png,x\n",
		"no header":                  "a/1.png;x\na/café.png;z\nb/3.tif#1;y\nb/3.tif#2;y\n",
		"Windows":                    "\ufeffClass,File Name\r\nx,C:\\lab\\A\\1.PNG\r\nz,C:\\lab\\a\\café.png\r\ny,C:\\lab\\b\\3.tif\r\n",
		"macOS accents":              "./a/1.png,x\n./a/cafe\u0301.png,z\n./b/3.tif,y\n",
		"bare names":                 "Labels\n\nimage\twho\n1.png\tx\ncafé.png\tz\n3.tif\ty\n",
		"no extensions":              "id,label\n1,x\ncafé,z\n3,y\n",
		"a folder and no extensions": "path,label\nlab/a/1,x\nlab/a/café,z\nlab/b/3,y\n",
		"labels first":               "class,probe\nx,1\nz,café\ny,3\n",
		"more columns":               ",file,age,person\n0,a/1.png,30,x\n1,a/café.png,40,z\n2,b/3.tif,50,y\n",
		"repeated row":               "a/1.png,x\na/1.png,x\na/café.png,z\nb/3.tif,y\n",
	} {
		labels, warnings, err := JoinLabels(save(t, "labels.csv", text), names, "")
		if got := fmt.Sprint(labels, warnings, err); got != "[x z y y] [] <nil>" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestDoubtfulListsAreNotGuessed(t *testing.T) {
	names := []string{"a/1.png", "b/1.png"}
	_, _, err := JoinLabels(save(t, "l.csv", "1.png,x\n"), names, "")
	wantError(t, err, false, `could be "a/1.png" or "b/1.png"`)
	_, _, err = JoinLabels(save(t, "l.csv", "a/1.png,x\na/1.png,y\n"), names, "")
	wantError(t, err, false, `both "x" and "y"`)
	_, _, err = JoinLabels(save(t, "l.csv", "x\ny\n"), names, "")
	wantError(t, err, true, "joins by path")
	_, _, err = JoinLabels(save(t, "l.csv", "c/2.png,x\n"), names, "")
	wantError(t, err, true, "names none of the samples")

	labels, warnings, err := JoinLabels(save(t, "l.csv", "b/1.png,y\nc/1.png,z\n"), names, "")
	if err != nil || strings.Join(labels, ",") != ",y" || len(warnings) != 2 {
		t.Errorf("got %q, %q, %v", labels, warnings, err)
	}
}

func TestLabelFilesOfAMatrix(t *testing.T) {
	numberedRows, namedRows := save(t, "x.csv", ".5,2\n.1,4\n.7,6\n"), save(t, "x.csv", "p,.5\nq,.1\nr,.7\n")
	for _, c := range []struct{ data, labels, want string }{
		{numberedRows, "x\ny\nx\n", "[x y x]"},
		{numberedRows, "kind\nx\ny\nx\n", "[x y x]"},
		{numberedRows, "1.0e+00,2.0e+00,nan\n", "[1 2 ]"},
		{numberedRows, "sample,label\n3,z\n1,x\n2,y\n", "[x y z]"},
		{numberedRows, ",0\n0,7\n1,8\n2,7\n", "[7 8 7]"},
		{namedRows, "id;class\nr;z\np;x\nq;y\n", "[x y z]"},
		{numberedRows, "id,label\n1,\n2,\n3,\n", "no column holds labels"},
		{numberedRows, "x\ny\n", "there are 3 samples but"},
		{numberedRows, "label\nx\ny\n", "there are 3 samples but"},
	} {
		if got := show(Read(t.Context(), c.data, Options{Labels: save(t, "y.csv", c.labels)})); !strings.Contains(got, c.want) {
			t.Errorf("%q: got %s, want %s", c.labels, got, c.want)
		}
	}
}

func TestAListIsNoMatrix(t *testing.T) {
	for text, want := range map[string]bool{
		"path,label\na.png,1\nb.png,2\n":     false,
		"a.png\nb.png\n":                     false,
		"file,w,h\nhere.png,1,2\n":           false,
		"file,f1,f2\na.png,1,2\nb.png,3,4":   true,
		"1.5,2.5\n3.25,4.125\n1.e10,2.e10\n": true,
	} {
		file := save(t, "list.csv", text)
		if err := os.WriteFile(filepath.Join(filepath.Dir(file), "here.png"), nil, 0o666); err != nil {
			t.Fatal(err)
		}
		if IsMatrixFile(file) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
