local lab = require("lrrlab")
local comparison = require("lib.comparison")
local input = require("lib.input")
local paper = require("lib.paper")

local METHODS = {
  { name = "gaussian", published = 24.84 },
  { name = "linear", published = 30.16 },
  { name = "ssc", published = 37.66 },
  { name = "lrr", published = 59.53, takes_lambda = true },
  { name = "lrr-psd", published = 60, takes_lambda = true },
}

return lab.recipe{
  summary = "the Extended Yale B table of Ni and others: LRR-PSD beside LRR and three baselines",
  help = paper.ni .. [[.

Each method is fitted to the raw pixels. The published affinity is |Z| + |Zᵀ|
(abs); lrrlab's (neighbours) stands beside it. The baselines run at their defaults.]],
  input = "ten people of Extended Yale B, as in yaleb10.mat",
  params = {
    { name = "lambda", type = "number", default = 0.18, positive = true, help = "of LRR and LRR-PSD" },
    comparison.seeds, input.params,
  },

  run = function(p)
    local data = input.read(p)
    local truth, runs = comparison.truth(data), { seeds = p.seeds }
    paper.expect(data, 2016, 640)

    local rows = {}
    for i, method in ipairs(METHODS) do
      local fit = lab.fit(method.name, data.X, { lambda = method.takes_lambda and p.lambda })
      local abs = comparison.group(fit:affinity("abs"), truth, runs)
      local neighbours = comparison.group(fit:affinity("neighbours"), truth, runs)
      rows[i] = { method.name, method.published, 100 * abs.accuracy, 100 * abs.accuracy_sd, 100 * neighbours.accuracy }
    end

    local results = lab.table({ "method", "published", "abs", "abs_sd", "neighbours" }, rows)
    return {
      summary = {
        data.summary[1],
        ("one-to-one accuracy in %%, over %d seeds; λ %g for lrr and lrr-psd"):format(p.seeds, p.lambda),
        tostring(results),
      },
      table = results,
    }
  end,
}
