package bind

import (
	"maps"
	"reflect"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/samples"
)

func featuresSubject() subject {
	chainArgs := []slot{
		{"chain?", "string|Chain", `steps such as "illumination | pixels:size=32 + 0.5*hog | unit", or a chain that has learned already`},
		{"options?", "table", "the options of a chain of one step"},
	}
	returns := []slot{{"X", "Matrix", "d × n, a sample a column"}, {"chain", "Chain", "for new samples"}}
	return subject{
		title: "Features",
		classes: []class{{
			name:  "Chain",
			help:  "Feature steps with what they learned, which map new samples into the same space.",
			holds: reflect.TypeFor[*features.Chain](),
		}},
		bindings: []binding{{
			name:    "lab.features.extract",
			help:    `Turns pictures into columns, by default as "pixels". Pictures that cannot be read are left out.`,
			args:    append([]slot{{"pictures", "Set|Image|Image[]", ""}}, chainArgs...),
			returns: returns,
			run:     extractFeatures,
		}, {
			name:    "lab.features.transform",
			help:    "Runs a chain of transforms, such as \"center | unit\", on the columns of a matrix.",
			args:    append([]slot{{"X", "Matrix", ""}}, chainArgs...),
			returns: returns,
			run: func(c *call) (lua.LValue, error) {
				return c.extracted(c.host.Registry.Features().Transform(c.L.Context(), c.chain(2, ""), c.arg(1).matrix()))
			},
		}, {
			name:    "Chain.text",
			help:    "The steps, with every option spelt out.",
			returns: []slot{{"text", "string", ""}},
			run:     func(c *call) (lua.LValue, error) { return lua.LString(self[*features.Chain](c).Text), nil },
		}},
	}
}

func extractFeatures(c *call) (lua.LValue, error) {
	ctx, catalog, chain, pictures := c.L.Context(), c.host.Registry.Features(), c.chain(2, "pixels"), c.arg(1)
	if set, isSet := holding[*features.Set](pictures); isSet {
		return c.extracted(c.extract(samples.OfPictures(set, 0), chain))
	}
	if pictures.Type() == lua.LTTable {
		return c.extracted(catalog.ExtractImages(ctx, chain, each(pictures, value.image)...))
	}
	if pictures.Type() != lua.LTUserData {
		pictures.reject("a Set from lab.images.load, an Image or a list of them")
	}
	return c.extracted(catalog.ExtractImages(ctx, chain, pictures.image()))
}

// extract runs a chain on a table's input, once in a whole sweep.
func (c *call) extract(t *samples.Table, chain features.Chain) (*features.Extraction, error) {
	extract := func() (*features.Extraction, error) {
		return t.Extract(c.L.Context(), c.host.Registry.Features(), chain)
	}
	if chain.Learned != nil || chain.Filters != nil || !t.FromPictures {
		return extract()
	}
	return cachedFor(c, t.Pictures(), chain.Text, extract)
}

// chain reads an argument, and the options that follow it.
func (c *call) chain(at int, fallback string) features.Chain {
	if learned, isChain := holding[*features.Chain](c.arg(at)); isChain {
		return *learned
	}
	text, options := c.arg(at).textOr(fallback), c.arg(at+1).values()
	if len(options) == 0 {
		return features.Chain{Text: text}
	}
	choice, err := param.ParseChoice(text)
	if strings.ContainsAny(text, "|+*") {
		err = param.Usagef("%q has several steps: write each option after its step, as pixels:size=32", text)
	}
	c.check(err)
	maps.Copy(choice.Options, options)
	return features.Chain{Text: choice.String()}
}

func (c *call) extracted(extraction *features.Extraction, err error) (lua.LValue, error) {
	if err != nil {
		return nil, err
	}
	c.noteChain(extraction.Chain)
	c.alsoReturn(wrap(c.interpreter, new(extraction.Chain)))
	return wrap(c.interpreter, extraction.X), nil
}

// noteChain records a chain for run.json.
func (c *call) noteChain(chain features.Chain) {
	if chain.Text != "" {
		c.host.journal.addChoice(chain.Text)
	}
}
