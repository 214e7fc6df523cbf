package dataset

import (
	"testing"

	"github.com/lrrlab/lrrlab/internal/testenv"
)

func TestTracksAsTrackersSaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"clean":     "track,frame,x,y,label\n7,1,1.5,2,a\n7,2,3,4,a\n8,2,5,6,b\n",
		"no header": "7,1,1.5,2,a\n7,2,3,4,a\n8,2,5,6,b\n",
		"trackpy":   ",y,x,mass,frame,particle,object\n0,4,3,9,10,7.0,a\n1,2,1.5,9,9,7.0,\n2,6,5,9,10,8.0,b\n",
		"one NaN":   "track,frame,x,y,label\n7,1,1.5,2,a\n7,2,3,4,a\n8,1,NaN,9,b\n8,2,5,6,b\n",
		"German":    "Track ID;Frame;X;Y;Class\n7;1;1,5;2;a\n7;2;3;4;a\n8;1;;;b\n8;2;5;6;b\n",
	} {
		if got := show(ReadTracks(t.Context(), save(t, "t.csv", text), Options{})); got != "[[1.5 2 3 4] [NaN NaN 5 6]] [7 8] [a b]" {
			t.Errorf("%s: got %s", name, got)
		}
	}
	for text, want := range map[string]string{
		"track,frame,x\n1,1,1\n":                        "no column is headed y",
		"track,frame,x,y\n1,1,1,1\n1,1,2,2\n":           `row 3 gives track "1" a second point`,
		"track,frame,x,y\n1,1,1,1\n1,2,2\n":             `row 3, column 4 ("y") has no value`,
		"track,frame,x,y,label\n1,1,1,1,a\n1,2,2,2,b\n": "give it one label",
	} {
		_, err := ReadTracks(t.Context(), save(t, "t.csv", text), Options{})
		wantError(t, err, false, want)
	}
}

func TestHopkinsSequences(t *testing.T) {
	files, err := FindTracks(testenv.Data(t, "hopkins155"))
	if err != nil || len(files) != 156 {
		t.Fatalf("found %d sequences: %v", len(files), err)
	}
	set, err := ReadTracks(t.Context(), testenv.Data(t, "hopkins155/cars1/cars1_truth.mat"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if rows, n := set.X.Dims(); rows != 40 || n != 307 || distinct(set.Labels) != 2 {
		t.Errorf("cars1 is %d × %d with %d motions", rows, n, distinct(set.Labels))
	}
}
