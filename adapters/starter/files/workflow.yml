# Checks the kernels of detcheck.yaml on every push and pull request.
name: detcheck

on: [push, pull_request]

permissions:
  contents: read

env:
  # FILL IN: the git URL that you got detcheck from, and the tag or full commit hash to build.
  DETCHECK_REPOSITORY: ""
  DETCHECK_REVISION: ""

jobs:
  detcheck:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4

      - name: Fetch detcheck
        run: |
          if [ -z "$DETCHECK_REPOSITORY" ] || [ -z "$DETCHECK_REVISION" ]; then
            echo "::error::Fill in DETCHECK_REPOSITORY and DETCHECK_REVISION in .github/workflows/detcheck.yml"
            exit 1
          fi
          git init --quiet "$RUNNER_TEMP/source"
          git -C "$RUNNER_TEMP/source" fetch --depth 1 "$DETCHECK_REPOSITORY" "$DETCHECK_REVISION"
          git -C "$RUNNER_TEMP/source" checkout --quiet FETCH_HEAD

      - name: Install its dependencies
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends build-essential make cmake pkg-config \
            libmpfr-dev libsqlite3-dev libjansson-dev libyaml-dev libzip-dev libzstd-dev \
            liblz4-dev zlib1g-dev libxxhash-dev librandom123-dev

      - name: Build detcheck
        run: |
          cmake -S "$RUNNER_TEMP/source" -B "$RUNNER_TEMP/build"
          cmake --build "$RUNNER_TEMP/build" --parallel "$(nproc)"
          cmake --install "$RUNNER_TEMP/build" --prefix "$RUNNER_TEMP/detcheck"

      - name: Build the plugin
        run: |
          cc -O2 -fopenmp -shared -fPIC -I "$RUNNER_TEMP/detcheck/include" \
            detcheck_plugin.c -o detcheck_plugin.so

      - name: Check the kernels
        run: |
          "$RUNNER_TEMP/detcheck/bin/detcheck" run detcheck.yaml --junit detcheck.xml

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: detcheck
          path: |
            detcheck.xml
            detcheck.db
          if-no-files-found: ignore
