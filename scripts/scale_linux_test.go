package scripts_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/lrrlab/lrrlab/core/synth"
	"github.com/lrrlab/lrrlab/internal/testenv"
)

// The command itself is run, since its peak memory is what users meet.
func TestAHundredThousandSamples(t *testing.T) {
	testenv.Full(t)
	program := filepath.Join(t.TempDir(), "lrrlab")
	if output, err := exec.Command("go", "build", "-o", program, "../cmd/lrrlab").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, n := range []int{10_000, 100_000} {
		input, params := saveSubspaces(t, synth.Settings{
			Features: 400, Subspaces: 20, Dimension: 8, PerSubspace: n * 99 / 100 / 20, Outliers: n / 100, Noise: 0.3,
		})
		for _, test := range []struct {
			recipe, figure string
			least, gib     float64
		}{{"cluster", "accuracy", 99.5, 2.5}, {"outliers", "F1", 0.98, 3}} {
			command := exec.Command(program, "run", test.recipe, input, "--labels", params["labels"], "--outlier-label", "0", "--out", t.TempDir())
			start := time.Now()
			output, err := command.CombinedOutput()
			match := regexp.MustCompile(test.figure + ` ([\d.]+)`).FindSubmatch(output)
			if err != nil || match == nil {
				t.Fatalf("%v\n%s", err, output)
			}
			peak := float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / (1 << 20)
			t.Logf("%s, %d samples: %.1f s, %.2f GiB, %s", test.recipe, n, time.Since(start).Seconds(), peak, match[0])
			if figure, _ := strconv.ParseFloat(string(match[1]), 64); figure < test.least || peak >= test.gib {
				t.Errorf("want %s of at least %g, in under %g GiB", test.figure, test.least, test.gib)
			}
		}
	}
}
