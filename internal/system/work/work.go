// Package work spreads loops over one process-wide budget of workers, and
// derives random streams that do not depend on which worker runs an item.
package work

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// For calls do(0) to do(n-1), on the caller's goroutine and on any spare
// workers. A worker's panic is raised again in the caller.
func For(n int, do func(i int)) { forAtMost(n, n, do) }

func forAtMost(most, n int, do func(i int)) {
	if most = min(most, n); most <= 1 || !borrow() {
		for i := range n {
			do(i)
		}
		return
	}
	l := &loop{n: n, do: do}
	startHelper(l)
	for spare := most - 2; spare > 0 && borrow(); spare-- {
		startHelper(l)
	}
	l.runItems()
	spinUntil(func() bool { return l.helping.Load() == 0 })
	l.helpers.Wait()
	if cause := l.crash.Load(); cause != nil {
		panic(*cause)
	}
}

type loop struct {
	n       int
	do      func(i int)
	next    atomic.Int64
	helping atomic.Int64 // mirrors helpers, which cannot be polled
	helpers sync.WaitGroup
	crash   atomic.Pointer[string]
}

func (l *loop) runItems() {
	for i := int(l.next.Add(1)) - 1; i < l.n; i = int(l.next.Add(1)) - 1 {
		l.do(i)
	}
}

func (l *loop) help() {
	defer func() {
		if cause := recover(); cause != nil {
			l.next.Store(int64(l.n))
			l.crash.Store(new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
		}
	}()
	l.runItems()
}

// Chunks cuts [0, n) into ranges of the given size and runs them as For does.
// Choose size from the shape of the data alone, never from the thread count.
func Chunks(n, size int, do func(from, to int)) {
	if 0 < n && n <= size {
		do(0, n)
		return
	}
	For((n+size-1)/size, func(i int) { do(i*size, min(n, (i+1)*size)) })
}

// Each is For with cancellation and errors. It returns the error of the lowest
// failing item, so a failure reads the same on any number of threads.
func Each(ctx context.Context, n int, do func(i int) error) error { return EachAtMost(ctx, n, n, do) }

// EachAtMost is Each with at most so many items at a time, which bounds their
// memory. The other workers stay free for the loops within an item.
func EachAtMost(ctx context.Context, most, n int, do func(i int) error) error {
	var (
		mu     sync.Mutex
		failed = n
		cause  error
	)
	forAtMost(most, n, func(i int) {
		mu.Lock()
		skip := i > failed
		mu.Unlock()
		if skip {
			return
		}
		err := ctx.Err()
		if err == nil {
			err = do(i)
		}
		mu.Lock()
		defer mu.Unlock()
		if err != nil && i < failed {
			failed, cause = i, err
		}
	})
	return cause
}

// Rand returns the random stream of one item of one purpose under a seed.
func Rand(seed uint64, purpose string, item int) *rand.Rand {
	hash := fnv.New64a()
	_, _ = fmt.Fprintf(hash, "%d/%s/%d", seed, purpose, item)
	return rand.New(rand.NewPCG(seed, hash.Sum64()))
}

// Interruptible returns what do returns, or ctx's error as soon as it is
// cancelled. Then do is left to finish the step that it is in, so it must check
// ctx itself, and write to nothing of the caller's.
func Interruptible[T any](ctx context.Context, do func() (T, error)) (T, error) {
	var none T
	if ctx.Done() == nil {
		return do()
	}
	finished := make(chan func() (T, error), 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				crash := fmt.Sprintf("%v\n%s", cause, debug.Stack())
				finished <- func() (T, error) { panic(crash) }
			}
		}()
		result, err := do()
		finished <- func() (T, error) { return result, err }
	}()
	select {
	case outcome := <-finished:
		return outcome()
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
