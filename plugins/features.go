package plugins

import (
	"slices"

	"github.com/lrrlab/lrrlab/features"
)

// Features returns the steps that a feature chain may name, and the scorers.
func (r *Registry) Features() features.Catalog {
	return features.Catalog{Filters: r.Filters.All(), Extractors: r.Extractors.All(), Transforms: r.Transforms.All(), Scorers: r.Scorers.All()}
}

func (r *Registry) featureSteps() []Info {
	return slices.Concat(r.Filters.infos, r.Extractors.infos, r.Transforms.infos)
}

func (r *Registry) addFeatureSteps() {
	r.Filters = KindRegistry[features.Filter]{kind: "filter", namespace: r.featureSteps, describe: func(f features.Filter) Info {
		return Info{Name: f.Name, Summary: f.Summary, Params: f.Params}
	}}
	r.Extractors = KindRegistry[features.Extractor]{kind: "extractor", namespace: r.featureSteps, describe: func(e features.Extractor) Info {
		return Info{Name: e.Name, Summary: e.Summary, Params: e.Params}
	}}
	r.Transforms = KindRegistry[features.Transform]{kind: "transform", namespace: r.featureSteps, describe: func(t features.Transform) Info {
		return Info{Name: t.Name, Summary: t.Summary, Params: t.Params}
	}}
	builtIn := features.Builtins()
	r.Filters.addBuiltIns(builtIn.Filters...)
	r.Extractors.addBuiltIns(builtIn.Extractors...)
	r.Transforms.addBuiltIns(builtIn.Transforms...)
}

// PluginDigests maps those of the named feature steps, scorers and finders that come from
// plugins to their plugins' digests.
func (r *Registry) PluginDigests(steps []string) (map[string]string, error) {
	digests := map[string]string{}
	for _, info := range slices.Concat(r.featureSteps(), r.Scorers.infos, r.Finders.infos) {
		if info.Origin == BuiltIn || info.Origin == Program || !slices.Contains(steps, info.Name) {
			continue
		}
		plugin, err := Open(info.Origin)
		if err != nil {
			return nil, err
		}
		digests[info.Name] = plugin.Digest()
	}
	return digests, nil
}
