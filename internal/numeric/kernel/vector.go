package kernel

// Each routine runs in assembly on as many whole SIMD vectors as fit, and in Go
// on the remaining entries: on all of them, where there is no assembly.

// vectorised returns how many of n entries the assembly takes.
func vectorised[F Float](n int) int {
	if !vectorSIMD {
		return 0
	}
	return n &^ (32/SizeOf[F]() - 1)
}

// Dot returns Σ x·y.
func Dot[F Float](x, y []F) (sum float64) {
	y = y[:len(x)]
	i := vectorised[F](len(x))
	if i > 0 {
		sum = dot(SizeOf[F](), i, address(x), address(y))
	}
	for ; i < len(x); i++ {
		sum += float64(x[i] * y[i])
	}
	return sum
}

// Scale sets dst to alpha·x.
func Scale[F Float](dst []F, alpha F, x []F) {
	x = x[:len(dst)]
	i := vectorised[F](len(dst))
	if i > 0 {
		scaleTo(SizeOf[F](), i, address(dst), address(x), float64(alpha))
	}
	for ; i < len(dst); i++ {
		dst[i] = alpha * x[i]
	}
}

// AddScaled sets dst to y + alpha·x.
func AddScaled[F Float](dst, y []F, alpha F, x []F) {
	x, y = x[:len(dst)], y[:len(dst)]
	i := vectorised[F](len(dst))
	if i > 0 {
		addScaled(SizeOf[F](), i, address(dst), address(y), address(x), float64(alpha))
	}
	for ; i < len(dst); i++ {
		dst[i] = y[i] + alpha*x[i]
	}
}

// Multiply sets dst to x·y, entry by entry.
func Multiply[F Float](dst, x, y []F) {
	x, y = x[:len(dst)], y[:len(dst)]
	i := vectorised[F](len(dst))
	if i > 0 {
		multiply(SizeOf[F](), i, address(dst), address(x), address(y))
	}
	for ; i < len(dst); i++ {
		dst[i] = x[i] * y[i]
	}
}

// Rotate sets x to cos·x + sin·y, and y to cos·y − sin·x.
func Rotate[F Float](x, y []F, cos, sin F) {
	y = y[:len(x)]
	i := vectorised[F](len(x))
	if i > 0 {
		rotate(SizeOf[F](), i, address(x), address(y), float64(cos), float64(sin))
	}
	for ; i < len(x); i++ {
		x[i], y[i] = cos*x[i]+sin*y[i], cos*y[i]-sin*x[i]
	}
}

// DivideShifted sets dst to x / ((poles − origin) + shift). Taking the origin
// off first keeps a small distance from one pole exact.
func DivideShifted[F Float](dst, x, poles []F, origin, shift F) {
	x, poles = x[:len(dst)], poles[:len(dst)]
	i := vectorised[F](len(dst))
	if i > 0 {
		divideShifted(SizeOf[F](), i, address(dst), address(x), address(poles), float64(origin), float64(shift))
	}
	for ; i < len(dst); i++ {
		dst[i] = x[i] / (poles[i] - origin + shift)
	}
}

// PoleSums returns Σ x²/δ, Σ x²/δ² and Σ x²/δ³, with δ = (poles − origin) + shift:
// the value and slopes of a secular equation.
func PoleSums[F Float](x, poles []F, origin, shift F) (first, second, third float64) {
	poles = poles[:len(x)]
	i := vectorised[F](len(x))
	if i > 0 {
		first, second, third = poleSums(SizeOf[F](), i, address(x), address(poles), float64(origin), float64(shift))
	}
	for ; i < len(x); i++ {
		inverse := 1 / float64(poles[i]-origin+shift)
		q := float64(x[i]) * inverse
		first, second, third = first+q*float64(x[i]), second+q*q, third+q*q*inverse
	}
	return first, second, third
}

// SymmetricBlock is the side of the diagonal blocks that UpdateAndMultiply
// keeps whole.
const SymmetricBlock = 8

// UpdateAndMultiply subtracts vwᵀ + wvᵀ from the symmetric matrix a and adds a·u
// to y, in one pass over rows [from, to) of a's lower triangle and diagonal
// blocks. Both bounds are multiples of SymmetricBlock.
func UpdateAndMultiply[F Float](a Matrix[F], from, to int, v, w, u, y []F) {
	v, w, u, y = v[:to], w[:to], u[:to], y[:to]
	if vectorSIMD && from < to {
		a.Slice(0, to, 0, to).mustFit()
		updateAndMultiply(SizeOf[F](), from, to, address(a.Data), a.Stride*SizeOf[F](), address(v), address(w), address(u), address(y))
		return
	}
	for i := from; i < to; i++ {
		corner := i - i%SymmetricBlock
		row, vi, wi, ui := a.Row(i)[:corner+SymmetricBlock], v[i], w[i], u[i]
		var sum F
		for j, entry := range row {
			entry -= vi*w[j] + wi*v[j]
			row[j] = entry
			sum += entry * u[j]
			if j < corner {
				y[j] += entry * ui
			}
		}
		y[i] += sum
	}
}
