package param

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Choice is a name that carries its options: "ssc:lambda=20,tol=1e-3".
type Choice struct {
	Name    string
	Options Values
}

// optionPattern matches one option. Separators between double quotes are text.
var optionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:"[^"]*"|[^,:])+`) })

// ParseChoice splits text into a name and its unchecked options. A value may
// stand in double quotes, within which a backslash is an ordinary character.
func ParseChoice(text string) (Choice, error) {
	name, options, _ := strings.Cut(text, ":")
	choice := Choice{Name: strings.TrimSpace(name), Options: Values{}}
	for _, option := range optionPattern().FindAllString(options, -1) {
		key, value, found := strings.Cut(option, "=")
		if !found {
			return Choice{}, Usagef("in %q, write %q as name=value, with double quotes around a value that holds a comma or colon", text, option)
		}
		choice.Options[strings.TrimSpace(key)] = strings.Trim(strings.TrimSpace(value), `"`)
	}
	return choice, nil
}

// String writes the choice as ParseChoice reads it, with its options sorted.
// It quotes text that holds a separator of options or of a feature chain.
func (c Choice) String() string {
	text, separator := c.Name, ":"
	for _, key := range slices.Sorted(maps.Keys(c.Options)) {
		value := c.Options[key]
		if _, err := strconv.ParseFloat(value, 64); err != nil && strings.ContainsAny(value, ",:|+*()") {
			value = `"` + value + `"`
		}
		text += separator + key + "=" + value
		separator = ","
	}
	return text
}
