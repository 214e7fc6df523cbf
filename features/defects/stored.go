package defects

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"slices"
)

// array is a matrix without gaps between its rows, that JSON can hold.
type array struct{ matrix }

type storedArray struct {
	Columns int `json:"columns"`
	// Values are little-endian float32, row by row, and base64 in JSON.
	Values []byte `json:"values"`
}

// MarshalJSON keeps every bit.
func (a array) MarshalJSON() ([]byte, error) {
	values, _ := binary.Append(nil, binary.LittleEndian, a.Data) // Floats always encode.
	return json.Marshal(storedArray{a.Cols, values})
}

// UnmarshalJSON refuses what is no matrix of finite numbers.
func (a *array) UnmarshalJSON(text []byte) error {
	var stored storedArray
	if err := json.Unmarshal(text, &stored); err != nil {
		return err
	}
	n := len(stored.Values) / 4
	if stored.Columns > 0 && n > 0 && n%stored.Columns == 0 {
		a.Resize(n/stored.Columns, stored.Columns)
		if _, err := binary.Decode(stored.Values, binary.LittleEndian, a.Data); err == nil && a.MaxAbs() <= math.MaxFloat32 {
			return nil
		}
	}
	return errors.New("an array is no matrix of finite numbers")
}

func (a array) is(rows, columns int) bool { return a.Rows == rows && a.Cols == columns }

// Fits tells whether a detector that was read from a file is whole, and for patches of that length.
func (d *Detector) Fits(length int) bool {
	m, dimensions := d.Mixture, d.Components.dimensions()
	return d.Across > 0 && d.Down > 0 && d.Unit > 0 && d.Components.Mean.is(1, length) && d.Components.Axes.is(length, length) &&
		m != nil && m.Centres.is(len(m.Subspaces), min(dimensions, settings.keyDimensions)+2) &&
		!slices.ContainsFunc(m.Subspaces, func(s subspace) bool { return !s.Mean.is(1, dimensions) || !s.Whitener.is(dimensions, dimensions) })
}

// Length returns the number of a patch's features.
func (d *Detector) Length() int { return d.Components.Axes.Rows }
