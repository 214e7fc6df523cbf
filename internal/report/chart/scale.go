package chart

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// Axis describes one direction of a plot.
type Axis struct {
	Label string
	Log   bool
	// Min and Max fix the range; nil follows the data.
	Min, Max *float64
	// Names, if any, label the positions 1, 2, 3 and so on.
	Names []string
}

// scale maps the values along an axis to positions from 0 to 1.
type scale struct {
	Axis
	low, high float64 // in the units of transform
	whole     bool    // every value is a whole number
}

// huge bounds the values drawn, so that no range overflows.
const huge = 1e300

func newScale(axis Axis, columns ...[]float64) scale {
	s := scale{Axis: axis, low: math.Inf(1), high: math.Inf(-1), whole: true}
	for _, values := range columns {
		for _, v := range values {
			if t := s.transform(v); !math.IsNaN(t) {
				s.low, s.high, s.whole = min(s.low, t), max(s.high, t), s.whole && v == math.Trunc(v)
			}
		}
	}
	if s.low > s.high {
		s.low, s.high = 0, 1
	}
	return s
}

// transform returns NaN for a value that the axis cannot show.
func (s scale) transform(v float64) float64 {
	if s.Log {
		v = math.Log10(v)
	}
	if math.IsInf(v, 0) {
		return math.NaN()
	}
	return max(-huge, min(huge, v))
}

// padded leaves room around the data, and applies the axis's own limits.
func (s scale) padded(below, above float64) scale {
	span := s.high - s.low
	s.low, s.high = s.low-below*span, s.high+above*span
	if s.Min != nil && !math.IsNaN(s.transform(*s.Min)) {
		s.low = s.transform(*s.Min)
	}
	if s.Max != nil && !math.IsNaN(s.transform(*s.Max)) {
		s.high = s.transform(*s.Max)
	}
	if size := max(math.Abs(s.low), math.Abs(s.high)); s.high-s.low <= max(1e-12*size, 1/huge) {
		room := size / 2
		if size < 1/huge || s.Log {
			room = 1
		}
		switch {
		case s.Min != nil:
			s.high = s.low + room
		case s.Max != nil:
			s.low = s.high - room
		default:
			s.low, s.high = s.low-room, s.low+room
		}
	}
	return s
}

func (s scale) position(v float64) float64 {
	// Positions far outside are limited, so that clipping is safe.
	return max(-1e6, min(1e6, (s.transform(v)-s.low)/(s.high-s.low)))
}

// ticks returns at most about count round values, at their positions.
func (s scale) ticks(count int) []plot.Tick {
	var ticks []plot.Tick
	add := func(v float64, text string) {
		if at := s.position(v); at > -1e-9 && at < 1+1e-9 {
			ticks = append(ticks, plot.Tick{Value: max(0, min(1, at)), Label: text})
		}
	}
	switch {
	case len(s.Names) > 0:
		for i := 0; i < len(s.Names); i += 1 + (len(s.Names)-1)/(2*count) {
			add(float64(i+1), label(s.Names[i], 16))
		}
	case s.Log && s.high-s.low > 2.5:
		for _, power := range roundValues(max(s.low, -308), min(s.high, 308), count, true) {
			add(math.Pow10(int(power)), number(math.Pow10(int(power))))
		}
	case s.Log && s.high-s.low > 0.8:
		for power := math.Floor(s.low); power <= s.high; power++ {
			for _, digit := range []float64{1, 2, 5} {
				v := digit * math.Pow10(int(power))
				add(v, number(v))
			}
		}
	default:
		low, high := s.low, s.high
		if s.Log {
			low, high = math.Pow(10, low), math.Pow(10, high)
		}
		for _, v := range roundValues(low, high, count, s.whole) {
			add(v, number(v))
		}
	}
	return ticks
}

// roundValues returns the multiples of 1, 2 or 5 times a power of ten that lie
// from low to high, with the smallest step that takes at most count steps.
func roundValues(low, high float64, count int, whole bool) []float64 {
	least := (high - low) / float64(count)
	unit := math.Pow(10, math.Floor(math.Log10(least)))
	step := 10 * unit
	for _, digit := range []float64{5, 2, 1} {
		if digit*unit >= least {
			step = digit * unit
		}
	}
	if whole {
		step = max(step, 1)
	}
	var values []float64
	for i := range count + 1 {
		if v := (math.Ceil(low/step-1e-9) + float64(i)) * step; v <= high+1e-9*step {
			values = append(values, v)
		}
	}
	return values
}

// number formats a round value without its rounding error.
func number(v float64) string {
	if v == 0 {
		return "0"
	}
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', 13, 64), 64)
	return strconv.FormatFloat(v, 'g', -1, 64)
}
