package pipeline

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins"
)

// choicePattern matches a name with its options, alone or in a list or chain.
var choicePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[A-Za-z][\w./-]*(?:[:,]\s*[\w-]+\s*=(?:"[^"]*"|[eE]\+\d|[^\s,:|+*()])*)*`)
})

// An entryOption is an option of a registry entry that a recipe's parameter
// names: alpha, if --method is ssc.
type entryOption struct {
	parameter, entry string
	param.Spec
}

// isCalled accepts "ssc.alpha", "method.alpha" and "alpha".
func (o entryOption) isCalled(axis string) bool {
	return slices.Contains([]string{o.Name, o.parameter + "." + o.Name, o.fullName()}, axis)
}

func (o entryOption) fullName() string { return strings.ReplaceAll(o.entry, "_", "-") + "." + o.Name }

// entryOptions lists the options of the entries in a parameter's text.
func entryOptions(registry *plugins.Registry, parameter, text string) (options []entryOption) {
	for _, written := range choicePattern().FindAllString(text, -1) {
		name, _, _ := strings.Cut(written, ":")
		for _, info := range registry.Infos() {
			if info.Name == name && info.ChosenBy(parameter) {
				for _, spec := range info.Params {
					options = append(options, entryOption{parameter, name, spec})
				}
			}
		}
	}
	return options
}

// withOption sets an option in every entry of params that has it.
func withOption(registry *plugins.Registry, params param.Values, axis, value string) {
	for parameter, text := range params {
		params[parameter] = choicePattern().ReplaceAllStringFunc(text, func(written string) string {
			for _, option := range entryOptions(registry, parameter, written) {
				if choice, err := param.ParseChoice(written); err == nil && option.isCalled(axis) {
					choice.Options[option.Name] = value
					return choice.String()
				}
			}
			return written
		})
	}
}

// optionSpecs returns a spec for each axis that is not among the recipe's, and
// so must be an option of an entry that the given values or an axis names.
func (s Sweep) optionSpecs(registry *plugins.Registry, recipe param.Specs, given param.Values) (specs param.Specs, err error) {
	var options []entryOption
	for _, spec := range recipe {
		texts := []string{spec.Default}
		if i := s.index(spec.Name); i >= 0 {
			texts = s.Axes[i].Values
		} else if given.Has(spec.Name) {
			texts[0] = given[spec.Name]
		}
		options = append(options, entryOptions(registry, spec.Name, strings.Join(texts, " "))...)
	}
	for _, axis := range s.Axes {
		if slices.Contains(recipe.Names(), axis.Name) {
			continue
		}
		i := slices.IndexFunc(options, func(o entryOption) bool { return o.isCalled(axis.Name) })
		if i < 0 {
			return nil, unknownAxis(axis.Name, recipe, options)
		}
		spec := options[i].Spec
		spec.Name = axis.Name
		specs = append(specs, spec)
	}
	return specs, nil
}

func unknownAxis(name string, recipe param.Specs, options []entryOption) error {
	what, known, spelling := "option", recipe.Names(), func(o entryOption) string { return o.Name }
	if strings.Contains(name, ".") {
		what, known, spelling = "option of the chosen methods and steps", nil, entryOption.fullName
	}
	for _, option := range options {
		if !slices.Contains(known, spelling(option)) {
			known = append(known, spelling(option))
		}
	}
	return param.Unknown(what, name, known)
}
