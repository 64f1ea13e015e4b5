{{- $self := list . "gateway" }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "gatepost.metadata" $self | nindent 2 }}
spec:
  {{- include "gatepost.replicated" $self | nindent 2 }}
      {{- include "gatepost.pod" (list . 10001) | nindent 6 }}
      containers:
        - name: gateway
          {{- include "gatepost.container" . | nindent 10 }}
          command: [gatepost, gateway, --host, 0.0.0.0, --port, "8000"]
          env:
            {{- include "gatepost.serviceEnv" . | nindent 12 }}
            - { name: GATEPOST_DECISION_URL, value: "{{ include "gatepost.name" . }}-decision-grpc:50051" }
          ports:
            - { name: http, containerPort: 8000 }
            - { name: metrics, containerPort: 9100 }
          # Once started, it stays in service without Triton: its frames must still reach a guard.
          {{- include "gatepost.probes" "/healthz" | nindent 10 }}
          {{- include "gatepost.drain" . | nindent 10 }}
          resources: {{ toJson .Values.gateway.resources }}
          volumeMounts: {{- include "gatepost.scratchMounts" . | nindent 12 }}
      volumes: {{- include "gatepost.scratchVolumes" . | nindent 8 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "gatepost.metadata" $self | nindent 2 }}
spec:
  type: {{ .Values.gateway.serviceType }}
  selector: {{- include "gatepost.selector" $self | nindent 4 }}
  ports:
    - { name: http, port: 8000, targetPort: http }
