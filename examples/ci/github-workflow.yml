# Copy this to .github/workflows/benchmarks.yml. docs/tracking.md explains it.
name: Benchmarks

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  pull-request:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      # A checkout holds one commit and no other branch, so each side gets its own.
      - uses: actions/checkout@v4
        with:
          path: head
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - name: Build both sides
        run: |
          base/dev build
          head/dev build
      # Exit code 1 is a regression. 3 is a doubt, and the summary then ends with the command that settles it.
      - name: Measure them in turn
        run: |
          head/build/bin/vmcost ab --binary base=base/build/bin --binary head=head/build/bin \
            --fail-on-regression --format markdown --json ab.json >> "$GITHUB_STEP_SUMMARY"
      - name: Write the page
        if: ${{ !cancelled() && hashFiles('ab.json') != '' }}
        run: head/build/bin/vmcost report ab.json --out ab.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: comparison
          path: ab.*

  history:
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    # Two jobs at once would each save a history that lacks the other's run.
    concurrency: benchmark-history
    env:
      RUN: ${{ github.run_id }}-${{ github.run_attempt }}
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: ./dev build
      # A cache cannot be overwritten, so each job saves under a new key and restores the latest.
      - uses: actions/cache/restore@v4
        with:
          path: history
          key: vmcost-history-${{ env.RUN }}
          restore-keys: vmcost-history-
      - name: Add a run to the history
        run: build/bin/vmcost run --out "history/$RUN" --label "commit=${GITHUB_SHA::8}" --label machine=ci
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: history
          key: vmcost-history-${{ env.RUN }}
      - name: Write the page
        run: build/bin/vmcost report history --out history.html
      - uses: actions/upload-artifact@v4
        with:
          name: history
          path: history.html
      # A slowdown fails with 3 in the first two runs that show it, and with 1 from the third. A spike clears by itself.
      - name: Look for a lasting regression
        run: |
          runs=(history/*)
          if ((${#runs[@]} < 6)); then
            echo "A trend needs six runs, and there are ${#runs[@]} so far."
          else
            build/bin/vmcost trend history --fail-on-regression
          fi
