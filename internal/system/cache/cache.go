// Package cache keeps slow results on disk, within a bound on their size. Any
// number of processes may share it. A failure to read or write is only a miss.
package cache

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/lrrlab/lrrlab/param"
)

// Folder returns the folder for downloads and cached features: $LRRLAB_CACHE,
// or lrrlab in the user's cache.
func Folder() (string, error) {
	if folder := os.Getenv("LRRLAB_CACHE"); folder != "" {
		return folder, nil
	}
	folder, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("%w: set LRRLAB_CACHE to a folder", err)
	}
	return filepath.Join(folder, "lrrlab"), nil
}

// Key is a hash of everything that an entry depends on.
type Key = [sha256.Size]byte

// KeyOf hashes what a network's output depends on: its weights and options as
// text, its output for a fixed input, which separates processors and programs
// that round differently, and the planes that enter it.
func KeyOf(text string, fingerprint []float32, planes [][]float32) Key {
	hash := sha256.New()
	hash.Write([]byte(text))
	var buffer []byte
	for _, values := range append([][]float32{fingerprint}, planes...) {
		for part := range slices.Chunk(values, 1<<12) {
			buffer, _ = binary.Append(buffer[:0], binary.LittleEndian, part) // Floats always encode.
			hash.Write(buffer)
		}
	}
	return Key(hash.Sum(nil))
}

const (
	defaultSize = "2GiB"
	// Each shard is a folder with an equal share of the size, so that making
	// room never lists the whole cache.
	shards = 64
	// leastCost is what a small entry counts for, which bounds the number of files.
	leastCost = 16 << 10
	// extension marks the files that may be deleted.
	extension = ".lrrlab-cache"
)

// Store holds lists of numbers, and drops the least recently used.
type Store struct {
	folder     string
	shardBytes int64
	// room is what this process may add to each shard before it lists it again.
	room [shards]atomic.Int64
}

// Open returns the store in Folder, of at most $LRRLAB_CACHE_SIZE bytes. It
// keeps nothing if that is 0, or if there is no such folder.
func Open() (*Store, error) {
	text := cmp.Or(os.Getenv("LRRLAB_CACHE_SIZE"), defaultSize)
	size, err := humanize.ParseBytes(text)
	if err != nil {
		return nil, param.Usagef("LRRLAB_CACHE_SIZE must be a size such as 500MB, or 0, not %q", text)
	}
	folder, err := Folder()
	if err != nil {
		size = 0
	}
	return &Store{folder: filepath.Join(folder, "features"), shardBytes: int64(size / shards)}, nil
}

// Get returns the entry of a key. If there is none, or it is damaged, Get
// returns what compute gives and tries to keep it.
func (s *Store) Get(key Key, compute func() ([]float32, error)) ([]float32, error) {
	if s.shardBytes == 0 {
		return compute()
	}
	shard := key[0] % shards
	path := filepath.Join(s.folder, fmt.Sprintf("%02d", shard), fmt.Sprintf("%x%s", key, extension))
	if values := read(path, key); values != nil {
		return values, nil
	}
	values, err := compute()
	if err == nil && s.makeRoom(filepath.Dir(path), &s.room[shard], max(leastCost, 4*int64(len(values)+1))) {
		write(path, key, values)
	}
	return values, err
}

// A file holds the numbers and then this checksum, all little-endian.
func checksum(key Key, numbers []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(key[:]), crc32.IEEETable, numbers)
}

func read(path string, key Key) []float32 {
	contents, err := os.ReadFile(path)
	end := len(contents) - 4
	if err != nil || end <= 0 || binary.LittleEndian.Uint32(contents[end:]) != checksum(key, contents[:end]) {
		return nil
	}
	values := make([]float32, end/4)
	_, _ = binary.Decode(contents, binary.LittleEndian, values) // The sizes match.
	_ = os.Chtimes(path, time.Time{}, time.Now())               // A read-only cache keeps its order.
	return values
}

func write(path string, key Key, values []float32) {
	file, err := os.CreateTemp(filepath.Dir(path), "*"+extension)
	if err != nil {
		return
	}
	numbers, _ := binary.Append(make([]byte, 0, 4*len(values)+4), binary.LittleEndian, values) // Floats always encode.
	_, err = file.Write(binary.LittleEndian.AppendUint32(numbers, checksum(key, numbers)))
	if errors.Join(err, file.Close()) != nil || os.Rename(file.Name(), path) != nil {
		_ = os.Remove(file.Name())
	}
}

// makeRoom deletes a shard's oldest files, if need be, so that cost more bytes
// fit. It frees a sixteenth of the shard beyond that, for the next entries.
func (s *Store) makeRoom(folder string, room *atomic.Int64, cost int64) bool {
	if room.Add(-cost) >= 0 {
		return true
	}
	spare := s.shardBytes / 16
	free := s.shardBytes - spare - cost
	if free < 0 || os.MkdirAll(folder, 0o700) != nil {
		return false
	}
	entries, _ := os.ReadDir(folder)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), extension) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		if free -= max(leastCost, file.Size()); free < 0 {
			_ = os.Remove(filepath.Join(folder, file.Name())) // Another process may have.
		}
	}
	room.Store(spare)
	return true
}
