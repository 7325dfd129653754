"""The schema. Each model has a lower-case twin, its Core table, for set-based queries."""

from sqlmodel import SQLModel

from demur.storage.tables.alerts import AlertDelivery, AlertDestination, AlertRule, AlertState
from demur.storage.tables.columns import table_of
from demur.storage.tables.embeddings import ItemVector, RunVector
from demur.storage.tables.feedback import Feedback
from demur.storage.tables.findings import StoredFinding
from demur.storage.tables.golden import (
    FrozenPairing,
    GoldenItem,
    GoldenSet,
    GoldenVersion,
    GoldenWording,
)
from demur.storage.tables.imports import ImportedRun, PastImport
from demur.storage.tables.judge import Suggestion
from demur.storage.tables.people import Account, ApiKey, JoinLink, Membership, SignIn, SignInAttempt
from demur.storage.tables.projects import DEFAULT_PROJECT, Flag, Job, Project
from demur.storage.tables.review import (
    Draw,
    DrawState,
    Label,
    Pool,
    Result,
    Retraction,
    SecondReview,
)
from demur.storage.tables.rollups import Rollup, Subtotal
from demur.storage.tables.runs import Prompt, Run, RunBody, RunTag, StoredSpan, StoredSpanBatch
from demur.storage.tables.topics import Topic, TopicDay
from demur.storage.tables.verification import GateCall

metadata = SQLModel.metadata

accounts = table_of(Account)
alert_deliveries = table_of(AlertDelivery)
alert_destinations = table_of(AlertDestination)
alert_rules = table_of(AlertRule)
alert_states = table_of(AlertState)
api_keys = table_of(ApiKey)
draws = table_of(Draw)
feedback = table_of(Feedback)
findings = table_of(StoredFinding)
flags = table_of(Flag)
golden_items = table_of(GoldenItem)
golden_sets = table_of(GoldenSet)
golden_versions = table_of(GoldenVersion)
golden_wordings = table_of(GoldenWording)
jobs = table_of(Job)
join_links = table_of(JoinLink)
labels = table_of(Label)
memberships = table_of(Membership)
projects = table_of(Project)
prompts = table_of(Prompt)
retractions = table_of(Retraction)
rollups = table_of(Rollup)
run_bodies = table_of(RunBody)
run_tags = table_of(RunTag)
runs = table_of(Run)
second_reviews = table_of(SecondReview)
sign_in_attempts = table_of(SignInAttempt)
sign_ins = table_of(SignIn)
span_batches = table_of(StoredSpanBatch)
spans = table_of(StoredSpan)
subtotals = table_of(Subtotal)
topic_days = table_of(TopicDay)
topics = table_of(Topic)
