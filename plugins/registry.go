// Package plugins holds the registry, in which built-in methods, extractors,
// affinities, thresholds, scorers and recipes stand beside those of plugins and of Go
// programs. Whatever is in it works by name in every recipe.
package plugins

import (
	"slices"

	"github.com/lrrlab/lrrlab/features"
)

// Registry is everything that a run can choose by name.
type Registry struct {
	Recipes    KindRegistry[Recipe]
	Methods    KindRegistry[Method]
	Affinities KindRegistry[Affinity]
	Thresholds KindRegistry[Threshold]
	Scorers    KindRegistry[features.Scorer]
	Finders    KindRegistry[features.Finder]
	// The steps of feature chains share one set of names.
	Filters    KindRegistry[features.Filter]
	Extractors KindRegistry[features.Extractor]
	Transforms KindRegistry[features.Transform]
}

// NewRegistry returns a registry that holds the built-ins.
func NewRegistry() *Registry {
	r := &Registry{
		Recipes:    KindRegistry[Recipe]{kind: "recipe", describe: Recipe.info},
		Methods:    KindRegistry[Method]{kind: "method", describe: Method.info},
		Affinities: KindRegistry[Affinity]{kind: "affinity", describe: Affinity.info},
		Thresholds: KindRegistry[Threshold]{kind: "threshold", describe: Threshold.info},
		Scorers: KindRegistry[features.Scorer]{kind: "scorer", describe: func(s features.Scorer) Info {
			return Info{Name: s.Name, Summary: s.Summary, Params: s.Params}
		}},
		Finders: KindRegistry[features.Finder]{kind: "finder", describe: func(f features.Finder) Info {
			return Info{Name: f.Name, Summary: f.Summary, Params: f.Params}
		}},
	}
	r.Finders.addBuiltIns(features.Finders()...)
	r.Recipes.addBuiltIns(builtInRecipes()...)
	r.Methods.addBuiltIns(lrrMethods()...)
	r.Methods.addBuiltIns(baselineMethods()...)
	r.Affinities.addBuiltIns(builtInAffinities()...)
	r.Thresholds.addBuiltIns(builtInThresholds()...)
	r.addFeatureSteps()
	return r
}

// Infos describes every entry, kind by kind.
func (r *Registry) Infos() []Info {
	return slices.Concat(
		r.Recipes.Infos(),
		r.Methods.Infos(),
		r.Affinities.Infos(),
		r.Thresholds.Infos(),
		r.Scorers.Infos(),
		r.Finders.Infos(),
		r.featureSteps(),
	)
}
