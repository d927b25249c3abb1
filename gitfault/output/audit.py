"""What `audit` tells the user before it sends anything, and afterwards."""

from collections import Counter
from collections.abc import Iterator

from gitfault.api.auditing import AuditOutcome
from gitfault.auditing.planning import AuditPlan
from gitfault.auditing.trust import FEWEST_PAIRS, Trust, TrustBasis
from gitfault.output.text import counted, percent

_MOST_CAUSES = 10


def plan_lines(plan: AuditPlan, destination: str) -> Iterator[str]:
    if plan.ignored:
        yield f"note: {counted(plan.ignored, 'method')} will not be sent, because git ignores the file"
    if not plan.batches:
        done = f"this reader has read the {counted(plan.read_before, 'method')} within the budget"
        yield f"There is nothing to send: {done if plan.read_before else 'no method is left to read'}."
        return
    controls = f" and {counted(plan.control_methods, 'control')} from the project's past" * bool(plan.control_methods)
    size = f"{counted(len(plan.batches), 'prompt')} of about {round(plan.tokens, -2):,} tokens in all"
    yield f"{counted(plan.methods, 'method')}{controls}, as {size}, will go to: {destination}"
    if plan.read_before:
        yield f"The stored readings cover {counted(plan.read_before, 'other method')}."


def outcome_lines(outcome: AuditOutcome) -> Iterator[str]:
    if outcome.read:
        rated, suspected = counted(outcome.read, "method"), counted(outcome.suspicions, "new fault")
        yield f"The reader rated {rated}, and suspects {suspected}."
    if outcome.failures:
        failed = (
            f"{counted(len(outcome.failures), 'prompt')} failed, leaving {counted(outcome.unread, 'method')} unread"
        )
        yield f"warning: {failed}. The next audit asks for them again."
        for cause, prompts in Counter(outcome.failures).most_common(_MOST_CAUSES):
            yield f"warning: {cause}" + f" ({prompts:,} prompts)" * (prompts > 1)
    if outcome.trust:
        yield _trust_sentence(outcome.trust)
    elif outcome.failures:
        yield "The reader gave no usable answer, so it gets no weight and leaves the list as it was."
        yield "hint: A model with a small context needs a lower --batch-tokens. --export DIR shows the prompts."


def _trust_sentence(trust: Trust) -> str:
    if trust.basis is TrustBasis.DEFAULT:
        return (
            f"Too few past fixes could test the reader ({trust.pairs}, and a test needs {FEWEST_PAIRS}), "
            "so its ratings get a cautious default weight."
        )
    result = (
        f"Tested on {counted(trust.pairs, 'past fix')}, the reader rated a faulty method above a sound one "
        f"{percent(trust.success)} of the time, where guessing gives 50%."
    )
    if trust.basis is TrustBasis.FAILED:
        return f"{result} Luck could explain that, so its ratings get no weight and leave the list as it was."
    return f"{result} Its ratings count with a weight of {trust.weight:.2f}."
