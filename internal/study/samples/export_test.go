package samples

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/features"
)

func TestExportNamesNeverClash(t *testing.T) {
	for given, want := range map[string]string{
		"a/1.png b/2.png":                           "g/1.png g/2.png",
		"a/1.png b/1.png":                           "g/a_1.png g/b_1.png",
		"a/1.png a_1.png A_1.png a_1-2.png":         "g/a_1.png g/a_1-2.png g/A_1-3.png g/a_1-2-2.png",
		"../up.png x/up.png \u00e9.png e\u0301.png": "g/_.._up.png g/x_up.png g/\u00e9.png g/e\u0301-2.png",
		"a:b?.png " + strings.Repeat("é", 127):      "g/a_b_.png g/" + strings.Repeat("é", 100),
	} {
		var entries []features.Entry
		for name := range strings.FieldsSeq(given) {
			entries = append(entries, features.Entry{Name: name, Path: name})
		}
		if got := strings.Join(exportNames(entries, slices.Repeat([]string{"g"}, len(entries))), " "); got != want {
			t.Errorf("%s become %s, want %s", given, got, want)
		}
	}
}

type folder string

func (f folder) Create(name string) (*os.File, error) {
	return os.Create(filepath.Join(string(f), path.Base(name)))
}
func (f folder) Link(_, _ string) error { return errors.ErrUnsupported }

func TestExportKeepsPermissions(t *testing.T) {
	source, out := filepath.Join(t.TempDir(), "private.pgm"), t.TempDir()
	if err := os.WriteFile(source, []byte("P2 1 1 9 5\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	set, err := features.Find(t.Context(), source, features.FindOptions{})
	if err == nil {
		_, err = Export(t.Context(), set, []string{"g"}, folder(out), "export", false)
	}
	if err != nil {
		t.Fatal(err)
	}
	original, _ := os.Stat(source)
	if copied, err := os.Stat(filepath.Join(out, "private.pgm")); err != nil || copied.Mode() != original.Mode() {
		t.Errorf("the copy is %v: %v", copied, err)
	}
}
