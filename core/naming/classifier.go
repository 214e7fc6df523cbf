// Package naming names new samples after labelled ones, and scores how little
// those explain them.
//
// A new sample is written as a ridge combination of the known ones, under a
// Gaussian kernel, and a name's share is the sum of its samples' coefficients.
// That is regularised least-squares classification (Rifkin, Yeo and Poggio 2003),
// which has a closed form for samples that are left out.
package naming

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Classifier holds the known samples and their weights.
type Classifier struct {
	Names Names `json:"names"`
	// NameOf has each known sample's index in Names.
	NameOf []int `json:"name_of"`
	Kernel
	// Known has a row for each sample, less Mean and divided by Spread, which is
	// the root mean square distance between known samples.
	Mean   []float64              `json:"mean"`
	Spread float64                `json:"spread"`
	Known  linalg.Stored[float64] `json:"known"`
	// Weights turn a sample's kernel values into the names' shares.
	Weights linalg.Stored[float64] `json:"weights"`
}

// Kernel is exp(−Gamma·d²), with Gamma·Ridge added to the diagonal of its matrix.
type Kernel struct {
	Gamma float64 `json:"gamma"`
	Ridge float64 `json:"ridge"`
	// Nearest ignores the shares, for features that were trained to be compared by
	// distance. A sample gets the name of the nearest known one, and scores its distance.
	Nearest bool `json:"nearest,omitempty"`
}

// Verdict is what a classifier says of one sample.
type Verdict struct {
	// Name indexes the classifier's Names, and Nearest its nearest known sample of that name.
	Name, Nearest int
	// Confidence runs from 0, where two names have equal shares, to 1.
	Confidence float64
	// Score is high for a stranger, and 0 only for a known sample.
	Score float64
}

// sameBelow is the squared distance under which two samples differ only by rounding.
const sameBelow = 1e-11

// Classify judges each column of x. A known sample gets its own name.
func (c *Classifier) Classify(x *mat.Dense) []Verdict {
	const chunk = 256
	rows := c.scaled(x)
	n, d := rows.Dims()
	verdicts, lengths := make([]Verdict, n), linalg.RowNorms(linalg.Dense(c.Known.Matrix))
	work.Chunks(n, chunk, func(from, to int) {
		part := rows.Slice(from, to, 0, d).(*mat.Dense)
		distances := squaredDistances(linalg.Product(part, linalg.Dense(c.Known.Matrix).T()), linalg.RowNorms(part), lengths)
		shares := linalg.Product(c.values(distances), linalg.Dense(c.Weights.Matrix))
		for i := range to - from {
			verdict, isKnown := c.lookUp(distances.RawRowView(i))
			if !isKnown {
				verdict = c.judge(shares.RawRowView(i), distances.RawRowView(i))
			}
			verdicts[from+i] = verdict
		}
	})
	return verdicts
}

// Errors returns each column of x less the nearest known sample of the name that it gets.
func (c *Classifier) Errors(x *mat.Dense) *mat.Dense {
	rows := c.scaled(x)
	for i, verdict := range c.Classify(x) {
		floats.Sub(rows.RawRowView(i), c.Known.Row(verdict.Nearest))
		floats.Scale(c.Spread, rows.RawRowView(i))
	}
	return linalg.Transposed(rows)
}

// lookUp finds a sample among the known ones, unless it is there under several names.
func (c *Classifier) lookUp(distances []float64) (v Verdict, found bool) {
	for j, distance := range distances {
		if distance < sameBelow {
			if found && c.NameOf[j] != v.Name {
				return v, false
			}
			v, found = Verdict{Name: c.NameOf[j], Nearest: j, Confidence: 1}, true
		}
	}
	return v, found
}

// judge takes a sample's shares, and its squared distances from the known samples.
//
// The score is the distance of the shares from those of a sure name. With few
// names, a stranger too can have such shares, so the score adds the distance
// from the name's nearest sample, divided by half the number of names.
func (c *Classifier) judge(shares, distances []float64) Verdict {
	if c.Nearest {
		return c.nearest(distances)
	}
	v, nearest := Verdict{Name: -1}, math.Inf(1)
	for j, distance := range distances {
		switch name := c.NameOf[j]; {
		case math.IsInf(distance, 1): // left out
		case v.Name < 0, shares[name] > shares[v.Name], name == v.Name && distance < nearest:
			v.Name, v.Nearest, nearest = name, j, distance
		}
	}
	best, second := shares[v.Name], 0.0
	misfit := (1 - best) * (1 - best)
	for name, share := range shares {
		if name != v.Name {
			second, misfit = max(second, share), misfit+share*share
		}
	}
	if best > second {
		v.Confidence = 1 - second/best
	}
	v.Score = math.Sqrt(misfit) + 2*math.Sqrt(nearest)/float64(len(c.Names))
	return v
}

func (c *Classifier) nearest(distances []float64) Verdict {
	// Confidence is 1 if the name lies nearer than any other by this share.
	const sureLead = 0.2
	j, other := floats.MinIdx(distances), math.Inf(1)
	for i, distance := range distances {
		if c.NameOf[i] != c.NameOf[j] {
			other = min(other, distance)
		}
	}
	lead := 1 - math.Sqrt(distances[j]/max(other, sameBelow))
	return Verdict{Name: c.NameOf[j], Nearest: j, Confidence: min(1, lead/sureLead), Score: c.Spread * math.Sqrt(distances[j])}
}

// scaled returns the columns of x as rows, on the scale of the known samples.
func (c *Classifier) scaled(x *mat.Dense) *mat.Dense {
	// Farther values would overflow when they are squared.
	const farthest = 1e100
	rows := linalg.Transposed(x)
	linalg.EachRow(rows, func(_ int, row []float64) {
		for j, value := range row {
			row[j] = max(-farthest, min(farthest, (value-c.Mean[j])/c.Spread))
		}
	})
	return rows
}

// squaredDistances overwrites the inner products of samples that have the given lengths.
func squaredDistances(products *mat.Dense, left, right []float64) *mat.Dense {
	linalg.EachRow(products, func(i int, row []float64) {
		for j, product := range row {
			row[j] = max(0, left[i]*left[i]+right[j]*right[j]-2*product)
		}
	})
	return products
}

func (k Kernel) values(squaredDistances *mat.Dense) *mat.Dense {
	values := mat.DenseCopyOf(squaredDistances)
	linalg.EachRow(values, func(_ int, row []float64) {
		for j, distance := range row {
			row[j] = math.Exp(-k.Gamma * distance)
		}
	})
	return values
}
