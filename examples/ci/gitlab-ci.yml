# Copy to .gitlab-ci.yml, after the set-up at the top of docs/gate-a-release.md. Set
# RECALL_CELL among the project's CI/CD variables. The runner, tagged `recall`, needs `recall` on its
# PATH, and the store on its local disk. For a server, put RECALL_URL and a checker's RECALL_TOKEN
# in place of RECALL_DB and RECALL_ACTOR.
stages: [test, deploy]

default:
  tags: [recall]

variables:
  RECALL_DB: /var/lib/recall/recall.sqlite3
  RECALL_ACTOR: ci

test:
  stage: test
  script:
    - |
      status=0
      npm ci && npx vitest run --reporter=junit --outputFile=junit.xml || status=$?
      recall checker ingest unit junit.xml --cell "$RECALL_CELL" --exit-code "$status"
      exit "$status"

deploy:
  stage: deploy
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - recall gate deploy
    - ./deploy.sh
