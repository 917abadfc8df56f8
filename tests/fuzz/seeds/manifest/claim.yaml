apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: t}
spec: {spec: {devices: {requests: [{name: r, exactly: {deviceClassName: gpu.nvidia.com, count: 2,
  selectors: [{cel: {expression: "device.driver == 'gpu.nvidia.com'"}}]}}]}}}
---
apiVersion: batch/v1
kind: Job
spec: {parallelism: 3, template: {spec: {containers: [{resources: {claims: [{name: g}]}}],
  resourceClaims: [{name: g, resourceClaimTemplateName: t}]}}}
