package linalg

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
)

// UseKernelInGonum makes gonum's own products and factorisations run on the
// kernel. The choice of BLAS is process-wide, so only a main function calls it.
func UseKernelInGonum() { blas64.Use(tunedBLAS{}) }

// tunedBLAS is gonum's BLAS with the kernel's matrix products.
type tunedBLAS struct{ gonum.Implementation }

func (tunedBLAS) Dgemm(tA, tB blas.Transpose, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	kernel.Gemm(operand(blas.NoTrans, m, n, c, ldc), alpha, operand(tA, m, k, a, lda), operand(tB, k, n, b, ldb), beta)
}

func (tunedBLAS) Dsyrk(triangle blas.Uplo, tA blas.Transpose, n, k int, alpha float64, a []float64, lda int, beta float64, c []float64, ldc int) {
	part, factor := kernel.Lower, operand(tA, n, k, a, lda)
	if triangle == blas.Upper {
		part = kernel.Upper
	}
	kernel.GemmPart(part, operand(blas.NoTrans, n, n, c, ldc), alpha, factor, factor.T(), beta)
}

// operand returns the rows × cols matrix that BLAS arguments describe.
func operand(transpose blas.Transpose, rows, cols int, data []float64, stride int) kernel.Matrix[float64] {
	if transpose != blas.NoTrans {
		return operand(blas.NoTrans, cols, rows, data, stride).T()
	}
	return kernel.Matrix[float64]{Rows: rows, Cols: cols, Stride: stride, Data: data}
}

// View returns a as a kernel.Matrix, without copying a dense matrix or its transpose.
func View(a mat.Matrix) kernel.Matrix[float64] {
	if flipped, ok := a.(mat.Transpose); ok {
		return View(flipped.Matrix).T()
	}
	dense, ok := a.(*mat.Dense)
	if !ok {
		dense = mat.DenseCopyOf(a)
	}
	raw := dense.RawMatrix()
	return operand(blas.NoTrans, raw.Rows, raw.Cols, raw.Data, raw.Stride)
}

// Dense returns m as a mat.Dense, or nil if it is empty. Only a transposed
// view is copied.
func Dense(m kernel.Matrix[float64]) *mat.Dense {
	if m.Rows == 0 || m.Cols == 0 {
		return nil
	}
	if m.IsTransposed() {
		m = kernel.Clone[float64](m)
	}
	var dense mat.Dense
	dense.SetRawMatrix(blas64.General{Rows: m.Rows, Cols: m.Cols, Stride: m.Stride, Data: m.Data[:(m.Rows-1)*m.Stride+m.Cols]})
	return &dense
}
