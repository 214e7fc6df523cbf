--- Maps and reports the defects that a model finds, for the recipes defects and apply.
local lab = require("lrrlab")
local findings = require("lib.findings")
local model = require("lib.model")
local pictures = require("lib.pictures")
local report = require("lib.report")

local defects = {}

defects.truth_param = { name = "truth", help = "masks of the defects to judge the maps by; a good picture needs none" }

local COLUMNS = lab.samples.columns({ "p_value", "x", "y", "map" })

--- Is pictures.list for a model's channel.
---@param p table
---@param channel integer? 0 or nil for all
---@return Set set, string[] names
function defects.pictures(p, channel)
  return pictures.list(p, { labels = p.labels, channel = channel ~= 0 and channel or nil, strict = p.strict })
end

--- Refuses a matrix, and a truth that matches nothing, before any work is done.
---@param p table
---@param channel integer?
function defects.check(p, channel)
  if lab.dataset.is_matrix(p.input) then lab.refuse("defects are found in pictures, not in a matrix") end
  local _, names = defects.pictures(p, channel)
  if p.truth then lab.maps.truth(p.truth, names) end
end

--- Returns the rate of false alarms that is asked for, if any.
---@param p table
---@return number?
function defects.rate(p) return p.false_alarms or rawget(p, "good") and not p.threshold and 0.01 or nil end

--- Writes the maps, masks and overlays of p.input, or of its shard, and returns its rows.
---@param learned Model
---@param p table
---@return Table
function defects.map(learned, p)
  local set, cut = defects.pictures(p, learned.channel), learned.threshold
  return lab.table(COLUMNS, pictures.each(p, "mapping defects", function(picture, row)
    local found, cause = learned:map(set, picture.place)
    if not found then return cause end
    local flagged = found.score > cut
    local map = lab.maps.render(found.M, found.image, { white = 2 * math.max(cut, 1) })
    row.score, row.outlier, row.p_value = found.score, flagged, found.p_value
    row.map, row.x, row.y = "maps/" .. picture.stem .. ".png", map:peak()
    map:write(row.map)
    map:write_mask("masks/" .. picture.stem .. ".png", { above = flagged and math.max(cut, 0) or found.M:max() })
    map:write_overlay("overlays/" .. picture.stem .. ".jpg")
  end))
end

--- Is defects.map for the recipe apply.
---@param learned Model
---@param p table
---@return Table
function defects.apply(learned, p)
  for _, name in ipairs({ "features", "export", "link", "shape" }) do
    if p[name] then lab.refuse(("--%s does not apply to a model of defects: leave it out"):format(name)) end
  end
  defects.check(p, learned.channel)
  return defects.map(learned, p)
end

--- Adds the accuracy against p.truth to a result.
---@param result table
---@param mapped { sample: string[], map: string[], score: number[], outlier: boolean[] }
---@param truth Truth
local function judge(result, mapped, truth)
  local metrics, labels, auc, marked, unused = result.metrics, {}, truth:pool(mapped.sample, mapped.map)
  if unused > 0 then
    lab.warn(("%s of --truth match no picture, or several: a picture without a mask counts as good")
      :format(report.plural(unused, "mask")))
  end
  for i, is_marked in ipairs(marked) do labels[i] = is_marked and "bad" or "good" end
  local e = lab.metrics.evaluate(labels, { outlier_label = "bad", scores = mapped.score, flagged = mapped.outlier })
  local line = ("AUC %.3f over pixels"):format(auc)
  metrics.pixel_auc = auc
  if e.roc then
    metrics.auc, metrics.f1, metrics.precision, metrics.recall = e.roc.auc, e.f1, e.precision, e.recall
    line = ("AUC %.3f over pictures and %.3f over pixels; the flags have precision %.3f and recall %.3f")
      :format(e.roc.auc, auc, e.precision, e.recall)
  end
  table.insert(result.summary, "against the truth: " .. line)
  table.insert(result.findings, { text = "Against your truth: " .. line })
end

--- Makes a recipe's result of the rows that defects.map gave.
---@param learned Model
---@param results Table
---@param p table
---@return table
function defects.summarize(learned, results, p)
  local set, names = defects.pictures(p, learned.channel)
  local facts, cut = learned.defects, learned.threshold
  local rows, mapped, flagged = results:rows(), { sample = {}, label = {}, map = {}, score = {}, outlier = {} }, 0
  for _, row in ipairs(pictures.done(rows, "map")) do
    row.label, row.outlier = tostring(row.label or ""), row.score > cut
    for name, column in pairs(mapped) do column[#column + 1] = row[name] end
    flagged = flagged + (row.outlier and 1 or 0)
  end
  pictures.warn(rows, "map")

  local found = ("%d of %s flagged"):format(flagged, report.plural(#mapped.map, "picture"))
  local position = ("explains %.0f%% of the variance"):format(100 * facts.position)
  local held = learned.false_alarms
  local rate = held and model.describe_rate(learned, defects.rate(p))
    or "no rate of false alarms is held: that needs known good pictures, as --good"
  local result = {
    table = results, metrics = { outliers = flagged, threshold = cut, false_alarms = held, position = facts.position },
    summary = {
      ("learned from %d pictures of %d × %d patches, as %s; position %s"):format(
        facts.pictures, facts.across, facts.down, facts.chain, position),
      ("%s, with a score above %.3g; see maps/, masks/ and overlays/"):format(found, cut), rate,
    },
    findings = { {
      text = found, trust = held and held <= 0.05 and "clear" or "doubtful",
      detail = ("A picture is flagged if it scores above %.3g; a usual good one scores 1. %s."):format(
        cut, (rate:gsub("^.", string.upper))),
    } },
    chosen = {
      { name = "position", value = position, reason = "the more it does, the nearer a patch's matches must lie" },
      { name = "subspaces", value = facts.subspaces, reason = "by the number of patches" },
    },
  }
  if p.outlier_label then
    findings.evaluate({ data = { labels = mapped.label }, scores = mapped.score, flagged = mapped.outlier }, p, result)
  end
  if p.truth then judge(result, mapped, lab.maps.truth(p.truth, names)) end
  result.sections = { lab.report.samples("Defects", results, {
    text = "All maps share one scale: yellow is twice the threshold. Click a picture to see it large.",
    pictures = set, threshold = cut, outlier_label = p.outlier_label,
    commands = {
      threshold = { without = { "false-alarms" } },
      good = { recipe = rawget(p, "model") and "defects" or nil, without = { "threshold" } },
    },
    maps = { { name = "map", folder = "maps" }, { name = "mask", folder = "masks", kind = "mask" } },
  }) }
  return result
end

return defects
