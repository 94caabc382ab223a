"""Adding blocks up into results, in memory that does not grow with the deals unless each is asked for."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from fantan.arena.plan import Lineup, Plan, Terms
from fantan.arena.play.blocks import LEAD, ROUND_LEADS, SCORE, WIN_PARTS, WINS, Block, lead_unit
from fantan.arena.play.players import Conduct
from fantan.arena.results import Results
from fantan.arena.stats.intervals import Bootstrap, Moments
from fantan.arena.summaries import AgentSummary, Comparison, MatchResult, RoundResult, SprtResult, Standing
from fantan.engine.rng import stream_key


class _Row:
    """One measured agent in one lineup."""

    def __init__(self, terms: Terms) -> None:
        units = [lead_unit(terms)] * (ROUND_LEADS + len(terms.rules.rounds))
        units[SCORE], units[WINS] = terms.rules.players, terms.rules.players * WIN_PARTS
        self.columns = [Moments(unit) for unit in units]
        self.moves = self.faults = self.field_faults = 0
        self.deal_margins: list[float] = []


class Tally:
    """The results of a plan's matches, but for those of the entrants that are `retired`."""

    def __init__(self, plan: Plan, retired: Mapping[int, Conduct]) -> None:
        self._plan, self._retired, terms = plan.without(retired), retired, plan.terms
        self._rows = {
            lineup: [_Row(terms) for _ in (lineup if terms.mixed else lineup[:1])]
            for lineup in self._plan.lineups
        }
        self._conduct = [retired.get(index, Conduct()) for index in range(len(plan.entrants))]

    def add(self, lineup: Lineup, first: int, block: Block) -> None:
        """A block that counts, and the number of its first deal."""
        faults = [conduct.faults.total() for conduct in block.conduct]
        for place, row in enumerate(self._rows[lineup]):
            for column, moments in enumerate(row.columns):
                moments.add(block.samples[:, place, column])
            row.deal_margins += self._on_request(block.samples[:, place, LEAD])
            row.moves += block.moves
            row.faults += faults[place]
            row.field_faults += sum(faults) - faults[place]
        for index, conduct in zip(lineup, block.conduct, strict=True):
            self._conduct[index].add(conduct)

    def _on_request(self, leads: NDArray[np.int32]) -> list[float]:
        terms = self._plan.terms
        return (leads / lead_unit(terms)).tolist() if terms.per_deal else []

    def results(self) -> Results:
        return Results(self._plan.terms, self._agents(), self._matches())

    def _agents(self) -> tuple[AgentSummary, ...]:
        return tuple(
            AgentSummary(
                entrant.name,
                entrant.fingerprint,
                conduct.faults.total(),
                dict(sorted(conduct.faults.items())),
                conduct.first_fault,
                index in self._retired,
                conduct.seconds / max(1, conduct.decisions),
                entrant.inputs,
            )
            for index, (entrant, conduct) in enumerate(zip(self._plan.entrants, self._conduct, strict=True))
        )

    def _matches(self) -> tuple[MatchResult, ...]:
        names = [entrant.name for entrant in self._plan.entrants]
        return tuple(
            self._match(row, names[index], None if self._plan.terms.mixed else self._field(lineup))
            for lineup, rows in self._rows.items()
            for index, row in zip(lineup, rows, strict=False)
        )

    def _field(self, lineup: Lineup) -> str:
        return " + ".join(self._plan.entrants[index].name for index in lineup[1:])

    def _match(self, row: _Row, agent: str, field: str | None) -> MatchResult:
        rules, test = self._plan.terms.rules, self._plan.terms.sprt
        margin, score, wins = row.columns[LEAD], row.columns[SCORE], row.columns[WINS]
        rounds = zip(rules.rounds, row.columns[ROUND_LEADS:], strict=True) if "order" in rules else ()
        sprt = None
        if test:
            ratio = test.log_likelihood_ratio(margin)
            sprt = SprtResult(test.verdict(margin), **vars(test), llr=ratio, llr_bounds=test.bounds)
        return MatchResult(
            agent=agent,
            field=field,
            deals=margin.count,
            margin=margin.mean,
            margin_ci95=margin.interval,
            win_rate=wins.mean,
            win_rate_ci95=(max(0.0, wins.interval[0]), min(1.0, wins.interval[1])),
            mean_score=score.mean,
            mean_score_ci95=score.interval,
            rounds=tuple(RoundResult(name, part.mean, part.interval) for name, part in rounds),
            moves=row.moves,
            faults=row.faults,
            field_faults=row.field_faults,
            seed=self._plan.terms.seed,
            sprt=sprt,
            deal_margins=tuple(row.deal_margins),
        )


