# Copy to .github/workflows/benchmarks.yml, and fill in the two WAITBENCH values.
name: Benchmarks
on:
  pull_request:
    types: [opened, synchronize, reopened, edited]
  push:
    branches: [main]
permissions:
  contents: read
env:
  WAITBENCH_URL: https://example.com/you/waitbench.git
  WAITBENCH_COMMIT: the-full-hash-of-a-commit
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - name: Build report
        run: |
          git clone -q --no-checkout "$WAITBENCH_URL" "$RUNNER_TEMP/waitbench"
          git -C "$RUNNER_TEMP/waitbench" checkout -q "$WAITBENCH_COMMIT"
          go build -C "$RUNNER_TEMP/waitbench" -o "$RUNNER_TEMP/report" ./cmd/report
      - name: Gate
        env:
          BASE: ${{ github.base_ref && format('origin/{0}', github.base_ref) || github.event.before }}
          MESSAGE: ${{ github.event.pull_request.body }}
        run: |
          # After a first or a forced push, the previous commit is unknown.
          git cat-file -e "$BASE^{commit}" 2>/dev/null || BASE=HEAD~1
          accept=$({ echo "$MESSAGE"; git log --format=%B "$BASE..HEAD"; } | tr -d '\r' | sed -n 's/^Accept-slowdown: *\([^ ][^ ]*\).*/\1/p' | paste -sd '|' -)
          "$RUNNER_TEMP/report" gate -base "$BASE" -accept "$accept" ./...
