--- Saliency as LRR's error over a picture's patches (Lang et al. 2012).
local lab = require("lrrlab")
local pictures = require("lib.pictures")

local columns = lab.samples.columns({ "map", "x", "y", "auc", "f_measure", "mae" })
local plain_detail = 180 -- A scene's small patches need only as many pixels as this many of a grid.

--- Scores each patch by how badly the other patches explain it.
---@param X Matrix
---@return number[]
local function unexplained(X, p)
  return lab.saliency.errors(X, { method = p.method, lambda = p.lambda })
end

--- Maps a picture by its colours, edges and layout.
---@param image Image
---@return Matrix
local function plain_salience(image, p)
  local scene = lab.saliency.scene(image)
  local salience = scene:spread({
    unexplained(scene:colors(), p),
    unexplained(scene:edges(), p),
    unexplained(scene:layout(), p),
  })
  if p.priors then salience = salience:times(scene:center_prior()):times(scene:border_prior()) end
  return salience
end

--- Maps a picture by an extractor's grid of patches.
---@param image Image
---@return Matrix
local function grid_salience(image, p)
  local grid, _, across, down = lab.features.grid(image, p.features, { patches = p.patches })
  -- A network tells the patches of a flat picture apart by their positions alone.
  if grid:norm() == 0 or lab.saliency.scene(image):layout():norm() == 0 then return lab.matrix.zeros(1, 1) end
  local X = lab.features.transform(grid, "unit")
  local components = lab.features.transform(X, "pca:dims=64,center=false")
  local scores = lab.saliency.diffuse(X, unexplained(components, p))
  if p.priors then
    local center, border = lab.saliency.center_prior(across, down), lab.saliency.border_errors(X, across)
    scores = scores + lab.saliency.diffuse(X, center) + 3 * lab.saliency.diffuse(X, border)
  end
  local salience = lab.maps.refine(scores:reshape(down, across), image)
  -- The cube darkens the background, so that Otsu's threshold falls at the object's edge.
  salience = salience - salience:min()
  return salience:times(salience):times(salience)
end

local function run(p)
  local set, names = pictures.list(p)
  local truth = p.truth and lab.maps.truth(p.truth, names)
  return lab.table(columns, pictures.each(p, "mapping saliency", function(picture, row)
    local image, cause = lab.maps.read(set, picture.place, { patches = p.features and p.patches or plain_detail })
    if not image then return cause end
    local map = lab.maps.render((p.features and grid_salience or plain_salience)(image, p), image)
    row.map = "maps/" .. picture.stem .. ".png"
    row.x, row.y = map:peak()
    map:write(row.map)
    if p.overlay then map:write_overlay("overlays/" .. picture.stem .. ".jpg") end
    if p.mask then map:write_mask("masks/" .. picture.stem .. ".png") end
    if truth then
      local accuracy
      accuracy, row.note = truth:compare(picture.name, map)
      for name, value in pairs(accuracy or {}) do row[name] = value end
    end
  end))
end

local function maps_section(results, p)
  return lab.report.samples("Saliency", results, {
    text = "Yellow stands out most, and dark blue least. Click a picture to see it large.",
    pictures = pictures.list(p),
    maps = { { name = "map", folder = "maps" }, { name = "mask", folder = "masks", kind = "mask" } },
  })
end

local function summarize(results, p)
  local rows = results:rows()
  local mapped, judged = pictures.done(rows, "map"), pictures.having(rows, "auc")
  pictures.warn(rows, "map")

  local summary, metrics = {
    ("mapped %d of %d pictures into maps/"):format(#mapped, #rows),
    ("%s on %s, %s centre and border priors"):format(
      p.method, p.features or "colours, edges and layout", p.priors and "with" or "without"),
  }, {}
  if #judged > 0 then
    for _, name in ipairs({ "auc", "f_measure", "mae" }) do metrics[name] = pictures.mean(judged, name) end
    summary[3] = ("AUC %.3f, F-measure %.3f, MAE %.3f (means over %d pictures)"):format(
      metrics.auc, metrics.f_measure, metrics.mae, #judged)
  end
  local findings = { {
    text = ("Mapped %d of %d pictures"):format(#mapped, #rows),
    detail = "A map shows what stands out within its own picture, so maps are not on one scale."
      .. (p.truth and "" or " To score them, give masks or fixations as --truth."),
  }, summary[3] and { text = "Against your truth: " .. summary[3] } }
  return {
    summary = summary, findings = findings, metrics = metrics, table = results, sections = { maps_section(results, p) },
  }
end

return lab.recipe{
  summary = "map what stands out in each picture",
  input = "a picture or video, or a folder, pattern or CSV list of pictures",
  params = {
    { name = "features", help = "what describes the patches, such as dino; by default colours, edges and layout" },
    { name = "patches", type = "integer", default = 300, min = 16, max = 2000,
      help = "with --features, about how many patches a picture has" },
    { name = "priors", default = true, help = "favour the centre, and what is cut off from the border" },
    { name = "truth", help = "a folder of masks, or a CSV of fixations (file, x, y), to judge the maps by" },
    { name = "mask", default = false, help = "also write masks/<stem>.png" },
    { name = "overlay", default = true, help = "write overlays/<stem>.jpg" },
    { name = "method", default = "lrr", help = "what scores the patches: any method that gives scores" },
    { name = "lambda", type = "number", positive = true, help = "weight of the error; 0.2 for lrr" },
    pictures.params,
  },
  run = run,
  summarize = summarize,
}
