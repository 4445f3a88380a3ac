{{/* Merges a map over another, in place: maps merge, a null deletes, and anything else replaces. Takes (list BASE OVER). */}}
{{- define "karpenter-resources.merge" -}}
{{- $base := index . 0 }}
{{- range $key, $value := index . 1 }}
  {{- if kindIs "invalid" $value }}
    {{- $_ := unset $base $key }}
  {{- else if kindIs "map" $value }}
    {{- $below := index $base $key }}
    {{- if kindIs "map" $below }}{{ $below = deepCopy $below }}{{ else }}{{ $below = dict }}{{ end }}
    {{- include "karpenter-resources.merge" (list $below $value) }}
    {{- $_ := set $base $key $below }}
  {{- else }}
    {{- $_ := set $base $key $value }}
  {{- end }}
{{- end }}
{{- end }}

{{/*
Copies an entry's ordinary keys into a spec, each at its path. An empty value is left out, and so is
detailedMonitoring: false, because Karpenter replaces nodes over the difference. Takes (list SPEC ENTRY FIELDS).
*/}}
{{- define "karpenter-resources.fields" -}}
{{- $spec := index . 0 }}
{{- $fields := index . 2 }}
{{- range $key, $value := index . 1 }}
  {{- if and (hasKey $fields $key) (or $value (eq $key "requirements" "associatePublicIPAddress") (has (kindOf $value) (list "float64" "int64"))) }}
    {{- $parent := $spec }}
    {{- range index $fields $key }}
      {{- if not (hasKey $parent .) }}{{ $_ := set $parent . dict }}{{ end }}
      {{- $parent = index $parent . }}
    {{- end }}
    {{- $_ := set $parent $key $value }}
  {{- end }}
{{- end }}
{{- end }}

{{/* Prints the object of an entry. Takes a dict of root, apiVersion, kind, name, entry, metadata and spec. */}}
{{- define "karpenter-resources.object" -}}
{{- $own := ternary .entry.metadata .metadata (hasKey .entry "metadata") }}
{{- $labels := dict "app.kubernetes.io/name" (.root.Values.nameOverride | default "karpenter-resources" | toString | trunc 63 | trimSuffix "-") }}
{{- range $key, $value := $own.labels }}{{ $_ := set $labels $key $value }}{{ end }}
{{- $metadata := dict "name" .name "labels" $labels }}
{{- with $own.annotations }}{{ $_ := set $metadata "annotations" . }}{{ end }}
{{- if .entry.spec }}{{ include "karpenter-resources.merge" (list .spec .entry.spec) }}{{ end }}
{{- include "karpctl.print" (dict "apiVersion" .apiVersion "kind" .kind "metadata" $metadata "spec" .spec) }}
{{- end }}
