# Reports each GPU node's cards once a minute. It asks for no GPU, so it takes
# none from other pods, and it runs nothing on them.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: gpukg-probe, namespace: gpukg}
spec:
  selector:
    matchLabels: {app: gpukg-probe}
  template:
    metadata:
      labels: {app: gpukg-probe}
    spec:
      # Both come with NVIDIA's GPU Operator. AMD's cards are read from /sys, so
      # for those change the selector and drop the runtime class.
      nodeSelector: {nvidia.com/gpu.present: "true"}
      runtimeClassName: nvidia
      tolerations:
        - {operator: Exists}
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: probe
          image: gpukg:local
          command:
            - sh
            - -c
            - trap exit TERM; while :; do gpukg probe --host "$NODE_NAME" --no-launch; sleep 60 & wait; done
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
            - {name: GPUKG_SERVER, value: "https://gpukg.gpukg.svc"}
            - {name: GPUKG_TOKEN_FILE, value: /token/token}
            - {name: GPUKG_CA_FILE, value: /authority/tls.crt}
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: utility}
          resources:
            requests: {cpu: 10m, memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: token, mountPath: /token, readOnly: true}
            - {name: authority, mountPath: /authority, readOnly: true}
      volumes:
        - {name: token, secret: {secretName: gpukg-token}}
        - name: authority
          secret:
            secretName: gpukg-tls
            items: [{key: tls.crt, path: tls.crt}]
