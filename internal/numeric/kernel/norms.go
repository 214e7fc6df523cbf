package kernel

import "math"

// Clamp sets dst to x, with each entry limited to [−limit, limit].
func Clamp[F Float](dst, x []F, limit F) {
	x = x[:len(dst)]
	i := vectorised[F](len(dst))
	if i > 0 {
		clamp(SizeOf[F](), i, address(dst), address(x), float64(limit))
	}
	for ; i < len(dst); i++ {
		dst[i] = max(-limit, min(limit, x[i]))
	}
}

// SumAbs returns Σ|x|.
func SumAbs[F Float](x []F) (sum float64) {
	i := vectorised[F](len(x))
	if i > 0 {
		sum = sumAbs(SizeOf[F](), i, address(x))
	}
	for ; i < len(x); i++ {
		sum += math.Abs(float64(x[i]))
	}
	return sum
}

// Sqrt replaces each entry of x by its square root.
func Sqrt[F Float](x []F) {
	i := vectorised[F](len(x))
	if i > 0 {
		squareRoots(SizeOf[F](), i, address(x))
	}
	for ; i < len(x); i++ {
		x[i] = F(math.Sqrt(float64(x[i])))
	}
}