class RankedTally(Tally):
    """A tournament's results: also the ranking."""

    def __init__(self, plan: Plan, retired: Mapping[int, Conduct]) -> None:
        super().__init__(plan, retired)
        self._ranked = [index for index in range(len(plan.entrants)) if index not in retired]
        matches_each = 1 if plan.terms.mixed else len(self._ranked) - 1
        self._rounds = plan.terms.rules.get("order", ())
        self._bootstraps = {
            column: Bootstrap(len(self._ranked), plan.terms.deals, lead_unit(plan.terms) * matches_each)
            for column in (LEAD, *range(ROUND_LEADS, ROUND_LEADS + len(self._rounds)))
        }

    def add(self, lineup: Lineup, first: int, block: Block) -> None:
        super().add(lineup, first, block)
        for place in range(block.samples.shape[1]):
            agent = self._ranked.index(lineup[place])
            for column, bootstrap in self._bootstraps.items():
                bootstrap.add(agent, first, block.samples[:, place, column])

    def results(self) -> Results:
        agents, matches = self._agents(), self._matches()
        if not matches:
            return Results(self._plan.terms, agents, matches)
        rng = np.random.default_rng(stream_key(self._plan.terms.seed, "bootstrap") % (1 << 64))
        placings, *by_round = (bootstrap.ranking(rng) for bootstrap in self._bootstraps.values())
        ranking = []
        for rank, placing in enumerate(placings, 1):
            agent = agents[self._ranked[placing.agent]]
            parts = [part for in_round in by_round for part in in_round if part.agent == placing.agent]
            win_rates = [match.win_rate for match in matches if match.agent == agent.name]
            ranking.append(
                Standing(
                    rank=rank,
                    agent=agent.name,
                    rating=placing.mean,
                    rating_ci95=placing.interval,
                    rank_ci95=placing.ranks,
                    win_rate=sum(win_rates) / len(win_rates),
                    lead_ci95=placing.lead,
                    tied_with_next=placing.lead is not None and placing.lead[0] <= 0,
                    faults=agent.faults,
                    rounds=tuple(
                        RoundResult(name, part.mean, part.interval)
                        for name, part in zip(self._rounds, parts, strict=True)
                    ),
                )
            )
        return Results(self._plan.terms, agents, matches, tuple(ranking))


class PairedTally(Tally):
    """Two agents against one field: also their difference, for which one number a deal is kept."""

    def __init__(self, plan: Plan, retired: Mapping[int, Conduct]) -> None:
        super().__init__(plan, retired)
        self._first_leads: NDArray[np.int32] = np.zeros(plan.terms.deals, np.int32)
        self._differences = Moments(lead_unit(plan.terms))
        self._deal_differences: list[float] = []

    def add(self, lineup: Lineup, first: int, block: Block) -> None:
        super().add(lineup, first, block)
        kept, leads = self._first_leads[first : first + len(block.samples)], block.samples[:, 0, LEAD]
        if lineup[0] == 0:
            kept[:] = leads
        else:
            self._differences.add(kept - leads)
            self._deal_differences += self._on_request(kept - leads)

    def results(self) -> Results:
        if self._retired:
            return super().results()
        agents, gap = self._agents(), self._differences
        names = agents[0].name, agents[1].name, self._field(self._plan.lineups[0])
        faults = sum(agent.faults for agent in agents)
        comparison = Comparison(
            *names,
            gap.count,
            gap.mean,
            gap.interval,
            faults,
            self._plan.terms.seed,
            tuple(self._deal_differences),
        )
        return Results(self._plan.terms, agents, self._matches(), comparison=comparison)
