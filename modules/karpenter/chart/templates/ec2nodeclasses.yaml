{{- $shapes := .Files.Get "shapes.json" | fromJson }}
{{- $global := deepCopy (.Values.global | default dict) }}
{{- include "karpenter-resources.standardize" (list $global $shapes.values.keys.global) }}
{{- $discovery := $global.eksDiscovery | default dict }}
{{- $terms := dict }}
{{- if $discovery.enabled }}
  {{- range $key, $field := dict "subnets" "subnetSelectorTerms" "securityGroups" "securityGroupSelectorTerms" }}
    {{- $tags := dict }}
    {{- with $discovery.clusterName }}{{ $_ := set $tags "karpenter.sh/discovery" . }}{{ end }}
    {{- range $tag, $value := dig "tags" $key dict $discovery }}
      {{- if $value }}{{ $_ := set $tags $tag $value }}{{ end }}
    {{- end }}
    {{- $_ := set $terms $field $tags }}
  {{- end }}
{{- end }}

{{- range $name, $class := .Values.ec2NodeClasses }}
{{- if and (kindIs "map" $class) (ne (toString $class.enabled) "false") }}
  {{- include "karpenter-resources.refuseLowered" (list (printf "ec2NodeClasses.%s." $name) $class $shapes.lowered.ec2NodeClasses) }}
  {{- include "karpenter-resources.standardize" (list $class $shapes.values.keys.ec2NodeClasses.values) }}
  {{- with $class.amiFamily }}{{ $_ := set $class "amiFamily" (get $shapes.amiFamilies (lower .) | default .) }}{{ end }}
  {{- $spec := dict }}
  {{- include "karpenter-resources.fields" (list $spec $class $shapes.fields.ec2NodeClasses) }}
  {{- if ne (toString $class.eksDiscovery) "false" }}
    {{- range $field, $tags := $terms }}
      {{- if not $tags }}{{ fail "global.eksDiscovery is on, but has no tag to look for. Set global.eksDiscovery.clusterName." }}{{ end }}
      {{- $_ := set $spec $field (list (dict "tags" $tags)) }}
    {{- end }}
  {{- end }}
  {{- if and $global.role (not (or $class.role $class.instanceProfile (dig "spec" "instanceProfile" "" $class))) }}
    {{- $_ := set $spec "role" $global.role }}
  {{- end }}
  {{- include "karpenter-resources.object" (dict "root" $ "apiVersion" "karpenter.k8s.aws/v1" "kind" "EC2NodeClass" "name" $name "entry" $class "metadata" dict "spec" $spec) }}
{{- end }}
{{- end }}
