{{- if not .Values.existingSecret }}
{{- $needed := list "service-token" (ternary "postgres-password" "database-url" .Values.postgresql.bundled) }}
{{- range (ternary (append $needed "redis-password") $needed .Values.redis.bundled) }}
{{- $_ := required (printf "Set existingSecret, or secret.%s. No secret has a default." .) (get $.Values.secret .) }}
{{- end }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "gatepost.secretName" . }}
  labels: {{- include "gatepost.labels" (list . "secret") | nindent 4 }}
stringData: {{ toJson .Values.secret }}
{{- end }}
