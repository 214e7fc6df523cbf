package bind

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/study/samples"
	"github.com/lrrlab/lrrlab/param"
)

func picturesSubject() subject {
	return subject{
		title: "Pictures",
		classes: []class{{
			name: "Set",
			help: "A list of pictures, decoded when they are used. Its entries are all that were found; " +
				"its pictures are the readable ones, and match the columns of its features.",
			holds: reflect.TypeFor[*features.Set](),
		}, {
			name:  "Image",
			help:  "A picture's pixels: 0 to 1 for integer types, and floats as stored. Methods return a new image.",
			holds: reflect.TypeFor[*features.Image](),
		}},
		bindings: slices.Concat(setBindings(), imageBindings()),
	}
}

var pictureOptions = param.Specs{
	{Name: "labels", Type: param.String, Help: "a CSV of paths and labels, a column of the list, or none"},
	{Name: "channel", Type: param.Integer, Positive: true, Help: "read only this channel of every picture"},
	{Name: "strict", Type: param.Boolean, Default: "false", Help: "fail on an unreadable picture"},
	objectOptions[0], objectOptions[1],
}

var needOptions = param.Specs{
	{Name: "size", Type: param.Integer, Positive: true, Help: "the side that you will resize to, so that a large picture may arrive shrunk"},
	{Name: "color", Type: param.Boolean, Default: "true", Help: "keep all channels"},
}

func setBindings() []binding {
	field := func(name, luaType, help string, get func(*call, *features.Set) lua.LValue) binding {
		return binding{name: name, help: help, returns: []slot{{"value", luaType, ""}},
			run: func(c *call) (lua.LValue, error) { return get(c, self[*features.Set](c)), nil }}
	}
	return []binding{{
		name:    "lab.images.load",
		help:    "Lists pictures in natural order, with labels from sub-folders. An unreadable one is skipped with a warning.",
		args:    []slot{{"input", "string", "a folder, a pattern such as photos/**/*.jpg, one picture or video, or a CSV list of paths and labels"}},
		options: pictureOptions,
		returns: []slot{{"set", "Set", ""}},
		run:     loadPictures,
	},
		field("Set.names", "string[]", "Each readable picture's path below the input.", func(c *call, set *features.Set) lua.LValue {
			return listOf(c.interpreter, c.readable(set), func(i int) lua.LValue { return lua.LString(set.Entries[i].Name) })
		}),
		field("Set.labels", "string[]?", "Each readable picture's label, empty if it has none; nil if no picture has one.", pictureLabels),
		field("Set.rows", "integer[]", "Each readable picture's place among the entries.", func(c *call, set *features.Set) lua.LValue {
			return c.placeList(c.readable(set))
		}),
		field("Set.skipped", "{name: string, cause: string, row: integer}[]", "The unreadable entries.", skippedPictures),
		field("Set.entries", "{name: string, label: string, path: string, page: integer?, seconds: number?}[]",
			"All entries in input order, readable or not. This decodes nothing.", pictureEntries),
		field("Set.total", "integer", "Counts the entries, readable or not. This decodes nothing.", func(_ *call, set *features.Set) lua.LValue {
			return lua.LNumber(len(set.Entries))
		}),
		field("Set:__len", "integer", "Counts the readable pictures.", func(c *call, set *features.Set) lua.LValue {
			return lua.LNumber(len(c.readable(set)))
		}),
		field("Set:__tostring", "string", "Says how many entries it has.", func(_ *call, set *features.Set) lua.LValue {
			return lua.LString(fmt.Sprintf("Set of %d entries", len(set.Entries)))
		}),
		{
			name: "Set:image", help: "Decodes the readable picture whose name is names[i].",
			args: []slot{{"i", "integer", ""}}, options: needOptions, returns: []slot{{"image", "Image", ""}},
			run: func(c *call) (lua.LValue, error) {
				set := self[*features.Set](c)
				readable := c.readable(set)
				img, err := set.Image(c.L.Context(), readable[c.arg(1).place(len(readable))], c.need())
				return wrap(c.interpreter, img), err
			},
		}, {
			name: "Set:subset", help: "Returns a set of some of the entries, in the order given.",
			args: []slot{{"rows", "integer[]", "places among the entries"}}, returns: []slot{{"set", "Set", ""}},
			run: func(c *call) (lua.LValue, error) {
				set := self[*features.Set](c)
				return wrap(c.interpreter, set.Subset(each(c.arg(1), func(v value) int { return v.place(len(set.Entries)) }))), nil
			},
		},
	}
}

// place turns a number from 1 to count into an index.
func (v value) place(count int) int {
	place := v.integer()
	if place < 1 || place > count {
		v.reject(fmt.Sprintf("from 1 to %d", count))
	}
	return place - 1
}

func (c *call) need() features.Need {
	return features.Need{Width: c.options.Int("size"), Height: c.options.Int("size"), Color: c.options.Bool("color")}
}

// readable decodes what has not been, or a list that a script took before
// extracting features would not match their columns.
func (c *call) readable(set *features.Set) []int {
	c.check(set.Check(c.L.Context()))
	return set.Readable()
}

// picturePath passes a name through the file gate, without its page if need be.
// What is no file may be a pattern, and otherwise its reader will say so.
func (c *call) picturePath(name string) string {
	for _, end := range []int{len(name), strings.LastIndexByte(name, '#')} {
		if path, err := c.host.Access.ReadPath(name[:max(end, 0)]); err == nil && end > 0 {
			return path + name[end:]
		}
	}
	return name
}

func loadPictures(c *call) (lua.LValue, error) {
	return wrap(c.interpreter, c.findPictures(c.arg(1), samples.Learned{}, false)), nil
}

func pictureLabels(c *call, set *features.Set) lua.LValue {
	readable := c.readable(set)
	if !slices.ContainsFunc(readable, func(i int) bool { return set.Entries[i].Label != "" }) {
		return lua.LNil
	}
	return listOf(c.interpreter, readable, func(i int) lua.LValue { return lua.LString(set.Entries[i].Label) })
}

func skippedPictures(c *call, set *features.Set) lua.LValue {
	c.readable(set)
	list := c.NewTable()
	for i := range set.Entries {
		if entry := &set.Entries[i]; entry.Skipped != "" {
			list.Append(c.record(fields{"name": lua.LString(entry.Name), "cause": lua.LString(entry.Skipped), "row": lua.LNumber(i + 1)}))
		}
	}
	return list
}

func pictureEntries(c *call, set *features.Set) lua.LValue {
	list := c.CreateTable(len(set.Entries), 0)
	for i := range set.Entries {
		entry := &set.Entries[i]
		members := fields{"name": lua.LString(entry.Name), "label": lua.LString(entry.Label), "path": lua.LString(entry.Path)}
		if entry.Page > 0 {
			members["page"] = lua.LNumber(entry.Page)
		}
		if seconds, isFrame := entry.Seconds(); isFrame {
			members["seconds"] = lua.LNumber(seconds)
		}
		list.Append(c.record(members))
	}
	return list
}
