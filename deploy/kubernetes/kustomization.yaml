# Needs the Secrets nod-keys and nod-settings. See docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - gate.yaml
  - redis.yaml
images:
  # No image is published. Build deploy/Dockerfile, push it, and name it here.
  - name: nod
    newName: nod
    newTag: devel
