name: Gatewright
description: Lint skills, commands, agents and hooks, test your guards in the real client, or compare a pull request with the records of its runs.
inputs:
  mode:
    description: lint, test or attest. The last needs a checkout with fetch-depth 0.
    default: lint
  base:
    description: The ref to compare with, which needs fetch-depth 0. For lint, only what is new since then is reported, and empty means everything. For attest, empty means the base of the pull request or merge group, or else the default branch.
    default: ""
  rerun:
    description: For attest, run the checks and the proofs again.
    default: "false"
  path:
    description: The folder or file to lint. For test, the project's folder or the file of cases.
    default: .
  hosts:
    description: Hosts, separated by spaces. Empty means those in gatewright.yaml, or claude-code.
    default: ""
  strict:
    description: Fail on warnings too.
    default: "false"
  baseline:
    description: A baseline file of findings to leave out.
    default: ""
  client:
    description: For test, the release of Claude Code to install with npm, such as 2.1.157 or latest. Empty means the claude on the PATH.
    default: latest
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.11"
        update-environment: false
    # In Python, since no shell is on every runner.
    - shell: ${{ steps.python.outputs.python-path }} {0}
      env:
        # On Linux this Python looks for its library in /opt/hostedtoolcache, and a container job has it elsewhere.
        # setup-python mends that only if it may replace the job's own Python. $ORIGIN is the program's folder.
        LD_LIBRARY_PATH: $ORIGIN/../lib${{ env.LD_LIBRARY_PATH && format(':{0}', env.LD_LIBRARY_PATH) }}
      run: |
        import os, subprocess, sys, venv
        folder = os.path.join(os.environ["RUNNER_TEMP"], "gatewright")
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
        python = os.path.join(folder, "Scripts" if os.name == "nt" else "bin", "python")
        sys.exit(subprocess.call([python, "-I", "-m", "pip", "install", "--quiet", os.environ["GITHUB_ACTION_PATH"]]))
    - shell: ${{ steps.python.outputs.python-path }} {0}
      env:
        LD_LIBRARY_PATH: $ORIGIN/../lib${{ env.LD_LIBRARY_PATH && format(':{0}', env.LD_LIBRARY_PATH) }}
        MODE: ${{ inputs.mode }}
        BASE: ${{ inputs.base }}
        MERGE_GROUP_BASE: ${{ github.event.merge_group.base_sha }}
        RERUN: ${{ inputs.rerun }}
        LINT_PATH: ${{ inputs.path }}
        HOSTS: ${{ inputs.hosts }}
        STRICT: ${{ inputs.strict }}
        BASELINE: ${{ inputs.baseline }}
        CLIENT: ${{ inputs.client }}
      run: |
        import os, re, shutil, subprocess, sys
        given = os.environ.get
        mode, path, options = given("MODE") or "lint", given("LINT_PATH") or ".", ["--format=github"]
        options += ["--strict"] if given("STRICT") == "true" else []
        if mode == "attest":
            # In a merge queue GITHUB_BASE_REF is empty, and the base includes the pull requests ahead of this one.
            base = given("BASE") or given("MERGE_GROUP_BASE")
            if not base and given("GITHUB_BASE_REF"):
                base = "origin/" + given("GITHUB_BASE_REF")
            options += [f"--base={base}"] if base else []
            options += ["--rerun"] if given("RERUN") == "true" else []
            if not os.path.isdir(path):
                print("::error::path must be a folder.")
                sys.exit(2)
            os.chdir(path)
        elif mode == "lint":
            options += [f"--host={host}" for host in given("HOSTS", "").split()]
            options += ["--baseline=" + given("BASELINE")] if given("BASELINE") else []
            options += ["--base=" + given("BASE")] if given("BASE") else []
            options += ["--", path]
        elif mode == "test":
            options.remove("--format=github")
            if given("CLIENT"):
                npm = shutil.which("npm")
                if not npm or not re.fullmatch(r"\w[\w.-]*", given("CLIENT")):
                    print("::error::client must be a release, such as 2.1.157 or latest, and needs npm.")
                    sys.exit(2)
                folder = os.path.join(given("RUNNER_TEMP"), "gatewright-client")
                package = "@anthropic-ai/claude-code@" + given("CLIENT")
                if subprocess.call([npm, "install", "--no-audit", "--no-fund", "--prefix", folder, package]):
                    sys.exit(2)
                options += ["--client=" + os.path.join(folder, "node_modules", ".bin", "claude")]
            if os.path.isdir(path):
                options += ["--project=" + path]
            else:
                options += ["--", path]
        else:
            print("::error::mode must be lint, test or attest.")
            sys.exit(2)
        tool = os.path.join(given("RUNNER_TEMP"), "gatewright", "Scripts" if os.name == "nt" else "bin", "gatewright")
        sys.exit(subprocess.call([tool, mode, *options]))
