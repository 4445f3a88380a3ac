{{/*
Brings a map of values to its standard spelling, in place: a null goes, a number where text belongs becomes text,
and a JSON list in a string becomes the list. Takes (list MAP SHAPE), with a shape from shapes.json.
*/}}
{{- define "karpenter-resources.standardize" -}}
{{- $map := index . 0 }}
{{- $shape := index . 1 }}
{{- range $key, $value := $map }}
  {{- $kind := kindOf $value }}
  {{- if eq $kind "invalid" }}
    {{- $_ := unset $map $key }}
  {{- else }}
    {{- $inner := $shape.values }}
    {{- if $shape.keys }}{{ $inner = or (index $shape.keys $key) $inner }}{{ end }}
    {{- if not $inner }}
    {{- else if eq $kind "map" }}
      {{- include "karpenter-resources.standardize" (list $value $inner) }}
    {{- else if $inner.items }}
      {{- if eq $kind "string" }}
        {{- $value = mustFromJson $value }}
        {{- $_ := set $map $key $value }}
      {{- end }}
      {{- if $inner.items.text }}
        {{- if regexMatch `[\[,]-?[0-9]` (toJson $value) }}
          {{- $texts := list }}
          {{- range $value }}{{ $texts = append $texts (ternary (toJson .) . (has (kindOf .) (list "float64" "int64"))) }}{{ end }}
          {{- $_ := set $map $key $texts }}
        {{- end }}
      {{- else }}
        {{- range $value }}
          {{- if kindIs "map" . }}{{ include "karpenter-resources.standardize" (list . $inner.items) }}{{ end }}
        {{- end }}
      {{- end }}
    {{- else if eq $kind "float64" "int64" }}
      {{- if or $inner.text (and $inner.quantity (ne (floor $value) (float64 $value))) }}
        {{- $_ := set $map $key (toJson $value) }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}

{{/* Rewrites a pool's providerRef, short nodeClassRef, empty taint values and limits.resources. Takes (list NAME ENTRY). */}}
{{- define "karpenter-resources.poolForms" -}}
{{- $name := index . 0 }}
{{- $pool := index . 1 }}
{{- with $pool.providerRef }}
  {{- $current := dig "nodeClassRef" "name" .name $pool }}
  {{- if and (ne $current .name) (not (and (eq $name "default") (eq $current "default"))) }}
    {{- fail (printf "nodePools.%s: providerRef and nodeClassRef name different classes. Remove providerRef." $name) }}
  {{- end }}
  {{- $_ := set $pool "nodeClassRef" (set (default dict $pool.nodeClassRef) "name" .name) }}
{{- end }}
{{- with $pool.nodeClassRef }}
  {{- if not (hasKey . "group") }}{{ $_ := set . "group" "karpenter.k8s.aws" }}{{ end }}
  {{- if not (hasKey . "kind") }}{{ $_ := set . "kind" "EC2NodeClass" }}{{ end }}
{{- end }}
{{- range concat ($pool.taints | default list) ($pool.startupTaints | default list) }}
  {{- if eq (toString .value) "" }}{{ $_ := unset . "value" }}{{ end }}
{{- end }}
{{- with $limits := $pool.limits }}
  {{- if kindIs "map" .resources }}
    {{- $resources := .resources }}
    {{- $_ := unset $limits "resources" }}
    {{- range $key, $value := $resources }}{{ $_ := set $limits $key $value }}{{ end }}
  {{- end }}
{{- end }}
{{- end }}

{{/* Stops on a key that only karpctl can lower. Takes (list PREFIX MAP KEYS). */}}
{{- define "karpenter-resources.refuseLowered" -}}
{{- $prefix := index . 0 }}
{{- $map := index . 1 }}
{{- range index . 2 }}
  {{- if not (kindIs "invalid" (index $map .)) }}
    {{- fail (printf "%s%s: only karpctl can lower this key. Run karpctl render, and install the chart that it writes." $prefix .) }}
  {{- end }}
{{- end }}
{{- end }}
