package config

import (
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/param"
)

// Recipes maps the names of recipes to their parameters.
type Recipes map[string]param.Specs

// keys lists the keys of the settings and of the recipes' parameters.
func (recipes Recipes) keys() []string {
	keys := settingSpecs.Names()
	for _, recipe := range slices.Sorted(maps.Keys(recipes)) {
		for _, name := range recipes[recipe].Names() {
			keys = append(keys, name, key(recipe, name))
		}
	}
	return keys
}

// CheckNames refuses a misspelt key or variable. Most names belong to the
// current recipe; all, which is slow, is called only if some do not.
func (c *Config) CheckNames(current Recipes, all func() Recipes) error {
	if keys, variables := c.unknownNames(current.keys()); len(keys)+len(variables) == 0 {
		return nil
	}
	recipes := all()
	maps.Copy(recipes, current)
	known := recipes.keys()
	keys, variables := c.unknownNames(known)
	for _, name := range keys {
		if err := recipes.checkKey(name); err != nil {
			return fmt.Errorf("%s: %w", c.stored[name].file, err)
		}
	}
	for i, name := range known {
		known[i] = strings.TrimPrefix(variable(name), variablePrefix)
	}
	for _, name := range variables {
		if err := refuseFlagOnly(strings.ToLower(strings.TrimPrefix(name, variablePrefix))); err != nil {
			return err
		}
		// One that is like no known name may be meant for a script.
		if nearest := param.Nearest(strings.TrimPrefix(name, variablePrefix), known); nearest != "" {
			return param.Usagef("unknown environment variable %s: did you mean %s?", name, variablePrefix+nearest)
		}
	}
	return nil
}

func refuseFlagOnly(name string) error {
	if name != "trust" && name != "shard" {
		return nil
	}
	return param.Usagef("%s cannot be a setting: give --%[1]s on the command line", name)
}

// unknownNames returns the keys and variables that are set and not known.
func (c *Config) unknownNames(known []string) (keys, variables []string) {
	for _, name := range slices.Sorted(maps.Keys(c.stored)) {
		if !slices.Contains(known, name) {
			keys = append(keys, name)
		}
	}
	// The cache reads its own variables, and the tests read the last three.
	known = append(slices.Clone(known), "config", "cache", "cache-size", "data", "dino", "faces", "full")
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		if strings.HasPrefix(name, variablePrefix) && !slices.ContainsFunc(known, func(k string) bool { return variable(k) == name }) {
			variables = append(variables, name)
		}
	}
	return keys, variables
}

// checkKey explains a key that is not known. A section that is like no recipe
// passes, since it may be meant for a script.
func (recipes Recipes) checkKey(unknown string) error {
	section, name := path.Split(unknown)
	section = strings.TrimSuffix(section, "/")
	if err := refuseFlagOnly(name); err != nil {
		return err
	}
	if section == "" {
		return param.Unknown("setting", name, slices.DeleteFunc(recipes.keys(), func(k string) bool { return strings.Contains(k, "/") }))
	}
	var sections []string
	for _, recipe := range slices.Sorted(maps.Keys(recipes)) {
		sections = append(sections, key("", recipe))
		if table, isBelow := strings.CutPrefix(section, key("", recipe)+"/"); isBelow {
			return param.Usagef(`%s of %s cannot be a table: write options after the name, as method = "ssc:lambda=20"`, table, recipe)
		}
		if key("", recipe) != section {
			continue
		}
		if slices.Contains(settingSpecs.Names(), name) {
			return param.Usagef("%s is a setting of all recipes: move it above the first [section]", name)
		}
		return param.Unknown("parameter of "+recipe+":", name, recipes[recipe].Names())
	}
	if param.Nearest(section, sections) != "" {
		return param.Unknown("section", section, sections)
	}
	return nil
}
