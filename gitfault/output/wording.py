"""What the formats for people say about a list, so that they all say the same."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from gitfault.history.method import Method, UnreadFile
from gitfault.output.history import SHORT_ID
from gitfault.output.text import counted, percent, shortened
from gitfault.review.results import ChangeRisk, RankedEntry, RankedMethod, Ranking, Warnings

_MOST_SPANS = 4
_MOST_NAMED = 5
_LONGEST_PARAMETERS = 40
_BY_SCORE = "The order is by Risk for each statement read."

RISK = "Risk is the chance that the {} needs a bug fix within a year."
RISK_OF_CHANGE = "Risk is the chance that this change brings a fault into the {}."
STATEMENTS = "Stmts counts statements, which are roughly lines of code."
TOO_LONG = "These are among the riskiest methods, but their length puts them beyond the budget:"


def headline(ranking: Ranking) -> str:
    reviewed = f"; {counted(ranking.reviewed, 'method')} already reviewed" if ranking.reviewed else ""
    if marked := ranking.reviewed_in_change:
        more = f" and {len(marked) - _MOST_NAMED:,} more" if marked[_MOST_NAMED:] else ""
        reviewed += f": {', '.join(method.short_name for method in marked[:_MOST_NAMED])}{more}"
    return _extent(ranking) + reviewed + and_unread(ranking)


def _extent(ranking: Ranking) -> str:
    budget, candidates = ranking.budget, counted(ranking.candidates, ranking.level)
    total = counted(budget.total_statements, "statement")
    all_fit, none = ranking.within_budget == ranking.candidates, f"no {'unreviewed ' * bool(ranking.reviewed)}method"
    if ranking.of_change and all_fit:
        return f"The change touches {f'{candidates} with {total}' if ranking.candidates else none}"
    if ranking.since and not ranking.candidates:
        return f"Since {ranking.since}, {none} has changed"
    allowed = f"{budget.statements:,}" if budget.share is None else f"{100 * budget.share:g}%"
    start = f"Review budget: {allowed} of {total} = "
    if ranking.of_change:
        return f"{start}{ranking.within_budget:,} of the {candidates} that the change touches"
    if ranking.since and all_fit:
        return f"Review budget: {allowed} of {total}, enough for the {candidates} changed since {ranking.since}"
    if ranking.since:
        return f"{start}{ranking.within_budget:,} of the {candidates} changed since {ranking.since}"
    fitting = start + counted(ranking.within_budget, ranking.level)
    if ranking.with_coverage:
        return f"{fitting}, by expected faults in untested code"
    if ranking.expected_share:
        return f"{fitting}, likely to hold {percent(ranking.expected_share)} of next year's bug fixes"
    return fitting


def share_line(ranking: Ranking) -> str | None:
    if not ranking.share:
        return None
    statements = counted(sum(row.statements for row in ranking.rows), "statement")
    entries = counted(len(ranking.rows), ranking.level)
    return f"Share {ranking.share.part} of {ranking.share.parts}: {entries} with {statements}"


def legend(ranking: Ranking) -> list[str]:
    """Define the terms that a list uses."""
    risk = (RISK_OF_CHANGE if ranking.of_change else RISK).format(ranking.level)
    by_score = "The likeliest come first, and the others by Risk for each changed line." if ranking.of_change else ""
    order = "The order is by Risk." if ranking.order == "risk" else by_score or _BY_SCORE
    budget = "" if ranking.of_change else " The budget is how many of them you have time to read."
    return [f"{risk} {order}", STATEMENTS + budget]


def change_summary(risk: ChangeRisk) -> str:
    """Where a change stands as a whole. Every format gives these same words."""
    if not risk.expected_faults:
        return "This change adds or edits no production code in a method, so there was nothing to judge"
    chance = f"This change is {percent(risk.probability)} likely to bring in a fault"
    subject = f". Its riskiest commit, {risk.riskiest_commit[:SHORT_ID]}, is" if risk.riskiest_commit else ", and"
    return f"{chance}{subject} riskier than {min(int(risk.percentile), 99)}% of past changes"


def change_reasons(risk: ChangeRisk) -> str:
    return f"Why: {'; '.join(risk.reasons)}" if risk.expected_faults else ""


def about_change(risk: ChangeRisk | None) -> list[str]:
    return [*filter(None, (change_summary(risk), change_reasons(risk)))] if risk and risk.expected_faults else []


def warning_headline(warnings: Warnings) -> str:
    if not warnings.change:
        return "This change was not checked"
    if not warnings.unread:
        return change_summary(warnings.change)
    if not warnings.change.expected_faults:
        return f"This change was not fully checked{and_unread(warnings)}"
    return f"{change_summary(warnings.change)}{and_unread(warnings)}"


def unread(files: Sequence[UnreadFile]) -> str:
    """Name the files of a change that gitfault could not read, with each cause once."""
    names_by_cause: dict[str, list[str]] = {}
    for file in files[:_MOST_NAMED]:
        names_by_cause.setdefault(file.why, []).append(file.path.rpartition("/")[2])
    named = "; ".join(f"{', '.join(names)} ({why})" for why, names in names_by_cause.items())
    more = f" and {len(files) - _MOST_NAMED:,} more" if files[_MOST_NAMED:] else ""
    return f"{counted(len(files), 'changed file')} could not be read: {named}{more}"


def and_unread(result: Ranking | Warnings) -> str:
    return f". {unread(result.unread)}" if result.unread else ""


def warning_outcome(warnings: Warnings) -> str | None:
    """What follows from the headline. Having no warning must not read as approval."""
    if not (warnings.change and warnings.change.expected_faults):
        return None
    if warnings.methods:
        return f"Read {'this method' if len(warnings.methods) == 1 else f'these {len(warnings.methods)} methods'} first"
    if warnings.all_reviewed:
        return "It gets no warning, because its riskiest methods are marked as reviewed"
    rule = f"Only the riskiest {100 * warnings.warn_share:g}% of changes to methods get a warning"
    return f"{rule if warnings.warn_share else 'fault.warn turns warnings off'}. This one may still hold a fault"


def hidden_warnings(warnings: Warnings) -> str | None:
    if not warnings.newly_reviewed:
        return None
    names = ", ".join(method.short_name for method in warnings.newly_reviewed)
    return f"Reviewed marks added in this change hide {counted(len(warnings.newly_reviewed), 'warning')}: {names}"


def labels(rows: Sequence[RankedEntry]) -> list[str]:
    """Name each row briefly. Overloads in one list get their parameters."""
    names = [row.short_name for row in rows]
    uses = Counter(zip(names, (row.path for row in rows), strict=True))
    return [
        with_parameters(row) if isinstance(row, RankedMethod) and uses[name, row.path] > 1 else name
        for name, row in zip(names, rows, strict=True)
    ]


def with_parameters(method: Method) -> str:
    """Return the short name and the parameters, which are cut if they are long."""
    parameters = method.signature.removeprefix(method.name)
    if len(parameters) > _LONGEST_PARAMETERS:
        parameters = shortened(parameters, _LONGEST_PARAMETERS - 1) + ")"
    return method.short_name + parameters


def why(row: RankedEntry) -> str:
    reasons = [*row.reasons]
    if row.tested and row.tested.share:
        gaps = {"untested": row.tested.untested_lines, "partly tested": row.tested.partly_tested_lines}
        reasons += [f"{kind}: {line_spans(lines)}" for kind, lines in gaps.items() if lines]
    return "; ".join(reasons)


def figures(rows: Sequence[RankedEntry], *, with_coverage: bool = False) -> dict[str, list[str]]:
    """Return the columns of figures, by their titles."""
    columns = {"Risk": [percent(row.probability) for row in rows], "Stmts": [str(row.statements) for row in rows]}
    if diffs := [row.diff for row in rows if isinstance(row, RankedMethod) and row.diff]:
        columns["Diff"] = ["new" if diff.is_new else f"+{diff.added} -{diff.removed}" for diff in diffs]
    if with_coverage:
        columns["Tested"] = [percent(row.tested.share) if row.tested else "unknown" for row in rows]
    return columns


def ranks_and_figures(rows: Sequence[RankedEntry], *, with_coverage: bool = False) -> dict[str, list[str]]:
    return {"#": [str(row.rank) for row in rows], **figures(rows, with_coverage=with_coverage)}


def how_to_clear(pushed: Sequence[Warnings]) -> str:
    tip = pushed[0].commit[:SHORT_ID] if len(pushed) == 1 else "BRANCH"
    at = "" if all(warnings.checked_out for warnings in pushed) else f" --at {tip}"
    return f"Once you have read one, clear it with: git fault reviewed{at} PATH:LINE"


def finding(method: RankedMethod, *, cleared: bool = False) -> str:
    """One sentence for an annotation on the code."""
    name, chance = with_parameters(method), percent(method.probability)
    if method.diff:
        risk = f"This change is {chance} likely to bring a fault into {name}"
    else:
        risk = f"{name} is {chance} likely to need a bug fix within a year"
    text = ": ".join(filter(None, (risk, why(method))))
    return f"Cleared by a reviewed mark that this change adds. {text}" if cleared else text


def line_spans(numbers: Sequence[int]) -> str:
    """Return "line 7" or "lines 7-9, 12"."""
    runs = [[line for _, line in run] for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])]
    spans = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs[:_MOST_SPANS]]
    return f"line{'s' * (len(numbers) > 1)} {', '.join(spans)}{' and more' * (len(runs) > _MOST_SPANS)}"
