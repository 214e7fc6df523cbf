-- Try it: lrrlab run cluster <input> --features NAME
local lab = require("lrrlab")

return lab.transform{
  name = "NAME",
  summary = "subtracts each feature's median",
  -- Optional. What it returns is passed to apply, and saved in a model.
  learn = function(X)
    return { median = X:median("rows") }
  end,
  -- Treat each column on its own: new samples come in batches.
  apply = function(X, _, learned)
    return X - learned.median
  end,
}
