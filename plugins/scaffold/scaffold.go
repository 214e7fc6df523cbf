// Package scaffold writes a new plugin to start from: a working template of
// each kind, a copy of a built-in recipe, or one of the examples.
package scaffold

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/examples"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins"
	"github.com/lrrlab/lrrlab/scripts"
)

//go:embed templates
var templates embed.FS

// Kinds lists what can be made.
func Kinds() []string {
	return []string{"filter", "extractor", "transform", "method", "affinity", "threshold", "scorer", "finder", "recipe", "example"}
}

// Request describes a plugin to make.
type Request struct {
	Kind, Name string
	// From names a recipe to copy, and Lib adds the modules that recipes share.
	From string
	Lib  bool
	// Parent is the folder in which the plugin's own is made.
	Parent string
}

var validName = regexp.MustCompile(`^[A-Za-z][\w-]*$`)

// Write makes the plugin's folder and returns its path. It never overwrites,
// and refuses a name that the registry already has.
func Write(registry *plugins.Registry, r Request) (string, error) {
	folder := filepath.Join(r.Parent, r.Name)
	switch {
	case !slices.Contains(Kinds(), r.Kind):
		return "", param.Unknown("kind", r.Kind, Kinds())
	case !validName.MatchString(r.Name):
		return "", param.Usagef("the name %q must start with a letter and hold only letters, digits, - and _", r.Name)
	case (r.From != "" || r.Lib) && r.Kind != "recipe":
		return "", param.Usagef("only a recipe can be copied: leave out --from and --lib")
	}
	if _, err := os.Lstat(folder); err == nil {
		return "", param.Usagef("%s already exists: choose another name", folder)
	}
	for _, taken := range registry.Infos() {
		steps := []string{"filter", "extractor", "transform"} // these share one set of names
		competes := taken.Kind == r.Kind || slices.Contains(steps, r.Kind) && slices.Contains(steps, taken.Kind)
		if competes && taken.Name == r.Name {
			return "", param.Usagef("there is already a %s %q, from %s: choose another name", taken.Kind, r.Name, taken.Origin)
		}
	}
	err := r.write(folder, registry)
	if err != nil {
		_ = os.RemoveAll(folder) // half a plugin would be warned of in every run
	}
	return folder, err
}

func (r Request) write(folder string, registry *plugins.Registry) error {
	if r.Kind == "example" {
		return writeExample(folder, r.Name)
	}
	source, err := r.source(registry)
	if err != nil {
		return err
	}
	manifest := fmt.Sprintf("format = 1\nname = %q\nversion = \"0.1.0\"\nfiles = [\"init.lua\"]\n", r.Name)
	err = cmp.Or(
		os.MkdirAll(folder, 0o777),
		os.WriteFile(filepath.Join(folder, plugins.ManifestFile), []byte(manifest), 0o666),
		os.WriteFile(filepath.Join(folder, "init.lua"), source, 0o666))
	if err == nil && r.Lib {
		err = copyFolder(filepath.Join(folder, "lib"), scripts.FS, "lib")
	}
	return err
}

func (r Request) source(registry *plugins.Registry) ([]byte, error) {
	if r.From == "" {
		template, err := templates.ReadFile("templates/" + r.Kind + ".lua")
		return []byte(strings.ReplaceAll(string(template), "NAME", r.Name)), err
	}
	recipe, err := registry.Recipes.Find(r.From)
	if err != nil {
		return nil, err
	}
	if recipe.Path != "" {
		return nil, param.Usagef("recipe %s is not built in: copy the folder of %s instead", r.From, recipe.Path)
	}
	return fs.ReadFile(recipe.Folder, recipe.File)
}

func writeExample(folder, name string) error {
	if !slices.Contains(examples.Plugins(), name) {
		return param.Unknown("example", name, examples.Plugins())
	}
	return copyFolder(folder, examples.FS, "plugins/"+name)
}

func copyFolder(to string, from fs.FS, name string) error {
	files, err := fs.Sub(from, name)
	if err != nil {
		return err
	}
	return os.CopyFS(to, files)
}
