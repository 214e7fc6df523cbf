package bind

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/internal/study/samples"
	"github.com/lrrlab/lrrlab/param"
)

func exportBinding() binding {
	return binding{
		name: "lab.export",
		help: "Copies or links pictures into folders under --out. A page of a multi-page file, or an object, becomes a 16-bit PNG.",
		args: []slot{
			{"set", "Set|Samples", ""},
			{"folders", "(string|integer)[]", "for each readable picture; nil leaves it out"},
		},
		options: param.Specs{
			{Name: "mode", Type: param.String, Default: "copy", Choices: []string{"copy", "link"}, Help: "links take no room, but break if the input moves"},
			{Name: "whole", Type: param.Boolean, Default: "false", Help: "for objects, export the pictures that they lie in, once to a folder"},
			{Name: "to", Type: param.String, Default: "export", Help: "the folder that holds the folders"},
		},
		returns: []slot{{"files", "Table", "each exported sample and its new file"}},
		run:     export,
	}
}

func export(c *call) (lua.LValue, error) {
	set, entries := c.arg(1).pictures()
	whole, taken := c.options.Bool("whole") && set.HasObjects(), map[[2]string]bool{}
	if whole {
		set = set.Wholes()
	}
	var chosen []int
	var folders []string
	for i, folder := range c.arg(2).notes(len(entries)) {
		if place := [2]string{folder, set.Entries[entries[i]].Name}; folder != "" && !taken[place] {
			taken[place] = whole
			chosen, folders = append(chosen, entries[i]), append(folders, folder)
		}
	}
	files, err := samples.Export(c.L.Context(), set.Subset(chosen), folders, c.host.Access, c.options["to"], c.options["mode"] == "link")
	return wrap(c.interpreter, files), err
}
