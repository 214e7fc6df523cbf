local lab = require("lrrlab")
local audits = require("lib.audits")
local batches = require("lib.batches")
local corrections = require("lib.corrections")
local input = require("lib.input")
local verdicts = require("lib.verdicts")

return lab.recipe{
  summary = "find wrong labels, copies, leaks between splits and bad pictures in a data set",
  help = [[
Folders such as train/cat/1.jpg, or a list's columns, give splits and labels.
pairs.csv lists the copies, and clean.csv what to keep. No input is changed.
For photographs, add --features dino.]],
  input = input.help,
  params = {
    { name = "threshold", type = "number", positive = true, help = "the score above which a sample is off-topic" },
    batches.param, corrections.param, input.params,
  },

  run = function(p)
    local data = input.read(p, { sketch = true })
    if p.corrections then data = data:relabel(p.corrections) end

    -- Lay each picture over its likeliest copies, and check its exposure and focus.
    -- Copies stay out of what follows, where they would vouch for one another.
    local inspected, pairs = data:prepare(data.chain.text:find("^dino") and "unit" or ""):inspect()

    -- Name each sample from the others. A label is suspect if another name leads it,
    -- and a sample is off-topic if its neighbours are far away.
    local audit = { data = inspected, pairs = pairs, splits = batches.splits(data, p) }
    audit.review = inspected:review((p.features or "auto") == "auto" and not p.size)

    verdicts.decide(audit, p)
    verdicts.write(audit)
    return audits.result(audit, p)
  end,
}
