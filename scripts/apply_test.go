package scripts_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/pipeline"
)

// splitPictures lists every fourth picture of a folder in one file, and the
// rest in another.
func splitPictures(t *testing.T, folder string) (fitted, heldOut string) {
	set, err := features.Find(t.Context(), folder, features.FindOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var lists [2]strings.Builder
	for i, entry := range set.Entries {
		path, _ := filepath.Abs(entry.Path)
		fmt.Fprintf(&lists[i%4/3], "%s,%s\n", path, entry.Label)
	}
	fitted, heldOut = filepath.Join(t.TempDir(), "fitted.csv"), filepath.Join(t.TempDir(), "held-out.csv")
	for i, path := range []string{fitted, heldOut} {
		if err := os.WriteFile(path, []byte("path,label\n"+lists[i].String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return fitted, heldOut
}

func TestHeldOutYaleFacesGoToTheRightGroup(t *testing.T) {
	fitted, heldOut := splitPictures(t, testenv.Data(t, "yale-caltech"))
	fit, err := pipeline.Run(t.Context(), pipeline.Request{
		Recipe: "faces", Input: fitted, Params: param.Values{"k": "38", "save-model": "true"}, Out: t.TempDir(), Seed: 1,
	})
	if err != nil {
		t.Fatal(err)
	}
	applied, err := pipeline.Run(t.Context(), pipeline.Request{
		Recipe: "apply", Input: heldOut, Params: param.Values{"model": fit.Out, "outlier-label": "outlier"}, Out: t.TempDir(),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Log(strings.Join(applied.Summary, "\n"))
	for name, least := range map[string]float64{"accuracy": 0.97, "auc": 0.995, "f1": 0.9} {
		if got, _ := applied.Metric(name); got < least {
			t.Errorf("%s is %.4f, want at least %v", name, got, least)
		}
	}
}

func TestASampleOfYaleCaltechFindsItsOutliers(t *testing.T) {
	run := runGrouping(t, "outliers", testenv.Data(t, "yale-caltech"), param.Values{"sample": "600", "outlier-label": "outlier"})
	run.within("recall", 0.94, 1)
	run.within("precision", 0.97, 1)
}
