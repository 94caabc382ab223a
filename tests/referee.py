"""A second, naive statement of the rules, to judge the engine by.

It shares no code with the engine and no tricks either: cards are text, hands are lists, and a row is the list
of the ranks laid in it.
"""

RANKS = "A23456789TJQK"
ACE_HIGH = "23456789TJQKA"
SUITS = "CDHS"
ALL_CARDS = [rank + suit for suit in SUITS for rank in RANKS]
TRICK_GAMES = ("no_tricks", "no_clubs", "no_queens", "grand", "tricks")

USUAL = {
    "opening": "any_seven",
    "scoring": "first_out",
    "equal_hands": False,
    "free_passes": 0,
    "base": "shared",
    "suits": 4,
    "ranks": 13,
    "tie": "share",
    "stuck": "pass",
    "extra_turn": False,
    "row_order": "free",
    "ace": "low",
    "card_points": {},
    "trick_points": 0,
    "trick_points_at": {},
    "trump": "none",
    "must_trump": False,
    "no_lead": "none",
    "no_lead_until": "always",
    "sweep": "none",
}
USUAL_POINTS = {"trick": 1, "club": 1, "queen": 4, "pass": 1, "card_left": 1, "grand_trick": -1}
USUAL_ORDER = ["no_tricks", "no_clubs", "no_queens", "fan_tan", "grand"]


def number(move):
    return {"pass": 52, "hidden": 63}.get(move) or ALL_CARDS.index(move)


def with_defaults(game, options):
    own = {"opening": "7H", "scoring": "points"} if game in ("fan_tan", "femkamp") else {}
    return USUAL | own | options


