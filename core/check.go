package core

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"
)

// InvalidError reports a setting or argument that is out of range, as opposed to
// a computation that failed.
type InvalidError string

func (e InvalidError) Error() string { return string(e) }

// Invalidf formats an InvalidError.
func Invalidf(format string, args ...any) error { return InvalidError(fmt.Sprintf(format, args...)) }

// CheckData refuses a matrix that no method can fit: one with fewer than two
// samples, with NaN or Inf, or with nothing but zeros.
func CheckData(x *mat.Dense) error {
	if x == nil || x.IsEmpty() {
		return errors.New("the data matrix is empty: give at least 2 samples")
	}
	features, samples := x.Dims()
	if samples < 2 {
		return errors.New("there is only 1 sample: samples are explained by one another, so give at least 2")
	}
	allZero := true
	for i := range features {
		for j, v := range x.RawRowView(i) {
			if math.IsNaN(v) || math.IsInf(v, 0) {
				return fmt.Errorf("feature %d of sample %d is %v: fill in or remove it", i+1, j+1, v)
			}
			allZero = allZero && v == 0
		}
	}
	if allZero {
		return errors.New("every value of every sample is zero: check the input and its features")
	}
	return nil
}
