# A Rust service that stores secrets and hands them to authorised callers.
version: 1
project:
  rules: [AGENTS.md, CONTRIBUTING.md]
  threat-model: docs/threat-model.md
  specs: specs  # numbered: 001-storage.md, 002-access-policy.md
  principles:
    - Deny by default, and deny when a check cannot be completed.
    - Return errors; no unwrap, expect or panic outside tests.
    - Reject unknown fields in requests and configuration.
    - Hold a secret in a type that is zeroed on drop and does not print its value.
    - Use established cryptographic libraries, and no unsafe code.
  checks:
    - cargo fmt --check
    - cargo clippy --locked --all-targets -- -D warnings
    - cargo test --locked
  components:
    api: src/api
    policy: src/policy
    store: src/store
    audit: src/audit
  trust:
    trusted: [the operator's policy, the key management service]
    untrusted: [every request, the database and its backups]
  invariants:
    - id: authorised-reads
      question: Can a caller obtain a secret that the policy does not grant to it?
    - id: encrypted-at-rest
      question: Can a secret reach a disk unencrypted?
    - id: no-secrets-in-messages
      question: Can a secret appear in a log, a metric or an error message?
    - id: audited-access
      question: Can a secret be read or changed with no audit record?
