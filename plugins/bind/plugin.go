package bind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/plugins"
	"github.com/lrrlab/lrrlab/plugins/vm"
)

// loadLimit is how long a plugin's file may take to declare its entries.
var loadLimit = 3 * time.Second

// LoadPlugins adds to a registry the entries of every plugin that a search
// finds. It returns a problem for each plugin or entry that it had to leave out.
func LoadPlugins(ctx context.Context, registry *plugins.Registry, search plugins.Search) []error {
	found, problems := search.Find()
	for _, plugin := range found {
		problems = append(problems, LoadPlugin(ctx, registry, plugin)...)
	}
	return problems
}

// LoadPlugin is LoadPlugins for one plugin.
func LoadPlugin(ctx context.Context, registry *plugins.Registry, plugin *plugins.Plugin) (problems []error) {
	for _, name := range plugin.Files {
		file := &pluginFile{plugin: plugin, name: name, outside: &workers{host: NewHost(registry)}}
		entries, err := file.load(ctx)
		if err != nil {
			problems = append(problems, fmt.Errorf("plugin %s is not loaded: %w", plugin.Path, err))
		}
		for i, e := range entries {
			if err := e.register(registry, entryPoint{file, i, e.kind + " " + e.name, e.main}); err != nil {
				problems = append(problems, err)
			}
		}
	}
	return problems
}

// A pluginFile is compiled once, and run again in each state that needs it.
type pluginFile struct {
	plugin *plugins.Plugin
	name   string
	chunk  *vm.Chunk
	// outside serves the calls that do not come from a script.
	outside *workers
}

func (f *pluginFile) path() string { return filepath.Join(f.plugin.Path, filepath.FromSlash(f.name)) }

// load runs the file once, on a host that prints and writes nothing.
func (f *pluginFile) load(ctx context.Context) ([]*entry, error) {
	source, err := fs.ReadFile(f.plugin.Folder(), f.name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("it has no %s: add that, or list its files in %s", f.name, plugins.ManifestFile)
	}
	if err == nil {
		f.chunk, err = vm.Compile(f.path(), source)
	}
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, loadLimit)
	defer cancel()
	w, err := f.instantiate(ctx, f.outside.host)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("%s still ran after %v: move its work into the functions that it declares", f.name, loadLimit)
	}
	if err != nil {
		return nil, err
	}
	return w.entries, w.Close()
}

func (f *pluginFile) instantiate(ctx context.Context, host *Host) (*worker, error) {
	host.journal.addPlugin(f.plugin)
	w := &worker{interpreter: host.newInterpreter(ctx, f.plugin.Folder())}
	w.directory = f.plugin.Path
	returned, err := first(w.Run(f.chunk, lua.LString(f.plugin.Path)))
	if err == nil {
		err = w.inspect(f.name, "what it returns", returned, func(v value) { w.entries = f.declarations(v) })
	}
	if err != nil {
		return nil, cmp.Or(err, w.Close())
	}
	return w, nil
}

func (f *pluginFile) declarations(returned value) []*entry {
	if recipe, isRecipe := holding[*declaration](returned); isRecipe {
		return []*entry{f.recipeEntry(recipe.name)}
	}
	one := func(v value) *entry {
		e, isEntry := holding[*entry](v)
		if !isEntry {
			v.reject("a lab.extractor, lab.method or other declaration, a list of those, or one lab.recipe")
		}
		return e
	}
	if list, isTable := returned.LValue.(*lua.LTable); isTable && list.Len() > 0 {
		return each(returned, one)
	}
	return []*entry{one(returned)}
}

// recipeEntry names an unnamed recipe after its file, or init.lua after its folder.
func (f *pluginFile) recipeEntry(name string) *entry {
	stem := strings.TrimSuffix(path.Base(f.name), ".lua")
	if full, err := filepath.Abs(f.path()); err == nil && stem == "init" {
		stem = filepath.Base(filepath.Dir(full))
	}
	recipe := plugins.Recipe{Name: cmp.Or(name, stem), Folder: f.plugin.Folder(), File: f.name, Path: f.path(), Plugin: f.plugin}
	return &entry{register: func(r *plugins.Registry, _ entryPoint) error { return r.Recipes.AddFrom(f.plugin.Path, recipe) }}
}
