package features

import (
	"context"
	"math"
	"slices"

	"github.com/lrrlab/lrrlab/internal/numeric/plane"
	"github.com/lrrlab/lrrlab/param"
)

// illumination follows Tan and Triggs, "Enhanced Local Texture Feature Sets for
// Face Recognition under Difficult Lighting Conditions" (2010).
func illumination() Filter {
	number := func(name, fallback string, least, most float64, help string) param.Spec {
		return param.Spec{Name: name, Type: param.Number, Default: fallback, Min: &least, Max: &most, Help: help}
	}
	return Filter{
		Name:    "illumination",
		Summary: "remove shading and even out contrast (Tan and Triggs); gives a grey picture",
		Params: param.Specs{
			count("size", "64", 1, longestSide, "longer side that the picture is brought to"),
			number("gamma", "0.2", 0.01, 1, "power that lifts the shadows"),
			number("inner", "1", 0.1, 100, "blur, in pixels, that removes noise"),
			number("outer", "2", 0.1, 100, "blur, in pixels, whose result is shading"),
			number("alpha", "0.1", 0.01, 2, "power of the mean that measures contrast"),
			number("tau", "10", 0.1, 1000, "contrast at which values saturate"),
		},
		Need: frameNeed,
		Apply: func(_ context.Context, img *Image, p param.Values, _ Arrays) (*Image, error) {
			if p.Float("inner") >= p.Float("outer") {
				return nil, param.Usagef("inner must be less than outer, not %s and %s", p["inner"], p["outer"])
			}
			place := centered(img.Width, img.Height, p.Int("size"), p.Int("size"))
			img = img.Gray().Resize(place.Dx(), place.Dy())
			pix := bandPass(img, p.Float("gamma"), p.Float("inner"), p.Float("outer"))
			equalize(pix, p.Float("alpha"), p.Float("tau"))
			return &Image{Width: img.Width, Height: img.Height, Planes: [][]float32{pix}}, nil
		},
	}
}

// bandPass returns the difference of two blurs of the gamma-corrected picture,
// in units of its peak. Black is zero, or the least value if some are negative.
func bandPass(img *Image, gamma, inner, outer float64) []float32 {
	pix := img.Planes[0]
	black := float64(min(0, slices.Min(pix)))
	lifted, span := make([]float32, len(pix)), float64(slices.Max(pix))-black
	if span <= plane.Rounding*plane.Peak(pix) {
		return lifted
	}
	for i, v := range pix {
		lifted[i] = float32(power((float64(v)-black)/span, gamma))
	}
	detail := plane.Blur(lifted, img.Width, inner)
	for i, shading := range plane.Blur(lifted, img.Width, outer) {
		if detail[i] -= shading; math.Abs(float64(detail[i])) < plane.Rounding {
			detail[i] = 0
		}
	}
	return detail
}

// equalize divides by two robust means in turn, squashes what exceeds tau, and
// maps the range from -tau to tau onto 0 to 1.
func equalize(pix []float32, alpha, tau float64) {
	powers := make([]float64, len(pix))
	var first, second float64
	for i, v := range pix {
		powers[i] = power(math.Abs(float64(v)), alpha)
		first += powers[i] / float64(len(pix))
	}
	limit := first * math.Pow(tau, alpha)
	for _, v := range powers {
		second += min(v, limit) / float64(len(pix))
	}
	contrast := max(math.Pow(second, 1/alpha), math.SmallestNonzeroFloat32)
	for i, v := range pix {
		pix[i] = float32(1 / (1 + math.Exp(-2*float64(v)/(contrast*tau))))
	}
}

// power is math.Pow for x ≥ 0 and y > 0, without the cost of its special cases.
func power(x, y float64) float64 { return math.Exp(y * math.Log(x)) }
