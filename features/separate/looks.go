package separate

import (
	"math"
	"slices"

	"github.com/lrrlab/lrrlab/features/internal/align"
	"github.com/lrrlab/lrrlab/internal/format/picture"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// A new look must divide the misfit of leastMembers pictures by lookGain. At most mostLooks are tried.
const lookGain, leastMembers, mostLooks = 8, 4, 16

// A picture is moved if that helps leastGains of its cells. One whose look explains leastExplained of its contrast is not lost.
const leastGains, leastExplained = 0.02, 0.2

// look is one appearance of a scene, such as that by night: the median of its pictures, in cells.
type look struct {
	cells []float32
	view  align.View
}

// placing tells how a picture lies on a look.
type placing struct {
	look  int
	pose  align.Pose
	moved bool
	// misfit is the median squared difference, and lost tells that it is as large as the picture's own variation.
	misfit float32
	lost   bool
}

func (r *Reduced) view(x []float32) align.View {
	return align.NewView(picture.Plane{Width: r.cells.X, Height: r.cells.Y, Pix: brightness(x, r.area())}, r.visible)
}

// warp moves planes of a size by a matrix, and tells which places come from a visible one.
func warp(values, visible []float32, width int, m [6]float64) (warped, seen []float32) {
	on := func(pix []float32) picture.Plane {
		return picture.Plane{Width: width, Height: len(pix) / width, Pix: pix}
	}
	area := len(visible)
	warped, seen = make([]float32, len(values)), make([]float32, area)
	for c := 0; c < len(values); c += area {
		on(values[c:c+area]).WarpInto(on(warped[c:c+area]), m, seen)
	}
	if slices.Contains(visible, 0) {
		for p, share := range on(visible).Warp(width, area/width, m).Pix {
			if share < 0.99 {
				seen[p] = 0
			}
		}
	}
	return warped, seen
}

// align returns planes of cells or pixels as they lie on the look, and which places they show.
func (p placing) align(values, visible []float32, width int) (aligned, seen []float32) {
	if !p.moved {
		return values, visible
	}
	return warp(values, visible, width, p.pose.Matrix(width, len(visible)/width))
}

// difference returns a picture less a look at the same brightness.
func (r *Reduced) difference(x, seen []float32, l look) []float32 {
	own, other, errors := brightness(x, r.area()), brightness(l.cells, r.area()), make([]float32, len(x))
	least := r.grain * r.grain
	gain := medianOf(seen, func(i int) float32 { return (own[i]*other[i] + least) / (other[i]*other[i] + least) })
	kernel.AddScaled(errors, x, -gain, l.cells)
	return errors
}

// place aligns a picture with a look. The camera has moved only if many more
// cells gain by that than lose, or a lone object would be followed.
func (r *Reduced) place(x []float32, view align.View, l look) placing {
	area, own := r.area(), brightness(x, r.area())
	level := medianOf(r.visible, func(i int) float32 { return own[i] })
	pose, explained := view.Onto(l.view)
	p := placing{pose: pose, moved: true}
	aligned, seen := p.align(x, r.visible, r.cells.X)
	errors, unmoved := r.difference(aligned, seen, l), r.difference(x, r.visible, l)
	// Blurring hides that a warp smooths the noise.
	after, before := plane.Blur(brightness(errors, area), r.cells.X, 1), plane.Blur(brightness(unmoved, area), r.cells.X, 1)
	floor, gains := r.floor(level), float32(0)
	for i, shown := range seen {
		if a, b := after[i]*after[i], before[i]*before[i]; b > 4*a+floor/4 {
			gains += shown
		} else if a > 4*b+floor/4 {
			gains -= 2 * shown
		}
	}
	if p.moved = gains > leastGains*float32(area); !p.moved {
		errors, seen = unmoved, r.visible
	}
	squares := meanSquares(errors, area)
	p.misfit = medianOf(seen, func(i int) float32 { return squares[i] }) + floor/4
	// Noise leaves the product of neighbouring errors at 0.
	lighter := brightness(errors, area)
	shared := medianOf(seen, func(i int) float32 { return lighter[i] * lighter[(i+1)%area] })
	p.lost = explained < leastExplained && shared > floor+medianOf(seen, func(i int) float32 { return (own[i] - level) * (own[i] - level) })/4
	return p
}

// locate places a picture on the look that suits it best.
func (r *Reduced) locate(x []float32) (best placing) {
	view := r.view(x)
	for k, l := range r.looks {
		if p := r.place(x, view, l); k == 0 || p.misfit < best.misfit {
			best, best.look = p, k
		}
	}
	return best
}

// medianLook returns the look of some of the sample's pictures, as they are placed.
func (r *Reduced) medianLook(members []int, placings []placing) look {
	aligned := kernel.NewMatrix[float32](len(members), r.x.Cols)
	work.For(len(members), func(k int) {
		x, _ := placings[members[k]].align(r.x.Row(members[k]), r.visible, r.cells.X)
		copy(aligned.Row(k), x)
	})
	cells := quantiles(aligned, 0.5)
	return look{cells, r.view(cells)}
}

// findLooks starts from one look for the whole sample. Then the picture that is
// explained worst starts another, which stays if it explains several far better.
func (r *Reduced) findLooks() {
	n := r.x.Rows
	views, tried := make([]align.View, n), make([]bool, n)
	work.For(n, func(t int) { views[t] = r.view(r.x.Row(t)) })
	r.placings = slices.Repeat([]placing{{misfit: math.MaxFloat32}}, n)
	for members, tries := linalg.Span(0, n), 0; members != nil && tries < mostLooks; tries++ {
		var l look
		placings := make([]placing, n)
		for round := 0; round < 2 && members != nil; round++ {
			l, members = r.medianLook(members, placings), nil
			work.For(n, func(t int) { placings[t] = r.place(r.x.Row(t), views[t], l) })
			for t, p := range placings {
				if lookGain*p.misfit < r.placings[t].misfit {
					members, tried[t] = append(members, t), tries > 0
				}
			}
		}
		if tries == 0 || len(members) >= leastMembers {
			for t, p := range placings {
				if p.look = len(r.looks); p.misfit < r.placings[t].misfit {
					r.placings[t] = p
				}
			}
			r.looks = append(r.looks, l)
		}
		members = nil
		for t, p := range r.placings {
			if !tried[t] && p.misfit > lookGain*r.floor(median(r.x.Row(t)))/4 && (members == nil || p.misfit > r.placings[members[0]].misfit) {
				members = []int{t}
			}
		}
		if members != nil {
			tried[members[0]] = true
		}
	}
	// Later looks may have taken the pictures of an earlier one.
	for k := 0; k < len(r.looks); k++ {
		if len(r.members(k)) < leastPictures {
			r.looks = slices.Delete(r.looks, k, k+1)
			work.For(n, func(t int) { r.placings[t] = r.locate(r.x.Row(t)) })
			k--
		}
	}
}

func (r *Reduced) members(look int) []int {
	return slices.DeleteFunc(linalg.Span(0, len(r.placings)), func(t int) bool { return r.placings[t].look != look })
}

// only returns the part of the sample that has one look.
func (r *Reduced) only(look int) *Reduced {
	part, members := *r, r.members(look)
	part.sample, part.whole, part.placings = r.sample.Subset(members), linalg.Pick(r.whole, members), linalg.Pick(r.placings, members)
	part.x, part.seen = kernel.NewMatrix[float32](len(members), r.x.Cols), linalg.Pick(r.seen, members)
	for k, t := range members {
		copy(part.x.Row(k), r.x.Row(t))
	}
	return &part
}
