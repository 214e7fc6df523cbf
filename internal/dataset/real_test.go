package dataset

import (
	"fmt"
	"testing"

	"github.com/lrrlab/lrrlab/internal/testenv"
)

func TestPublishedMatricesLoadWithTheirLabels(t *testing.T) {
	// The label counted in the last column is "1": the outliers of the ODDS sets.
	for name, want := range map[string]string{
		"yaleb10.mat":         "2016 × 640, 10 classes, 64",
		"YaleB_32x32_ori.mat": "1024 × 2414, 38 classes, 64",
		"umist.mat":           "644 × 575, 20 classes, 38",
		"warpPIE10P.mat":      "2420 × 210, 10 classes, 21",
		"USPS.mat":            "256 × 11000, 10 classes, 1100",
		"musk.mat":            "166 × 3062, 2 classes, 97",
		"optdigits.mat":       "64 × 5216, 2 classes, 150",
		"arrhythmia.mat":      "274 × 452, 2 classes, 66",
	} {
		set, err := Read(t.Context(), testenv.Data(t, "matrices/"+name), Options{})
		if err != nil {
			t.Fatal(err)
		}
		d, n := set.X.Dims()
		first := count(set.Labels, func(label string) bool { return label == "1" })
		if got := fmt.Sprintf("%d × %d, %d classes, %d", d, n, distinct(set.Labels), first); got != want || set.Warnings != nil {
			t.Errorf("%s: got %s %q, want %s", name, got, set.Warnings, want)
		}
	}
	set, err := Read(t.Context(), testenv.Data(t, "matrices/yale-caltech-X.npy"), Options{Labels: testenv.Data(t, "matrices/yale-caltech-labels.npy")})
	if err != nil {
		t.Fatal(err)
	}
	if d, _ := set.X.Dims(); d != 400 || count(set.Labels, func(label string) bool { return label == "0" }) != 609 {
		t.Errorf("Yale-Caltech has %d features and labels %v", d, set.Labels)
	}
}
