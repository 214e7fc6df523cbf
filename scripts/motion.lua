local lab = require("lrrlab")
local report = require("lib.tracks")

--- Returns the k, of up to 8, with the widest gap in any fit's spectrum, and the next best if it is close.
--- Evidence would favour groups of one size, which a small object and its background are not.
local function widest_gap(affinities, tracks)
  local most, all = math.min(8, math.floor(tracks / 5)), { { k = 1, gap = 0 } }
  for _, W in ipairs(affinities) do
    local _, details = lab.spectral(W, most)
    for _, candidate in ipairs(details.candidates) do all[#all + 1] = candidate.k <= most and candidate or nil end
  end
  table.sort(all, function(a, b) return a.gap > b.gap end)
  for _, other in ipairs(all) do
    if other.k ~= all[1].k then return all[1].k, other.gap > 0.8 * all[1].gap and other.k or nil end
  end
  return all[1].k
end

--- Fits the tracks, and returns the fits and the number of rows that they saw.
---@param X Matrix
---@param k integer?
---@return Fit[], integer
local function fit_tracks(X, k, p)
  -- Each rigid body's tracks span at most four dimensions. Twice as many leading directions will do.
  local U = X:svd(8 * math.max(k or 5, 3))
  local reduced, fits, task = U:t() * X, {}, { purpose = "groups", rank = 4 * (k or 3), tol = 1e-3 }
  -- How much of a track is noise differs from video to video, so suggest a range of λ.
  for i, lambda in ipairs(lab.motion.lambdas(reduced)) do
    task.lambda = lambda
    fits[i] = lab.fit(p.method, reduced, { lambda = p.lambda }, task)
    if fits[i].lambda ~= lambda then return { lab.fit(p.method, X, { lambda = p.lambda }, task) }, X.rows end
  end
  return fits, reduced.rows
end

---@return Segmented
local function segment(tracks, k, p)
  -- Fit the tracks that are complete and not erratic.
  local clip = lab.motion.clip(tracks.X)
  local fits, rank = fit_tracks(clip:matrix{ center = p.normalize == "center" }, k, p)
  -- Angles between samples need Z as factors, which a sparse Z does not have.
  local affinity, affinities = p.affinity or fits[1].rank and "angular" or "abs", {}
  for i, fit in ipairs(fits) do affinities[i] = fit:affinity(affinity) end

  -- Keep the groups that best predict each of their tracks, and cut the affinity most cleanly.
  local found = {
    tracks = tracks, clip = clip, k = k, tried = #fits, rank = rank, affinity = affinity, unconverged = 0,
  }
  if not k then found.k, found.second_k = widest_gap(affinities, #clip.complete) end
  for i, fit in ipairs(fits) do
    local groups, details = lab.spectral(affinities[i], found.k)
    local surprise, cut = clip:surprise(groups), 1e-3
    for j = 1, found.k do cut = cut + details.spectrum[j] end
    local cost = surprise + math.log(cut)
    if not found.groups or cost < found.cost then
      found.groups, found.confidence, found.surprise, found.cost = groups, details.confidence, surprise, cost
      found.lambda, found.scores = fit.lambda, fit.has_scores and fit.scores or nil
    end
    found.unconverged = found.unconverged + (fit.converged and 0 or 1)
  end

  -- Spectral clustering always splits: see whether one motion would do as well.
  local together = {}
  for i in ipairs(found.groups) do together[i] = 1 end
  found.unclear = found.k > 1 and clip:surprise(together) <= found.surprise
  if found.unclear and not k then found.k, found.groups = 1, together end

  -- Any other track joins the motion that predicts the points it has.
  found.groups = clip:extend(found.groups)
  return found
end

return lab.recipe{
  summary = "group feature tracks by rigid motion",
  help = [[
A folder is a benchmark: every sequence in it is segmented and scored, and
without --k each one's number of labelled motions is taken as given.]],
  input = "a CSV of track,frame,x,y, a Hopkins 155 .mat file, or a folder of them",
  params = {
    { name = "k", type = "integer", min = 1, help = "number of motions, with the background; unset, it is estimated" },
    { name = "method", default = "lrr", help = "how tracks explain one another, with any options: ssc:lambda=20" },
    { name = "lambda", type = "number", positive = true, help = "weight of the error term; unset, the best of eight" },
    { name = "affinity", help = "weights between tracks: angular, neighbours or abs; unset, suits the method" },
    { name = "normalize", default = "center", choices = { "center", "none" }, help = "none keeps pixel coordinates" },
    { name = "labels", help = "a variable, column or file of labels, or none; they only score the result" },
    { name = "var", help = "the tracks in a .mat or .npz file" },
  },

  run = function(p)
    local options = { var = p.var, labels = p.labels }
    local sequences = lab.motion.sequences(p.input)
    if not sequences then return report.result(segment(lab.motion.read(p.input, options), p.k, p), p) end

    return report.benchmark(lab.parallel(sequences, function(sequence)
      local tracks = lab.motion.read(sequence.path, options)
      -- Benchmarks give the number of motions with each sequence.
      local labelled = lab.metrics.evaluate(tracks.labels or {}).classes
      local ok, found = pcall(segment, tracks, p.k or labelled > 0 and labelled or nil, p)
      if not ok then error(("%s: %s"):format(sequence.name, found), 0) end
      found.name = sequence.name
      return found
    end, { task = "sequences" }), p)
  end,
}
