{{- /* The pools and classes that the provisioner compares the live ones with. */}}
{{- range $index, $objects := .Values.rendered }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: karpctl-provisioner-rendered-{{ $index }}
  namespace: {{ quote $.Release.Namespace }}
  labels:
    {{- include "provisioner.labels" . | nindent 4 }}
data:
  cluster: {{ quote $.Values.cluster }}
  region: {{ default "" $.Values.region | quote }}
  parts: {{ len $.Values.rendered | quote }}
  objects: {{ quote $objects }}
{{- end }}
