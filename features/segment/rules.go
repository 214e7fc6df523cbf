package segment

// rules holds the method's constants. Those of the graph and the cut were chosen
// on every second of 40 pictures of BSDS500.
var rules = struct {
	// A picture is reduced to this many pixels, and cut into about this many superpixels.
	pixels, superpixels int
	// Values are stretched as if their range were at least this share of their peak.
	leastRange float64
	// clipped is the share of the values at each end that the range leaves out.
	clipped float64
	// chroma weighs CIELAB's a and b against lightness.
	chroma float64
	// compactness is the difference in colour that counts as much as a superpixel's width.
	compactness float64
	// A histogram has this many bins. Pixels closer than a blur fall in the same ones.
	words                  int
	colorBlur, textureBlur float64
	// contourWidth is the reach of the histograms on each side of a border, as a share of the picture's side.
	contourWidth float64
	// The logarithm of a border's weight is open, less these multiples of how the
	// superpixels' coefficients differ, and of the roots of its contour and its step.
	open, difference, contour, step float64
	// far is the weight of two like superpixels anywhere, for each unit of the product of their areas.
	far float64
	// overlap is the least cosine of their colours. Without it, a description in
	// which all flat parts are alike joins objects to their ground.
	overlap float64
	// Heat diffuses for this time, and regions merge up to this cost.
	time, cost float64
}{
	pixels: 40_000, superpixels: 250, leastRange: 0.25, clipped: 0.001, chroma: 2.5, compactness: 35,
	words: 32, colorBlur: 2.5, textureBlur: 0.15, contourWidth: 0.02,
	open: 13.6, difference: 4.3, contour: 2.6, step: 0.6, far: 600, overlap: 0.01, time: 0.03, cost: 0.012,
}
