apiVersion: v2
name: passframe
description: Passport and visa photo checks, crops and duplicate search
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.27.0-0" # gRPC probes
