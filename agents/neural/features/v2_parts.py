"""What lies where among the features of `suits-v2`.

A suit's features mean one thing in a trick round and another in rows, but for the first two planes. The
table's have a stretch for each. A plane has a number for each slot.
"""

from fantan.agents.neural.features.planes import places
from fantan.engine.compile.jit import inner

TRICK_SEATS = 4  # the others at the largest table
ROW_SEATS = 7  # see `neighbour`

SUIT = places(0, mine=13, unseen=13)  # `suits-v1` begins with the same two
TRICK_SUIT = places(
    SUIT.end,
    points=13,
    sign=13,  # of the points, which may be too small to show beside the others
    mine_mirrored=13,
    points_mirrored=13,
    beats=13,  # it would beat the card that is winning the trick
    cannot_lose=13,  # of a legal card, the chance that it takes the trick whatever the others try
    may_win=13,  # and the chance that it does if they all duck
    longer_than=5,
    length=1,
    others_length=1,
    others_have_none=1,
    is_led=1,
    is_trump=1,
    is_barred=1,  # from being led
    top_cards=1,  # own cards above all the unseen ones
    bottom_cards=1,
    own_points=2,  # those above 0, and those below
    unseen_points=2,
    voids=1,
    later_voids=1,  # among the seats that have yet to play to this trick
    likely_later_voids=1,
    is_void=TRICK_SEATS,
    likely_length=TRICK_SEATS,
    played=TRICK_SEATS,
    unseen_above_played=TRICK_SEATS,  # what a seat has played hints at where its other cards lie
    unseen_below_played=TRICK_SEATS,
)
ROW_SUIT = places(
    SUIT.end,
    open=13,
    needed=13,  # another's card, for which one of the seat's own waits
    lacked=13,  # the share of the others that are known to lack it
    gifts=13,
    waits_for=13,  # how many of the others' cards must come before it
    own_behind=13,  # how many own cards wait for it
    spare_behind=13,  # and how many of the others' that the seat has no need of
    own=2,  # each of these pairs is the row's upper side, and its lower
    own_needs=2,
    spare=2,
    own_open=1,
    needed_open=1,
    may_start_anywhere=1,
    own_cost=1,
    unseen_cost=1,
    own_extra_turns=1,
    seat_lacks=2 * ROW_SEATS,
    seat_played=2 * ROW_SEATS,
)

TABLE = places(0, kind=3, players=7, hand_size=1, at_most=3, progress=1)
TRICK_TABLE = places(
    TABLE.end,
    seats_before=5,
    seats_after=5,
    winner=TRICK_SEATS,
    can_follow=1,
    from_top=1,
    at_stake=1,  # for taking this trick as it stands
    stake_sign=1,
    next_tricks=4,  # the points of this trick and the next three, apart from their cards
    last_tricks=2,
    all_tricks=1,
    own_points=2,
    unseen_points=2,
    has_trumps=1,
    must_trump=1,
    own_trumps=1,
    unseen_trumps=1,
    until_broken=1,
    sweep=2,  # the rule, while a sweep can still be made
    sweep_value=1,
    sweep_left=1,  # the share of its cards that is not yet taken
    anyone_may_sweep=1,
    may_sweep_alone=1 + TRICK_SEATS,
    sweeper_is_winning=1,
    sweeper_plays_later=1,
)
ROW_TABLE = places(
    TRICK_TABLE.end,
    is_extra_turn=1,
    is_giving=1,
    scoring=5,
    base=3,
    switches=4,  # ask, extra_turn, six_first and ace_high
    per_pass=1,
    per_card_left=1,
    stock=1,
    pot=1,
    free_passes=1,
    choices_over=4,
    own_cost=1,
    needs=1,
    own_run=1,  # the cards that the seat can lay with no help
    seats_in=1,
    least_lead=1,  # how many more cards than this seat the nearest to going out holds
    least_at_most=3,
    is_in=ROW_SEATS,
    lead=ROW_SEATS,
    has_one=ROW_SEATS,
    is_stuck=ROW_SEATS,  # as a chance
    seat_free_passes=ROW_SEATS,
)
TOTALS = places(
    ROW_TABLE.end,
    plays_to_win=1,
    lead=ROW_SEATS,  # over each seat, in points
    is_best_rival=ROW_SEATS,
    best_lead=3,  # over the best rival: finely, coarsely, and in the round's own unit
    lead_per_round=1,
    seats_ahead=1,
    unit=1,
    replays_ties=1,
    is_last_round=1,
    rounds_to_come=6,  # of each code in the order
)


@inner
def neighbour(place: int, players: int) -> int:
    """The seats in turn from the left, or 0 for none. The last place is always the seat to the right."""
    if place == ROW_SEATS - 1:
        return players - 1
    return place + 1 if place + 1 < players else 0
