package bind

import (
	"cmp"
	"context"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins"
)

// Stdin is the input that stands for paths on standard input.
const Stdin = "-"

// Follow keeps a recipe loaded while use gives it one input after another. The
// recipe's run returns each one's rows, and for the input [Stdin] a table with only
// their columns. Nothing is written or recorded, so memory does not grow.
func (h *Host) Follow(ctx context.Context, recipe plugins.Recipe, given param.Values, use func(columns []string, run func(input string) (*result.Table, error)) error) error {
	host := *h
	host.following = true
	s := host.newInterpreter(ctx, recipe.Folder)
	defer s.Close()
	d, _, err := s.loadRecipe(recipe, Stdin)
	if err != nil {
		return err
	}
	params, err := d.Params.Resolve(given)
	if err != nil {
		return err
	}
	p := s.paramTable(d.Params, params)
	run := func(input string) (rows *result.Table, err error) {
		host.journal = newJournal()
		p.RawSetString(Input, lua.LString(input))
		returned, err := first(s.Call(d.run, p))
		if err == nil {
			err = s.inspect("recipe "+recipe.Name, "rows", returned, func(v value) { rows = object[*result.Table](v) })
		}
		return rows, cmp.Or(ctx.Err(), withoutPosition(recipe, err))
	}
	empty, err := run(Stdin)
	if err != nil {
		return err
	}
	return use(empty.Columns, run)
}