class Referee:
    """One game. Call `begin` with a deal whenever `needs_deal`, and `move` otherwise."""

    def __init__(self, game, players, **options):
        self.game, self.players = game, players
        self.given = with_defaults(game, options)
        self.order = list(options.get("order", USUAL_ORDER)) if game == "femkamp" else [game]
        self.scores = [0] * players
        self.sheet = self.round_index = 0
        self.dealer = self.turn = None
        self.winners = []

    @property
    def round(self):
        return self.order[self.round_index]

    @property
    def kind(self):
        """The game that this round is."""
        contract = self.given.get("contracts", {}).get(self.round)
        return contract["game"] if contract else self.round

    @property
    def options(self):
        contract = self.given.get("contracts", {}).get(self.round)
        return with_defaults(contract["game"], contract) if contract else self.given

    @property
    def points(self):
        return USUAL_POINTS | self.options.get("points", {})

    @property
    def needs_deal(self):
        return self.turn is None and not self.winners

    def left_of(self, seat):
        return (seat + 1) % self.players

    def nearest_with_cards(self, seat, step):
        others = [(seat + step * far) % self.players for far in range(1, self.players + 1)]
        return next(other for other in others if self.hands[other])

    def deck(self):
        if self.kind in TRICK_GAMES:
            out = {3: ["2D"], 4: [], 5: ["2D", "2H"]}[self.players]
            suits, ranks = "HSDC"[: self.options["suits"]], ACE_HIGH[-self.options["ranks"] :]
            cards = [card for card in ALL_CARDS if card[0] in ranks and card[1] in suits]
            return [card for card in cards if len(cards) < 52 or card not in out]
        out = ["KC", "KD", "KH", "KS"][: 52 % self.players] if self.options["equal_hands"] else []
        suits = "HSDC"[: self.options["suits"]]
        ranks = [r for r in RANKS if abs(RANKS.index(r) - RANKS.index("7")) <= self.options["ranks"] // 2]
        return [card for card in ALL_CARDS if card[0] in ranks and card[1] in suits and card not in out]

    def deal_out(self, pile, dealer):
        """Deal a pile one card at a time from the dealer's left."""
        pile = list(pile)
        count = len(pile)
        if self.kind == "domino_fan_tan":
            count = 2 * self.options.get("hand_size", (len(pile) + 3) // 4)
        hands = [[] for _ in range(self.players)]
        seat = dealer
        for _ in range(count):
            seat = self.left_of(seat)
            hands[seat].append(pile.pop(0))
        return {"dealer": dealer, "hands": hands, "stock": pile}

    def begin(self, deal):
        assert self.dealer is None or deal["dealer"] == self.left_of(self.dealer)
        model = self.deal_out(self.deck(), deal["dealer"])
        assert [len(hand) for hand in deal["hands"]] == [len(hand) for hand in model["hands"]]
        assert sorted(card for pile in [*deal["hands"], deal["stock"]] for card in pile) == sorted(
            self.deck()
        )
        self.dealer = deal["dealer"]
        self.dealt = self.deck()
        self.hands = [list(hand) for hand in deal["hands"]]
        self.stock = list(deal["stock"])
        self.draws = [[] for _ in self.hands]
        self.history = []
        self.kinds = []
        self.gifts = {}  # by place in the history, the seat that got the card
        self.asking = None
        self.has_extra_turn = False
        self.out = []
        self.taken = [[] for _ in self.hands]
        self.tricks_taken = 0
        self.trick = []
        self.rows = {suit: [] for suit in SUITS}
        self.first_card = None
        self.passes = [0] * self.players
        self.turn = self.left_of(self.dealer)
        if self.named_opening():
            self.turn = next(seat for seat, hand in enumerate(self.hands) if self.named_opening() in hand)

    def named_opening(self):
        """The card that must be played now to open the round, if any."""
        if (
            self.kind in ("fan_tan", "sjuan", "tricks")
            and self.options["opening"] in ALL_CARDS
            and not self.history
        ):
            return self.options["opening"]
        return None

    def legal(self):
        if self.turn is None:
            return []
        hand = self.hands[self.turn]
        if self.kind in TRICK_GAMES:
            return next(cards for cards in map(self.held, self.wanted_in_trick()) if cards)
        if self.asking is not None:
            just_got = self.history[-2][1] if self.gifts.get(len(self.history) - 2) == self.turn else None
            return [card for card in hand if not (card == just_got and self.fits(card))]
        cards = [card for card in hand if self.fits(card)]
        if not cards or self.may_pass_freely() or self.has_extra_turn:
            cards.append("pass")
        return cards

    def held(self, cards):
        return [card for card in self.hands[self.turn] if card in cards]

    def wanted_in_trick(self):
        """Lists of cards. The mover must play from the first that it can."""

        def suit(letter):
            return [card for card in ALL_CARDS if card[1] == letter]

        if self.named_opening():
            return [[self.named_opening()]]
        if self.trick:
            trumps = suit(self.options["trump"]) if self.options["must_trump"] else []
            return [suit(self.trick[0][1][1]), trumps, ALL_CARDS]
        barred = suit(self.options["no_lead"])
        if self.options["no_lead_until"] == "broken" and any(card in barred for _, card in self.history):
            barred = []
        return [[card for card in ALL_CARDS if card not in barred], ALL_CARDS]

    def history_seen_by(self, observer):
        return [
            (seat, "hidden" if place in self.gifts and observer not in (seat, self.gifts[place]) else move)
            for place, (seat, move) in enumerate(self.history)
        ]

    def may_pass_freely(self):
        return self.passes[self.turn] < self.options["free_passes"] and not self.named_opening()

    def fits(self, card):
        """Whether this card, not yet played, could be laid on the table now."""
        rank, suit = card
        row = self.rows[suit]
        if self.named_opening():
            return card == self.named_opening()
        if self.kind != "free_fan_tan":
            if self.options["row_order"] == "six_first" and len(row) < 3:
                return rank == "768"[len(row)]
            neighbours = [
                laid for laid in row if abs(self.ranks().index(laid) - self.ranks().index(rank)) == 1
            ]
            return rank == "7" or bool(neighbours)
        if row:
            return rank == self.next_up(row[-1], suit)
        if self.options["base"] == "one_row":
            return all(self.is_complete(other) for other in SUITS if self.rows[other])
        if self.options["base"] == "per_suit" or self.first_card is None:
            return True
        base = self.first_card[0]
        return rank == (base if base + suit in self.dealt else self.next_up(base, suit))

    def ranks(self):
        return ACE_HIGH if self.options["ace"] == "high" else RANKS

    def next_up(self, rank, suit):
        while True:
            rank = RANKS[(RANKS.index(rank) + 1) % 13]
            if rank + suit in self.dealt:
                return rank

    def is_complete(self, suit):
        return len(self.rows[suit]) == len([card for card in self.dealt if card[1] == suit])

    def move(self, move):
        assert move in self.legal()
        seat = self.turn
        self.history.append((seat, move))
        self.turn = self.left_of(seat)
        declines, self.has_extra_turn = self.has_extra_turn and move == "pass", False
        self.kinds.append(
            "decline" if declines else "pass" if move == "pass" else "play" if self.asking is None else "give"
        )
        if declines:
            self.turn = self.nearest_with_cards(seat, 1)
        elif move == "pass":
            self.pass_by(seat)
        else:
            self.hands[seat].remove(move)
            if self.asking is not None:
                self.give(move)
            elif self.kind in TRICK_GAMES:
                self.add_to_trick(seat, move)
            else:
                self.add_to_row(seat, move)

    def pass_by(self, seat):
        self.passes[seat] += 1
        self.scores[seat] += {"points": self.points["pass"], "pot": 1}.get(self.options["scoring"], 0)
        self.turn = self.nearest_with_cards(seat, 1)
        if self.stock:
            self.draws[seat].append(self.stock[0])
            self.hands[seat].append(self.stock.pop(0))
        giver = self.nearest_with_cards(seat, -1)
        if self.options["stuck"] == "ask" and len(self.hands[giver]) > 1:
            self.asking, self.turn = seat, giver

    def give(self, card):
        self.hands[self.asking].append(card)
        self.gifts[len(self.history) - 1] = self.asking
        self.turn, self.asking = self.nearest_with_cards(self.asking, 1), None

    def add_to_trick(self, seat, card):
        self.trick.append((seat, card))
        if len(self.trick) < self.players:
            return
        taker, _ = self.best_in_trick()
        cards = [card for _, card in self.trick]
        self.tricks_taken += 1
        self.taken[taker] += cards
        self.scores[taker] += self.trick_points(self.tricks_taken) + sum(map(self.card_points, cards))
        self.trick, self.turn = [], taker
        if not any(self.hands):
            self.settle_sweep()
            self.end_round(self.lowest())

    def best_in_trick(self):
        trumps = [(seat, card) for seat, card in self.trick if card[1] == self.options["trump"]]
        followers = [(seat, card) for seat, card in self.trick if card[1] == self.trick[0][1][1]]
        return max(trumps or followers, key=lambda play: ACE_HIGH.index(play[1][0]))

    def card_points(self, card):
        usual = {"no_clubs": {"C": self.points["club"]}, "no_queens": {"Q": self.points["queen"]}}
        table = usual.get(self.kind, self.options["card_points"])
        return sum(table.get(key, 0) for key in (card, *card))

    def trick_points(self, number):
        """Of the trick with this number, from 1."""
        usual = {"no_tricks": self.points["trick"], "grand": self.points["grand_trick"]}
        names = number, number - 1 - len(self.dealt) // self.players
        further = sum(self.options["trick_points_at"].get(str(name), 0) for name in names)
        return usual.get(self.kind, self.options["trick_points"]) + further

    def settle_sweep(self):
        costly = [card for card in self.dealt if self.card_points(card) > 0]
        for sweeper, taken in enumerate(self.taken):
            if self.options["sweep"] != "none" and all(card in taken for card in costly):
                for seat in range(self.players):
                    share = -1 if seat == sweeper else self.options["sweep"] == "others"
                    self.scores[seat] += share * sum(map(self.card_points, costly))

    def add_to_row(self, seat, card):
        self.rows[card[1]].append(card[0])
        self.first_card = self.first_card or card
        if not self.hands[seat]:
            self.go_out(seat)
        elif self.options["extra_turn"] and card[0] in (self.ranks()[0], self.ranks()[-1]):
            self.turn, self.has_extra_turn = seat, True
        elif self.kind == "free_fan_tan" and self.options["base"] == "one_row" and self.is_complete(card[1]):
            self.turn = seat
        else:
            self.turn = self.nearest_with_cards(seat, 1)

    def pips(self, card):
        return 14 if card[0] == "A" and self.options["ace"] == "high" else RANKS.index(card[0]) + 1

    def go_out(self, seat):
        scoring = self.options["scoring"]
        if scoring == "places":
            self.scores[seat] += len(self.out)
            self.out.append(seat)
            self.turn = self.nearest_with_cards(seat, 1)
            if len(self.out) == self.players - 1:
                self.scores[self.turn] += len(self.out)
                self.end_round(self.out[:1])
            return
        for other, hand in enumerate(self.hands):
            if scoring == "points":
                self.scores[other] += self.points["card_left"] * len(hand)
            if scoring == "pips":
                self.scores[other] += sum(map(self.pips, hand))
            if scoring == "first_out" and other != seat:
                self.scores[other] += 1
        if scoring == "pot":
            self.scores[seat] -= sum(self.passes)
        self.end_round([seat])

    def lowest(self):
        return [seat for seat, score in enumerate(self.scores) if score == min(self.scores)]

    def end_round(self, round_winners):
        self.turn = None
        if self.game != "femkamp":
            self.winners = round_winners
        elif self.round_index + 1 < len(self.order):
            self.round_index += 1
        elif self.given["tie"] == "replay" and len(self.lowest()) > 1 and self.sheet + 1 < 20:
            self.sheet, self.round_index, self.scores = self.sheet + 1, 0, [0] * self.players
        else:
            self.winners = self.lowest()
