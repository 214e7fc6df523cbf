package picture

import (
	"os"
	"sync"

	"github.com/lrrlab/lrrlab/internal/system/disk"
)

// stacks remembers the parts of multi-page files and videos, so that a script that reads
// one page after another lists them once.
var stacks = fileCache[[]Part]{limit: maxPages, weigh: func(parts []Part) int { return len(parts) - 1 }}

// fileCache remembers what was read from files, until they change. It keeps no value
// without weight, and is emptied when its weight passes the limit.
type fileCache[T any] struct {
	limit int
	weigh func(T) int

	mu     sync.Mutex
	files  map[string]cached[T]
	weight int
}

type cached[T any] struct {
	info  os.FileInfo
	value T
}

// get calls read unless the file's value is cached.
func (c *fileCache[T]) get(path string, read func() (T, error)) (value T, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return value, disk.Cause(err)
	}
	c.mu.Lock()
	old, known := c.files[path]
	c.mu.Unlock()
	if known && os.SameFile(old.info, info) && old.info.Size() == info.Size() && old.info.ModTime().Equal(info.ModTime()) {
		return old.value, nil
	}
	if value, err = read(); err != nil || c.weigh(value) < 1 {
		return value, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.files == nil || c.weight > c.limit {
		c.files, c.weight = map[string]cached[T]{}, 0
	}
	c.files[path], c.weight = cached[T]{info, value}, c.weight+c.weigh(value)
	return value, nil
}
