"""The lint for system prompts, and the prompts that are in the traffic."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from demur.errors import validated
from demur.metrics.facets import read_facets
from demur.metrics.prompts import list_prompts
from demur.pages.rendering import fragment, is_htmx, page
from demur.pages.view import CurrentView, Form, View
from demur.queries.conditions import default_source
from demur.stakes import PromptToLint, Risk, lint

router = APIRouter(prefix="/compare/prompts")

_PROMPTS_A_PAGE = 10


@router.get("")
def prompts_screen(view: CurrentView) -> HTMLResponse:
    return _screen(view, prompt="", linted=None)


@router.post("")
def lint_pasted_prompt(view: CurrentView, form: Form) -> HTMLResponse:
    prompt = validated(PromptToLint, {"prompt": form["prompt"]}).prompt
    if is_htmx(view.request):
        return fragment(view, "prompts/result.html", prompt=prompt, linted=lint(prompt))
    return _screen(view, prompt=prompt, linted=lint(prompt))


def _screen(view: View, **pasted: object) -> HTMLResponse:
    with view.project.read() as tx:
        view = view.narrowed(source=default_source(tx, view.filters))
        found = list_prompts(tx, view.filters, _PROMPTS_A_PAGE, view.links.one("cursor"))
        facets = read_facets(tx)
    shown = sorted(found.items, key=lambda each: -list(Risk).index(each.lint.risk))
    return page(
        view, "prompts/page.html", found=found, riskiest_first=shown, facets=facets, **pasted
    )
