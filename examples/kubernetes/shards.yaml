# One pod for each shard. When the job has ended, apply merge.yaml. See docs/scaling.md.
apiVersion: batch/v1
kind: Job
metadata:
  name: tac-shards
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 3
  backoffLimitPerIndex: 2 # a further pod resumes the shard
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      shareProcessNamespace: true # so that orphaned processes are reaped
      terminationGracePeriodSeconds: 60
      containers:
        - name: shard
          # Yours, with pytest-tac, bubblewrap, mmdebstrap and debian-archive-keyring, and your project as its WORKDIR.
          image: registry.example.com/agent-benchmark:1
          securityContext:
            privileged: true # to build the sandbox's system, and for its user namespaces
          env:
            - name: SHARDS
              value: "3" # as `completions`
            - name: RUN
              value: /runs/first
            - name: MODEL
              value: openai/gpt-6-luna
            - name: OPENAI_API_KEY
              valueFrom:
                secretKeyRef:
                  name: model-keys
                  key: openai
          command:
            - bash
            - -ec
            - |
              shard=$((JOB_COMPLETION_INDEX + 1))
              out="$RUN/shard-$shard"
              if [ -e "$out/run.json" ]; then resume=--tac-resume; fi
              # With a floor of 0, an error fails this pod and a missed task does not.
              exec tac-eval run --tac-shard "$shard/$SHARDS" --tac-out="$out" $resume \
                --tac-model "$MODEL" --tac-npc-model "$MODEL" --tac-fail-under 0
          resources:
            requests:
              cpu: "2"
              memory: 10Gi
          volumeMounts:
            - name: runs
              mountPath: /runs
            - name: cache
              mountPath: /var/cache/pytest-tac
      volumes:
        - name: runs
          persistentVolumeClaim:
            claimName: tac-runs # ReadWriteMany
        - name: cache
          emptyDir: {}
