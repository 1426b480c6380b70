"""The table of commands: the job that each belongs to, what it does, and its examples."""

from typing import NamedTuple


class Command(NamedTuple):
    summary: str
    """One line of the overview, which should fit in 80 columns."""
    examples: dict[str, str]
    """What follows `gatewright`, and what that does."""
    details: str = ""


def workflow_command(name: str, summary: str = "") -> Command:
    """The command of a workflow that waits for approvals, be it Gatewright's or a project's own."""
    return Command(
        summary or f"approve, pause or end a /{name}",
        {
            f"{name} status": "See where it stands, and what is missing",
            f"{name} approve": "Approve what waits for you",
            f"{name} abort": "Give it up, and keep its files",
        },
        f"Start one by typing /{name} in your coding agent. Most of these verbs can be typed there too, as in "
        f"/{name} approve.",
    )


_SETTING_UP = {
    "install": Command(
        "add the workflows and their hook to your coding agent",
        {
            "install": "For Claude Code, in all your projects",
            "install --project .": "For this project only, to commit for your team",
            "install --host codex --dry-run": "See what it would write for Codex",
        },
        "It replaces no file of yours. Run it again to upgrade.",
    ),
    "doctor": Command(
        "check that the installed hook blocks edits before approval",
        {"doctor": "Try every installation that applies here", "doctor --quick": "Do so without starting Claude Code"},
    ),
    "init": Command(
        "draft gatewright.yaml, with this project's tests and linters",
        {"init": "Draft it in this folder"},
        "It reads the project's build files, and runs nothing.",
    ),
    "completion": Command(
        "print a script that lets your shell complete these commands",
        {
            "completion bash > ~/.gatewright.bash": "bash: then add `source ~/.gatewright.bash` to ~/.bashrc",
            "completion zsh > ~/.gatewright.zsh": "zsh: then add `source ~/.gatewright.zsh` to ~/.zshrc",
            "completion fish > ~/.config/fish/completions/gatewright.fish": "fish",
        },
        "zsh must have run compinit. Save the script again after an upgrade.",
    ),
    "uninstall": Command(
        "remove what install added",
        {"uninstall": "From your own Claude Code folder", "uninstall --project .": "From this project"},
        "A file that you have changed is kept.",
    ),
}

_FOLLOWING = {
    "status": Command(
        "show what is under way, and what waits for you",
        {
            "status": "The workflows and plans of this repository",
            "status --plan": "Print the latest plan",
            "status --all --format json": "All of it, for a script",
        },
    ),
    "feature": workflow_command("feature"),
    "implement": workflow_command("implement", "approve, pause or end an /implement"),
    "bugfix": workflow_command("bugfix"),
    "orchestrate": workflow_command("orchestrate", "approve, pause or end an /orchestrate"),
    "artifact": Command(
        "review and install an agent or skill that /orchestrate made",
        {"artifact list": "Those in this project, and who approved each", "artifact approve": "Allow one's install"},
    ),
}

_PLANS = {
    "save-plan": Command(
        "save a /plan as a file, to commit and share",
        {"save-plan": "Save the latest plan", "save-plan csv-export": "Save the one of that name"},
    ),
    "drop-plan": Command(
        "forget a /plan that has not been saved",
        {"drop-plan csv-export": "Forget the plan that `gatewright status` calls csv-export"},
    ),
    "tickets": Command(
        "turn a plan's tasks into GitHub issues",
        {"tickets tasks.md": "Preview the issues", "tickets tasks.md --create": "Create them, with gh"},
    ),
    "run": Command(
        "have the agent do a plan's tasks unattended, a branch for each",
        {
            "run csv-export --dry-run": "See what it would do",
            "run csv-export --jobs 2 --max-cost 20": "Two tasks at a time, for at most $20",
            "run csv-export -- --model opus": "Pass what follows `--` to `claude`",
        },
    ),
}

_CHECKING_WORK = {
    "check": Command(
        "check a plan or design document against the code that it cites",
        {"check plan.md": "Find wrong paths, lines and names", "check plan.md --fix": "Repair what is certain"},
    ),
    "verify": Command(
        "run the VALIDATE command of each task in a /blueprint",
        {
            "verify plan.md --before": "Before the work, see that each command fails",
            "verify plan.md --task 2": "Run one task's command, and tick the task if it passes",
        },
    ),
    "prove": Command(
        "break the code on purpose, to see that the tests notice",
        {"prove plan.md": "Try each break in the document's Proofs section"},
        "The breaks are made in a copy, so your files do not change.",
    ),
    "attest": Command(
        "check that a branch has what was approved, and nothing else",
        {
            "attest": "Compare this branch with the approvals that are committed on it",
            "attest --base origin/main --rerun": "In CI, run the tests again too",
        },
    ),
}

_CHECKING_A_SET_UP = {
    "lint": Command(
        "find mistakes in skills, agents, hooks, settings and CLAUDE.md",
        {
            "lint": "Check this folder as Claude Code reads it",
            "lint .claude --fix": "Repair what is certain",
            "lint --base origin/main --format github": "In CI, report only what a pull request adds",
        },
    ),
    "test": Command(
        "test your own hooks, permission rules and skills in Claude Code",
        {"test --init": "Draft a file of cases from this project's rules", "test": "Play the cases"},
        "It uses a scripted model, so it needs no account and costs no tokens.",
    ),
    "inspect": Command(
        "show what a plugin costs, runs and hides before you install it",
        {"inspect ../their-plugin": "Read it, running nothing", "inspect --base main": "Only what this branch changes"},
    ),
    "preview": Command(
        "show the text that Claude Code gives the model for a skill",
        {"preview .claude/skills/release 1.2.0": "What the model reads after /release 1.2.0"},
    ),
    "explain": Command(
        "describe a rule that a finding names, or list them all",
        {"explain": "List the rules", "explain file-unreadable": "Describe one, with a bad and a good example"},
    ),
    "server": Command(
        "run the language server, for findings in your editor",
        {"server --stdio": "The command to give your editor"},
    ),
}

GROUPS = {
    "Set up": _SETTING_UP,
    "Follow and approve the agent's work": _FOLLOWING,
    "Share a plan, or have it carried out": _PLANS,
    "Check a plan or a change": _CHECKING_WORK,
    "Check skills, hooks and settings": _CHECKING_A_SET_UP,
}

_HELP = Command(
    "list the commands, or describe one",
    {"help": "List them", "help lint": "Describe one", "help bugfix approve": "Describe a verb of one"},
)

COMMANDS = {name: command for group in GROUPS.values() for name, command in group.items()} | {"help": _HELP}
