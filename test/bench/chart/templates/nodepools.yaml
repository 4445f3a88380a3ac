{{- range $name, $pool := .Values.nodePools }}
{{- if ne $pool.enabled false }}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: {{ $name }}
  labels:
    app.kubernetes.io/name: {{ $.Chart.Name }}
    {{- toYaml $pool.labels | nindent 4 }}
spec:
  template:
    metadata:
      labels: {{- toYaml $pool.labels | nindent 8 }}
    spec:
      nodeClassRef: {{- toYaml $pool.nodeClassRef | nindent 8 }}
      requirements: {{- toYaml $pool.requirements | nindent 8 }}
      taints: {{- toYaml $pool.taints | nindent 8 }}
  disruption: {{- toYaml $pool.disruption | nindent 4 }}
  limits: {{- toYaml $pool.limits | nindent 4 }}
{{- end }}
{{- end }}
