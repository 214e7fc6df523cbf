package pipeline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Request returns the request that repeats the run, into a new folder. Its
// paths start from r.Directory. It never inherits Trust: a record may come from
// anyone.
func (r *Record) Request() Request {
	params := r.Values()
	// Before --row-order, a run took this order and warned of it.
	if slices.ContainsFunc(r.Warnings, func(w string) bool { return strings.Contains(w, "rows are taken in natural order") }) {
		params["row-order"] = "natural"
	}
	return Request{
		Recipe: r.Recipe, Params: params, Seed: r.Seed, Save: r.Save,
		Sweep: r.Sweep, Shard: r.Shard, PluginPaths: r.PluginPaths,
	}
}

// Changes says, a line each, how a later run differs from this one: first in
// what went in, then in what came out. The report is ignored, since it
// holds the command line.
func (r *Record) Changes(later *Record) []string {
	lines := r.settingChanges(later)
	if r.FFmpeg != "" && later.FFmpeg != "" && r.FFmpeg != later.FFmpeg {
		lines = append(lines, fmt.Sprintf("ffmpeg was %s and is %s", r.FFmpeg, later.FFmpeg))
	}
	lines = append(lines, setOf(r.Choices).changes("options", setOf(later.Choices))...)
	lines = append(lines, r.Inputs.changes("inputs", later.Inputs)...)
	for _, name := range slices.Sorted(maps.Keys(r.Metrics)) {
		if now, kept := later.Metrics[name]; kept && now != r.Metrics[name] {
			lines = append(lines, fmt.Sprintf("%s was %v and is %v", name, r.Metrics[name], now))
		}
	}
	then, now := maps.Clone(r.Outputs), maps.Clone(later.Outputs)
	delete(then, reportFile)
	delete(now, reportFile)
	return append(lines, then.changes("results", now)...)
}

// settingChanges compares the settings and the code.
func (r *Record) settingChanges(later *Record) []string {
	var lines []string
	differ := func(what, then, now string) {
		if then != now {
			lines = append(lines, fmt.Sprintf("%s was %s and is %s", what, cmp.Or(then, "unset"), cmp.Or(now, "unset")))
		}
	}
	differ("the version", r.Version, later.Version)
	differ("the recipe", r.Recipe, later.Recipe)
	differ("the seed", fmt.Sprint(r.Seed), fmt.Sprint(later.Seed))
	differ("the grid", fmt.Sprint(r.Sweep.Axes), fmt.Sprint(later.Sweep.Axes))
	then, now := r.Values(), later.Values()
	either := maps.Clone(then)
	maps.Copy(either, now)
	for _, name := range slices.Sorted(maps.Keys(either)) {
		differ("--"+name, then[name], now[name])
	}
	return slices.Concat(lines, r.Scripts.changes("scripts", later.Scripts), r.Plugins.changes("plugins", later.Plugins))
}

func setOf(names []string) Hashes {
	set := Hashes{}
	for _, name := range names {
		set[name] = ""
	}
	return set
}
