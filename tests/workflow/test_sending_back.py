"""An agent is sent back to unproved tasks unless it gives a reason to stop. The person's words are not read."""

import pytest

from support.files import write


@pytest.fixture
def is_sent_back(hook):
    hook.type("/implement plans/export-notes.md")

    def after_turn(prompt, reply, work=lambda: None):
        hook.event("UserPromptSubmit", prompt=prompt)
        work()
        return "these tasks are unproved" in hook.event("Stop", last_assistant_message=reply).get("reason", "")

    return after_turn


def test_the_words_of_a_prompt_decide_nothing(is_sent_back):
    prompts = ["Just finish all the tasks", "Don't stop until it works", "Only do task 1", "Mach weiter"]
    assert [prompt for prompt in prompts if not is_sent_back(prompt, "All done.")] == []


def test_the_agent_may_give_a_reason_to_stop(is_sent_back):
    reasons = ["Waiting: you asked for task 1 alone.", "**Blocked:** the disk is full.", "Shall I keep the case?"]
    assert [reply for reply in reasons if is_sent_back("Only do task 1", reply)] == []
    assert is_sent_back("Only do task 1", "Waiting for a lock was the slow part. All done.")


def test_the_tries_end_though_the_host_reports_each_as_a_prompt(hook):
    hook.type("/implement plans/export-notes.md")
    reasons = []
    for _ in range(5):
        reason = hook.event("Stop", last_assistant_message="All done.").get("reason")
        if not reason:
            break
        reasons.append(reason)
        hook.event("UserPromptSubmit", prompt=reason)
    assert len(reasons) == 3


def test_a_question_may_be_answered_if_no_work_is_begun(is_sent_back, notes):
    assert not is_sent_back("What is task 2?", "It adds the tests.")
    assert is_sent_back("Can you carry on?", "All done.", lambda: write(notes, {"notes/export.py": "x = 1\n"}))
