package bind

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/param"
)

// Input is the parameter that a command line gives by position.
const Input = "input"

// MoreInputs lists the inputs after the first, for a recipe that takes several.
const MoreInputs = "more-inputs"

// Description is what a recipe declares about itself.
type Description struct {
	Summary, Help string
	// Params start with Input, if the recipe takes one.
	Params param.Specs
	// Shardable tells whether the recipe can run in shards and be merged.
	Shardable bool
}

// declaration is the object that lab.recipe makes.
type declaration struct {
	Description
	name           string
	run, summarize *lua.LFunction
}

func recipeSubject() subject {
	return subject{
		title:   "Recipes",
		classes: []class{{name: "Recipe", help: "A declared recipe: return it from the script.", holds: reflect.TypeFor[*declaration]()}},
		bindings: []binding{{
			name: "lab.recipe",
			help: "Declares a recipe. A script that returns one gets flags, --help, checks and config-file values for its parameters.",
			objectOptions: []slot{
				{"name?", "string", "its name in a plugin; by default that of its file"},
				{"summary?", "string", "one line for `lrrlab list`"},
				{"help?", "string", "more text for --help"},
				{"input?", "string|false", "what the input must be, which makes it required; false if there is none"},
				{"more_inputs?", "boolean", "it takes several inputs: p.more_inputs lists those after the first"},
				{"params?", "table", "a list of { name, type, default, required, min, max, positive, choices, repeatable, help }, and of such lists. A repeatable string has a line for each time that its flag is given"},
				{"run", "fun(p: table): table?", "does the work, and returns any of summary, findings, chosen, metrics, table, sections and model"},
				{"summarize?", "fun(rows: Table, p: table): table", "makes the result from the table that run returned, or from the joined tables of shards"},
			},
			returns: []slot{{"recipe", "Recipe", ""}},
			run:     declareRecipe,
		}, {
			name: "lab.run",
			help: "Runs another recipe, and returns what it returns. Only files that it writes itself reach the output folder.",
			args: []slot{
				{"recipe", "string", "a name, or a .lua file beside the caller or below the current folder"},
				{"params?", "table", "its parameters, input included"},
			},
			returns: []slot{{"result", "table", ""}},
			run:     runNested,
		}},
	}
}

func declareRecipe(c *call) (lua.LValue, error) {
	d := &declaration{run: c.option("run").function()}
	if name := c.option("name"); name.given() {
		d.name = name.text()
	}
	if summary := c.option("summary"); summary.given() {
		d.Summary = summary.text()
	}
	if help := c.option("help"); help.given() {
		d.Help = help.text()
	}
	if summarize := c.option("summarize"); summarize.given() {
		d.summarize, d.Shardable = summarize.function(), true
	}
	switch input := c.option("input"); {
	case !input.given():
		d.Params = optionalInput()
	case input.LValue != lua.LFalse:
		d.Params = param.Specs{{Name: Input, Type: param.String, Required: true, Help: input.text()}}
	}
	if more := c.option("more_inputs"); more.given() && more.boolean() {
		d.Params = append(d.Params, param.Spec{Name: MoreInputs, Type: param.List, Help: "the inputs after the first"})
	}
	for _, spec := range c.option("params").specs() {
		switch spec.Name {
		case Input, "out", "seed", "trust", "threads", "config", "plugins", "save", "shard", "grid", "help":
			return nil, fmt.Errorf("lrrlab keeps the name %q for itself: give the parameter another", spec.Name)
		}
		d.Params = append(d.Params, spec)
	}
	c.declared = true
	return wrap(c.interpreter, d), nil
}

func optionalInput() param.Specs { return param.Specs{{Name: Input, Type: param.String}} }

func runNested(c *call) (lua.LValue, error) {
	const deepest = 32
	if c.depth >= deepest {
		return nil, fmt.Errorf("recipes call one another more than %d deep: does one call itself?", deepest)
	}
	name := c.arg(1).text()
	recipe, err := c.host.Registry.Recipe(name)
	if err != nil {
		return nil, err
	}
	directory := ""
	if recipe.Path == name && len(c.folders) > 0 {
		if _, err := fs.Stat(c.folders[0], filepath.ToSlash(name)); err == nil {
			recipe.Folder, recipe.File, directory = c.folders[0], filepath.ToSlash(name), filepath.Join(c.directory, filepath.Dir(name))
		}
	}
	host := *c.host
	host.Shard = Shard{}
	nested := host.newInterpreter(c.L.Context(), recipe.Folder)
	nested.depth, nested.directory = c.depth+1, directory
	returned, _, err := nested.runRecipe(recipe, c.arg(2).values())
	if err == nil {
		returned, err = newCopier(nested, c.interpreter).copy(returned)
	}
	return returned, errors.Join(err, nested.Close())
}
