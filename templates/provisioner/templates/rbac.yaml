apiVersion: v1
kind: ServiceAccount
metadata:
  name: karpctl-provisioner
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "provisioner.labels" . | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karpctl-provisioner
  labels:
    {{- include "provisioner.labels" . | nindent 4 }}
rules:
  - apiGroups: [karpenter.sh]
    resources: [nodepools]
    verbs: [list, watch{{ if .Values.heal }}, patch{{ end }}]
  - apiGroups: [karpenter.k8s.aws]
    resources: [ec2nodeclasses]
    verbs: [list, watch{{ if .Values.heal }}, patch{{ end }}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: karpctl-provisioner
  labels:
    {{- include "provisioner.labels" . | nindent 4 }}
{{ include "provisioner.binding" (dict "kind" "ClusterRole" "name" "karpctl-provisioner" "root" .) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: karpctl-provisioner
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "provisioner.labels" . | nindent 4 }}
rules:
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames:
      {{- range $index, $_ := .Values.rendered }}
      - karpctl-provisioner-rendered-{{ $index }}
      {{- end }}
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: karpctl-provisioner
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "provisioner.labels" . | nindent 4 }}
{{ include "provisioner.binding" (dict "kind" "Role" "name" "karpctl-provisioner" "root" .) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: karpctl-provisioner-events
  namespace: default
  labels:
    {{- include "provisioner.labels" . | nindent 4 }}
rules:
  # Kubernetes keeps the Events of cluster-wide objects in the default namespace.
  - apiGroups: ['']
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: karpctl-provisioner-events
  namespace: default
  labels:
    {{- include "provisioner.labels" . | nindent 4 }}
{{ include "provisioner.binding" (dict "kind" "Role" "name" "karpctl-provisioner-events" "root" .) }}
