# Another team's Deployment. It asks for four zones, and the cluster has three.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
spec:
  replicas: 30
  selector:
    matchLabels: { app: checkout }
  template:
    metadata:
      labels: { app: checkout }
    spec:
      containers:
        - name: checkout
          image: registry.example.com/checkout:7.0.2
          resources:
            requests: { cpu: 512m, memory: 512Mi }
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          minDomains: 4
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels: { app: checkout }
