apiVersion: v1
kind: Pod
metadata:
  {{- include "gatepost.metadata" (list . "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  restartPolicy: Never
  {{- include "gatepost.pod" (list . 10001) | nindent 2 }}
  containers:
    - name: ready
      {{- include "gatepost.container" . | nindent 6 }}
      {{- include "gatepost.choreResources" . | nindent 6 }}
      # The gateway is ready only when all of the models and the decision service answer it.
      command: [python, -c, "import sys, httpx; [print(httpx.get(url, timeout=20).raise_for_status().text) for url in sys.argv[1:]]"]
      args:
        - http://{{ include "gatepost.name" . }}-gateway:8000/readyz
        - http://{{ include "gatepost.name" . }}-decision:8080/readyz
