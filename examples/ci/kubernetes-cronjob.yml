# Runs the full suite on four Kafka versions each night, as the service account of `ordeal role`.
# Each night gets a folder in ordeal-runs on the volume, and the Job fails if the night does.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: ordeal-nights}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 20Gi}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: ordeal-nightly}
spec:
  schedule: "0 2 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0 # a second try must not hide a violation
      activeDeadlineSeconds: 14400
      template:
        spec:
          serviceAccountName: ordeal
          restartPolicy: Never
          terminationGracePeriodSeconds: 120 # to stop the shards, and write the report of what has run
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            fsGroup: 65532
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: ordeal
              image: registry.example.com/ordeal:VERSION # the image of `make dist`, in your registry
              args:
                - verify
                - --suite=full
                - --kafka=3.9,4.0,4.3,4.4
                - --cluster=kubernetes
                - --shards=20
                - --parallel=10
                - --pending-timeout=5m
                - --yes
              workingDir: /nights
              volumeMounts: [{name: nights, mountPath: /nights}]
              resources:
                requests: {cpu: 500m, memory: 1Gi}
                limits: {cpu: "2", memory: 1Gi}
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
          volumes: [{name: nights, persistentVolumeClaim: {claimName: ordeal-nights}}]
