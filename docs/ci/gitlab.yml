# Add to .gitlab-ci.yml, and fill in the two WAITBENCH values.
benchmarks:
  image: golang:1.26
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: "0"
    WAITBENCH_URL: https://example.com/you/waitbench.git
    WAITBENCH_COMMIT: the-full-hash-of-a-commit
  script:
    - |
      tool=$(mktemp -d)
      git clone -q --no-checkout "$WAITBENCH_URL" "$tool"
      git -C "$tool" checkout -q "$WAITBENCH_COMMIT"
      go build -C "$tool" -o report ./cmd/report
      base=${CI_MERGE_REQUEST_DIFF_BASE_SHA:-$CI_COMMIT_BEFORE_SHA}
      git cat-file -e "$base^{commit}" 2>/dev/null || base=HEAD~1
      accept=$({ echo "$CI_MERGE_REQUEST_DESCRIPTION"; git log --format=%B "$base..HEAD"; } | tr -d '\r' | sed -n 's/^Accept-slowdown: *\([^ ][^ ]*\).*/\1/p' | paste -sd '|' -)
      "$tool/report" gate -base "$base" -accept "$accept" ./...
