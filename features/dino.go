package features

import (
	"context"
	"image"
	"maps"
	"math"
	"strconv"

	"github.com/lrrlab/lrrlab/internal/numeric/vit"
	"github.com/lrrlab/lrrlab/param"
)

// mostPatches bounds the time of a pass, which grows with their square.
const mostPatches = 128 * 128

// dino is DINOv2: Oquab et al., "Learning Robust Visual Features without
// Supervision" (2024).
func dino() Extractor {
	specs := framing("",
		param.Spec{
			Name: "pool", Type: param.String, Choices: []string{"class", "mean"},
			Help: "a picture's column is its class token, the default, or the mean of its patch tokens",
		},
		count("layer", "", 1, 1024, "take the tokens after this many layers; all if unset"),
		param.Spec{Name: "model", Type: param.String, Help: "folder of a DINOv2 checkpoint; that of lrrlab fetch dino if unset"},
		param.Spec{Name: "weights", Type: param.String, Help: "hash that the checkpoint must have; filled in if unset"},
		param.Spec{Name: "exact", Type: param.Boolean, Help: "multiply in float32, not in 16-bit integers; if unset, only when weights is set"},
		param.Spec{Name: "min", Type: param.Number, Help: "pixel value of black; 0 if only max is set"},
		param.Spec{Name: "max", Type: param.Number, Help: "pixel value of white; with min, chosen from the pictures if unset"},
	)
	// A grid takes none of the framing options, so prepareDino supplies their defaults.
	for i := range specs {
		specs[i].Default = ""
	}
	specs[0].Help += "; 224 if unset"
	specs[3].Help += "; pad if unset"
	return Extractor{
		Name:    "dino",
		Summary: "what a pretrained network (DINOv2) sees: objects in any photograph; needs lrrlab fetch dino",
		Params:  specs,
		Need:    dinoNeed,
		Prepare: prepareDino,
		Extract: dinoColumn,
		Grid:    dinoGrid,
		ranged:  func(img *Image, _ param.Values) *Image { return img.Resize(224, 224) },
	}
}

// columnDefaults are the defaults of the options that only a column per picture takes.
var columnDefaults = param.Values{"size": "224", "fit": "pad", "pool": "class"}

// dinoFrame returns p with those defaults.
func dinoFrame(p param.Values) param.Values {
	full := maps.Clone(columnDefaults)
	maps.Copy(full, p)
	return full
}

// dinoNeed asks for half the size. A picture then arrives at 1.5 times the size
// or more, which is enough, in a quarter of the memory.
func dinoNeed(p param.Values) Need {
	width, height := frameSize(dinoFrame(p))
	return Need{Width: (width + 1) / 2, Height: (height + 1) / 2, Color: true}
}

func prepareDino(ctx context.Context, p param.Values, forGrid bool) error {
	for _, name := range []string{"size", "width", "height", "fit", "pool"} {
		if forGrid && p.Has(name) {
			return param.Usagef("%s does not apply to a grid, whose size is its number of patches", name)
		}
		if fallback := columnDefaults[name]; !forGrid && !p.Has(name) && fallback != "" {
			p[name] = fallback
		}
	}
	if !p.Has("exact") { // Chains that were recorded without it used float32.
		p["exact"] = strconv.FormatBool(p.Has("weights"))
	}
	network, err := openDino(ctx, p)
	if err != nil {
		return err
	}
	p["weights"] = network.shortHash()
	if p.Has("model") {
		p["model"] = network.folder
	}
	return nil
}

func dinoColumn(ctx context.Context, img *Image, p param.Values) ([]float64, error) {
	network, err := openDino(ctx, p)
	if err != nil {
		return nil, err
	}
	p = dinoFrame(p)
	width, height := frameSize(p)
	patches := func(side int) int { return max(1, int(math.Round(float64(side)/float64(network.Patch)))) }
	return network.describe(ctx, img, image.Pt(patches(width), patches(height)), p)
}

func dinoGrid(ctx context.Context, img *Image, cells image.Point, p param.Values) ([]float64, error) {
	network, err := openDino(ctx, p)
	if err != nil {
		return nil, err
	}
	return network.describe(ctx, img, cells, p)
}

// describe returns the tokens that the option pool names, or without it all
// the patch tokens.
func (d *dinoNetwork) describe(ctx context.Context, img *Image, patches image.Point, p param.Values) ([]float64, error) {
	layers := d.Layers
	if p.Has("layer") {
		layers = p.Int("layer")
	}
	low, high, err := valueRange(p)
	switch {
	case err != nil:
		return nil, err
	case layers > d.Layers:
		return nil, param.Usagef("layer must be at most %d for this network, not %d", d.Layers, layers)
	case patches.X*patches.Y > mostPatches:
		return nil, param.Usagef("%d × %d patches are too many: the limit is %d", patches.X, patches.Y, mostPatches)
	}
	picture := vit.Picture{Across: patches.X, Down: patches.Y}
	for _, plane := range fitInto(img, patches.X*d.Patch, patches.Y*d.Patch, p["fit"], float32(low)).RGB().Planes {
		scaled := make([]float32, len(plane))
		for i, v := range plane {
			scaled[i] = float32(min(max((float64(v)-low)/(high-low), 0), 1))
		}
		picture.Planes = append(picture.Planes, scaled)
	}
	tokens, err := d.cachedTokens(ctx, picture, layers, p["pool"])
	return widen(make([]float64, 0, len(tokens)), tokens), err
}
