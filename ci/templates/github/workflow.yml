# Copy this to .github/workflows/assay.yml. It expects assay as a submodule at third_party/assay,
# and your adapters in kernels/. The gpu job runs once the variable ASSAY_GPU_RUNNER holds the label
# of a runner with a 9.0 card.
name: assay

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends git
      - uses: actions/checkout@v4
        with:
          submodules: true
      - id: release
        run: echo "commit=$(git -C third_party/assay -c safe.directory='*' rev-parse HEAD)" >>"$GITHUB_OUTPUT"
      - id: package
        uses: actions/cache@v4
        with:
          path: out/assay.tar.gz
          key: assay-package-${{ steps.release.outputs.commit }}
      - if: steps.package.outputs.cache-hit != 'true'
        run: |
          third_party/assay/ci/package out
          mv out/assay-*.tar.gz out/assay.tar.gz
      - if: vars.ASSAY_GPU_RUNNER != ''
        uses: ./third_party/assay/ci/templates/github
        with:
          package: out/assay.tar.gz
          command: build
          arguments: kernels -o out/bundle --for-gpu 90
      - run: cp -r third_party/assay/ci/templates/github out/action
      - uses: actions/upload-artifact@v4
        with:
          name: build
          path: out

  emulator:
    needs: build
    runs-on: ubuntu-24.04
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      ASSAY_CACHE_DIR: /tmp/assay-cache
    steps:
      # For solved inputs. assay prove needs clang and llvm too.
      - run: apt-get update && apt-get install -y --no-install-recommends libz3-4
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: build
          path: out
      - uses: actions/cache@v4
        with:
          path: /tmp/assay-cache
          key: assay-kernels-${{ matrix.shard }}-${{ github.sha }}
          restore-keys: assay-kernels-${{ matrix.shard }}-
      - uses: ./out/action
        with:
          package: out/assay.tar.gz
          arguments: kernels --backend emulator
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: assay-reports

  # Make this job the required check. It runs even if a shard died or the GPU failed, and then
  # fails: GitHub counts a skipped job as passed.
  verdict:
    needs: [emulator, gpu]
    if: always()
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: build
          path: out
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
          path: assay-reports
      - uses: ./out/action
        with:
          package: out/assay.tar.gz
          command: merge
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: emulator-report
          path: assay-reports/report.*
      - if: always() && vars.ASSAY_GPU_RUNNER != ''
        name: Require the GPU's pass
        env:
          GPU_RESULT: ${{ needs.gpu.result }}
        run: test "$GPU_RESULT" = success

  # This runner needs a driver, but no toolkit and no checkout.
  gpu:
    needs: build
    if: vars.ASSAY_GPU_RUNNER != ''
    runs-on: ${{ vars.ASSAY_GPU_RUNNER }}
    steps:
      - run: rm -rf out assay-reports
      - uses: actions/download-artifact@v4
        with:
          name: build
          path: out
      - uses: ./out/action
        with:
          package: out/assay.tar.gz
          arguments: --bundle out/bundle --backend gpu
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: gpu-report
          path: assay-reports
