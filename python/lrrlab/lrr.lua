--- Solves LRR for the Python estimator.
local lab = require("lrrlab")

return lab.recipe{
  input = "X as .npy, a sample a column",
  params = { { name = "method", required = true, help = "lrr, with its options" } },
  run = function(p)
    local ok, fit = pcall(function() return lab.fit(p.method, lab.matrix.read(p.input)) end)
    if not ok then lab.refuse(lab.cause(fit)) end
    local left, values, right = fit:factors()
    lab.matrix.write("error.npy", fit:E())
    lab.matrix.write("scores.npy", lab.matrix.new(fit.scores))
    if left then
      lab.matrix.write("left.npy", left)
      lab.matrix.write("values.npy", lab.matrix.new(values))
      lab.matrix.write("right.npy", right)
    end
    return {
      metrics = {
        lambda = fit.lambda, objective = fit.objective, gap = fit.gap, iterations = fit.iterations, rank = #values,
      },
    }
  end,
}
