package main

import (
	"bufio"
	"context"
	"crypto/sha256"
	"fmt"
	"hash/maphash"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/param"
)

// watch answers each file below a folder once, and again if it is written anew.
// It looks again and again, since a shared drive tells of no changes.
func (f *follower) watch(ctx context.Context, folder, out string) error {
	full, err := filepath.Abs(folder)
	if info, missing := os.Stat(folder); err != nil || missing != nil || !info.IsDir() {
		return param.Usagef("--watch needs a folder, and %s is none", folder)
	}
	if out == "" {
		out = filepath.Join("runs", fmt.Sprintf("watch-%s-%.4x", filepath.Base(full), sha256.Sum256([]byte(full))))
	}
	answered, err := openAnswered(out)
	if err != nil {
		return err
	}
	defer answered.close()
	fmt.Fprintf(os.Stderr, "watching %s; the files that have been answered are listed in %s\n", folder, answered.file.Name())
	// waiting tells since when each state of a file has been seen.
	for waiting := map[string]time.Time{}; ctx.Err() == nil; {
		started, busy, still := time.Now(), time.Duration(0), map[string]time.Time{}
		err := features.WalkPictures(folder, func(name string, info fs.FileInfo) error {
			state := fmt.Sprintf("%d %d %q", info.Size(), info.ModTime().UnixNano(), name)
			if answered.has(state) {
				return ctx.Err()
			}
			since, seen := waiting[state]
			if !seen {
				since = time.Now()
			}
			// A new file must look the same twice.
			if still[state] = since; !seen && time.Since(info.ModTime()) < time.Minute {
				return ctx.Err()
			}
			defer func(from time.Time) { busy += time.Since(from) }(time.Now())
			rows, whole := f.judge(filepath.Join(folder, name), name)
			if ctx.Err() != nil || !whole && time.Since(since) < writingTime {
				return ctx.Err()
			}
			delete(still, state)
			if err := f.print(rows); err != nil {
				return err
			}
			return answered.add(state)
		})
		if waiting = still; err != nil {
			return err
		}
		// Looking takes at most a fifth of the time.
		select {
		case <-ctx.Done():
		case <-time.After(max(pause, 4*(time.Since(started)-busy))):
		}
	}
	return nil
}

// answered is the list of the states of files that a watch has answered, a line each.
type answered struct {
	file   *os.File
	lock   *flock.Flock
	seed   maphash.Seed
	hashes map[uint64]struct{}
}

const answeredHeader = "lrrlab watch, format 1"

func openAnswered(folder string) (_ *answered, err error) {
	name := filepath.Join(folder, "answered.txt")
	a := &answered{lock: flock.New(filepath.Join(folder, ".watch")), seed: maphash.MakeSeed(), hashes: map[uint64]struct{}{}}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	if free, err := a.lock.TryLock(); !free && err == nil {
		return nil, param.Usagef("another watch is using %s: end it, or choose another --out", folder)
	}
	if a.file, err = os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666); err != nil {
		return nil, err
	}
	lines := bufio.NewScanner(a.file)
	if !lines.Scan() {
		return a, a.add(answeredHeader)
	}
	if lines.Text() != answeredHeader {
		a.close()
		return nil, fmt.Errorf("%s is not a list that this lrrlab wrote: choose another --out, or upgrade lrrlab", name)
	}
	for lines.Scan() {
		a.hashes[maphash.String(a.seed, lines.Text())] = struct{}{}
	}
	return a, lines.Err()
}

func (a *answered) has(state string) bool {
	_, found := a.hashes[maphash.String(a.seed, state)]
	return found
}

func (a *answered) add(state string) error {
	a.hashes[maphash.String(a.seed, state)] = struct{}{}
	_, err := fmt.Fprintln(a.file, state)
	return err
}

func (a *answered) close() {
	a.file.Close()
	a.lock.Close()
}
