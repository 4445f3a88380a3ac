{{- range .Values.objects }}
{{- include "karpctl.print" . }}
{{- end }}
