{{/*
Prints one document. Helm trims documents and erases "<no value>", and toYaml folds some line breaks, so an object
with anything but plain ASCII text is printed as JSON, which is YAML too and keeps every byte.
*/}}
{{- define "karpctl.print" }}
---
{{- if regexMatch `[^ -~]|\\[^"]` (toJson .) }}
  {{- $json := toPrettyJson . }}
  {{- range uniq (regexFindAll `[\x{7f}-\x{9f}\x{feff}\x{fffe}\x{ffff}]` $json -1) }}
    {{- $json = replace . (printf "%+q" . | trimAll "\"" | replace `\x` `\u00`) $json }}
  {{- end }}
{{ $json }}
{{- else }}
{{ toYaml . }}
{{- end }}
{{- end }}
