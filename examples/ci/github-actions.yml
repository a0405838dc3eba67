# Copy to .github/workflows/, after the set-up at the top of docs/gate-a-release.md. Set
# RECALL_CELL among the repository's variables. The runner needs `recall` on its PATH, and the store
# on its local disk. For a server, put RECALL_URL and a checker's RECALL_TOKEN in place of `env`.
name: Test and deploy

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  RECALL_DB: /var/lib/recall/recall.sqlite3
  RECALL_ACTOR: ci

jobs:
  test:
    # Whoever can run code here can write the store, so forks are left out.
    if: github.event_name == 'push' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4

      - name: Test, and record the verdict
        env:
          CELL: ${{ vars.RECALL_CELL }}
        run: |
          status=0
          npm ci && npx vitest run --reporter=junit --outputFile=junit.xml || status=$?
          recall checker ingest unit junit.xml --cell "$CELL" --exit-code "$status"
          exit "$status"

  deploy:
    if: github.event_name == 'push'
    needs: test
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - run: recall gate deploy
      - run: ./deploy.sh
