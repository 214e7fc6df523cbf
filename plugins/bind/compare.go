package bind

import (
	"cmp"
	"strings"
	"unicode"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/param"
)

func compareSubject() subject {
	return subject{title: "Comparing methods", bindings: []binding{{
		name: "lab.methods",
		help: "Splits and checks a list of methods, so that a mistake shows before any of them runs.",
		args: []slot{{"list", "string", `separated by spaces or commas: "lrr, ssc:alpha=50"`}},
		returns: []slot{{"methods", "{ name: string, text: string, options: string, values: table<string, string>, distances: boolean, affinity: string }[]",
			"text is what lab.fit takes, and options are all of the method's, defaults included; values has them by name; " +
				"distances tells that it compares samples by distance, not direction; affinity is the one that it was published with"}},
		run: checkMethods,
	}, {
		name: "lab.check_affinity",
		help: "Fails now if fit:affinity would refuse this name or its options later.",
		args: []slot{{"name", "string", ""}},
		run: func(c *call) (lua.LValue, error) {
			choose(c, &c.host.Registry.Affinities, c.arg(1).text(), nil)
			return nil, nil
		},
	}, {
		name: "lab.as_fit",
		help: "Makes a fit of results computed elsewhere.",
		args: []slot{
			{"X", "Matrix", "the data that they are for"},
			{"parts", "table", "as a plugin's method returns them: any of Z, E and scores"},
		},
		returns: []slot{{"fit", "Fit", ""}},
		run: func(c *call) (lua.LValue, error) {
			fit := readFit(c.arg(2), c.arg(1).matrix())
			fit.Method = "as_fit"
			return wrap(c.interpreter, fit), nil
		},
	}, fitField("has_coefficients", "boolean", "Whether the method gives a Z, which grouping needs.",
		func(_ *call, f *core.Fit) lua.LValue { return lua.LBool(f.Coefficients != nil) }),
	}}
}

func checkMethods(c *call) (lua.LValue, error) {
	var texts []string
	for word := range strings.FieldsFuncSeq(c.arg(1).text(), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		// A word like "tol=0.1" is one more option of the method before it.
		if name, _, _ := strings.Cut(word, ":"); strings.Contains(name, "=") && len(texts) > 0 {
			texts[len(texts)-1] += "," + word
		} else {
			texts = append(texts, word)
		}
	}
	methods := c.NewTable()
	for _, text := range texts {
		method, options := choose(c, &c.host.Registry.Methods, text, nil)
		resolved := strings.TrimPrefix(param.Choice{Options: options}.String(), ":")
		values := fields{}
		for name, value := range options {
			values[luaName(name)] = lua.LString(value)
		}
		methods.Append(c.record(fields{
			"values": c.record(values), "text": lua.LString(text), "options": lua.LString(resolved),
			"name": lua.LString(method.Name), "distances": lua.LBool(method.Distances), "affinity": lua.LString(cmp.Or(method.Affinity, "abs")),
		}))
	}
	return methods, nil
}
