package features

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/lrrlab/lrrlab/param"
)

// A plus sign in an exponent, as in 1e+06, belongs to its number, and so does
// any sign between double quotes to its text.
var token = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:"[^"]*"|\d[eE]\+\d|[^|+*()])+|.`)
})

// parser reads this grammar:
//
//	chain = sum { "|" sum }
//	sum   = term { "+" term }
//	term  = [ weight "*" ] ( choice | "(" chain ")" )
type parser struct {
	Catalog
	tokens []string
}

// parse reads a chain. For pictures, one that names no extractor gets pixels.
func (c Catalog) parse(text string, forPictures bool) (*plan, error) {
	const longest = 4096
	if len(text) > longest {
		return nil, param.Usagef("the feature chain has %d characters: the limit is %d", len(text), longest)
	}
	r := parser{Catalog: c}
	for _, word := range token().FindAllString(text, -1) {
		if word = strings.TrimSpace(word); word != "" {
			r.tokens = append(r.tokens, word)
		}
	}
	whole, err := &plan{}, error(nil)
	if r.tokens != nil {
		whole, err = r.chain()
	}
	switch {
	case err != nil:
	case len(r.tokens) > 0:
		err = r.expected("| or +")
	case forPictures:
		err = c.supplyPixels(whole)
	case whole.extracts() || whole.filters != nil:
		err = param.Usagef("filters and extractors need pictures, and the input is a matrix: use transforms alone, such as \"standardize | pca\"")
	}
	if err != nil {
		return nil, fmt.Errorf("features %q: %w", text, err)
	}
	return whole, nil
}

func (c Catalog) supplyPixels(p *plan) error {
	if p.extracts() {
		return nil
	}
	plain, err := c.lookUp("pixels")
	if err == nil {
		p.extractor = plain.extractor
	}
	return err
}

func (r *parser) take(symbol string) bool {
	if len(r.tokens) == 0 || r.tokens[0] != symbol {
		return false
	}
	r.tokens = r.tokens[1:]
	return true
}

func (r *parser) expected(what string) error {
	if len(r.tokens) == 0 {
		return param.Usagef("expected %s at the end", what)
	}
	return param.Usagef("expected %s before %q", what, r.tokens[0])
}

func (r *parser) chain() (*plan, error) {
	whole := &plan{}
	for more := true; more; more = r.take("|") {
		next, err := r.sum()
		if err != nil {
			return nil, err
		}
		if err := whole.then(next); err != nil {
			return nil, err
		}
	}
	return whole, nil
}

func (r *parser) sum() (*plan, error) {
	var parts []part
	for more := true; more; more = r.take("+") {
		next, err := r.term()
		if err != nil {
			return nil, err
		}
		parts = append(parts, next)
	}
	if len(parts) == 1 {
		if parts[0].weight != 1 {
			return nil, param.Usagef("a weight balances extractors joined by +, as in \"pixels + 0.5*hog\"")
		}
		return parts[0].plan, nil
	}
	for _, part := range parts {
		if !part.extracts() {
			return nil, param.Usagef("+ joins extractors, and %s is not one: chain it with |, as in \"illumination | pixels | unit\"", part)
		}
	}
	return &plan{parts: parts}, nil
}

func (r *parser) term() (part, error) {
	term, err := part{weight: 1}, error(nil)
	if len(r.tokens) > 1 && r.tokens[1] == "*" {
		spec := param.Spec{Name: "the weight before *", Type: param.Number, Positive: true, Max: new(1e6)}
		text, err := spec.Parse(r.tokens[0])
		if err != nil {
			return term, err
		}
		term.weight, _ = strconv.ParseFloat(text, 64)
		r.tokens = r.tokens[2:]
	}
	switch {
	case r.take("("):
		if term.plan, err = r.chain(); err == nil && !r.take(")") {
			err = r.expected(")")
		}
	case len(r.tokens) == 0 || slices.Contains([]string{"|", "+", "*", ")"}, r.tokens[0]):
		err = r.expected("the name of a step")
	default:
		term.plan, err = r.lookUp(r.tokens[0])
		r.tokens = r.tokens[1:]
	}
	return term, err
}

// lookUp makes a plan of one step, given with its options.
func (c Catalog) lookUp(text string) (*plan, error) {
	if name, _, _ := strings.Cut(text, ":"); strings.ContainsAny(strings.TrimSpace(name), ", =") {
		return nil, param.Usagef("%q is not one step: join extractors with +, chain steps with |, and give options as in \"hog:cell=4,bins=6\"", text)
	}
	choice, err := param.ParseChoice(text)
	if err != nil {
		return nil, err
	}
	resolve := func(specs param.Specs) param.Choice {
		if choice.Options, err = specs.Resolve(choice.Options); err != nil {
			err = fmt.Errorf("%s: %w", choice.Name, err)
		}
		return choice
	}
	var single plan
	if i := slices.IndexFunc(c.Filters, func(f Filter) bool { return f.Name == choice.Name }); i >= 0 {
		single.filters = []step[Filter]{{Choice: resolve(c.Filters[i].Params), entry: c.Filters[i]}}
	} else if i := slices.IndexFunc(c.Extractors, func(e Extractor) bool { return e.Name == choice.Name }); i >= 0 {
		single.extractor = &step[Extractor]{Choice: resolve(c.Extractors[i].Params), entry: c.Extractors[i]}
	} else if i := slices.IndexFunc(c.Transforms, func(t Transform) bool { return t.Name == choice.Name }); i >= 0 {
		single.transforms = []step[Transform]{{Choice: resolve(c.Transforms[i].Params), entry: c.Transforms[i]}}
	} else {
		err = param.Unknown("step", choice.Name, c.names())
	}
	return &single, err
}
