package linalg

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/segmentio/encoding/json"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
)

// StoredForm is a matrix in JSON, with every bit.
type StoredForm struct {
	Columns int `json:"columns"`
	// Values are little-endian, row by row, and base64 in JSON.
	Values []byte `json:"values"`
}

// Stored is a matrix that JSON holds as a [StoredForm]. Its zero value has no entries.
type Stored[F kernel.Float] struct{ kernel.Matrix[F] }

// Store shares the entries of a matrix.
func Store(a *mat.Dense) Stored[float64] { return Stored[float64]{View(a)} }

// Is tells whether the matrix has that size.
func (s Stored[F]) Is(rows, columns int) bool { return s.Rows == rows && s.Cols == columns }

// MarshalJSON implements [json.Marshaler].
func (s Stored[F]) MarshalJSON() ([]byte, error) {
	values, _ := binary.Append(nil, binary.LittleEndian, kernel.Clone[F](s.Matrix).Data) // Floats always encode.
	return json.Marshal(StoredForm{s.Cols, values})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Stored[F]) UnmarshalJSON(text []byte) error {
	var form StoredForm
	if err := json.Unmarshal(text, &form); err != nil {
		return err
	}
	return s.Decode(form)
}

// Decode refuses what is no matrix of finite numbers.
func (s *Stored[F]) Decode(form StoredForm) error {
	n := len(form.Values) / kernel.SizeOf[F]()
	if n == 0 {
		return nil
	}
	if form.Columns > 0 && n%form.Columns == 0 {
		s.Resize(n/form.Columns, form.Columns)
		if _, err := binary.Decode(form.Values, binary.LittleEndian, s.Data); err == nil && s.MaxAbs() <= math.MaxFloat64 {
			return nil
		}
	}
	return errors.New("a matrix is incomplete, or holds NaN or Inf")
}
