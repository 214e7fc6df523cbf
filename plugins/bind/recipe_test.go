package bind

import (
	"errors"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/lrrlab/lrrlab/param"
)

const doubler = `return lab.recipe{
  summary = "doubles",
  params = { { { name = "x", type = "integer", default = 1 }, { name = "loud-voice", default = false } }, { name = "x", default = 2.5, min = 0 } },
  run = function(p) return { summary = tostring(p.loud_voice), metrics = { twice = 2 * p.x } } end,
}`

func TestRecipeGetsTypedParameters(t *testing.T) {
	host := testHost(t)
	described, err := host.Describe(t.Context(), scriptOf(doubler))
	if err != nil || !slices.Equal(described.Params.Names(), []string{"input", "x", "loud-voice"}) {
		t.Fatalf("described as %+v, %v", described, err)
	}
	outcome, err := host.Run(t.Context(), scriptOf(doubler), param.Values{"loud-voice": "yes"})
	if err != nil {
		t.Fatal(err)
	}
	if twice, _ := outcome.Metric("twice"); twice != 5 || outcome.Summary[0] != "true" || outcome.Params["x"] != "2.5" {
		t.Errorf("got %+v", outcome)
	}
	_, err = host.Run(t.Context(), scriptOf(doubler), param.Values{"x": "-1"})
	if _, usage := errors.AsType[param.UsageError](err); !usage {
		t.Errorf("a value below min gave %v", err)
	}
}

func TestDescribeDoesNotRunAPlainScript(t *testing.T) {
	if _, err := testHost(t).Describe(t.Context(), scriptOf("error('ran') -- no lab.recipe{} here")); err != nil {
		t.Error(err)
	}
}

func TestRecipesCallOneAnother(t *testing.T) {
	outer := scriptOf(`assert(lab.run("inner.lua", { x = 4 }).metrics.twice == 8)`)
	outer.Folder.(fstest.MapFS)["inner.lua"] = scriptOf(doubler).Folder.(fstest.MapFS)["test.lua"]
	if _, err := testHost(t).Run(t.Context(), outer, nil); err != nil {
		t.Error(err)
	}
	failLua(t, `lab.run("test.lua")`, "does one call itself")
}

func TestMisspeltNamesAreSuggested(t *testing.T) {
	failLua(t, `lab.parallels(2, print)`, `did you mean "parallel"`)
	failLua(t, `lab.parallel(2, print, { tusk = "x" })`, `did you mean "task"`)
	failLua(t, `lab.recipe{ run = print, params = { { name = "k", defaults = 2 } } }`, `did you mean "default"`)
	failLua(t, `return lab.recipe{ params = { size = { default = 2 } }, run = function(p) return p.sise end }`, `did you mean "size"`)
	failLua(t, `return { summry = "x" }`, `did you mean "summary"`)
	failLua(t, `lab.shard(2.5)`, "test.lua:1: lab.shard: n must be a whole number, not 2.5")
}

func TestWhatAPlainScriptReturns(t *testing.T) {
	runLua(t, `return { 1, 2, 3 }`)
	runLua(t, `return { tables = {}, count = print }`)
	runLua(t, `return { name = "x", date = 1 }`)
	failLua(t, `lab.recipe{ run = print }`, "does not return it")
	failLua(t, `return lab.extractor{ name = "a", extract = print }`, "lrrlab new extractor a")
	outcome, err := testHost(t).Run(t.Context(), scriptOf(`return lab.table({ "a" }, { a = { 1, 2 } })`), nil)
	if err != nil || len(outcome.Table.Rows) != 2 {
		t.Errorf("got %v, %v; want the table", outcome, err)
	}
	aliased, err := testHost(t).Describe(t.Context(), scriptOf(`local declare = lab.recipe; return declare{ summary = "s", run = print }`))
	if err != nil || aliased.Summary != "s" {
		t.Errorf("got %v, %v; want the recipe", aliased, err)
	}
}

func TestParallelJobsSeeCopies(t *testing.T) {
	runLua(t, `
local scale, floor = { by = 3 }, math.floor
offset = 1
local function work(x) return floor(x * scale.by) + offset + lab.seed() end
local results = lab.parallel(200, function(x, i) return { value = work(x), draw = math.random(), at = i } end)
for i = 1, 200 do assert(results[i].value == 3 * i + 1 and results[i].at == i) end
local again = lab.parallel(2, function() return math.random() end)
assert(again[2] == results[2].draw and again[1] ~= again[2])`)
	failLua(t, `local all = {}; lab.parallel(3, function(i) all[i] = i end)`, "the job changes all")
	failLua(t, `lab.parallel(9, function(i) if i > 3 then error("no " .. i) end end)`, "no 4")
}

func TestShardsCoverEveryItemOnce(t *testing.T) {
	for n := range 12 {
		next := 0
		for index := 1; index <= 5; index++ {
			from, to := Shard{index, 5}.Range(n)
			if from != next || to-from > n/5+1 {
				t.Fatalf("shard %d/5 of %d is [%d, %d)", index, n, from, to)
			}
			next = to
		}
		if next != n {
			t.Fatalf("shards of %d end at %d", n, next)
		}
	}
	for _, text := range []string{"0/3", "4/3", "1/3x", "2", ""} {
		if _, err := ParseShard(text); err == nil {
			t.Errorf("%q was taken for a shard", text)
		}
	}
}

func TestCauseHasNoPositionOfTheCall(t *testing.T) {
	runLua(t, `
		local _, caught = pcall(function() lab.refuse("a.lua:1: kept") end)
		assert(caught ~= "a.lua:1: kept" and lab.cause(caught) == "a.lua:1: kept", caught)
		assert(lab.cause("other") == "other" and lab.cause(7) == "7")`)
}
