{{- range $name, $class := .Values.ec2NodeClasses }}
{{- if ne $class.enabled false }}
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: {{ $name }}
  labels:
    app.kubernetes.io/name: {{ $.Chart.Name }}
spec:
  role: {{ $.Values.global.role }}
  subnetSelectorTerms:
    - tags:
        karpenter.sh/discovery: {{ $.Values.global.eksDiscovery.clusterName }}
  securityGroupSelectorTerms:
    - tags:
        karpenter.sh/discovery: {{ $.Values.global.eksDiscovery.clusterName }}
  amiSelectorTerms: {{- toYaml $class.amiSelectorTerms | nindent 4 }}
  blockDeviceMappings: {{- toYaml $class.blockDeviceMappings | nindent 4 }}
  tags: {{- toYaml $class.tags | nindent 4 }}
{{- end }}
{{- end }}
