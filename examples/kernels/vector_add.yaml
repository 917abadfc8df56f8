# Adds two vectors of 2^26 floats. The three arrays are far larger than a cache.
kernel: vector_add.cl
global-size: 67108864
work-group: 256
buffer: 256MiB
memory: 768MiB
flops: 67108864
bytes: 768MiB
allow-cpu: true
