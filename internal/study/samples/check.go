package samples

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/core/checks"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Checks is what [Table.Check] learned: one of its parts, or neither.
type Checks struct {
	Pictures *checks.Pictures `json:"pictures,omitempty"`
	Vectors  *checks.Vectors  `json:"vectors,omitempty"`
}

// Check learns what is usual among prepared samples, and notes the faults of
// those that are far from it.
func (t *Table) Check(ctx context.Context) (*Table, error) {
	if !t.prepared {
		return nil, errNotPrepared
	}
	learned, err := t.All().Distinct().learnChecks(ctx)
	if err != nil {
		return nil, err
	}
	return t.checked(ctx, learned)
}

// AreSnapshots is [checks.AreSnapshots] for some of the samples that are neither blank nor repeated.
func (t *Table) AreSnapshots(ctx context.Context) (bool, error) {
	const most = 256
	if t = t.Distinct(); t.pictures == nil {
		return false, nil
	}
	sketches, err := t.pictures.Sketches(ctx, linalg.Pick(t.samples, work.Rand(0, "snapshots", 0).Perm(t.Len())[:min(t.Len(), most)]))
	return err == nil && checks.AreSnapshots(sketches), err
}

// Distinct returns the subset of the samples that are neither blank nor repeated.
func (t *Table) Distinct() *Table {
	var chosen []int
	for k, repeated := range t.Repeated() {
		if !repeated {
			chosen = append(chosen, k)
		}
	}
	return t.Subset(chosen).NotBlank()
}

// NotBlank returns the subset of the samples that are not blank.
func (t *Table) NotBlank() *Table { return t.where(func(r row) bool { return r.blank == "" }) }

// Faultless returns the subset of the samples in which the checks found nothing.
func (t *Table) Faultless() *Table { return t.where(func(r row) bool { return r.finding.Fault == "" }) }

func (t *Table) where(holds func(row) bool) *Table {
	var chosen []int
	for k, i := range t.samples {
		if holds(t.rows[i]) {
			chosen = append(chosen, k)
		}
	}
	return t.Subset(chosen)
}

func (t *Table) learnChecks(ctx context.Context) (Checks, error) {
	switch {
	case t.Len() == 0:
		return Checks{}, nil
	case !t.FromPictures:
		return Checks{Vectors: checks.LearnVectors(t.Unprepared())}, nil
	}
	sketches, err := t.pictures.Sketches(ctx, t.samples)
	if err != nil {
		return Checks{}, err
	}
	learned := checks.LearnPictures(sketches)
	learned.OnlyWhole = t.Patches > 0
	return Checks{Pictures: learned}, nil
}

func (c Checks) judge(ctx context.Context, t *Table) ([]checks.Finding, error) {
	switch {
	case c.Vectors != nil && t.unprepared != nil && len(c.Vectors.Direction) == t.unprepared.RawMatrix().Rows:
		return c.Vectors.Judge(t.Unprepared()), nil
	case c.Pictures != nil && t.FromPictures:
		sketches, err := t.pictures.Sketches(ctx, t.samples)
		if err != nil {
			return nil, err
		}
		return c.Pictures.Judge(sketches), nil
	case c != Checks{}:
		return nil, errors.New("the checks were learned from another kind of sample")
	}
	return make([]checks.Finding, t.Len()), nil
}

// checked is [Table.Check] with checks that have been learned.
func (t Table) checked(ctx context.Context, c Checks) (*Table, error) {
	findings, err := c.judge(ctx, t.All())
	if err != nil {
		return nil, err
	}
	t.Checks, t.rows = c, slices.Clone(t.rows)
	for k, i := range t.readable {
		// The negative of a dark scene is brighter than any usual picture, but not saturated.
		if r := &t.rows[i]; r.blank == "" || r.blank == auto.Saturated && findings[k].Fault == checks.Negative {
			r.blank, r.finding = "", findings[k]
		}
	}
	return t.noted(), nil
}

// Findings returns what the checks found in each sample.
func (t *Table) Findings() []checks.Finding {
	return each(t, func(i int) checks.Finding { return t.rows[i].finding })
}

// HeldOutFindings checks each sample by what is learned without it.
func (t *Table) HeldOutFindings(ctx context.Context) ([]checks.Finding, error) {
	if t.Checks == (Checks{}) || t.Len() < 2 {
		return make([]checks.Finding, t.Len()), nil
	}
	return HoldOut(t, func(others, own *Table) ([]checks.Finding, error) {
		learned, err := others.learnChecks(ctx)
		if err != nil {
			return nil, err
		}
		return learned.judge(ctx, own)
	})
}

// HoldOut deals two or more samples into five folds, and joins what judge finds for each by the others.
func HoldOut[T any](t *Table, judge func(others, own *Table) ([]T, error)) ([]T, error) {
	const folds = 5
	if t.Len() < 2 {
		return nil, errors.New("it takes two samples to hold one out")
	}
	all := make([]T, t.Len())
	for fold := range min(folds, t.Len()) {
		var others, own []int
		for k := range all {
			if k%folds == fold {
				own = append(own, k)
			} else {
				others = append(others, k)
			}
		}
		found, err := judge(t.Subset(others), t.Subset(own))
		if err != nil {
			return nil, err
		}
		for j, k := range own {
			all[k] = found[j]
		}
	}
	return all, nil
}

// Unprepared returns the features as they were before [Table.Prepare].
func (t *Table) Unprepared() *mat.Dense {
	if t.Len() == len(t.readable) {
		return t.unprepared
	}
	return linalg.SelectColumns(t.unprepared, t.ReadableIndex())
}
