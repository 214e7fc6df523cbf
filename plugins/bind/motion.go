package bind

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/core/motion"
	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/param"
)

func motionSubject() subject {
	grouping := []slot{{"groups", "integer[]", "a group for each complete track, from 1"}}
	field := func(name, luaType, help string, get func(*call, *motion.Clip) lua.LValue) binding {
		return binding{name: "Clip." + name, help: help, returns: []slot{{name, luaType, ""}},
			run: func(c *call) (lua.LValue, error) { return get(c, self[*motion.Clip](c)), nil }}
	}
	return subject{
		title:   "Motion",
		classes: []class{{"Clip", "A run of frames, with the tracks that are seen all through it.", reflect.TypeFor[*motion.Clip]()}},
		bindings: []binding{{
			name:    "lab.motion.read",
			help:    "Reads feature tracks: a CSV of track,frame,x,y, or an array of coordinates × points × frames as in Hopkins 155.",
			args:    []slot{{"path", "string", ""}},
			options: datasetOptions[:2],
			returns: []slot{{"tracks", luaDataset, "X has a column per track: x and y of each frame in turn, NaN where unseen"}},
			run:     func(c *call) (lua.LValue, error) { return readSet(c, dataset.ReadTracks) },
		}, {
			name:    "lab.motion.sequences",
			help:    "Lists the files of tracks below a folder. It returns nil for anything but a folder.",
			args:    []slot{{"path", "string", ""}},
			returns: []slot{{"sequences?", "{ name: string, path: string }[]", ""}},
			run:     listSequences,
		}, {
			name:    "lab.motion.clip",
			help:    "Takes all the frames if half of the tracks are complete, else the run of frames in which complete tracks have most points.",
			args:    []slot{{"X", "Matrix", "as lab.motion.read gives it"}},
			returns: []slot{{"clip", "Clip", ""}},
			run: func(c *call) (lua.LValue, error) {
				clip, err := motion.NewClip(c.arg(1).matrix())
				return wrap(c.interpreter, clip), err
			},
		}, {
			name:    "lab.motion.lambdas",
			help:    "Returns the values of λ that are worth trying on tracks, in rising order.",
			args:    []slot{{"X", "Matrix", "as Clip:matrix gives it"}},
			returns: []slot{{"lambdas", "number[]", ""}},
			run:     func(c *call) (lua.LValue, error) { return c.numberList(motion.Lambdas(c.arg(1).matrix())), nil },
		},
			field("first", "integer", "Its first frame, counting from 1.", func(_ *call, clip *motion.Clip) lua.LValue { return lua.LNumber(clip.From + 1) }),
			field("last", "integer", "Its last frame.", func(_ *call, clip *motion.Clip) lua.LValue { return lua.LNumber(clip.To) }),
			field("seen", "integer[]", "In how many of its frames each track is seen.", func(c *call, clip *motion.Clip) lua.LValue { return c.integerList(clip.Seen) }),
			field("complete", "integer[]", "The tracks that are seen in all its frames and are not erratic.", func(c *call, clip *motion.Clip) lua.LValue {
				return c.placeList(clip.Complete)
			}),
			field("erratic", "integer[]", "The tracks that move as no others do, as when a tracker jumps.", func(c *call, clip *motion.Clip) lua.LValue {
				return c.placeList(clip.Erratic)
			}),
			{
				name:    "Clip:matrix",
				help:    "Returns the complete tracks over a row of ones, so that each rigid motion spans at most four dimensions.",
				options: param.Specs{{Name: "center", Type: param.Boolean, Default: "true", Help: "give the coordinates mean 0 and a root mean square of 1"}},
				returns: []slot{{"X", "Matrix", ""}},
				run: func(c *call) (lua.LValue, error) {
					return wrap(c.interpreter, self[*motion.Clip](c).Matrix(c.options.Bool("center"))), nil
				},
			}, {
				name:    "Clip:surprise",
				help:    "Judges a grouping without labels, by how badly each track is predicted from the rest of its group. Lower is better.",
				args:    grouping,
				returns: []slot{{"surprise", "number", "minus the mean log density, up to a constant; math.huge if a group has under 5 tracks"}},
				run: func(c *call) (lua.LValue, error) {
					surprise, err := self[*motion.Clip](c).Surprise(c.arg(1).integers())
					return lua.LNumber(surprise), err
				},
			}, {
				name:    "Clip:extend",
				help:    "Gives each incomplete or erratic track the group that best predicts its points, or 0 if it is seen in fewer than 3 frames.",
				args:    grouping,
				returns: []slot{{"groups", "integer[]", "a group for every track"}},
				run: func(c *call) (lua.LValue, error) {
					groups, err := self[*motion.Clip](c).Extend(c.L.Context(), c.arg(1).integers())
					return c.integerList(groups), err
				},
			},
		},
	}
}

func listSequences(c *call) (lua.LValue, error) {
	folder := c.arg(1).text()
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return lua.LNil, nil
	}
	paths, err := dataset.FindTracks(folder)
	return listOf(c.interpreter, paths, func(path string) lua.LValue {
		name, _ := filepath.Rel(folder, path) // it was joined to folder
		if strings.HasSuffix(name, "_truth.mat") && filepath.Base(name) == filepath.Base(filepath.Dir(name))+"_truth.mat" {
			name = filepath.Dir(name)
		}
		return c.record(fields{"name": lua.LString(filepath.ToSlash(name)), "path": lua.LString(path)})
	}), err
}
