package bind

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/param"
)

var parameterName = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)

// specs reads a script's declaration of parameters: a list of specs and of
// further lists, or a table of specs by name. A name declared again keeps its
// place and takes the later spec, so a recipe can adjust a shared list.
func (v value) specs() param.Specs {
	if !v.given() {
		return nil
	}
	var declared, specs param.Specs
	for _, item := range each(v, func(item value) value { return item }) {
		if name := item.field("name"); name.Type() == lua.LTString {
			declared = append(declared, item.spec(name.text()))
		} else {
			declared = append(declared, item.specs()...)
		}
	}
	for _, name := range v.keys() {
		declared = append(declared, v.field(name).spec(name))
	}
	for _, spec := range declared {
		if i := slices.Index(specs.Names(), spec.Name); i >= 0 {
			specs[i] = spec
		} else {
			specs = append(specs, spec)
		}
	}
	return specs
}

func (v value) spec(name string) param.Spec {
	spec := param.Spec{Name: strings.ReplaceAll(name, "_", "-"), Type: param.String}
	if !parameterName.MatchString(spec.Name) {
		v.call.check(fmt.Errorf("parameter name %q must be lower-case letters, digits and dashes", name))
	}
	v.name, v.position = name, 0
	switch v.field("default").Type() {
	case lua.LTNumber:
		spec.Type = param.Number
	case lua.LTBool:
		spec.Type = param.Boolean
	}
	for _, key := range v.keys("name", "type", "default", "required", "min", "max", "positive", "choices", "repeatable", "help") {
		switch field := v.field(key); key {
		case "type":
			kind, err := param.Spec{Name: "type", Choices: param.Types()}.Parse(field.text())
			v.call.check(err)
			spec.Type = param.Type(kind)
		case "required":
			spec.Required = field.boolean()
		case "min":
			spec.Min = new(field.number())
		case "max":
			spec.Max = new(field.number())
		case "positive":
			spec.Positive = field.boolean()
		case "choices":
			spec.Choices = field.texts()
		case "repeatable":
			spec.Repeatable = field.boolean()
		case "help":
			spec.Help = field.text()
		}
	}
	if given := v.field("default"); given.given() {
		var err error
		if spec.Default, err = spec.Parse(given.scalar()); err != nil {
			v.call.check(fmt.Errorf("the default of %w", err))
		}
	}
	return spec
}
