--- Judges an input against samples that are known to be good.
local lab = require("lrrlab")
local corrections = require("lib.corrections")
local input = require("lib.input")
local model = require("lib.model")
local result = require("lib.result")

local good = {}

good.params = {
  {
    name = "good", repeatable = true,
    help = "known good samples to judge by, in any form that the input may have, or a corrections.csv",
  },
  model.false_alarms_param,
}

--- Refuses a rate of false alarms that nothing could hold.
---@param p table
function good.check(p)
  if p.false_alarms and not p.good then lab.refuse("--false-alarms needs known good samples: give --good") end
end

--- Reads p.good with the settings that p has for its input, and adds the inputs that were checked good.
---@param p table
---@return Samples
function good.read(p)
  return input.read_examples(p, "good", { sketch = true, also = corrections.having(p, "good") })
end

--- Gives a model the threshold that p asks for, and warns of good samples that are far from the others.
---@param learned Model with its automatic threshold
---@param scores number[] of the samples that it was learned from
---@param names string[] of the same
---@param p table
---@return { model: Model, rate: number? }
function good.decide(learned, scores, names, p)
  local score, worst = tonumber(p.threshold), 1
  if not score and (p.threshold or "auto") ~= "auto" then
    lab.refuse("with --good, --threshold takes no rule: give a score, or --false-alarms")
  end
  local rate = p.false_alarms or learned.good > 0 and not score and 0.01 or nil
  for i, own in ipairs(scores) do
    if own > scores[worst] then worst = i end
  end
  if rate and learned:threshold_for(rate) > learned.threshold then
    lab.warn(("some good samples are unlike the rest, such as %s: "):format(names[worst])
      .. "if that is bad, take it out of --good")
  end
  -- A rate that is asked for holds even if that takes a threshold above those.
  if rate and not p.false_alarms then score = learned:threshold_for(rate, { robust = true }) end
  return { model = corrections.teach(model.with_threshold(learned, score, p.false_alarms), p), rate = rate }
end

--- Makes a recipe's result: p.input, judged by the model of a study of good samples.
---@param study Study as screening.calibrate left it
---@param p table
---@return Result
function good.judge(study, p)
  local judging = good.decide(lab.model.learn(study.data), study.scores, study.data.names, p)
  local r = result.new(model.apply(judging.model, p))
  r:note("good: " .. study.data.summary[1])
  return model.say(r, judging, p)
end

return good
