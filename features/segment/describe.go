package segment

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/nearest"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
)

// Colors describes each superpixel by a histogram of the picture's main colours.
// As in Textures, a column holds the roots of a histogram's shares, and
// so has unit length.
func (s *Superpixels) Colors() *mat.Dense { return s.histograms(s.palette) }

// Textures describes each superpixel by a histogram of textons (Malik et al.
// 2001), from the strength of the gradient in four directions at two scales.
func (s *Superpixels) Textures() *mat.Dense {
	var strengths [][]float32
	for _, sigma := range []float64{0.5, 1.25} {
		dx, dy := s.gradient(plane.Blur(s.lab[0], s.width, sigma))
		for direction := range 4 {
			sin, cos := math.Sincos(float64(direction) * math.Pi / 4)
			strength := make([]float32, len(dx))
			for i := range strength {
				strength[i] = float32(sigma * math.Abs(cos*float64(dx[i])+sin*float64(dy[i])))
			}
			strength = plane.Blur(strength, s.width, 1.5)
			kernel.Sqrt(strength)
			strengths = append(strengths, strength)
		}
	}
	return s.histograms(words(strengths, rules.textureBlur))
}

func (s *Superpixels) gradient(pix []float32) (dx, dy []float32) {
	slope := []float32{-0.5, 0, 0.5}
	return plane.Across(pix, s.width, slope), plane.Down(pix, s.width, slope)
}

func (s *Superpixels) histograms(shares [][]float32) *mat.Dense {
	x := mat.NewDense(len(shares), s.Len(), nil)
	linalg.EachRow(x, func(word int, row []float64) {
		for i, share := range shares[word] {
			row[s.owner[i]] += float64(share)
		}
		kernel.Sqrt(row)
	})
	return unit(x)
}

// Pool describes each superpixel by the mean of the patches that it covers, at
// unit length. The grid has a column for each patch, in reading order.
func (s *Superpixels) Pool(grid *mat.Dense, across int) (*mat.Dense, error) {
	_, patches := grid.Dims()
	if across < 1 || patches%across != 0 {
		return nil, fmt.Errorf("%d patches do not make rows of %d", patches, across)
	}
	covered := mat.NewDense(patches, s.Len(), nil)
	for i, k := range s.owner {
		x, y := (2*(i%s.width)+1)*across/(2*s.width), (2*(i/s.width)+1)*(patches/across)/(2*s.height)
		covered.RawRowView(y*across + x)[k]++
	}
	return unit(linalg.Product(grid, covered)), nil
}

// unit scales the columns that are not zero to unit length.
func unit(x *mat.Dense) *mat.Dense {
	factors := linalg.ColumnNorms(x)
	for i, length := range factors {
		if length > 0 {
			factors[i] = 1 / length
		}
	}
	return linalg.ScaledColumns(x, factors)
}

// words finds typical pixels by k-means, and returns a plane for each: its share
// of every pixel. Shares fall with distance as a Gaussian of deviation blur, so
// pixels that differ by less than that are alike.
func words(planes [][]float32, blur float64) [][]float32 {
	const rounds, sampled = 6, 3000
	count, pixels := rules.words, len(planes[0])
	// Steps of the golden ratio spread any number of samples over the picture.
	sample := kernel.NewMatrix[float32](sampled, len(planes))
	for k := range sampled {
		_, place := math.Modf(float64(k) * math.Phi)
		for c, pix := range planes {
			sample.Row(k)[c] = pix[int(place*float64(pixels))]
		}
	}
	centres := kernel.Clone[float32](sample.Top(count))
	_, _, _ = nearest.KMeans{Points: sample}.Refine(context.Background(), centres, rounds) // Only cancelling makes it fail.
	// The logarithm of a share is linear in the pixel, up to a term that all words have.
	shares, gain := make([][]float32, count), math.Log2E/(blur*blur)
	for k := range shares {
		centre := centres.Row(k)
		shares[k] = slices.Repeat([]float32{float32(-gain * kernel.Dot(centre, centre) / 2)}, pixels)
		for c, pix := range planes {
			kernel.AddScaled(shares[k], shares[k], float32(gain)*centre[c], pix)
		}
	}
	terms := make([]float32, count)
	for i := range pixels {
		for k := range terms {
			terms[k] = shares[k][i]
		}
		scale := float32(1 / kernel.SoftmaxTerms(terms))
		for k, term := range terms {
			// Smaller shares would become subnormal numbers, which are slow.
			shares[k][i] = max(scale*term, 1e-12)
		}
	}
	return shares
}
