package bind

import (
	"context"
	"image"
	"maps"
	"reflect"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/study/samples"
	"github.com/lrrlab/lrrlab/param"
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
			name: "lab.features.grid",
			help: "Cuts each picture into one grid of equal patches, and turns every patch into a column. Any extractor will do. " +
				"The chain learns from all the patches.",
			args: []slot{{"pictures", "Image|Image[]", ""}, {"chain", "string|Chain", "as for lab.features.extract"}},
			options: param.Specs{
				patchesSpec("about how many patches, nearly square in the first picture"),
				{Name: "across", Type: param.Integer, Positive: true, Help: "patches to a row; with down, in place of patches"},
				{Name: "down", Type: param.Integer, Positive: true, Help: "rows of patches"},
			},
			returns: []slot{
				{"X", "Matrix", "a patch a column: picture by picture, in reading order"}, {"chain", "Chain", "for new pictures"},
				{"across", "integer", ""}, {"down", "integer", ""},
			},
			run: extractGrid,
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
		return c.extracted(c.extract(ctx, samples.OfPictures(set, 0), chain))
	}
	if pictures.Type() == lua.LTTable {
		return c.extracted(catalog.ExtractImages(ctx, chain, each(pictures, value.image)...))
	}
	if pictures.Type() != lua.LTUserData {
		pictures.reject("a Set from lab.images.load, an Image or a list of them")
	}
	return c.extracted(catalog.ExtractImages(ctx, chain, pictures.image()))
}

func patchesSpec(help string) param.Spec {
	return param.Spec{Name: "patches", Type: param.Integer, Default: "300", Positive: true, Max: new(1e6), Help: help}
}

func extractGrid(c *call) (lua.LValue, error) {
	var images []*features.Image
	if c.arg(1).Type() == lua.LTTable {
		images = each(c.arg(1), value.image)
	} else {
		images = append(images, c.arg(1).image())
	}
	cells := image.Pt(c.options.Int("across"), c.options.Int("down"))
	switch {
	case len(images) == 0:
		c.arg(1).reject("at least one picture")
	case c.options.Has("across") != c.options.Has("down"):
		return nil, param.Usagef("lab.features.grid: give both across and down, or neither")
	case !c.options.Has("across"):
		cells = images[0].Cells(c.options.Int("patches"))
	}
	chain, isChain := holding[*features.Chain](c.arg(2))
	if !isChain {
		chain = &features.Chain{Text: c.arg(2).text()}
	}
	// The record leaves out what is chosen from the pictures, which may differ at every call.
	catalog := c.host.Registry.Features()
	resolved, err := catalog.ResolveGrid(c.L.Context(), *chain)
	c.check(err)
	c.noteChain(resolved)
	grid, err := catalog.ExtractGrid(c.L.Context(), resolved, cells, images...)
	c.check(err)
	c.alsoReturn(wrap(c.interpreter, new(grid.Chain)), lua.LNumber(cells.X), lua.LNumber(cells.Y))
	return wrap(c.interpreter, grid.X), nil
}

// extract runs a chain on a table's input, once in a whole sweep.
func (c *call) extract(ctx context.Context, t *samples.Table, chain features.Chain) (*features.Extraction, error) {
	extract := func() (*features.Extraction, error) {
		return t.Extract(ctx, c.host.Registry.Features(), chain)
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
