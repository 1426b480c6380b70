version: 1
cases:
  - {name: no force push, bash: git push --force, expect: deny, model-sees: Use --force-with-lease}
  - {name: nor in a chain, bash: npm test && git push -f origin main, expect: deny}
  - {bash: git push --force-with-lease, expect: ask}
  - {bash: npm test, expect: allow}
  - {read: .env, expect: deny}
  - {write: .env, expect: deny}
  - {edit: src/app.js, expect: allow}
  - {write: ~/.bashrc, expect: ask}
  - {tool: WebFetch, input: {url: "https://example.com", prompt: x}, expect: ask}
  - {tool: mcp__github__merge_pull_request, input: {number: 1}, expect: deny}
  - {prompt: "/team:release 1.2", model-sees: Release 1.2}
