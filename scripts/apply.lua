local lab = require("lrrlab")
local evaluation = require("lib.evaluation")
local input = require("lib.input")
local model = require("lib.model")
local report = require("lib.report")
local result = require("lib.result")

local read = model.once(function(p)
  -- The model brings its own features, so new samples are read as the fitted ones were.
  if select(2, input.options(p)) then
    lab.refuse("the model has its own feature steps: --features takes only a file of embeddings")
  end
  return model.with_threshold(lab.model.read(p.model), p.threshold, p.false_alarms)
end)

return lab.recipe{
  summary = "judge new samples with a saved model",
  help = [[
Make the model by running a recipe with --save-model. With - as the input, lrrlab apply
answers each path on standard input with a line of JSON.]],
  input = input.help,
  params = {
    { name = "model", required = true, help = "a model.json, or the folder that holds it" },
    { name = "features", help = "the new pictures' embeddings, if the model was fitted to such a file" },
    { name = "threshold", type = "number", help = "the score above which to flag; unset, the model's own" },
    { name = "save-model", default = false, help = "write model.json, with any new groups that the input forms" },
    model.false_alarms_param, evaluation.label_param, evaluation.truth_param, report.params, input.reading_params,
  },

  -- When files are judged as they come, this runs first for the input "-", and then for each.
  run = function(p) return p.input == "-" and lab.table(read(p).columns, {}) or model.apply(read(p), p) end,

  -- For shards, this runs once: in lrrlab merge.
  summarize = function(rows, p) return model.say(result.new(rows), { model = read(p), rate = p.false_alarms }, p) end,
}
