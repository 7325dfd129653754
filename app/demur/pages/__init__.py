"""The screens: server-rendered HTML over the same functions that the API calls."""

from fastapi import APIRouter

from demur.pages import api_docs, golden, golden_upload, overview, review, runs

router = APIRouter(include_in_schema=False)
for _screen in (overview, review, runs, golden_upload, golden, api_docs):
    router.include_router(_screen.router)
