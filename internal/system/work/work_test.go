package work

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestNestedLoopsRunEveryItemWithinTheBudget(t *testing.T) {
	const threads = 4
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
	for round := range 200 {
		var visits [7][23]atomic.Int32
		var running atomic.Int32
		For(len(visits), func(i int) {
			Chunks(len(visits[i]), 5, func(from, to int) {
				if now := running.Add(1); now > threads {
					t.Errorf("%d workers at once", now)
				}
				for j := from; j < to; j++ {
					visits[i][j].Add(1)
				}
				running.Add(-1)
			})
		})
		for i := range 7 * 23 {
			if count := visits[i/23][i%23].Load(); count != 1 {
				t.Fatalf("item %d ran %d times", i, count)
			}
		}
		// Start loops while the helpers spin, exit and have exited.
		time.Sleep(time.Duration(round%4) * spinTime / 2)
	}
}

func TestEachReturnsTheLowestFailure(t *testing.T) {
	err := Each(t.Context(), 100, func(i int) error {
		if i%10 == 7 {
			return fmt.Errorf("item %d", i)
		}
		return nil
	})
	if err == nil || err.Error() != "item 7" {
		t.Errorf("got %v", err)
	}
}

func TestPanicsReachTheCaller(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for name, run := range map[string]func(){
		"For":           func() { For(50, func(i int) { panic(fmt.Sprint("lost ", i)) }) },
		"Interruptible": func() { _, _ = Interruptible(t.Context(), func() (int, error) { panic("lost") }) },
	} {
		func() {
			defer func() {
				if cause := fmt.Sprint(recover()); !strings.HasPrefix(cause, "lost") {
					t.Errorf("%s raised %q", name, cause)
				}
			}()
			run()
		}()
	}
}

func TestInterruptibleDoesNotWait(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Interruptible(ctx, func() (int, error) {
		cancel()
		<-t.Context().Done()
		return 0, nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
