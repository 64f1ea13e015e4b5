{{- with .Values.ingress }}
{{- if .enabled }}
{{- if eq .cameraHost .staffHost }}{{ fail "ingress.cameraHost and ingress.staffHost must differ." }}{{ end }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "gatepost.metadata" (list $ "web") | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote .cameraHost }}, {{ quote .staffHost }}]
      secretName: {{ quote .tlsSecret }}
  rules:
    {{- range $component, $host := dict "gateway" .cameraHost "decision" .staffHost }}
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "gatepost.name" $ }}-{{ $component }}
                port: { name: http }
    {{- end }}
{{- end }}
{{- end }}
