# Set the image and the host here. docs/deploy.md says how to make the secrets.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: recall

images:
  - name: recall
    newName: registry.example.com/recall
    newTag: "1"

configMapGenerator:
  - name: recall
    literals:
      - host=recall.example.com

resources:
  - namespace.yaml
  - server.yaml
  - redis.yaml
  - workers.yaml
  - ingress.yaml

replacements:
  - source:
      kind: ConfigMap
      name: recall
      fieldPath: data.host
    targets:
      - select:
          kind: Ingress
        fieldPaths:
          - spec.rules.0.host
          - spec.tls.0.hosts.0
