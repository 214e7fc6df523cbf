package bind

import (
	"image/jpeg"
	"image/png"
	"io"
	"reflect"
	"slices"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/features/heatmap"
	"github.com/lrrlab/lrrlab/features/segment"
)

func segmentSubject() subject {
	return subject{
		title: "Regions",
		classes: []class{
			{name: "Superpixels", help: "A picture cut into about 250 small parts.", holds: reflect.TypeFor[*segment.Superpixels]()},
			{name: "Regions", help: "A number for each pixel, from 1, at the size of the picture's file.", holds: reflect.TypeFor[*segment.Regions]()},
			{name: "RegionTruth", help: "The regions that people drew in some pictures.", holds: reflect.TypeFor[*heatmap.RegionTruth]()},
		},
		bindings: slices.Concat(superpixelBindings(), regionBindings()),
	}
}

func superpixelBindings() []binding {
	described := []slot{{"X", "Matrix", "a column of unit length for each superpixel"}}
	histogram := func(name, help string, get func(*segment.Superpixels) *mat.Dense) binding {
		return binding{name: name, help: help, returns: described,
			run: func(c *call) (lua.LValue, error) { return wrap(c.interpreter, get(self[*segment.Superpixels](c))), nil }}
	}
	return []binding{{
		name: "lab.segment.superpixels", help: "Cuts a picture into superpixels.",
		args: []slot{{"image", "Image|Matrix", ""}}, returns: []slot{{"superpixels", "Superpixels", ""}},
		run: func(c *call) (lua.LValue, error) { return wrap(c.interpreter, segment.New(c.arg(1).image())), nil },
	},
		histogram("Superpixels:colors", "Describes the superpixels by histograms of the picture's main colours.", (*segment.Superpixels).Colors),
		histogram("Superpixels:textures", "Describes the superpixels by histograms of textons.", (*segment.Superpixels).Textures),
		{
			name: "Superpixels:pool", help: "Describes each superpixel by the mean of the patches that it covers.",
			args:    []slot{{"grid", "Matrix", "a column for each patch, in reading order"}, {"across", "integer", "patches to a row"}},
			returns: described,
			run: func(c *call) (lua.LValue, error) {
				pooled, err := self[*segment.Superpixels](c).Pool(c.arg(1).matrix(), c.arg(2).integer())
				return wrap(c.interpreter, pooled), err
			},
		}, {
			name: "Superpixels:graph", help: "Weighs pairs of superpixels by the cosine of their profiles, and by the contrast along their border.",
			args:    []slot{{"profiles", "Matrix", "a column for each superpixel, such as an LRR's coefficients"}},
			returns: []slot{{"W", "Matrix", ""}},
			run: func(c *call) (lua.LValue, error) {
				weights, err := self[*segment.Superpixels](c).Graph(c.arg(1).matrix())
				return wrap(c.interpreter, weights), err
			},
		}, {
			name: "Superpixels:cut", help: "Cuts a graph of the superpixels into connected regions, by its spectrum.",
			args:    []slot{{"W", "Matrix", ""}, {"k?", "integer", "the number of regions, up to 255; nil estimates it"}},
			returns: []slot{{"regions", "Regions", ""}},
			run: func(c *call) (lua.LValue, error) {
				k := 0
				if c.arg(2).given() {
					k = 1 + c.arg(2).place(segment.MostRegions)
				}
				regions, err := self[*segment.Superpixels](c).Cut(c.arg(1).matrix(), k)
				return wrap(c.interpreter, regions), err
			},
		},
	}
}

func regionBindings() []binding {
	writer := func(name, help string, encode func(io.Writer, *segment.Regions) error) binding {
		return binding{name: name, help: help, args: []slot{{"name", "string", "a path under --out"}},
			run: func(c *call) (lua.LValue, error) {
				regions := self[*segment.Regions](c)
				return nil, c.writeFile(c.arg(1).text(), func(w io.Writer) error { return encode(w, regions) })
			}}
	}
	fast := png.Encoder{CompressionLevel: png.BestSpeed}
	return []binding{
		{
			name: "Regions.count", help: "The number of regions.", returns: []slot{{"count", "integer", ""}},
			run: func(c *call) (lua.LValue, error) { return lua.LNumber(self[*segment.Regions](c).Count), nil },
		},
		writer("Regions:write", "Writes the numbers as a grey PNG.",
			func(w io.Writer, r *segment.Regions) error { return fast.Encode(w, r.Gray) }),
		writer("Regions:write_overlay", "Writes a small JPEG of the regions over their picture.",
			func(w io.Writer, r *segment.Regions) error { return jpeg.Encode(w, r.Overlay(), nil) }),
		{
			name: "lab.segment.truth", help: "Finds .mat files that hold groundTruth{i}.Segmentation, or else pictures with a colour for each region.",
			args:    []slot{{"path", "string", ""}, {"names", "string[]", "the pictures, which are joined by name"}},
			returns: []slot{{"truth", "RegionTruth", ""}},
			run: func(c *call) (lua.LValue, error) {
				options := features.FindOptions{OnRead: c.host.Access.OnRead}
				truth, err := heatmap.ReadRegionTruth(c.L.Context(), c.arg(1).inputPath(), c.arg(2).texts(), options)
				return wrap(c.interpreter, truth), err
			},
		}, {
			name: "RegionTruth:compare", help: "Scores a picture's regions by the Rand index, and the variation of information in bits.",
			args: []slot{{"name", "string", ""}, {"regions", "Regions", ""}},
			returns: []slot{
				{"agreement", "{rand_index: number, variation: number}?", "nil if the picture has no usable truth"},
				{"cause", "string?", ""},
			},
			run: func(c *call) (lua.LValue, error) {
				found, err := self[*heatmap.RegionTruth](c).Compare(c.L.Context(), c.arg(1).text(), object[*segment.Regions](c.arg(2)).Gray)
				if err != nil {
					c.alsoReturn(lua.LString(err.Error()))
					return lua.LNil, nil
				}
				return c.record(fields{"rand_index": lua.LNumber(found.RandIndex), "variation": lua.LNumber(found.Variation)}), nil
			},
		},
	}
}
