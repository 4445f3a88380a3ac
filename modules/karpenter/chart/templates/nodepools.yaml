{{- $shapes := .Files.Get "shapes.json" | fromJson }}
{{- range $name, $pool := .Values.nodePools }}
{{- if and (kindIs "map" $pool) (ne (toString $pool.enabled) "false") }}
  {{- include "karpenter-resources.refuseLowered" (list (printf "nodePools.%s." $name) $pool $shapes.lowered.nodePools) }}
  {{- include "karpenter-resources.standardize" (list $pool $shapes.values.keys.nodePools.values) }}
  {{- include "karpenter-resources.poolForms" (list $name $pool) }}
  {{- with $pool.disruption }}{{ if not .budgets }}{{ $_ := unset . "budgets" }}{{ end }}{{ end }}
  {{- $spec := dict }}
  {{- include "karpenter-resources.fields" (list $spec $pool $shapes.fields.nodePools) }}
  {{- include "karpenter-resources.object" (dict "root" $ "apiVersion" "karpenter.sh/v1" "kind" "NodePool" "name" $name "entry" $pool "metadata" $pool "spec" $spec) }}
{{- end }}
{{- end }}
