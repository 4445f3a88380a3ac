name: New Karpenter release

on:
  schedule:
    - cron: '17 6 * * 1'
  workflow_dispatch:

permissions:
  contents: read
  issues: write

jobs:
  report:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
      - run: npm ci --ignore-scripts
      - name: Look for a newer release
        id: look
        run: |
          npm run -s karpenter > news.txt || status=$?
          cat news.txt
          case "${status:-0}" in
            0) ;;
            2) echo "release=$(awk '{ print $NF }' news.txt)" >> "$GITHUB_OUTPUT" ;;
            *) exit "$status" ;;
          esac
      # The report is still worth having where the release has moved something that the script looks for.
      - name: List what it needs
        if: steps.look.outputs.release
        env:
          RELEASE: ${{ steps.look.outputs.release }}
        run: npm run -s karpenter -- "$RELEASE" > needs.txt 2>&1 || true
      - name: Open one issue for it
        if: steps.look.outputs.release
        env:
          GH_TOKEN: ${{ github.token }}
          TITLE: Bring in Karpenter ${{ steps.look.outputs.release }}
        run: |
          gh issue list --state all --search "\"$TITLE\" in:title" --json title --jq '.[].title' > titles.txt
          grep -qxF "$TITLE" titles.txt && exit
          { cat news.txt; echo; head -c 50000 needs.txt | sed 's/^/    /'; } > body.md
          gh issue create --title "$TITLE" --body-file body.md
