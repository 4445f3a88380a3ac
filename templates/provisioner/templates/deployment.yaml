apiVersion: apps/v1
kind: Deployment
metadata:
  name: karpctl-provisioner
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "provisioner.labels" . | nindent 4 }}
spec:
  replicas: {{ int .Values.replicas }}
  selector:
    matchLabels:
      {{- include "provisioner.labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "provisioner.labels" . | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: karpctl-provisioner
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      nodeSelector: {{ toJson .Values.nodeSelector }}
      # It has to outlive the nodes whose placement groups it cleans up.
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - key: karpenter.sh/nodepool
                    operator: DoesNotExist
      tolerations: {{ toJson .Values.tolerations }}
      containers:
        - name: provisioner
          image: {{ required "image is required" .Values.image | quote }}
          args:
            - {{ print "--cluster=" (required "cluster is required" .Values.cluster) | quote }}
            - --namespace={{ .Release.Namespace }}
            {{- with .Values.region }}
            - {{ print "--region=" . | quote }}
            {{- end }}
            - --resync={{ int .Values.resyncSeconds }}
            - --grace={{ int .Values.graceSeconds }}
            - --listen=:8080
            {{- if .Values.heal }}
            - --heal
            {{- end }}
            {{- if .Values.allowNodeReplacement }}
            - --allow-node-replacement
            {{- end }}
            {{- range $key, $value := .Values.tags }}
            - {{ include "provisioner.literal" (printf "--tag=%s=%v" $key $value) }}
            {{- end }}
          env:
            {{- range $name, $value := .Values.env }}
            - name: {{ quote $name }}
              value: {{ include "provisioner.literal" $value }}
            {{- end }}
          ports:
            - name: http
              containerPort: 8080
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            initialDelaySeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
