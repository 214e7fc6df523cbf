package plugins

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lrrlab/lrrlab/internal/system/disk"
)

// LocalFolder holds the plugins of the current folder.
const LocalFolder = "lrrlab-plugins"

// Search says where to look for plugins.
type Search struct {
	// Paths are plugins, or folders of plugins. They come first, then
	// LocalFolder, then lrrlab/plugins in the user's config folder.
	Paths []string
	// Inputs are the folders and patterns that will be read as data. Data may
	// come from anybody, so a plugin inside them is never run.
	Inputs []string
}

// Find opens every plugin that it can, and says what is wrong with the rest.
func (s Search) Find() (found []*Plugin, problems []error) {
	places := append(slices.Clone(s.Paths), LocalFolder)
	if home, err := os.UserConfigDir(); err == nil {
		places = append(places, filepath.Join(home, "lrrlab", "plugins"))
	}
	var seen []string
	for i, place := range places {
		folders, err := pluginFolders(place)
		if err != nil && (i < len(s.Paths) || exists(place, "")) {
			problems = append(problems, fmt.Errorf("cannot look for plugins: %w", err))
		}
		for _, folder := range folders {
			if slices.ContainsFunc(seen, func(other string) bool { return disk.Same(other, folder) }) {
				continue
			}
			seen = append(seen, folder)
			if plugin, err := s.open(folder); err != nil {
				problems = append(problems, fmt.Errorf("plugin %s is not loaded: %w", folder, err))
			} else {
				found = append(found, plugin)
			}
		}
	}
	return found, problems
}

// pluginFolders returns place if it is a plugin, and otherwise whatever in it
// is meant to be one.
func pluginFolders(place string) (folders []string, err error) {
	if exists(place, ManifestFile) || exists(place, "init.lua") {
		return []string{filepath.Clean(place)}, nil
	}
	entries, err := os.ReadDir(place)
	for _, entry := range entries {
		folder := filepath.Join(place, entry.Name())
		loose := filepath.Ext(folder) == ".lua" && place == LocalFolder
		if !strings.HasPrefix(entry.Name(), ".") && (loose || exists(folder, ManifestFile) || exists(folder, "init.lua")) {
			folders = append(folders, folder)
		}
	}
	return folders, err
}

func (s Search) open(folder string) (*Plugin, error) {
	for _, input := range s.Inputs {
		if !exists(input, "") && strings.ContainsAny(input, "*?[{") {
			input, _ = doublestar.SplitPattern(filepath.ToSlash(input))
		}
		if inside(folder, input) {
			return nil, fmt.Errorf("it lies in the input %s, where nothing is run; keep pictures and plugins in separate folders", input)
		}
	}
	if !exists(folder, ManifestFile) {
		return nil, fmt.Errorf("a plugin is a folder that holds init.lua and a %s with the line format = 1", ManifestFile)
	}
	return Open(folder)
}

func exists(folder, name string) bool { return disk.Exists(filepath.Join(folder, name)) }

// inside tells whether path is folder or lies below it, as it is written or
// with its symbolic links followed.
func inside(path, folder string) bool {
	written, _ := filepath.Abs(path)
	followed, _ := filepath.EvalSymlinks(written)
	for _, at := range []string{written, followed} {
		for below := ""; at != below; below, at = at, filepath.Dir(at) {
			if disk.Same(at, folder) {
				return true
			}
		}
	}
	return false
}
