--- Regions by multi-task low-rank affinity pursuit (Cheng et al. 2011).
local lab = require("lrrlab")
local pictures = require("lib.pictures")

local COLUMNS = lab.samples.columns({ "regions", "rand_index", "variation" })
local PATCHES = 300

--- Describes the superpixels in several ways, each a matrix with a column for each.
---@param superpixels Superpixels
---@param image Image
---@param chain string?
---@return Matrix[]
local function describe(superpixels, image, chain)
  local views = { superpixels:colors(), superpixels:textures() }
  if chain then
    local grid, _, across = lab.features.grid(image, chain, { patches = PATCHES })
    if grid:norm() > 0 then
      views[3] = superpixels:pool(lab.features.transform(grid, "unit | pca:dims=64,center=false"), across)
    end
  end
  return views
end

---@param image Image
---@return Regions
local function segment(image, p)
  local superpixels = lab.segment.superpixels(image)
  local views = describe(superpixels, image, p.features)
  if views[1].cols == 1 then return superpixels:cut(lab.matrix.zeros(1, 1)) end -- A picture of one pixel.
  -- With weights in this scale, the rank does not grow with the number of superpixels.
  local scale = 1 / math.sqrt(views[1].cols)
  local S = lab.lrr_multitask(views, { lambda = 3 * scale, alpha = scale }):Z()
  return superpixels:cut(superpixels:graph(S + S:t()), p.k)
end

local function run(p)
  if lab.dataset.is_matrix(p.input) then lab.refuse("segment takes pictures or a video, not a matrix") end
  local set, names = pictures.list(p)
  local truth = p.truth and lab.segment.truth(p.truth, names)
  return lab.table(COLUMNS, pictures.each(p, "segmenting", function(picture, row)
    local image, cause = lab.maps.read(set, picture.place, { patches = PATCHES })
    if not image then return cause end
    local regions = segment(image, p)
    row.regions = regions.count
    regions:write("regions/" .. picture.stem .. ".png")
    regions:write_overlay("overlays/" .. picture.stem .. ".jpg")
    if truth then
      local agreement
      agreement, row.note = truth:compare(picture.name, regions)
      for name, value in pairs(agreement or {}) do row[name] = value end
    end
  end))
end

local function summarize(results, p)
  local rows = results:rows()
  local done = pictures.done(rows, "regions")
  local metrics = { regions = pictures.mean(done, "regions") }
  local summary = {
    ("cut %d of %d pictures into regions/"):format(#done, #rows),
    ("%.1f regions a picture, by colours and textures%s"):format(
      metrics.regions, p.features and " with " .. p.features or ""),
  }
  local findings = { {
    text = ("Cut %d of %d pictures into %.1f regions on average"):format(#done, #rows, metrics.regions),
    detail = p.k and "--k set the number of regions."
      or "The number of regions is estimated for each picture. For finer or coarser ones, give --k.",
  } }
  if p.truth then
    local judged = pictures.judged(done, "rand_index")
    metrics.rand_index, metrics.variation = pictures.mean(judged, "rand_index"), pictures.mean(judged, "variation")
    summary[3] = ("Rand index %.3f, variation of information %.3f bits (means over %d pictures)"):format(
      metrics.rand_index, metrics.variation, #judged)
    findings[2] = { text = "Against your truth: " .. summary[3] }
  end
  pictures.warn(rows, "regions")
  local shown = lab.report.samples("Regions", results, {
    text = "Each region has a colour of its own. Click a picture to see it large.",
    pictures = pictures.list(p),
    maps = { { name = "regions", folder = "regions", kind = "regions" } },
  })
  return { summary = summary, findings = findings, metrics = metrics, table = results, sections = { shown } }
end

return lab.recipe{
  summary = "cut each picture into regions",
  input = "a picture or video, or a folder, pattern or CSV list of pictures",
  params = {
    { name = "k", type = "integer", min = 1, max = 255, help = "regions a picture; unset, estimated for each" },
    { name = "features", help = "what describes the superpixels beside colours and textures, such as dino" },
    { name = "truth", help = "a folder of label pictures, or of BSDS's .mat files, to judge the regions by" },
    pictures.params,
  },
  run = run,
  summarize = summarize,
}
