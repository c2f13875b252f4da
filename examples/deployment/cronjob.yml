# kubectl create configmap atlas-bridge --from-file=atlas-bridge.yml
# kubectl create secret generic atlas-bridge --from-env-file=secrets.env
# kubectl apply -f cronjob.yml
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: atlas-bridge
spec:
  accessModes: [ReadWriteOnce]  # block storage: SQLite is not safe on a network file system
  resources:
    requests: {storage: 10Gi}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: atlas-bridge
spec:
  schedule: "*/15 * * * *"
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 600
  jobTemplate:
    spec:
      backoffLimit: 0  # the next run goes on where this one stopped
      template:
        spec:
          restartPolicy: Never
          terminationGracePeriodSeconds: 300
          securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001}
          containers:
            - name: atlas-bridge
              image: atlas-bridge:0.1.0  # built from docker/Dockerfile, in your registry
              args: [run, --config, /etc/atlas-bridge/atlas-bridge.yml, --store, /data/store]
              envFrom:
                - secretRef: {name: atlas-bridge}
              resources:
                requests: {cpu: 500m, memory: 1Gi}
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: config, mountPath: /etc/atlas-bridge, readOnly: true}
                - {name: store, mountPath: /data}
          volumes:
            - name: config
              configMap: {name: atlas-bridge}
            - name: store
              persistentVolumeClaim: {claimName: atlas-bridge}
