{{- if .Values.redis.bundled }}
{{- $self := list . "redis" }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "gatepost.metadata" $self | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "gatepost.selector" $self | nindent 6 }}
  template:
    metadata:
      labels: {{- include "gatepost.selector" $self | nindent 8 }}
      annotations:
        checksum/secret: {{ toJson .Values.secret | sha256sum }}
    spec:
      {{- include "gatepost.pod" (list . 999) | nindent 6 }}
      containers:
        - name: redis
          image: {{ .Values.redis.image | quote }}
          {{- include "gatepost.restricted" . | nindent 10 }}
          command: [redis-server, --save, "", --maxmemory, 128mb, --maxmemory-policy, allkeys-lru, --requirepass, $(REDISCLI_AUTH)]
          env: {{- include "gatepost.fromSecret" (list . "REDISCLI_AUTH" "redis-password") | nindent 12 }}
          ports:
            - { name: redis, containerPort: 6379 }
          readinessProbe:
            exec: { command: [redis-cli, -e, ping] }
            periodSeconds: 5
          livenessProbe:
            tcpSocket: { port: redis }
          resources: {{ toJson .Values.redis.resources }}
---
apiVersion: v1
kind: Service
metadata: {{- include "gatepost.metadata" $self | nindent 2 }}
spec:
  selector: {{- include "gatepost.selector" $self | nindent 4 }}
  ports:
    - { name: redis, port: 6379, targetPort: redis }
{{- end }}
