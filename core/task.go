package core

import (
	"context"
	"sync/atomic"
)

// Purpose is what a fit will be used for.
type Purpose string

// The purposes of a fit.
const (
	Groups   Purpose = "groups"
	Outliers Purpose = "outliers"
)

// Task tells a method what its caller needs and knows, so that the method can
// choose the parameters that the user left unset. Every field is optional.
type Task struct {
	Purpose Purpose
	// Lambda is a weight of the ℓ₂,₁ error term that suits the data.
	Lambda float64
	// Tol is the relative accuracy that is enough.
	Tol float64
	// Rank is the most dimensions that the clean data can span.
	Rank int
}

type taskKey struct{}

type activeTask struct {
	Task
	// reads counts the calls of TaskOf, and shared those that the purpose had no effect on.
	reads, shared atomic.Int32
}

// FitFor calls fit with a context that holds the task, and marks the result as
// Tuned if fit read it. In the context, a task also reaches a method that is
// called by another.
func FitFor(ctx context.Context, task Task, fit func(context.Context) (*Fit, error)) (*Fit, error) {
	active := &activeTask{Task: task}
	fitted, err := fit(context.WithValue(ctx, taskKey{}, active))
	if err != nil {
		return nil, err
	}
	fitted.Tuned, fitted.Specific = active.reads.Load() > 0, active.reads.Load() > active.shared.Load()
	return fitted, nil
}

// TaskOf returns the task of the enclosing [FitFor], or the zero Task. Call it
// only to choose a parameter.
func TaskOf(ctx context.Context) Task {
	active, found := ctx.Value(taskKey{}).(*activeTask)
	if !found {
		return Task{}
	}
	active.reads.Add(1)
	return active.Task
}

// SuitsAnyPurpose tells that the choice after one call of [TaskOf] would be the same for every purpose.
func SuitsAnyPurpose(ctx context.Context) {
	if active, found := ctx.Value(taskKey{}).(*activeTask); found {
		active.shared.Add(1)
	}
}
