local lab = require("lrrlab")
local comparison = require("lib.comparison")
local input = require("lib.input")
local paper = require("lib.paper")

local METHODS = {
  { name = "pca", acc = 77.15, auc = 0.9653, parameter = "rank", grid = { 50, 100, 200, 300 } },
  { name = "rpca1", acc = 82.97, auc = 0.9819, parameter = "lambda", grid = { 0.02, 0.03, 0.04, 0.05 } },
  { name = "rpca21", acc = 83.72, auc = 0.9863, parameter = "lambda", grid = { 0.3, 0.4, 0.5, 0.6 } },
  { name = "lrr", acc = 86.13, auc = 0.9927, parameter = "lambda", grid = { 0.15, 0.2, 0.25, 0.3 } },
}
local COLUMNS = { "method", "published_acc", "acc_abs", "acc_neighbours", "published_auc", "auc" }

return lab.recipe{
  summary = "Table 1 of Liu, Xu and Yan: grouping faces and finding outliers in Yale-Caltech",
  help = paper.liu .. [[.

Each method is fitted to the raw 20 × 20 pixels of all pictures. The known
outliers are then removed, and each group takes its most common label. The paper
names no parameters, so the labels choose each one, from four, by AUC. It names
no affinity, so the plain one (abs) stands beside lrrlab's (neighbours).]],
  input = "Yale-Caltech: a sub-folder per person and one of outliers, or a matrix with --labels",
  params = {
    { name = "outlier-label", default = "outlier", help = "the label of the known outliers" },
    comparison.seeds, input.params,
  },

  run = function(p)
    local data = input.read(p)
    local truth = comparison.truth(data, p.outlier_label)
    paper.expect(data, 400, 1813)

    local function accuracy(fit, affinity)
      return 100 * comparison.group(fit:affinity(affinity), truth, { seeds = p.seeds }).majority_accuracy
    end
    local rows, curves, tried = {}, {}, {}
    for i, method in ipairs(METHODS) do
      local best
      for _, value in ipairs(method.grid) do
        local name = ("%s:%s=%g"):format(method.name, method.parameter, value)
        local fit = lab.fit(name, data.X)
        local roc = comparison.roc(fit.scores, truth)
        tried[#tried + 1] = { name, fit.rank, roc.auc }
        if not best or roc.auc > best.roc.auc then best = { name = name, fit = fit, roc = roc } end
      end
      curves[i] = best
      rows[i] = {
        method = best.name, acc_abs = accuracy(best.fit, "abs"), acc_neighbours = accuracy(best.fit, "neighbours"),
        auc = best.roc.auc, published_acc = method.acc, published_auc = method.auc,
      }
    end

    local results, lrr = lab.table(COLUMNS, rows), rows[#rows]
    return {
      summary = {
        data.summary[1],
        ("majority-label accuracy in %%, over %d seeds; the labels chose each parameter, by AUC"):format(p.seeds),
        tostring(results),
      },
      metrics = { accuracy = lrr.acc_abs / 100, auc = lrr.auc },
      table = results,
      sections = {
        lab.report.table("Table 1", results),
        lab.report.figure("ROC curves", comparison.save("roc", comparison.plot_roc(curves))),
        lab.report.table("Every parameter tried", lab.table({ "method", "rank", "auc" }, tried)),
      },
    }
  end,
}
