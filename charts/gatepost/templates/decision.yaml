{{- $self := list . "decision" }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "gatepost.metadata" $self | nindent 2 }}
spec:
  {{- include "gatepost.replicated" $self | nindent 2 }}
      {{- include "gatepost.pod" (list . 10001) | nindent 6 }}
      containers:
        - name: decision
          {{- include "gatepost.container" . | nindent 10 }}
          command: [gatepost, decision, --host, 0.0.0.0, --port, "8080", --grpc-port, "50051"]
          env:
            {{- include "gatepost.serviceEnv" . | nindent 12 }}
            {{- include "gatepost.databaseEnv" . | nindent 12 }}
            {{- if .Values.redis.bundled }}
            {{- include "gatepost.fromSecret" (list . "REDIS_PASSWORD" "redis-password") | nindent 12 }}
            - { name: GATEPOST_REDIS_URL, value: "redis://:$(REDIS_PASSWORD)@{{ include "gatepost.name" . }}-redis:6379/0" }
            {{- else }}
            {{- include "gatepost.fromSecret" (list . "GATEPOST_REDIS_URL" "redis-url") | nindent 12 }}
            {{- end }}
            {{- if .Values.ingress.enabled }}
            - { name: GATEPOST_GATEWAY_ADDRESS, value: {{ print "https://" .Values.ingress.cameraHost | quote }} }
            - { name: GATEPOST_CONSOLE_ADDRESS, value: {{ print "https://" .Values.ingress.staffHost | quote }} }
            {{- end }}
            {{- with .Values.singleSignOn }}
            {{- if .issuer }}
            {{- range $name, $value := dict "ISSUER" .issuer "CLIENT_ID" .clientId "ROLES" (toJson .roles) "SCOPES" .scopes "NAME_CLAIM" .nameClaim "GROUPS_CLAIM" .groupsClaim }}
            - { name: GATEPOST_OIDC_{{ $name }}, value: {{ quote $value }} }
            {{- end }}
            {{- include "gatepost.fromSecret" (list $ "GATEPOST_OIDC_CLIENT_SECRET" "oidc-client-secret") | nindent 12 }}
            {{- end }}
            {{- end }}
          ports:
            - { name: http, containerPort: 8080 }
            - { name: grpc, containerPort: 50051 }
            - { name: metrics, containerPort: 9100 }
          {{- include "gatepost.probes" "/readyz" | nindent 10 }}
          {{- include "gatepost.drain" . | nindent 10 }}
          resources: {{ toJson .Values.decision.resources }}
          volumeMounts: {{- include "gatepost.scratchMounts" . | nindent 12 }}
      volumes: {{- include "gatepost.scratchVolumes" . | nindent 8 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "gatepost.metadata" $self | nindent 2 }}
spec:
  type: {{ .Values.decision.serviceType }}
  selector: {{- include "gatepost.selector" $self | nindent 4 }}
  ports:
    - { name: http, port: 8080, targetPort: http }
---
# Headless, so that a gateway sees every replica. Behind one address, a gRPC connection would stay with one pod.
apiVersion: v1
kind: Service
metadata: {{- include "gatepost.metadata" (list . "decision-grpc") | nindent 2 }}
spec:
  clusterIP: None
  selector: {{- include "gatepost.selector" $self | nindent 4 }}
  ports:
    - { name: grpc, port: 50051, targetPort: grpc }
