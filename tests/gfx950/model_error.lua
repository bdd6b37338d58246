-- Sets the cost model against the MI355X times in aiter's a4w4_blockscale_tuned_gemm.csv. Each row's winner
-- is modelled as a prefill kernel with its tile. model-error.sh runs this.
local estimate_ns, path = ...
package.path = "kernels/gfx950/?.lua"
local prefill = require "prefill"

local PREQUANT = { packed = true, a = { bits = 4 }, b = { bits = 4 } }
local BANDS = { { 1, 16 }, { 17, 256 }, { 257, 4096 }, { 4097, math.huge }, { 1, math.huge } }

---@param line string
---@return string[]
local function fields(line)
  local list = {}
  for field in (line .. ","):gmatch "([^,\r]*)\r?," do
    list[#list + 1] = field
  end
  return list
end

---The rows, and the cost of each tile that won one.
---@return table[], table<string, table>
local function read_rows()
  local lines, rows, costs = io.lines(path), {}, {}
  local header = fields(lines() or "")
  for line in lines do
    local row = {}
    for i, field in ipairs(fields(line)) do
      row[header[i] or i] = tonumber(field) or field
    end
    for column in ("cu_num M N K us kernelName"):gmatch "%S+" do
      assert(row[column], path .. " lacks the column " .. column)
    end
    row.tile = row.kernelName:match "_(%d+x%d+)E$" or row.kernelName:match "blockscale_%d+x(%d+x%d+)"
    local tile_m, tile_n = assert(row.tile, "no tile in " .. row.kernelName):match "(%d+)x(%d+)"
    local p = { tile_m = tonumber(tile_m), tile_n = tonumber(tile_n), waves = 4, stages = 3, split_k = 1 }
    p.mfma, p.preload, p.fixed_shape = 16, 0, 0
    costs[row.tile] = prefill.describe(p, PREQUANT).cost
    rows[#rows + 1] = row
  end
  assert(#rows > 0, path .. " has no rows")
  return rows, costs
end

---@param rows table[]
---@param costs table<string, table>
---@param first_m number
---@param last_m number
local function print_band(rows, costs, first_m, last_m)
  local errors, log_ratios, same_tile = {}, 0, 0
  for _, row in ipairs(rows) do
    if row.M >= first_m and row.M <= last_m then
      local own, least = estimate_ns(costs[row.tile], row.cu_num, row.M, row.N, row.K), math.huge
      for _, cost in pairs(costs) do
        least = math.min(least, estimate_ns(cost, row.cu_num, row.M, row.N, row.K))
      end
      local ratio = own / (1000 * row.us)
      errors[#errors + 1] = 100 * math.abs(ratio - 1)
      log_ratios = log_ratios + math.log(ratio)
      same_tile = same_tile + (own == least and 1 or 0)
    end
  end
  local count = #errors
  if count == 0 then return end
  table.sort(errors)
  local open_band = first_m > 1 and "larger" or "all"
  local band = last_m < math.huge and ("%d to %d"):format(first_m, last_m) or open_band
  local median, ninetieth = errors[math.ceil(count / 2)], errors[math.ceil(count * 0.9)]
  local format = "| %s | %d | %.2f | %.0f%% | %.0f%% | %.0f%% | %.0f%% |"
  local bias, agreement = math.exp(log_ratios / count), 100 * same_tile / count
  print(format:format(band, count, bias, median, ninetieth, errors[count], agreement))
end

local rows, costs = read_rows()
print "| M | Rows | Estimate / time | Median error | 90th percentile | Worst | Picks the winning tile |"
print "|---|---|---|---|---|---|---|"
for _, band in ipairs(BANDS) do
  print_band(rows, costs, band[1], band[2])
end
