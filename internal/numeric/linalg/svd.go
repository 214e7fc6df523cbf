package linalg

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
)

// Factors is a thin singular value decomposition, Left · diag(Values) · Rightᵀ,
// with positive, descending Values. At rank 0 all three are nil.
type Factors struct {
	Left, Right *mat.Dense
	Values      []float64
}

// Truncated returns a view of the leading rank factors, or of all if fewer.
func (f Factors) Truncated(rank int) Factors {
	switch {
	case rank <= 0:
		return Factors{}
	case rank >= len(f.Values):
		return f
	}
	return Factors{FirstColumns(f.Left, rank), FirstColumns(f.Right, rank), f.Values[:rank]}
}

// SVD returns the thin SVD of x at its numerical rank, which counts the
// singular values above s₁·max(rows, cols)·ε.
func SVD(x mat.Matrix) (Factors, error) { return PartialSVD(x, SVDSettings{}) }

// SVDAbove returns the factors of x whose singular values exceed floor.
func SVDAbove(x mat.Matrix, floor float64) (Factors, error) {
	return PartialSVD(x, SVDSettings{Floor: floor})
}

// SVDSettings limit the work of [PartialSVD], to save time.
type SVDSettings struct {
	// Rank, unless 0, is the most factors to return.
	Rank int
	// Floor is the value that a returned singular value must exceed.
	Floor float64
	// Skew bounds how far the vectors may be from orthonormal: 2e-12 by default.
	Skew float64
	// OptionalLeft lets a tall x's Left be nil, if x·Right gives it accurately.
	OptionalLeft bool
}

// PartialSVD returns the leading factors of SVD(x).
//
// They come from the eigenpairs of xxᵀ, at the speed of matrix products. That
// squares the condition number, so one round accepts only the values near the
// largest. What lies along the other eigenvectors goes to the next round, to be
// resolved at its own scale.
func PartialSVD(x mat.Matrix, settings SVDSettings) (Factors, error) {
	a := View(x)
	tall := a.Rows > a.Cols
	if tall {
		a = a.T()
	}
	a, unit, err := inSafeRange(a)
	if err != nil {
		return Factors{}, err
	}
	rounds := svdRounds{rest: a, limit: a.Rows, floor: settings.Floor / unit, spread: Epsilon / max(settings.Skew, 2e-12)}
	rounds.optionalRight = tall && settings.OptionalLeft
	if settings.Rank > 0 {
		rounds.limit = min(a.Rows, settings.Rank)
	}
	for rounds.rest.Rows > 0 {
		if err := rounds.next(); err != nil {
			return Factors{}, err
		}
	}
	rank := len(rounds.values)
	if rank == 0 {
		return Factors{}, nil
	}
	kernel.Scale(rounds.values, unit, rounds.values)
	if math.IsInf(rounds.values[0], 0) {
		return Factors{}, errTooLarge
	}
	short := Dense(rounds.left.Top(rank).T())
	if rounds.right.Rows == 0 {
		return Factors{nil, short, rounds.values}, nil
	}
	long := Dense(rounds.right.Slice(0, a.Cols, 0, rank))
	if tall {
		return Factors{long, short, rounds.values}, nil
	}
	return Factors{short, long, rounds.values}, nil
}

// inSafeRange returns a/unit, whose fourth powers neither overflow nor vanish.
func inSafeRange(a matrix) (scaled matrix, unit float64, err error) {
	largest := a.MaxAbs()
	if !(largest <= math.MaxFloat64) {
		return a, 1, errNotFinite
	}
	if largest > 1e-60 && largest < 1e60 {
		return a, 1, nil
	}
	scaled, unit = kernel.Clone[float64](a), PowerOfTwoNear(largest)
	kernel.Scale(scaled.Data, 1/unit, scaled.Data)
	return scaled, unit, nil
}

