"""A second, naive statement of the rules, to judge the engine by.

It shares no code with the engine and no tricks either: cards are text, hands are lists, and a row is the list
of the ranks laid in it.
"""

RANKS = "A23456789TJQK"
ACE_HIGH = "23456789TJQKA"
SUITS = "CDHS"
ALL_CARDS = [rank + suit for suit in SUITS for rank in RANKS]
TRICK_GAMES = ("no_tricks", "no_clubs", "no_queens", "grand")

USUAL = {
    "opening": "any_seven",
    "scoring": "first_out",
    "equal_hands": False,
    "free_passes": 0,
    "base": "shared",
    "suits": 4,
    "ranks": 13,
    "tie": "share",
}
USUAL_POINTS = {"trick": 1, "club": 1, "queen": 4, "pass": 1, "card_left": 1, "grand_trick": -1}
USUAL_ORDER = ["no_tricks", "no_clubs", "no_queens", "fan_tan", "grand"]


def number(move):
    return 52 if move == "pass" else ALL_CARDS.index(move)


class Referee:
    """One game. Call `begin` with a deal whenever `needs_deal`, and `move` otherwise."""

    def __init__(self, game, players, **options):
        self.game, self.players = game, players
        self.options = dict(USUAL)
        if game in ("fan_tan", "femkamp"):
            self.options.update(opening="7H", scoring="points")
        self.options.update(options)
        self.points = {**USUAL_POINTS, **options.get("points", {})}
        self.order = list(options.get("order", USUAL_ORDER)) if game == "femkamp" else [game]
        self.scores = [0] * players
        self.sheet = self.round_index = 0
        self.dealer = self.turn = None
        self.winners = []

    @property
    def round(self):
        return self.order[self.round_index]

    @property
    def needs_deal(self):
        return self.turn is None and not self.winners

    def left_of(self, seat):
        return (seat + 1) % self.players

    def deck(self):
        if self.round in TRICK_GAMES:
            out = {3: ["2D"], 4: [], 5: ["2D", "2H"]}[self.players]
            return [card for card in ALL_CARDS if card not in out]
        out = ["KC", "KD", "KH", "KS"][: 52 % self.players] if self.options["equal_hands"] else []
        suits = "HSDC"[: self.options["suits"]]
        ranks = [r for r in RANKS if abs(RANKS.index(r) - RANKS.index("7")) <= self.options["ranks"] // 2]
        return [card for card in ALL_CARDS if card[0] in ranks and card[1] in suits and card not in out]

    def deal_out(self, pile, dealer):
        """Deal a pile one card at a time from the dealer's left."""
        pile = list(pile)
        count = len(pile)
        if self.round == "domino_fan_tan":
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
        self.trick = []
        self.rows = {suit: [] for suit in SUITS}
        self.first_card = None
        self.passes = [0] * self.players
        self.turn = self.left_of(self.dealer)
        if self.named_opening():
            self.turn = next(seat for seat, hand in enumerate(self.hands) if self.named_opening() in hand)

    def named_opening(self):
        """The card that must be played now to open the round, if any."""
        if self.round in ("fan_tan", "sjuan") and self.options["opening"] != "any_seven" and not self.history:
            return self.options["opening"]
        return None

    def legal(self):
        if self.turn is None:
            return []
        hand = self.hands[self.turn]
        if self.round in TRICK_GAMES:
            following = [card for card in hand if self.trick and card[1] == self.trick[0][1][1]]
            return following or list(hand)
        cards = [card for card in hand if self.fits(card)]
        if not cards or self.may_pass_freely():
            cards.append("pass")
        return cards

    def may_pass_freely(self):
        return self.passes[self.turn] < self.options["free_passes"] and not self.named_opening()

    def fits(self, card):
        """Whether this card, not yet played, could be laid on the table now."""
        rank, suit = card
        row = self.rows[suit]
        if self.named_opening():
            return card == self.named_opening()
        if self.round != "free_fan_tan":
            neighbours = [laid for laid in row if abs(RANKS.index(laid) - RANKS.index(rank)) == 1]
            return rank == "7" or bool(neighbours)
        if row:
            return rank == self.next_up(row[-1], suit)
        if self.options["base"] == "one_row":
            return all(self.is_complete(other) for other in SUITS if self.rows[other])
        if self.options["base"] == "per_suit" or self.first_card is None:
            return True
        base = self.first_card[0]
        return rank == (base if base + suit in self.dealt else self.next_up(base, suit))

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
        if move == "pass":
            self.pass_by(seat)
            return
        self.hands[seat].remove(move)
        if self.round in TRICK_GAMES:
            self.add_to_trick(seat, move)
        else:
            self.add_to_row(seat, move)

    def pass_by(self, seat):
        self.passes[seat] += 1
        self.scores[seat] += {"points": self.points["pass"], "pot": 1, "first_out": 0}[
            self.options["scoring"]
        ]
        if self.stock:
            self.draws[seat].append(self.stock[0])
            self.hands[seat].append(self.stock.pop(0))

    def add_to_trick(self, seat, card):
        self.trick.append((seat, card))
        if len(self.trick) < self.players:
            return
        taker, _ = self.best_in_trick()
        self.scores[taker] += self.trick_points([card for _, card in self.trick])
        self.trick, self.turn = [], taker
        if not any(self.hands):
            self.end_round(self.lowest())

    def best_in_trick(self):
        led = self.trick[0][1][1]
        followers = [(seat, card) for seat, card in self.trick if card[1] == led]
        return max(followers, key=lambda play: ACE_HIGH.index(play[1][0]))

    def trick_points(self, cards):
        return {
            "no_tricks": self.points["trick"],
            "no_clubs": self.points["club"] * len([card for card in cards if card[1] == "C"]),
            "no_queens": self.points["queen"] * len([card for card in cards if card[0] == "Q"]),
            "grand": self.points["grand_trick"],
        }[self.round]

    def add_to_row(self, seat, card):
        self.rows[card[1]].append(card[0])
        self.first_card = self.first_card or card
        if self.hands[seat]:
            if (
                self.round == "free_fan_tan"
                and self.options["base"] == "one_row"
                and self.is_complete(card[1])
            ):
                self.turn = seat
            return
        for other, hand in enumerate(self.hands):
            if self.options["scoring"] == "points":
                self.scores[other] += self.points["card_left"] * len(hand)
            if self.options["scoring"] == "first_out" and other != seat:
                self.scores[other] += 1
        if self.options["scoring"] == "pot":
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
        elif self.options["tie"] == "replay" and len(self.lowest()) > 1 and self.sheet + 1 < 20:
            self.sheet, self.round_index, self.scores = self.sheet + 1, 0, [0] * self.players
        else:
            self.winners = self.lowest()
