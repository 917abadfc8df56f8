# Sends new pods and pod templates to gpukg. Until caBundle is set, and whenever
# gpukg is slow or absent, everything is let through.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: gpukg}
webhooks:
  - name: gate.gpukg.svc
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    failurePolicy: Ignore
    timeoutSeconds: 1
    clientConfig:
      service: {name: gpukg, namespace: gpukg, path: /api/admission}
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: [gpukg, kube-system]
    objectSelector:
      matchExpressions:
        - {key: gpukg/gate, operator: NotIn, values: [skip]}
    rules:
      - operations: [CREATE]
        apiGroups: [""]
        apiVersions: [v1]
        # A new Node always passes, and tells the gate to wait for its record.
        resources: [pods, nodes]
      - operations: [CREATE, UPDATE]
        apiGroups: ["", apps, batch]
        apiVersions: [v1]
        resources:
          [replicationcontrollers, deployments, replicasets, statefulsets, daemonsets, jobs, cronjobs]
      - operations: [CREATE, UPDATE]
        apiGroups: [jobset.x-k8s.io, leaderworkerset.x-k8s.io, kubeflow.org, ray.io]
        apiVersions: ["*"]
        resources:
          [jobsets, leaderworkersets, pytorchjobs, tfjobs, mpijobs, rayclusters, rayjobs, rayservices]
