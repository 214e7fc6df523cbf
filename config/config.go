// Package config gathers settings and recipe parameters. A flag wins over an
// LRRLAB_* environment variable, which wins over lrrlab.toml, which wins over
// the default.
package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"

	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/param"
)

// Settings are what every command shares.
type Settings struct {
	Out     string
	Seed    uint64
	Threads int
	// Plugins are folders to search, beside the usual ones.
	Plugins []string
	// Save names the formats, beside CSV, in which to write the results.
	Save []string
}

var settingSpecs = param.Specs{
	{Name: "out", Type: param.String, Help: "folder for the results; by default a new one under runs/"},
	{Name: "seed", Type: param.Integer, Default: "1", Min: new(0.0), Help: "seed of every random step"},
	{Name: "threads", Type: param.Integer, Min: new(1.0), Max: new(4096.0), Help: "cores to use; by default all, and the results are the same"},
	{Name: "plugins", Type: param.String, Help: "more folders of plugins, separated as in PATH"},
	{Name: "save", Type: param.String, Help: "also write the results as npy, mat or npy,mat"},
}

// Config holds the settings, and the sources of recipe parameters.
type Config struct {
	Settings
	// stored maps "name" or "recipe/name" to its value in a config file.
	stored map[string]entry
}

// Load reads the config files and resolves the settings. The flags, which have
// been parsed, are those of [AddSettingFlags].
func Load(flags *pflag.FlagSet) (*Config, error) {
	c := &Config{stored: map[string]entry{}}
	if err := c.readFiles(flags); err != nil {
		return nil, err
	}
	given, err := c.Params("", settingSpecs, flags)
	if err != nil {
		return nil, err
	}
	values, err := settingSpecs.Resolve(given)
	c.Settings = Settings{
		Out:     disk.FromHome(values["out"]),
		Seed:    uint64(values.Int("seed")),
		Threads: values.Int("threads"),
		Plugins: filepath.SplitList(values["plugins"]),
		Save:    strings.FieldsFunc(values["save"], func(r rune) bool { return r == ',' || r == ' ' }),
	}
	for i, path := range c.Plugins {
		c.Plugins[i] = disk.FromHome(path)
	}
	return c, err
}

// Params returns the values given for a recipe's parameters, without defaults.
// In the environment and within one file, a value for this recipe (LRRLAB_FACES_K,
// or k under [faces]) wins over one for all recipes (LRRLAB_K, or k alone).
func (c *Config) Params(recipe string, specs param.Specs, flags *pflag.FlagSet) (param.Values, error) {
	layers, given := viper.New(), param.Values{}
	for _, spec := range specs {
		own := key(recipe, spec.Name)
		if flag := flags.Lookup(spec.Name); flag != nil {
			if err := layers.BindPFlag(spec.Name, flag); err != nil {
				return nil, err
			}
		}
		layers.MustBindEnv(spec.Name, variable(own), variable(spec.Name))
		for _, name := range []string{spec.Name, own} {
			if stored, found := c.stored[name]; found {
				layers.SetDefault(spec.Name, stored.text)
			}
		}
		if !layers.IsSet(spec.Name) {
			continue
		}
		given[spec.Name] = layers.GetString(spec.Name)
		// A flag is checked by the caller, since a sweep gives it several values.
		if source := c.source(own, spec.Name); source != "" && !flags.Changed(spec.Name) {
			if _, err := spec.Parse(given[spec.Name]); err != nil {
				return nil, fmt.Errorf("%s: %w", source, err)
			}
		}
	}
	return given, nil
}

// AddSources adds to a usage error where the parameters that it names were set, if
// that was not on the command line.
func (c *Config) AddSources(err error, recipe string, specs param.Specs, flags *pflag.FlagSet) error {
	if _, isUsage := errors.AsType[param.UsageError](err); !isUsage {
		return err
	}
	words := strings.FieldsFunc(err.Error(), func(r rune) bool { return strings.ContainsRune(" :,;", r) })
	for _, name := range specs.Names() {
		named := slices.Contains(words, "--"+name) || slices.Index(words, name) == 0
		if source := c.source(key(recipe, name), name); named && source != "" && !flags.Changed(name) {
			err = fmt.Errorf("%w (%s is set by %s)", err, name, source)
		}
	}
	return err
}

// source names the variable or file that gives the first of keys to be set.
func (c *Config) source(keys ...string) string {
	for _, key := range keys {
		if os.Getenv(variable(key)) != "" {
			return variable(key)
		}
	}
	for _, key := range keys {
		if stored, found := c.stored[key]; found {
			return stored.file
		}
	}
	return ""
}

// key is the one spelling of a parameter's place: "paper/figure3/trials".
func key(recipe, name string) string {
	return strings.TrimPrefix(strings.NewReplacer(".", "/", "_", "-").Replace(strings.ToLower(recipe+"/"+name)), "/")
}

const variablePrefix = "LRRLAB_"

func variable(key string) string {
	return variablePrefix + strings.NewReplacer("/", "_", "-", "_").Replace(strings.ToUpper(key))
}

// Rebase resolves relative paths against the folder from, for a process that
// has changed its working folder.
func (s *Settings) Rebase(from string) {
	if s.Out != "" {
		s.Out = within(from, s.Out)
	}
	for i, path := range s.Plugins {
		s.Plugins[i] = within(from, path)
	}
}

func within(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}
