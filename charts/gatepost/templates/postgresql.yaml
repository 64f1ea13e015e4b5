{{- if .Values.postgresql.bundled }}
{{- $self := list . "postgresql" }}
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "gatepost.metadata" $self | nindent 2 }}
spec:
  serviceName: {{ include "gatepost.name" . }}-postgresql
  selector:
    matchLabels: {{- include "gatepost.selector" $self | nindent 6 }}
  template:
    metadata:
      # Without the version, so that an upgrade of Gatepost does not restart it.
      labels: {{- include "gatepost.selector" $self | nindent 8 }}
    spec:
      {{- include "gatepost.pod" (list . 999) | nindent 6 }}
      containers:
        - name: postgresql
          image: {{ .Values.postgresql.image | quote }}
          {{- include "gatepost.restricted" . | nindent 10 }}
          args: [postgres, -c, log_error_verbosity=terse]
          env:
            - { name: POSTGRES_USER, value: gatepost }
            - { name: POSTGRES_DB, value: gatepost }
            - { name: PGDATA, value: /var/lib/postgresql/data/gatepost }
            {{- include "gatepost.fromSecret" (list . "POSTGRES_PASSWORD" "postgres-password") | nindent 12 }}
          ports:
            - { name: postgresql, containerPort: 5432 }
          readinessProbe:
            exec: { command: [pg_isready, -h, 127.0.0.1, -U, gatepost] }
            periodSeconds: 5
            timeoutSeconds: 3
          resources: {{ toJson .Values.postgresql.resources }}
          volumeMounts:
            - { name: data, mountPath: /var/lib/postgresql/data }
            - { name: scratch, mountPath: /var/run/postgresql, subPath: run }
            - { name: scratch, mountPath: /tmp, subPath: tmp }
      volumes:
        - { name: scratch, emptyDir: {} }
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.postgresql.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: { storage: {{ .Values.postgresql.storage | quote }} }
---
apiVersion: v1
kind: Service
metadata: {{- include "gatepost.metadata" $self | nindent 2 }}
spec:
  selector: {{- include "gatepost.selector" $self | nindent 4 }}
  ports:
    - { name: postgresql, port: 5432, targetPort: postgresql }
{{- end }}
