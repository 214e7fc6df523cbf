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
  help = "Make the model by running faces, outliers, cluster, recognize or defects with --save-model.",
  input = input.help,
  params = {
    { name = "model", required = true, help = "a model.json, or the folder that holds it" },
    { name = "features", help = "the new pictures' embeddings, if the model was fitted to such a file" },
    { name = "threshold", type = "number", help = "the score above which to flag; unset, the model's own" },
    model.false_alarms_param, evaluation.label_param, evaluation.truth_param, report.params, input.reading_params,
  },

  run = function(p) return model.apply(read(p), p) end,

  -- For shards, this runs once: in lrrlab merge.
  summarize = function(rows, p) return model.say(result.new(rows), { model = read(p), rate = p.false_alarms }, p) end,
}
