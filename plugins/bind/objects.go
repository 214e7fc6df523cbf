package bind

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/features/heatmap"
	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/format/sheet"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/study/samples"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins"
)

var objectOptions = param.Specs{
	{Name: "objects", Type: param.String, Help: "make each object a sample: a finder such as faces or blobs, a folder of label pictures, or a CSV of boxes"},
	{Name: "join", Type: param.String, Help: "join channels in separate files: the part of a name that tells the channel, as _d?, or a list's columns"},
}

// findPictures lists an input as pictures were read for a model, or else
// as the options say. With objects and inShard, it searches only the shard's pictures.
func (c *call) findPictures(source value, learned samples.Learned, inShard bool) *features.Set {
	input, objects := c.picturePath(source.text()), cmp.Or(c.options["objects"], learned.Objects)
	options := features.FindOptions{
		Labels: c.options["labels"], Channel: cmp.Or(c.options.Int("channel"), learned.Channel), Join: cmp.Or(c.options["join"], learned.Join),
		Strict: c.options.Bool("strict"), Only: dataset.Purpose(c.options["only"]),
	}
	// A file of labels may name the objects themselves.
	relabel := ""
	if objects != "" && (sheet.HasExtension(options.Labels) || options.Labels == dataset.NoLabels) {
		relabel, options.Labels = options.Labels, dataset.NoLabels
	}
	key := fmt.Sprint(input, options, relabel, objects)
	options.Warn, options.OnRead = c.host.Warn, c.host.Access.OnRead
	set, err := cached(c, fmt.Sprint(key, c.options), func() (*features.Set, error) {
		set, err := features.Find(c.L.Context(), input, options)
		if err == nil {
			set.KeepThumbnails, set.KeepSketches = true, c.options.Bool("sketch")
		}
		return set, err
	})
	c.check(err)
	c.host.noteListing(input, len(set.Entries), func(i int) string { return set.Entries[i].Name })
	if objects == "" {
		if set.NamesObjects() {
			c.check(param.Usagef("%s lists objects: give the --objects that found them", input))
		}
		return set
	}
	from, to := 0, len(set.Entries)
	if inShard {
		from, to = c.host.shardOf(to)
	}
	// A recipe reads its input again for its report, and must not search it again.
	search, _ := c.host.journal.searches.LoadOrStore(fmt.Sprint(key, from, to), sync.OnceValues(func() (*features.Set, error) {
		search, err := c.search(objects, set, options)
		if err != nil {
			return nil, err
		}
		part := set
		if to-from < len(set.Entries) {
			part = set.Subset(linalg.Span(from, to))
		}
		found, err := part.Objects(c.L.Context(), search)
		if err != nil {
			return nil, err
		}
		return found, found.Relabel(relabel)
	}))
	found, err := search.(func() (*features.Set, error))()
	c.check(err)
	found = found.Subset(linalg.Span(0, len(found.Entries)))
	found.KeepSketches = set.KeepSketches
	return found
}

// search takes the option objects as a finder, a table of boxes or label pictures, in that order.
func (c *call) search(objects string, set *features.Set, options features.FindOptions) (features.Search, error) {
	ctx, finders, names := c.L.Context(), &c.host.Registry.Finders, make([]string, len(set.Entries))
	for i := range names {
		names[i] = set.Entries[i].Name
	}
	name, _, _ := strings.Cut(objects, ":")
	_, unknown := finders.Find(name)
	_, missing := os.Stat(objects)
	switch options = (features.FindOptions{Warn: options.Warn, OnRead: options.OnRead, Strict: true}); {
	case objects == features.FromFiles:
		return features.Search{}, param.Usagef("the model was fitted to objects from label pictures or boxes: give those of the new pictures with --objects")
	case unknown == nil:
		finder, choice, err := finders.Choose(objects, nil)
		if err != nil {
			return features.Search{}, err
		}
		return finder.Search(ctx, choice.Options)
	case missing != nil && !strings.ContainsAny(objects, `./\*`):
		return features.Search{}, fmt.Errorf("there is no folder %s, and %w", objects, unknown)
	case sheet.HasExtension(objects):
		return features.SearchBoxes(c.picturePath(objects), names, options)
	}
	return heatmap.SearchLabels(ctx, c.picturePath(objects), names, options)
}

func declareFinder(_ *call, e *entry) registration {
	return func(r *plugins.Registry, at entryPoint) error {
		return r.Finders.AddFrom(at.file.plugin.Path, features.Finder{
			Name: e.name, Summary: e.summary, Params: e.params,
			Find: func(ctx context.Context, img *features.Image, p param.Values) (objects []features.Object, err error) {
				err = at.invoke(ctx, func(s *interpreter) lua.LValue { return wrap(s, img) }, p, func(returned value) {
					objects = each(returned, func(item value) features.Object {
						side := func(name string) float64 { return item.field(name).finiteNumber() }
						box, err := features.Box(side("left"), side("top"), side("width"), side("height"))
						item.call.check(err)
						return features.Object{Box: box}
					})
				})
				return objects, err
			},
		})
	}
}
