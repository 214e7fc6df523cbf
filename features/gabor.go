package features

import (
	"context"
	"math"

	"github.com/lrrlab/lrrlab/internal/numeric/plane"
	"github.com/lrrlab/lrrlab/param"
)

func gabor() Extractor {
	return Extractor{
		Name:    "gabor",
		Summary: "mean Gabor response by scale, orientation and region: coarse texture",
		Params: framing("48", gridSpec("4"),
			count("scales", "4", 1, 10, "frequencies, half an octave apart"),
			count("orientations", "6", 1, 32, "directions between 0° and 180°"),
			param.Spec{
				Name: "frequency", Type: param.Number, Default: "0.25", Min: new(0.02), Max: new(0.5),
				Help: "highest frequency, in cycles a pixel",
			},
		),
		Need:    frameNeed,
		Extract: extractGabor,
	}
}

func extractGabor(ctx context.Context, img *Image, p param.Values) ([]float64, error) {
	img = frame(img, p)
	grid, scales, orientations := p.Int("grid"), p.Int("scales"), p.Int("orientations")
	if err := holds(img, grid, "grid"); err != nil {
		return nil, err
	}
	column := make([]float64, scales*orientations*grid*grid)
	for scale := range scales {
		frequency := p.Float("frequency") / math.Pow(math.Sqrt2, float64(scale))
		for k := range orientations/2 + 1 {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			// A wave and its mirror image are sums of the same four products.
			cc, cs, sc, ss := gaborProducts(img, frequency, math.Pi*float64(k)/float64(orientations))
			pool := func(orientation int, sign float32) {
				means := column[(scale*orientations+orientation)*grid*grid:]
				eachRegion(img.Width, img.Height, grid, func(region, from, to int, share float64) {
					var sum float64
					for i := from; i < to; i++ {
						even, odd := float64(cc[i]-sign*ss[i]), float64(cs[i]+sign*sc[i])
						sum += math.Sqrt(even*even + odd*odd)
					}
					means[region] += share * sum
				})
			}
			pool(k, 1)
			if k > 0 && 2*k < orientations {
				pool(orientations-k, -1)
			}
		}
	}
	return column, nil
}

// gaborProducts filters with the cosine or sine part of a wave one octave wide,
// first across and then down: a round Gabor filter is separable.
func gaborProducts(img *Image, frequency, angle float64) (cc, cs, sc, ss []float32) {
	sigma := 3 * math.Sqrt(math.Ln2/2) / math.Pi / frequency
	sine, cosine := math.Sincos(angle)
	radius := int(math.Ceil(3 * sigma * max(math.Abs(sine), math.Abs(cosine))))
	wave := func(cycles float64) (even, odd []float32) {
		even, odd = make([]float32, 2*radius+1), make([]float32, 2*radius+1)
		for i := range radius + 1 {
			x := float64(i)
			envelope := math.Exp(-x*x/(2*sigma*sigma)) / (sigma * math.Sqrt(2*math.Pi))
			s, c := math.Sincos(2 * math.Pi * cycles * x)
			even[radius-i], even[radius+i] = float32(envelope*c), float32(envelope*c)
			odd[radius-i], odd[radius+i] = float32(-envelope*s), float32(envelope*s)
		}
		return even, odd
	}
	even, odd := wave(frequency * cosine)
	c, s := plane.Across(img.Planes[0], img.Width, even), plane.Across(img.Planes[0], img.Width, odd)
	even, odd = wave(frequency * sine)
	return plane.Down(c, img.Width, even), plane.Down(c, img.Width, odd),
		plane.Down(s, img.Width, even), plane.Down(s, img.Width, odd)
}
