# A nightly sweep in four shards. Copy it to .github/workflows/.
name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  # FILL IN: the git URL that you got detcheck from, and the tag or full commit hash to build.
  DETCHECK_REPOSITORY: ""
  DETCHECK_REVISION: ""
  SUITE: detcheck.yaml
  SHARDS: 4
  PACKAGES: >-
    build-essential make cmake pkg-config libmpfr-dev libsqlite3-dev libjansson-dev libyaml-dev
    libzip-dev libzstd-dev liblz4-dev zlib1g-dev libxxhash-dev librandom123-dev

jobs:
  # Once for all shards, which must check the same bytes.
  build:
    runs-on: ubuntu-24.04
    outputs:
      shards: ${{ steps.list.outputs.shards }}
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && xargs sudo apt-get install --yes --no-install-recommends <<<"$PACKAGES"
      - name: Build detcheck
        run: |
          git init --quiet "$RUNNER_TEMP/source"
          git -C "$RUNNER_TEMP/source" fetch --depth 1 "${DETCHECK_REPOSITORY:?fill it in}" "${DETCHECK_REVISION:?fill it in}"
          git -C "$RUNNER_TEMP/source" checkout --quiet FETCH_HEAD
          cmake -S "$RUNNER_TEMP/source" -B "$RUNNER_TEMP/build"
          cmake --build "$RUNNER_TEMP/build" --parallel "$(nproc)"
          cmake --install "$RUNNER_TEMP/build" --prefix tools
      - name: Build the plugin
        run: |
          cc -O2 -fopenmp -shared -fPIC -I tools/include detcheck_plugin.c -o detcheck_plugin.so
      # An artifact would lose the files' modes.
      - run: tar -cf built.tar tools detcheck_plugin.so
      - uses: actions/upload-artifact@v4
        with: {name: built, path: built.tar, overwrite: true}
      - name: List the shards
        id: list
        run: |
          echo "shards=[$(seq -s, 0 $((SHARDS - 1)))]" >>"$GITHUB_OUTPUT"

  sweep:
    needs: build
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.build.outputs.shards) }}
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && xargs sudo apt-get install --yes --no-install-recommends <<<"$PACKAGES"
      - uses: actions/download-artifact@v4
        with: {name: built}
      - run: tar -xf built.tar
      - name: Sweep
        env:
          SHARD: ${{ matrix.shard }}
        run: |
          tools/bin/detcheck sweep "$SUITE" --sweep-id "$GITHUB_RUN_ID" --shard "$SHARD/$SHARDS" \
            --jobs "$(nproc)" --db "shard-$SHARD.db"
      - uses: actions/upload-artifact@v4
        if: ${{ always() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.db*
          overwrite: true

  merge:
    needs: [build, sweep]
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-24.04
    steps:
      - run: sudo apt-get update && xargs sudo apt-get install --yes --no-install-recommends <<<"$PACKAGES"
      - uses: actions/download-artifact@v4
        with: {pattern: "{built,shard-*}", merge-multiple: true}
      - run: tar -xf built.tar
      # The earlier nights, against which the reports show what changed.
      - uses: actions/cache/restore@v4
        with:
          path: nightly.db
          key: nightly-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nightly-
      # With --shards, one that left no store is named, and the step fails.
      - name: Merge
        run: |
          tools/bin/detcheck merge nightly.db shard-*.db --sweep-id "$GITHUB_RUN_ID" --shards "$SHARDS"
      - name: Report
        if: ${{ !cancelled() }}
        run: |
          tools/bin/detcheck report nightly.db --html report.html --markdown report.md
          cat report.md >>"$GITHUB_STEP_SUMMARY"
          tools/bin/detcheck prune --db nightly.db --keep 30
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: nightly.db
          key: nightly-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with: {name: report, path: report.*, overwrite: true}
