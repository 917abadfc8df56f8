apiVersion: apps/v1
kind: Deployment
metadata: {name: d, annotations: {gpukg/memory: 20GiB}}
spec:
  replicas: 2
  template:
    spec:
      nodeSelector: {pool: a}
      tolerations: [{key: gpu, operator: Exists, effect: NoSchedule}]
      affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
        {matchExpressions: [{key: m, operator: Gt, values: ["4"]}, {key: z, operator: NotIn, values: [x]}]}]}}}
      initContainers: [{resources: &r {limits: {nvidia.com/gpu: 1}, requests: {cpu: 500m, memory: 1.5Gi}}}]
      containers:
      - resources: *r
        env: [{name: M, value: org/m}]
        command: [sh, -c]
        args: ["vllm serve $(M) --max-model-len 4096"]
