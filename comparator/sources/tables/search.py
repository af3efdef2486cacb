"""The candidates of a scikit-learn search, from the cv_results.csv that autologging leaves."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from math import inf, isfinite

from comparator.errors import InputError
from comparator.evidence.findings import finding
from comparator.evidence.fold_scores import Fold
from comparator.options import Options
from comparator.secrecy import loggable_value
from comparator.sources.layout import Layout, Scores, sought
from comparator.sources.tables.table import Table, number
from comparator.text import listing

RESULTS_FILE = "cv_results.csv"
_SCORE = re.compile(r"split([0-9]+)_test_(.+)")


def is_search(table: Table) -> bool:
    has_settings = any(name == "params" or name.startswith("param_") for name in table.columns)
    return has_settings and any(map(_SCORE.fullmatch, table.columns))


@dataclass(frozen=True)
class Search:
    table: Table
    parameters: Mapping[str, str]  # the search's own

    def candidates(self) -> dict[str, str]:
        """Each candidate's row number and settings. Of a halving search, only the last round's."""
        own = {name.removeprefix("param_"): c for name, c in self.table.columns.items() if name.startswith("param_")}
        each = ({name: str(column.iloc[row]) for name, column in own.items()} for row in range(len(self.table)))
        settings = self.table.columns["params"].tolist() if "params" in self.table.columns else list(each)
        rounds = [self._cell("iter", row) if "iter" in self.table.columns else 0 for row in range(len(settings))]
        if not all(map(isfinite, rounds)):
            raise InputError(f"iter is empty in some rows of {self.table.name}. Save the search's results again.")
        last = max(rounds)
        return {str(row): loggable_value("", str(text)) for row, text in enumerate(settings) if rounds[row] == last}

    def layout(self, pick: str | None, options: Options) -> Layout:
        columns: dict[str, list[tuple[int, str]]] = {}
        for column in self.table.columns:
            if found := _SCORE.fullmatch(column):
                columns.setdefault(found[2], []).append((int(found[1]), column))

        def load(chosen: list[str]) -> dict[str, Scores]:
            return {key: [(Fold(fold), self._cell(name, row)) for fold, name in columns[key]] for key in chosen}

        layout = Layout("", list(columns), load, {key: self._scorer(key) for key in columns}, by_scikit_learn=True)
        candidates = self.candidates()
        pick = next((row for row, settings in candidates.items() if settings == pick), pick)
        if pick is None:
            asked = [key for metric in sought(options) for key in layout.candidates(metric, options)]
            key = next(key for key in (self.parameters.get("refit"), *asked, *columns) if key in columns)
            pick = min(candidates, key=lambda row: self._standing(key, columns[key], int(row)))
            if len(candidates) > 1:
                message = f"it is the best of {len(candidates)} candidates on these same folds, which flatters it."
                layout.findings.append(finding("best-of-search", message))
        elif pick not in candidates:
            each = listing((f"#{row} {settings}" for row, settings in candidates.items()), 20)
            raise InputError(f"The search has no candidate #{pick}. End the source with one of: {each}.")
        row = int(pick)
        layout.description = f"scikit-learn search, candidate #{row}"
        layout.origin = (pick,)
        layout.passed_over += [f"candidate #{n}: {text}" for n, text in candidates.items() if n != pick]
        layout.parameters = {
            name.removeprefix("param_"): str(column.iloc[row])
            for name, column in self.table.columns.items()
            if name.startswith("param_")
        }
        return layout

    def _standing(self, key: str, folds: list[tuple[int, str]], row: int) -> float:
        """Least for the best, even where the ranks were not saved."""
        if f"rank_test_{key}" in self.table.columns:
            return self._cell(f"rank_test_{key}", row)
        total = sum(self._cell(name, row) for _, name in folds)
        return -total if isfinite(total) else inf

    def _cell(self, column: str, row: int) -> float:
        return number(self.table.columns[column].iloc[row], f"{column} of candidate #{row}")

    def _scorer(self, key: str) -> str:
        """The name of the scorer behind a key, from the `scoring` parameter."""
        scoring = self.parameters.get("scoring", "")
        entry = re.search(rf"'{re.escape(key)}': ('[^']*'|make_scorer\([^)]*\))", scoring)
        text = entry[1].strip("'") if entry else scoring if key == "score" else key
        made = re.match(r"make_scorer\((\w+)", text)
        if not made:
            return text if text not in ("", "None") else key
        if made[1] == "cohen_kappa_score" and "quadratic" not in text:
            return "kappa_linear" if "linear" in text else "kappa_unweighted"
        return f"neg_{made[1]}" if "greater_is_better=False" in text else made[1]
