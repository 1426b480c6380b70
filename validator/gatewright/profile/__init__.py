"""Drafts a project profile from what a repository shows. Nothing here runs a program."""

from gatewright.profile.documents import find_documents
from gatewright.profile.draft import Draft
from gatewright.profile.go import survey_go
from gatewright.profile.node import survey_node
from gatewright.profile.project_files import ProjectFiles
from gatewright.profile.python import survey_python
from gatewright.profile.rust import survey_rust

_SURVEYS = (survey_python, survey_node, survey_rust, survey_go)


def survey(repository: ProjectFiles) -> Draft:
    """Gather the documents, checks and components of every project in a repository."""
    draft = Draft(documents=find_documents(repository))
    for folder in repository.project_folders():
        for survey_language in _SURVEYS:
            survey_language(repository, folder, draft)
    return draft
