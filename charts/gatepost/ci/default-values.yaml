image:
  repository: gatepost
existingSecret: gatepost
