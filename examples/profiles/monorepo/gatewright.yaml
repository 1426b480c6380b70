# A Python API and a React client in one repository.
version: 1
project:
  rules:
    - AGENTS.md
    - backend/AGENTS.md
    - frontend/AGENTS.md
  design: docs/architecture.md
  plans: plans  # /blueprint puts the backlog of a long plan in plans/backlogs
  checks:
    - (cd backend && uv run --frozen ruff check --no-fix .)
    - (cd backend && uv run --frozen mypy .)
    - (cd backend && uv run --frozen python -m pytest)
    - (cd frontend && pnpm run lint)
    - (cd frontend && pnpm run typecheck)
    - (cd frontend && pnpm run test --run)
  components:
    api: backend/app/api
    data: [backend/app/models, backend/migrations]
    web: frontend/src
  trust:
    trusted: [the server's configuration, the database]
    untrusted: [everything that a browser sends, uploaded files]
  invariants:
    - id: tenant-isolation
      question: Can one account read or change the data of another?
    - id: server-decides
      question: Can a request skip a permission check that only the client makes?
  architecture:
    - Does this change the API, and does the client's generated code change with it?
  maintainability:
    - Does a change to a model come with a migration that can be reversed?
  performance:
    - Does this make one query for each row of a list?
    - Does this enlarge the bundle that the first page loads?
