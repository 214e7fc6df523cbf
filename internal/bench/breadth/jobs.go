package main

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/pipeline"
	"github.com/lrrlab/lrrlab/plugins"
)

// jobs follows the registry, so that a new built-in is timed without more ado.
func jobs() []job {
	registry := plugins.NewRegistry()
	all := []job{{feature: "start-up", input: "nothing", inGo: func(context.Context) error {
		plugins.NewRegistry()
		return nil
	}}}
	for _, s := range shapes {
		for _, format := range []string{"npy", "mat", "csv"} {
			all = append(all, matrixJob("reader "+format, s, format, "", func(context.Context, *dataset.Set) error { return nil }))
		}
		estimator := matrixJob("estimator LRR", s, "npy", "lab.lrr(X)", fit(registry, "lrr"))
		estimator.inPython = fmt.Sprintf("lrrlab.LRR().fit(numpy.load(%q).T)", s.name+".npy")
		all = append(all, estimator)
		for _, name := range registry.Methods.Names() {
			all = append(all, matrixJob("method "+name, s, "npy", fmt.Sprintf("lab.fit(%q, X)", name), fit(registry, name)))
		}
		for _, name := range registry.Transforms.Names() {
			all = append(all, matrixJob("transform "+name, s, "npy", fmt.Sprintf("lab.features.transform(X, %q)", name), func(ctx context.Context, set *dataset.Set) error {
				_, err := registry.Features().Transform(ctx, features.Chain{Text: name}, set.X)
				return err
			}))
		}
		for _, recipe := range []string{"outliers", "cluster", "faces"} {
			all = append(all, recipeJob(recipe, s.String(), param.Values{"input": s.name + ".npy", "samples": "columns"}))
		}
		file := s.name + ".npy"
		all = append(all,
			recipeJob("outliers", s.String()+" good", param.Values{"input": file, "good": file, "samples": "columns"}),
			recipeJob("recognize", s.String(), param.Values{"input": file, "known": file, "known-labels": s.name + "-labels.npy", "samples": "columns"}),
		)
	}
	for _, a := range albums {
		all = append(all, pictureJob(registry, "reader "+a.format, a, "pixels"))
		if a.format != "jpg" {
			continue
		}
		for _, name := range slices.Concat(registry.Filters.Names(), registry.Extractors.Names()) {
			if name != "face" && (name != "dino" || *withDino) {
				all = append(all, pictureJob(registry, "extractor "+name, a, name))
			}
		}
	}
	for _, recipe := range []string{"cluster", "defects", "saliency", "segment", "separate"} {
		for _, part := range [][2]string{{"10×96×96", "small-jpg/1?.jpg"}, {"100×96×96", "small-jpg/1??.jpg"}, {"6×2000×1500", "large-jpg"}} {
			all = append(all, recipeJob(recipe, part[0], param.Values{"input": part[1]}))
		}
	}
	return append(all,
		recipeJob("faces", "sample", param.Values{"input": "sample/faces"}),
		recipeJob("faces", "sample, by a model", param.Values{"input": "sample/faces", "sample": "140"}),
		recipeJob("recognize", "sample, 36 known", param.Values{"input": "sample/faces", "known": "sample/known.csv"}),
		recipeJob("motion", "sample", param.Values{"input": "sample/tracks.csv", "k": "3"}),
		recipeJob("compare", "sample", param.Values{"input": "sample/subspaces.mat"}),
	)
}

func fit(registry *plugins.Registry, name string) func(context.Context, *dataset.Set) error {
	return func(ctx context.Context, set *dataset.Set) error {
		method, choice, err := registry.Methods.Choose(name, nil)
		if err == nil {
			_, err = method.Fit(ctx, set.X, choice.Options)
		}
		return err
	}
}

func matrixJob(feature string, s shape, format, inLua string, inGo func(context.Context, *dataset.Set) error) job {
	path, side := s.name+"."+format, dataset.Columns
	if format == "csv" {
		side = dataset.Rows
	}
	return job{
		feature: feature, input: s.String(),
		inLua: fmt.Sprintf("local X = lab.dataset.read(%q, { samples = %q }).X\n%s", path, side, inLua),
		inGo: func(ctx context.Context) error {
			set, err := dataset.Read(ctx, path, dataset.Options{Samples: side})
			if err != nil {
				return err
			}
			return inGo(ctx, set)
		},
	}
}

func pictureJob(registry *plugins.Registry, feature string, a album, chain string) job {
	return job{
		feature: feature, input: a.String(),
		inLua: fmt.Sprintf("lab.features.extract(lab.images.load(%q), %q)", a.folder(), chain),
		inGo: func(ctx context.Context) error {
			set, err := features.Find(ctx, a.folder(), features.FindOptions{})
			if err == nil {
				_, err = registry.Features().Extract(ctx, features.Chain{Text: chain}, set)
			}
			return err
		},
	}
}

// recipeJob includes the report on every route.
func recipeJob(recipe, input string, params param.Values) job {
	j := job{
		feature: "recipe " + recipe, input: input,
		inGo:    run(pipeline.Request{Recipe: recipe, Params: params}),
		command: []string{recipe, params["input"]},
	}
	var fields, keywords string
	for _, name := range slices.Sorted(maps.Keys(params)) {
		fields += fmt.Sprintf("[%q] = %q, ", name, params[name])
		keywords += fmt.Sprintf("%q: %q, ", name, params[name])
		if name != "input" {
			j.command = append(j.command, "--"+name, params[name])
		}
	}
	j.inLua = fmt.Sprintf("return lab.run(%q, { %s})", recipe, fields)
	j.inPython = fmt.Sprintf(`lrrlab.run(%q, out="out", **{%s})`, recipe, keywords)
	return j
}
