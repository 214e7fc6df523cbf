package cache

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, folder, size string) *Store {
	t.Setenv("LRRLAB_CACHE", folder)
	t.Setenv("LRRLAB_CACHE_SIZE", size)
	store, err := Open()
	must(t, err)
	return store
}

// hit gets entry i of the first shard, checks it, and tells whether it was kept.
func hit(t *testing.T, s *Store, i int) bool {
	want, kept := slices.Repeat([]float32{float32(i), -0.1}, 2500), true
	got, err := s.Get(Key{1: byte(i)}, func() ([]float32, error) { kept = false; return want, nil })
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("entry %d is wrong (%v)", i, err)
	}
	return kept
}

func files(s *Store) []string {
	names, _ := filepath.Glob(filepath.Join(s.folder, "*", "*"))
	return names
}

func TestEntriesOutliveTheStoreAndDamageIsAMiss(t *testing.T) {
	folder := t.TempDir()
	s := open(t, folder, "")
	if hit(t, s, 1) || hit(t, s, 2) || !hit(t, open(t, folder, ""), 1) {
		t.Fatal("want two misses and a hit")
	}
	sound, err := os.ReadFile(files(s)[0])
	must(t, err)
	other, err := os.ReadFile(files(s)[1])
	must(t, err)
	flipped := slices.Clone(sound)
	flipped[100] ^= 1
	for name, contents := range map[string][]byte{"empty": nil, "short": sound[:400], "zeroed": make([]byte, len(sound)), "flipped": flipped, "swapped": other} {
		must(t, os.WriteFile(files(s)[0], contents, 0o600))
		if hit(t, s, 1) || !hit(t, s, 1) {
			t.Errorf("a %s entry was used, or not replaced", name)
		}
	}
}

func TestLeastRecentlyUsedEntriesGo(t *testing.T) {
	s := open(t, t.TempDir(), "7MB") // 109 kB a shard, and 20 kB an entry
	hit(t, s, 0)
	foreign := filepath.Join(filepath.Dir(files(s)[0]), "notes.txt")
	must(t, os.WriteFile(foreign, nil, 0o600))
	for i := 1; i < 20; i++ {
		for _, name := range files(s) {
			info, err := os.Stat(name)
			must(t, errors.Join(err, os.Chtimes(name, time.Time{}, info.ModTime().Add(-time.Hour))))
		}
		if !hit(t, s, 0) || hit(t, s, i) || len(files(s)) > 5+1 {
			t.Fatalf("after %d entries there are %d files, or the one in use is gone", i, len(files(s)))
		}
	}
	if !hit(t, s, 18) || hit(t, s, 1) || !slices.Contains(files(s), foreign) {
		t.Error("the wrong files were deleted")
	}
}

func TestStoresShareAFolder(t *testing.T) {
	var group sync.WaitGroup
	folder := t.TempDir()
	for range 6 {
		s := open(t, folder, "7MB")
		group.Go(func() {
			for i := range 100 {
				hit(t, s, i%8)
			}
		})
	}
	group.Wait()
}

func TestNothingIsKeptWithoutRoom(t *testing.T) {
	blocked := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(blocked, nil, 0o600))
	for _, s := range []*Store{open(t, t.TempDir(), "0"), open(t, t.TempDir(), "1MB"), open(t, blocked, "")} {
		if hit(t, s, 1); hit(t, s, 1) || files(s) != nil {
			t.Errorf("%s, of %d bytes a shard, kept an entry", s.folder, s.shardBytes)
		}
	}
	t.Setenv("LRRLAB_CACHE_SIZE", "much")
	if _, err := Open(); err == nil {
		t.Error("a size of much was accepted")
	}
}

func TestFailuresAreNotKept(t *testing.T) {
	s := open(t, t.TempDir(), "")
	if _, err := s.Get(Key{}, func() ([]float32, error) { return []float32{1}, os.ErrClosed }); err == nil || files(s) != nil {
		t.Error("the error was lost, or its values kept")
	}
}