// svdRounds holds a wide matrix as leftᵀ·diag(values)·rightᵀ + frameᵀ·rest.
type svdRounds struct {
	values      []float64
	left, right matrix
	frame, rest matrix // before the first round, frame is empty and stands for I
	limit       int
	floor       float64
	spread      float64 // the least ratio of eigenvalues that one round accepts
	work        EigenWork[float64]
	// optionalRight leaves right empty if one round is enough.
	optionalRight bool
}

func (s *svdRounds) next() error {
	done, size, length := len(s.values), s.rest.Rows, s.rest.Cols
	gram := kernel.NewMatrix[float64](size, size)
	kernel.GemmPart(kernel.Lower, gram, 1, s.rest, s.rest.T(), 0)
	accepted, more := 0, false
	squares, vectors, err := Diagonalise(&s.work, gram, func(squares []float64) int {
		if done == 0 {
			s.floor = max(s.floor, math.Sqrt(squares[0])*float64(length)*Epsilon)
		}
		trusted := squares[0] * s.spread
		accepted = min(s.limit-done, CountAbove(squares, max(trusted, s.floor*s.floor)))
		if more = accepted > 0 && done+accepted < s.limit && trusted > s.floor*s.floor; more {
			return size
		}
		return accepted
	})
	if err != nil || accepted == 0 {
		s.rest = matrix{}
		return err
	}
	if s.optionalRight && done == 0 && !more {
		s.left, s.values, s.rest = vectors, squares[:accepted], matrix{}
		kernel.Sqrt(s.values)
		return nil
	}
	s.reserve(done + accepted)

	left := vectors
	if done > 0 {
		left = kernel.Product(vectors, s.frame)
	}
	kernel.Copy(s.left.Slice(done, done+accepted, 0, left.Cols), left.Top(accepted))
	for i, square := range squares[:accepted] {
		value := math.Sqrt(square)
		kernel.Scale(vectors.Row(i), 1/value, vectors.Row(i))
		if done > 0 {
			value = min(value, s.values[done-1]) // in order, despite rounding
		}
		s.values = append(s.values, value)
	}
	kernel.Gemm(s.right.Slice(0, length, done, done+accepted), 1, s.rest.T(), vectors.Top(accepted).T(), 0)
	if !more {
		s.rest = matrix{}
		return nil
	}

	s.frame = kernel.Clone[float64](left.Slice(accepted, size, 0, left.Cols))
	s.rest = kernel.Product(vectors.Slice(accepted, size, 0, size), s.rest)
	// Rounding left a little of the accepted vectors in the rest, which would inflate the rank.
	right := s.right.Slice(0, length, 0, done+accepted)
	kernel.Gemm(s.rest, -1, kernel.Product(s.rest, right), right.T(), 1)
	if Norm(s.rest.Data) <= s.floor {
		s.rest = matrix{}
	}
	return nil
}

// reserve makes room for rank factors.
func (s *svdRounds) reserve(rank int) {
	done := len(s.values)
	left, right := kernel.NewMatrix[float64](rank, done+s.rest.Rows), kernel.NewMatrix[float64](s.rest.Cols, rank)
	if done > 0 {
		kernel.Copy(left.Top(done), s.left)
		kernel.Copy(right.Slice(0, right.Rows, 0, done), s.right)
	}
	s.left, s.right = left, right
}

// SketchedSVD returns the exact SVD of x's projection on nearly its leading rank
// left singular vectors, found by randomised subspace iteration (Halko,
// Martinsson and Tropp 2011). Its time is linear in both sides of x.
func SketchedSVD(x *mat.Dense, settings SVDSettings) (Factors, error) {
	_, cols := x.Dims()
	across := Gaussian(cols, settings.Rank+settings.Rank/8+8, 0)
	for pass := 0; ; pass++ {
		sketch, err := SVD(Product(x, across))
		if err != nil || sketch.Values == nil {
			return Factors{}, err
		}
		across = Product(x.T(), sketch.Left)
		if pass == 2 {
			f, err := PartialSVD(across.T(), settings)
			if f.Values != nil {
				f.Left = Product(sketch.Left, f.Left)
			}
			return f, err
		}
		across.Scale(1/MaxAbs(across), across)
	}
}
