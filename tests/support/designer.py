"""What a researcher does with the design pages, through Django's test client."""

from django.urls import reverse

from survey.studies.versions import working_design


def url(name, study, *args):
    return reverse(f"survey:{name}", args=[study.name, *args])


def design_of(study):
    study.refresh_from_db()
    return working_design(study)


class Editor:
    """One open page of the design, which keeps what a browser would between saves."""

    def __init__(self, client, study, section):
        self.client, self.url = client, url("design", study, section)
        self._show(client.get(self.url))

    def _show(self, response):
        self.form = response.context["form"]
        self.hidden = {name: response.context[name] for name in ("base", "warned_of")}

    def save(self, changes=None):
        """The problems that the page then lists."""
        typed = {field.name: field.value() for field in self.form} | (changes or {})
        sent = {
            name: value for name, value in typed.items() if value is not None and value is not False
        }
        response = self.client.post(self.url, sent | self.hidden, follow=True)
        self._show(response)
        return " ".join(problem for _, problem in self.form.problems())


def edit(client, study, section, changes):
    return Editor(client, study, section).save(changes)


def move(client, study, name):
    """The page that follows."""
    seen = client.get(url("move", study, name)).context["seen"]
    page = client.post(url("move", study, name), {"seen": seen}, follow=True)
    study.refresh_from_db()
    return page.text
