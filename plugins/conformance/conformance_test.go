package conformance

import (
	"context"
	"math"
	"strings"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins"
)

func TestBuiltInsConform(t *testing.T) {
	registry, options := plugins.NewRegistry(), map[string]param.Values{"dino": {"model": testenv.TinyDino(t), "size": "28"}}
	for _, entry := range registry.Infos() {
		if entry.Name == "face" || entry.Kind == "finder" && entry.Name == "faces" {
			continue // Their weights may not be at hand.
		}
		for _, finding := range Check(t.Context(), registry, entry, options[entry.Name]) {
			if finding.Err != nil {
				t.Errorf("%s %s: %s: %v", entry.Kind, entry.Name, finding.Requirement, finding.Err)
			}
		}
	}
}

func TestUnmetRequirementsAreFound(t *testing.T) {
	r := plugins.NewRegistry()
	want := map[string]string{}
	method := func(name, complaint string, spoil func(*core.Fit)) error {
		want[name] = complaint
		return r.Methods.Add(plugins.Method{Name: name, Fit: func(_ context.Context, x *mat.Dense, _ param.Values) (*core.Fit, error) {
			fit := &core.Fit{Method: name, Data: x, Scores: mat.Row(nil, 0, x)}
			spoil(fit)
			return fit, nil
		}})
	}
	extractor := func(name, complaint string, extract func(pixels []float32) []float64) error {
		want[name] = complaint
		return r.Extractors.Add(features.Extractor{Name: name, Extract: func(_ context.Context, img *features.Image, _ param.Values) ([]float64, error) {
			return extract(img.Planes[0]), nil
		}})
	}
	want["nan"], want["small"] = "NaN", "covers 1 samples"
	var calls atomic.Int64
	for _, err := range []error{
		method("mutates", "changed X", func(f *core.Fit) { f.Data.Set(0, 0, 7) }),
		method("short", "1 scores for 30", func(f *core.Fit) { f.Scores = f.Scores[:1] }),
		method("oblong", "Z is 12 × 30", func(f *core.Fit) { f.Coefficients = f.Data }),
		method("divides", "NaN or Inf", func(f *core.Fit) { f.Scores[0] = 1 / f.Scores[0] }),
		method("counts", "two results", func(f *core.Fit) { f.Objective = float64(calls.Add(1)) }),
		extractor("uneven", "as many for all", func(pixels []float32) []float64 { return make([]float64, 1+int(math.Ceil(float64(pixels[0])))) }),
		extractor("logs", "NaN or Inf", func(pixels []float32) []float64 { return []float64{math.Log(float64(pixels[0]))} }),
		extractor("paints", "changed the picture", func(pixels []float32) []float64 { clear(pixels); return []float64{1} }),
		r.Thresholds.Add(plugins.Threshold{Name: "nan", Cut: func(_ context.Context, scores []float64, _ param.Values) (float64, error) {
			return scores[0] / scores[len(scores)-1], nil
		}}),
		r.Affinities.Add(plugins.Affinity{Name: "small", Build: func(context.Context, *core.Fit, param.Values) (affinity.Operator, error) {
			return affinity.FromMatrix(mat.NewDense(1, 1, nil))
		}}),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, entry := range r.Infos() {
		if entry.Origin == plugins.BuiltIn {
			continue
		}
		var report strings.Builder
		if writeFindings(&report, entry, Check(t.Context(), r, entry, nil)) == 0 || !strings.Contains(report.String(), want[entry.Name]) {
			t.Errorf("want a failure that says %q:\n%s", want[entry.Name], &report)
		}
	}
}
