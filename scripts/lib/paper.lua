--- What the recipes that reproduce the papers share.
local lab = require("lrrlab")

local paper = {}

paper.liu = "Liu, Xu and Yan, Exact Subspace Segmentation and Outlier Detection by Low-Rank Representation, 2012"
paper.ni = "Ni and others, Robust Low-Rank Subspace Segmentation with Semi-Definite Guarantees, 2010"

--- Declares the number of random trials.
---@param default integer
function paper.trials(default)
  return { name = "trials", type = "integer", default = default, min = 1, max = 1e4, help = "draws of the data" }
end

--- Draws the data of Figures 2 and 3, where a fraction gamma of the samples are outliers.
---@param draw { gamma: number, trial: integer, magnitude: number?, features: integer? }
---@return Synthetic
function paper.draw(draw)
  return lab.synth.subspaces{
    features = draw.features or 500, subspaces = 5, dimension = 5, per_subspace = 40, rotated = true,
    outliers = math.floor(200 * draw.gamma / (1 - draw.gamma) + 0.5), magnitude = draw.magnitude, trial = draw.trial,
  }
end

--- Runs every trial of every setting in parallel, and averages each of the
--- numbers that `measure` returns into its setting.
---@param settings table[]
---@param trials integer
---@param measure fun(setting: table, trial: integer): table<string, number>
function paper.average(settings, trials, measure)
  local results = lab.parallel(#settings * trials, function(job)
    return measure(settings[(job - 1) % #settings + 1], math.ceil(job / #settings))
  end, { task = "trials" })
  for i, setting in ipairs(settings) do
    for name in pairs(results[i]) do
      local sum = 0
      for job = i, #results, #settings do sum = sum + results[job][name] end
      setting[name] = sum / trials
    end
  end
end

--- Writes a figure as PNG, SVG and PDF, and returns it.
---@param name string
---@param figure Figure
---@return Figure
function paper.save(name, figure)
  for _, extension in ipairs({ ".png", ".svg", ".pdf" }) do figure:write(name .. extension) end
  return figure
end

--- Warns if the input is not the data that the published figures are for.
---@param data Samples
function paper.expect(data, features, samples)
  if data.X.rows ~= features or data.X.cols ~= samples then
    lab.warn(("the published figures are for %d samples × %d features, so they do not apply"):format(samples, features))
  end
end

return paper
