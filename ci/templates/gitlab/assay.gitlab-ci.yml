# Include this from .gitlab-ci.yml, or copy it there. It expects assay as a submodule at
# third_party/assay, and your adapters in kernels/. The gpu job runs once the variable
# ASSAY_GPU_RUNNER holds the tag of a runner with a 9.0 card.

# Without rules, a job is left out of a merge request's pipeline, which then passes unchecked.
.assay-every-pipeline:
  rules:
    - when: on_success

.assay:
  extends: .assay-every-pipeline
  image: nvidia/cuda:13.0.0-devel-ubuntu24.04
  variables:
    ASSAY_KERNELS: kernels
    ASSAY_CACHE_DIR: $CI_PROJECT_DIR/.assay-cache

.assay-reports:
  extends: .assay-every-pipeline
  artifacts:
    when: always
    paths: [report.json, report.html]
    reports:
      junit: report.xml

assay-build:
  extends: .assay
  stage: build
  variables:
    GIT_SUBMODULE_STRATEGY: normal
  cache:
    key:
      files: [third_party/assay]
    paths: [assay]
  script:
    - |
      if [ ! -x assay/bin/assay ]; then
        third_party/assay/ci/package assay-package
        mkdir assay
        tar -xzf assay-package/assay-*.tar.gz -C assay --strip-components=1
      fi
    - if [ -n "${ASSAY_GPU_RUNNER-}" ]; then assay/bin/assay build "$ASSAY_KERNELS" -o assay-bundle --for-gpu 90; fi
  artifacts:
    paths: [assay, assay-bundle]

# A shard passes if it wrote its report. The verdict is the merge's, which refuses a missing shard.
assay-emulator:
  extends: .assay
  stage: test
  needs: [assay-build]
  parallel: 4
  cache:
    key: assay-kernels-$CI_NODE_INDEX
    paths: [.assay-cache]
  script:
    # For solved inputs. assay prove needs clang and llvm too.
    - apt-get update && apt-get install -y --no-install-recommends libz3-4
    - >
      assay/bin/assay check "$ASSAY_KERNELS" --backend emulator
      --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --json "shard-$CI_NODE_INDEX.json"
      || test -f "shard-$CI_NODE_INDEX.json"
  artifacts:
    paths: [shard-*.json]

assay-verdict:
  extends: .assay-reports
  image: ubuntu:24.04
  stage: test
  needs: [assay-build, assay-emulator]
  script:
    - assay/bin/assay merge shard-*.json --json report.json --junit report.xml --html report.html

# This runner needs a driver, but no toolkit and no checkout.
assay-gpu:
  extends: .assay-reports
  image: nvidia/cuda:13.0.0-base-ubuntu24.04
  stage: test
  needs: [assay-build]
  tags: [$ASSAY_GPU_RUNNER]
  rules:
    - if: $ASSAY_GPU_RUNNER
  variables:
    GIT_STRATEGY: none
  script:
    - rm -f report.json report.xml report.html # nothing cleans this folder between jobs
    - >
      assay/bin/assay check --bundle assay-bundle --backend gpu
      --json report.json --junit report.xml --html report.html
