package bind

import (
	"context"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/study/model"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/param"
)

// Outcome is what running a recipe gave.
type Outcome struct {
	// Result has its sections only after [Outcome.BuildSections].
	result.Result
	Model *model.Model
	// Params are the values of Specs, defaults included.
	Specs  param.Specs
	Params param.Values

	sections []*section
}

// BuildSections draws the sections that the recipe returned, for a report.
func (o *Outcome) BuildSections(ctx context.Context) error {
	if o.sections == nil {
		return nil
	}
	o.Sections = make([]result.Section, len(o.sections))
	return work.Each(ctx, len(o.sections), func(i int) error {
		o.Sections[i] = result.Section{Title: o.sections[i].title, Text: o.sections[i].text}
		return o.sections[i].fill(ctx, &o.Sections[i])
	})
}

var resultKeys = []string{"summary", "findings", "chosen", "metrics", "table", "sections", "model", "data"}

// meantAsResult tells a plain script's result, misspelt or not, from whatever
// else a Lua file may return, such as a module.
func meantAsResult(returned lua.LValue) bool {
	table, isTable := returned.(*lua.LTable)
	if !isTable {
		_, isRows := holding[*result.Table](value{LValue: returned})
		return isRows
	}
	keys := stringKeys(table)
	some := func(holds func(key string) bool) bool { return slices.ContainsFunc(keys, holds) }
	if len(keys) == 0 || some(func(key string) bool { return table.RawGetString(key).Type() == lua.LTFunction }) {
		return false
	}
	return some(func(key string) bool { return slices.Contains(resultKeys, key) }) ||
		!some(func(key string) bool { return param.Nearest(key, resultKeys) == "" })
}

func (o *Outcome) read(returned value) {
	if rows, isRows := holding[*result.Table](returned); isRows {
		o.Table = rows
		return
	}
	for _, key := range returned.keys(resultKeys...) {
		switch part := returned.field(key); key {
		case "summary":
			if part.Type() == lua.LTString {
				o.Summary = []string{part.text()}
			} else {
				o.Summary = part.texts()
			}
		case "metrics":
			for _, name := range part.keys() {
				o.Metrics = append(o.Metrics, result.Metric{Name: name, Value: part.field(name).number()})
			}
		case "table":
			o.Table = object[*result.Table](part)
		case "model":
			o.Model = object[*model.Model](part)
		case "sections":
			o.sections = each(part, object[*section])
		case "findings":
			o.Findings = each(part, value.finding)
		case "chosen":
			o.Chosen = each(part, func(choice value) result.Choice {
				choice.keys("name", "value", "reason")
				return result.Choice{Name: choice.field("name").text(), Value: choice.field("value").cell().Brief(), Reason: choice.field("reason").cell().String()}
			})
		}
	}
}

func (v value) finding() result.Finding {
	v.keys("text", "detail", "trust")
	trust := result.Trust(v.field("trust").cell().String())
	if !slices.Contains([]result.Trust{"", result.Clear, result.Doubtful, result.Guess}, trust) {
		v.field("trust").reject("clear, doubtful or guess")
	}
	return result.Finding{Text: v.field("text").text(), Detail: v.field("detail").cell().String(), Trust: trust}
}
