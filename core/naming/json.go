package naming

import (
	"encoding/json"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/disk"
)

// Names are stored in JSON with the bytes that are not UTF-8 escaped.
type Names []string

// MarshalJSON implements [json.Marshaler].
func (n Names) MarshalJSON() ([]byte, error) {
	escaped := make([]string, len(n))
	for i, name := range n {
		escaped[i] = disk.Escape(name)
	}
	return json.Marshal(escaped)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (n *Names) UnmarshalJSON(text []byte) error {
	err := json.Unmarshal(text, (*[]string)(n))
	for i, name := range *n {
		(*n)[i] = disk.Unescape(name)
	}
	return err
}

// Matrix is stored in JSON with every bit, as gonum's binary form in base64.
type Matrix struct{ *mat.Dense }

// MarshalJSON implements [json.Marshaler].
func (m Matrix) MarshalJSON() ([]byte, error) {
	data, err := m.MarshalBinary()
	if err != nil {
		return nil, err
	}
	return json.Marshal(data)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (m *Matrix) UnmarshalJSON(text []byte) error {
	var data []byte
	if err := json.Unmarshal(text, &data); err != nil {
		return err
	}
	m.Dense = new(mat.Dense)
	return m.UnmarshalBinary(data)
}

func (m Matrix) is(rows, cols int) bool {
	return m.Dense != nil && m.RawMatrix().Rows == rows && m.RawMatrix().Cols == cols && linalg.IsFinite(m.Dense)
}

// Fits tells whether the classifier is whole, and for samples of that length.
func (c *Classifier) Fits(features int) bool {
	n, k := len(c.NameOf), len(c.Names)
	return n > 0 && slices.Min(c.NameOf) >= 0 && slices.Max(c.NameOf) < k && c.Gamma > 0 && c.Spread > 0 &&
		len(c.Mean) == features && c.Known.is(n, features) && c.Weights.is(n, k)
}
