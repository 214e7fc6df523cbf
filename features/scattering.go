package features

import (
	"context"
	"math"
	"sync"

	"github.com/lrrlab/lrrlab/internal/numeric/plane"
	"github.com/lrrlab/lrrlab/internal/numeric/wavelet"
	"github.com/lrrlab/lrrlab/param"
)

// banks maps wavelet.Settings to a function that builds their filters once.
var banks sync.Map

func scattering() Extractor {
	return Extractor{
		Name:    "scattering",
		Summary: "wavelet scattering coefficients: shape and texture, stable to small shifts and warps",
		Params: framing("32",
			count("scales", "3", 1, 8, "octaves; a coefficient is a mean over 2^scales pixels a side"),
			count("orientations", "8", 1, 16, "directions between 0° and 180°"),
			param.Spec{Name: "root", Type: param.Boolean, Default: "true", Help: "take square roots, so that weak channels count too"},
		),
		Need: frameNeed,
		Extract: func(_ context.Context, img *Image, p param.Values) ([]float64, error) {
			const longest = 512
			if width, height := frameSize(p); max(width, height) > longest {
				return nil, param.Usagef("%d × %d pixels are too many: set size to at most %d", width, height, longest)
			}
			img = frame(img, p)
			s := wavelet.Settings{Width: img.Width, Height: img.Height, Scales: p.Int("scales"), Orientations: p.Int("orientations")}
			if err := holds(img, 1<<s.Scales, "number of scales"); err != nil {
				return nil, err
			}
			bank, _ := banks.LoadOrStore(s, sync.OnceValue(func() *wavelet.Bank { return wavelet.NewBank(s) }))
			column := bank.(func() *wavelet.Bank)().Scatter(img.Planes[0])
			if p.Bool("root") {
				// The root would magnify rounding errors.
				floor := plane.Rounding * plane.Peak(img.Planes[0])
				for i, v := range column {
					if column[i] = 0; math.Abs(v) > floor {
						column[i] = math.Copysign(math.Sqrt(math.Abs(v)), v)
					}
				}
			}
			return column, nil
		},
	}
}
