# A Rust runtime that runs a model's commands in a container.
version: 1
project:
  rules: [AGENTS.md]
  design: DESIGN.md  # in three stages: 1 the sandboxed loop, 2 memory and scheduling, 3 extensions
  checks:
    - cargo fmt --all --check
    - cargo clippy --workspace --locked --all-targets -- -D warnings
    - cargo test --workspace --locked
  components:
    agent-loop: crates/agent
    sandbox: crates/sandbox
    egress: crates/egress
    providers: crates/providers
    budget: crates/budget
    credentials: [crates/scanner, crates/redactor]
    configuration: crates/config
  trust:
    host: [the runtime's process, the operator's configuration, the credentials]
    container: [commands that the model wrote, files in the workspace, tool output]
    external: [users' messages, model responses, fetched pages]
  invariants:
    - id: no-host-commands
      question: Can this run a command on the host?
    - id: empty-container-environment
      question: Can this put a variable into the container's environment?
    - id: no-container-network
      question: Can this give the container access to a network?
    - id: controlled-egress
      question: Can this send data out by a path that the egress policy does not control?
    - id: budgeted-model-calls
      question: Can this call a model without passing the budget?
    - id: scanned-input
      question: Can user input be stored or reach a model before it is scanned for credentials?
    - id: redacted-output
      question: Can tool output reach a model, a user or a log without passing the redactor?
    - id: operator-owns-configuration
      question: Can this let the agent change the operator's configuration?
  architecture:
    - Which of the design's three stages does this belong to, and does it rely on a later one?
    - Does this add a step or a state to the agent loop?
  maintainability:
    - Which test fails if an invariant that this touches is broken?
  performance:
    - Does this block a thread of the async executor?
    - Does this add a model call or a container start to each turn?
