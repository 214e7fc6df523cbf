package work

import (
	"runtime"
	"sync/atomic"
	"time"
)

// Waking a sleeping thread takes longer than a short loop, and loops come in
// quick succession, so an idle helper spins this long before it exits.
const spinTime = 100 * time.Microsecond

var (
	// borrowed counts the goroutines that help a caller. Nested loops share it, so
	// a product inside a parallel trial runs inline and starts no more threads than cores.
	borrowed atomic.Int64
	// idle counts the spinning helpers that no loop has claimed.
	idle     atomic.Int64
	handOver = make(chan *loop, 1024)
)

func borrow() bool {
	if borrowed.Add(1) < int64(runtime.GOMAXPROCS(0)) {
		return true
	}
	borrowed.Add(-1)
	return false
}

// startHelper has a borrowed helper join the loop.
func startHelper(l *loop) {
	l.helping.Add(1)
	l.helpers.Add(1)
	if claimIdle() {
		handOver <- l
		return
	}
	go func(l *loop) {
		for ; l != nil; l = awaitLoop() {
			l.help()
			idle.Add(1)
			borrowed.Add(-1)
			l.helping.Add(-1)
			l.helpers.Done()
		}
	}(l)
}

// awaitLoop returns the next loop to help, or nil if none comes soon.
func awaitLoop() (next *loop) {
	spinUntil(func() bool {
		select {
		case next = <-handOver:
		default:
		}
		return next != nil
	})
	if next != nil || claimIdle() {
		return next
	}
	return <-handOver
}

func claimIdle() bool {
	for count := idle.Load(); count > 0; count = idle.Load() {
		if idle.CompareAndSwap(count, count-1) {
			return true
		}
	}
	return false
}

func spinUntil(ready func() bool) {
	for start := time.Now(); !ready() && time.Since(start) < spinTime; {
		runtime.Gosched()
	}
}
