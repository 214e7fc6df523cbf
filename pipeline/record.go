package pipeline

import (
	"cmp"
	"encoding/json"
	"runtime/debug"
	"time"

	"github.com/lrrlab/lrrlab/internal/system/stored"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins/bind"
)

// RecordFile is the name of a run's record in its folder.
const RecordFile = "run.json"

var recordKind = stored.Kind{Program: "lrrlab", Format: 1, Noun: "the record of a run"}

// Record is run.json: all that it takes to repeat a run and to see what has
// changed since. Each hash is a SHA-256.
type Record struct {
	stored.Header
	Version string `json:"version"`
	// FFmpeg is the version of the program that decoded the videos, if any.
	FFmpeg  string    `json:"ffmpeg,omitempty"`
	Started time.Time `json:"started"`
	Command []string  `json:"command,omitempty"`
	// Directory is where relative paths start from.
	Directory string `json:"directory"`
	Recipe    string `json:"recipe"`
	// Params are all of the recipe's parameters, defaults included.
	Params map[string]json.RawMessage `json:"params"`
	// Choices are the methods and the like that ran, with all their options.
	Choices []string   `json:"choices,omitempty"`
	Sweep   Sweep      `json:"sweep,omitzero"`
	Shard   bind.Shard `json:"shard,omitzero"`
	// Items is how many pictures or samples the shards divided among them.
	Items int `json:"items,omitempty"`
	// Listings has, for each input that a shard listed, the hash of its items' names.
	Listings Hashes   `json:"listings,omitempty"`
	Seed     uint64   `json:"seed"`
	Trust    bool     `json:"trust,omitempty"`
	Save     []string `json:"save,omitempty"`
	// PluginPaths are the folders that were searched beside the usual ones.
	PluginPaths []string `json:"plugin_paths,omitempty"`

	Summary  []string           `json:"summary,omitempty"`
	Metrics  map[string]float64 `json:"metrics,omitempty"`
	Warnings []string           `json:"warnings,omitempty"`
	// Seconds has the total, and the time in each of the slower Lua calls.
	Seconds map[string]float64 `json:"seconds"`

	Scripts Hashes `json:"scripts"`
	Plugins Hashes `json:"plugins"`
	// Outputs are the files that a later run into this folder may replace.
	Outputs Hashes `json:"outputs"`
	Inputs  Hashes `json:"inputs"`
}

// ReadRecord reads a run.json.
func ReadRecord(path string) (*Record, error) { return stored.Read[Record](path, recordKind) }

// Values returns the parameters as a request takes them.
func (r *Record) Values() param.Values {
	values := param.Values{}
	for name, raw := range r.Params {
		var text string
		if json.Unmarshal(raw, &text) != nil {
			compact, _ := json.Marshal(raw) // it has been read as JSON
			text = string(compact)
		}
		values[name] = text
	}
	return values
}

// typedParams writes numbers and booleans as such.
func typedParams(specs param.Specs, values param.Values) map[string]json.RawMessage {
	typed := map[string]json.RawMessage{}
	for name, text := range values {
		if spec, err := specs.Find(name); err == nil && spec.Type != param.String {
			typed[name] = json.RawMessage(text)
		} else {
			typed[name], _ = json.Marshal(text) // a string always marshals
		}
	}
	return typed
}

// version is set when a release is linked.
var version string

// Version returns the version of lrrlab, also when another program embeds it.
func Version() string {
	info, known := debug.ReadBuildInfo()
	if version != "" || !known {
		return cmp.Or(version, "(devel)")
	}
	for _, module := range append(info.Deps, &info.Main) {
		if module.Path == "github.com/lrrlab/lrrlab" && module.Version != "" {
			return module.Version
		}
	}
	return "(devel)"
}
