local lab = require("lrrlab")
local comparison = require("lib.comparison")
local input = require("lib.input")
local steps = require("lib.steps")
local tabulation = require("lib.tabulation")
local trials = require("lib.trials")

local function named(params, name)
  for _, param in ipairs(params) do
    if param.name == name then return param end
  end
end

return lab.recipe{
  summary = "run several methods on labelled data, and tabulate accuracy, NMI, ARI, AUC and time",
  help = [[
Every method gets the same features and seeds, and is grouped twice: by the
affinity that it was published with (own), and by --affinity (shared). As in the
LRR papers, all samples are fitted, AUC scores how the known outliers rank, and
the rest scores how the other samples group, with the outliers left out.

--z and --scores add a result from elsewhere, with the samples in input order.]],
  input = "one or more, each " .. input.help,
  more_inputs = true,
  params = {
    { name = "methods", default = "lrr lrr-psd pca rpca1 rpca21 ssc ensc sim gaussian linear",
      help = "built in or plugins, with any options: \"lrr ssc:alpha=50\"" },
    { name = "z", help = "n × n coefficients computed elsewhere: Z.npy, or mine.mat:Z" },
    { name = "scores", help = "n outlier scores computed elsewhere, the larger the more of an outlier" },
    { name = "k", type = "integer", min = 1, help = "number of groups; unset, the number of classes" },
    trials.params, comparison.seeds, named(steps.group_params, "affinity"), named(steps.params, "normalize"),
    named(steps.params, "outlier-label"), input.params,
    { name = "features", help = "steps from picture to column, as \"pixels:size=32 + hog\"; by default pixels" },
  },

  run = function(p)
    -- A wrong name or file fails here, before any fit.
    lab.check_affinity(p.affinity)
    if p.features == "auto" then lab.refuse("--features auto would choose those that suit LRR: name the features") end
    local methods, sets = lab.methods(p.methods), trials.read(p)
    methods[#methods + 1] = comparison.computed_elsewhere(sets, p)

    -- A trial is a whole input, or a random subset of its classes. Methods run one
    -- at a time, so that the timings are fair, and one that fails keeps its row.
    local scored = {}
    for _, set in ipairs(sets) do
      for _, trial in ipairs(set.trials) do
        for _, method in ipairs(methods) do
          scored[#scored + 1] = comparison.score(method, trial, trials.prepare(trial, method, p), p)
        end
      end
    end

    -- Average each method over its trials, and write the tables and figures.
    return tabulation.result(scored, sets, p)
  end,
}
