# Copy to .github/workflows/ in a project whose requirements.txt installs pytest-tac. See docs/scaling.md.
name: Agent benchmark
on: workflow_dispatch
permissions:
  contents: read
env:
  MODEL: openai/gpt-6-luna
  FLOOR: 30%

jobs:
  shard:
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Install
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap mmdebstrap debian-archive-keyring
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          pip install -r requirements.txt
      - name: Run the shard
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        # With a floor of 0, an error fails this job and a missed task does not.
        run: >
          tac-eval run --tac-shard "$SHARD/$SHARDS" --tac-out "shard-$SHARD"
          --tac-model "$MODEL" --tac-npc-model "$MODEL" --tac-retries 1 --tac-fail-under 0
      - name: Pack it
        if: always()
        # upload-artifact leaves out hidden files and refuses some names, and agents choose the names.
        run: tar -cf "shard-$SHARD.tar" "shard-$SHARD"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.tar
          overwrite: true

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Install
        run: pip install -r requirements.txt
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
      - name: Merge the shards
        run: |
          for packed in shard-*.tar; do tar -xf "$packed"; done
          tac-eval merge shard-*/ --out run
      - name: Judge the whole run
        run: tac-eval gate run --fail-under "$FLOOR"
      - name: Publish it
        if: ${{ !cancelled() }}
        run: |
          cat run/summary.md >> "$GITHUB_STEP_SUMMARY"
          tar -cf run.tar run
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: run
          path: run.tar
          overwrite: true
