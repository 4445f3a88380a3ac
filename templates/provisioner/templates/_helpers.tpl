{{- define "provisioner.labels" -}}
app.kubernetes.io/name: karpctl-provisioner
{{- end }}

{{/* Kubernetes expands $(NAME) in a container's arguments and variables, and reads $$ as $. */}}
{{- define "provisioner.literal" -}}
{{ toString . | replace "$" "$$" | quote }}
{{- end }}

{{/* The body of a binding to the provisioner's ServiceAccount. It takes the role's kind and name, and the root. */}}
{{- define "provisioner.binding" -}}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ .kind }}
  name: {{ .name }}
subjects:
  - kind: ServiceAccount
    name: karpctl-provisioner
    namespace: {{ quote .root.Release.Namespace }}
{{- end }}
