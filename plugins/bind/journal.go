package bind

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins"
	"github.com/lrrlab/lrrlab/scripts"
)

// Journal is what scripts did on a host, for the record of a run.
type Journal struct {
	Warnings []string
	// Choices are the methods and the like that were chosen by name, each with
	// all of its options: "lrr:solver=split,tol=1e-06".
	Choices []string
	// Scripts maps each Lua file that was loaded to its SHA-256.
	Scripts map[string]string
	// Plugins does so for every file of the plugins that were used.
	Plugins map[string]string
	// Seconds is the time spent in each call of the module, over all workers.
	Seconds map[string]float64
	// Items is how many items lab.shard divided.
	Items int
	// Listings maps each input whose items were listed to the SHA-256 of their names.
	Listings map[string]string
}

type journal struct {
	mu       sync.Mutex
	warnings map[string]bool
	choices  map[string]bool
	scripts  map[string]string
	plugins  map[string]string
	seconds  map[string]float64
	items    int
	listings map[string]string
	// searches has the objects that were found in each input.
	searches sync.Map
}

func newJournal() *journal {
	return &journal{
		warnings: map[string]bool{},
		choices:  map[string]bool{},
		scripts:  map[string]string{},
		plugins:  map[string]string{},
		seconds:  map[string]float64{},
		listings: map[string]string{},
	}
}

// Journal returns what scripts have done so far.
func (h *Host) Journal() Journal {
	j := h.journal
	j.mu.Lock()
	defer j.mu.Unlock()
	return Journal{
		Warnings: slices.Sorted(maps.Keys(j.warnings)),
		Choices:  slices.Sorted(maps.Keys(j.choices)),
		Scripts:  maps.Clone(j.scripts),
		Plugins:  maps.Clone(j.plugins),
		Seconds:  maps.Clone(j.seconds),
		Items:    j.items,
		Listings: maps.Clone(j.listings),
	}
}

// Warn prints a warning, once however often it is given, and records it.
func (h *Host) Warn(text string) {
	h.journal.mu.Lock()
	defer h.journal.mu.Unlock()
	if !h.journal.warnings[text] {
		h.journal.warnings[text] = true
		fmt.Fprintln(h.Stderr, "warning:", param.OneLine(text))
	}
}

func (j *journal) addTime(name string, spent time.Duration) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.seconds[name] += spent.Seconds()
}

// shardOf returns the host's part of n items, and records their number.
func (h *Host) shardOf(n int) (from, to int) {
	h.journal.mu.Lock()
	defer h.journal.mu.Unlock()
	if !h.Shard.Whole() {
		h.journal.items = n
	}
	return h.Shard.Range(n)
}

// noteListing records the names of the n items of an input, in order, so that
// merge can tell whether all shards divided the same items.
func (h *Host) noteListing(input string, n int, name func(i int) string) {
	hash := sha256.New()
	for i := range n {
		hash.Write([]byte(name(i) + "\x00"))
	}
	h.journal.mu.Lock()
	defer h.journal.mu.Unlock()
	h.journal.listings[input] = fmt.Sprintf("%x", hash.Sum(nil))
}

func (j *journal) addChoice(text string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.choices[text] = true
}

func (j *journal) addPlugin(plugin *plugins.Plugin) {
	j.mu.Lock()
	defer j.mu.Unlock()
	maps.Copy(j.plugins, plugin.Hashes)
}

// A watchedFolder notes the hash of each script that is read from it.
type watchedFolder struct {
	fs.FS
	journal *journal
}

func (w watchedFolder) ReadFile(name string) ([]byte, error) {
	source, err := fs.ReadFile(w.FS, name)
	if err != nil {
		return nil, err
	}
	if w.FS == fs.FS(scripts.FS) {
		name = plugins.BuiltIn + "/" + name
	}
	w.journal.mu.Lock()
	defer w.journal.mu.Unlock()
	w.journal.scripts[name] = fmt.Sprintf("%x", sha256.Sum256(source))
	return source, nil
}

// choose resolves text such as "ssc:lambda=20" in the registry of its kind, and records it.
func choose[T any](c *call, kind *plugins.KindRegistry[T], text string, beside param.Values) (T, param.Values) {
	entry, choice, err := kind.Choose(text, beside)
	c.check(err)
	c.host.journal.addChoice(choice.String())
	return entry, choice.Options
}
