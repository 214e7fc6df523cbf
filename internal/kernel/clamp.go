package kernel

import "math"

// Clamp sets dst to x, with each entry limited to [−limit, limit].
func Clamp[F Float](dst, x []F, limit F) {
	for i, v := range x[:len(dst)] {
		dst[i] = max(-limit, min(limit, v))
	}
}

// SumAbs returns Σ|x|.
func SumAbs[F Float](x []F) (sum float64) {
	for _, v := range x {
		sum += math.Abs(float64(v))
	}
	return sum
}
