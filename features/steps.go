package features

import (
	"context"
	"image"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/param"
)

// Filter turns a picture into another one before an extractor sees it.
type Filter struct {
	Name, Summary string
	Params        param.Specs
	// Need lets decoders skip work; nil asks for the whole picture.
	Need func(p param.Values) Need
	// Learn finds what Apply needs to know of the set; nil learns nothing. It
	// gets all the pictures, or an even sample of a large set.
	Learn func(ctx context.Context, pictures []*Image, p param.Values) (Arrays, error)
	// Apply is called from parallel workers, and must not change img.
	Apply func(ctx context.Context, img *Image, p param.Values, learned Arrays) (*Image, error)
	// keepsSize tells that Apply keeps a picture's size and channels, so the
	// next step's Need counts too.
	keepsSize bool
}

// Extractor describes a picture by a column of numbers.
type Extractor struct {
	Name, Summary string
	Params        param.Specs
	// Need lets decoders skip work; nil asks for the whole picture.
	Need func(p param.Values) Need
	// Extract is called from parallel workers, and must not change img. Its
	// columns must have one length, whatever the picture.
	Extract func(ctx context.Context, img *Image, p param.Values) ([]float64, error)
	// Grid is Extract for a picture cut into cells.X × cells.Y equal patches. It
	// returns their columns joined, in reading order. If it is nil, Extract gets
	// each patch as a picture.
	Grid func(ctx context.Context, img *Image, cells image.Point, p param.Values) ([]float64, error)
	// Prepare, if set, runs before any picture is read. It may refuse the
	// options, or add to them what the chain's text should record.
	Prepare func(ctx context.Context, p param.Values, forGrid bool) error

	// ranged, if set, returns the pixels from which a survey chooses the
	// options min and max.
	ranged func(img *Image, p param.Values) *Image
	// shape, if set, gives the size of the picture that a column is.
	shape func(p param.Values) (width, height int)
}

// Transform turns a matrix with one sample a column into another.
type Transform struct {
	Name, Summary string
	Params        param.Specs
	// Learn finds what Apply needs to know of the data; nil learns nothing.
	Learn func(ctx context.Context, x *mat.Dense, p param.Values) (Arrays, error)
	// Apply treats each column on its own, so that batches give the result of
	// the whole. It may overwrite x and return it.
	Apply func(ctx context.Context, x *mat.Dense, p param.Values, learned Arrays) (*mat.Dense, error)
	// keepsShape tells that a column which was a picture still is one.
	keepsShape bool
}

// Arrays hold numbers by name, and matrices row by row.
type Arrays map[string][]float64

// Learned is what one step of a chain took from the data.
type Learned struct {
	// Inputs is the number of features that the step was given.
	Inputs int    `json:"inputs"`
	Arrays Arrays `json:"arrays,omitempty"`
}

// Catalog lists the steps that a [Chain] may name, whose names are unique
// across their three lists, and the scorers.
type Catalog struct {
	Filters    []Filter
	Extractors []Extractor
	Transforms []Transform
	Scorers    []Scorer
}

// Builtins returns a new catalog of this package's steps.
func Builtins() Catalog {
	return Catalog{
		Filters:    []Filter{alignment(), illumination()},
		Extractors: []Extractor{pixels(), patches(), histogram(), hog(), lbp(), gabor(), derivatives(), scattering(), dino(), faceExtractor()},
		Transforms: []Transform{center(), unit(), standardize(), pca(), random()},
	}
}

func (c Catalog) names() []string {
	var names []string
	for _, filter := range c.Filters {
		names = append(names, filter.Name)
	}
	for _, extractor := range c.Extractors {
		names = append(names, extractor.Name)
	}
	for _, transform := range c.Transforms {
		names = append(names, transform.Name)
	}
	return names
}

// count declares a whole-number parameter between two bounds.
func count(name, fallback string, least, most float64, help string) param.Spec {
	return param.Spec{Name: name, Type: param.Integer, Default: fallback, Min: &least, Max: &most, Help: help}
}

// newColumn refuses options whose product is far beyond any use.
func newColumn(length int) ([]float64, error) {
	const longest = 1 << 26
	if length > longest {
		return nil, param.Usagef("these options give %d features a picture, and the limit is %d: choose coarser ones", length, longest)
	}
	return make([]float64, length), nil
}
