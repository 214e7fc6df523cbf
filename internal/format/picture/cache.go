package picture

import (
	"os"
	"sync"

	"github.com/lrrlab/lrrlab/internal/system/disk"
)

// stacks remembers the parts of multi-page files and videos, so that a script that reads
// one page after another lists them once.
var stacks = partCache{files: map[string]cachedParts{}}

type partCache struct {
	mu    sync.Mutex
	files map[string]cachedParts
	parts int
}

type cachedParts struct {
	info  os.FileInfo
	parts []Part
}

// list returns the parts of a file, for which it calls read unless they are cached.
func (c *partCache) list(path string, read func() ([]Part, error)) ([]Part, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, disk.Cause(err)
	}
	if parts := c.get(path, info); parts != nil {
		return parts, nil
	}
	parts, err := read()
	if len(parts) > 1 {
		c.put(path, info, parts)
	}
	return parts, err
}

// get returns nil unless the file is cached and has not changed.
func (c *partCache) get(path string, info os.FileInfo) []Part {
	c.mu.Lock()
	defer c.mu.Unlock()
	old, ok := c.files[path]
	if !ok || !os.SameFile(old.info, info) || old.info.Size() != info.Size() || !old.info.ModTime().Equal(info.ModTime()) {
		return nil
	}
	return old.parts
}

// put empties the cache first if it holds as many parts as the largest file has.
func (c *partCache) put(path string, info os.FileInfo, parts []Part) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.parts > maxPages {
		clear(c.files)
		c.parts = 0
	}
	c.files[path], c.parts = cachedParts{info, parts}, c.parts+len(parts)
}
