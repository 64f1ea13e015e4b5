# Apart from the other Services, which may be load balancers.
apiVersion: v1
kind: Service
metadata: {{- include "gatepost.metadata" (list . "metrics") | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: gatepost
    app.kubernetes.io/instance: {{ .Release.Name }}
  # Only the pods that have a port of this name become its endpoints.
  ports:
    - { name: metrics, port: 9100, targetPort: metrics }
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "gatepost.metadata" (list . "metrics") | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels: {{- include "gatepost.selector" (list . "metrics") | nindent 6 }}
  podTargetLabels: [app.kubernetes.io/component]
  endpoints:
    - { port: metrics, interval: {{ .Values.serviceMonitor.interval | quote }} }
{{- end }}
