package pipeline

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/maruel/natural"

	"github.com/lrrlab/lrrlab/internal/system/disk"
)

// Hashes maps the names of files to the SHA-256 of their contents.
type Hashes map[string]string

// buffers avoid an allocation for each file.
var buffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

func hashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash, buffer := sha256.New(), buffers.Get().(*[32 << 10]byte)
	defer buffers.Put(buffer)
	// Hiding the file's WriteTo makes CopyBuffer use the buffer.
	_, err = io.CopyBuffer(hash, struct{ io.Reader }{file}, buffer[:])
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

// inputs hashes each file as a script first reads it.
type inputs struct {
	mu     sync.Mutex
	hashes Hashes
}

func (in *inputs) add(path string) {
	name := filepath.ToSlash(filepath.Clean(path))
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || !in.set(name, "") {
		return
	}
	hash, err := hashFile(path)
	if err != nil {
		hash = "unreadable"
	}
	in.set(name, hash)
}

// set stores a hash, or reserves the name if hash is empty. It tells whether the name is new.
func (in *inputs) set(name, hash string) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	_, known := in.hashes[name]
	if !known || hash != "" {
		in.hashes[name] = hash
	}
	return !known
}

// changes says in a line each which files were changed, added and removed.
func (h Hashes) changes(what string, now Hashes) []string {
	var changed, added, gone, lines []string
	for name, hash := range now {
		if old, known := h[name]; !known {
			added = append(added, name)
		} else if old != hash {
			changed = append(changed, name)
		}
	}
	for name := range h {
		if _, stays := now[name]; !stays {
			gone = append(gone, name)
		}
	}
	for i, names := range [][]string{changed, added, gone} {
		if len(names) > 0 {
			lines = append(lines, fmt.Sprintf("%s %s: %s", what, []string{"changed", "new", "gone"}[i], someOf(names)))
		}
	}
	return lines
}

func someOf(names []string) string {
	return disk.SomeOf(slices.SortedFunc(slices.Values(names), natural.Compare))
}

// MarshalJSON quotes, as Go does, a name that is not UTF-8: JSON would mangle it.
func (h Hashes) MarshalJSON() ([]byte, error) {
	safe := make(map[string]string, len(h))
	for name, hash := range h {
		if !utf8.ValidString(name) || strings.HasPrefix(name, `"`) {
			name = strconv.Quote(name)
		}
		safe[name] = hash
	}
	return json.Marshal(safe)
}

// UnmarshalJSON undoes MarshalJSON.
func (h *Hashes) UnmarshalJSON(text []byte) error {
	var safe map[string]string
	err := json.Unmarshal(text, &safe)
	*h = make(Hashes, len(safe))
	for name, hash := range safe {
		if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
			name = plain
		}
		(*h)[name] = hash
	}
	return err
}
