apiVersion: v2
name: gatepost
description: Gate access that checks plate, permit and car together
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.25.0-0"
