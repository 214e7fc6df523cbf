// Package memory refuses work that cannot fit, before it is allocated.
package memory

import (
	"context"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
)

// installed is the machine's memory, or the limit of a container or batch job.
var installed = sync.OnceValue(func() float64 {
	least := math.Inf(1)
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if limit, err := provider(); err == nil && limit > 0 {
			least = min(least, float64(limit))
		}
	}
	return least
})

// limit returns the bytes that Go may hold: the least of the machine's memory,
// its cgroup's limit, what ulimit -v and -d leave, and GOMEMLIMIT.
func limit() float64 { return min(installed(), ulimit(), float64(debug.SetMemoryLimit(-1))) }

func available() float64 { return max(0, limit()-metric("/memory/classes/heap/objects:bytes")) }

func metric(name string) float64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64())
}

// Error refuses work that does not fit.
type Error string

func (e Error) Error() string { return string(e) }

// Check returns an [Error] with the estimate and the advice if bytes are more
// than is available. They are a float so that a product cannot overflow.
func Check(bytes float64, what, advice string) error {
	if bytes < humanize.MiByte || bytes <= available() {
		return nil
	}
	runtime.GC() // garbage counts as heap until it is collected
	free := available()
	if bytes <= free {
		return nil
	}
	return Error(fmt.Sprintf("%s needs about %s of memory and %s is available: %s", what, size(bytes), size(free), advice))
}

func size(bytes float64) string { return humanize.IBytes(uint64(min(bytes, 1<<63))) }

type copiesKey struct{}

// WithCopies says that later steps will hold so many times the matrix that is
// about to be made, so that its maker can refuse before any work is done.
func WithCopies(ctx context.Context, copies float64) context.Context {
	return context.WithValue(ctx, copiesKey{}, copies)
}

// Copies returns the number given to [WithCopies], or 1.
func Copies(ctx context.Context) float64 {
	copies, _ := ctx.Value(copiesKey{}).(float64)
	return max(1, copies)
}

// ballast is never touched, so it takes no physical memory. Counted as live, it
// saves a small run dozens of collections.
var ballast []byte //nolint:unused // only the collector reads it

// TuneCollector sets the garbage collector of the whole process, so only a main
// function calls it. It keeps garbage to a tenth of a large heap, whose
// matrices cost nothing to scan, and to less near the limit.
func TuneCollector() {
	const ballastSize = 400 << 20
	if most := limit(); most < float64(debug.SetMemoryLimit(-1)) {
		debug.SetMemoryLimit(int64(most))
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(10)
		// The ballast does count towards the limit.
		if limit() > 16*ballastSize {
			ballast = make([]byte, ballastSize)
		}
	}
}
