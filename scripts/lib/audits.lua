--- Turns an audit into what a recipe returns: the counts, and the report.
local lab = require("lrrlab")
local batches = require("lib.batches")
local result = require("lib.result")
local studies = require("lib.studies")
local verdicts = require("lib.verdicts")

local count, plural, percent = studies.count, studies.plural, studies.percent

local audits = {}

--- A gallery shows this many pairs, or suspects.
local SHOWN = 300

--- Counts the texts that are not empty, as "blurred (2), blank (1)".
---@param texts string[]
---@return string?
local function tally(texts)
  local kinds, counts = {}, {}
  for _, text in ipairs(texts) do
    if text ~= "" and not counts[text] then kinds[#kinds + 1] = text end
    counts[text] = (counts[text] or 0) + 1
  end
  table.sort(kinds, function(a, b) return counts[a] > counts[b] or counts[a] == counts[b] and a < b end)
  for k, kind in ipairs(kinds) do kinds[k] = ("%s (%d)"):format(kind, counts[kind]) end
  return kinds[1] and table.concat(kinds, ", ")
end

--- Makes a gallery of the first of some items, each of two pictures.
---@param items { [1]: integer, [2]: integer, name: string, note: string, group: string? }[]
local function gallery(audit, title, text, items)
  local options = { items = {}, names = {}, notes = {}, groups = items[1] and items[1].group and {}, size = 96 }
  for k = 1, math.min(#items, SHOWN) do
    options.items[k], options.names[k], options.notes[k] = { items[k][1], items[k][2] }, items[k].name, items[k].note
    if options.groups then options.groups[k] = items[k].group end
  end
  options.text = text .. (#items > SHOWN and (" These are the first %d of %d."):format(SHOWN, #items) or "")
  if not audit.data.set then options.items = nil end
  return items[1] and lab.report.gallery(title, audit.data.set and audit.data, options)
end

---@param r Result
---@param audit Audit
local function say_copies(r, audit)
  local names, kinds, items, leaks, clashes, others = audit.data.names, {}, {}, {}, {}, {}
  for k, pair in ipairs(audit.pairs) do
    local leak, clash = verdicts.conflicts(audit, pair)
    kinds[k] = pair.kind
    table.insert(leak and leaks or clash and clashes or others, {
      pair.a, pair.b, name = names[pair.a] .. " and " .. names[pair.b], clash = clash,
      note = ("%s, %.2f%s"):format(pair.kind, pair.similarity, clash and leak and ", two labels" or ""),
      group = leak and "Across splits" or clash and "Under two labels" or "Within a split and label",
    })
  end
  local two_labels = #clashes + count(leaks, function(item) return item.clash end)
  r:say{
    text = ("%s of copies"):format(plural(#kinds, "pair"))
      .. (#leaks > 0 and (", %d across splits"):format(#leaks) or "")
      .. (two_labels > 0 and (", %d under two labels"):format(two_labels) or ""),
    detail = result.clauses(tally(kinds), not audit.data.set and "in a matrix only nearly equal samples count"),
    metrics = { pairs = #kinds, pairs_across_splits = #leaks, pairs_with_two_labels = two_labels },
  }
  for _, list in ipairs({ leaks, clashes, others }) do
    for _, item in ipairs(list) do items[#items + 1] = item end
  end
  r:show(gallery(audit, "Copies", "pairs.csv lists them all.", items))
end

--- Names the pairs of classes of which over a quarter are taken for the other.
---@param audit Audit
local function say_confused(r, audit)
  local sizes, mixed, said, review = {}, {}, {}, audit.review
  for i, label in ipairs(audit.labels) do
    local rival = review.margins[i] and review.margins[i] > 0 and review.rivals[i]
    sizes[label] = (sizes[label] or 0) + 1
    if rival then
      local a, b = label < rival and label or rival, label < rival and rival or label
      mixed[a] = mixed[a] or {}
      mixed[a][b] = (mixed[a][b] or 0) + 1
    end
  end
  for a, others in pairs(mixed) do
    for b, n in pairs(others) do
      if n >= 5 and n > (sizes[a] + sizes[b]) / 4 then
        said[#said + 1] = ("%s and %s (%d of %d)"):format(a, b, n, sizes[a] + sizes[b])
      end
    end
  end
  table.sort(said)
  r:say(said[1] and {
    text = plural(#said, "pair") .. " of classes confused throughout", metrics = { confused = #said },
    detail = table.concat(said, ", ", 1, math.min(#said, 12)) .. (#said > 12 and " and others" or ""),
  })
end

---@param r Result
---@param audit Audit
local function say_labels(r, audit)
  local agreement, review, names, items = audit.agreement, audit.review, audit.data.names, {}
  if audit.labels and not agreement then
    r:say{ text = "labels not checked", detail = "that needs two labels, and two samples of one" }
  end
  if audit.plain or not agreement then return end
  -- Hard samples only just pass for suspects. Most wrong labels do so by far.
  local middle = audit.suspects[math.ceil(#audit.suspects / 2)]
  r:say{
    text = plural(#audit.suspects, "suspect label"), metrics = { suspects = #audit.suspects, agreement = agreement },
    detail = ("left out in turn, %s of the samples get their own label"):format(percent(agreement)),
    trust = agreement < 0.5 and "guess" or (not middle or review.margins[middle] > 0.5) and "clear" or "doubtful",
  }
  say_confused(r, audit)
  for k, i in ipairs(audit.suspects) do
    items[k] = { i, review.examples[i], name = names[i],
      note = ("%s, but looks like %s, %.2f"):format(audit.labels[i], review.rivals[i], review.margins[i]) }
  end
  r:show(gallery(audit, "Labels",
    "The likeliest wrong labels come first, each beside the nearest sample of its suggested class.", items))
end

---@param audit Audit
local function decisions(audit)
  local confidence = {}
  for i, margin in pairs(audit.data:column("label_score")) do
    confidence[i] = math.max(0, math.min(1, 0.5 + (audit.review.suspect - margin) / 2))
  end
  return lab.report.samples("Decisions", audit.data:with{ confidence = confidence }, {
    by_label = audit.labels ~= nil, threshold = audit.cut, commands = { threshold = {}, corrections = {} },
    text = "Mark a sample good to keep it or bad to drop it, or move it to another label; the least sure come first. "
      .. "Export the corrections and run again, and clean.csv follows them. A high score marks an off-topic sample.",
  })
end

---@param audit Audit
---@param p table
---@return Result
function audits.result(audit, p)
  local data, r = audit.data, result.new(audit.data:results())
  local faults, kept, checked = {}, count(audit.keep), count(audit.checked, function(mark) return mark ~= "" end)
  for _, fault in ipairs(audit.faults) do faults[#faults + 1] = fault ~= "" and fault or nil end
  for _ in ipairs(data.skipped) do faults[#faults + 1] = "unreadable" end
  r:note(data.summary[1])
  if audit.agreement then studies.say_features(r, "features", audit.review.ratings, "error") end
  r:say(audit.plain and {
    text = ("left out: the search for %soff-topic pictures"):format(audit.agreement and "wrong labels and " or ""),
    detail = result.clauses("plain features do not show what these pictures hold", audit.agreement
      and ("they give only %s of the labels"):format(percent(audit.agreement)), "add --features dino"),
    trust = "doubtful", metrics = { left_out = 1 },
  } or nil)
  say_labels(r, audit)
  say_copies(r, audit)
  r:say{
    text = plural(#faults, data.set and "bad picture" or "bad sample"),
    metrics = { outliers = #faults, threshold = audit.cut },
    detail = result.clauses(tally(faults), not (audit.cut or audit.plain) and "too few to tell what is off-topic"),
  }
  batches.say_labels(r, audit, p)
  r:say(checked > 0 and {
    text = "your corrections decide " .. plural(checked, "sample"), metrics = { checked = checked },
  } or nil)
  r:say{
    text = ("%d of %d kept in clean.csv"):format(kept, #data + #data.skipped), metrics = { kept = kept },
    detail = audit.suspects[1] and "a suspect label stays until you correct it",
  }
  r:show(decisions(audit))
  return r
end

return audits
