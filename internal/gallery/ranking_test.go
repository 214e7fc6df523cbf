package gallery

import (
	"testing"

	"github.com/lrrlab/lrrlab/internal/linalg"
)

func TestLongRankingExplainsItsTopAndItsThreshold(t *testing.T) {
	for flagged, want := range map[int][2]int{0: {400, 399}, 500: {700, 699}, 3000: {1200, 3199}, 5000: {1000, 4999}} {
		got := detailedSamples(linalg.Span(0, 5000), flagged)
		if got[0] != 0 || len(got) != want[0] || got[len(got)-1] != want[1] {
			t.Errorf("with %d flagged, %d are explained, up to %d", flagged, len(got), got[len(got)-1])
		}
	}
}
