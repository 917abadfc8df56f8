-- gpukg's gate in the Slurm controller: JobSubmitPlugins=lua.
local folder = debug.getinfo(1, "S").source:match("^@(.*)/") or "."

-- Slurm's "Requested node configuration is not available".
local NO_SUCH_NODES = 2014
local UNSET = { [0] = true, [65534] = true, [65535] = true, [4294967294] = true }

-- The controller takes one submission at a time, so a slow gpukg is left alone
-- for this many seconds. Otherwise the waits would add up.
local REST = 30
local rest_until = 0

local function count(number)
  return number and not UNSET[number] and string.format("%d", number) or nil
end

-- Turns "gres:gpu:a100:2", or a later "gres/gpu:a100=2", into "a100:2".
local function gpus(tres)
  local items = {}
  for item in (tres or ""):gsub("=", ":"):gmatch("[^,]+") do
    items[#items + 1] = item:gsub("^gres[:/]", ""):match("^gpu:(.+)")
  end
  return table.concat(items, ",")
end

local function read_request(job)
  local least, most = count(job.min_nodes), count(job.max_nodes)
  local open_ended = least and least ~= "1" and "65533" or nil
  return {
    gres = (job.tres_per_node or ""):gsub("=", ":"),
    gpus = gpus(job.tres_per_job),
    ["gpus-per-task"] = gpus(job.tres_per_task),
    ["gpus-per-socket"] = gpus(job.tres_per_socket),
    ["ntasks-per-gpu"] = count(job.ntasks_per_tres),
    ["ntasks-per-node"] = count(job.ntasks_per_node),
    ["sockets-per-node"] = count(job.sockets_per_node),
    ntasks = count(job.num_tasks),
    nodes = (most or open_ended) and (least or "1") .. "-" .. (most or open_ended),
    partition = job.partition,
    constraint = job.features,
    nodelist = job.req_nodes,
    exclude = job.exc_nodes,
    reservation = job.reservation,
    clusters = job.clusters,
  }
end

-- The nodes of the job's partitions as they are now, or nil if one is unknown.
local function candidates(job, partitions)
  local lists = {}
  for name in (job.partition or ""):gmatch("[^,]+") do
    if not partitions[name] then
      return nil
    end
    lists[#lists + 1] = partitions[name].nodes
  end
  for _, partition in pairs(job.partition and {} or partitions) do
    if partition.flag_default == 1 then
      lists[#lists + 1] = partition.nodes
    end
  end
  return #lists > 0 and table.concat(lists, ",") or nil
end

local function judge(job, partitions)
  local gate = assert(loadfile(folder .. "/gpukg.lua"))(folder)
  local request = read_request(job)
  local nodes = candidates(job, partitions)
  -- Nothing says which component of a heterogeneous job a need belongs to.
  local heterogeneous = job.het_job_offset == 0 or count(job.het_job_offset)
  if not nodes or heterogeneous or not gate.wants_gpu(request) then
    return slurm.SUCCESS
  end
  local ruling = gate.ask(
    { request = request, script = job.script, comment = job.comment },
    "controller", nodes)
  if ruling.failure then
    rest_until = ruling.slow and os.time() + REST or 0
    slurm.log_error("%s", "gpukg: a job went unchecked: " .. ruling.failure)
  end
  if #ruling.messages > 0 then
    slurm.log_user("%s", "gpukg: " .. table.concat(ruling.messages, "\ngpukg: "))
  end
  local excluded = gate.exclusions(request, ruling)
  if excluded then
    job.exc_nodes = excluded
  end
  return ruling.rejects and NO_SUCH_NODES or slurm.SUCCESS
end

function slurm_job_submit(job, partitions)
  if os.time() < rest_until then
    return slurm.SUCCESS
  end
  local ok, result = pcall(judge, job, partitions)
  if not ok then
    slurm.log_error("%s", "gpukg: a job went unchecked: " .. tostring(result))
  end
  return ok and result or slurm.SUCCESS
end

function slurm_job_modify()
  return slurm.SUCCESS
end
