-- Try it: lrrlab run NAME <input>
local lab = require("lrrlab")
local input = require("lib.input")

return lab.recipe{
  summary = "flag the samples that the others cannot explain",
  input = input.help,
  params = {
    input.params,
    { name = "lambda", type = "number", positive = true, help = "weight of the error term; unset, it is chosen" },
    { name = "threshold", default = "auto", help = "a rule, or the score above which a sample is flagged" },
  },
  run = function(p)
    local data = input.read(p):prepare()
    local fit = lab.fit("lrr", data.X, { lambda = p.lambda }, { purpose = "outliers" })
    local flagged, cut = lab.threshold(fit.scores, p.threshold)
    local count = lab.matrix.new(flagged):sum()
    return {
      summary = { data.summary[1], ("λ = %.3g; %d flagged, with scores above %.3g"):format(fit.lambda, count, cut) },
      metrics = { flagged = count },
      table = input.table(data, { score = fit.scores, outlier = flagged }),
    }
  end,
}
