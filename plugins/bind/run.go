package bind

import (
	"path/filepath"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/param"
)

// A refusal is the error of lab.refuse.
type refusal string

func (r refusal) Error() string { return string(r) }

func runSubject() subject {
	return subject{title: "The run", bindings: []binding{{
		name:    "lab.seed",
		help:    "Returns the run's --seed. Every random step of the module already uses it.",
		returns: []slot{{"seed", "integer", ""}},
		run:     func(c *call) (lua.LValue, error) { return lua.LNumber(c.host.Seed), nil },
	}, {
		name: "lab.own_file",
		help: "Returns the full path of a file in the plugin's folder, or beside the script.",
		args: []slot{{"name", "string", ""}}, returns: []slot{{"path", "string", ""}},
		run: func(c *call) (lua.LValue, error) {
			path, err := filepath.Abs(filepath.Join(c.directory, filepath.FromSlash(c.arg(1).text())))
			return lua.LString(path), err
		},
	}, {
		name: "lab.warn",
		help: "Prints a warning on stderr, and keeps it for the report and run.json.",
		args: []slot{{"text", "string", ""}},
		run: func(c *call) (lua.LValue, error) {
			c.host.Warn(c.arg(1).text())
			return nil, nil
		},
	}, {
		name: "lab.refuse",
		help: "Ends the run because it was called wrongly: one line without a source position, and exit status 2.",
		args: []slot{{"text", "string", "the cause, and what to do about it"}},
		run: func(c *call) (lua.LValue, error) {
			return nil, refusal(c.arg(1).text())
		},
	}, {
		name:    "lab.cause",
		help:    "Returns why a call of the module failed, without the position of the call. Any other error is returned as text.",
		args:    []slot{{"caught", "any", "the error that pcall has just returned"}},
		returns: []slot{{"cause", "string", ""}},
		run: func(c *call) (lua.LValue, error) {
			message := c.L.ToStringMeta(c.arg(1).LValue).String()
			if cause := c.Cause(message); cause != nil {
				message = belowBuiltIns(cause).Error()
			}
			return lua.LString(message), nil
		},
	}, {
		name: "lab.progress",
		help: "Moves the progress bar.",
		args: []slot{{"task", "string", ""}, {"fraction", "number", "from 0 to 1, which ends the task"}},
		run: func(c *call) (lua.LValue, error) {
			core.ReportProgress(c.L.Context(), c.arg(1).text(), c.arg(2).number())
			return nil, nil
		},
	}, {
		name:    "lab.shard",
		help:    "Returns the items, of 1 to n, that this run should do: all of them, or its part under --shard i/N.",
		args:    []slot{{"n", "integer|string[]", "their number; or their names, which merge then checks to be the same in all shards"}},
		returns: []slot{{"items", "integer[]", "ascending, and maybe empty"}},
		run:     shardItems,
	}, {
		name: "lab.parallel",
		help: "Calls a function on every item, on all cores, and returns the results in order. " +
			"The function sees copies of the variables around it, so it must return what it finds.",
		args: []slot{
			{"items", "table|integer", "a list, or n for 1 to n"},
			{"job", "fun(item: any, i: integer): any", ""},
		},
		options: param.Specs{{Name: "task", Type: param.String, Default: "working", Help: "what the progress bar says"}},
		returns: []slot{{"results", "table", ""}},
		run:     parallel,
	}}}
}
