# A migration that fails stops the upgrade before any pod is replaced. Before an install, a bundled database or the
# chart's own Secret is not there yet, and the decision service makes the tables as it starts.
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "gatepost.metadata" (list . "migrate") | nindent 2 }}
  annotations:
    helm.sh/hook: {{ if and .Values.existingSecret (not .Values.postgresql.bundled) }}pre-install,{{ end }}pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  template:
    metadata:
      labels: {{- include "gatepost.labels" (list . "migrate") | nindent 8 }}
    spec:
      restartPolicy: Never
      {{- include "gatepost.pod" (list . 10001) | nindent 6 }}
      containers:
        - name: migrate
          {{- include "gatepost.container" . | nindent 10 }}
          {{- include "gatepost.choreResources" . | nindent 10 }}
          command: [gatepost, migrate]
          env: {{- include "gatepost.databaseEnv" . | nindent 12 }}
          volumeMounts:
            - { name: scratch, mountPath: /data }
      volumes:
        - { name: scratch, emptyDir: {} }
