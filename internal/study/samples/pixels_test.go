package samples_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/study/samples"
)

// noisy writes eight pictures of random values up to high for each PGM maximum,
// and returns them as a table.
func noisy(t *testing.T, highs map[int]int) *samples.Table {
	t.Helper()
	folder, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	for maximum, high := range highs {
		for i := range 8 {
			text := fmt.Sprint("P2 20 20 ", maximum, "\n0 ", high)
			for range 398 {
				text += fmt.Sprint(" ", random.IntN(high))
			}
			if err := os.WriteFile(filepath.Join(folder, fmt.Sprint(maximum, "-", i, ".pgm")), []byte(text+"\n"), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
	set, err := features.Find(t.Context(), folder, features.FindOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return samples.OfPictures(set, 0)
}

func TestPicturesOnAnotherScaleAreRefused(t *testing.T) {
	eight, full := prepared(t, noisy(t, map[int]int{255: 250})), prepared(t, noisy(t, map[int]int{65535: 60000}))
	unlearned := samples.Learned{FromPictures: true, Length: 400}
	for _, c := range []struct {
		learned samples.Learned
		highs   map[int]int
		want    string
	}{
		{unlearned, map[int]int{255: 250, 65535: 60000}, ""},
		{unlearned, map[int]int{255: 250, 65535: 4000}, "16-bit, from about 0 to 4000, but 255-0.pgm is 8-bit, from about 0 to 250"},
		{eight.Learned, map[int]int{65535: 60000}, ""},
		{eight.Learned, map[int]int{255: 30}, ""}, // dark, and on the same scale
		{eight.Learned, map[int]int{65535: 4000}, "16-bit, from about 0 to 4000, but those that were learned from are 8-bit"},
		{full.Learned, map[int]int{65535: 4000}, "to 4000, but those that were learned from are 16-bit, from about 0 to 60000"},
	} {
		_, err := c.learned.Apply(t.Context(), features.Builtins(), noisy(t, c.highs))
		if c.want == "" && err != nil || c.want != "" && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%v after %v: got %v, want %q", c.highs, c.learned.Pixels, err, c.want)
		}
	}
}

func TestADeepPictureOfLowRangeIsNotNearlyBlank(t *testing.T) {
	for maximum, want := range map[int]auto.Blank{255: auto.NearlyBlank, 65535: ""} {
		learned := prepared(t, noisy(t, map[int]int{maximum: maximum})).Learned
		judged, err := learned.Apply(t.Context(), features.Builtins(), noisy(t, map[int]int{maximum: maximum / 40}).Take([]int{0}))
		if err != nil || judged.Blanks()[0] != want {
			t.Errorf("of %d levels: %v, %v", maximum, judged, err)
		}
	}
}
