# For kube-apiserver's --admission-control-config-file, and not for kubectl. The
# kubeconfig that it names holds the token that the API server shows gpukg.
apiVersion: apiserver.config.k8s.io/v1
kind: AdmissionConfiguration
plugins:
  - name: ValidatingAdmissionWebhook
    configuration:
      apiVersion: apiserver.config.k8s.io/v1
      kind: WebhookAdmissionConfiguration
      kubeConfigFile: /etc/kubernetes/gpukg/webhooks.kubeconfig
