package bind

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
)

// exportFrom runs source with set loaded, by a relative path, from one PNG
// and a TIFF of three pages. It returns the PNG's bytes, and the output folder
// after moving it, as a run does.
func exportFrom(t *testing.T, source string) (original []byte, out string) {
	t.Helper()
	pages, err := os.ReadFile("../../internal/format/picture/testdata/stack-8-samples.tif")
	t.Chdir(t.TempDir())
	var single bytes.Buffer
	host := testHost(t)
	host.Access.Trust = true
	for _, err := range []error{
		err,
		png.Encode(&single, image.NewGray(image.Rect(0, 0, 3, 2))),
		os.Mkdir("in", 0o700),
		os.WriteFile("in/a.png", single.Bytes(), 0o600),
		os.WriteFile("in/b.tif", pages, 0o600),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if _, err := host.Run(t.Context(), scriptOf(`local set = lab.images.load("in"); `+source), nil); err != nil {
		t.Fatal(err)
	}
	if after, err := os.ReadFile("in/a.png"); err != nil || !bytes.Equal(after, single.Bytes()) {
		t.Fatalf("the input has changed: %v", err)
	}
	out = filepath.Join(t.TempDir(), "moved")
	if err := os.Rename(host.Access.Out, out); err != nil {
		t.Fatal(err)
	}
	return single.Bytes(), out
}

func TestExport(t *testing.T) {
	for _, mode := range []string{"copy", "link"} {
		t.Run(mode, func(t *testing.T) {
			if mode == "link" && runtime.GOOS == "windows" {
				t.Skip("links need a privilege")
			}
			original, out := exportFrom(t, fmt.Sprintf(`assert(#lab.export(set, {1, nil, "../x"}, { mode = %q }) == 2)`, mode))
			file := filepath.Join(out, "export", "1", "a.png")
			if got, err := os.ReadFile(file); err != nil || !bytes.Equal(got, original) {
				t.Errorf("%s is not the input: %v", file, err)
			}
			if _, err := os.Readlink(file); (err == nil) != (mode == "link") {
				t.Errorf("reading it as a link gives %v", err)
			}
			set, err := features.Find(t.Context(), "in", features.FindOptions{})
			if err != nil {
				t.Fatal(err)
			}
			want, _ := set.Image(t.Context(), 2, features.Need{Color: true})
			page, err := features.ReadImage(filepath.Join(out, "export", "_.._x", "b.tif#2.png"))
			if err != nil || !mat.EqualApprox(page.Matrix(1), want.Matrix(1), 1e-6) {
				t.Errorf("the file is not the second page: %v", err)
			}
		})
	}
}

func TestExportKeepsFoldersApart(t *testing.T) {
	_, out := exportFrom(t, `lab.export(set, {"a?", "A:", "caf\232", "caf\233"})`)
	for _, folder := range []string{"A_", "a_-2", "caf%E8", "caf%E9"} {
		if files, err := os.ReadDir(filepath.Join(out, "export", folder)); len(files) != 1 {
			t.Errorf("%s holds %d files: %v", folder, len(files), err)
		}
	}
}

func TestWritingOverALinkSparesTheInput(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	exportFrom(t, `lab.export(set, {1}, { mode = "link" }); pcall(lab.export, set, {1})`)
}
