package kernel

import "math"

// Minimax polynomials, highest power first.
var (
	// exp2Terms give 2^x on [−½, ½], with a relative error below 8e-8.
	exp2Terms = [...]float32{0.00132764817, 0.00967554633, 0.0555071329, 0.240221196, 0.693146967, 1.00000007}
	// tailTerms give log₂ Φ(−x) on [0, tailEnd], where Φ is the normal
	// distribution function. The error in x·Φ(−x) is below 2e-7.
	tailTerms = [...]float32{2.76638713e-05, -0.000720493125, 0.00791633136, -0.0531510893, -0.458969844, -1.1511367, -0.999999352}
)

const (
	tailEnd = 6
	// leastExponent keeps powers of two, and their products, clear of the
	// subnormal numbers, which are slow.
	leastExponent = -60
	// Adding rounder to a small number leaves its nearest integer in the low bits.
	rounder = 3 << 22
)

// vectorConstants holds each constant as a vector, in the order that
// generate/activation.go names them.
var vectorConstants = func() (vectors [][8]float32) {
	negativeZero := math.Float32frombits(1 << 31)
	for _, v := range append(append([]float32{rounder, leastExponent, tailEnd, negativeZero}, exp2Terms[:]...), tailTerms[:]...) {
		vectors = append(vectors, [8]float32{v, v, v, v, v, v, v, v})
	}
	return vectors
}()

// exp2 returns 2^x for x from leastExponent to 0.
func exp2(x float32) float32 {
	rounded, c := x+rounder, &exp2Terms
	x -= rounded - rounder
	power := ((((c[0]*x+c[1])*x+c[2])*x+c[3])*x+c[4])*x + c[5]
	return math.Float32frombits(math.Float32bits(power) + math.Float32bits(rounded)<<23)
}

// SoftmaxTerms replaces each entry by 2^(entry − largest entry), and returns
// their sum. Dividing by it gives the softmax of x·ln 2.
func SoftmaxTerms(x []float32) (sum float64) {
	top, whole := x[0], vectorised[float32](len(x))
	if whole > 0 {
		top = maximum(whole, &x[0])
	}
	for _, v := range x[whole:] {
		top = max(top, v)
	}
	if whole > 0 {
		sum = exp2Shifted(whole, &x[0], top, &vectorConstants[0])
	}
	for i := whole; i < len(x); i++ {
		x[i] = exp2(max(x[i]-top, leastExponent))
		sum += float64(x[i])
	}
	return sum
}

// GELU replaces each entry x by x·Φ(x), computed as max(x, 0) − |x|·Φ(−|x|).
func GELU(x []float32) {
	i, c := vectorised[float32](len(x)), &tailTerms
	if i > 0 {
		gelu(i, &x[0], &vectorConstants[0])
	}
	for ; i < len(x); i++ {
		a := min(max(x[i], -x[i]), tailEnd)
		x[i] = max(x[i], 0) - a*exp2((((((c[0]*a+c[1])*a+c[2])*a+c[3])*a+c[4])*a+c[5])*a+c[6])
	}
}
