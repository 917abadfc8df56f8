# A job.
memory: &m 24GiB
buffer: *m
needs:
  - fp64
  - "bf16"
archs: [sm_80, gfx90a]
deadline: 2h
flops: 1e15
