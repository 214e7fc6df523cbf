// Package param declares parameters once, for flags, Lua option tables, config
// files, help and run records alike.
package param

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Type is the kind of value that a parameter takes.
type Type string

// The types of parameters.
const (
	Number  Type = "number"
	Integer Type = "integer"
	Boolean Type = "boolean"
	String  Type = "string"
	// List is of strings, as [ListText] writes it. Scripts cannot declare one.
	List Type = "list"
)

// Spec declares one parameter.
type Spec struct {
	// Name is lower case, with dashes between words.
	Name string
	Type Type
	// Default is written as a user would type it. Empty leaves the
	// parameter unset, which usually means "chosen from the data".
	Default  string
	Required bool
	// Min and Max are inclusive bounds on a number; nil is no bound.
	Min, Max *float64
	// Positive demands a number above zero.
	Positive bool
	// Choices, if any, are the only strings allowed.
	Choices []string
	// Repeatable lets a String's flag be given several times. The value then has a line for each.
	Repeatable bool
	Help       string
}

// Parse checks text against the spec and returns it in canonical form.
func (s Spec) Parse(text string) (string, error) {
	switch s.Type {
	case Number, Integer:
		return s.parseNumber(text)
	case List:
		items := Values{s.Name: text}.List(s.Name)
		if items == nil {
			return "", Usagef("%s must be a list of strings, not %q", s.Name, text)
		}
		return ListText(items), nil
	case Boolean:
		switch strings.ToLower(strings.TrimSpace(text)) {
		case "true", "yes", "on", "1":
			return "true", nil
		case "false", "no", "off", "0":
			return "false", nil
		}
		return "", Usagef("%s must be true or false, not %q", s.Name, text)
	}
	if len(s.Choices) > 0 && !slices.Contains(s.Choices, text) {
		return "", Unknown(s.Name, text, s.Choices)
	}
	return text, nil
}

func (s Spec) parseNumber(text string) (string, error) {
	v, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	switch {
	case err != nil || math.IsNaN(v) || math.IsInf(v, 0):
		return "", Usagef("%s must be a number such as 2 or 0.5, not %q", s.Name, text)
	case s.Type == Integer && (v != math.Trunc(v) || math.Abs(v) > 1<<53):
		return "", Usagef("%s must be a whole number, not %s", s.Name, text)
	case s.Positive && v <= 0, s.Min != nil && v < *s.Min, s.Max != nil && v > *s.Max:
		return "", Usagef("%s must be %s, not %s", s.Name, s.Range(), text)
	case s.Type == Integer:
		return strconv.FormatInt(int64(v), 10), nil
	}
	return strconv.FormatFloat(v, 'g', -1, 64), nil
}

// Range describes the values allowed, or is empty if any of the type will do.
func (s Spec) Range() string {
	if len(s.Choices) > 0 {
		return "one of " + strings.Join(s.Choices, ", ")
	}
	var limits []string
	if s.Positive {
		limits = append(limits, "above 0")
	}
	if s.Min != nil {
		limits = append(limits, fmt.Sprint("at least ", *s.Min))
	}
	if s.Max != nil {
		limits = append(limits, fmt.Sprint("at most ", *s.Max))
	}
	return strings.Join(limits, " and ")
}

// Describe returns the help with the range and default, on one line.
func (s Spec) Describe() string {
	var notes []string
	if allowed := s.Range(); allowed != "" {
		notes = append(notes, allowed)
	}
	if s.Required {
		notes = append(notes, "required")
	}
	if s.Repeatable {
		notes = append(notes, "may be repeated")
	}
	if s.Default != "" {
		notes = append(notes, "default "+s.Default)
	}
	if len(notes) == 0 {
		return s.Help
	}
	return strings.TrimSpace(s.Help + " (" + strings.Join(notes, "; ") + ")")
}

// Types lists the names of the types.
func Types() []string {
	return []string{string(Number), string(Integer), string(Boolean), string(String)}
}
