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
	all := []job{{feature: "start-up", input: "nothing", inGo: func(context.Context) error {
		plugins.NewRegistry()
		return nil
	}}}
	for _, s := range shapes {
		for _, format := range []string{"npy", "mat", "csv"} {
			all = append(all, matrixJob("reader "+format, s, format, "", func(context.Context, *dataset.Set) error { return nil }))
		}
		estimator := matrixJob("estimator LRR", s, "npy", "lab.lrr(X)", fit("lrr"))
		estimator.inPython = fmt.Sprintf("lrrlab.LRR().fit(numpy.load(%q).T)", s.name+".npy")
		all = append(all, estimator)
		for _, name := range registry.Methods.Names() {
			all = append(all, matrixJob("method "+name, s, "npy", fmt.Sprintf("lab.fit(%q, X)", name), fit(name)))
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
			recipeJob("outliers", s.String()+" scorer", param.Values{"input": file, "scorer": "robust", "samples": "columns"}),
			recipeJob("audit", s.String(), param.Values{"input": file, "labels": s.name + "-labels.npy", "samples": "columns"}),
			recipeJob("recognize", s.String(), param.Values{"input": file, "known": file, "known-labels": s.name + "-labels.npy", "samples": "columns"}),
		)
	}
	for _, a := range albums {
		all = append(all, pictureJob("reader "+a.format, a, "pixels"))
		if a.format != "jpg" {
			continue
		}
		for _, name := range slices.Concat(registry.Filters.Names(), registry.Extractors.Names()) {
			if name != "face" && (name != "dino" || *networks) {
				all = append(all, pictureJob("extractor "+name, a, name))
			}
		}
	}
	for _, part := range [][2]string{{"10×96×96", "small-jpg/1?.jpg"}, {"100×96×96", "small-jpg/1??.jpg"}, {"6×2000×1500", "large-jpg"}} {
		for _, recipe := range []string{"audit", "cluster", "defects", "embed", "saliency", "segment", "separate"} {
			all = append(all, recipeJob(recipe, part[0], param.Values{"input": part[1]}))
		}
		all = append(all,
			recipeJob("similar", part[0], param.Values{"input": part[1], "to": "sample/scenes/coffee.jpg"}),
			recipeJob("embed", part[0]+" blobs", param.Values{"input": part[1], "objects": "blobs", "features": "pixels"}),
		)
	}
	for _, name := range []string{"small", "large"} {
		for _, format := range []string{"heic", "avif"} {
			all = append(all, pictureJob("reader "+format, album{name: name, format: format, count: copies[name]}, "pixels"))
		}
		if a := (album{name: name, format: "face", count: copies[name]}); *networks {
			all = append(all, recipeJob("people", a.String(), param.Values{"input": a.folder()}))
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

func fit(name string) func(context.Context, *dataset.Set) error {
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

func pictureJob(feature string, a album, chain string) job {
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
