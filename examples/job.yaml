# A small job that any GPU can hold, and so can PoCL on a CPU.
# The keys are the flags of `gpukg check`.
memory: 64MiB
kind: scientific
allow-cpu: true
