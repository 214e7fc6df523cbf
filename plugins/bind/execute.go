package bind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins"
	"github.com/lrrlab/lrrlab/plugins/vm"
	"github.com/lrrlab/lrrlab/scripts"
)

// Describe loads a recipe to learn its parameters, without running it. A plain
// script is not loaded, since that would be to run it.
func (h *Host) Describe(ctx context.Context, recipe plugins.Recipe) (Description, error) {
	plain := Description{Params: optionalInput()}
	silent := NewHost(h.Registry)
	source, err := silent.readScript(recipe)
	if err != nil || !recipeCall.Match(disk.Text(source)) {
		return plain, err
	}
	s := silent.newInterpreter(ctx, recipe.Folder)
	defer s.Close()
	d, _, err := s.loadRecipe(recipe, "")
	if d == nil {
		return plain, err
	}
	return d.Description, nil
}

// recipeCall finds a use of lab.recipe outside comments and strings.
var recipeCall = regexp.MustCompile(`(?m)^(?:"[^"\n]*"|'[^'\n]*'|[^-"'\n]|-[^-])*(?:\.recipe\s*[({]|\blab\.recipe\b)`)

// Run runs a recipe, or a plain script, with the given parameters.
func (h *Host) Run(ctx context.Context, recipe plugins.Recipe, given param.Values) (*Outcome, error) {
	s := h.newInterpreter(ctx, recipe.Folder)
	returned, outcome, err := s.runRecipe(recipe, given)
	if err == nil && !s.declared && !meantAsResult(returned) {
		returned = lua.LNil
	}
	return s.finish(recipe, returned, outcome, err)
}

// Summarize gives the result of a sharded recipe from its shards' joined rows.
func (h *Host) Summarize(ctx context.Context, recipe plugins.Recipe, params param.Values, rows *result.Table) (*Outcome, error) {
	s := h.newInterpreter(ctx, recipe.Folder)
	d, returned, err := s.loadRecipe(recipe, params[Input])
	if err == nil && (d == nil || !d.Shardable) {
		err = param.Usagef("recipe %s has no summarize function, so its shards cannot be merged", recipe.Name)
	}
	outcome := &Outcome{Params: params}
	if err == nil {
		outcome.Specs, s.running = d.Params, invocation{recipe.Argument(), d.Params, params}
		returned, err = first(s.Call(d.summarize, wrap(s, rows), s.paramTable(d.Params, params)))
	}
	return s.finish(recipe, returned, outcome, err)
}

// finish reads what a recipe returned and closes its interpreter.
func (s *interpreter) finish(recipe plugins.Recipe, returned lua.LValue, outcome *Outcome, err error) (*Outcome, error) {
	if err == nil && returned != lua.LNil {
		err = s.inspect("recipe "+recipe.Name, "result", returned, outcome.read)
	}
	if err = cmp.Or(err, s.Close()); err != nil {
		return nil, withoutPosition(recipe, err)
	}
	return outcome, nil
}

// withoutPosition drops the file and line where they would not help: from
// lab.refuse, and from a call that failed in a built-in recipe.
func withoutPosition(recipe plugins.Recipe, err error) error {
	if refused, found := errors.AsType[refusal](err); found {
		return param.UsageError(refused)
	}
	if recipe.Folder == fs.FS(scripts.FS) {
		return belowBuiltIns(err)
	}
	return err
}

// belowBuiltIns returns the error of the call that failed in a built-in script.
func belowBuiltIns(err error) error {
	for {
		failure, isLua := errors.AsType[*vm.Error](err)
		if !isLua || failure.Cause == nil || !raisedInBuiltIn(failure) {
			return err
		}
		err = failure.Cause
	}
}

func raisedInBuiltIn(failure *vm.Error) bool {
	file, _, _ := strings.Cut(failure.Message, ":")
	_, err := fs.Stat(scripts.FS, file)
	return err == nil
}

func (h *Host) readScript(recipe plugins.Recipe) ([]byte, error) {
	source, err := watchedFolder{recipe.Folder, h.journal}.ReadFile(recipe.File)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, param.Usagef("there is no script %s", recipe.Path)
	}
	return source, err
}

// loadRecipe runs a file top to bottom. The declaration is nil for a plain script.
func (s *interpreter) loadRecipe(recipe plugins.Recipe, input string) (*declaration, lua.LValue, error) {
	source, err := s.host.readScript(recipe)
	if err != nil {
		return nil, nil, err
	}
	name := cmp.Or(recipe.Path, recipe.File)
	chunk, err := vm.Compile(name, source)
	if err != nil {
		return nil, nil, err
	}
	if s.directory = cmp.Or(s.directory, filepath.Dir(recipe.Path)); recipe.Plugin != nil {
		s.directory = recipe.Plugin.Path
		s.host.journal.addPlugin(recipe.Plugin)
	}
	var args []lua.LValue
	arg := s.NewTable()
	arg.RawSetInt(0, lua.LString(name))
	if input != "" {
		args = append(args, lua.LString(input))
		arg.Append(args[0])
	}
	s.SetGlobal("arg", arg)
	returned, err := first(s.Run(chunk, args...))
	d, _ := holding[*declaration](value{LValue: returned})
	if err == nil && returned == lua.LNil && s.declared {
		err = fmt.Errorf("%s declares a recipe but does not return it: write return lab.recipe{...}", name)
	}
	return d, returned, err
}

// runRecipe returns what the recipe returns, and an outcome with only its parameters.
func (s *interpreter) runRecipe(recipe plugins.Recipe, given param.Values) (lua.LValue, *Outcome, error) {
	d, returned, err := s.loadRecipe(recipe, given[Input])
	if err != nil {
		return nil, nil, err
	}
	if d == nil {
		params, err := optionalInput().Resolve(given)
		return returned, &Outcome{Params: params}, cmp.Or(err, checkPlain(recipe, returned))
	}
	params, err := d.Params.Resolve(given)
	if err != nil {
		return nil, nil, err
	}
	p := s.paramTable(d.Params, params)
	s.running = invocation{recipe.Argument(), d.Params, given}
	returned, err = first(s.Call(d.run, p))
	switch {
	case err != nil || !d.Shardable:
	case s.host.Shard.Whole():
		returned, err = first(s.Call(d.summarize, returned, p))
	default:
		returned = s.record(fields{"table": returned})
	}
	return returned, &Outcome{Specs: d.Params, Params: params}, err
}

// checkPlain refuses to run a plugin's file as a script, which would do nothing.
func checkPlain(recipe plugins.Recipe, returned lua.LValue) error {
	if e, isEntry := holding[*entry](value{LValue: returned}); isEntry {
		return param.Usagef("%s declares the %s %s, which is chosen by name and not run: make it a plugin with `lrrlab new %[2]s %[3]s`", recipe.File, e.kind, e.name)
	}
	return nil
}

// Catalog describes all that is in the registry. Recipes are loaded to do so;
// one that fails has the cause as its summary.
func (h *Host) Catalog(ctx context.Context) []plugins.Info {
	infos := h.Registry.Infos()
	for i, recipe := range h.Registry.Recipes.All() {
		described, err := h.Describe(ctx, recipe)
		infos[i].Summary, infos[i].Params = described.Summary, described.Params
		if err != nil {
			infos[i].Summary = "broken: " + err.Error()
		}
	}
	return infos
}
