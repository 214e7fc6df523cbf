package plugins

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/lrrlab/lrrlab/scripts"
)

// Recipe is a Lua file that `lrrlab run` can run. Its summary and parameters
// are known only once the file has been loaded.
type Recipe struct {
	Name string
	// Folder holds File, and the modules that it may require.
	Folder fs.FS
	File   string
	// Path is where the user finds the file, or empty if it is embedded.
	Path string
	// Plugin is the one that declares it, if any.
	Plugin *Plugin
}

func (r Recipe) info() Info { return Info{Name: r.Name} }

// Argument names the recipe on a command line.
func (r Recipe) Argument() string {
	if r.Plugin == nil && r.Path != "" {
		return r.Path
	}
	return r.Name
}

// Recipe returns the recipe of a name, or the script at a path ending in .lua.
func (r *Registry) Recipe(name string) (Recipe, error) {
	if !strings.EqualFold(filepath.Ext(name), ".lua") {
		return r.Recipes.Find(name)
	}
	file := filepath.Base(name)
	return Recipe{
		Name:   strings.TrimSuffix(file, filepath.Ext(file)),
		Folder: os.DirFS(filepath.Dir(name)),
		File:   file,
		Path:   name,
	}, nil
}

func builtInRecipes() []Recipe {
	var recipes []Recipe
	for _, pattern := range []string{"*.lua", "paper/*.lua"} {
		files, _ := fs.Glob(scripts.FS, pattern) // fails only on a malformed pattern
		for _, file := range files {
			recipes = append(recipes, Recipe{Name: strings.TrimSuffix(file, ".lua"), Folder: scripts.FS, File: file})
		}
	}
	return recipes
}
