{{- $shapes := .Files.Get "shapes.json" | fromJson }}
{{- include "karpenter-resources.refuseLowered" (list "" .Values.AsMap $shapes.lowered.top) }}
{{- range .Values.extraObjects }}
{{- if . }}
  {{- $object := dict }}
  {{- include "karpenter-resources.merge" (list $object .) }}
  {{- include "karpctl.print" $object }}
{{- end }}
{{- end }}
