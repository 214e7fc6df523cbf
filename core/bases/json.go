package bases

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

type storedBasis struct {
	Ridge     float64   `json:"ridge"`
	Discount  float64   `json:"discount,omitempty"`
	Variances []float64 `json:"variances"`
	// Vectors are little-endian float64, row by row, and base64 in JSON.
	Vectors []byte `json:"vectors"`
}

// MarshalJSON keeps every bit of the basis.
func (b Basis) MarshalJSON() ([]byte, error) {
	stored := storedBasis{Ridge: b.Ridge, Discount: b.Discount, Variances: b.Variances}
	if len(b.Variances) > 0 {
		// Append fails only on a type without a fixed size.
		stored.Vectors, _ = binary.Append(nil, binary.LittleEndian, mat.DenseCopyOf(b.Vectors).RawMatrix().Data)
	}
	return json.Marshal(stored)
}

var errBasis = errors.New("the parts of a basis do not fit together")

// UnmarshalJSON refuses a basis that could not be used.
func (b *Basis) UnmarshalJSON(text []byte) error {
	var stored storedBasis
	if err := json.Unmarshal(text, &stored); err != nil {
		return err
	}
	*b = Basis{Ridge: stored.Ridge, Discount: stored.Discount, Variances: stored.Variances}
	rank, values := len(b.Variances), make([]float64, len(stored.Vectors)/8)
	if rank == 0 && len(values) == 0 {
		return nil
	}
	if rank == 0 || len(values) == 0 || len(values)%rank != 0 || b.Ridge <= 0 || slices.Min(b.Variances) < 0 {
		return errBasis
	}
	b.Vectors = mat.NewDense(len(values)/rank, rank, values)
	if _, err := binary.Decode(stored.Vectors, binary.LittleEndian, values); err != nil || !linalg.IsFinite(b.Vectors) {
		return errBasis
	}
	return nil
}

// Fits tells whether the basis is for samples of that length.
func (b Basis) Fits(features int) bool {
	return b.Vectors == nil || b.Vectors.RawMatrix().Rows == features
}
