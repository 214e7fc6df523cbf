package param

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Specs are the parameters of one recipe, method or function.
type Specs []Spec

// Names lists the parameters in the order declared.
func (specs Specs) Names() []string {
	names := make([]string, len(specs))
	for i, spec := range specs {
		names[i] = spec.Name
	}
	return names
}

// Find returns the spec of a name, or an error that suggests the right one.
// Underscores stand for dashes, since Lua keys and variables cannot hold those.
func (specs Specs) Find(name string) (Spec, error) {
	names := specs.Names()
	if i := slices.Index(names, strings.ReplaceAll(name, "_", "-")); i >= 0 {
		return specs[i], nil
	}
	return Spec{}, Unknown("option", name, names)
}

// Resolve checks the given values and fills in the defaults.
func (specs Specs) Resolve(given Values) (Values, error) {
	resolved := Values{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		spec, err := specs.Find(name)
		if err != nil {
			return nil, err
		}
		if resolved[spec.Name], err = spec.Parse(given[name]); err != nil {
			return nil, err
		}
	}
	for _, spec := range specs {
		switch {
		case resolved.Has(spec.Name):
		case spec.Required:
			return nil, Usagef("%s is required: %s", spec.Name, spec.Help)
		case spec.Default != "":
			resolved[spec.Name] = spec.Default
		}
	}
	return resolved, nil
}

// Values maps parameters to their text. After [Specs.Resolve] the text suits
// its type, so the getters cannot fail; an unset parameter reads as zero.
type Values map[string]string

// Has tells whether a parameter is set.
func (v Values) Has(name string) bool {
	_, set := v[name]
	return set
}

// Float returns a Number.
func (v Values) Float(name string) float64 {
	number, _ := strconv.ParseFloat(v[name], 64)
	return number
}

// Int returns an Integer.
func (v Values) Int(name string) int { return int(v.Float(name)) }

// Bool returns a Boolean.
func (v Values) Bool(name string) bool { return v[name] == "true" }

// List returns a List.
func (v Values) List(name string) (items []string) {
	_ = json.Unmarshal([]byte(v[name]), &items) // an unset list is empty
	return items
}

// ListText returns the text of a List, which is a JSON array.
func ListText(items []string) string {
	text, _ := json.Marshal(items) // strings always marshal
	return string(text)
}
