# One step of 8,192 bodies: 18 operations for each pair, and 64 bytes for each
# body. A bound may count only work that no device can avoid.
kernel: nbody.cl
global-size: 8192
memory: 512KiB
flops: 1207959552
bytes: 512KiB
allow-cpu: true
