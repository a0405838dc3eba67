# For the cluster's default controller, with the certificate in the secret recall-tls.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: server
  annotations:
    # Controllers built on nginx refuse a body over 1 MiB. The server has limits of its own.
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
    nginx.org/client-max-body-size: "0"
spec:
  tls:
    - hosts: [set-in-kustomization]
      secretName: recall-tls
  rules:
    - host: set-in-kustomization
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: server
                port:
                  name: http
