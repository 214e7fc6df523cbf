// Package conformance checks the entries of a registry against the contracts
// of their kinds. Built-ins and plugins pass the same checks.
package conformance

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins"
	"github.com/lrrlab/lrrlab/plugins/bind"
)

// Finding is the outcome of one check.
type Finding struct {
	// Requirement is what the entry must do: "repeats its result".
	Requirement string
	// Err is nil if it does.
	Err error
}

type check struct {
	requirement string
	run         func() error
}

// Check runs an entry of the registry with its default options, or with those
// given, on small made-up inputs. It stops after a failure of the first check,
// which the others would only repeat.
func Check(ctx context.Context, registry *plugins.Registry, entry plugins.Info, given param.Values) []Finding {
	checks, err := checksOf(ctx, registry, entry, given)
	if err != nil {
		return []Finding{{"has the options that it needs", err}}
	}
	var findings []Finding
	for i, c := range checks {
		findings = append(findings, Finding{c.requirement, c.run()})
		if i == 0 && findings[0].Err != nil {
			break
		}
	}
	return findings
}

func checksOf(ctx context.Context, r *plugins.Registry, entry plugins.Info, given param.Values) ([]check, error) {
	switch entry.Kind {
	case "method":
		method, choice, err := r.Methods.Choose(entry.Name, given)
		return methodChecks(ctx, method, choice.Options), err
	case "extractor":
		extractor, choice, err := r.Extractors.Choose(entry.Name, given)
		return extractorChecks(ctx, extractor, choice.Options), err
	case "filter":
		filter, choice, err := r.Filters.Choose(entry.Name, given)
		return filterChecks(ctx, filter, choice.Options), err
	case "transform":
		_, choice, err := r.Transforms.Choose(entry.Name, given)
		return transformChecks(ctx, r.Features(), features.Chain{Text: choice.String()}), err
	case "affinity":
		affinity, choice, err := r.Affinities.Choose(entry.Name, given)
		return affinityChecks(ctx, affinity, choice.Options), err
	case "threshold":
		threshold, choice, err := r.Thresholds.Choose(entry.Name, given)
		return thresholdChecks(ctx, threshold, choice.Options), err
	case "scorer":
		_, choice, err := r.Scorers.Choose(entry.Name, given)
		return scorerChecks(ctx, r.Features(), choice), err
	case "finder":
		finder, choice, err := r.Finders.Choose(entry.Name, given)
		return finderChecks(ctx, finder, choice.Options), err
	case "recipe":
		recipe, err := r.Recipes.Find(entry.Name)
		return recipeChecks(ctx, r, recipe), err
	}
	return nil, nil
}

// recipeChecks do not run the recipe, whose input only its author knows.
func recipeChecks(ctx context.Context, r *plugins.Registry, recipe plugins.Recipe) []check {
	described, err := bind.NewHost(r).Describe(ctx, recipe)
	return []check{{"loads", func() error { return err }}, {"explains itself in --help", func() error {
		var lacking []string
		if described.Summary == "" {
			lacking = append(lacking, "a summary")
		}
		for _, spec := range described.Params {
			if spec.Help == "" && spec.Name != bind.Input {
				lacking = append(lacking, "help for "+spec.Name)
			}
		}
		if len(lacking) > 0 {
			return fmt.Errorf("it lacks %s", strings.Join(lacking, " and "))
		}
		return nil
	}}}
}

// repeats checks that compute(0) is the same before, after and beside other
// calls, which compute(1) stands for.
func repeats(ctx context.Context, compute func(input int) ([]float64, error)) check {
	return check{"repeats its result, whatever ran before or beside it", func() error {
		results := make([][]float64, 5)
		var err error
		if results[0], err = compute(0); err != nil {
			return err
		}
		err = work.Each(ctx, len(results)-1, func(i int) (err error) {
			results[i+1], err = compute((i + 1) % 2)
			return err
		})
		if err == nil && (!slices.Equal(results[0], results[2]) || !slices.Equal(results[0], results[4])) {
			return errors.New("the same input gave two results: keep nothing from one call to the next")
		}
		return err
	}}
}

// finite checks the values that came with err.
func finite(values []float64, err error) ([]float64, error) {
	if err == nil && slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
		err = errors.New("the result holds NaN or Inf: look for a division by zero")
	}
	return values, err
}

func onlyError[T any](_ T, err error) error { return err }
